"""Columns on arcs and on nodes: a frame with a row for each, or with no columns at all.

Where a pair of nodes is listed several times with different values, the kept columns of the arcs
hold lists, with a place for each listing. The weight is always one number.
"""

import numpy as np
import polars as pl

from groundswell.runtime.arrays import Flags, Ints

NO_COLUMNS = pl.DataFrame()
LAYER = "layer"
LAYER_WEIGHT = "layer:weight"  # a pair's own weight in that layer
LAYER_COMBINE = "layer:combine"  # how those make the pair's weight, unless they add up
TIMETABLE = "dates:timetable"  # its number among the arcs' `Timetables`


def rows_at(columns: pl.DataFrame, positions: Ints) -> pl.DataFrame:
    """The rows at `positions`, and blank ones where a position is negative."""
    if not columns.width:
        return columns
    rows = pl.Series(positions)
    if len(positions) and positions.min() < 0:
        rows = rows.set(rows < 0, None)
    return columns.select(pl.all().gather(rows))


def rows_where(columns: pl.DataFrame, wanted: Flags) -> pl.DataFrame:
    return columns.filter(wanted) if columns.width else columns


def rows_moved(columns: pl.DataFrame, places: Ints, size: int) -> pl.DataFrame:
    """A frame of `size` rows with row i at `places[i]`. The other rows are blank."""
    if not columns.width:
        return columns
    positions = np.full(size, -1)
    positions[places] = np.arange(len(places))
    return rows_at(columns, positions)


def one_row_a_listing(frame: pl.DataFrame) -> pl.DataFrame:
    lists = [name for name, kind in frame.schema.items() if kind == pl.List]
    if not lists:
        return frame
    return frame.explode(pl.selectors.by_name(lists))


def name_column(names: pl.Series | None, nodes: Ints) -> dict[str, pl.Series]:
    """The `name` column of a result about `nodes`, if people have names."""
    return {} if names is None else rows_at(names.to_frame("name"), nodes).to_dict()
