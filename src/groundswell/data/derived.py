"""The arcs of networks that are derived from another. Their columns come along."""

from dataclasses import replace

import numpy as np

from groundswell.data.arcs import MAX_ARCS, Arcs, check_size, flipped
from groundswell.data.merging import Combine, Pairs, WeightsDiffer, both_ways
from groundswell.runtime.arrays import Flags, Ints, offsets_of, starts_of_runs

_FEW_ARCS = 200_000  # sorting fewer takes less time than loading a kernel, let alone compiling it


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


def transposed(arcs: Arcs, in_degrees: Ints) -> Arcs:
    """The reverse of each arc, without columns."""
    if len(arcs.heads) < _FEW_ARCS:
        return arcs.bare().reversed()
    from groundswell.data.row_kernels import transpose

    found = Arcs(offsets_of(in_degrees, np.int32), np.empty_like(arcs.heads))
    offsets, tails = found.unsigned
    transpose(*arcs.unsigned, offsets.copy(), tails)
    return found


def united(one: Arcs, other: Arcs) -> Arcs:
    """The arcs of either, without columns."""
    room = len(one.heads) + len(other.heads)
    if not _FEW_ARCS <= room <= MAX_ARCS:
        keys = np.sort(np.append(one.keys(), other.keys()))
        keys = keys[starts_of_runs(keys)]
        check_size(one.n_nodes, len(keys))
        return Arcs.from_keys(one.n_nodes, keys)
    from groundswell.data.row_kernels import merge_rows

    offsets = np.zeros(one.n_nodes + 1, np.int32)
    heads = np.empty(room, np.int32)
    merge_rows(one.unsigned, other.unsigned, offsets, heads)
    return Arcs(offsets, heads[: offsets[-1]])
