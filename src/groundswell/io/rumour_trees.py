"""The trees of the Twitter15 and Twitter16 rumour collections: `[user, post, minutes]->[...]`."""

import re
from dataclasses import replace

import polars as pl

from groundswell.io.file import File, Format
from groundswell.tables.table import Table

_POST = r"\['([^']*)', ?'([^']*)', ?'([^']*)'\]"
_LINE = rf"^\s*{_POST} ?-> ?{_POST}\s*$"


def _read(file: File) -> Table:
    lines = pl.read_lines(file.text, name="text")["text"]
    table = Table(lines.to_frame(), file.name, is_text=True, place=lambda row: f"line {row + 1}")
    table = table.where(lines.str.strip_chars() != "")
    lines = table.frame["text"]
    parent, _, _, node, _, time = lines.str.extract_groups(_LINE).struct.unnest()
    table.refuse(node.is_null(), lines, "{} is not a link between two posts.")
    events = pl.DataFrame({"parent": parent.replace("ROOT", None), "node": node, "time": time})
    return replace(table, frame=events)


def _read_edges(file: File) -> Table:
    """A root is linked to itself, which is how a table of edges holds a node."""
    table = _read(file).with_columns(pl.coalesce("parent", "node"))
    return table.with_roles(source="parent", target="node")


def _recognises(file: File) -> bool:
    return bool(re.match(rf"\s*{_POST} ?->", file.opening))


EVENTS = Format("a tree of posts", _recognises, _read, ("encoding",))
EDGES = EVENTS._replace(read=_read_edges)
