"""Connected components, by joining the trees of each arc's ends."""

import numpy as np

from groundswell.runtime.arrays import Ints, signed
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals_at

_AHEAD = 24  # arcs, whose heads are already being fetched


@inline
def _root(above: Ints, node: int) -> int:
    """On the way, the path is halved."""
    while above[np.uint64(node)] != node:
        above[np.uint64(node)] = above[above[np.uint64(node)]]
        node = signed(above[np.uint64(node)])
    return node


@filling
def join_components(offsets: Ints, heads: Ints, above: Ints) -> None:
    """`above` starts as each node itself, and ends as the lowest node of its component."""
    for node in range(len(above)):
        check_signals_at(node)
        own = _root(above, node)
        for arc in range(signed(offsets[node]), signed(offsets[node + 1])):
            if arc + _AHEAD < len(heads):
                prefetch(above, heads[np.uint64(arc + _AHEAD)])
            other = signed(above[heads[np.uint64(arc)]])
            if other != own:
                other = _root(above, other)
                above[np.uint64(max(own, other))] = min(own, other)
                own = min(own, other)
                above[heads[np.uint64(arc)]] = own
    for node in range(len(above)):
        above[node] = above[above[node]]
