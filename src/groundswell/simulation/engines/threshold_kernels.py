"""Threshold cascades: each node counts down to the neighbour that tips it."""

from typing import Any

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import kernel
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals_at

_AHEAD = 4  # nodes whose arcs are already being fetched


@kernel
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
    queue = np.empty(len(missing) + 1, np.uint32)
    parent = np.empty(len(missing) + 1, np.int32)
    when = np.empty(len(missing) + 1, np.int32)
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
            node = queue[at]
            prefetch(heads, offsets[queue[min(at + _AHEAD, tail - 1)]])
            for arc in range(offsets[node], offsets[node + np.uint32(1)]):
                other = heads[arc]
                before = missing[other]
                after = before - 1 if weights is None else before - weights[arc]
                missing[other] = after
                queue[np.uint64(tail)] = other
                parent[np.uint64(tail)] = node
                tail += (before > 0) & (after <= 0)
        taken += 1
        when[end:tail] = taken
        head = end
        end = tail
    return queue[len(seeds) : tail], parent[len(seeds) : tail], when[len(seeds) : tail]
