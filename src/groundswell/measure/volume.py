"""How many adopted when."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.errors import check_count
from groundswell.hints import Duration
from groundswell.measure.steps import usual_step
from groundswell.results.base import Result
from groundswell.results.figures import volume as figures
from groundswell.results.provenance import provenance
from groundswell.results.words import volume as words
from groundswell.runtime.arrays import Floats, Ints
from groundswell.tables.durations import DAY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_STEPS = 10**6  # more must be a step in the wrong unit
_ROUNDING = 1e-9  # of a step
_NEARLY_WHOLE = 0.99  # of a step; a log that ends a minute before midnight has a whole last day
_FINEST_GRAIN = 1 / 50  # of a step; finer times are as good as continuous


def adoption_curve(log: EventLog, *, step: Duration | None = None) -> AdoptionCurve:
    """Count events and first adoptions in steps of time.

    Parameters
    ----------
    log : EventLog
        Who did it when.
    step : number, timedelta or str, optional
        The length of a step, such as "1d". By default a round one that suits the log.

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


def _grain(timeline: Timeline, step: float) -> float:
    """How long each time of the log lasts, as a date lasts a day. For fine times it is 0."""
    times = np.unique(np.append(timeline.events.time, timeline.start))
    offsets = times[times >= timeline.start] - timeline.start
    finest = float(np.diff(offsets).min(initial=step))
    for grain in (finest, DAY if timeline.clock.in_seconds else 1.0):
        multiples = np.append(offsets, step) / grain
        if grain >= _FINEST_GRAIN * step and np.allclose(multiples, multiples.round(), 0, 1e-6):
            return grain
    return 0.0


class AdoptionCurve(Result):
    """The result of `adoption_curve`.

    Attributes
    ----------
    frame : polars.DataFrame
        One row for the step up to each `time`: all `events`, the `new` adopters among them, and
        the `cumulative` adopters. Steps are counted from the start of observation, so a week of
        daily data runs up to its seventh day. The last is `partial` if observation ends within it.
    step : float
        In the log's unit, which is seconds for dates.
    """

    headline = ("step",)

    def __init__(self, timeline: Timeline, step: Duration | None = None) -> None:
        self._timeline = timeline
        self.step = usual_step(timeline) if step is None else timeline.clock.duration(step, "step")
        self._grain = _grain(timeline, self.step)
        covered = (timeline.duration + self._grain) / self.step
        check_count("The number of steps", math.ceil(min(covered, 1e18)), 0, _MOST_STEPS)
        steps = max(1, math.ceil(covered - _ROUNDING))
        self._last_share = min(1.0, covered - (steps - 1))
        # The last moment of each step
        self.edges = timeline.start + (self.step * np.arange(1, steps + 1) - self._grain)
        self.provenance = provenance("adoption_curve", step=step)

    def _per_step(self, times: Floats) -> Ints:
        observed = times[times >= self._timeline.start]
        elapsed = (observed - self._timeline.start + self._timeline.slack) / self.step
        steps = (elapsed + _ROUNDING).astype(np.int64).clip(max=len(self.edges) - 1)
        return np.bincount(steps, minlength=len(self.edges))

    @property
    def _is_last_partial(self) -> bool:
        return self._last_share < _NEARLY_WHOLE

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
                "partial": (np.arange(len(new)) == len(new) - 1) & self._is_last_partial,
            }
        )

    def summary(self) -> str:
        timeline = self._timeline
        times = timeline.activations.time
        facts = words.Participation(
            adopters=int(np.count_nonzero(np.bincount(timeline.activations.node))),
            population=None if timeline.match is None else timeline.net.n_nodes,
            items=timeline.events.n_items,
            first=times.min(),
            median=np.quantile(times, 0.5, method="lower"),
            last=times.max(),
        )
        sentence = words.participation(facts, timeline.clock)
        if self._is_last_partial and self.provenance["parameters"]["step"] is not None:
            sentence += f" {words.part_step(self._last_share, self.step, timeline.clock)}"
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
        return figures.per_step(ax, self._for_people, timeline.clock, self.step, has_repeats)
