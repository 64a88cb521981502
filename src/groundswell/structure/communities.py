"""Communities, by the Louvain method. Direction and weights are ignored."""

import numpy as np
import polars as pl

from groundswell.data.network import Network, check_network
from groundswell.errors import check_positive
from groundswell.runtime.arrays import Ints
from groundswell.structure.components import by_size

_LARGE = 200_000  # arcs, from which small gains in modularity are not worth their time


def communities_of(net: Network, resolution: float = 1) -> Ints:
    """Each node's community. The largest is 0."""

    def detect() -> Ints:
        from scipy.sparse import csr_matrix
        from sknetwork.clustering import Louvain

        arcs = net.undirected().arcs
        if not len(arcs.heads):
            return np.arange(net.n_nodes, dtype=np.int32)
        tolerance = 1e-3 if len(arcs.heads) < _LARGE else 2e-2
        method = Louvain(
            resolution,
            "newman",
            tolerance,
            tolerance,
            return_probs=False,
            return_aggregate=False,
            sort_clusters=False,
        )
        return by_size(method.fit_predict(csr_matrix(arcs.pattern())))

    return net.prepared(("communities", resolution), detect)


def communities(net: Network, *, resolution: float = 1) -> pl.DataFrame:
    """A frame of `node` and `community`. A higher `resolution` gives smaller communities.

    >>> net = gs.planted_communities(8, communities=2, degree_in=3, degree_out=0)
    >>> gs.communities(net)["community"].to_list()
    [0, 0, 0, 0, 1, 1, 1, 1]
    """
    found = communities_of(check_network(net), check_positive("resolution", resolution))
    return pl.DataFrame({"node": net.nodes, "community": found.astype(np.int64)})
