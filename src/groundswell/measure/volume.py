"""How many adopted when."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.hints import Duration
from groundswell.measure.periods import (
    CALENDAR_MONTHS,
    calendar_periods,
    periods_from_start,
    usual_periods,
)
from groundswell.results.base import Result
from groundswell.results.figures import volume as figures
from groundswell.results.provenance import provenance
from groundswell.results.words import volume as words
from groundswell.runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NEARLY_WHOLE = 0.99  # of a step; a log that ends a minute before midnight has a whole last day


def adoption_curve(log: EventLog, *, step: Duration | None = None) -> AdoptionCurve:
    """Count events and first adoptions in steps of time.

    Parameters
    ----------
    log : EventLog
        Who did it when.
    step : number, timedelta or str, optional
        The length of a step, such as "1d", counted from the start; or the calendar's "month",
        "quarter" or "year". By default the steps are the log's own, such as its months, or else
        round ones of the clock or the calendar, in UTC.

    Returns
    -------
    AdoptionCurve
        Its frame has `time`, `events`, `new`, `cumulative` and `partial`.

    Examples
    --------
    >>> log = gs.EventLog.from_frame({"node": ["a", "b", "a", "c"], "time": [1, 2, 2, 3]})
    >>> gs.adoption_curve(log).frame.rows()
    [(1, 1, 1, 1, False), (2, 2, 1, 2, False), (3, 1, 1, 3, False)]
    """
    return AdoptionCurve(timeline_of(None, log).require_adopters(), step)


def curve_from_start(log: EventLog) -> AdoptionCurve:
    """For fits, which need the first step to be whole."""
    timeline = timeline_of(None, log).require_adopters()
    return AdoptionCurve(timeline, on_calendar=False)


class AdoptionCurve(Result):
    """The result of `adoption_curve`.

    Attributes
    ----------
    frame : polars.DataFrame
        One row for the step up to each `time`: all `events`, the `new` adopters among them, and
        the `cumulative` adopters. A week of daily data runs up to its seventh day. A step is
        `partial` if observation begins or ends within it.
    step : float
        In the log's unit, which is seconds for dates. For months, it is their mean length.
    """

    headline = ("step",)

    def __init__(
        self, timeline: Timeline, step: Duration | None = None, on_calendar: bool = True
    ) -> None:
        self._timeline = timeline
        if step is None:
            self._periods = usual_periods(timeline, on_calendar=on_calendar)
        elif isinstance(step, str) and step in CALENDAR_MONTHS:
            self._periods = calendar_periods(timeline, step)
        else:
            self._periods = periods_from_start(timeline, timeline.clock.duration(step, "step"))
        self.step = self._periods.length
        self.edges = self._periods.lasts
        self.provenance = provenance("adoption_curve", step=step)

    def _per_step(self, times: Floats) -> Ints:
        return self._periods.counts(times[times >= self._timeline.start])

    @cached_property
    def frame(self) -> pl.DataFrame:
        timeline = self._timeline
        new = self._per_step(timeline.activations.time)
        earlier = len(timeline.activations) - new.sum()
        return pl.DataFrame(
            {
                "time": timeline.clock.times(self.edges),
                "events": self._per_step(timeline.events.time),
                "new": new,
                "cumulative": earlier + new.cumsum(),
                "partial": self._periods.shares < _NEARLY_WHOLE,
            }
        )

    @cached_property
    def facts(self) -> words.Participation:
        """What the summary says, as values."""
        timeline = self._timeline
        times = timeline.activations.time
        observed = times[times >= timeline.start]
        return words.Participation(
            adopters=int(np.count_nonzero(np.bincount(timeline.activations.node))),
            population=None if timeline.match is None else timeline.net.n_nodes,
            items=timeline.events.n_items,
            adoptions=len(times),
            earlier=len(times) - len(observed),
            first=observed.min(),
            median=np.quantile(observed, 0.5, method="lower"),
            last=observed.max(),
            period=words.period(self._periods.months, self.step, timeline.clock),
        )

    def summary(self) -> str:
        clock = self._timeline.clock
        sentence = f"{words.participation(self.facts, clock)} {words.pace(self.facts, clock)}"
        if self.frame["partial"][-1] and self.provenance["parameters"]["step"] is not None:
            sentence += f" {words.part_step(self._periods.shares[-1], self.step, clock)}"
        return sentence

    @property
    def _for_people(self) -> pl.DataFrame:
        timeline = self._timeline
        return self.frame.with_columns(timeline.clock.for_people(self.edges.clip(max=timeline.end)))

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.total(ax, self._for_people, self._timeline.clock)

    def plot_volume(self, ax: Axes | None = None) -> Axes:
        """Draw the events and the first adoptions in each step.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        timeline = self._timeline
        has_repeats = len(timeline.events) > len(timeline.activations)
        per = self.facts.period
        return figures.per_step(ax, self._for_people, timeline.clock, per, has_repeats)
