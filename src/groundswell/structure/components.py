"""Connected components. Direction is ignored."""

import numpy as np

from groundswell.data.network import Network, check_network, subset
from groundswell.runtime.arrays import Ints, dense_ranks


def by_size(parts: Ints) -> Ints:
    """The same partition, numbered from the largest part down."""
    order = np.argsort(-np.bincount(parts), kind="stable")
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places[parts]


def components_of(net: Network) -> Ints:
    """Each node's component. The largest is 0."""
    from groundswell.structure.component_kernels import join_components

    lowest = np.arange(net.n_nodes, dtype=np.int32)
    join_components(*net.arcs.unsigned, lowest)
    return by_size(dense_ranks(lowest)) if net.n_nodes else lowest


def giant_component(net: Network) -> Network:
    """Take the largest connected part of a network.

    Parameters
    ----------
    net : Network
        Its direction is ignored in finding the parts, and kept in the result.

    Returns
    -------
    Network

    Examples
    --------
    >>> gs.giant_component(gs.path_network(6).without([2])).nodes.to_list()
    [3, 4, 5]
    """
    return subset(check_network(net), components_of(net) == 0)
