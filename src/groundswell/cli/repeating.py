"""The command that repeats a report: fit to forward, ready to run, and harmless when it is run."""

import os
import shlex
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from groundswell.cli.typed import file_and_column

_INPUTS = ("--network", "--nodes", "--events", "--groups", "--covariates", "--entry")
# What else was written is there already, and a cluster's address is nobody else's business.
_LEFT_OUT = (
    "--output",
    "-o",
    "--tables",
    "--figures",
    "--workbook",
    "--pseudonym-key",
    "--scheduler",
)
# With pseudonyms, the values of other flags may name someone.
_IMPERSONAL = (
    *("--direction", "--shape", "--combine", "--separator", "--encoding", "--time-format"),
    *("--time", "--start", "--end", "--window", "--time-unit", "--rng", "--threads"),
    *("--serial-mean", "--serial-sd", "--serial-interval", "--by", "--keep", "--node", "--item"),
    *("--parent", "--post", "--parent-post", "--name", "--audience", "--weight", "--layer"),
    *("--edge-since", "--edge-until", "--contact-time", "--contact-duration", "--edge-time-format"),
)
_STANDARD_INPUT = "-"

Flag = tuple[str, list[str]]


def repeat_command(typed: Sequence[str], rng: int, output: Path, has_pseudonyms: bool) -> str:
    """`typed` are the words after `groundswell report`."""
    flags = [(flag, values) for flag, values in _flags(typed) if flag not in (*_LEFT_OUT, "--rng")]
    flags = _impersonal(flags) if has_pseudonyms else _with_short_paths(flags)
    words = ["groundswell", "report"]
    for flag, values in flags:
        if any(value.startswith("-") and value != _STANDARD_INPUT for value in values):
            words += [f"{flag}={value}" for value in values]
        else:
            words += [flag, *values]
    stem = "report" if has_pseudonyms else output.stem.lstrip("-")
    return shlex.join([*words, "--rng", str(rng), "-o", _unused_name(stem, output)])


def _flags(typed: Sequence[str]) -> list[Flag]:
    flags: list[Flag] = []
    for word in typed:
        if word.startswith("--"):
            flag, equals, value = word.partition("=")
            flags.append((flag.replace("_", "-"), [value] if equals else []))
        elif word.startswith("-o"):
            flags.append(("-o", []))
        elif flags:
            flags[-1][1].append(word)
    return flags


def _unused_name(stem: str, output: Path) -> str:
    names = (f"{stem}-again{f'-{number}' * (number > 1)}.html" for number in count(1))
    return next(
        name
        for name in names
        if name != output.name and not Path(name).exists() and not output.with_name(name).exists()
    )


def _with_short_paths(flags: list[Flag]) -> list[Flag]:
    """From here if all inputs lie below, and else from the deepest folder that holds them all."""
    values = [value for flag, values in flags if flag in _INPUTS for value in values]
    paths = {value: _absolute(file_and_column(value)[0]) for value in values}
    files = {value: path for value, path in paths.items() if not _is_stream(value, path)}
    folder = Path.cwd()
    if not all(path.is_relative_to(folder) for path in files.values()):
        folder = Path(os.path.commonpath([path.parent for path in files.values()]))

    def shortened(value: str) -> str:
        if value not in files:
            return _STANDARD_INPUT
        _, column = file_and_column(value)
        return files[value].relative_to(folder).as_posix() + f":{column}" * (column is not None)

    return [
        (flag, list(map(shortened, values)) if flag in _INPUTS else values)
        for flag, values in flags
    ]


def _absolute(path: str) -> Path:
    return Path(os.path.normpath(Path(path).expanduser().absolute()))


def _is_stream(value: str, path: Path) -> bool:
    return value == _STANDARD_INPUT or path.is_fifo() or path.is_char_device()


def _impersonal(flags: list[Flag]) -> list[Flag]:
    """Files and free text stand as their flag in capitals, for the reader to fill in."""
    return [
        (flag, values if flag in _IMPERSONAL else [flag[2:].upper()] * len(values))
        for flag, values in flags
    ]
