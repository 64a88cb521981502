"""Communities, by the Louvain method with refinement. Direction and weights are ignored.

Plain Louvain freezes its early mistakes, and each node in the wrong community looks like evidence
of influence. So on the way back from the coarsest level, nodes may move again at every level.
"""

import numpy as np
import polars as pl

from groundswell.data.arcs import pack, unpack
from groundswell.data.network import Network, check_network, prepared
from groundswell.errors import check_positive
from groundswell.runtime.arrays import Ints, plain, sum_by
from groundswell.runtime.streams import generator_for
from groundswell.structure.community_kernels import Level, Moves, merge_parts, move_nodes
from groundswell.structure.components import by_size

# Where there are no real communities, moves would never dry up.
_MOST_PASSES = 8
_MOST_PASSES_IF_LARGE = 3
_LARGE = 2_000_000  # arcs


def _between(level: Level, parts: Ints) -> Level:
    """The weighted network between the parts."""
    volumes = sum_by(parts, level.volumes)
    room = len(level.heads) + 1
    offsets = np.zeros(len(volumes) + 1, np.uint32)
    merged = Level(offsets, np.empty(room, np.uint32), np.empty(room), volumes, level.price)
    _, members = unpack(np.sort(pack(parts, np.arange(len(parts)))))
    count = merge_parts(level, parts, plain(members, np.int32), np.full(len(volumes), -1), merged)
    return merged._replace(heads=merged.heads[:count], weights=merged.weights[:count])


def _louvain(level: Level) -> Ints:
    volumes = level.volumes
    n = len(volumes)
    order = generator_for(0, "communities").permutation(n).astype(np.int32)
    passes = _MOST_PASSES if len(level.heads) < _LARGE else _MOST_PASSES_IF_LARGE

    def improved(parts: Ints) -> Ints:
        sums = np.zeros(2 * n)
        sums[::2] = sum_by(parts, volumes, n)
        queue = np.append(order, order[:1])
        move_nodes(level, Moves(parts, sums, np.empty_like(queue), queue, np.ones(n, bool)), passes)
        return by_size(parts)

    parts = improved(np.arange(n, dtype=np.int32))
    if parts.max() + 1 == n:
        return parts
    coarser = _louvain(_between(level, parts))
    return improved(coarser[parts])


def communities_of(net: Network, resolution: float = 1, within: Ints | None = None) -> Ints:
    """Each node's community, the largest being 0. With `within`, each lies inside one such part."""

    def detect() -> Ints:
        arcs = net.contacts
        used = arcs if within is None else arcs.inside(within)
        if not len(used.heads):
            return np.arange(net.n_nodes, dtype=np.int32)
        price = resolution / len(arcs.heads)
        return _louvain(Level(*used.unsigned, np.empty(0), arcs.degrees.astype(float), price))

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
