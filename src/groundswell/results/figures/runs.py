"""Single runs, ensembles, sweeps and the well-mixed equations."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import cycle, product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from groundswell.results.estimates import Z
from groundswell.results.figures import style
from groundswell.results.figures.networks import draw_network
from groundswell.results.words.numbers import figure
from groundswell.results.words.times import axis_label
from groundswell.runtime.arrays import Floats, Ints
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PANELS = 12  # that fit on a page
MOST_ROWS = 200  # of a strip, which has no more pixels
MOST_COLUMNS = 1000
_MOST_NAMED = 12  # nodes; more would be too small to hold their names
_LONGEST_NAME = 2
_PANELS_A_ROW = 4
_MOST_RULED = 60  # rows or columns of a strip that can have lines between them
_RARE = 0.02  # a share this near to none or all is given with a decimal
_BARS = 50  # of a histogram
_MOST_MISSING = 20  # neighbours; nodes that need more share the last bar


class States(NamedTuple):
    """What a figure needs to know about a model."""

    names: Sequence[str]
    active: Sequence[str]
    in_rounds: bool
    label: str = ""  # of the axis of time, if it is no plain one

    @property
    def colours(self) -> dict[str, str]:
        return style.state_colours(self.names, self.active)

    @property
    def unit(self) -> str:
        return "Round" if self.in_rounds else "Time"

    def moment(self, time: float) -> str:
        return f"{self.unit.lower()} {time:.6g}"


class Drawing(NamedTuple):
    """A small network, laid out."""

    ids: pl.Series
    positions: Floats
    edges: Ints


def counts(ax: Axes | None, frame: pl.DataFrame, states: States) -> Axes:
    """`frame` has `time` and a column for each state."""
    lines = {state: frame.select("time", median=state) for state in states.names}
    return _by_state(ax, lines, states, drawstyle="steps-post")


def bands(ax: Axes | None, frame: pl.DataFrame, states: States, chance: float | None) -> Axes:
    """With the `chance` of an outbreak, `frame` holds the curves given one."""
    ax = _by_state(ax, {state: frame.filter(state=state) for state in states.names}, states)
    if chance is not None:
        ax.set_ylabel(f"Nodes, given an outbreak\n({_of_runs(chance)})")
    return ax


def _of_runs(chance: float) -> str:
    decimals = 0 if _RARE < chance < 1 - _RARE else 1
    return f"{chance:.{decimals}%} of runs"


def _by_state(
    ax: Axes | None, lines: Mapping[str, pl.DataFrame], states: States, **look: Any
) -> Axes:
    ax = style.begin(ax, states.label or states.unit, "Nodes")
    for state, frame in lines.items():
        marker = "o" if frame.height == 1 else None
        style.curve(
            ax, frame, "time", "median", state, states.colours[state], marker=marker, **look
        )
    return style.finish(
        ax, whole="xy" if states.in_rounds and not states.label else "y", legend="above"
    )


def arrivals(ax: Axes | None, clock: Clock, times: Floats) -> Axes:
    ax = style.begin(ax, axis_label(clock), "Nodes that can be reached")
    frame = pl.DataFrame({"time": clock.for_people(times), "nodes": np.arange(len(times)) + 1})
    style.curve(ax, frame, "time", "nodes", drawstyle="steps-post")
    return style.finish(ax, whole="y")


def well_mixed(ax: Axes | None, frame: pl.DataFrame, states: States, in_shares: bool) -> Axes:
    ax = style.begin(ax, "Time", "Share" if in_shares else "People")
    for state, colour in states.colours.items():
        style.curve(ax, frame, "time", state, state, colour)
    return style.finish(ax, legend="above")


def _coloured(ax: Axes | None, drawing: Drawing, by_node: Ints, states: States) -> Axes:
    colours = np.array(list(states.colours.values()))[by_node]
    are_short = all(len(str(node)) <= _LONGEST_NAME for node in drawing.ids)
    names = drawing.ids if are_short and len(drawing.ids) <= _MOST_NAMED else ()
    return draw_network(ax, drawing.positions, drawing.edges, colours, names)


def network(ax: Axes | None, drawing: Drawing, by_node: Ints, states: States) -> Axes:
    ax = _coloured(ax, drawing, by_node, states)
    style.colour_key(ax, states.colours, **style.ABOVE)
    return ax


def rounds(drawing: Drawing, by_moment: Mapping[float, Ints], states: States) -> Axes:
    """A panel for each moment, in a figure of its own. Gives the last panel."""
    from matplotlib import pyplot

    rows = math.ceil(len(by_moment) / _PANELS_A_ROW)
    columns = math.ceil(len(by_moment) / rows)
    whole = pyplot.figure(figsize=(2.6 * columns, 2.1 * rows + 0.4), layout="constrained")
    for panel, (time, by_node) in enumerate(by_moment.items(), start=1):
        ax = _coloured(whole.add_subplot(rows, columns, panel), drawing, by_node, states)
        ax.set_title(f"{states.unit} {time:.4g}", fontsize=11, color=style.INK)
    style.colour_key(whole, states.colours, loc="outside lower center")
    return ax


def strip(ax: Axes | None, places: Any, by_moment: Mapping[float, Ints], states: States) -> Axes:
    """`by_moment` holds the state at each of the `places` along a path."""
    from matplotlib.colors import ListedColormap

    moments = np.array(list(by_moment))
    cells = np.array(list(by_moment.values()))
    ax = style.begin(ax, "Position along the path", states.unit)
    ax.grid(False)
    look: dict[str, Any] = {"rasterized": True}
    if max(cells.shape) <= _MOST_RULED:
        look = {"edgecolors": "white", "linewidth": 0.6}
    if len(moments) == 1:  # a lone row has no neighbour to take its height from
        moments = moments + np.array([-0.5, 0.5])
        places = np.append(places, places[-1] + 1) - 0.5
    palette = ListedColormap(list(states.colours.values()))
    ax.pcolormesh(places, moments, cells, cmap=palette, vmin=-0.5, vmax=palette.N - 0.5, **look)
    ax.invert_yaxis()
    style.colour_key(ax, states.colours, **style.ABOVE)
    return style.finish(ax, whole="xy" if states.in_rounds else "x", from_zero=False)


def sizes(ax: Axes | None, by_run: Ints, mean: float, chance: float | None) -> Axes:
    """With the `chance` of an outbreak, `mean` is that of the outbreaks."""
    ax = style.begin(ax, "Size (nodes ever active)", "Share of runs")
    low = int(by_run.min())
    high = int(by_run.max())
    width = (high - low) // _BARS + 1
    runs, edges = np.histogram(by_run, np.arange(low, high + width + 1, width) - 0.5)
    ax.stairs(runs / len(by_run), edges, fill=True, color=style.BLUE)
    name = "Mean" if chance is None else f"Mean of the outbreaks ({_of_runs(chance)})"
    ax.axvline(mean, color=style.ORANGE, label=f"{name}, {figure(mean)}")
    return style.finish(ax, whole="x", legend="above")


def short_of_tipping(ax: Axes | None, missing: pl.Series) -> Axes:
    ax = style.begin(ax, "Further active neighbours needed", "Nodes")
    whole = missing.drop_nulls().ceil().clip(0, _MOST_MISSING).cast(pl.Int64)
    nodes = np.bincount(whole, minlength=2)
    ax.bar(np.arange(1, len(nodes)), nodes[1:], color=style.BLUE)
    return style.finish(ax, whole="xy")


def sweep(ax: Axes | None, frame: pl.DataFrame, varied: list[str]) -> Axes:
    """Mean size against the parameter that varies most, in a line for each of the others."""
    margin = Z * pl.col("stderr").fill_null(0)
    frame = frame.with_columns(low=pl.col("mean") - margin, high=pl.col("mean") + margin)
    complete = [frame[name] for name in varied if not frame[name].has_nulls()]
    numeric = [column for column in complete if column.dtype.is_numeric()]
    if not numeric:
        return _side_by_side(ax, frame, varied or ["model"])
    across = max(numeric, key=pl.Series.n_unique).name
    others = [name for name in varied if name != across]
    ax = style.begin(ax, across, "Mean size")
    lines = frame.partition_by(others) if others else [frame]
    looks = cycle(product(("-", "--", ":"), style.PALETTE))
    for line, (dashes, colour) in zip(lines, looks, strict=False):
        label = _label({name: line[name][0] for name in others}, ", ")
        points = line.sort(across)
        style.curve(ax, points, across, "mean", label, colour, marker="o", linestyle=dashes)
    return style.finish(ax)


def _side_by_side(ax: Axes | None, frame: pl.DataFrame, named_by: list[str]) -> Axes:
    ax = style.begin(ax, "", "Mean size")
    at = np.arange(frame.height)
    style.intervals(ax, at, frame, "mean")
    ax.set_xticks(at, [_label(row, "\n") for row in frame.select(named_by).to_dicts()])
    return style.finish(ax)


def _label(parameters: Mapping[str, Any], between: str) -> str:
    parts = [
        f"{name} = {value:.4g}" if isinstance(value, float) else value
        for name, value in parameters.items()
        if value is not None
    ]
    return between.join(parts)
