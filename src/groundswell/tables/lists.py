"""Cells that hold several values, such as `['ann', 'bo']` or `ann; bo`."""

from typing import NamedTuple

import polars as pl

from groundswell.tables.table import Table

_BRACKETED = r"(?s)^(\[.*\]|\{.*\}|c\(.*\))$"  # as Python, JSON, SQL and R write
_OF_R = r"""^(c\(["\d].*,.*\)|(character|integer|numeric)\(0\))$"""  # it writes one member bare
_BRACKETS = r"^(\[|\{|c\(|(character|integer|numeric)\(0)|[\]})]$"
_MEMBER = r"""'[^']*'|"[^"]*"|[^,\s][^,]*"""


class Members(NamedTuple):
    table: Table  # with a row for each member
    is_empty: pl.Series  # for each row of the table that they came from


def are_bracketed(cells: pl.Series) -> bool:
    if cells.dtype == pl.List:
        return True
    is_text = cells.dtype == pl.String and cells.count() > 0
    if not is_text or not cells.str.contains(r"[\])}]$").any():
        return False
    return bool(cells.str.contains(_BRACKETED).all() or cells.str.contains(_OF_R).any())


def as_lists(cells: pl.Series, separators: str) -> pl.Series:
    """Each cell as a list. Without brackets, any of the `separators` parts the members."""
    if cells.dtype == pl.List:
        return cells
    text = cells.cast(pl.String)
    if are_bracketed(text):
        members = _members(text)
        bare = pl.element().str.strip_chars().str.replace(r"""(?s)^['"](.*)['"]$""", "${1}")
    else:
        members = text.str.extract_all(f"[^{separators}]+" if separators else "(?s).+")
        bare = pl.element().str.strip_chars()
    return members.list.eval(bare.filter(bare != ""))


def _members(text: pl.Series) -> pl.Series:
    """Among R's lists, a cell without brackets is one member, or a run such as `3:5`."""
    cell = pl.first()
    listed = cell.str.replace_all(_BRACKETS, "").str.extract_all(_MEMBER)
    if text.str.contains(_BRACKETED).all():
        return text.to_frame().select(listed).to_series()
    first, last = (cell.str.extract(r"^(\d{1,6}):(\d{1,6})$", at).cast(pl.Int64) for at in (1, 2))
    run = pl.int_ranges(pl.min_horizontal(first, last), pl.max_horizontal(first, last) + 1)
    is_listed = cell.str.contains(_BRACKETED) | cell.str.contains(_OF_R)
    bare = pl.coalesce(run.cast(pl.List(pl.String)), cell.str.extract_all("(?s).+"))
    members = pl.when(is_listed).then(listed).otherwise(bare)
    return text.to_frame().select(members.alias(text.name)).to_series()


def one_row_a_member(table: Table, lists: pl.Series) -> Members:
    """`lists` takes the place of the column of its name."""
    numbered = lists.to_frame("member").with_row_index("row")
    members = numbered.explode("member").drop_nulls()
    is_empty = ~numbered["row"].is_in(members["row"].implode())
    rows = table.with_columns(pl.lit(None).alias(lists.name)).at(members["row"])
    return Members(rows.with_columns(members["member"].alias(lists.name)), is_empty)
