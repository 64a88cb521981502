"""Arcs with a row for each listing, to choose among or to change, and back."""

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs
from groundswell.data.columns import LAYER_WEIGHT, TIMETABLE, one_row_a_listing
from groundswell.data.merging import Pairs, merged
from groundswell.runtime.arrays import plain

ARC = "\0arc number"  # no column of a user's has this name


def listings_of(arcs: Arcs) -> pl.DataFrame:
    """In order of `ARC`, and then of layer."""
    numbers = pl.Series(ARC, np.arange(len(arcs.heads), dtype=np.int32))
    return one_row_a_listing(pl.DataFrame([*arcs.columns, numbers]))


def with_listings(arcs: Arcs, rows: pl.DataFrame) -> Arcs:
    """The arcs that these rows list. Weights by layer are merged afresh."""
    own_weight = LAYER_WEIGHT if LAYER_WEIGHT in rows.columns else "weight"
    weights = plain(rows[own_weight], np.float64) if own_weight in rows.columns else None
    keys = arcs.keys()[rows[ARC].to_numpy()]
    pairs = merged(Pairs(keys, weights, rows.drop(ARC, "weight", strict=False)), None)
    listed = Arcs.from_keys(arcs.n_nodes, pairs.keys, pairs.columns)
    return listed.dated_by(arcs.timetables if TIMETABLE in rows.columns else None)
