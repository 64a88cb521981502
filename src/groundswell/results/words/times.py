"""Moments and durations inside a sentence."""

from datetime import datetime, timedelta

from groundswell.tables.clock import Clock
from groundswell.tables.durations import UNITS

_FEWEST_DIGITS = 6  # of a plain time; a larger one is given in full
_CALENDAR_YEARS = (1000, 3000)  # a year among these needs no word before it
_EPOCH = datetime(1970, 1, 1)
_YEAR = 365.25 * UNITS["day"]
_IN_YEARS_FROM = 2 * _YEAR


def unit_for(clock: Clock, length: float) -> tuple[str, float]:
    """The unit that suits a length of time, and that unit's own length on the clock."""
    if not clock.in_seconds:
        return clock.unit or "time unit", 1.0
    if length >= _IN_YEARS_FROM:
        return "year", _YEAR
    fitting = (name for name in ("day", "hour", "minute") if length >= UNITS[name])
    unit = next(fitting, "second")
    return unit, UNITS[unit]


def duration(clock: Clock, length: float, digits: int = 3) -> str:
    unit, size = unit_for(clock, length)
    amount = float(f"{length / size:.{digits}g}")
    plural = "" if amount == 1 else "s"
    return f"{amount:,.10g} {unit}{plural}"


def date(time: datetime) -> str:
    """Midnight is left out, since a date without an hour is read as that."""
    day = f"{time.day} {time:%b %Y}"
    return f"{day}, {time:%H:%M} UTC" if time.hour or time.minute or time.second else day


def moment(clock: Clock, number: float) -> str:
    if clock.in_seconds:
        since_epoch = clock.origin + round(number * 1e6)
        return date(_EPOCH + timedelta(microseconds=since_epoch))
    time = round(number) + clock.origin if clock.origin else number
    digits = max(_FEWEST_DIGITS, len(f"{time:.0f}"))
    if clock.unit == "year" and _CALENDAR_YEARS[0] <= time < _CALENDAR_YEARS[1]:
        return f"{time:.{digits}g}"
    return f"{clock.unit or 'time'} {time:.{digits}g}"


def axis_label(clock: Clock) -> str:
    return "Time (UTC)" if clock.in_seconds else (clock.unit or "time").capitalize()
