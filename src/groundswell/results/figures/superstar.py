"""The superstar model against preferential attachment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from groundswell.results.figures import layout, style
from groundswell.results.figures.networks import draw_network
from groundswell.runtime.arrays import Flags, Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SUPERSTAR: dict[str, Any] = {"color": style.ORANGE, "label": "Superstar"}
_ATTACHMENT: dict[str, Any] = {"color": style.BLUE, "label": "Preferential attachment"}
_BELOW: dict[str, Any] = {"xytext": (0, -13), "textcoords": "offset points", "ha": "center"}
_MOST_NAMED = 12  # events; more names would overlap
_LONGEST_NAME = 24
_LAWS = ("superstar", "attachment")
_GROUP_WIDTH = 0.7  # of the events at one degree
_ERROR_TICKS = (0, 0.5, 1, 3, *(10**power for power in range(1, 7)))
_WILD_ERROR = 3  # beyond it, a linear axis would flatten all other errors
_BETWEEN_TREES = 1.15  # in widths of a tree
_MOST_NUMBERED = 25  # individuals, whose marks are then large enough for a number


def degrees(ax: Axes | None, observed: pl.DataFrame, tails: pl.DataFrame, n: int) -> Axes:
    """`observed` has the share at each degree, and `tails` each law's share from there on."""
    ax = style.begin(ax, "Degree (superstar left out)", "Share with at least this degree", log="xy")
    at_least = observed.select("degree", pl.col("observed").cum_sum(reverse=True))
    style.dots(ax, at_least, "degree", "observed", size=3)
    across = tails["degree"].to_numpy()
    ax.plot(across, tails["superstar"].to_numpy(), "-", **_SUPERSTAR)
    ax.plot(across, tails["attachment"].to_numpy(), "--", **_ATTACHMENT)
    ax.set_ylim(0.2 / n, 1.5)
    return style.finish(ax)


def errors(ax: Axes | None, frame: pl.DataFrame) -> Axes:
    ax = style.begin(ax, "Degree", "Relative error of the predicted share")
    at = frame["degree"].to_numpy()
    finite = frame.select(pl.col("superstar", "attachment").replace(np.inf, 0))
    ax.bar(at - 0.19, finite["superstar"].to_numpy(), 0.36, **_SUPERSTAR)
    ax.bar(at + 0.19, finite["attachment"].to_numpy(), 0.36, **_ATTACHMENT)
    return style.finish(ax, whole="x", legend="above")


def graph(ax: Axes | None, links: Ints) -> Axes:
    """A tree whose first node is the superstar. Each other node links to an earlier one."""
    positions = layout.forest_layout(links)
    edges = np.column_stack([np.arange(len(links)), links])[1:]
    ax = draw_network(ax, positions, edges, np.where(links == 0, style.AMBER, style.BLUE))
    x, y = positions[0]
    ax.plot(x, y, "*", color=style.ORANGE, markersize=17, markeredgecolor="white", zorder=3)
    key = {"Superstar": style.ORANGE, "Its neighbours": style.AMBER, "Others": style.BLUE}
    style.colour_key(ax, key, **style.ABOVE)
    return ax


def largest_degrees(ax: Axes | None, events: pl.DataFrame) -> Axes:
    ax = style.begin(ax, "People in the giant component, n", "Largest degree", log="xy")
    sizes = events["n"].to_numpy()
    ends = np.array([sizes.min() / 2, sizes.max() * 2])
    ax.plot(ends, ends, ":", color=style.GREY, label="n: a star")
    ax.plot(ends, np.sqrt(ends), "--", color=style.BLUE, label="√n: preferential attachment")
    ax.plot(sizes, events["degree"].to_numpy(), "o", color=style.ORANGE)
    if events.height <= _MOST_NAMED:
        for name, n, degree in events.select("event", "n", "degree").iter_rows():
            ax.annotate(style.literal(name[:_LONGEST_NAME]), (n, degree), fontsize=8.5, **_BELOW)
    return style.finish(ax)


def population(ax: Axes | None, growth: pl.DataFrame) -> Axes:
    """`growth` has `time`, the `size` by then, and the `expected` size."""
    ax = style.begin(ax, "Time", "Individuals", log="y")
    style.curve(ax, growth, "time", "size", "This population")
    style.curve(ax, growth, "time", "expected", "Expected", style.GREY, linestyle="--")
    return style.finish(ax)


