"""Dates that are written as numbers or as weeks: 20240229, 2020-W51, a spreadsheet's serial."""

import re
from datetime import date
from itertools import pairwise
from typing import Any, Literal, TypeAlias

import polars as pl

from groundswell.tables.dates import DATES, with_format
from groundswell.tables.names import is_step, is_time, simplified
from groundswell.tables.table import Table

System: TypeAlias = Literal["iso", "cdc"]

WEEK_FORMATS: dict[str | None, System] = {"iso-week": "iso", "cdc-week": "cdc"}
UNIX_SECONDS = (3e8, 4e9)  # 1979 to 2096; smaller numbers are more likely counts of something
_WEEK = r"^(?<year>\d{4})[-_ /]?(?:[Ee]?[Ww](?:eek|k)? ?)?(?<week>\d\d?)(?:-(?<day>[1-7]))?$"
_SPELLED_WEEK = r"^\d{4}[-_ /]?[Ee]?[Ww]"
_COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H%M", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_YEARS = (1800, 2100)  # that a compact date may begin with
_SERIALS = (25_569, 73_050)  # 1970 to 2099, in a spreadsheet's days
_DAY_COUNTS_FROM = 10_000  # from here to those, they may be the days of R, Stata or SAS
_OF_A_DAY = re.compile("created|posted|published|onset")
_MOST_WEEKS = 53
_NEW_YEAR = 48  # weeks that the count falls by, at least, when a year ends
_HALF_A_YEAR = 26
_LONGEST_PAUSE = 13  # weeks between rows that are in the order of time
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SAMPLE = 200  # cells, which show the spelling


def format_of_numbers(table: Table, numbers: pl.Series) -> str | None:
    """The `time_format` that the header or the values imply, or None for plain numbers."""
    header = simplified(numbers.name)
    says_date = "date" in header.replace("update", "")
    first: Any = numbers.min()
    last: Any = numbers.max()
    if first is None:
        return None
    is_whole = numbers.dtype.is_integer() or (first == int(first) and (numbers % 1 == 0).all())
    digits = len(str(int(last)))
    if says_week(header) and is_whole and first >= 1 and last <= _MOST_WEEKS:
        _refuse_new_year(table, numbers)
    if says_week(header) and not is_whole and are_dotted_weeks(numbers):
        return "week"
    if is_whole and digits >= 6 and _begin_with_years(first, last, digits):
        distinct = numbers.drop_nulls().unique().cast(pl.Int64)
        if digits == 6:
            return _format_of_periods(table, numbers, distinct, says_date)
        if digits in _COMPACT and not from_compact(distinct).has_nulls():
            return "compact"
    if not says_date:
        is_serial = _SERIALS[0] <= first and last <= _SERIALS[1]
        return "excel" if is_serial and _OF_A_DAY.search(header) else None
    for time_format, (low, high) in _ranges_of_epochs().items():
        if low <= first and last <= high:
            return time_format
    if last >= _DAY_COUNTS_FROM:
        problem = (
            "{} stands under a header that says date, but not which day it counts from. Write "
            "dates, or say what the numbers are with time_format= (--time-format): 'excel', "
            "'unix', 'unix-ms', a pattern such as '%y%m%d', or 'number' to keep them as they are."
        )
        table.refuse(numbers == last, numbers, problem)
    return None


def _refuse_new_year(table: Table, numbers: pl.Series) -> None:
    """Weeks without a year that run 51, 52, 1 would put January first."""
    weeks = numbers.drop_nulls()
    steps = weeks.diff().drop_nulls()
    falls = steps.filter(steps < 0)
    runs_on = (falls <= -_NEW_YEAR).all() and (steps <= _LONGEST_PAUSE).all()
    starts_again = runs_on and weeks[0] > weeks[-1]
    distinct = weeks.unique().sort()
    is_split = distinct[-1] - distinct[0] > _NEW_YEAR and (distinct.diff() >= _HALF_A_YEAR).any()
    if starts_again or is_split:
        problem = (
            "week {} seems to follow the last weeks of the year before. Add a column 'year', or "
            "write weeks as 2020-W01. If they are plain numbers, pass time_format='number' "
            "(--time-format number)."
        )
        table.refuse(numbers == distinct[0], numbers, problem)


