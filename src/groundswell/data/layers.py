"""The layers of a network, such as household and school. A pair may be in several.

A pair is one arc, however many layers list it. Its weight in each layer stands beside that layer's
name, and the arc's own weight merges those.
"""

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs
from groundswell.data.columns import LAYER, LAYER_WEIGHT, one_row_a_listing
from groundswell.data.merging import Pairs, merged
from groundswell.errors import InputError, listing
from groundswell.hints import Id
from groundswell.runtime.arrays import plain

_KEY = "\0arc"  # no column of a user's has this name


def layer_names(arcs: Arcs) -> list[Id]:
    """In ascending order, and none if the arcs have no layers."""
    if LAYER not in arcs.columns.columns:
        return []
    names = one_row_a_listing(arcs.columns.select(LAYER))[LAYER]
    return names.drop_nulls().unique().sort().to_list()


def arcs_of_layer(arcs: Arcs, name: Id) -> Arcs:
    """Those of one layer, among the same nodes and with that layer's own weights."""
    names = layer_names(arcs)
    if not names:
        raise InputError("The network has no layers. Name their column with layer= (--layer).")
    if str(name) not in map(str, names):
        raise InputError(f"The network has no layer {name!r}. Its layers are {listing(names)}.")
    kept = arcs.columns.drop("weight", strict=False)
    rows = one_row_a_listing(kept.with_columns(pl.Series(_KEY, arcs.keys())))
    rows = rows.filter(pl.col(LAYER).cast(pl.String) == str(name))
    weights = None if arcs.weights is None else plain(rows[LAYER_WEIGHT], np.float64)
    pairs = merged(Pairs(plain(rows[_KEY], np.int64), weights, rows.drop(_KEY)), None)
    return Arcs.from_keys(arcs.n_nodes, pairs.keys, pairs.columns)


def arcs_by_layer(arcs: Arcs) -> dict[Id, Arcs]:
    return {name: arcs_of_layer(arcs, name) for name in layer_names(arcs)}


def with_own_weights(listings: pl.DataFrame) -> pl.DataFrame:
    """Rows in which `weight` is that of the row's own layer."""
    if LAYER_WEIGHT not in listings.columns:
        return listings
    own = listings.with_columns(weight=pl.col(LAYER_WEIGHT))
    return own.drop(LAYER_WEIGHT)
