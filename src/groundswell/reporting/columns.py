"""How the columns of the report's tables read: their headings, their units and their cells."""

from typing import NamedTuple

import polars as pl

from groundswell.results.words.numbers import figure
from groundswell.results.words.times import unit_for
from groundswell.tables.clock import Clock

_MOMENTS = frozenset({"time", "start", "cut", "first_time", "second_time"})
_LENGTHS = frozenset(
    {"window", "delay", "fade", "lifetime", "time_to_10", "time_to_100", "time_to_1000"}
)
_SHARES = frozenset(
    {"share", "share_at_least", "share_of_best", "direct_share", "doubling", "probability"}
)
_HEADINGS = {
    "node": "Person",
    "k": "Active neighbours",
    "k_in": "Hears from",
    "k_a": "Active",
    "r": "R",
    "stderr": "Standard error",
    "doubling": "Chance of doubling",
    "time_to_100": "Time to 100 people",
    "use": "What they are used for",
    "what": "What is counted",
}
_LONGEST_CELL = 120  # characters; the files have ids of any length in full
_BLANK = "–"


class Column(NamedTuple):
    heading: str
    cells: list[str]
    is_number: bool


def column_of(values: pl.Series, clock: Clock) -> Column:
    name = values.name
    heading = _HEADINGS.get(name, name.replace("_", " ").capitalize())
    is_timed = values.dtype.is_numeric() or values.dtype.is_temporal()
    if name in _MOMENTS and is_timed:
        unit = "UTC" if clock.in_seconds else clock.unit
        return Column(f"{heading} ({unit})" if unit else heading, _moments(values, clock), True)
    if name in _LENGTHS and values.dtype.is_numeric():
        unit, length = unit_for(clock, values.fill_nan(None).median() or 1.0)  # type: ignore[arg-type]
        heading = f"{heading} ({unit}s)"
        values = values / length
    cells = [_cell(value, name in _SHARES) for value in values]
    return Column(heading, cells, values.dtype.is_numeric())


def _moments(values: pl.Series, clock: Clock) -> list[str]:
    if not clock.in_seconds:
        return [_BLANK if time is None else f"{time:.10g}" for time in values]
    dates = values if values.dtype.is_temporal() else pl.from_epoch(values.cast(pl.Int64))
    pattern = "%F"
    if (dates.dt.truncate("1d") != dates).any():
        pattern = "%F %T" if (dates.dt.second() > 0).any() else "%F %R"
    return dates.dt.strftime(pattern).fill_null(_BLANK).to_list()


def _cell(value: object, is_share: bool) -> str:
    if value is None or value != value:
        return _BLANK
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{figure(100 * value)}%" if is_share else figure(value)
    return f"{value:,}" if isinstance(value, int) else str(value)[:_LONGEST_CELL]


def units_of(frame: pl.DataFrame, clock: Clock) -> str:
    """For a table's files, whose numbers are as the library gives them."""
    sentences = []
    if _MOMENTS & set(frame.columns) and clock.in_seconds:
        sentences.append("Times are in UTC." if clock.has_dates else "Times are in Unix seconds.")
    if _LENGTHS & set(frame.columns):
        unit, _ = unit_for(clock, 1)
        sentences.append(f"Lengths of time are in {unit}s.")
    return " ".join(sentences)
