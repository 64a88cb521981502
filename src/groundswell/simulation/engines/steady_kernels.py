"""When a steady rate along one tie uses up a budget: short cuts for the usual cases."""

import numpy as np

from groundswell.data.timetable_kernels import first_after, spells_after
from groundswell.runtime.kernel import inline
from groundswell.simulation.engines.scale_kernels import Scales, period_at
from groundswell.simulation.engines.tie_kernels import Ties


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
