"""Connected components. Direction is ignored."""

import numpy as np

from groundswell.data.network import Network, check_network
from groundswell.runtime.arrays import Ints


def by_size(parts: Ints) -> Ints:
    """The same partition, numbered from the largest part down."""
    order = np.argsort(-np.bincount(parts), kind="stable")
    return np.argsort(order).astype(np.int32)[parts]


def components_of(net: Network) -> Ints:
    """Each node's component. The largest is 0."""
    from scipy.sparse.csgraph import connected_components

    if not net.n_nodes:
        return np.empty(0, np.int32)
    return by_size(connected_components(net.arcs.pattern(), connection="weak")[1])


def giant_component(net: Network) -> Network:
    """The largest connected part of `net`.

    >>> gs.giant_component(gs.path_network(6).without([2])).nodes.to_list()
    [3, 4, 5]
    """
    return check_network(net).keep(components_of(net) == 0)
