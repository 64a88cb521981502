"""The columns that say when each edge holds: from `since` up to `until`, or for a `duration`."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.errors import InputError
from groundswell.hints import Column, Duration
from groundswell.tables.cells import numbers_of
from groundswell.tables.clock import Clock
from groundswell.tables.dates import DATES
from groundswell.tables.durations import DAY, UNITS, seconds_in
from groundswell.tables.names import is_time, simplified
from groundswell.tables.table import Table
from groundswell.tables.times import times_of

SINCE = "since"
UNTIL = "until"
_ENDS = {word + kind for word in ("end", "stop") for kind in ("", "_date", "_time", "date", "time")}
_ENDS |= {"ended", "ended_at", "ends", "valid_to", "to_date", "unfollowed", "unfollowed_at"}
_DATED = re.compile(r"start|begin|\w+ed_(at|on)")
_ON_A_WATCH = r"^(\d+):(\d\d):(\d\d(?:\.\d+)?)$"
_NEVER = 9999  # the year in which databases let things end that do not
_DECLINE = "If the edges have no dates, pass since=False (--no-dates)."


class Dating(NamedTuple):
    """The options of `read_network` that date the edges."""

    since: Column | bool | None = None
    until: Column | bool | None = None
    time: Column | None = None
    duration: Duration | None = None
    time_format: str | None = None

    @property
    def columns(self) -> list[Column | bool | None]:
        """What may name columns. A duration does only if it is no length."""
        duration = self.duration
        is_name = isinstance(duration, str) and duration[:1].isalpha()
        return [self.since, self.until, self.time, str(duration) if is_name else None]


class DateColumns(NamedTuple):
    since: str | None = None
    until: str | None = None
    time: str | None = None
    duration: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name in self if name is not None)


class RowSpells(NamedTuple):
    """By row, as numbers on `clock`. An open end is infinite."""

    since: NDArray[np.float64]
    until: NDArray[np.float64]
    clock: Clock
    columns: DateColumns


def find_dates(table: Table, asked: Dating) -> DateColumns:
    if asked.since is False:
        if asked != Dating(since=False):
            raise InputError("since=False leaves the dates out. Give no other option for them.")
        return DateColumns()
    if asked.time is not None or (asked.duration is not None and not table.stated.roles.get(SINCE)):
        return _contact_columns(table, asked)
    since = SINCE if asked.since is True else asked.since
    found = DateColumns(
        since=table.find(SINCE, since, SINCE.__eq__),
        until=None if asked.until is False else table.find(UNTIL, asked.until, UNTIL.__eq__),
    )
    rivals = table.named(_ENDS, found.names)
    if found.since is not None and found.until is None and asked.until is None and rivals:
        raise InputError(
            f"The column {rivals[0]!r} of {table.name} may say when the edges end. Name it with "
            "until= (--edge-until), or pass until=False (--edge-until none) to let them last."
        )
    if asked.time_format is not None and not found.names:
        raise InputError("time_format= describes the edges' dates. Name them with since= or time=.")
    return found


def with_dates_noted(table: Table, asked: Dating, taken: list[Column]) -> Table:
    """Edges last unless the caller dates them, as a time may also say when they were recorded."""
    names = table.others([str(column) for column in taken])
    timed = [
        name for name in names if is_time(simplified(name)) or _DATED.fullmatch(simplified(name))
    ]
    if not timed or asked.since is False:
        return table
    return table.noting(f"every edge lasts: since= or time= would date them by {timed[0]!r}")


def _contact_columns(table: Table, asked: Dating) -> DateColumns:
    if asked.since is not None or asked.until is not None:
        raise InputError("Give since= and until=, or time= and duration=, but not some of each.")
    time = table.find_time(asked.time, ())
    if time is None:
        raise InputError(
            f"duration= needs the column of times. Name it with time= (--contact-time). "
            f"{table.describe()}"
        )
    if asked.duration is not None and asked.columns[-1] is None:
        return DateColumns(time=time)
    duration = table.find("duration", asked.columns[-1], "duration".__eq__)
    if duration is None:
        raise InputError(
            "Say how long each contact lasts, with duration= (--contact-duration): a length, such "
            "as 20 or '20s', or a column. For edges that last from their time on, use since=."
        )
    return DateColumns(time=time, duration=duration)


def row_spells(table: Table, columns: DateColumns, asked: Dating) -> RowSpells:
    if columns.time is not None:
        return _contacts(table, columns.time, columns, asked)
    since, until = (_ends(table, name, asked) for name in (columns.since, columns.until))
    if until.dtype == DATES:
        until = until.scatter((until.dt.year() >= _NEVER).arg_true(), None)
    clock = _clock_of(table, since, until)
    begins = _numbers(clock, since, -np.inf)
    ends = _numbers(clock, until, np.inf)
    problem = "the edge ends at {}, before it starts. Correct the row, or swap since= and until=."
    table.refuse(pl.Series(ends < begins), until, problem)
    are_instants = begins == ends
    if asked.duration is not None:
        ends[are_instants] += clock.duration(asked.duration, "duration")
    elif len(ends) and are_instants.all():
        raise InputError(
            f"Every edge of {table.name} ends the moment it starts, so none ever holds. Say how "
            "long each lasts, with duration= (--contact-duration)."
        )
    return RowSpells(begins, ends, _fitted(clock, ends), columns)


def _ends(table: Table, column: str | None, asked: Dating) -> pl.Series:
    """With a blank for an open end."""
    if column is None:
        return pl.repeat(None, table.frame.height, dtype=pl.Int64, eager=True)
    cells = table.frame[column]
    if cells.dtype.is_float():
        table = table.with_columns(cells.set(~cells.is_finite().fill_null(True), None))
    elif cells.dtype == pl.String:
        table = table.with_columns(cells.replace(["inf", "-inf", "Inf", "-Inf"], None))
    try:
        return times_of(table, column, asked.time_format)
    except InputError as error:
        _refuse_mixed(table, table.frame[column])
        if asked != Dating() or simplified(column) not in (SINCE, UNTIL):
            raise
        raise InputError(f"{error} {_DECLINE}") from None


def _refuse_mixed(table: Table, cells: pl.Series) -> None:
    text = cells.cast(pl.String)
    are_numbers = text.cast(pl.Float64, strict=False).is_not_null()
    are_dates = text.str.contains(r"^\d{4}-\d\d-\d\d").fill_null(False)
    if are_numbers.any() and are_dates.any():
        rarer = min(are_numbers, are_dates, key=lambda flags: int(flags.sum()))
        problem = (
            f"with {{}}, {cells.name!r} mixes dates with plain numbers. Write all the same way."
        )
        table.refuse(rarer, cells, problem)


def _clock_of(table: Table, since: pl.Series, until: pl.Series) -> Clock:
    given = [times for times in (since, until) if times.count()]
    if len({times.dtype == DATES for times in given}) > 1:
        dates, numbers = (since, until) if since.dtype == DATES else (until, since)
        raise InputError(
            f"{table.name} mixes dates with plain numbers: {dates.name!r} has dates, and "
            f"{numbers.name!r} has numbers. Write both the same way."
        )
    extremes = [end.to_frame("time") for times in given for end in _extremes(times)]
    return Clock.of(pl.concat(extremes, how="vertical_relaxed")["time"]) if given else Clock()


def _extremes(times: pl.Series) -> list[pl.Series]:
    return [times.gather([at]) for at in (times.arg_min(), times.arg_max()) if at is not None]


def _numbers(clock: Clock, times: pl.Series, blank: float) -> NDArray[np.float64]:
    if not times.count():
        return np.full(len(times), blank)
    numbers = clock.numbers(times)
    numbers[np.isnan(numbers)] = blank
    return numbers


def _contacts(table: Table, column: str, columns: DateColumns, asked: Dating) -> RowSpells:
    times = times_of(table, column, asked.time_format)
    table.refuse(times.is_null(), times, "the contact has no time. Fill it in.")
    clock = Clock.of(times)
    begins = clock.numbers(times)
    if columns.duration is None:
        assert asked.duration is not None
        ends = begins + _one_length(asked.duration, clock, begins)
    else:
        ends = begins + _lengths(table, columns.duration, clock)
    if clock.has_dates:
        ends.round(6, out=ends)  # so that a contact meets the next one exactly
    return RowSpells(begins, ends, _fitted(clock, ends), columns)


def _one_length(given: Duration, clock: Clock, begins: NDArray[np.float64]) -> float:
    length = clock.duration(given, "duration")
    is_bare = seconds_in(given) is None and length < UNITS["hour"]
    if is_bare and clock.has_dates and begins.any() and not (begins % DAY).any():
        raise InputError(
            f"With dates, a duration of {length:g} means seconds, but these times are whole days. "
            f"Give a unit, such as '{length:g}d'."
        )
    return length


def _lengths(table: Table, column: str, clock: Clock) -> NDArray[np.float64]:
    cells = table.frame[column]
    table.refuse(cells.is_null(), cells, "the contact has no duration. Fill it in.")
    if cells.dtype == pl.Duration:
        lengths = cells.dt.total_microseconds() / 1e6
    elif cells.dtype == pl.String and len(cells) and seconds_in(cells[0]) is not None:
        meanings = {text: clock.duration(text, repr(column)) for text in cells.unique()}
        lengths = cells.replace_strict(meanings, return_dtype=pl.Float64)
    elif cells.dtype == pl.String and len(cells) and cells.str.contains(_ON_A_WATCH).all():
        parts = cells.str.extract_groups(_ON_A_WATCH).struct.unnest().cast(pl.Float64)
        lengths = 3600 * parts[:, 0] + 60 * parts[:, 1] + parts[:, 2]
    else:
        lengths = numbers_of(table, column).cast(pl.Float64) * _unit_of(column, clock)
    table.refuse(lengths < 0, cells, "the contact lasts {}, so it ends before it starts.")
    return lengths.to_numpy()


def _unit_of(column: str, clock: Clock) -> float:
    """The seconds in the unit that a header such as `minutes` or `duration (h)` names, or 1."""
    word = re.split(r"[\W_]+", column.lower().strip(" )]"))[-1]
    names_unit = clock.in_seconds and (len(word) > 1 or len(column) > 1)
    return (names_unit and seconds_in(f"1{word}")) or 1.0


def _fitted(clock: Clock, ends: NDArray[np.float64]) -> Clock:
    """Whole times with a fraction of a duration are whole no more."""
    if clock.dtype != pl.Int64 or clock.origin or np.array_equal(ends, np.floor(ends)):
        return clock
    return Clock(pl.Float64, in_seconds=clock.in_seconds)
