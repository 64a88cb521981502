"""Why it spread."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.results.estimates import Z
from groundswell.results.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def placebos(ax: Axes | None, frame: pl.DataFrame) -> Axes:
    ax = style.begin(ax, "Times shuffled among adopters of", "Gain in the fit to everyone")
    ax.axhline(frame["gain"][0], color=style.ORANGE, linewidth=1.8, label="The real log")
    shuffled = frame.slice(1)
    style.intervals(ax, range(shuffled.height), shuffled, "gain", "Placebos, and 95% of them")
    ax.set_xticks(range(shuffled.height), shuffled["log"].to_list())
    ax.set_xlim(-0.5, shuffled.height - 0.5)
    ax.update_datalim([(0, 0)])
    ax.autoscale(axis="y")
    return style.finish(ax, from_zero=False, legend="above")


def gains(ax: Axes | None, frame: pl.DataFrame, verdict: str) -> Axes:
    """How much better each peer term predicts held-out people than none does."""
    ax = style.begin(ax, "Peer mechanism", "Gain in held-out log-likelihood")
    margin = Z * pl.col("stderr")
    peers = frame.slice(1).with_columns(low=pl.col("gain") - margin, high=pl.col("gain") + margin)
    ax.axhline(0, color=style.GREY, linestyle="--", linewidth=1, label="No peer term")
    for at, row in enumerate(peers.iter_slices(1)):
        if row["mechanism"].item() == verdict:
            style.intervals(ax, [at], row, "gain", "The verdict", style.ORANGE)
        else:
            style.intervals(ax, [at], row, "gain")
    ax.set_xticks(range(peers.height), peers["mechanism"].to_list())
    ax.set_xlim(-0.5, peers.height - 0.5)
    return style.finish(ax, from_zero=False, legend="above")
