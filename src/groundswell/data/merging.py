"""Merging the rows that list one pair of nodes into one arc, with its columns."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from groundswell.data.arcs import flipped
from groundswell.data.columns import (
    LAYER,
    LAYER_COMBINE,
    LAYER_WEIGHT,
    NO_COLUMNS,
    one_row_a_listing,
    rows_at,
)
from groundswell.runtime.arrays import Floats, Ints, plain, starts_of_runs

Combine: TypeAlias = Literal["sum", "mean", "min", "max"]

_REDUCERS: dict[str, Any] = {"sum": np.add, "mean": np.add, "min": np.minimum, "max": np.maximum}
_KEY = "\0key"  # no column of a user's has such a name
_ARC = "\0arc"
_WEIGHT = "\0weight"
_PROBES = 16  # arcs whose reverse is looked for, before all of them are


class Pairs(NamedTuple):
    """Arcs by their keys, each with its weight and its kept columns."""

    keys: Ints
    weights: Floats | None = None
    kept: pl.DataFrame = NO_COLUMNS

    @property
    def columns(self) -> pl.DataFrame:
        if self.weights is None:
            return self.kept
        return pl.DataFrame([pl.Series("weight", self.weights), *self.kept])

    def unweighted(self) -> "Pairs":
        return Pairs(self.keys, None, self.kept.drop(LAYER_WEIGHT, LAYER_COMBINE, strict=False))

    def n_ties(self) -> int:
        """The merged pairs, counted once in each of their layers."""
        if self.kept.schema.get(LAYER) != pl.List:
            return len(self.keys)
        return int(self.kept[LAYER].list.n_unique().sum())


class WeightsDiffer(Exception):
    """One pair is listed with two weights, and nothing says how to merge them."""

    def __init__(self, key: int, one: float, other: float) -> None:
        self.key = key
        self.weights = (one, other)


def merged(pairs: Pairs, combine: Combine | None) -> Pairs:
    """In order of key, and each key once. The keys that are given may be sorted in place."""
    if pairs.weights is not None and LAYER in pairs.kept.columns:
        return _merged_layers(pairs, combine)
    kept = _merged_listings(pairs.keys, pairs.kept)
    if pairs.weights is not None:
        keys, weights = _merged_weights(pairs.keys, pairs.weights, combine)
        return Pairs(keys, weights, kept)
    keys = pairs.keys
    keys.sort()
    is_first = starts_of_runs(keys)
    return Pairs(keys if is_first.all() else keys[is_first], None, kept)


def both_ways(pairs: Pairs, combine: Combine | None = None) -> Pairs:
    """Every arc with its reverse, merged where that was listed too."""
    keys = np.concatenate([pairs.keys, flipped(pairs.keys)])
    weights = None if pairs.weights is None else np.tile(pairs.weights, 2)
    kept = pl.concat([pairs.kept, pairs.kept])
    return merged(Pairs(keys, weights, kept), combine)


def is_symmetric(pairs: Pairs) -> bool:
    """Whether merged arcs are all listed both ways alike."""
    keys = pairs.keys
    probes = flipped(keys[:: len(keys) // _PROBES + 1].copy())
    nearest = np.searchsorted(keys, probes).clip(max=len(keys) - 1)
    if (keys[nearest] != probes).any():
        return False
    back = flipped(keys)
    columns = pairs.columns
    if not columns.width:
        back.sort()
        return np.array_equal(keys, back)
    order = np.argsort(back)
    return np.array_equal(keys, back[order]) and columns.equals(rows_at(columns, order))


def _merged_weights(keys: Ints, weights: Floats, combine: Combine | None) -> tuple[Ints, Floats]:
    order = np.argsort(keys)
    keys = keys[order]
    weights = weights[order]
    is_first = starts_of_runs(keys)
    if is_first.all():
        return keys, weights
    if combine is None:
        clashes = np.flatnonzero(~is_first & starts_of_runs(weights))
        if len(clashes):
            at = clashes[0]
            raise WeightsDiffer(keys[at], weights[at - 1], weights[at])
        return keys[is_first], weights[is_first]
    starts = np.flatnonzero(is_first)
    weights = weights[np.lexsort((weights, keys))]  # sums must not depend on row order
    combined = _REDUCERS[combine].reduceat(weights, starts)
    if combine == "mean":
        combined /= np.diff(starts, append=len(keys))
    return keys[is_first], combined


def _merged_layers(pairs: Pairs, combine: Combine | None) -> Pairs:
    """Repeats merge within each layer. A pair's layers then add up, unless `combine` differs."""
    rows = pairs.kept.with_columns(pl.Series(_KEY, pairs.keys), pl.Series(_WEIGHT, pairs.weights))
    if LAYER_WEIGHT in rows.columns:  # merged before, so one weight may stand in several listings
        rows = one_row_a_listing(rows.with_row_index(_ARC))
        weighed = rows.unique([_ARC, LAYER]).with_columns(pl.col(LAYER_WEIGHT).alias(_WEIGHT))
        rows = rows.drop(_ARC, LAYER_WEIGHT)
    else:
        weighed = rows
    if not rows.height:
        return pairs._replace(kept=rows.rename({_WEIGHT: LAYER_WEIGHT}).drop(_KEY))
    if combine not in (None, "sum"):
        rows = rows.with_columns(pl.lit(combine).alias(LAYER_COMBINE))
    across: Combine = rows[LAYER_COMBINE][0] if LAYER_COMBINE in rows.columns else "sum"
    ties = pl.concat(_merged_layer(layer, combine) for layer in weighed.partition_by(LAYER))
    keys, weights = _merged_weights(ties[_KEY].to_numpy(), ties[LAYER_WEIGHT].to_numpy(), across)
    rows = rows.drop(_WEIGHT).join(ties, on=[_KEY, LAYER], nulls_equal=True)
    return Pairs(keys, weights, _merged_listings(plain(rows[_KEY], np.int64), rows.drop(_KEY)))


def _merged_layer(rows: pl.DataFrame, combine: Combine | None) -> pl.DataFrame:
    keys, weights = _merged_weights(rows[_KEY].to_numpy(), rows[_WEIGHT].to_numpy(), combine)
    layer = rows[LAYER].new_from_index(0, len(keys))
    return pl.DataFrame({_KEY: keys, LAYER: layer, LAYER_WEIGHT: weights})


def _merged_listings(keys: Ints, kept: pl.DataFrame) -> pl.DataFrame:
    """A row for each distinct key, in order. Listings that differ stand side by side in lists."""
    if not kept.width:
        return kept
    if pl.List not in kept.dtypes and (keys[1:] > keys[:-1]).all():
        return kept
    rows = one_row_a_listing(kept.with_columns(pl.Series(_KEY, keys)))
    rows = rows.unique().sort(pl.nth(-1), pl.exclude(_KEY), nulls_last=True)
    if rows[_KEY].n_unique() < rows.height:
        rows = rows.group_by(_KEY, maintain_order=True).all()
    return rows.drop(_KEY)
