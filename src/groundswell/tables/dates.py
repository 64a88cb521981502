"""Dates in text, however they are spelled, where the spelling leaves nothing to guess."""

import re
import warnings
from datetime import UTC, datetime
from typing import NamedTuple

import polars as pl

from groundswell.tables.table import Table

DATES = pl.Datetime("us", "UTC")

_NUMERIC_DATE = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)\b"
_CLEAR_YEAR_AND_MONTH = r"^\d{4}[-/.]?\d\d|[A-Za-z]{3}.*\b\d{4}\b|\b\d{4}\b.*[A-Za-z]{3}"
_OFFSET_FROM_GMT = r"(?:GMT|UTC)([-+]\d\d:?\d\d)(?: \(.*\))?$"  # JavaScript adds the zone's name
_NAMED_ZONE = r":\d\d(\.\d+)?( ?[AP]M)? \(?[A-Z]{3,5}\b"
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y")
_HOURS = ("T%H:%M:%S%.f", " %H:%M:%S%.f", "T%H:%M", " %H:%M", " %I:%M:%S %p", " %I:%M %p")
_ENDINGS = ("", *(hour + zone for hour in _HOURS for zone in ("", "%#z")))
_FORMATS = (
    *(day + ending for day in _DAYS for ending in _ENDINGS),
    "%a %b %d %H:%M:%S %z %Y",
    "%a %b %d %Y %H:%M:%S %z",
    "%a, %d %b %Y %H:%M:%S %z",
    "%Y-%m",
    "%Y/%m",
    "%YM%m",
    "%m/%Y",
)
_ASK_FOR_FORMAT = (
    "Say how dates are written with time_format= (--time-format), such as '%d/%m/%Y' or '%m/%d/%Y'."
)


class _Reading(NamedTuple):
    dates: pl.Series  # null where the text could not be read
    has_zone: pl.Series


def _no_dates(text: pl.Series) -> pl.Series:
    return pl.repeat(None, len(text), dtype=DATES, eager=True).alias(text.name)


def with_format(text: pl.Series, pattern: str) -> pl.Series:
    """The dates that match `pattern`, and null for the other cells."""
    try:
        dates = text.str.to_datetime(pattern, time_unit="us", strict=False).cast(DATES)
    except pl.exceptions.PolarsError:
        return _no_dates(text)
    # %Y accepts the year 20, which is never what "20" meant.
    is_early = dates.dt.year().fill_null(1000) < 1000
    if not is_early.any():
        return dates
    return dates.set(
        is_early & ~text.str.contains(r"^0\d{3}\b|[-/.]0\d{3}\b").fill_null(False), None
    )


def read_dates(table: Table, cells: pl.Series) -> pl.Series:
    """The dates, as far as the first cell that cannot be read. That one is null."""
    text = _year_first(table, cells)
    if text.str.contains("UTC|GMT").any():
        text = text.str.replace(_OFFSET_FROM_GMT, "${1}").str.replace(r"\s*(UTC|GMT)$", "Z")
    dates = _no_dates(text)
    has_zone = pl.zeros(len(text), pl.Boolean, eager=True)
    left = text.is_not_null().arg_true()
    while len(left):
        unread = text.gather(left)
        # The first unread cell shows which spelling to try on all the others.
        pattern = next((form for form in _FORMATS if with_format(unread[:1], form).count()), None)
        if pattern is None:
            _refuse_named_zones(table, cells, text)
        reading = _read_unusual(unread) if pattern is None else _read_usual(unread, pattern)
        dates = dates.scatter(left, reading.dates)
        has_zone = has_zone.scatter(left, reading.has_zone)
        if pattern is None:
            break
        left = left.filter(reading.dates.is_null())
    _require_zones_alike(table, cells, _Reading(dates, has_zone))
    return dates


def _refuse_named_zones(table: Table, cells: pl.Series, text: pl.Series) -> None:
    is_named = text.str.contains(_NAMED_ZONE) & ~text.str.contains("UTC|GMT")
    problem = (
        "{} names its time zone, and such names have several meanings: CST is used in both China "
        "and America. Write the zone as an offset, such as -0600. If all times are in one zone, "
        "time_format= (--time-format) may spell its name out, which then counts as UTC."
    )
    table.refuse(is_named, cells, problem)


def _require_zones_alike(table: Table, cells: pl.Series, reading: _Reading) -> None:
    is_read = reading.dates.is_not_null()
    if not is_read.any():
        return
    first_has_zone = reading.has_zone.filter(is_read)[0]
    problem = (
        f"{{}} has {'no' if first_has_zone else 'a'} time zone, unlike the times above it. Give "
        "every time a zone, or none."
    )
    table.refuse(is_read & (reading.has_zone != first_has_zone), cells, problem)


def _year_first(table: Table, text: pl.Series) -> pl.Series:
    """Dates such as 13/02/2020 rewritten as 2020-02-13, once a row has settled their order."""
    if not text.str.contains(_NUMERIC_DATE).any():
        return text
    first, second, year = text.str.extract_groups(_NUMERIC_DATE).struct.unnest()
    first = first.cast(pl.Int32, strict=False)
    second = second.cast(pl.Int32, strict=False)
    is_day_first = (first > 12).any()
    is_month_first = (second > 12).any()
    table.refuse(year.str.len_bytes() == 2, text, f"{{}} has a two-digit year. {_ASK_FOR_FORMAT}")
    if is_day_first and is_month_first:
        problem = "{} has the month first, but other rows have the day first."
        table.refuse(second > 12, text, problem)
    if not is_day_first and not is_month_first:
        problem = f"{{}} could have the day or the month first. {_ASK_FOR_FORMAT}"
        table.refuse(first != second, text, problem)
    order = "${3}-${2}-${1}" if is_day_first else "${3}-${1}-${2}"
    return text.str.replace(_NUMERIC_DATE, order)


def _read_usual(text: pl.Series, pattern: str) -> _Reading:
    dates = with_format(text, pattern)
    return _Reading(dates, dates.is_not_null() & ("z" in pattern))


def _read_unusual(text: pl.Series) -> _Reading:
    """Through dateutil, as far as the first cell that it cannot read."""
    found: dict[str, datetime] = {}
    for cell in text.unique(maintain_order=True):
        date = _read_one(cell)
        if date is None:
            break
        found[cell] = date
    cells = pl.Series(list(found), dtype=pl.String)
    dates = pl.Series([_in_utc(date) for date in found.values()], dtype=DATES)
    has_zone = pl.Series([date.tzinfo is not None for date in found.values()], dtype=pl.Boolean)
    return _Reading(
        text.replace_strict(cells, dates, default=None, return_dtype=DATES),
        text.replace_strict(cells, has_zone, default=False, return_dtype=pl.Boolean),
    )


def _in_utc(date: datetime) -> datetime:
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)


def _read_one(cell: str) -> datetime | None:
    from dateutil import parser

    # dateutil guesses freely. It is given only cells whose year and month leave nothing to guess.
    if not re.search(_CLEAR_YEAR_AND_MONTH, cell):
        return None
    cell = re.sub(r"(GMT|UTC)(?=[-+]\d)", "", cell)  # it would read GMT+2 as two hours behind
    try:
        with warnings.catch_warnings(action="error"):  # zone names that it does not know
            # What it had to fill in from a default differs between these two.
            one = parser.parse(cell, default=datetime(2001, 1, 1))
            other = parser.parse(cell, default=datetime(2002, 2, 1))
        one.utcoffset()  # refuses an offset of more than a day
    except (ValueError, OverflowError, ArithmeticError, Warning):
        return None
    return one if one == other else None
