"""Tables with one row a node."""

from typing import Any

import polars as pl

from groundswell.errors import InputError
from groundswell.hints import Column
from groundswell.tables import gaps, names
from groundswell.tables.cells import ids_of
from groundswell.tables.frames import as_series, as_table, is_frame, is_several
from groundswell.tables.roles.kept import kept_columns
from groundswell.tables.table import Table, always


def as_ids(values: Any, role: str) -> pl.Series:
    """Ids that the user gave in a list."""
    series = as_series(values, role)
    if series.dtype == pl.Int64 and not series.has_nulls():
        return series
    return ids_of(Table(series.to_frame(), role).stating(is_literal=always), role)


def _node_column(table: Table, given: Column | None, taken: list[str], option: str) -> str:
    """`option` tells the caller how to name it."""
    if given is not None:
        return table.column(given, "node")
    for known in ({"node"}, {"id"}, names.NODE, names.LESSER_NODE, {"name", "vertex", "label"}):
        found = table.named(known, taken)
        if len(found) == 1:
            return found[0]
        if found:
            break
    if found or table.frame.width > 2 or not table.others(taken):
        raise InputError(
            f"{table.name} has no column that is clearly the node. Name it with {option}. "
            f"{table.describe()}"
        )
    return table.others(taken)[0]


def node_values(
    table: Table, node: Column | None, value: Column | None, *likely: str
) -> pl.DataFrame:
    """The columns `node` and `value`. `likely` are names that mark the values among several."""
    candidates = [] if value is None else [table.column(value, "value")]
    ids = _node_column(table, node, candidates, "node=, or call it 'node'")
    candidates = candidates or table.others([ids])
    if len(candidates) != 1:
        candidates = [name for name in candidates if names.simplified(name) in (*likely, "value")]
    if len(candidates) != 1:
        raise InputError(
            f"{table.name} needs one column of nodes and one of values. {table.describe()}"
        )
    return pl.DataFrame({"node": ids_of(table, ids), "value": table.frame[candidates[0]]})


def is_table(nodes: Any) -> bool:
    """Whether people are given with columns, and not as a list of ids."""
    if isinstance(nodes, dict):
        return any(is_several(nodes.get(name)) for name in ("id", *names.NODE, *names.LESSER_NODE))
    return isinstance(nodes, Table) or is_frame(nodes)


def node_attributes(
    nodes: Any, node: Column | None = None, blank: gaps.Blank = None
) -> pl.DataFrame:
    """The column `node` and any attributes, from a table of people or a list of their ids."""
    if not is_table(nodes):
        return as_ids(nodes, "nodes").to_frame("node")
    table = as_table(nodes, "nodes")
    if not table.is_text:
        table = table.stating(is_literal=always)
    column = _node_column(table, node, [], "node= (--node-column)")
    if gaps.words_of(blank):
        table = table.where(~gaps.is_gap(table.frame[column], gaps.words_of(blank)))
    ids = ids_of(gaps.as_settled(table, blank), column).alias("node")
    attributes = kept_columns(table, table.others([column]), [column], reserved=["node"])
    frame = pl.DataFrame([ids, *attributes])
    is_new_row = frame.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    problem = "{} is listed again with other attributes. Give each node one row."
    table.refuse(is_new_row & ~ids.is_first_distinct(), ids, problem)
    return frame.filter(is_new_row)
