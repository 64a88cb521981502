"""The k-cores: what survives when nodes with fewer than k neighbours are removed, over and over."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs
from groundswell.data.labels import Labels
from groundswell.data.network import Network, check_network, prepared, subset
from groundswell.errors import check_count
from groundswell.results.base import Result
from groundswell.results.figures import cascades as figures
from groundswell.results.provenance import provenance
from groundswell.results.words import cascades as words
from groundswell.runtime.arrays import Ints
from groundswell.structure.core_kernels import peel

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def cores_of(net: Network) -> Ints:
    return prepared(check_network(net), "cores", lambda: _peeled(net.contacts))


def _peeled(arcs: Arcs) -> Ints:
    n = arcs.n_nodes
    core = np.empty(n, np.int32)
    left = np.arange(n, dtype=np.uint32)
    peel(*arcs.unsigned, arcs.degrees.copy(), left, np.empty(n + 1, np.uint32), core)
    return core


def core_numbers(net: Network) -> Cores:
    """Find each node's core number: the largest k whose k-core holds it.

    Parameters
    ----------
    net : Network
        Its direction and weights are ignored.

    Returns
    -------
    Cores
        Its frame has `node` and `core`.

    References
    ----------
    Seidman (1983). Network structure and minimum degree.

    Examples
    --------
    >>> net = gs.Network.from_edges([0, 1, 2, 2], [1, 2, 0, 3], direction="undirected")
    >>> gs.core_numbers(net).frame["core"].to_list()
    [2, 2, 2, 1]
    """
    cores = cores_of(net)
    return Cores(net.labels, cores)


def k_core(net: Network, k: int) -> Network:
    """Take the largest part of a network in which every node has `k` neighbours.

    Parameters
    ----------
    net : Network
        Its direction and weights are ignored in the count, and kept in the result.
    k : int
        The fewest neighbours.

    Returns
    -------
    Network
        It may be disconnected, or empty.

    Examples
    --------
    >>> gs.k_core(gs.grid_network(3, 3, neighbours=8), 3)
    Network(9 nodes, 20 edges, undirected)
    """
    return subset(net, cores_of(net) >= check_count("k", k))


class Cores(Result):
    """The result of `core_numbers`.

    Attributes
    ----------
    frame : polars.DataFrame
        Each `node` with its `core` number.
    largest : int
        The number of the innermost core.
    """

    headline = ("largest",)

    def __init__(self, labels: Labels, cores: Ints) -> None:
        self._labels = labels
        self._cores = cores
        self.largest = int(cores.max(initial=0))
        self.provenance = provenance("core_numbers")

    @cached_property
    def frame(self) -> pl.DataFrame:
        return pl.DataFrame({"node": self._labels.ids, "core": self._cores.astype(np.int64)})

    @cached_property
    def sizes(self) -> pl.DataFrame:
        """The number of `nodes` with each `core` number."""
        return self.frame.group_by("core").agg(nodes=pl.len()).sort("core")

    def summary(self) -> str:
        members = int((self._cores == self.largest).sum())
        return words.innermost_core(self.largest, members, len(self._cores))

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.core_sizes(ax, self.sizes)