def errors_by_event(ax: Axes | None, frame: pl.DataFrame) -> Axes:
    """`frame` has `event`, `degree`, and the relative errors of `superstar` and `attachment`."""
    ax = style.begin(ax, "Degree (each pair of marks is one event)", "Relative error of the share")
    events = frame["event"].n_unique()
    place = pl.col("event").rle_id() - (events - 1) / 2
    frame = frame.with_columns(at=pl.col("degree") + _GROUP_WIDTH * place / events)
    frame = frame.with_columns(pl.col("superstar", "attachment").replace(np.inf, None))
    at, superstar, attachment = (frame[name].to_numpy() for name in ("at", *_LAWS))
    size = 6 if events <= _MOST_NAMED else 3
    ax.vlines(at, superstar, attachment, color=style.PALE, linewidth=1)
    ax.plot(at, superstar, "o", markersize=size, clip_on=False, **_SUPERSTAR)
    ax.plot(at, attachment, "s", markersize=size, fillstyle="none", clip_on=False, **_ATTACHMENT)
    if np.nanmax([*superstar, *attachment], initial=0) > _WILD_ERROR:
        ax.set_yscale("symlog", linthresh=1)
        top = ax.get_ylim()[1]
        ax.set_yticks([tick for tick in _ERROR_TICKS if tick <= top])
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter("{x:,.0%}")
    return style.finish(ax, whole="x", legend="above")


def surgery(ax: Axes | None, parents: Ints, is_red: Flags, size: int) -> Axes:
    """The family tree of the first individuals, and beside it the tree after surgery.

    `parents` count from 0, and the first individual's is -1.
    """
    n = len(parents)
    moved = np.append(-1, np.where(is_red, 0, parents + 1))
    before = layout.family_layout(parents)
    after = layout.family_layout(moved)
    row = 1 / max(-before[:, 1].min(), -after[:, 1].min(), 1)
    ax = style.begin(ax)
    ax.set_axis_off()
    _family(ax, before * [1, row], parents, is_red, np.ones(n, bool))
    is_individual = np.arange(n + 1) > 0
    after = after * [1, row] + [_BETWEEN_TREES, 0]
    _family(ax, after, moved, np.append(False, is_red), is_individual)
    ax.plot(*after[0], "*", color=style.AMBER, markersize=19, label="Superstar", zorder=3)
    first = "The family tree" if n == size else f"The first {n} of {size:,}"
    for centre, title in ((0.5, first), (0.5 + _BETWEEN_TREES, "After surgery")):
        ax.text(centre, 0.12, title, ha="center", fontsize=11, color=style.INK)
    ax.set_ylim(-1.07, 0.22)
    handles, labels = ax.get_legend_handles_labels()
    key = dict(zip(labels, handles, strict=True))
    where: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 4}
    ax.legend(key.values(), key, frameon=False, fontsize=9, columnspacing=1, **where)
    return ax


def _family(ax: Axes, positions: Floats, links: Ints, is_red: Flags, is_individual: Flags) -> None:
    from matplotlib.collections import LineCollection

    has_parent = links >= 0
    segments: Any = np.stack([positions, positions[links]], axis=1)
    kept = LineCollection(segments[has_parent & ~is_red], colors=style.MUTED, linewidths=0.9)
    look: dict[str, Any] = {"colors": style.ORANGE, "linewidths": 0.9, "linestyles": "--"}
    ax.add_collection(kept)
    ax.add_collection(LineCollection(segments[has_parent & is_red], label="Moved edge", **look))
    is_numbered = len(links) <= _MOST_NUMBERED
    size = 10.5 if is_numbered else max(3, 60 / np.sqrt(len(links)) - 3)
    for wanted, marker, colour, label in (
        (is_red, "s", style.ORANGE, "Red"),
        (~is_red, "o", style.BLUE, "Blue"),
    ):
        points = positions[wanted & is_individual]
        ax.plot(*points.T, marker, color=colour, markersize=size, label=label, clip_on=False)
    for number, point in enumerate(positions[is_individual] if is_numbered else (), start=1):
        ax.annotate(str(number), point, ha="center", va="center", color="white", fontsize=6.5)
