"""The running totals of items over time: all that a forecast needs of a log or a count series."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.timeline import Events, Timeline
from groundswell.errors import InputError
from groundswell.forecasting.row_kernels import running_totals
from groundswell.measure.steps import coarse_step
from groundswell.runtime.arrays import Flags, Floats, Ints, offsets_of, plain
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from groundswell.inference.curves.series import Series

# Ten times the followers bring far less than ten times the response.
AUDIENCE_POWER = 0.5
_FEWEST_STAMPS = 4  # fewer distinct times may lie on a grid by chance
_FINEST = 200  # a series of shares or rates is read as one of counts that reach at least this
_ROUNDING = 1e-6  # of a step


@dataclass(frozen=True, eq=False)
class Courses:
    """Item i has its rising `times` from `offsets[i]` on, each with the totals up to then."""

    clock: Clock
    offsets: Ints
    times: Floats
    totals: Floats
    reach: Floats  # as `totals`, with each adopter weighed by their audience if that is known
    step: float  # in which times were recorded, or 0 if they are exact
    end: float  # of observation
    earlier: float = 0.0  # those counted before a running total begins
    is_current: bool = False  # each step counts those who are ill or active in it, and not new ones
    unit: float | None = None  # what 1 stands for, in a series that does not count whole people

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def without_audience(self) -> Courses:
        return replace(self, reach=self.totals)

    @property
    def has_audience(self) -> bool:
        return self.reach is not self.totals

    @cached_property
    def births(self) -> Floats:
        births: Floats = self.times[self.offsets[:-1]] - self.step
        return births

    @cached_property
    def sizes(self) -> Floats:
        sizes: Floats = self.totals[self.offsets[1:] - 1]
        return sizes

    @cached_property
    def last_cut(self) -> float:
        """The end, or that of the last whole step: part of a step would look like a lull."""
        if not self.step:
            return self.end
        latest = float(self.times.max())
        return latest + float(self.whole_steps(np.array(self.end - latest)))

    def whole_steps(self, lengths: Floats) -> Floats:
        """Rounded down to the step, if there is one."""
        if not self.step:
            return lengths
        return np.floor(lengths / self.step + _ROUNDING) * self.step

    def counted_at(self, items: Ints, moments: Floats) -> Floats:
        """As `totals_at`, but what the user counts: all so far, or the current ones."""
        counts = self.totals_at(items, moments)
        if self.is_current:
            counts -= self.totals_at(items, moments - self.step)
        return counts + self.earlier / (self.unit or 1)

    def for_people(self, counts: Floats) -> Floats | Ints:
        """Whole numbers, or else the series' own unit."""
        return counts.round().astype(np.int64) if self.unit is None else counts * self.unit

    def totals_at(self, items: Ints, moments: Floats) -> Floats:
        """By row: the totals of an item at some moments."""
        return self.look_up(self.totals, items, moments)

    def look_up(self, running: Floats, items: Ints, moments: Floats) -> Floats:
        """As `totals_at`, for any other running sum."""
        items = plain(items, np.int64)
        moments = plain(moments, np.float64)
        return running_totals(self.offsets, self.times, running, self.step, items, moments)


def courses_of_log(timeline: Timeline) -> Courses:
    """Each person counts once for each item."""
    firsts = timeline.without_repeats()
    events = firsts.events
    is_last = _last_at_each_time(events)
    totals = running_sums(events, np.ones(len(events)))
    audiences = audiences_of(firsts)
    return Courses(
        clock=timeline.clock,
        offsets=offsets_of(is_last)[events.offsets],
        times=events.time[is_last],
        totals=totals,
        reach=totals if audiences is None else running_sums(events, audiences**AUDIENCE_POWER),
        step=coarse_step(timeline) or _grid_step(events.time),
        end=timeline.end,
    )


def _last_at_each_time(events: Events) -> Flags:
    is_last: Flags = np.diff(events.time, append=np.inf) != 0
    is_last[events.offsets[1:] - 1] = True
    return is_last


def running_sums(events: Events, values: Floats) -> Floats:
    """Of a value for each event, within its item, at each of the `times` of its course."""
    frame = pl.DataFrame({"item": events.items(), "value": values})
    sums = frame.select(pl.col("value").cast(pl.Float64).cum_sum().over("item")).to_series()
    return plain(sums.filter(_last_at_each_time(events)), np.float64)


def audiences_of(timeline: Timeline) -> Floats | None:
    """For each event, the poster and their followers. A blank stands for the usual number."""
    if "audience" not in timeline.columns.columns:
        return None
    followers = timeline.columns["audience"].cast(pl.Float64, strict=False).fill_nan(None)
    if followers.null_count() == len(followers):
        return None
    if ((followers < 0) | followers.is_infinite()).any():
        raise InputError("An audience is a number of followers, so it must be 0 or more.")
    return plain(followers.fill_null(followers.median()) + 1, np.float64)


def _grid_step(times: Floats) -> float:
    """The step of times that lie on a grid, though too few to share its points."""
    gaps = np.diff(np.unique(times))
    if len(gaps) + 1 < _FEWEST_STAMPS:
        return 0.0
    multiples = gaps / gaps.min()
    is_on_grid = np.abs(multiples - multiples.round()).max() < _ROUNDING
    return float(gaps.min()) if is_on_grid else 0.0


def courses_of_series(series: Series) -> Courses:
    """One item. Uneven times are brought onto even steps that end at the last."""
    moments = series.moments
    counts = series.counts
    if series.kind != "new":
        n_steps = round((moments[-1] - moments[0]) / series.step)
        moments = moments[-1] - series.step * np.arange(n_steps, -1, -1)
        counts = np.interp(moments, series.moments, counts)
    earlier = 0.0
    if series.kind == "cumulative":
        # Nothing says when the first count's people came, unless nobody has come since.
        earlier = float(counts[0]) if counts[-1] > counts[0] else 0.0
        counts = np.diff(counts, prepend=earlier)
    unit = None
    if (series.counts % 1).any():
        unit = min(1.0, float(counts.max()) / _FINEST)
        counts = counts / unit
    has_any = counts > 0
    totals = counts[has_any].cumsum()
    return Courses(
        clock=series.clock,
        offsets=offsets_of(np.array([len(totals)])),
        times=moments[has_any],
        totals=totals,
        reach=totals,
        step=series.step,
        end=float(moments[-1]),
        earlier=earlier,
        is_current=series.kind == "current",
        unit=unit,
    )
