"""Reproduction numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.figures import style
from groundswell.results.words.reproduction import ENOUGH_CASES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN = 20  # generations
_DWARFING = 20  # further adopters per case


def by_generation(ax: Axes | None, frame: pl.DataFrame) -> Axes:
    ax = style.begin(ax, "Generation", "Further adopters per case")
    cases = pl.col("complete_cases")
    shown = frame.filter(cases >= cases.max().clip(upper_bound=ENOUGH_CASES)).head(_MOST_SHOWN)
    if (shown["r"] > _DWARFING).any():  # starters with large audiences would flatten the rest
        ax.set_yscale("symlog", linthresh=1)
        ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.axhline(1, color=style.GREY, linestyle="--", linewidth=1)
    style.intervals(ax, shown["generation"].to_numpy(), shown, "r")
    bounded = shown.filter(pl.col("r").is_null()).drop_nulls("low")
    if bounded.height:
        ax.plot(bounded["generation"], bounded["low"], "^", color=style.BLUE, label="At least")
    return style.finish(ax, whole="x")
