"""Knowing a table that Groundswell saved, whose ids mean just what they say.

Saved tables have fixed columns and sorted rows. Whether the rows are sorted is looked into only
when an id such as `total` or `NA` would otherwise raise a question.
"""

from functools import cache, partial

import polars as pl

from groundswell.tables.cells import alike, integers_if_all
from groundswell.tables.marks import unmarked, without_mark
from groundswell.tables.table import Direction, Table, always

ENDS: dict[Direction, tuple[str, str]] = {
    "follows": ("follower", "followee"),
    "undirected": ("source", "target"),
}
_UTC_TIME = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00)$"


def begins_as_saved(columns: list[str]) -> bool:
    return tuple(map(without_mark, columns[:2])) in (("node", "time"), *ENDS.values())


def recognised(table: Table) -> Table:
    """With what its header and the order of its rows say, if it may be one that we saved."""
    frame = table.frame
    if not table.has_header or not begins_as_saved(frame.columns):
        return table
    if any(without_mark(name) != name for name in frame.columns):
        return unmarked(table).stating(is_literal=always)
    if any(kind.is_nested() or kind == pl.Binary for kind in frame.dtypes):
        return table
    check = _is_saved_log if frame.columns[0] == "node" else _is_saved_network
    return table.stating(is_literal=cache(partial(check, frame, table.is_text)))


def _is_saved_log(frame: pl.DataFrame, is_text: bool) -> bool:
    if frame.columns[2:4] not in ([], ["item"], ["parent"], ["item", "parent"]):
        return False
    times = frame["time"]
    if times.dtype == pl.String:
        if times.str.contains(_UTC_TIME).all():
            times = times.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", strict=False)
        else:
            times = times.cast(pl.Float64, strict=False)
    if times.count() < frame["time"].count() or frame["node"].has_nulls():
        return False
    nodes = _as_ids(frame["node"], is_text)
    if "parent" in frame.columns:
        nodes, _ = alike(nodes, _as_ids(frame["parent"], is_text))
    items = [_as_ids(frame["item"], is_text)] if "item" in frame.columns else []
    return _is_sorted(pl.DataFrame([*items, times, nodes]))


def _is_saved_network(frame: pl.DataFrame, is_text: bool) -> bool:
    first, second, *further = frame.columns
    if further[:1] == ["direction"]:
        return True
    if further not in ([], ["weight"]) or frame[first].has_nulls() or frame[second].has_nulls():
        return False
    ends = pl.DataFrame(alike(_as_ids(frame[first], is_text), _as_ids(frame[second], is_text)))
    is_lone = ends[first] == ends[second]
    arcs = ends.filter(~is_lone)
    if not is_lone.is_sorted() or arcs.is_duplicated().any():
        return False
    turned = arcs.select(pl.col(second).alias(first), pl.col(first).alias(second))
    if first == "follower":
        return _is_sorted(turned)
    return arcs.equals(turned.sort(first, second))


def _as_ids(cells: pl.Series, is_text: bool) -> pl.Series:
    if cells.dtype.is_integer():
        return cells.cast(pl.Int64, strict=False)
    return integers_if_all(cells) if is_text and cells.dtype == pl.String else cells


def _is_sorted(frame: pl.DataFrame) -> bool:
    return frame.equals(frame.sort(pl.all(), nulls_last=True))
