"""When a steady rate along one tie uses up a budget: short cuts for the usual cases."""

import numpy as np

from groundswell.data.timetable_kernels import first_after, spells_after
from groundswell.runtime.kernel import inline
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.simulation.engines.scale_kernels import Scales, period_at
from groundswell.simulation.engines.tie_kernels import Ties

_A_LINE = 8  # times in a line of the cache
_LINES = 3


@inline
def under_scales(scales: Scales, begin: float, wait: float) -> float:
    """When a wait that began at `begin` is over, if time passes at the common factor."""
    period = period_at(scales, begin)
    so_far = (begin - max(scales.edges[period], 0.0)) * scales.common[period, 0]
    total = scales.totals[period] + so_far + wait
    period = first_after(scales.totals, period + 1, len(scales.totals), total) - 1
    rest = (total - scales.totals[period]) / scales.common[period, 0]
    return float(max(scales.edges[period], 0.0) + rest)


@inline
def fetch_spells(ties: Ties, arc: int) -> None:
    """Start fetching an arc's first spells."""
    spells = ties.spells
    first = spells.offsets[np.uint32(spells.timetable[arc])]
    for line in range(_LINES):
        prefetch(spells.since, first + _A_LINE * line)
        prefetch(spells.until, first + _A_LINE * line)


@inline
def within_spells(ties: Ties, arc: int, begin: float, end: float, wait: float) -> float:
    """When a wait is over if it passes only while the arc holds, or infinity if not by `end`."""
    spells = ties.spells
    earliest = ties.origin + begin
    latest = ties.origin + end
    first, last = spells_after(spells, arc, earliest)
    for spell in range(np.uint64(first), np.uint64(last)):
        opens = max(spells.since[spell], earliest)
        length = spells.until[spell] - opens
        if wait < length or opens > latest:
            return float(opens - ties.origin + wait)
        wait -= length
    return np.inf
