"""Accounts in lockstep."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAMED_GROUPS = 3
_MOST_POINTS = 2000  # of one colour


def pairs(ax: Axes | None, frame: pl.DataFrame) -> Axes:
    ax = style.begin(ax, "Items together that chance gives", "Items together")
    if frame.is_empty():
        return style.say_instead(ax, "No pair is beyond chance")
    for group, colour in enumerate(style.WARM_FIRST[:_NAMED_GROUPS], start=1):
        _points(ax, frame.filter(group=group), f"Group {group}", colour, layer=3)
    _points(ax, frame.filter(pl.col("group") > _NAMED_GROUPS), "Others", style.MUTED, layer=2)
    ax.set_xlim(left=0)
    return style.finish(ax, whole="y", legend="above")


def _points(ax: Axes, frame: pl.DataFrame, label: str, colour: str, layer: int) -> None:
    shown = frame.head(_MOST_POINTS)
    if shown.height:
        look = {"color": colour, "label": label, "alpha": 0.7, "markersize": 5, "zorder": layer}
        ax.plot(shown["expected"], shown["together"], "o", **look)  # type: ignore[arg-type]
