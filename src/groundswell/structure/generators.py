"""Random networks. All are undirected, on the nodes 0 to n - 1."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from groundswell.data.arcs import Arcs, check_size, flipped, pack
from groundswell.data.labels import Labels
from groundswell.data.network import Network, from_pairs
from groundswell.errors import InputError, check_count, check_number, check_probability
from groundswell.hints import Rng
from groundswell.runtime.arrays import Ints
from groundswell.runtime.streams import generator_for, key_for, settle_rng
from groundswell.structure.lattices import check_nodes, check_ring

_MOST_REDRAWS = 100  # of an edge's end; on a nearly complete ring there may be no free one


def erdos_renyi(
    n: int, *, mean_degree: float | None = None, p: float | None = None, rng: Rng = None
) -> Network:
    """Make a network in which each pair is joined with the same probability.

    Parameters
    ----------
    n : int
        The number of nodes.
    mean_degree, p : float
        One of them: the expected degree, or the probability.
    rng : int or numpy.random.Generator, optional
        The same number gives the same network.

    Returns
    -------
    Network

    References
    ----------
    Gilbert (1959). Random graphs.

    Examples
    --------
    >>> gs.erdos_renyi(5, p=1).n_edges
    10
    """
    n = check_nodes(n, 0)
    if (mean_degree is None) == (p is None):
        raise InputError("erdos_renyi needs either mean_degree= or p=, and not both.")
    if p is None:
        p = _chance_for("mean_degree", mean_degree, n - 1)
    random = generator_for(settle_rng(rng), "network")
    first, second = _random_pairs(n, 1, check_probability("p", p), random)
    return from_pairs(n, first, second)


def _chance_for(name: str, degree: float | None, others: int) -> float:
    return check_number(name, degree, 0, others) / max(others, 1)


def planted_communities(
    n: int, *, communities: int, degree_in: float, degree_out: float, rng: Rng = None
) -> Network:
    """Make a random network with equal communities of consecutive nodes.

    Parameters
    ----------
    n : int
        The number of nodes.
    communities : int
        It must divide `n`.
    degree_in, degree_out : float
        The mean degrees inside a node's community, and out of it.
    rng : int or numpy.random.Generator, optional
        The same number gives the same network.

    Returns
    -------
    Network

    Examples
    --------
    >>> net = gs.planted_communities(6, communities=2, degree_in=2, degree_out=0)
    >>> net.edges()["target"].to_list()
    [1, 2, 2, 4, 5, 5]
    """
    n = check_nodes(n, 0)
    size, rest = divmod(n, check_count("communities", communities, 1, n))
    if rest:
        raise InputError(f"n ({n:,}) must be a multiple of communities ({communities:,}).")
    inside = _chance_for("degree_in", degree_in, size - 1)
    between = _chance_for("degree_out", degree_out, n - size)
    random = generator_for(settle_rng(rng), "network")
    near_first, near_second = _random_pairs(size, communities, inside, random)
    far_first, far_second = _random_pairs(n, 1, between, random)
    are_apart = far_first // size != far_second // size
    first = np.append(near_first, far_first[are_apart])
    second = np.append(near_second, far_second[are_apart])
    return from_pairs(n, first, second)


def _random_pairs(
    size: int, blocks: int, p: float, random: np.random.Generator
) -> tuple[Ints, Ints]:
    """Each pair within each block of `size` nodes, with probability `p`."""
    pairs = size * (size - 1) // 2
    check_size(size * blocks, 2 * pairs * blocks * p)
    count = random.binomial(pairs * blocks, p)
    chosen = random.choice(pairs * blocks, count, replace=False, shuffle=False)
    block, number = np.divmod(chosen, max(pairs, 1))
    # Pair number i joins a node to one of the next size/2 around the circle.
    distance, first = np.divmod(number, size)
    second = (first + distance + 1) % size
    return block * size + first, block * size + second


def watts_strogatz(n: int, *, neighbours: int, p: float, rng: Rng = None) -> Network:
    """Make a small world: a ring, some of whose edges have one end moved to a random node.

    Parameters
    ----------
    n : int
        The number of nodes.
    neighbours : int
        Of each node on the ring, half on each side.
    p : float
        The probability that an edge is moved.
    rng : int or numpy.random.Generator, optional
        The same number gives the same network.

    Returns
    -------
    Network

    References
    ----------
    Watts and Strogatz (1998). Collective dynamics of 'small-world' networks.

    Examples
    --------
    >>> gs.watts_strogatz(100, neighbours=4, p=0.1, rng=1).n_edges
    200
    """
    from groundswell.structure.generator_kernels import rewire_ring

    n, half = check_ring(n, neighbours)
    random = generator_for(settle_rng(rng), "network")
    is_moved = random.random(n * half) < check_probability("p", p)  # by node, then by step
    moving = np.flatnonzero(is_moved)
    taken = np.empty(0, np.int64)
    for _ in range(_MOST_REDRAWS):
        if not len(moving):
            break
        fixed = moving // half
        ends = random.integers(n, size=len(moving))
        keys = pack(np.minimum(fixed, ends), np.maximum(fixed, ends))
        distance = np.abs(fixed - ends)
        is_off_ring = np.minimum(distance, n - distance) > half
        is_first = pl.Series(np.append(taken, keys)).is_first_distinct().to_numpy()
        is_free = is_off_ring & is_first[len(taken) :]
        moving = moving[~is_free]
        taken = np.append(taken, keys[is_free])
    is_moved[moving] = False
    shortcuts = Arcs.from_keys(n, np.sort(np.append(taken, flipped(taken))))
    arcs = Arcs(np.zeros(n + 1, np.int32), np.empty(2 * n * half, np.int32))
    rewire_ring(half, is_moved, shortcuts.offsets, shortcuts.heads, arcs.offsets, arcs.heads)
    return Network(Labels(n), arcs, directed=False)


def preferential_attachment(n: int, *, m: int, rng: Rng = None) -> Network:
    """Grow a network from a star, with newcomers joining nodes in proportion to their degree.

    Parameters
    ----------
    n : int
        The number of nodes.
    m : int
        How many different nodes each newcomer joins.
    rng : int or numpy.random.Generator, optional
        The same number gives the same network.

    Returns
    -------
    Network

    References
    ----------
    Barabási and Albert (1999). Emergence of scaling in random networks.

    Examples
    --------
    >>> gs.preferential_attachment(100, m=2, rng=1).n_edges
    196
    """
    from groundswell.structure.generator_kernels import attach

    m = check_count("m", m, 1)
    n = check_nodes(n, m, fewest=m + 1)
    ends = np.empty(2 * m * (n - m), np.int32)
    attach(m, key_for(settle_rng(rng), "network"), ends, np.zeros(n, np.int32))
    return from_pairs(n, ends[::2], ends[1::2])


def configuration_network(degrees: ArrayLike, *, rng: Rng = None) -> Network:
    """Make a network by joining the ends of edges at random.

    Parameters
    ----------
    degrees : list of int
        One for each node. Self-loops, repeats and an odd end left over are dropped.
    rng : int or numpy.random.Generator, optional
        The same number gives the same network.

    Returns
    -------
    Network

    Examples
    --------
    >>> gs.configuration_network([1, 1, 0]).edges().rows()
    [(0, 1)]
    """
    wanted = np.asarray(degrees)
    are_numbers = wanted.ndim == 1 and len(wanted) > 0 and wanted.dtype.kind in "iuf"
    if not are_numbers or not ((wanted >= 0) & (wanted == np.floor(wanted))).all():
        raise InputError("degrees must be a list of whole numbers from 0 up, one for each node.")
    n = check_nodes(len(wanted), wanted.mean() / 2)
    ends = np.repeat(np.arange(n, dtype=np.int32), wanted.astype(np.int64))
    generator_for(settle_rng(rng), "network").shuffle(ends)
    half = len(ends) // 2
    return from_pairs(n, ends[:half], ends[half : 2 * half])
