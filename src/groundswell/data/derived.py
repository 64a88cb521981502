"""The arcs of networks that are derived from another. Their columns come along."""

from dataclasses import replace

import numpy as np

from groundswell.data.arcs import Arcs, flipped
from groundswell.data.merging import Combine, Pairs, WeightsDiffer, both_ways
from groundswell.runtime.arrays import Flags, Ints, offsets_of, starts_of_runs


def among(arcs: Arcs, kept: Flags) -> Arcs:
    """The arcs between the `kept` nodes, which are numbered afresh."""
    left = arcs.where(arcs.joins(kept))
    new_index = np.cumsum(kept, dtype=np.int32) - 1
    offsets = offsets_of(left.degrees[kept], np.int32)
    return replace(left, offsets=offsets, heads=new_index[left.heads])


def renumbered(arcs: Arcs, new_index: Ints, n: int) -> Arcs:
    """The same arcs among `n` nodes, where node i has become `new_index[i]`."""
    heads = new_index[arcs.heads]
    if (np.diff(new_index) < 0).any():  # numbers that join text take its order
        moved = Arcs.between(n, new_index[arcs.tails()], heads, arcs.columns)
        return moved.dated_by(arcs.timetables)
    degrees = np.zeros(n, np.int32)
    degrees[new_index] = arcs.degrees
    return replace(arcs, offsets=offsets_of(degrees, np.int32), heads=heads)


def returned(arcs: Arcs) -> Arcs:
    """The arcs whose reverse is there too."""
    keys = arcs.keys()
    doubled = np.concatenate([keys, flipped(keys)])
    doubled.sort()
    mutual = doubled[~starts_of_runs(doubled)]
    if not arcs.columns.width:
        return Arcs.from_keys(arcs.n_nodes, mutual)
    return arcs.where(np.isin(keys, mutual, assume_unique=True))


def with_reverses(arcs: Arcs, combine: Combine | None = None) -> Arcs:
    """Every arc both ways. Weights that differ by direction are left behind, unless combined."""
    pairs = Pairs(arcs.keys(), arcs.weights, arcs.columns.drop("weight", strict=False))
    try:
        pairs = both_ways(pairs, combine)
    except WeightsDiffer:
        pairs = both_ways(pairs.unweighted())
    return Arcs.from_keys(arcs.n_nodes, pairs.keys, pairs.columns).dated_by(arcs.timetables)
