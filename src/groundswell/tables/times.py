"""Cells as times. Numbers stay numbers and dates become UTC."""

from typing import NamedTuple

import polars as pl

from groundswell.tables import calendars
from groundswell.tables.cells import numbers_of, require_plain, try_numbers, unreadable
from groundswell.tables.dates import DATES, read_dates, with_format
from groundswell.tables.table import Table


class _Epoch(NamedTuple):
    """Numbers that count from a fixed moment."""

    unit: int  # in microseconds
    shift: int = 0  # that moment's distance from 1970, in units
    grain: int = 1  # the microseconds that such a number is good to


_EPOCHS = {
    "unix": _Epoch(10**6),
    "unix-ms": _Epoch(10**3),
    "excel": _Epoch(86_400 * 10**6, shift=-25_569, grain=1000),
}
_FARTHEST = 2e17  # microseconds from 1970, which is some 6,000 years
_SAMPLE = 200  # cells that show whether a column holds dates
_UNREADABLE = (
    "{} is not a time that can be read. Correct it, or describe the spelling with time_format= "
    "(--time-format). If it stands for 'never', leave it blank or name it with blank= (--blank)."
)


def times_of(table: Table, column: str, time_format: str | None = None) -> pl.Series:
    """A column as times, with blanks as nulls."""
    cells = table.frame[column]
    require_plain(table, cells, "time")
    if cells.dtype in (pl.Date, pl.Datetime):
        return _in_utc(cells)
    if cells.dtype == pl.Duration:
        return cells.dt.total_microseconds() / 1e6
    if time_format is None and _holds_dates(table, cells):
        return _from_text(table, cells)
    if time_format in (None, "number"):
        numbers = try_numbers(table, cells)
        table.refuse(unreadable(cells, numbers), cells, _UNREADABLE)
        if time_format is not None or column in table.stated.typed:
            return numbers
        return _as_implied(table, numbers)
    assert time_format is not None
    return _as_told(table, cells, time_format)


def _from_text(table: Table, cells: pl.Series) -> pl.Series:
    if calendars.holds_weeks(_as_text(cells.drop_nulls().head(_SAMPLE))):
        return calendars.from_weeks(table, _as_text(cells), None)
    text = _as_text(cells)
    dates = read_dates(table, text)
    table.refuse(text.is_not_null() & dates.is_null(), cells, _UNREADABLE)
    return dates


def _as_implied(table: Table, numbers: pl.Series) -> pl.Series:
    """Numbers, unless their header or their values say that they are dates."""
    implied = calendars.format_of_numbers(table, numbers)
    if implied is None:
        return numbers
    if implied == "compact":
        return calendars.from_compact(numbers)
    if implied == "week":
        return calendars.from_weeks(table, _as_weeks(table, numbers), None)
    return _as_told(table, numbers, implied)


def _as_told(table: Table, cells: pl.Series, time_format: str) -> pl.Series:
    if time_format in _EPOCHS:
        return _from_epoch(table, cells.name, time_format)
    if time_format in calendars.WEEK_FORMATS:
        return calendars.from_weeks(
            table, _as_weeks(table, cells), calendars.WEEK_FORMATS[time_format]
        )
    return _from_pattern(table, cells, time_format)


def _as_weeks(table: Table, cells: pl.Series) -> pl.Series:
    numbers = _as_text(cells).cast(pl.Float64, strict=False)
    are_dotted = numbers.count() == cells.count() and calendars.are_dotted_weeks(numbers)
    return _as_text(calendars.undotted(table, numbers) if are_dotted else cells)


def _in_utc(cells: pl.Series) -> pl.Series:
    if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
        return cells.dt.convert_time_zone("UTC").cast(DATES)
    return cells.cast(pl.Datetime("us")).cast(DATES)


def _as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float():  # as a workbook holds 20240229
        return cells.cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def _from_epoch(table: Table, column: str, time_format: str) -> pl.Series:
    epoch = _EPOCHS[time_format]
    microseconds = (numbers_of(table, column).cast(pl.Float64) + epoch.shift) * epoch.unit
    problem = f"{{}} is too large for a {time_format} time."
    table.refuse(microseconds.abs() > _FARTHEST, table.frame[column], problem)
    grains = (microseconds / epoch.grain).round().cast(pl.Int64)
    return (grains * epoch.grain).cast(DATES)


def _from_pattern(table: Table, cells: pl.Series, pattern: str) -> pl.Series:
    text = _as_text(cells)
    pattern = pattern.replace(".%f", "%.f")  # as Python means it, not in nanoseconds
    if "%Z" in pattern:  # zone names would be skipped, and are ambiguous anyway
        problem = "{} names its zone. Write it as an offset, such as -0500."
        table.refuse(~text.str.contains(r"(UTC|GMT)\b($|[^-+])"), cells, problem)
    dates = with_format(text, pattern)
    problem = f"{{}} does not match time_format={pattern!r}."
    table.refuse(text.is_not_null() & dates.is_null(), cells, problem)
    return dates


def _holds_dates(table: Table, cells: pl.Series) -> bool:
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return False
    sample = cells.drop_nulls().head(_SAMPLE).cast(pl.String)
    numbers = try_numbers(table, sample.str.replace(",", ".", literal=True))
    return 2 * numbers.null_count() > len(sample)
