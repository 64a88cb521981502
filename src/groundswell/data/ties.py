"""A tie is an arc in one layer, with its weight there and the times at which it holds."""

from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs
from groundswell.data.columns import LAYER, LAYER_WEIGHT, TIMETABLE
from groundswell.data.layers import layer_names
from groundswell.data.listings import ARC, listings_of
from groundswell.data.timetables import Timetables
from groundswell.runtime.arrays import Floats, Ints, plain, starts_of_runs, sum_by


class Ties(NamedTuple):
    """In order of arc."""

    arc: Ints
    layer: Ints  # by its position among the names; one more for a tie that is in none
    weights: Floats | None  # those of one arc add up to its weight
    timetable: Ints | None
    timetables: Timetables | None
    of_listings: Ints  # the tie of each row of `listings_of`


def ties_of(arcs: Arcs) -> Ties:
    rows = listings_of(arcs)
    arc = plain(rows[ARC], np.int32)
    layer = _layer_numbers(arcs, rows)
    is_first = starts_of_runs(arc) | starts_of_runs(layer)
    of_listings = np.cumsum(is_first, dtype=np.int32) - 1
    arc = arc[is_first]

    weights = arcs.weights
    if weights is not None and LAYER_WEIGHT in rows.columns:
        own = plain(rows[LAYER_WEIGHT], np.float64)[is_first]
        totals = sum_by(arc, own)[arc]
        weights = own * np.divide(weights[arc], totals, out=np.ones(len(arc)), where=totals != 0)

    timetables = arcs.timetables
    timetable = None if timetables is None else plain(rows[TIMETABLE], np.int32)
    if timetables is not None and timetable is not None and not is_first.all():
        timetables = timetables.united(timetable, of_listings)
        timetable = np.arange(len(arc), dtype=np.int32)
    return Ties(arc, layer[is_first], weights, timetable, timetables, of_listings)


def _layer_numbers(arcs: Arcs, rows: pl.DataFrame) -> Ints:
    names = layer_names(arcs)
    if not names:
        return np.zeros(rows.height, np.int32)
    numbers = rows[LAYER].replace_strict(names, range(len(names)), default=len(names))
    return plain(numbers.fill_null(len(names)), np.int32)
