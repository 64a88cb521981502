"""Communities, by the Louvain method with refinement. Direction and weights are ignored.

Plain Louvain freezes its early mistakes, and each node in the wrong community looks like evidence
of influence. So on the way back from the coarsest level, nodes may move again at every level.
"""

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs, pack
from groundswell.data.network import Network, check_network, prepared
from groundswell.errors import check_positive
from groundswell.runtime.arrays import Floats, Ints, starts_of_runs, sum_by
from groundswell.runtime.streams import generator_for
from groundswell.structure.community_kernels import Level, Moves, move_nodes
from groundswell.structure.components import by_size

# Where there are no real communities, moves would never dry up.
_MOST_PASSES = 8
_MOST_PASSES_IF_LARGE = 3
_LARGE = 2_000_000  # arcs
_FEW_REPEATS = 4  # sorting so many copies of each key beats sorting the keys' order


def _between(arcs: Arcs, parts: Ints) -> Arcs:
    """The weighted network between the parts."""
    keys = pack(arcs.of_tails(parts), parts[arcs.heads])
    if arcs.weights is None or arcs.weights.mean() < _FEW_REPEATS:
        if arcs.weights is not None:
            keys = keys.repeat(arcs.weights.astype(np.int64))
        keys.sort()
        starts = np.flatnonzero(starts_of_runs(keys))
        totals = np.diff(starts, append=len(keys)).astype(float)
    else:
        order = np.argsort(keys)
        keys = keys[order]
        starts = np.flatnonzero(starts_of_runs(keys))
        totals = np.add.reduceat(arcs.weights[order], starts)
    return Arcs.from_keys(int(parts.max()) + 1, keys[starts]).weighing(totals)


def _louvain(arcs: Arcs, volumes: Floats, price: float) -> Ints:
    order = generator_for(0, "communities").permutation(arcs.n_nodes).astype(np.int32)
    weights = np.empty(0) if arcs.weights is None else arcs.weights
    level = Level(*arcs.unsigned, weights, volumes, price)
    passes = _MOST_PASSES if len(arcs.heads) < _LARGE else _MOST_PASSES_IF_LARGE
    n = arcs.n_nodes

    def improved(parts: Ints) -> Ints:
        sums = np.zeros(2 * n)
        sums[::2] = sum_by(parts, volumes, n)
        queue = np.append(order, order[:1])
        move_nodes(level, Moves(parts, sums, np.empty_like(queue), queue, np.ones(n, bool)), passes)
        return by_size(parts)

    parts = improved(np.arange(arcs.n_nodes, dtype=np.int32))
    if parts.max() + 1 == arcs.n_nodes:
        return parts
    coarser = _louvain(_between(arcs, parts), sum_by(parts, volumes), price)
    return improved(coarser[parts])


def communities_of(net: Network, resolution: float = 1, within: Ints | None = None) -> Ints:
    """Each node's community, the largest being 0. With `within`, each lies inside one such part."""

    def detect() -> Ints:
        arcs = net.contacts
        used = arcs if within is None else arcs.inside(within)
        if not len(used.heads):
            return np.arange(net.n_nodes, dtype=np.int32)
        return _louvain(used, arcs.degrees.astype(float), resolution / len(arcs.heads))

    partition = None if within is None else hash(within.tobytes())
    return prepared(net, ("communities", resolution, partition), detect)


def communities(net: Network, *, resolution: float = 1) -> pl.DataFrame:
    """Divide a network into densely knit groups.

    Parameters
    ----------
    net : Network
        Its direction and weights are ignored.
    resolution : float, default 1
        A higher one gives smaller communities.

    Returns
    -------
    polars.DataFrame
        Each `node` with its `community`. The largest is 0.

    References
    ----------
    Blondel, Guillaume, Lambiotte and Lefebvre (2008). Fast unfolding of communities in large
    networks.

    Examples
    --------
    >>> net = gs.planted_communities(8, communities=2, degree_in=3, degree_out=0)
    >>> gs.communities(net)["community"].to_list()
    [0, 0, 0, 0, 1, 1, 1, 1]
    """
    found = communities_of(check_network(net), check_positive("resolution", resolution))
    return pl.DataFrame({"node": net.nodes, "community": found.astype(np.int64)})
