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


def rules(ax: Axes | None, frame: pl.DataFrame) -> Axes:
    """`frame` has each `rule` with its `share_of_best`, the best first."""
    ax = style.begin(ax, "Gain, as a share of the best")
    known = frame.drop_nulls()
    if known.is_empty():
        return style.say_instead(ax, "No rule gained anything in the trial runs")
    colours = [style.ORANGE] + [style.MUTED] * (known.height - 1)
    ax.barh(range(known.height), known["share_of_best"], color=colours)
    style.people_down(ax, known.select(node="rule"))
    return style.finish(ax, from_zero=False)
