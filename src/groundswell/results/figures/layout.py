"""Where to draw the nodes. Positions lie in the unit square."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundswell.runtime.arrays import Flags, Floats, Ints

MOST_IN_NETWORK = 400  # nodes; a larger network is a hairball, and slow to lay out
MOST_EDGES = 6000
MOST_IN_TREES = 1500  # dots that one picture can keep apart
_CROWDED_FROM = 40  # members of a tree, from which its leaves no longer fit on one ring
_GOLDEN_RATIO = 0.618034  # its multiples spread most evenly over a range
_GOLDEN_ANGLE = 2.39996
_SPIRAL_POINTS = 4000


def fits_whole(n_nodes: int, n_edges: int) -> bool:
    """Whether a network is small enough to be drawn with all of its edges."""
    return n_nodes <= MOST_IN_NETWORK and 0 < n_edges <= MOST_EDGES


def _fitted(positions: Floats) -> Floats:
    low = positions.min(axis=0)
    high = positions.max(axis=0)
    extent = max((high - low).max(), 1e-9)
    fitted: Floats = (positions - (low + high) / 2) / extent + 0.5
    return fitted


def network_layout(n: int, edges: Ints) -> Floats:
    """Distances on the page follow distances in the network. `edges` are pairs of nodes."""
    import networkx as nx
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import shortest_path

    if n < 3:
        return _fitted(np.column_stack([np.arange(n), np.zeros(n)]))
    adjacency = coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), (n, n))
    hops = shortest_path(adjacency.tocsr(), directed=False)
    # Separate pieces stand just beyond the longest path, and so stay in the picture.
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() * 0.75 + 1
    guess = _classical_scaling(hops)
    guess += np.random.default_rng(0).normal(0, 0.01, guess.shape)  # twins must not coincide
    distances = {node: dict(enumerate(row)) for node, row in enumerate(hops)}
    found = nx.kamada_kawai_layout(nx.empty_graph(n), distances, dict(enumerate(guess)))
    return _fitted(np.array([found[node] for node in range(n)]))


def _classical_scaling(distances: Any) -> Floats:
    centred = distances**2 - (distances**2).mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(-centred / 2)
    largest_two = [-1, -2]
    return np.asarray(vectors[:, largest_two] * np.sqrt(values[largest_two].clip(0)))


def forest_layout(links: Ints) -> Floats:
    """Each tree as a disc around its root. A node must come after the one that it links to."""
    n = len(links)
    leaves = _count_leaves(links)
    root, depth, first_leaf, is_leaf = _placed(links, leaves)
    sizes = np.bincount(root, minlength=n)
    deepest = np.ones(n)
    np.maximum.at(deepest, root, depth)
    # Leaves spread out between the rings, or a star would be a circle too crowded to see.
    is_crowded_leaf = is_leaf & (sizes[root] > _CROWDED_FROM)
    rings = depth - is_crowded_leaf * 0.7 * (first_leaf * _GOLDEN_RATIO % 1)
    distance = (rings.clip(0) / deepest[root]) ** 0.8 * np.sqrt(sizes[root])
    turn = np.exp(2j * np.pi * (first_leaf + leaves / 2) / leaves[root])
    points = _packed(np.sqrt(sizes))[root] + distance * turn
    return _fitted(np.column_stack([points.real, points.imag]))


def family_layout(links: Ints) -> Floats:
    """One tree hanging from its root: a unit wide, and a unit lower with each generation."""
    leaves = _count_leaves(links)
    _, depth, first_leaf, _ = _placed(links, leaves)
    return np.column_stack([(first_leaf + leaves / 2) / leaves[0], -depth])


def _placed(links: Ints, leaves: Floats) -> tuple[Ints, Floats, Floats, Flags]:
    """Each node's root, its depth, the place of its first leaf in the tree, and if it is a leaf."""
    n = len(links)
    root = np.arange(n)
    depth = np.zeros(n)
    first_leaf = np.zeros(n)
    leaves_placed = np.zeros(n)
    for node in np.flatnonzero(links >= 0).tolist():
        parent = links[node]
        root[node] = root[parent]
        depth[node] = depth[parent] + 1
        first_leaf[node] = first_leaf[parent] + leaves_placed[parent]
        leaves_placed[parent] += leaves[node]
    return root, depth, first_leaf, leaves_placed == 0


def _count_leaves(links: Ints) -> Floats:
    leaves = np.zeros(len(links))
    for node in reversed(range(len(links))):
        leaves[node] = max(leaves[node], 1)
        if links[node] >= 0:
            leaves[links[node]] += leaves[node]
    return leaves


def _packed(radii: Floats) -> NDArray[np.complex128]:
    """Centres for discs, largest first, each at the first free spot along a spiral."""
    along = np.arange(_SPIRAL_POINTS)
    reach = np.sqrt(along / _SPIRAL_POINTS) * 2.5 * np.linalg.norm(radii)
    spiral = reach * np.exp(1j * _GOLDEN_ANGLE * along)
    spiral = 1.5 * spiral.real + 1j * spiral.imag  # pages are wider than high
    centres = np.zeros(len(radii), complex)
    placed: list[int] = []
    for disc in np.argsort(-radii, kind="stable")[: np.count_nonzero(radii)]:
        gaps = np.abs(spiral[:, None] - centres[placed]) - radii[placed] - radii[disc]
        is_free = (gaps > 0.06 * radii.max()).all(axis=1)
        centres[disc] = spiral[is_free.argmax()]
        placed.append(int(disc))
    return centres
