"""Curves fitted to counts."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from groundswell.results.figures import style
from groundswell.runtime.arrays import Floats
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CROWDED_FROM = 60  # points, which then get smaller dots


class Line(NamedTuple):
    name: str
    error: float
    moments: Floats
    counts: Floats


def fitted(
    ax: Axes | None, clock: Clock, kind: str, moments: Floats, counts: Floats, lines: list[Line]
) -> Axes:
    ax = style.begin_in_time(ax, clock, f"{kind.capitalize()} count")
    seen = pl.DataFrame({"time": clock.for_people(moments), "count": counts})
    style.dots(ax, seen, "time", "count", 4 if seen.height < _CROWDED_FROM else 2)
    for line, colour in zip(lines, cycle(style.WARM_FIRST)):
        frame = pl.DataFrame({"time": clock.for_people(line.moments), "count": line.counts})
        style.curve(ax, frame, "time", "count", f"{line.name}, error {line.error:.3f}", colour)
    return style.finish(ax)
