"""The one figure style, and the few marks that all figures are made of."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import polars as pl

from groundswell.results.words.times import axis_label
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which stays distinct with every common kind of colour blindness.
BLUE = "#0072B2"
ORANGE = "#D55E00"
GREEN = "#009E73"
PINK = "#CC79A7"
AMBER = "#E69F00"
SKY = "#56B4E9"
PALETTE = (BLUE, ORANGE, GREEN, PINK, AMBER, SKY)
WARM_FIRST = (ORANGE, BLUE, GREEN, PINK, AMBER, SKY)

INK = "#222222"
GREY = "#767676"
MUTED = "#A9AEB5"
PALE = "#D5D8DC"

SIZE = (5.2, 3.5)  # inches: one column of a paper
ABOVE: dict[str, Any] = {  # a legend in one row, clear of the data
    "loc": "lower left",
    "bbox_to_anchor": (0, 1),
    "borderaxespad": 0.2,
    "columnspacing": 1.1,
    "handlelength": 1.4,
    "handletextpad": 0.5,
}
_LONGEST_LABEL = 24  # characters
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")  # which an SVG file cannot hold
_SHORT_LOG_AXIS = 100  # the ratio of its ends, below which it has hardly any powers of ten
_MOST_POINTS = 1000  # of one line; more would only swell the file
_DATE_FORMATS: dict[str, Any] = {  # by level, from years down to seconds
    "formats": ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"],
    "zero_formats": ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"],
    "offset_formats": ["", "%Y", "%Y", "%Y", "%d %b %Y", "%d %b %Y, %H:%M"],
}


def begin(ax: Axes | None, x: str = "", y: str = "", *, log: str = "") -> Axes:
    """Styled and labelled axes. `log` names the logarithmic axes: "x", "y" or "xy"."""
    from matplotlib.ticker import FuncFormatter, NullFormatter

    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=SIZE, layout="constrained")
    ax.set_xlabel(literal(x), color=INK, fontsize=11)
    ax.set_ylabel(literal(y), color=INK, fontsize=11)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(which="both", color=GREY, labelcolor=INK, labelsize=10)
    ax.grid(axis="y", color=PALE, linewidth=0.5)
    ax.set_axisbelow(True)
    if "x" in log:
        ax.set_xscale("log")
    if "y" in log:
        ax.set_yscale("log")
    for axis in _named_axes(ax, log):
        axis.set_major_formatter(FuncFormatter(_plain_tick))
        axis.set_minor_formatter(NullFormatter())
    return ax


def begin_in_time(ax: Axes | None, clock: Clock, y: str, remark: str = "") -> Axes:
    """With time across, in its unit. Whole times, such as years, get no ticks between them."""
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

    ax = begin(ax, axis_label(clock) + remark, y)
    if clock.dtype == pl.Int64 and not clock.in_seconds:
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:.12g}"))
    return ax


def _named_axes(ax: Axes, names: str) -> list[Any]:
    return [ax.xaxis if name == "x" else ax.yaxis for name in names]


def _plain_tick(value: float, _position: int) -> str:
    return f"{value:,.0f}" if value >= 1 else f"{value:g}"


def finish(ax: Axes, *, whole: str = "", from_zero: bool = True, legend: Any = "best") -> Axes:
    """Add the legend. `whole` names the axes that show whole numbers."""
    from matplotlib.ticker import LogLocator, MaxNLocator, StrMethodFormatter

    for axis in (ax.xaxis, ax.yaxis):
        low, high = axis.get_view_interval()
        if axis.get_scale() == "log" and high < _SHORT_LOG_AXIS * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    for axis in _named_axes(ax, whole):
        locator = MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        axis.set_major_locator(locator)
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    if from_zero and ax.get_yscale() == "linear":
        ax.set_ylim(bottom=0)
    handles, _ = ax.get_legend_handles_labels()
    if handles and legend == "above":
        ax.legend(frameon=False, fontsize=9.5, ncols=min(len(handles), 5), **ABOVE)
    elif handles:
        ax.legend(fontsize=9.5, loc=legend, framealpha=0.85, edgecolor="none")
    return ax


def reworded(ax: Axes, reword: Callable[[str], str]) -> Axes:
    """With other words on its upright axis."""
    ax.yaxis.label.set_text(reword(ax.get_ylabel()))
    return ax


def say_instead(ax: Axes, text: str) -> Axes:
    """Where there is nothing to draw."""
    ax.text(0.5, 0.5, text, ha="center", color=GREY, transform=ax.transAxes)
    ax.tick_params(which="both", length=0, labelbottom=False, labelleft=False)
    ax.grid(visible=False)
    return ax


def people_down(ax: Axes, frame: pl.DataFrame) -> None:
    """Label the rows from the top down, by `name` where there is one and else by `node`."""
    labels = [str(row.get("name") or row["node"]) for row in frame.rows(named=True)]
    ax.set_yticks(range(frame.height), [literal(label[:_LONGEST_LABEL]) for label in labels])
    ax.set_ylim(frame.height - 0.4, -0.6)
    ax.grid(visible=False)
    ax.grid(axis="x", color=PALE, linewidth=0.5)


def colour_key(holder: Any, colours: Mapping[str, str], **where: Any) -> None:
    """A legend of named colours, on axes or on a whole figure."""
    from matplotlib.patches import Patch

    patches = [Patch(color=colour, label=literal(name)) for name, colour in colours.items()]
    holder.legend(handles=patches, ncols=min(len(patches), 6), frameon=False, fontsize=9.5, **where)


def state_colours(states: Sequence[str], active: Sequence[str]) -> dict[str, str]:
    """Grey for the first state, and the warmest colour for that of the seeds."""
    coloured = dict.fromkeys([*active, *states[1:]])
    chosen = dict(zip(coloured, cycle(WARM_FIRST)))
    return {state: chosen.get(state, MUTED) for state in states}


def literal(text: object) -> str:
    """Text that Matplotlib shows as it is: `$` starts no formula and `_` hides no legend entry."""
    shown = _CONTROLS.sub(" ", str(text)).replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def curve(
    ax: Axes,
    frame: pl.DataFrame,
    x: str,
    y: str,
    label: object = "",
    colour: str = BLUE,
    **look: Any,
) -> None:
    """A line through `frame`, inside a band if the frame has `low` and `high`."""
    if frame.height > _MOST_POINTS:
        thinned = frame.gather_every(frame.height // _MOST_POINTS + 1)
        frame = pl.concat([thinned, frame.tail(1)])
    across = frame[x].to_numpy()
    if {"low", "high"} <= set(frame.columns):
        low = frame["low"].to_numpy()
        high = frame["high"].to_numpy()
        step: Any = "post" if look.get("drawstyle") else None
        ax.fill_between(across, low, high, color=colour, alpha=0.18, linewidth=0, step=step)
    look = {"linewidth": 1.8, "markersize": 4} | look
    ax.plot(across, frame[y].to_numpy(), color=colour, label=literal(label), **look)
    if frame[x].dtype.is_temporal():
        _label_dates(ax)


def dots(ax: Axes, frame: pl.DataFrame, x: str, y: str, size: float) -> None:
    """What was observed."""
    curve(ax, frame, x, y, "Observed", INK, marker="o", linestyle="", markersize=size)


def _label_dates(ax: Axes) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    formatter = ConciseDateFormatter(locator, **_DATE_FORMATS)  # type: ignore[no-untyped-call]
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(formatter)


def intervals(
    ax: Axes, at: Any, frame: pl.DataFrame, y: str, label: str = "", colour: str = BLUE
) -> None:
    """Points with whiskers from `low` to `high`."""
    ax.vlines(at, frame["low"].to_numpy(), frame["high"].to_numpy(), color=colour, linewidth=1.6)
    ax.plot(at, frame[y].to_numpy(), "o", color=colour, label=literal(label), markersize=5.5)
