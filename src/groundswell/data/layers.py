"""The layers of a network, such as household and school. A pair may be in several.

A pair is one arc, however many layers list it. Its weight in each layer stands beside that layer's
name, and the arc's own weight merges those.
"""

import polars as pl

from groundswell.data.arcs import Arcs
from groundswell.data.columns import LAYER, LAYER_WEIGHT
from groundswell.data.listings import listings_of, with_listings
from groundswell.errors import InputError, listing
from groundswell.hints import Id


def layer_names(arcs: Arcs) -> list[Id]:
    """In ascending order, and none if the arcs have no layers."""
    return list(arcs.layer_names)


def layer_number(arcs: Arcs, name: Id) -> int:
    """Its position among the `layer_names`."""
    names = layer_names(arcs)
    if not names:
        raise InputError("The network has no layers. Name their column with layer= (--layer).")
    if str(name) not in map(str, names):
        raise InputError(f"The network has no layer {name!r}. Its layers are {listing(names)}.")
    return list(map(str, names)).index(str(name))


def arcs_of_layer(arcs: Arcs, name: Id) -> Arcs:
    """Those of one layer, among the same nodes and with that layer's own weights."""
    layer_number(arcs, name)
    return with_listings(arcs, listings_of(arcs).filter(pl.col(LAYER).cast(pl.String) == str(name)))


def arcs_by_layer(arcs: Arcs) -> dict[Id, Arcs]:
    return {name: arcs_of_layer(arcs, name) for name in layer_names(arcs)}


def with_own_weights(listings: pl.DataFrame) -> pl.DataFrame:
    """Rows in which `weight` is that of the row's own layer."""
    if LAYER_WEIGHT not in listings.columns:
        return listings
    own = listings.with_columns(weight=pl.col(LAYER_WEIGHT))
    return own.drop(LAYER_WEIGHT)
