"""A count series, checked and ready to be fitted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from groundswell.data.events import EventLog
from groundswell.errors import InputError, check_choice
from groundswell.hints import Moment
from groundswell.measure.volume import curve_from_start
from groundswell.results.words.times import moment
from groundswell.runtime.arrays import Floats, plain
from groundswell.tables.cells import numbers_of
from groundswell.tables.clock import Clock
from groundswell.tables.durations import DAY
from groundswell.tables.frames import as_table
from groundswell.tables.times import times_of

Kind: TypeAlias = Literal["current", "new", "cumulative"]
KINDS: tuple[Kind, ...] = ("current", "new", "cumulative")

_FEWEST_POINTS = 3
_UNEVENNESS = 0.15  # of a step; months differ by less


@dataclass(frozen=True, eq=False)
class Series:
    """`moments` are on `clock`. A model's own time runs from `start`, in days with dates."""

    clock: Clock
    moments: Floats
    counts: Floats
    kind: Kind
    start: float
    step: float

    def ages(self, moments: Floats) -> Floats:
        return (moments - self.start) / (DAY if self.clock.in_seconds else 1)


def series_of_log(log: EventLog, kind: Kind | None, start: Moment | None) -> Series:
    if kind == "current":
        raise InputError(
            "A log says when people adopted, not when they stopped. Use kind='cumulative'."
        )
    kind = kind or "cumulative"
    check_choice("kind", kind, KINDS)
    curve = curve_from_start(log)
    # A last step that the log covers only in part would look like a sudden drop.
    is_whole = curve.edges <= log.span.end + curve.step * 1e-9
    counts = plain(curve.frame[kind], np.float64)
    return _checked(log.clock, curve.edges[is_whole], counts[is_whole], kind, start)


def series_of(
    times: ArrayLike, counts: ArrayLike, kind: Kind | None, start: Moment | None
) -> Series:
    kind = kind or "current"
    check_choice("kind", kind, KINDS)
    columns: dict[str, Any] = {"time": times, "count": counts}
    table = as_table(columns, "The series")
    parsed = times_of(table, "time")
    numbers = numbers_of(table, "count")
    is_gap = parsed.is_null() | numbers.is_null()
    table.refuse(is_gap, parsed, "there is a gap at time {}. Fill it in, or remove the row.")
    table.refuse(numbers < 0, numbers, "the count {} is negative.")
    table.refuse(~parsed.is_first_distinct(), parsed, "the time {} is listed twice.")
    clock = Clock.of(parsed)
    order = parsed.arg_sort()
    moments = clock.numbers(parsed.gather(order))
    return _checked(clock, moments, plain(numbers.gather(order), np.float64), kind, start)


def _checked(
    clock: Clock, moments: Floats, counts: Floats, kind: Kind, start: Moment | None
) -> Series:
    if len(moments) < _FEWEST_POINTS or not counts.any():
        raise InputError(
            f"The series is too short to fit: it has {len(moments)} points, "
            f"{np.count_nonzero(counts)} of them above 0."
        )
    falls = np.diff(counts) < 0
    if kind == "cumulative" and falls.any():
        when = moment(clock, moments[falls.argmax() + 1])
        raise InputError(
            f"Cumulative counts cannot fall, but these do at {when}. Are they current or new "
            "counts?"
        )
    gaps = np.diff(moments)
    if kind == "new" and gaps.max() > (1 + _UNEVENNESS) * gaps.min():
        when = moment(clock, moments[gaps.argmax()])
        raise InputError(
            f"New counts need even steps, but there is a gap after {when}. Fill it in, with 0 if "
            "nobody was new."
        )
    step = float(np.median(gaps))
    covered = step if kind == "new" else 0  # by the first count, before its own time
    latest = moments[0] - covered
    begins = latest if start is None else clock.moment(start, "start")
    if begins > latest + _UNEVENNESS * covered:
        raise InputError(
            f"start must be no later than {moment(clock, latest)}, where the counts begin."
        )
    return Series(clock, moments, counts, kind, begins, step)
