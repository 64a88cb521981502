"""Between a log's own times and the plain numbers that kernels compute with."""

import math
import re
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from groundswell.errors import InputError, check_positive
from groundswell.hints import Duration, Moment
from groundswell.tables.calendars import UNIX_SECONDS
from groundswell.tables.dates import DATES
from groundswell.tables.durations import next_round_number, next_round_seconds, seconds_in
from groundswell.tables.frames import as_series
from groundswell.tables.table import Table
from groundswell.tables.times import times_of

_EXACT_UP_TO = 2**53  # whole numbers in a float
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*")


@dataclass(frozen=True)
class Clock:
    """Dates count seconds from `origin`. Numbers are themselves, unless too long for a float."""

    dtype: pl.DataType | type[pl.DataType] = pl.Float64
    origin: int = 0
    in_seconds: bool = False  # whether "30m" has a meaning
    unit: str = field(default="", compare=False)  # what plain numbers count, such as "year"

    @classmethod
    def of(cls, times: pl.Series, unit: str = "") -> "Clock":
        first: Any = times.to_physical().min()
        last: Any = times.to_physical().max()
        if first is None:
            return cls()
        if times.dtype == DATES:
            return cls(DATES, first, in_seconds=True)
        too_long = times.dtype == pl.Int64 and max(abs(first), abs(last)) > _EXACT_UP_TO
        are_unix = first > UNIX_SECONDS[0] and last < UNIX_SECONDS[1]
        return cls(times.dtype, first if too_long else 0, are_unix, unit)

    @property
    def has_dates(self) -> bool:
        return bool(self.dtype == DATES)

    @property
    def _has_unix_seconds(self) -> bool:
        return self.in_seconds and not self.has_dates

    def numbers(self, times: pl.Series) -> NDArray[np.float64]:
        physical = times.to_physical()
        if physical.has_nulls():
            shifted = (physical - self.origin).cast(pl.Float64).to_numpy(writable=True)
        else:  # chunk by chunk, with no copy but the result
            shifted = np.empty(len(physical))
            end = 0
            for chunk in physical.get_chunks():
                end += len(chunk)
                np.subtract(chunk.to_numpy(), self.origin, out=shifted[end - len(chunk) : end])
        if self.has_dates:
            shifted /= 1e6
        return shifted

    def times(self, numbers: ArrayLike, name: str = "time") -> pl.Series:
        """The inverse of `numbers`. Whole numbers come back as integers if the log had those."""
        values = pl.Series(name, np.asarray(numbers, np.float64))
        if self.has_dates:
            microseconds = (values * 1e6).round().cast(pl.Int64)
            return (microseconds + self.origin).cast(DATES)
        if self.dtype == pl.Int64 and (self.origin or (values == values.floor()).all()):
            return values.round().cast(pl.Int64) + self.origin
        return values

    def for_people(self, numbers: ArrayLike) -> pl.Series:
        """Times for an axis or a sentence, where Unix seconds read better as dates."""
        clock = Clock(DATES) if self._has_unix_seconds else self
        return clock.times(numbers)

    def read(self, times: Any, name: str, time_format: str | None = None) -> NDArray[np.float64]:
        """Times that the user typed, as numbers."""
        table = Table(as_series(times, name).to_frame(), name, place=lambda _: "as given")
        try:
            parsed = times_of(table, name, time_format if self.has_dates else "number")
        except InputError:  # an option may be typed the usual way, whatever the file's format
            parsed = times_of(table, name)
        if parsed.has_nulls():
            raise InputError(f"{name} must not be blank.")
        are_dates = parsed.dtype == DATES
        if are_dates and self._has_unix_seconds:
            return Clock(DATES).numbers(parsed)
        if are_dates != self.has_dates:
            kind = "a date, such as '2024-05-01T12:00'" if self.has_dates else "a number"
            raise InputError(f"{name} must be {kind}, like the data's times, not {times[0]!r}.")
        return self.numbers(parsed)

    def moment(self, time: Moment, name: str, time_format: str | None = None) -> float:
        """One time that the user typed, as a number."""
        return float(self.read([time], name, time_format)[0])

    def moment_from(self, zero: float, time: Moment | Duration, name: str) -> float:
        """As `moment`, and a length with a unit, such as "10d", counts from `zero`."""
        seconds = seconds_in(time)
        if seconds is None:
            return self.moment(time, name)  # type: ignore[arg-type]
        return zero + (self.duration(time, name) if seconds else 0.0)  # type: ignore[arg-type]

    def shift_from(self, other: "Clock") -> float:
        """What turns the numbers of another clock into this one's. Unix seconds match dates."""
        if self.has_dates != other.has_dates and not (self.in_seconds and other.in_seconds):
            raise InputError(
                "Dates are mixed with plain numbers: the network's edges have the one, and the "
                "log or the earlier run has the other. Write both the same way, or say what the "
                "numbers are with time_format=, such as 'unix'."
            )
        shift = other.origin - self.origin
        return shift / 1e6 if self.has_dates or other.has_dates else float(shift)

    def rounded(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        """Sums of dates' numbers, as `numbers` would give them."""
        return numbers.round(6) if self.has_dates else numbers

    def duration(self, value: Duration, name: str) -> float:
        """A number in the log's unit, a `timedelta`, or text such as "30m", as a number."""
        if isinstance(value, Real) and not isinstance(value, np.timedelta64):
            return math.inf if value == math.inf else check_positive(name, value)
        if isinstance(value, str) and _NUMBER.fullmatch(value):
            return check_positive(name, float(value))
        seconds = seconds_in(value)
        if seconds is None:
            raise InputError(
                f"{name} must be a number or a duration such as '45s', '30m', '6h', '2d' or '1w', "
                f"not {value!r}."
            )
        if not self.in_seconds:
            raise InputError(
                f"{name}={value!r} needs dates, but the times here are plain numbers of unknown "
                f"unit. Give {name} as a number in that unit, or say what the numbers are with "
                "time_format= (--time-format), such as 'unix-ms'."
            )
        return check_positive(name, seconds)

    def round_up(self, length: float) -> float:
        """The next round duration that is strictly longer."""
        return next_round_seconds(length) if self.in_seconds else next_round_number(length)
