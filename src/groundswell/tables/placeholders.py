"""Times that stand far from all others, as 1970-01-01 and 9999-12-31 do for "unknown"."""

from datetime import date, timedelta
from typing import Any, NamedTuple

import polars as pl

from groundswell.tables.calendars import UNIX_SECONDS
from groundswell.tables.dates import DATES
from groundswell.tables.durations import DAY

_YEAR = 365 * DAY
_FAR = 10  # times the span of all the other times
_FAR_YEARS = 5  # an ordinary date must also be this far off, since a short log may have stragglers
_EPOCHS = [
    date(1899, 12, 30),
    date(1900, 1, 1),
    date(1904, 1, 1),
    date(1960, 1, 1),
    date(1970, 1, 1),
]
_EPOCH_SLACK = timedelta(days=2)  # a zone or a spreadsheet may have moved it
_REAL_YEARS = range(1000, 2099)
_CALENDAR_YEARS = (1800, 2100)
_SAMPLE = 500
_MOST_AT_AN_END = 3  # different placeholders


class Strays(NamedTuple):
    early: Any = None  # the earliest time, if it stands apart
    late: Any = None


def strays_in(times: pl.Series) -> Strays:
    """The ends of a column of times that lie far from the rest."""
    if times.count() < 2:
        return Strays()
    first = times.min()
    last = times.max()
    if times.dtype != DATES and not (_is_code(first) or _is_code(last) or _is_dated(last)):
        return Strays()
    if _is_spread_out(times.to_physical()):
        return Strays()
    lowest = _distinct_from_end(times, descending=False)
    highest = _distinct_from_end(times, descending=True)
    usual = [time for time in lowest + highest if not _is_placeholder(time, highest)]
    if not usual:
        return Strays()
    early = _is_stray(first, usual, times.dtype == DATES)
    late = _is_stray(last, usual, times.dtype == DATES)
    return Strays(first if early else None, last if late else None)


def _is_spread_out(numbers: pl.Series) -> bool:
    """Whether the middle of a sample covers so much of the span that no end can be far off."""
    sample = numbers.gather_every(len(numbers) // _SAMPLE + 1).drop_nulls().unique().sort()
    middle = sample.to_list()[_MOST_AT_AN_END:-_MOST_AT_AN_END]
    ends: list[Any] = [numbers.min(), numbers.max()]
    return bool(middle) and 2 * (middle[-1] - middle[0]) > ends[1] - ends[0]


def _distinct_from_end(times: pl.Series, descending: bool) -> list[Any]:
    found: list[Any] = []
    while times.count() and len(found) <= _MOST_AT_AN_END:
        found.append(times.max() if descending else times.min())
        times = times.filter(times != found[-1])
    return found


def _is_code(number: Any) -> bool:
    """Such as 9999 or -99."""
    digits = str(abs(int(number)))
    return (
        number == int(number) and set(digits) == {"9"} and len(digits) >= (2 if number < 0 else 4)
    )


def _is_dated(number: Any) -> bool:
    """Whether a number is likely a year of the calendar, or Unix time in some unit."""
    low, high = UNIX_SECONDS
    is_year = number == int(number) and _CALENDAR_YEARS[0] <= number <= _CALENDAR_YEARS[1]
    return is_year or any(low < number / scale < high for scale in (1, 1e3, 1e6, 1e9))


def _is_placeholder(time: Any, highest: list[Any]) -> bool:
    if isinstance(time, int | float):
        return _is_code(time) or (time in (0, -1) and any(map(_is_dated, highest)))
    is_epoch = any(abs(time.date() - epoch) <= _EPOCH_SLACK for epoch in _EPOCHS)
    return is_epoch or time.year not in _REAL_YEARS


def _is_stray(time: Any, usual: list[Any], are_dates: bool) -> bool:
    """`usual` holds the times at both ends that are no known placeholders."""
    others = [other for other in usual if other != time]
    if not others:
        return False
    gap = min(abs(time - other) for other in others)
    span = max(others) - min(others)
    if are_dates:
        gap = gap.total_seconds()
        span = span.total_seconds()
    are_seconds = are_dates or UNIX_SECONDS[0] < min(others) < UNIX_SECONDS[1]
    if time not in usual:
        return bool(gap > max(span, _YEAR) if are_seconds else 0 < _FAR * span < gap)
    return bool(are_seconds and span and gap > max(_FAR * span, _FAR_YEARS * _YEAR))
