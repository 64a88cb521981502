"""Threshold cascades: each node counts down to the neighbour that tips it."""

from typing import Any

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import filling
from groundswell.runtime.prefetch_kernels import prefetch_heads
from groundswell.runtime.signal_kernels import check_signals_at


def count_down(
    offsets: Ints,
    heads: Ints,
    weights: Floats | None,
    missing: Any,
    seeds: Ints,
    eager: Ints,
    rounds: int,
) -> tuple[Ints, Ints, Ints]:
    """The new adopters in order, with who tipped each and in which round.

    `missing` is how much each node still needs, and is used up. The `eager` need nothing.
    """
    queue, parent, when = np.empty((3, len(missing) + 1), np.int32)
    end = _count_down(offsets, heads, weights, missing, seeds, eager, rounds, queue, parent, when)
    return queue[len(seeds) : end], parent[len(seeds) : end], when[len(seeds) : end]


@filling
def _count_down(
    offsets: Ints,
    heads: Ints,
    weights: Floats | None,
    missing: Any,
    seeds: Ints,
    eager: Ints,
    rounds: int,
    queue: Ints,
    parent: Ints,
    when: Ints,
) -> int:
    head = 0
    tail = 0
    taken = 0
    for node in seeds:
        queue[tail] = node
        missing[node] = 0
        tail += 1
    end = tail
    if rounds:
        for node in eager:
            queue[tail] = node
            parent[tail] = -1
            tail += 1
    while head < tail and taken < rounds:
        for at in range(head, end):
            check_signals_at(at)
            node = np.uint32(queue[at])
            prefetch_heads(offsets, heads, queue[:tail], at, missing)
            for arc in range(offsets[node], offsets[node + np.uint32(1)]):
                other = heads[arc]
                before = missing[other]
                after = before - 1 if weights is None else before - weights[arc]
                missing[other] = after
                queue[np.uint64(tail)] = other
                parent[np.uint64(tail)] = node
                tail += (before > 0) & (after <= 0)
        taken += 1
        for at in range(end, tail):
            when[at] = taken
        head = end
        end = tail
    return tail
