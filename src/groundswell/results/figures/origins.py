"""Where an outbreak began."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN = 12


def suspects(ax: Axes | None, frame: pl.DataFrame) -> Axes:
    ax = style.begin(ax, "Probability of being the source")
    shown = frame.filter(pl.col("probability") > 0).head(_MOST_SHOWN).with_row_index("row")
    for is_case, label, colour in (
        (True, "Known case", style.BLUE),
        (False, "Unseen", style.MUTED),
    ):
        some = shown.filter(case=is_case)
        if some.height:
            ax.barh(some["row"], some["probability"], color=colour, label=label)
    style.people_down(ax, shown)
    return style.finish(ax, from_zero=False, legend="above")
