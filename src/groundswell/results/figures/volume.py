"""Adoption over time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.figures import style
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEW_STEPS = 30  # below this, each step gets a dot


def _look(frame: pl.DataFrame, drawstyle: str) -> dict[str, str]:
    if frame.height < _FEW_STEPS:
        return {"marker": "o", "drawstyle": "default"}
    return {"marker": "", "drawstyle": drawstyle}


def total(ax: Axes | None, frame: pl.DataFrame, clock: Clock) -> Axes:
    ax = style.begin_in_time(ax, clock, "First adoptions so far")
    style.curve(ax, frame, "time", "cumulative", **_look(frame, "default"))
    return style.finish(ax, whole="y")


def per_step(
    ax: Axes | None, frame: pl.DataFrame, clock: Clock, per: str, has_repeats: bool
) -> Axes:
    noun = "Events" if has_repeats else "Adoptions"
    ax = style.begin_in_time(ax, clock, f"{noun} per {per}")
    look = _look(frame, "steps-pre")
    whole = frame.filter(~pl.col("partial"))
    style.curve(ax, whole, "time", "new", "First adoptions" if has_repeats else "", **look)
    if has_repeats:
        style.curve(ax, whole, "time", "events", "All events", style.ORANGE, **look)
    part = frame.filter("partial")
    if part.height:  # joined to the line, it would look like a fall
        hollow = {"marker": "o", "linestyle": "", "markerfacecolor": "none"}
        style.curve(ax, part, "time", "events", "Seen only in part", style.GREY, **hollow)
    return style.finish(ax, whole="y")
