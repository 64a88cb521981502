"""The loops of preferential attachment and of small worlds."""

from groundswell.runtime.arrays import Bits, Flags, Ints
from groundswell.runtime.draw_kernels import below
from groundswell.runtime.kernel import filling
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals_at

_AHEAD = 24  # draws. Where such a later one lands is known to within a line of the cache.


@filling
def attach(m: int, key: Bits, ends: Ints, chosen_by: Ints) -> None:
    """Fill `ends` with the edges, as pairs. A node stands there once for each of its edges."""
    for edge in range(m):
        ends[2 * edge] = m
        ends[2 * edge + 1] = edge
    filled = 2 * m
    draws = 0
    for node in range(m + 1, len(chosen_by)):
        check_signals_at(node)
        older = filled
        while filled < older + 2 * m:
            prefetch(ends, below(key, draws + _AHEAD, older + 2 * _AHEAD))
            other = ends[below(key, draws, older)]
            draws += 1
            if chosen_by[other] != node:
                chosen_by[other] = node
                ends[filled] = node
                ends[filled + 1] = other
                filled += 2


@filling
def rewire_ring(
    half: int, is_moved: Flags, far_offsets: Ints, far_heads: Ints, offsets: Ints, heads: Ints
) -> None:
    """Fill the rows of a ring, without its moved edges and with the far ones, in order."""
    n = len(offsets) - 1
    filled = 0
    for node in range(n):
        far = far_offsets[node]
        far_end = far_offsets[node + 1]
        # Where the neighbours wrap around the ring, node 0 is the lowest of them.
        step = -node if node < half else n - node if node + half >= n else -half
        for _ in range(2 * half + 1):
            other = node + step
            other += n if other < 0 else -n if other >= n else 0
            while far < far_end and far_heads[far] < other:
                heads[filled] = far_heads[far]
                filled += 1
                far += 1
            edge = node * half + step - 1 if step > 0 else other * half - step - 1
            if step and not is_moved[edge]:
                heads[filled] = other
                filled += 1
            step = step + 1 if step < half else -half
        for at in range(far, far_end):
            heads[filled] = far_heads[at]
            filled += 1
        offsets[node + 1] = filled
