"""How a run's own time, which starts at 0, reads on the clock of a dated network."""

import math
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.data.timeline import Timeline
from groundswell.data.timetables import Timetables
from groundswell.errors import InputError, check_number
from groundswell.hints import Duration, Moment
from groundswell.runtime.arrays import Floats
from groundswell.tables.clock import Clock
from groundswell.tables.durations import UNITS, seconds_in

_BARE_FROM = UNITS["hour"]
_ROUND_LENGTHS = ("day", "hour", "minute")


class Settled(float):
    """A moment that is given in the run's own time already."""


@dataclass(frozen=True)
class Dial:
    """The run's time t is `zero + t * unit` on `clock`."""

    clock: Clock = field(default_factory=Clock)
    zero: float = 0.0
    unit: float = 1.0  # the length of a round, and otherwise 1
    is_set: bool = False  # by a network's dates or a log's; else the run's time is all there is

    def numbers(self, times: Any) -> Any:
        return self.zero + times * self.unit

    def column(self, times: Floats, in_rounds: bool, name: str = "time") -> pl.Series:
        """As the user gave the network's times."""
        numbers = self.numbers(np.asarray(times, float))
        if self.clock.has_dates or self.clock.origin:
            return self.clock.times(numbers, name)
        are_whole = in_rounds and (numbers == np.floor(numbers)).all()
        return pl.Series(name, numbers.astype(np.int64) if are_whole else numbers)

    def time_of(self, moment: Moment | Duration, name: str) -> float:
        """The inverse, for what the user typed. A length such as "10d" counts from `zero`."""
        if isinstance(moment, float) and (isinstance(moment, Settled) or math.isinf(moment)):
            return float(moment)
        if type(moment) in (int, float) and not (self.clock.has_dates or self.clock.origin):
            return (check_number(name, moment, -math.inf) - self.zero) / self.unit  # the quick way
        if not self.is_set and seconds_in(moment) is None and not _is_number(moment):
            raise InputError(
                f"{name} must be a number or a length of time, not {moment!r}: neither the network "
                "nor the start has dates."
            )
        return (self.clock.moment_from(self.zero, moment, name) - self.zero) / self.unit

    def length(self, length: Duration, name: str) -> float:
        """In the run's own time."""
        if seconds_in(length) == 0:
            return 0.0
        if isinstance(length, np.timedelta64) or not isinstance(length, int | float | np.number):
            return self.clock.duration(length, name) / self.unit
        return check_number(name, length) / self.unit

    def on(self, timetables: Timetables, time: float) -> float:
        """A time of the run as a number of these timetables."""
        return float(timetables.clock.shift_from(self.clock) + self.numbers(time))

    def later(self, by: float) -> "Dial":
        """With its zero at what is now the time `by`."""
        return replace(self, zero=self.numbers(by)) if self.is_set else self


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, np.timedelta64)


def refuse_bare(name: str, value: object) -> None:
    """Beside units, a small plain number is hardly meant as so many seconds."""
    if _is_number(value) and not isinstance(value, Settled) and 0 < value < _BARE_FROM:  # type: ignore[operator]
        raise InputError(
            f"{name} is {value:g}, which beside other units would mean seconds. Give it a unit "
            f"too, such as '{value:g}d'."
        )


def log_dial(timeline: Timeline) -> Dial:
    """The run's time 0 is the log's start."""
    return Dial(timeline.clock, timeline.start, is_set=True)


def timetables_of(net: Network) -> Timetables | None:
    """A network that has lost nodes starts and ends when the whole one does."""
    return (net if net.cut is None else net.cut.whole).arcs.timetables


def usual_round(timetables: Timetables) -> float:
    """A day, an hour or a minute if all dates fall on one, and else one unit or a shorter spell."""
    if timetables.clock.in_seconds:
        times = np.append(timetables.since, timetables.until) - timetables.span[0]
        times = times[np.isfinite(times)]
        fitting = (UNITS[name] for name in _ROUND_LENGTHS if not (times % UNITS[name]).any())
        return float(next(fitting, 1))
    lengths = timetables.until - timetables.since
    return float(lengths.min(where=lengths > 0, initial=1))
