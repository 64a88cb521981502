"""Figures as files."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

from groundswell.hints import FilePath
from groundswell.results.figures.style import SIZE
from groundswell.tables.writing import replacing, suffix_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
_MARGIN = 0.015  # of the figure
_ROOM_FOR_A_TICK = 0.04  # likewise; the last one may only appear once the axes have moved
# Without a date or random ids in it, the same figure is the same file.
_UNDATED: dict[str, Any] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def new_axes() -> Axes:
    """Axes of their own, unknown to pyplot: they need no screen and are freed with their user."""
    from matplotlib.figure import Figure

    return Figure(figsize=SIZE, layout="constrained").add_subplot()


def rendered(ax: Axes, suffix: str) -> bytes:
    import matplotlib

    figure: Figure = ax.get_figure(root=True)  # type: ignore[assignment]
    content = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "groundswell"}):
        figure.savefig(content, format=suffix[1:], dpi=300, metadata=_UNDATED.get(suffix))
    return content.getvalue()


def for_a_page(ax: Axes) -> bytes:
    """An SVG in half the time: its text stays text, and lone axes are fitted in one pass."""
    import matplotlib

    figure: Figure = ax.get_figure(root=True)  # type: ignore[assignment]
    if figure.axes == [ax] and not figure.legends and ax.get_aspect() == "auto":
        figure.set_layout_engine(None)
        _fit(ax, figure)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        return rendered(ax, ".svg")


def _fit(ax: Axes, figure: Figure) -> None:
    """Leave room on each side for whatever sticks out there."""
    box = ax.get_tightbbox(for_layout_only=True)
    assert box is not None
    outer = box.transformed(figure.transFigure.inverted())
    inner = ax.get_position()
    left = inner.x0 - outer.x0 + _MARGIN
    bottom = inner.y0 - outer.y0 + _MARGIN
    right = 1 - max(outer.x1 - inner.x1 + _MARGIN, _ROOM_FOR_A_TICK)
    top = 1 - (outer.y1 - inner.y1) - _MARGIN
    ax.set_position((left, bottom, right - left, top - bottom))


def save_figure(ax: Axes, path: FilePath) -> None:
    """Write a figure fit for a paper: 300 dots an inch, or vectors with embedded fonts.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Any axes of the figure.
    path : str or path
        A file that ends in `.png`, `.svg` or `.pdf`.

    Examples
    --------
    >>> run = gs.simulate(gs.path_network(9), gs.Bilingual(5, 3, 1), seeds=[0])
    >>> gs.save_figure(run.plot_strip(), "strip.pdf")
    """
    content = rendered(ax, suffix_of(path, FIGURE_SUFFIXES))
    with replacing(path) as draft:
        draft.write_bytes(content)