def are_dotted_weeks(numbers: pl.Series) -> bool:
    """Such as 2019.52 and 2020.01."""
    if not numbers.dtype.is_float() or not numbers.count():
        return False
    hundredths = numbers * 100
    is_week = (hundredths.round() % 100).is_between(1, _MOST_WEEKS)
    has_two_digits = (hundredths - hundredths.round()).abs() < 1e-6
    return bool((numbers.is_between(*_YEARS) & is_week & has_two_digits).all())


def undotted(table: Table, numbers: pl.Series) -> pl.Series:
    """2020.01 as 202001. As a number, 2020.1 is week 10 only if the weeks around it say so."""
    codes = (numbers * 100).round().cast(pl.Int64)
    if not (codes % 100 < 10).any():
        known = codes.unique().implode()
        is_alone = (codes % 10 == 0) & ~(codes - 1).is_in(known) & ~(codes + 1).is_in(known)
        problem = (
            "{} could be a week with or without a final 0. Write weeks as 2020-W01, or pass "
            "time_format='number' (--time-format number) if these are fractions of a year."
        )
        table.refuse(is_alone, numbers, problem)
    return codes


def _ranges_of_epochs() -> dict[str, tuple[float, float]]:
    low, high = UNIX_SECONDS
    return {"excel": _SERIALS, "unix": (low, high), "unix-ms": (1000 * low, 1000 * high)}


def _begin_with_years(first: float, last: float, digits: int) -> bool:
    scale: int = 10 ** (digits - 4)
    return _YEARS[0] <= first // scale and last // scale <= _YEARS[1]


