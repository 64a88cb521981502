"""The factors that `Scale` puts on contact rates, period by period."""

from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import first_after
from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.kernel import inline, kernel


class Scales(NamedTuple):
    owners: Ints  # by window of time: its scale
    factors: Floats  # by scale, as are the next two
    layers: Flags  # and by layer
    has_nodes: Flags
    node_offsets: Ints  # where the scales that name each node start; empty if none names any
    of_nodes: Ints
    # What `tabulate` fills in. The first edge is minus infinity, and the last infinity.
    edges: Floats
    is_on: Flags  # by period and scale
    common: Floats  # by period and layer: the product of those that name no nodes
    totals: Floats  # by period: the first layer's factor, added up from time 0 to its beginning


@kernel
def tabulate(scales: Scales, begins: Floats, ends: Floats) -> None:
    """`begins` and `ends` are by window."""
    edges = scales.edges
    edges[0] = -np.inf
    edges[-1] = np.inf
    for at in range(2 * len(scales.owners)):
        time = ends[at >> 1] if at & 1 else begins[at >> 1]
        hole = at + 1
        while edges[hole - 1] > time:
            edges[hole] = edges[hole - 1]
            hole -= 1
        edges[hole] = time
    scales.is_on.fill(False)
    scales.common.fill(1)
    for window, scale in enumerate(scales.owners):
        period = period_at(scales, begins[window])
        while edges[period] < ends[window] and begins[window] < np.inf:
            for layer in range(0 if scales.has_nodes[scale] else scales.common.shape[1]):
                if scales.layers[scale, layer] and not scales.is_on[period, scale]:
                    scales.common[period, layer] *= scales.factors[scale]
            scales.is_on[period, scale] = True
            period += 1
    scales.totals[0] = 0
    for period in range(1, len(scales.totals)):
        length = max(edges[period], 0.0) - max(edges[period - 1], 0.0)
        passed = length * scales.common[period - 1, 0] if edges[period] < np.inf else np.inf
        scales.totals[period] = scales.totals[period - 1] + passed


@inline
def period_at(scales: Scales, time: float) -> int:
    return first_after(scales.edges, 0, len(scales.edges) - 1, time) - 1


@inline
def _names(scales: Scales, node: int, scale: int) -> bool:
    for at in range(scales.node_offsets[node], scales.node_offsets[node + 1]):
        if scales.of_nodes[at] == scale:
            return True
    return False


@inline
def is_named(scales: Scales, node: int) -> bool:
    offsets = scales.node_offsets
    return len(offsets) > 0 and offsets[node] < offsets[node + 1]


@inline
def factor_on(scales: Scales, period: int, layer: int, tail: int, head: int) -> float:
    """A scale that names both ends counts once."""
    factor = float(scales.common[period, layer])
    if not len(scales.node_offsets):
        return factor
    for node in (tail, head):
        for at in range(scales.node_offsets[node], scales.node_offsets[node + 1]):
            scale = scales.of_nodes[at]
            applies = scales.is_on[period, scale] and scales.layers[scale, layer]
            if applies and (node == tail or not _names(scales, tail, scale)):
                factor *= scales.factors[scale]
    return factor
