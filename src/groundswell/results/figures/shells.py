"""A network by its k-core shells, with the innermost in the middle."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from groundswell.results.figures import style
from groundswell.results.words.numbers import counted
from groundswell.runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_RINGS = 8  # more could not be labelled; neighbouring shells then share a ring
_MOST_EDGES = 1500  # more would hide the rings
_GAP = 0.035  # of a turn, left free at the top for the rings' labels
_FILLED = 0.72  # of a ring's width
_WITH_LEGEND = 2.15  # how far the axes reach to the right, in radii
_SMOOTHINGS = 30
_GOLDEN_RATIO = 0.618034
_LEAST_AREA = 14  # of a starter's mark, in square points
_MOST_AREA = 130


class Shells(NamedTuple):
    """The nodes that are drawn, which may be a sample."""

    cores: Ints
    sizes: Ints  # of the large cascade that each started, or 0
    edges: Ints
    everyone: Ints  # the core numbers of all nodes
    starters: int  # of large cascades, in all


def shells(ax: Axes | None, drawn: Shells) -> Axes:
    from matplotlib.collections import LineCollection
    from matplotlib.patches import Circle

    ax = style.begin(ax)
    bands = _bands(drawn.everyone)
    rings = np.array([_ring(core, bands) for core in drawn.cores], int)
    positions = _positions(rings, drawn.edges)
    for ring, band in reversed(list(enumerate(bands))):
        shade = "white" if ring % 2 else "#F1F3F5"
        ax.add_patch(Circle((0, 0), ring + 2, facecolor=shade, edgecolor=style.PALE, linewidth=0.5))
        label = str(band[0]) if len(band) == 1 else f"{band[0]}–{band[-1]}"
        ax.text(0, ring + 1.45, label, ha="center", va="center", fontsize=7.5, zorder=4)
    segments: Any = positions[drawn.edges[:: len(drawn.edges) // _MOST_EDGES + 1]]
    ax.add_collection(LineCollection(segments, colors=style.GREY, linewidths=0.25, alpha=0.2))
    others = positions[drawn.sizes == 0]
    area = min(30, max(1.5, 2500 / len(positions)))
    who = "Others" if drawn.starters else "People"
    label = _label(who, len(others), len(drawn.everyone) - drawn.starters)
    x, y = others.T
    ax.scatter(x, y, area, color=style.BLUE, alpha=0.55, linewidths=0, label=label)
    if drawn.starters:
        _starters(ax, positions, drawn)
    reach = len(bands) + 1.1
    ax.set(xlim=(-reach, _WITH_LEGEND * reach), ylim=(-reach, reach), aspect="equal")
    ax.set_axis_off()
    ax.legend(
        title="Rings: core number",
        loc="center right",
        borderaxespad=0,
        frameon=False,
        fontsize=8.5,
        title_fontsize=9.5,
        alignment="left",
        labelspacing=1,
    )
    return ax


def _starters(ax: Axes, positions: Floats, drawn: Shells) -> None:
    largest_first = np.argsort(-drawn.sizes)[: np.count_nonzero(drawn.sizes)]
    sizes = drawn.sizes[largest_first]
    areas = np.maximum(_LEAST_AREA, _MOST_AREA * sizes / sizes[0])
    label = _label("Starters of large\ncascades", len(sizes), drawn.starters, "the largest ")
    look: dict[str, Any] = {"color": style.ORANGE, "edgecolors": "white", "linewidths": 0.5}
    label += f"\nArea by size, up to\n{counted(sizes[0], 'person', 'people')}"
    x, y = positions[largest_first].T
    ax.scatter(x, y, areas, marker="D", zorder=3, label=label, **look)


def _label(who: str, drawn: int, total: int, which: str = "a sample of ") -> str:
    return f"{who} ({total:,})" if drawn == total else f"{who}\n({which}{drawn:,}\nof {total:,})"


def _bands(cores: Ints) -> list[Ints]:
    """The core numbers in each ring, from the middle outwards. Outer rings, being full, get few."""
    present = np.unique(cores)
    if len(present) <= _MOST_RINGS:
        return list(present[::-1, None])
    steps = np.geomspace(1, len(present) - _MOST_RINGS + 1, _MOST_RINGS, endpoint=False)
    cuts = steps.astype(int) - 1 + np.arange(_MOST_RINGS)
    return np.split(present, cuts[1:])[::-1]


def _ring(core: int, bands: list[Ints]) -> int:
    return next(ring for ring, band in enumerate(bands) if core >= band[0])


def _positions(rings: Ints, edges: Ints) -> Floats:
    """Evenly around each ring, in an order that puts neighbours on the same side."""
    turns = np.random.default_rng(0).random(len(rings))
    for _ in range(_SMOOTHINGS):
        directions = np.exp(2j * np.pi * turns)
        pulls = directions.copy()
        np.add.at(pulls, edges, directions[edges[:, ::-1]])
        frame = pl.DataFrame({"ring": rings, "turn": np.angle(pulls) % (2 * np.pi)})
        place = (pl.col("turn").rank("ordinal") - 0.5) / pl.len()
        turns = frame.select(place.over("ring")).to_series().to_numpy()
    angles = 2 * np.pi * (_GAP + (1 - 2 * _GAP) * turns)
    depth = np.arange(len(rings)) * _GOLDEN_RATIO % 1
    # The innermost is a disc and not a ring.
    radii = np.where(rings == 0, 1.85 * np.sqrt(depth), rings + 1.5 + _FILLED * (depth - 0.5))
    return np.column_stack([radii * np.sin(angles), radii * np.cos(angles)])
