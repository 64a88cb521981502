"""How soon anything could spread on a dated network."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.dating import timetables_of
from groundswell.data.network import Network, check_network
from groundswell.hints import Duration, Moment, Nodes
from groundswell.results.base import Result
from groundswell.results.figures import runs as figures
from groundswell.results.provenance import Provenance, provenance, snapshot
from groundswell.results.words import runs as words
from groundswell.runtime.arrays import Floats, Ints, plain
from groundswell.simulation.arrival_kernels import find_arrivals
from groundswell.simulation.dials import Dial

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def earliest_arrivals(
    net: Network, seeds: Nodes, *, at: Moment | None = None, delay: Duration = 0
) -> Arrivals:
    """Find when each node could first be reached, along edges that hold one after the other.

    No model can spread sooner or further.

    Parameters
    ----------
    net : Network
        A dated one.
    seeds : list of ids
        Where it starts.
    at : number, date or str, optional
        When, as in `Network.at`. By default, at the network's first time.
    delay : number, timedelta or str, default 0
        How long a node that was reached must wait before it passes anything on.

    Returns
    -------
    Arrivals
        Its frame has `node`, `time` and `parent`, for those who can be reached.

    Examples
    --------
    >>> contacts = {"t": [0, 100], "i": ["b", "a"], "j": ["c", "b"]}
    >>> net = gs.Network.from_frame(contacts, direction="undirected", time="t", duration=1)
    >>> gs.earliest_arrivals(net, ["a"]).frame.rows()
    [('a', 0, None), ('b', 100, 'a')]
    """
    timetables = timetables_of(check_network(net).arcs)
    seeds = snapshot(seeds)
    first = plain(np.unique(net.labels.require(seeds, "seed")), np.int32)
    clock = timetables.clock
    start = timetables.span[0] if at is None else clock.moment_from(timetables.span[0], at, "at")
    wait = Dial(clock).length(delay, "delay")
    arcs = net.arcs
    times, parents = find_arrivals(arcs.offsets, arcs.heads, arcs.spells, first, start, wait)
    origin = provenance("earliest_arrivals", seeds=seeds, at=at, delay=delay)
    return Arrivals(net, times, parents, origin)


class Arrivals(Result):
    """The result of `earliest_arrivals`.

    Attributes
    ----------
    frame : polars.DataFrame
        In order of `time`, each `node` that can be reached, with its `parent` on a quickest path.
    size : int
        Their number, with the seeds.
    """

    headline = ("size",)

    def __init__(self, net: Network, times: Floats, parents: Ints, origin: Provenance) -> None:
        self._clock = timetables_of(net.arcs).clock
        self._n_nodes = net.n_nodes
        self.size = int(np.isfinite(times).sum())
        order = np.argsort(times, kind="stable")[: self.size]
        self._times = times[order]
        columns = [self._clock.times(self._times), net.labels.name(parents[order], "parent")]
        self.frame = pl.DataFrame([net.labels.name(order), *columns])
        self.provenance = origin

    def summary(self) -> str:
        return words.arrivals(self._clock, self._times, self._n_nodes)

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.arrivals(ax, self._clock, self._times)
