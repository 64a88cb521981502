"""A log's new cases, in whole steps that suit a serial interval."""

import math

import numpy as np

from groundswell.data.events import EventLog
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.errors import InputError, check_count
from groundswell.hints import Duration
from groundswell.inference.curves.serial import SerialInterval, median_of
from groundswell.inference.curves.series import Series
from groundswell.measure.steps import coarse_step, evenly_stepped
from groundswell.models.distributions import is_distribution
from groundswell.tables.durations import DAY

_SHORTEST_MEDIAN = 2  # steps in a serial interval; between these two, a step is a day or a unit
_LONGEST_MEDIAN = 30
_STEPS_A_MEDIAN = 8  # beyond them, before the step is rounded up
_MOST_STEPS = 10**6  # more must be a step in the wrong unit
_ROUNDING = 1e-9  # of a step


def incidence_of(log: EventLog, serial_interval: SerialInterval, step: Duration | None) -> Series:
    """Each moment is the beginning of a step. With dates, the first day begins at midnight UTC."""
    timeline = evenly_stepped(timeline_of(None, log).require_adopters())
    clock = timeline.clock
    unit = DAY if clock.in_seconds else 1
    if step is None:
        length = _usual_step(timeline, serial_interval, unit)
    else:
        length = clock.duration(step, "step")
    times = timeline.activations.time
    first = min(timeline.start, float(times.min()))
    since_epoch = clock.origin / 1e6 if clock.has_dates else 0
    grain = min(length, unit)
    first = math.floor((first + since_epoch) / grain + _ROUNDING) * grain - since_epoch

    # A last step that the log covers only in part would look like a sudden drop.
    end = timeline.end + _resolution(timeline, unit)
    steps = math.floor((end - first) / length + _ROUNDING)
    check_count("The number of steps", steps, 0, _MOST_STEPS)
    if not steps:
        raise InputError("The log is shorter than one step. Give a shorter step= (--step).")
    places = np.floor((times - first) / length + _ROUNDING).astype(np.int64)
    counts = np.bincount(places[places < steps], minlength=steps).astype(float)
    return Series(clock, first + length * np.arange(steps), counts, "new", first, length)


def _resolution(timeline: Timeline, unit: float) -> float:
    """For how long a time stands: a date without an hour stands for its whole day."""
    are_whole = not (np.diff(timeline.events.time) % unit).any()
    return max(coarse_step(timeline), unit * are_whole)


def _usual_step(timeline: Timeline, serial_interval: SerialInterval, unit: float) -> float:
    step = unit
    if is_distribution(serial_interval):
        median = median_of(serial_interval)
        if not _SHORTEST_MEDIAN <= median <= _LONGEST_MEDIAN:
            step = timeline.clock.round_up(unit * median / _STEPS_A_MEDIAN)
    return max(step, _resolution(timeline, unit))
