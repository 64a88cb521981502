"""Choices of seeds and blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LOOKS = {
    "chosen": (style.ORANGE, "o"),
    "top degree": (style.BLUE, "s"),
    "top core": (style.GREEN, "^"),
    "random": (style.GREY, "x"),
}


def spreads(ax: Axes | None, curves: pl.DataFrame, blocks: bool, has_values: bool = False) -> Axes:
    """Against what is spent if `curves` has that, and else against k."""
    x = "spent" if "spent" in curves.columns else "k"
    across = f"Nodes {'blocked' if blocks else 'seeded'}, k"
    if x == "spent":
        across = f"Spent on {'blocks' if blocks else 'seeds'}"
    ax = style.begin(ax, across, "Mean value reached" if has_values else "Mean spread (nodes)")
    for name, (colour, marker) in _LOOKS.items():
        line = curves.filter(choice=name)
        layer = 3 if name == "chosen" else 2
        style.curve(ax, line, x, "spread", name.capitalize(), colour, marker=marker, zorder=layer)
    return style.finish(ax, whole="x" if x == "k" else "", from_zero=False, legend="above")