def _format_of_periods(
    table: Table, numbers: pl.Series, distinct: pl.Series, says_date: bool
) -> str | None:
    """For numbers such as 201912, which may be months, weeks or neither."""
    header = simplified(numbers.name)
    if says_week(header):
        return "week"
    if re.search("month|yyyymm|^ym$", header):
        return "%Y%m"
    may_be_days = not with_format(distinct.cast(pl.String), "%y%m%d").has_nulls()
    if may_be_days and (says_date or header == "day"):
        problem = (
            "{} could be a day with a two-digit year, or a year with a week or a month. Say which "
            "with time_format= (--time-format): '%y%m%d', 'iso-week', 'cdc-week', '%Y%m' or "
            "'number'."
        )
        table.refuse(numbers.is_not_null(), numbers, problem)
    periods = distinct % 100
    spans_years = (distinct // 100).n_unique() > 1
    if not periods.is_between(1, 53).all() or not (says_date or spans_years):
        return None
    if (periods > 12).any() and (says_date or (periods >= 52).any()):
        return "week"
    problem = (
        "{} could be a year with a month or a week, or a plain number. Say which with "
        "time_format= (--time-format): '%Y%m', '%y%m%d', 'iso-week', 'cdc-week' or 'number'."
    )
    table.refuse(numbers.is_not_null(), numbers, problem)
    return None


def from_compact(numbers: pl.Series) -> pl.Series:
    """Dates from numbers of one length, such as 20240229 or 202402292359. Others are null."""
    text = numbers.cast(pl.Int64).cast(pl.String)
    digits = len(text.drop_nulls()[0])
    return with_format(text + "00" if digits == 10 else text, _COMPACT[digits])


def says_week(header: str) -> bool:
    return bool(re.search(r"week|wk$", header))


def holds_weeks(text: pl.Series) -> bool:
    sample = text.drop_nulls().head(_SAMPLE)
    if says_week(simplified(text.name)):
        return bool(sample.str.contains(_WEEK).any())
    return bool(sample.str.contains(_SPELLED_WEEK).any())


def from_weeks(table: Table, text: pl.Series, system: System | None) -> pl.Series:
    """The day on which each week begins: a Monday by ISO's count, and a Sunday by the CDC's."""
    weeks = text.drop_nulls().unique()
    systems = [system] if system else _likely_systems(simplified(text.name))
    readings = [_first_days(weeks, each) for each in systems]
    days = min(readings, key=lambda days: (days.count(None), _skipped_weeks(days)))
    dates = text.replace_strict(weeks, days, default=None, return_dtype=pl.Date)
    problem = (
        "{} is not a week of that year. Correct it, or try time_format='cdc-week' or 'iso-week'."
    )
    table.refuse(text.is_not_null() & dates.is_null(), text, problem)
    return dates.cast(pl.Datetime("us")).cast(DATES)


def _likely_systems(header: str) -> list[System]:
    """The two differ in which years have 53 weeks, so the values may overrule the first."""
    if "iso" in header:
        return ["iso"]
    return ["cdc", "iso"] if re.search("epi|mmwr|cdc", header) else ["iso", "cdc"]


def _first_days(weeks: pl.Series, system: System) -> list[date | None]:
    from epiweeks import Week

    days: list[date | None] = []
    for year, week, day in weeks.str.extract_groups(_WEEK).struct.unnest().rows():
        try:
            days.append(list(Week(int(year), int(week), system).iterdates())[int(day or 1) - 1])
        except (TypeError, ValueError):
            days.append(None)
    return days


def _skipped_weeks(days: list[date | None]) -> int:
    """How often just one week is missing at the turn of a year."""
    steps = pairwise(sorted(day for day in days if day))
    return sum((later - day).days == 14 and day.month == 12 for day, later in steps)


def with_joined_dates(table: Table) -> Table:
    """With a time that is spread over columns as one: year and week, or date and time of day."""
    if "time" in table.stated.roles:
        return table
    columns = {simplified(name): name for name in table.frame.columns}
    numbered = _with_month_numbers(table, columns.get("month"))
    parts = _parts_of_date(numbered, columns)
    if not parts:
        return table
    names = [columns[part] for part in parts]
    cells = [pl.col(name).cast(pl.String).str.strip_suffix(".0") for name in names]
    if parts[0] == "date":
        day, hour = cells
        joined = pl.format("{} {}", day.str.strip_suffix(" 00:00:00.000"), hour)
    else:
        joined = pl.concat_str([cell.str.zfill(2) for cell in cells], separator="-")
    title = ", ".join(names)
    times = numbered.frame.select(joined.alias(title)).to_series()
    return table.with_columns(times).with_roles(time=title).stating(joined=tuple(names))


def _with_month_numbers(table: Table, column: str | None) -> Table:
    """With `Nov` and `November` as 11."""
    if column is None or table.frame[column].dtype != pl.String:
        return table
    cells = table.frame[column]
    stems = cells.str.extract(r"^([A-Za-z]{3})[A-Za-z]*\.?$").str.to_lowercase()
    numbers = stems.replace_strict(_MONTHS, range(1, 13), default=None).cast(pl.String)
    return table.with_columns(numbers.fill_null(cells))


def _parts_of_date(table: Table, columns: dict[str, str]) -> list[str]:
    def all_match(part: str, pattern: str) -> bool:
        cells = table.frame[columns[part]].drop_nulls().head(_SAMPLE)
        is_plain = len(cells) > 0 and not cells.dtype.is_nested()
        return is_plain and bool(cells.cast(pl.String).str.contains(pattern).all())

    if {"date", "time"} <= set(columns):
        return ["date", "time"] if all_match("time", r"^\d\d?:\d\d") else []
    if "year" not in columns or any(map(is_time, columns)):
        return []
    weeks = [name for name in columns if says_week(name) and is_step(name)]
    parts = ["month", "day"] if "month" in columns and "day" in columns else weeks[:1] or ["month"]
    are_numbers = all(part in columns and all_match(part, r"^\d\d?(\.0)?$") for part in parts)
    return ["year", *parts] if are_numbers and all_match("year", r"^\d{4}(\.0)?$") else []
