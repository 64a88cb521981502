"""The player: a small network whole, or else the largest trees, with a slider for time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.errors import InputError
from groundswell.hints import FilePath
from groundswell.results.figures import layout
from groundswell.results.figures.runs import Drawing
from groundswell.results.pages import framed, render
from groundswell.results.words.numbers import counted
from groundswell.runtime.arrays import Floats, Ints
from groundswell.tables.writing import suffix_of, write_text

_MOST_MOMENTS = 150  # stops of the slider
_MOST_CHANGES = 60_000  # more would make the page heavy and the slider slow
_LONGEST_ID = 80
_SCALE = 1000  # of the picture, in its own units
_MARGIN = 30


class Changes(NamedTuple):
    """Which dot took which state when."""

    dot: Ints
    time: Floats
    state: Ints


class Scene(NamedTuple):
    """What could be drawn. A dot is a node, or an event if a node can be in several trees."""

    times: Floats  # when each joined: infinite for never, and minus infinity for an implied root
    links: Ints  # the dot that each came from, or -1
    changes: Changes
    drawing: Drawing | None  # of the whole network, whose nodes the dots must then be
    # For some of the dots: `node`, and how many of its `neighbours` had joined `before` it
    details: Callable[[Ints], pl.DataFrame]


@dataclass(frozen=True, repr=False)
class Player:
    """An animation with a time slider. It shows itself in a notebook.

    Attributes
    ----------
    fragment : str
        The HTML to embed in another page.
    caption : str
        What is shown, and what is left out.

    Examples
    --------
    >>> gs.simulate(gs.path_network(4), gs.SI(1), seeds=[0]).player()
    <Player: The whole network.>
    """

    fragment: str
    caption: str

    @property
    def html(self) -> str:
        """A page of its own."""
        values = {"fragment": self.fragment, "caption": self.caption}
        return render("groundswell.results", "player_page.html", **values)

    def save(self, path: FilePath) -> None:
        """Write the page. It works offline and makes no request.

        Parameters
        ----------
        path : str or path
            A file that ends in `.html`.
        """
        suffix_of(path, (".html",))
        write_text(path, self.html)

    def _repr_html_(self) -> str:
        return framed(self.html, "Watch it spread")

    def __repr__(self) -> str:
        return f"<Player: {self.caption}>"


class _View(NamedTuple):
    shown: Ints  # dots
    positions: Floats
    edges: Ints  # between places in `shown`
    caption: str


def player(scene: Scene, colours: Mapping[str, str], moment: Callable[[float], str]) -> Player:
    """`colours` go by state, and `moment` puts a time into words."""
    view = _trees(scene) if scene.drawing is None else _whole(scene.drawing)
    places = _places(view.shown, len(scene.times))
    moves, moments = _moves(scene.changes._replace(dot=places[scene.changes.dot]))
    details = scene.details(view.shown).with_columns(time=scene.times[view.shown])
    script = {
        "edges": view.edges.tolist(),
        "changes": moves.rows(),
        "moments": [moment(time) for time in moments],
        "colours": list(colours.values()),
        "notes": [_note(moment=moment, **dot) for dot in details.iter_rows(named=True)],
    }
    xy = (view.positions * _SCALE).round(1)
    box = (*xy.min(axis=0) - _MARGIN, *np.ptp(xy, axis=0) + 2 * _MARGIN)
    fragment = render(
        "groundswell.results",
        "player.html",
        scene=script,
        box=" ".join(f"{number:.0f}" for number in box),
        caption=view.caption,
        xy=xy.tolist(),
        radii=_radii(view).round(1).tolist(),
        states=list(colours),
    )
    return Player(fragment, view.caption)


def _whole(drawing: Drawing) -> _View:
    everyone = np.arange(len(drawing.ids))
    return _View(everyone, drawing.positions, drawing.edges, "The whole network.")


def _trees(scene: Scene) -> _View:
    shown = layout.largest_trees(scene.links, _turns(scene.links, scene.times))
    if not len(shown):
        raise InputError("Nothing spread, so there is nothing to show.")
    links = _places(shown, len(scene.times))[scene.links[shown]]
    edges = np.column_stack([np.arange(len(shown)), links])[links >= 0]
    trees = int((links < 0).sum())
    caption = f"The {counted(trees, 'largest cascade')}, each around its starter."
    is_event = np.isfinite(scene.times)
    drawn = int(is_event[shown].sum())
    if drawn < is_event.sum():
        caption += (
            f" Shown are {drawn:,} of {is_event.sum():,} events; smaller cascades, the later part "
            "of very large ones, and people who never joined are left out."
        )
    return _View(shown, layout.forest_layout(links), edges, caption)


def _turns(links: Ints, times: Floats) -> Floats:
    """The order in time, but with each dot after the one that it links to, even a later one."""
    linked = np.flatnonzero(links >= 0)
    if (times[links[linked]] < times[linked]).all():
        return times
    above = links.copy()
    latest = times.copy()
    depth = (links >= 0).astype(np.int64)
    while len(linked):  # each round doubles the distance climbed
        latest[linked] = np.maximum(latest[linked], latest[above[linked]])
        depth[linked] += depth[above[linked]]
        above[linked] = above[above[linked]]
        linked = linked[above[linked] >= 0]
    turns = np.argsort(np.lexsort((depth, latest))).astype(float)
    return np.where(times == np.inf, np.inf, turns)


def _places(shown: Ints, n_dots: int) -> Ints:
    """Each dot's place among those shown, or -1. A link of -1 stays so."""
    places = np.full(n_dots + 1, -1)
    places[shown] = np.arange(len(shown))
    return places


def _radii(view: _View) -> Floats:
    usual = np.clip(130 / np.sqrt(len(view.shown)), 4, 20)
    degrees = np.bincount(view.edges.ravel(), minlength=len(view.shown))
    return np.asarray(usual * (1 + np.log1p(degrees / max(degrees.mean(), 1)) / 4))


def _moves(changes: Changes) -> tuple[pl.DataFrame, Floats]:
    """The changes by stop of the slider, which moves slowly where much happens, and the stops."""
    frame = pl.DataFrame(changes._asdict()).filter(pl.col("dot") >= 0)
    times = frame["time"].to_numpy()
    moments = np.unique(times[np.isfinite(times)])
    if not len(moments):
        moments = np.zeros(1)
    stops = min(len(moments), _MOST_MOMENTS)
    while True:
        chosen = moments[np.linspace(0, len(moments) - 1, stops).round().astype(int)]
        moves = frame.with_columns(time=np.searchsorted(chosen, times))
        moves = moves.unique(["dot", "time"], keep="last", maintain_order=True)
        if moves.height <= _MOST_CHANGES:
            return moves, chosen
        stops //= 2


def _note(
    node: object, time: float, neighbours: int, before: int, moment: Callable[[float], str]
) -> str:
    if time == np.inf:
        when = "never joined"
    elif time == -np.inf:
        when = "the source"
    else:
        when = f"joined at {moment(time)}"
    who = "Someone unknown" if node is None else str(node)[:_LONGEST_ID]
    note = f"{who}: {when}"
    if neighbours:
        note += f"; {before:,} of {counted(neighbours, 'neighbour')} had joined"
    return note
