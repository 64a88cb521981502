"""Activation thresholds and bursts, beside what shuffled times give."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.results.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def histogram(ax: Axes | None, null: pl.DataFrame) -> Axes:
    ax = style.begin(ax, "Share of neighbours already active at adoption", "Share of adopters")
    at = null["threshold"].to_numpy()
    ax.bar(at, null["observed"].to_numpy(), 0.085, color=style.SKY, label="Observed")
    style.intervals(ax, at, null, "shuffled", "Times shuffled", style.INK)
    return style.finish(ax, legend="above")


def bursts(ax: Axes | None, groups: pl.DataFrame) -> Axes:
    ax = style.begin(ax, "Threshold at adoption (and adoptions)", "Mean burstiness")
    at = np.arange(groups.height)
    style.intervals(ax, at, groups, "burstiness", "Observed")
    shuffled = groups["shuffled"].to_numpy()
    ax.plot(at + 0.12, shuffled, "s", color=style.GREY, label="Times shuffled", markersize=5)
    sizes = groups.select("threshold", "adopters").iter_rows()
    ax.set_xticks(at, [f"{name}\n({count:,})" for name, count in sizes])
    ax.set(xlim=(-0.5, groups.height - 0.5), ylim=(0, 1.03))
    return style.finish(ax, legend="above")
