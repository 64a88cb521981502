"""Values as they are typed on a command line."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import groundswell as gs
from groundswell.errors import InputError, check_choice, check_count

if TYPE_CHECKING:
    import polars as pl

_MOST_STEPS = 10_000  # of a range; more must be a mistake


def flags(names: Iterable[str]) -> str:
    return ", ".join(f"--{name.replace('_', '-')}" for name in names)


def listed(words: list[str]) -> list[str]:
    """Words apart by spaces or by commas."""
    return [part for word in words for part in word.split(",") if part]


def pairs(words: list[str] | None, flag: str, example: str) -> list[tuple[str, str]]:
    """Words of the form NAME=VALUE."""
    found = []
    for word in words or ():
        name, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"{flag} takes NAME=VALUE, such as {example}, not {word!r}.")
        found.append((name, value))
    return found


def number(word: str) -> Any:
    """A number as typed, with 1/3 exact. Any other word stays as it is, to be named in an error."""
    for kind in (int, float, Fraction):
        try:
            return kind(word)
        except (ValueError, ZeroDivisionError):
            continue
    return word.strip()


def number_or_truth(word: str) -> Any:
    return {"true": True, "false": False}.get(word.lower(), number(word))


def spread_out(text: str) -> list[Any]:
    """The values of FIRST:LAST:STEPS, exactly, or of a list A,B,C."""
    if ":" not in text:
        return [number_or_truth(word) for word in text.split(",")]
    try:
        first, last, steps = map(Fraction, text.split(":"))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"A range is FIRST:LAST:STEPS, such as 0:0.2:11, not {text!r}.") from None
    count = check_count("The number of steps", steps, 2, _MOST_STEPS)
    return [first + (last - first) * step / (count - 1) for step in range(count)]


def declared(
    words: list[str], default: float | None = None, read: Callable[[str], Any] = number
) -> dict[str, Any]:
    """Transitions typed as "I -> R: 0.5"."""
    parts = [word.partition(":") for word in words]
    if len({"".join(rule.split()) for rule, _, _ in parts}) < len(parts):
        raise InputError("A transition is given twice. Give each once.")
    return {rule.strip(): read(value) if colon else default for rule, colon, value in parts}


def file_and_column(word: str) -> tuple[str, str | None]:
    path, colon, column = word.rpartition(":")
    return (path, column) if colon and not Path(word).exists() else (word, None)


@contextmanager
def _beyond_the_flags() -> Iterator[None]:
    """For a file that the flags of the network and the log do not describe."""
    try:
        yield
    except InputError as error:
        if "(--" not in str(error):
            raise
        raise InputError(
            f"{error} Flags do not reach this file, so mend the file itself: save it as CSV in "
            "UTF-8, with a header that calls the ids 'node'."
        ) from None


def node_values(word: str | None) -> pl.DataFrame | None:
    """A table of one value per node, from FILE or FILE:COLUMN."""
    if word is None:
        return None
    path, column = file_and_column(word)
    with _beyond_the_flags():
        return gs.read_node_values(path, value=column)


def node_table(word: str | None) -> pl.DataFrame | None:
    """A table of people, from FILE or FILE:COLUMN,COLUMN."""
    from groundswell.io.formats import read_table
    from groundswell.tables.roles.nodes import node_attributes

    if word is None:
        return None
    path, columns = file_and_column(word)
    with _beyond_the_flags():
        people = node_attributes(read_table(path, [], {}))
    if columns is None:
        return people
    for name in listed([columns]):
        check_choice(f"A column of {path}", name, people.columns[1:])
    return people.select("node", *dict.fromkeys(listed([columns])))


def ids(words: list[str] | None, net: gs.Network) -> list[str] | None:
    """Ids apart by spaces or commas. One with a comma is taken whole if the network has it."""
    import polars as pl

    if words is None:
        return None
    is_known = net.labels.find(pl.Series(words, dtype=pl.String)) >= 0
    parts = []
    for word, is_whole in zip(words, is_known, strict=True):
        parts += [word] if is_whole else word.split(",")
    return [part.strip() for part in parts if part.strip()]
