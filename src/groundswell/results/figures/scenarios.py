"""Scenarios side by side: their curves, and under those what each changes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import polars as pl

from groundswell.results.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDTH = 7.2  # inches, as are the next
_CURVES_HEIGHT = 3.3
_ROW_HEIGHT = 0.3
_LONGEST_NAME = 28
_DASHES = ("-", "--", ":", "-.")  # scenarios share their curves until they part


def scenarios(
    ax: Axes | None,
    curves: pl.DataFrame,
    frame: pl.DataFrame,
    unit: str,
    active: Sequence[str],
    share: float,
) -> Axes:
    """`share` of the runs make the curves. Among other axes there is room for those alone."""
    label = f"Nodes in {' or '.join(active)}"
    if share < 1:
        label += f", given an outbreak\nin the baseline ({share:.0%} of runs)"
    ax = style.begin(ax, f"{unit.capitalize()}s from the start", label)
    colours = dict(zip(frame["scenario"], [style.GREY, *_cycled(frame.height - 1)], strict=True))
    for (name, colour), dashes in zip(colours.items(), cycle(_DASHES)):
        own = curves.filter(scenario=name)
        style.curve(ax, own, "time", "median", _short(name), colour, linestyle=dashes)
    style.finish(ax, whole="y")
    if len(ax.figure.axes) == 1:
        _add_changes(ax, frame.slice(1), colours, unit)
    return ax


def _cycled(count: int) -> list[str]:
    return [colour for colour, _ in zip(cycle(style.PALETTE), range(count))]


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _add_changes(ax: Axes, frame: pl.DataFrame, colours: dict[str, str], unit: str) -> None:
    whole: Any = ax.figure
    rows_height = _ROW_HEIGHT * (frame.height + 1)
    whole.set_size_inches(_WIDTH, _CURVES_HEIGHT + rows_height + 1)
    grid = whole.add_gridspec(2, 3, height_ratios=[_CURVES_HEIGHT, rows_height])
    ax.set_subplotspec(grid[0, :])
    titles = {
        "averted": "Cases averted",
        "peak_change": "Change in the peak",
        "peak_delay": f"Its delay ({unit}s)",
    }
    for place, (column, title) in enumerate(titles.items()):
        panel = style.begin(whole.add_subplot(grid[1, place]), title)
        panel.grid(visible=False)
        panel.axvline(0, color=style.MUTED, linewidth=1)
        for at, row in enumerate(frame.rows(named=True)):
            if row[column] is not None:
                colour = colours[row["scenario"]]
                panel.hlines(at, row[f"{column}_low"], row[f"{column}_high"], color=colour)
                panel.plot(row[column], at, "o", color=colour, markersize=4.5)
        names = [] if place else [style.literal(_short(name)) for name in frame["scenario"]]
        panel.set_yticks(range(len(names)), names)
        panel.set_ylim(frame.height - 0.4, -0.6)
        panel.margins(x=0.1)
        panel.locator_params(axis="x", nbins=4)
