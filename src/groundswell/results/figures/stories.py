"""Many items side by side."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.figures import style
from groundswell.results.words.stories import NAMES
from groundswell.results.words.times import duration, unit_for
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ON_A_PLAIN_AXIS = ("depth", "virality", "direct_share")


def tails(
    ax: Axes | None, items: pl.DataFrame, measure: str, age: float | None, clock: Clock
) -> Axes:
    """`items` have a `label`."""
    name = NAMES[measure].capitalize()
    if "time" in measure:
        unit, _ = unit_for(clock, 1)
        name += f" ({unit}s)"
    if age is not None:
        name += f", by the age of {duration(clock, age)}"
    log = "y" if measure in _ON_A_PLAIN_AXIS else "xy"
    ax = style.begin(ax, name, "Share of items with at least this", log=log)
    known = items.drop_nulls(measure).sort("label")
    if known.is_empty():
        return style.say_instead(ax, "No item has this measure")
    looks = zip(cycle(style.PALETTE), ["-"] * len(style.PALETTE) + ["--"] * len(style.PALETTE))
    for group, (colour, line) in zip(known.partition_by("label"), looks, strict=False):
        counts = group.group_by(measure).len().sort(measure)
        tail = counts.with_columns(share=pl.col("len").cum_sum(reverse=True) / group.height)
        label = f"{group['label'][0]} ({group.height:,})"
        style.curve(ax, tail, measure, "share", label, colour, drawstyle="steps-pre", ls=line)
    return style.finish(ax, whole="x" if measure == "depth" else "")
