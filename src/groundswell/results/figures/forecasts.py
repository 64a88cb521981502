"""What happens next."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from groundswell.results.figures import style
from groundswell.results.words.forecasts import percent
from groundswell.runtime.arrays import Floats
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_ITEMS = 12
_LONGEST_LABEL = 24  # characters
_MOST_DOTS = 3000  # more would only swell the file
_HEADROOM = 3  # times the highest line; a band that goes higher runs off the top


class Past(NamedTuple):
    clock: Clock
    moments: Floats
    counts: Floats
    is_current: bool


def _forecast_label(level: float) -> str:
    return f"Forecast, with {percent(level)} interval"


def _begin(ax: Axes | None, past: Past, label: str) -> Axes:
    ax = style.begin_in_time(ax, past.clock, "Count" if past.is_current else "Adopters so far")
    seen = pl.DataFrame({"time": past.clock.for_people(past.moments), "count": past.counts})
    style.curve(ax, seen, "time", "count", label, style.INK)
    return ax


def _finish(ax: Axes, past: Past, frame: pl.DataFrame) -> Axes:
    highest = max(past.counts.max(), frame["median"].to_numpy().max())
    ax.set_ylim(top=min(ax.get_ylim()[1], _HEADROOM * highest))
    return style.finish(ax, whole="y" if frame["median"].dtype.is_integer() else "")


def outlook(
    ax: Axes | None, past: Past, moments: Floats, frame: pl.DataFrame, level: float
) -> Axes:
    ax = _begin(ax, past, "Observed")
    future = frame.with_columns(time=past.clock.for_people(moments))
    style.curve(ax, future, "time", "median", _forecast_label(level), style.ORANGE)
    return _finish(ax, past, frame)


def outcomes(
    ax: Axes | None, past: Past, moments: list[Floats], frames: list[pl.DataFrame], level: float
) -> Axes:
    """The whole course of one item, and the two forecasts from each cut."""
    ax = _begin(ax, past, "What happened")
    rival = "The last count stays" if past.is_current else "The recent rate continues"
    for index, (times, frame) in enumerate(zip(moments, frames, strict=True)):
        future = frame.with_columns(time=past.clock.for_people(times))
        ours, naive = ("", "") if index else (_forecast_label(level), rival)
        style.curve(ax, future, "time", "median", ours, style.ORANGE)
        line = future.select("time", "naive")
        style.curve(ax, line, "time", "naive", naive, style.BLUE, linestyle="--", linewidth=1.2)
    return _finish(ax, past, pl.concat(frames))


def ranking(ax: Axes | None, items: pl.DataFrame, level: float) -> Axes:
    """The first items, each from where it stands to where it may get."""
    ax = style.begin(ax, "Adopters", log="x")
    shown = items.head(_SHOWN_ITEMS)
    rows = np.arange(shown.height)
    ax.plot(shown["so_far"], rows, "|", color=style.INK, markersize=9, label="So far", zorder=3)
    ax.hlines(rows, shown["low"], shown["high"], color=style.ORANGE, linewidth=1.6)
    label = _forecast_label(level)
    ax.plot(shown["median"], rows, "o", color=style.ORANGE, markersize=5.5, label=label)
    ax.set_yticks(rows, [style.literal(_shortened(str(item))) for item in shown["item"]])
    ax.set_ylim(shown.height - 0.5, -0.5)
    return style.finish(ax, from_zero=False, legend="above")


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def outcomes_of_items(ax: Axes | None, scores: pl.DataFrame, level: float) -> Axes:
    """Each forecast against what came."""
    ax = style.begin(ax, "Further adopters forecast, plus 1", "Those who came, plus 1", log="xy")
    shown = scores.gather_every(scores.height // _MOST_DOTS + 1)
    gains = shown.select(pl.col("median", "actual") - pl.col("so_far") + 1, "covered")
    highest = gains.select("median", "actual").to_numpy().max()
    ax.plot([1, highest], [1, highest], color=style.GREY, linewidth=1)
    for is_covered, label, colour in (
        (True, f"Within the {percent(level)} interval", style.BLUE),
        (False, "Outside it", style.ORANGE),
    ):
        dots = gains.filter(covered=is_covered)
        ax.plot(dots["median"], dots["actual"], "o", color=colour, ms=3.5, alpha=0.6, label=label)
    return style.finish(ax, legend="above")
