"""The periods in which events are counted. They follow the log's own grid, and the calendar.

A period that held two of the grid's points where the next held one would invent a peak.
"""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.errors import InputError, check_count
from groundswell.measure.grids import LEEWAY, MONTH, Grid, grid_of
from groundswell.measure.steps import affordable_bins, usual_step
from groundswell.runtime.arrays import Floats, Ints
from groundswell.tables.clock import Clock
from groundswell.tables.durations import DAY

CALENDAR_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_ROUND_MONTHS = (1, 3, 6, 12, 24, 60, 120, 600)
_WEEK = 7 * DAY
_FIRST_MONDAY = 4 * DAY  # in Unix time
_MOST_STEPS = 10**6  # more must be a step in the wrong unit
_MOST_POINTS = 150  # of a grid, up to which each is a period of its own
_ROUNDING = 1e-9  # of a step
_FINEST_GRAIN = 1 / 50  # of a step; finer times are as good as continuous


class Periods(NamedTuple):
    opens: Floats  # an event belongs to the last period that opens no later
    lasts: Floats  # the last moment of each, which is the grid's last point in it
    shares: Floats  # of each, that the log covers
    length: float  # on average
    months: int = 0  # in each, if they are the calendar's

    def counts(self, times: Floats) -> Ints:
        places = np.searchsorted(self.opens[1:], times, "right")
        return np.bincount(places, minlength=len(self.opens))


def periods_from_start(timeline: Timeline, step: float) -> Periods:
    grain = _grain(timeline, step)
    covered = (timeline.duration + grain) / step
    check_count("The number of steps", math.ceil(min(covered, 1e18)), 0, _MOST_STEPS)
    steps = np.arange(max(1, math.ceil(covered - _ROUNDING)))
    opens = timeline.start + step * (steps - _ROUNDING) - timeline.slack
    lasts = timeline.start + (step * (steps + 1) - grain)
    return Periods(opens, lasts, (covered - steps).clip(max=1), step)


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


def usual_periods(timeline: Timeline, *, on_calendar: bool = True) -> Periods:
    """At most some 150. Off the calendar they count from the start, so that the first is whole."""
    grid = grid_of(timeline)
    is_own = bool(grid.step) and timeline.duration / grid.step <= _MOST_POINTS
    least = grid.step if is_own else timeline.duration / affordable_bins(timeline)
    if grid.months:
        return _by_months(timeline, grid, _round_months(least, grid.months), on_calendar)
    if is_own:
        return _along_grid(timeline, grid, 1)
    step = usual_step(timeline)
    suits_calendar = timeline.clock.in_seconds and not (grid.step and DAY % grid.step)
    if on_calendar and suits_calendar and timeline.duration:
        if step > 2 * _WEEK:
            return _by_months(timeline, grid, _round_months(least, 1), on_calendar)
        length = step if step <= DAY else _WEEK
        if not (grid.step and length % grid.step):
            return _by_clock(timeline, grid, length)
    if grid.step < _FINEST_GRAIN * step:
        return periods_from_start(timeline, step)
    return _along_grid(timeline, grid, math.ceil(step / grid.step - _ROUNDING))


def calendar_periods(timeline: Timeline, name: str) -> Periods:
    if not timeline.clock.in_seconds:
        raise InputError(f"step={name!r} needs dates. Give step as a number in the log's unit.")
    grid = grid_of(timeline)
    months = CALENDAR_MONTHS[name]
    if grid.months and months % grid.months:
        raise InputError(f"The times come {grid.months} months apart, which no {name} can hold.")
    return _by_months(timeline, grid, months, on_calendar=True)


def _round_months(least: float, grain: int) -> int:
    if least <= grain * MONTH:
        return grain
    fitting = (count for count in _ROUND_MONTHS if count * MONTH >= least and not count % grain)
    return next(fitting, grain * math.ceil(least / MONTH / grain))


def _observed_points(timeline: Timeline, grid: Grid) -> tuple[int, int]:
    """The first and the last."""
    first = math.ceil((timeline.start - grid.anchor) / grid.step - LEEWAY)
    return first, max(first, int(grid.places(timeline.end)))


