"""The grid on which a log's times lie: every day, every third unit, every calendar month."""

from typing import NamedTuple

import numpy as np

from groundswell.data.timeline import Timeline
from groundswell.measure.steps import coarse_step
from groundswell.runtime.arrays import Floats, Ints
from groundswell.tables.durations import DAY

MONTH = 365.2425 * DAY / 12
# Of a step: how far a time may lie off its grid. Months differ in length, and summer time moves
# midnight.
LEEWAY = 0.2
_ON_THE_GRID = 0.95  # of the events; the others are slips of the pen
_SHORTEST_MONTH = 25 * DAY  # between the working days that stand for two months
_HOUR = 3600
_EXACT = 1e-6  # of a step


class Grid(NamedTuple):
    """Its points lie at `anchor` and at whole steps from it. A step of 0 is no grid at all."""

    anchor: float
    step: float
    months: int = 0  # in a step, if the calendar sets the points

    def places(self, times: Floats | float) -> Ints:
        """The point that each time belongs to."""
        steps = (np.asarray(times) - self.anchor) / self.step
        return np.asarray(np.floor(steps + LEEWAY), np.int64)


def grid_of(timeline: Timeline) -> Grid:
    observed = timeline.events.time[timeline.events.time >= timeline.start]
    times, counts = np.unique(observed, return_counts=True)
    if len(times) < 2:
        return Grid(timeline.start, 0.0)
    anchor = float(times[counts.argmax()])
    offsets = times - anchor
    finest = float(np.diff(times).min())
    usual = coarse_step(timeline) or finest
    is_dated = timeline.clock.in_seconds

    def multiple_of(step: float, leeway: float) -> int:
        """The most steps that all gaps are multiples of, or 0 if the times are off this grid."""
        places = offsets / step
        is_on = np.abs(places - places.round()) <= leeway
        if counts[is_on].sum() < _ON_THE_GRID * counts.sum():
            return 0
        return int(np.gcd.reduce(places[is_on].round().astype(np.int64)))

    if is_dated and usual >= _SHORTEST_MONTH and (months := multiple_of(MONTH, LEEWAY)):
        return Grid(anchor, months * MONTH, months)
    if is_dated and usual >= DAY - _HOUR and (days := multiple_of(DAY, _HOUR / DAY + _EXACT)):
        return Grid(anchor, float(days * DAY))
    for step in (usual, finest, 1.0):
        if step > timeline.slack / _EXACT and (count := multiple_of(step, _EXACT)):
            return Grid(anchor, count * step)
    return Grid(anchor, 0.0)
