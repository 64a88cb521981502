"""Networks of a fixed shape. All are undirected, on the nodes 0 to n - 1."""

import numpy as np

from groundswell.data.arcs import check_size
from groundswell.data.labels import MAX_NODES
from groundswell.data.network import Network, from_pairs
from groundswell.errors import InputError, check_choice, check_count

_DEEPEST = 30  # levels of a tree that branches; one more is beyond the limit on nodes


def check_nodes(n: int, edges_per_node: float, fewest: int = 1) -> int:
    """The number of nodes of a network that can be held."""
    n = check_count("n", n, fewest, MAX_NODES)
    check_size(n, 2 * n * edges_per_node)
    return n


def path_network(n: int) -> Network:
    """Make a line.

    Parameters
    ----------
    n : int
        The number of nodes.

    Returns
    -------
    Network

    Examples
    --------
    >>> gs.path_network(3).edges().rows()
    [(0, 1), (1, 2)]
    """
    nodes = np.arange(check_nodes(n, 1))
    return from_pairs(len(nodes), nodes[:-1], nodes[1:])


def check_ring(n: int, neighbours: int) -> tuple[int, int]:
    """The number of nodes, and of the neighbours on each side."""
    half, odd = divmod(check_count("neighbours", neighbours, 2), 2)
    n = check_nodes(n, half, fewest=neighbours + 1)
    if odd:
        raise InputError(f"neighbours must be even, half on each side, not {neighbours}.")
    return n, half


def ring_network(n: int, *, neighbours: int = 2) -> Network:
    """Make a circle on which each node is joined to those nearest to it.

    Parameters
    ----------
    n : int
        The number of nodes.
    neighbours : int, default 2
        Of each node, half on each side.

    Returns
    -------
    Network

    Examples
    --------
    >>> gs.ring_network(10, neighbours=4).n_edges
    20
    """
    n, half = check_ring(n, neighbours)
    first = np.repeat(np.arange(n), half)
    steps = np.tile(np.arange(1, half + 1), n)
    return from_pairs(n, first, (first + steps) % n)


def grid_network(rows: int, columns: int, *, neighbours: int = 4) -> Network:
    """Make a grid that does not wrap around.

    Parameters
    ----------
    rows, columns : int
        Its size. Node ``r * columns + c`` is in row r and column c.
    neighbours : {4, 8}, default 4
        With 8, diagonal neighbours are joined too.

    Returns
    -------
    Network

    Examples
    --------
    >>> gs.grid_network(2, 3).n_edges
    7
    """
    check_choice("neighbours", neighbours, (4, 8))
    rows = check_count("rows", rows, 1)
    columns = check_count("columns", columns, 1)
    cells = np.arange(check_nodes(rows * columns, neighbours / 2)).reshape(rows, columns)
    firsts = [cells[:, :-1], cells[:-1]]
    seconds = [cells[:, 1:], cells[1:]]
    if neighbours == 8:
        firsts += [cells[:-1, :-1], cells[:-1, 1:]]
        seconds += [cells[1:, 1:], cells[1:, :-1]]
    first = np.concatenate(firsts, axis=None)
    second = np.concatenate(seconds, axis=None)
    return from_pairs(cells.size, first, second)


def tree_network(degree: int, depth: int) -> Network:
    """Make the tree in which every node but the leaves has the same degree.

    Parameters
    ----------
    degree : int
        The neighbours of each node.
    depth : int
        The distance from the root, node 0, at which the tree is cut.

    Returns
    -------
    Network

    Examples
    --------
    >>> gs.tree_network(degree=3, depth=2).n_nodes
    10
    """
    degree = check_count("degree", degree, 2)
    if degree == 2:
        in_a_branch = check_count("depth", depth, 0, MAX_NODES)
    else:
        depth = check_count("depth", depth, 0, _DEEPEST)
        in_a_branch = ((degree - 1) ** depth - 1) // (degree - 2)
    n = check_nodes(1 + degree * in_a_branch, 1)
    children = np.arange(1, n)
    parents = np.maximum(children - 2, 0) // (degree - 1)
    return from_pairs(n, children, parents)
