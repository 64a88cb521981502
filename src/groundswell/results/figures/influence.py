"""Who has influence."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN = 12


def strongest(ax: Axes | None, frame: pl.DataFrame) -> Axes:
    ax = style.begin(ax, "Influence, as a multiple of the usual", log="x")
    shown = frame.filter("stands_out").head(_MOST_SHOWN)
    if shown.is_empty():
        return style.say_instead(ax, "Nobody stands out")
    rows = range(shown.height)
    ax.axvline(1, color=style.GREY, linestyle="--", linewidth=1)
    ax.hlines(rows, shown["low"], shown["high"], color=style.BLUE, linewidth=1.6)
    ax.plot(shown["influence"], rows, "o", color=style.BLUE, markersize=5.5)
    style.people_down(ax, shown)
    return style.finish(ax, from_zero=False)
