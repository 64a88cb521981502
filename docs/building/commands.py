"""A page for each command, from the same source as its `--help`."""

import inspect
import re
from collections import defaultdict
from pathlib import Path

from groundswell.cli.app import build_app

_OWN_GROUPS = ("Arguments", "Parameters", "Output")  # the others are alike in every command
_OPENING = """# Commands

`groundswell COMMAND --help` gives the same. Results go to standard output, and remarks to standard
error. Bad input ends with exit code 2.

| Command | Does |
|---|---|
"""


def write(folder: Path) -> None:
    folder.mkdir()
    app = build_app()
    names = [name for name in app if not name.startswith("-")]
    shared = defaultdict(dict)
    for name in names:
        groups = _flags_by_group(app[name], app.default_parameter)
        for group in groups.keys() - _OWN_GROUPS:
            shared[group] |= groups[group]
        (folder / f"{name}.md").write_text(_page(name, app[name], groups), "utf-8")
    tables = [f"## {group}\n\n{_table(shared[group])}" for group in sorted(shared)]
    (folder / "flags.md").write_text("\n".join(["# Shared flags\n", *tables]), "utf-8")
    rows = "".join(f"| [`{name}`]({name}.md) | {_text(app[name].help)} |\n" for name in names)
    contents = "\n".join(["\n```{toctree}\n:hidden:\n", *names, "flags", "```\n"])
    (folder / "index.md").write_text(_OPENING + rows + contents, "utf-8")


def _flags_by_group(command, usual) -> dict[str, dict[str, str]]:
    groups = defaultdict(dict)
    arguments = command.assemble_argument_collection(default_parameter=usual, parse_docstring=True)
    for argument in arguments:
        if argument.show:
            flags = ", ".join(f"`{name}`" for name in argument.names)
            groups[argument.parameter.group[0].name][flags] = _meaning(argument)
    return groups


def _meaning(argument) -> str:
    sentences = [_text(argument.parameter.help or "")]
    default = argument.field_info.default
    if choices := argument.get_choices():
        sentences.append(f"One of {', '.join(f'`{choice}`' for choice in choices)}.")
    if argument.required:
        sentences.append("Required.")
    elif default not in (None, inspect.Parameter.empty) and default is not False:
        sentences.append(f"By default `{default}`.")
    return " ".join(sentences)


def _text(text: str) -> str:
    """On one line, with flags as code and no other markup."""
    plain = re.sub(r"([*_<>|\[])", r"\\\1", " ".join(text.split()))
    return re.sub(r"(?<![\w-])(--[a-z][a-z-]*|-o\b)", r"`\1`", plain)


def _table(flags: dict[str, str]) -> str:
    rows = "".join(f"| {names} | {meaning} |\n" for names, meaning in flags.items())
    return f"```{{table}}\n:class: flags\n\n| Flag | Meaning |\n|---|---|\n{rows}```\n"


def _page(name: str, command, groups: dict[str, dict[str, str]]) -> str:
    purpose = inspect.getdoc(command.default_command).partition("Args:")[0]
    own = {flags: text for group in _OWN_GROUPS for flags, text in groups.get(group, {}).items()}
    links = [
        f"[{group}](flags.md#{_anchor(group)})" for group in groups if group not in _OWN_GROUPS
    ]
    parts = [f"# groundswell {name}", _text(purpose), _table(own)]
    if links:
        parts.append(f"It also takes the shared flags for: {'; '.join(links)}.")
    return "\n\n".join(parts)


def _anchor(heading: str) -> str:
    return re.sub(r"[^a-z-]", "", heading.lower().replace(" ", "-"))