def _along_grid(timeline: Timeline, grid: Grid, size: int, lead: int = 0) -> Periods:
    """`size` points at a time. The first period has `lead` of them before the start."""
    first, last = _observed_points(timeline, grid)
    openers = np.arange(first - lead, last + 1, size)
    closers = openers + size - 1
    shares = (closers.clip(max=last) - openers.clip(first) + 1) / size
    opens = grid.anchor + grid.step * (openers - LEEWAY)
    return Periods(opens, grid.anchor + grid.step * closers, shares, size * grid.step)


def _by_clock(timeline: Timeline, grid: Grid, length: float) -> Periods:
    """Whole hours, days from midnight, or weeks from Monday."""
    since_epoch = timeline.clock.origin / 1e6 if timeline.clock.has_dates else 0
    opening = timeline.start - (timeline.start + since_epoch - _FIRST_MONDAY) % length
    count = int((timeline.end - opening) // length) + 1
    return _between(timeline, grid, opening + length * np.arange(count + 1), length)


def _between(timeline: Timeline, grid: Grid, bounds: Floats, length: float) -> Periods:
    """Each bound moves up to the next point of the grid."""
    if not grid.step or grid.step > DAY:
        covered = np.diff(bounds.clip(timeline.start, timeline.end))
        return Periods(bounds[:-1], bounds[1:], covered / np.diff(bounds), length)
    first, last = _observed_points(timeline, grid)
    points = np.ceil((bounds - grid.anchor) / grid.step - LEEWAY)
    shares = np.diff(points.clip(first, last + 1)) / np.diff(points)
    opens = grid.anchor + grid.step * (points[:-1] - LEEWAY)
    lasts = grid.anchor + grid.step * (points[1:] - 1)
    is_seen = shares > 0
    return Periods(opens[is_seen], lasts[is_seen], shares[is_seen], length)


def _by_months(timeline: Timeline, grid: Grid, months: int, on_calendar: bool) -> Periods:
    clock = timeline.clock
    if not grid.months:
        first, last = _month_numbers(clock, np.array([timeline.start, timeline.end]))
        numbers = np.arange(first - first % months, last + months + 1, months)
        bounds = _numbers_of(clock, _first_days(numbers))
        return _between(timeline, grid, bounds, months * MONTH)._replace(months=months)
    own = int(_month_numbers(clock, np.array([grid.anchor]))[0])
    first, _ = _observed_points(timeline, grid)
    lead = (own + first * grid.months) % months // grid.months if on_calendar else 0
    periods = _along_grid(timeline, grid, months // grid.months, lead)
    later = grid.months * grid.places(periods.lasts)
    return periods._replace(lasts=_months_after(timeline, grid, later), months=months)


def _month_numbers(clock: Clock, times: Floats) -> Ints:
    """Counted from January of the year 0."""
    dates = clock.for_people(times).dt
    return (12 * dates.year().cast(pl.Int64) + dates.month() - 1).to_numpy()


def _first_days(numbers: Ints) -> pl.Series:
    years, months = (pl.Series(part) for part in np.divmod(numbers, 12))
    return pl.select(pl.datetime(years, months + 1, 1, time_zone="UTC")).to_series()


def _numbers_of(clock: Clock, dates: pl.Series) -> Floats:
    return clock.read(dates, "time")


def _months_after(timeline: Timeline, grid: Grid, months: Ints) -> Floats:
    """The log's own time in each of those months. Where it has none, the anchor's day of it."""
    clock = timeline.clock
    anchor = pl.lit(clock.for_people([grid.anchor]).item())
    dates = pl.select(anchor.dt.offset_by(pl.format("{}mo", pl.Series(months)))).to_series()
    moments = _numbers_of(clock, dates)
    times = np.unique(timeline.events.time)
    latest = times[np.searchsorted(times, moments + LEEWAY * MONTH, "right") - 1]
    return np.where(np.abs(latest - moments) <= LEEWAY * MONTH, latest, moments)
