"""Tables of posts with columns of parents for each kind of link: reposts, replies and quotes."""

import re

import polars as pl

from groundswell.tables import gaps, names
from groundswell.tables.cells import ids_of
from groundswell.tables.table import Table

# As on the platforms, a repost of a reply is a repost, and a reply that quotes is a reply.
_KINDS = ("(retweet|repost)(ed|_of)?", "(in_)?reply_to", "quoted?")
_FORMS = {
    "parent": "(user|author|account)_?id",
    "parent_name": "(screen|user)_?name",
    "parent_post": "(status|tweet|post)_?id",
}


def with_joined_parents(table: Table) -> Table:
    """With one column for a role that each kind of link has a column for."""
    is_settled = any(role in table.stated.roles for role in _FORMS)
    if is_settled or table.named({"parent", "parent_id"}):
        return table
    kinds = [columns for kind in _KINDS if (columns := _columns_of(table, kind))]
    if len(kinds) < 2:
        return table
    shared = [role for role in _FORMS if all(role in columns for columns in kinds)]
    for role in shared:
        parts = [columns[role] for columns in kinds]
        joined = _first_filled(table, parts).alias(", ".join(parts))
        stands_in = role == "parent_name" and "parent" not in shared
        table = table.with_columns(joined).stating(joined=(*table.stated.joined, *parts))
        table = table.with_roles(**{"parent" if stands_in else role: joined.name})
    return table


def is_joined(table: Table, column: str) -> bool:
    return column.partition(", ")[0] in table.stated.joined


def _columns_of(table: Table, kind: str) -> dict[str, str]:
    return {
        role: column
        for role, form in _FORMS.items()
        for column in table.frame.columns
        if re.fullmatch(f"{kind}_{form}", names.simplified(column))
    }


def _first_filled(table: Table, columns: list[str]) -> pl.Series:
    """What may stand for none, such as -1, must not hide a parent in another column."""
    table = gaps.blanked(table, columns, names.BLANKS)
    ids = [ids_of(table, column, blank_ok=True) for column in columns]
    ids = [each for each in ids if each.count()] or ids
    sure = [pl.when(~gaps.is_among(each, [*gaps.GAPS, "0"])).then(each) for each in ids]
    return pl.select(pl.coalesce(*sure, *ids)).to_series()
