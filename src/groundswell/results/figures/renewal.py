"""The reproduction number over time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.figures import style
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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
