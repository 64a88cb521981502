"""From rows of edges with their spells to arcs with timetables."""

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs, pack, unpack
from groundswell.data.columns import TIMETABLE, rows_at
from groundswell.data.merging import Combine, Pairs, merged
from groundswell.data.timetable_kernels import by_group, mirror
from groundswell.data.timetables import Timetables
from groundswell.runtime.arrays import (
    Floats,
    Ints,
    dense_ranks,
    kept_in_place,
    plain,
    starts_of_runs,
)
from groundswell.tables.roles.spells import RowSpells

_ROW = "\0row"  # no column of a user's has this name


def dated_arcs(
    n: int, rows: Pairs, spells: RowSpells, is_directed: bool, combine: Combine | None
) -> Arcs:
    """The rows of one pair that agree in the kept columns share a timetable."""
    pairs, timetables = _listings(n, rows, spells, is_directed)
    pairs = merged(pairs, combine)
    if is_directed:
        return Arcs.from_keys(n, pairs.keys, pairs.columns).dated_by(timetables)
    offsets, heads, pair_of_each = mirror(n, *unpack(pairs.keys))
    if pairs.columns.schema == {TIMETABLE: pl.Int32}:  # each pair's number is its timetable's
        return Arcs(offsets, heads, pl.DataFrame({TIMETABLE: pair_of_each}), timetables)
    return Arcs(offsets, heads, rows_at(pairs.columns, pair_of_each), timetables)


def is_listed_both_ways(rows: Pairs, spells: RowSpells) -> bool:
    tails, heads = unpack(rows.keys)
    columns = [
        pl.Series("\0since", spells.since),
        pl.Series("\0until", spells.until),
        *rows.columns,
    ]
    forth, back = (
        pl.DataFrame([pl.Series(_ROW, keys), *columns]).unique().sort(pl.all())
        for keys in (rows.keys, pack(heads, tails))
    )
    return forth.equals(back)


def _listings(
    n: int, rows: Pairs, spells: RowSpells, is_directed: bool
) -> tuple[Pairs, Timetables]:
    """The keys of `rows` are used up."""
    tails, heads = unpack(rows.keys)
    if not is_directed:
        lows = np.minimum(tails, heads)
        np.maximum(tails, heads, out=heads)
        tails[:] = lows
        del lows
    variants = _variants(rows.kept)
    order = _by_time(spells.since)
    for groups in ([] if variants is None else [variants]) + [heads, tails]:
        order = by_group(order, plain(groups, np.int32), max(n, int(groups.max(initial=0)) + 1))
    rows.keys[:] = rows.keys[order]
    is_first = starts_of_runs(rows.keys)
    if variants is not None:
        is_first |= starts_of_runs(variants[order])
    for times in (spells.since, spells.until):
        times[:] = times[order]
    timetables = Timetables.merging(is_first, spells.since, spells.until, spells.clock)

    if rows.weights is None:
        keys = kept_in_place(rows.keys, is_first)
        order = kept_in_place(order, is_first)
        numbers = np.arange(len(keys), dtype=np.int32)
    else:  # `combine` needs every row
        keys = rows.keys
        numbers = np.cumsum(is_first, dtype=np.int32) - 1
    kept = pl.DataFrame([*rows_at(rows.kept, order), pl.Series(TIMETABLE, numbers)])
    return Pairs(keys, None if rows.weights is None else rows.weights[order], kept), timetables


def _by_time(since: Floats) -> Ints:
    if (since[1:] >= since[:-1]).all():
        return np.arange(len(since), dtype=np.int32)
    return np.argsort(since).astype(np.int32)


def _variants(kept: pl.DataFrame) -> Ints | None:
    """A number for each different row."""
    if not kept.width:
        return None
    alike = pl.selectors.by_name(kept.columns)
    firsts = kept.with_row_index(_ROW).select(pl.col(_ROW).min().over(alike))
    return dense_ranks(plain(firsts.to_series(), np.int64))
