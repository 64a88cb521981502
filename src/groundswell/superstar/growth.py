"""Superstar trees, and the branching process behind them."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs, check_size
from groundswell.data.labels import MAX_NODES, Labels
from groundswell.data.network import Network
from groundswell.errors import InputError, check_count, check_number, check_probability
from groundswell.hints import Rng
from groundswell.results.base import Result
from groundswell.results.figures import superstar as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import superstar as words
from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.memory import require_memory
from groundswell.runtime.streams import key_for, settle_rng
from groundswell.superstar import laws
from groundswell.superstar.growth_kernels import branch, grow, tree_arcs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BYTES_AN_INDIVIDUAL = 48
_CURVE_POINTS = 300
_MOST_DRAWN = 150  # individuals; the tree of the first ones is that of an earlier moment


def _tree(parents: Ints) -> Network:
    offsets, heads = tree_arcs(parents)
    return Network(Labels(len(parents)), Arcs(offsets, heads), directed=False)


def superstar_tree(n: int, p: float, *, rng: Rng = None) -> Network:
    """Grow a tree in which each newcomer joins the superstar, or else another node by its degree.

    Parameters
    ----------
    n : int
        The number of nodes. The superstar is node 0.
    p : float
        The probability of joining the superstar. 0 gives preferential attachment among the others,
        and 1 a star.
    rng : int or numpy.random.Generator, optional
        The same number gives the same tree.

    Returns
    -------
    Network

    References
    ----------
    Bhamidi, Steele and Zaman (2015). Twitter event networks and the superstar model.

    Examples
    --------
    >>> gs.superstar_tree(4, 1).edges().rows()
    [(0, 1), (0, 2), (0, 3)]
    """
    n = check_count("n", n, 2, MAX_NODES)
    check_size(n, n)
    key = key_for(settle_rng(rng), "superstar")
    return _tree(grow(n, check_probability("p", p), 0, key))


def branching_process(
    p: float, *, size: int | None = None, until: float | None = None, rng: Rng = None
) -> Population:
    """Run the process in which each individual gives birth at rate 1 plus its blue children.

    Parameters
    ----------
    p : float
        The probability that a newborn is red. The first individual is.
    size, until : optional
        The process stops at this many individuals or at this time, whichever comes first.
    rng : int or numpy.random.Generator, optional
        The same number gives the same population.

    Returns
    -------
    Population
        Its frame has `node`, `time`, `colour` and `parent`.

    References
    ----------
    Bhamidi, Steele and Zaman (2015). Twitter event networks and the superstar model.

    Examples
    --------
    >>> gs.superstar.branching_process(0.3, size=99, rng=1).surgery()
    Network(100 nodes, 99 edges, undirected)
    """
    if size is None and until is None:
        raise InputError("The process grows for ever. Stop it with size= or until=.")
    p = check_probability("p", p)
    rng = settle_rng(rng)
    limit = MAX_NODES if size is None else check_count("size", size, 1, MAX_NODES - 1)
    end = math.inf if until is None else check_number("until", until)
    expected = min(limit, laws.mean_population(min(end, laws.LONGEST_TIME), p))
    if size is None and expected == limit:
        raise InputError(
            f"By time {until} there would be over {limit:,} individuals. Stop it sooner."
        )
    origin = provenance("branching_process", rng, p=p, size=size, until=until)
    room = int(expected)
    while True:
        room = min(limit, 2 * room)
        require_memory(_BYTES_AN_INDIVIDUAL * room, f"A population of {room:,}")
        born, is_red, parents = branch(room, end, p, key_for(rng, "branching"))
        if len(born) < room or room == limit:
            return Population(born, is_red, parents, origin)


class Population(Result):
    """The result of `superstar.branching_process`.

    Attributes
    ----------
    frame : polars.DataFrame
        Each `node`, from 1 in order of birth, with its `time`, `colour` and `parent`.
    size : int
        The number of individuals.
    """

    headline = ("size",)

    def __init__(self, born: Floats, is_red: Flags, parents: Ints, origin: Provenance) -> None:
        self._born = born
        self._is_red = is_red
        self._parents = parents + np.int32(1)  # individuals count from 1
        self.size = len(born)
        self.provenance = origin

    @cached_property
    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "node": np.arange(1, self.size + 1),
                "time": self._born,
                "colour": pl.Series(["blue", "red"]).gather(self._is_red.view(np.uint8)),
                "parent": pl.Series(self._parents, dtype=pl.Int64).replace(0, None),
            }
        )

    def surgery(self) -> Network:
        """Move every red individual to a new node 0.

        Returns
        -------
        Network
            It has exactly the law of `superstar_tree`.
        """
        parents = np.where(self._is_red, np.int32(0), self._parents)
        return _tree(np.append(np.int32(0), parents))

    def summary(self) -> str:
        return words.population(self.size, int(self._is_red.sum()), self._born[-1])

    def plot(self, ax: Axes | None = None) -> Axes:
        p = self.provenance["parameters"]["p"]
        sizes = np.unique(np.geomspace(1, self.size, _CURVE_POINTS).astype(int))
        times = self._born[sizes - 1]
        expected = [laws.mean_population(time, p) for time in times]
        growth = pl.DataFrame({"time": times, "size": sizes, "expected": expected})
        return figures.population(ax, growth)

    def plot_surgery(self, ax: Axes | None = None) -> Axes:
        """Draw the red and blue family tree beside its surgery: of the first 150, if it is larger.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        first = slice(_MOST_DRAWN)
        return figures.surgery(ax, self._parents[first] - 1, self._is_red[first], self.size)
