"""The player: a small network whole, or else the largest trees, at any moment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from groundswell import __version__
from groundswell.hints import FilePath
from groundswell.results.pages import framed, render
from groundswell.results.scenes import Changes, Scene, View, places_of, view_of
from groundswell.results.words import player as words
from groundswell.runtime.arrays import Floats, Ints
from groundswell.tables.writing import suffix_of, write_text

_MOST_STOPS = 160  # of the slider
_LONGEST_ID = 200  # characters
_SCALE = 1000  # of the picture, in its own units


class Legend(NamedTuple):
    colours: Mapping[str, str]  # by state
    moment: Callable[[float], str]  # puts a time into words
    links: words.Links
    has_dated_edges: bool
    remark: str = ""  # opens the caption


@dataclass(frozen=True, repr=False)
class Player:
    """An animation to step through, search and question. It shows itself in a notebook.

    Attributes
    ----------
    fragment : str
        The HTML to embed in another page, with its caption.
    caption : str
        What is shown, and what is left out.
    facts : dict of str to str
        What was run or read, for the head of its own page.

    Examples
    --------
    >>> gs.simulate(gs.path_network(4), gs.SI(1), seeds=[0]).player()
    <Player: The whole network of 4 people is drawn. An arrow shows from whom someone first got it.>
    """

    fragment: str
    caption: str
    facts: Mapping[str, str] = field(default_factory=dict)

    @property
    def html(self) -> str:
        """A page of its own."""
        return render("groundswell.results", "player_page.html", player=self, version=__version__)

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


def player(scene: Scene, legend: Legend, facts: Mapping[str, str]) -> Player:
    view = view_of(scene)
    stops = _stops(scene.changes.time)
    content = {
        "states": list(legend.colours),
        "colours": list(legend.colours.values()),
        "times": (stops - stops[0]).tolist(),
        "moments": [legend.moment(time) for time in stops],
        "counts": scene.counts(stops).tolist(),
        "points": (view.positions * _SCALE).round(1).tolist(),
        "edges": view.edges.tolist(),
        "people": _people(scene, view.listed, stops, legend),
        "isInferred": legend.links == "inferred",
        "parentWord": words.PARENT[legend.links],
        "noParentWord": words.NO_PARENT[legend.links],
        "childrenWord": words.CHILDREN[legend.links],
    }
    caption = _caption(scene, view, legend)
    fragment = render("groundswell.results", "player.html", scene=content, caption=caption)
    return Player(fragment, caption, facts)


def _caption(scene: Scene, view: View, legend: Legend) -> str:
    if view.coverage is None:
        drawn = words.whole(len(view.listed), legend.has_dated_edges)
    else:
        drawn = words.trees(view.coverage, scene.never)
    return f"{legend.remark} {drawn} {words.ARROWS[legend.links]}".strip()


def _stops(times: Floats) -> Floats:
    """Times of changes, from the first to the last: half spread by change, and half by time."""
    moments = np.unique(times[np.isfinite(times)])
    if len(moments) <= _MOST_STOPS:
        return moments if len(moments) else np.zeros(1)
    by_change = np.linspace(0, len(moments) - 1, _MOST_STOPS // 2).round().astype(int)
    even_times = np.linspace(moments[0], moments[-1], _MOST_STOPS // 2)
    by_time = np.searchsorted(moments, even_times, "right") - 1
    # With the change after a lull too, the curve stays flat for as long as the lull lasts.
    after_lulls = by_time[:-1][np.diff(by_time) == 0] + 1
    return moments.take(np.unique(np.concatenate([by_change, by_time, after_lulls])))


def _people(scene: Scene, listed: Ints, stops: Floats, legend: Legend) -> dict[str, Any]:
    """A list for each fact about the dots, which is far smaller as JSON than an object a dot."""
    places = places_of(listed, len(scene.times))
    times = scene.times[listed]
    text = pl.col("node", "name", "item").cast(pl.String).str.head(_LONGEST_ID)
    details = scene.details(listed).with_columns(text)
    known, position = np.unique(times, return_inverse=True)
    in_words = [legend.moment(time) if np.isfinite(time) else None for time in known]
    return {
        **{column.name: column.to_list() for column in details if column.count()},
        "turn": np.argsort(times, kind="stable").tolist(),
        "passed": np.bincount(scene.links + 1, minlength=len(places))[listed + 1].tolist(),
        "parent": places[scene.links[listed]].tolist(),
        "stop": np.searchsorted(stops, times).tolist(),  # past the last one for never
        "time": [in_words[at] for at in position],
        "history": _histories(scene.changes, places, stops, len(listed)),
    }


def _histories(changes: Changes, places: Ints, stops: Floats, size: int) -> list[list[int]]:
    """For each listed dot: a stop, the state that it has from then on, the next stop, and so on."""
    is_listed = places[changes.dot] >= 0
    moves = pl.DataFrame(
        {
            "dot": places[changes.dot[is_listed]],
            "stop": np.searchsorted(stops, changes.time[is_listed]),
            "state": changes.state[is_listed].astype(np.int64),
        }
    )
    moves = moves.unique(["dot", "stop"], keep="last").sort("dot", "stop")
    moves = moves.filter(pl.col("state") != pl.col("state").shift(fill_value=0).over("dot"))
    histories: list[list[int]] = [[] for _ in range(size)]
    for dot, stop, state in moves.iter_rows():
        histories[dot] += [stop, state]
    return histories
