"""Exposure curves."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _begin(ax: Axes | None) -> Axes:
    return style.begin(ax, "Active neighbours, k", "Chance of adopting at this level")


def curve(ax: Axes | None, frame: pl.DataFrame, null: pl.DataFrame) -> Axes:
    """With its intervals, over what shuffled times give."""
    ax = _begin(ax)
    style.curve(ax, frame.drop_nulls("p"), "k", "p", "The real log", marker="o")
    shuffled = null.drop_nulls("shuffled").select("k", "shuffled")
    style.curve(ax, shuffled, "k", "shuffled", "Shuffled times", style.GREY, linestyle="--")
    return style.finish(ax, whole="x", legend="above")


def by_item(ax: Axes | None, frame: pl.DataFrame) -> Axes:
    """The curves of the most adopted items."""
    ax = _begin(ax)
    known = frame.drop_nulls("p")
    totals = known.group_by("item").agg(pl.col("adopted").sum())
    items = totals.sort("adopted", "item", descending=True)["item"]
    for item, colour in zip(items, style.PALETTE, strict=False):
        without_band = known.filter(item=item).drop("low")
        style.curve(ax, without_band, "k", "p", item, colour, marker="o")
    return style.finish(ax, whole="x")
