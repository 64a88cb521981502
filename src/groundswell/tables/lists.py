"""Cells that hold several values, such as `['ann', 'bo']` or `ann; bo`."""

from typing import NamedTuple

import polars as pl

from groundswell.tables.table import Table

_BRACKETED = r"(?s)^(\[.*\]|\{.*\}|c\(.*\)|character\(0\))$"  # as Python, JSON, SQL and R write
_BRACKETS = r"^(\[|\{|c\(|character\(0)|[\]})]$"
_MEMBER = r"""'[^']*'|"[^"]*"|[^,\s][^,]*"""


class Members(NamedTuple):
    table: Table  # with a row for each member
    is_empty: pl.Series  # for each row of the table that they came from


def are_bracketed(cells: pl.Series) -> bool:
    if cells.dtype == pl.List:
        return True
    is_text = cells.dtype == pl.String and cells.count() > 0
    return is_text and bool(cells.str.contains(_BRACKETED).all())


def as_lists(cells: pl.Series, separators: str) -> pl.Series:
    """Each cell as a list. Without brackets, any of the `separators` parts the members."""
    if cells.dtype == pl.List:
        return cells
    text = cells.cast(pl.String)
    if are_bracketed(text):
        members = text.str.replace_all(_BRACKETS, "").str.extract_all(_MEMBER)
        bare = pl.element().str.strip_chars().str.replace(r"""(?s)^['"](.*)['"]$""", "${1}")
    else:
        members = text.str.extract_all(f"[^{separators}]+" if separators else "(?s).+")
        bare = pl.element().str.strip_chars()
    return members.list.eval(bare.filter(bare != ""))


def one_row_a_member(table: Table, lists: pl.Series) -> Members:
    """`lists` takes the place of the column of its name."""
    numbered = lists.to_frame("member").with_row_index("row")
    members = numbered.explode("member").drop_nulls()
    is_empty = ~numbered["row"].is_in(members["row"].implode())
    rows = table.with_columns(pl.lit(None).alias(lists.name)).at(members["row"])
    return Members(rows.with_columns(members["member"].alias(lists.name)), is_empty)
