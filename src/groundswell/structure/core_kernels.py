"""Core numbers, by peeling one level at a time."""

import numpy as np

from groundswell.runtime.arrays import Ints
from groundswell.runtime.kernel import filling
from groundswell.runtime.prefetch_kernels import prefetch_heads
from groundswell.runtime.signal_kernels import check_signals_at


@filling
def peel(offsets: Ints, heads: Ints, degree: Ints, left: Ints, queue: Ints, core: Ints) -> None:
    """Fill `core`, using up `degree` and `left`, a list of all nodes. Arcs must run both ways."""
    level = 0
    # A node is looked at once per level that it survives, which is at most its degree.
    while len(left):
        kept = 0
        head = 0
        tail = 0
        for node in left:
            left[np.uint64(kept)] = node
            queue[np.uint64(tail)] = node
            kept += degree[node] > level
            tail += degree[node] == level
        left = left[:kept]
        while head < tail:
            prefetch_heads(offsets, heads, queue[:tail], head, degree)
            check_signals_at(head)
            node = queue[head]
            core[node] = level
            head += 1
            for arc in range(offsets[node], offsets[node + np.uint32(1)]):
                other = heads[arc]
                degree[other] -= 1
                queue[np.uint64(tail)] = other
                tail += degree[other] == level
        level += 1
