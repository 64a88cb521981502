"""The peer term, and the tallies of the fit checks, where edges come and go."""

import numpy as np

from groundswell.inference.hazards.peer_kernels import Exposed, at_risk
from groundswell.inference.hazards.tally_kernels import Tallies, tally_stretch
from groundswell.measure.spell_kernels import Stretches
from groundswell.models.course_kernels import Course, integral, strength
from groundswell.models.response_kernels import Rule, needed
from groundswell.runtime.arrays import Floats
from groundswell.runtime.kernel import filling, inline, kernel


@inline
def _pulse(
    course: Course, origin: float, low: float, high: float, stop: float, step: float
) -> tuple[float, float]:
    """Of a term that began at `origin` and counts from `low` to `high`: its integral, and what an
    adoption at `stop` feels of it."""
    high = min(high, stop)
    total = integral(course, low - origin, high - origin)
    if step:
        return total, integral(course, max(low, stop - step) - origin, high - origin) / step
    return total, strength(course, stop - origin) if low < stop <= high else 0.0


@inline
def _stretch_end(stretches: Stretches, record: int, at: int) -> float:
    return float(stretches.begin[at + 1]) if at + 1 < stretches.starts[record + 1] else np.inf


@inline
def _added_up(
    exposed: Exposed, record: int, course: Course, low: float, high: float, stop: float
) -> tuple[float, float]:
    """`_pulse`, over the exposures that hold between two times."""
    total = 0.0
    level = 0.0
    for at in range(exposed.starts[record], exposed.starts[record + 1]):
        opens = max(exposed.opens[at], low)
        closes = min(exposed.closes[at], high)
        if opens < closes:
            whole, felt = _pulse(course, exposed.since[at], opens, closes, stop, exposed.step)
            total += whole
            level += felt
    return total, level


@inline
def _by_stretch(
    exposed: Exposed,
    stretches: Stretches,
    record: int,
    rule: Rule,
    course: Course,
    begin: float,
    stop: float,
) -> tuple[float, float]:
    """`_pulse`, for the mechanisms that depend on the degree or on the level."""
    total = 0.0
    level = 0.0
    tipped = np.inf
    for at in range(stretches.starts[record], stretches.starts[record + 1]):
        low = max(stretches.begin[at], begin)
        high = _stretch_end(stretches, record, at)
        if stretches.level[at] < max(needed(rule, stretches.degree[at]), 1):
            tipped = np.inf
        elif rule.is_fractional:
            whole, felt = _added_up(exposed, record, course, low, high, stop)
            total += whole / stretches.degree[at]
            level += felt / stretches.degree[at]
        else:
            tipped = min(tipped, stretches.begin[at])
            whole, felt = _pulse(course, tipped, low, high, stop, exposed.step)
            total += whole
            level += felt
    return total, level


@kernel
def dated_exposure(
    exposed: Exposed, stretches: Stretches, rule: Rule, course: Course, n: int
) -> tuple[Floats, Floats]:
    """As `peer_exposure`. The simple mechanism needs no `stretches`."""
    at_activation = np.zeros(len(exposed.times))
    by_node = np.zeros(n)
    for item in range(len(exposed.origins)):
        for record in range(exposed.by_item[item], exposed.by_item[item + 1]):
            begin, stop = at_risk(exposed, item, record)
            if rule.is_fractional or needed(rule, 1):
                total, level = _by_stretch(exposed, stretches, record, rule, course, begin, stop)
            else:
                total, level = _added_up(exposed, record, course, begin, np.inf, stop)
            by_node[exposed.node[record]] += total
            if exposed.activation[record] >= 0:
                at_activation[exposed.activation[record]] = level
    return at_activation, by_node


@filling
def tally_stretches(exposed: Exposed, stretches: Stretches, ages: Floats, tallies: Tallies) -> None:
    """As `tally_exposed`. The age is that of the latest rise in the level."""
    for item in range(len(exposed.origins)):
        for record in range(exposed.by_item[item], exposed.by_item[item + 1]):
            begin, stop = at_risk(exposed, item, record)
            risen = 0.0
            before = 0
            for at in range(stretches.starts[record], stretches.starts[record + 1]):
                level = stretches.level[at]
                risen = stretches.begin[at] if level > before else risen
                before = level
                low = max(stretches.begin[at], begin)
                high = min(_stretch_end(stretches, record, at), stop)
                if level and low < high:
                    adopts = 1.0 * ((high == stop) & (exposed.activation[record] >= 0))
                    share = level / stretches.degree[at]
                    tally_stretch(tallies, ages, level, share, low - risen, high - risen, adopts)
