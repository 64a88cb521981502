"""The reproduction number over time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.results.figures import style
from groundswell.results.words.times import unit_for
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BARS = 25
_HEADROOM = 1.1
_LOWEST_TOP = 1.5  # so that the line at 1 is always in view


def over_time(ax: Axes | None, frame: pl.DataFrame, clock: Clock) -> Axes:
    """Windows that do not determine R are a dotted line, and do not set the scale."""
    ax = style.begin_in_time(ax, clock, "Reproduction number, R", ", at the window's end")
    ax.axhline(1, color=style.GREY, linestyle="--", linewidth=1)
    is_determined = frame["determined"]
    if frame.filter(~is_determined)["mean"].is_not_null().any():
        means = frame.select("time", "mean")
        style.curve(ax, means, "time", "mean", "Not determined", style.MUTED, linestyle=":")
    if is_determined.any():
        known = frame.select("time", pl.when("determined").then(pl.col("mean", "low", "high")))
        marker = "o" if is_determined.sum() == 1 else None
        style.curve(ax, known, "time", "mean", "Mean and 95% interval", marker=marker)
        ax.set_ylim(top=max(_HEADROOM * known["high"].drop_nulls().to_numpy().max(), _LOWEST_TOP))
    return style.finish(ax, legend="above")


def delays(ax: Axes | None, frame: pl.DataFrame, clock: Clock) -> Axes:
    """`frame` counts the `cases` at each `delay`. Whole delays get whole bars."""
    unit, length = unit_for(clock, frame["delay"][-1] / 2)
    ax = style.begin(ax, f"Delay ({unit}s)", "Cases")
    lengths = frame["delay"].to_numpy() / length
    are_whole = np.allclose(lengths, lengths.round())
    edges = np.linspace(0, lengths[-1] or 1, _BARS + 1)
    if are_whole:
        width = int(lengths[-1]) // _BARS + 1
        edges = np.arange(0, lengths[-1] + width + 1, width) - 0.5
    ax.hist(lengths, edges.tolist(), weights=frame["cases"], color=style.BLUE, rwidth=0.9)
    return style.finish(ax, whole="xy" if are_whole else "y")
