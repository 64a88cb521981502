"""When a node adopts unprompted."""

from typing import NamedTuple

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.draw_kernels import first_above
from groundswell.runtime.kernel import inline


class Unprompted(NamedTuple):
    """A `Background` over one stretch of time."""

    group: Ints
    factor: Floats
    edges: Floats  # of the periods
    cumulative: Floats  # by group and edge: the hazard up to there
    entry: Floats  # by node, or empty if everyone is there from the start
    waits: Floats  # the edges of the bands of the time since entry
    by_band: Floats


@inline
def _between(xs: Floats, ys: Floats, x: float) -> float:
    """On the line through the points, which is flat beyond them."""
    at = first_above(xs, 0, len(xs), x)
    if at == 0 or at == len(xs):
        return float(ys[at - 1 if at else 0])
    part = (x - xs[at - 1]) / (xs[at] - xs[at - 1])
    return float(ys[at - 1] + part * (ys[at] - ys[at - 1]))


@inline
def _up_to_band(background: Unprompted, node: int, band: int) -> float:
    row = background.cumulative[background.group[node]]
    return _between(background.edges, row, background.entry[node] + background.waits[band])


@inline
def whole_hazard(background: Unprompted, node: int) -> float:
    if not len(background.entry):
        return float(background.cumulative[background.group[node], -1] * background.factor[node])
    total = 0.0
    for band in range(len(background.by_band)):
        factor = background.by_band[band]
        within = _up_to_band(background, node, band + 1) - _up_to_band(background, node, band)
        total += factor * within
    return total * float(background.factor[node])


@inline
def time_of(background: Unprompted, node: int, budget: float) -> float:
    """When the node's hazard reaches `budget`, which is less than its `whole_hazard`."""
    wanted = budget / background.factor[node]
    for band in range(len(background.by_band)):
        factor = background.by_band[band]
        before = _up_to_band(background, node, band)
        within = factor * (_up_to_band(background, node, band + 1) - before)
        if wanted <= within or band + 1 == len(background.by_band):
            wanted = before + wanted / factor
            break
        wanted -= within
    return _between(background.cumulative[background.group[node]], background.edges, wanted)
