"""What the adjacency matrix's top eigenvalue says about an epidemic."""

import math

import numpy as np
from scipy.sparse import csgraph, linalg

from groundswell.data.network import Network, require_lasting
from groundswell.models.weights import weights_of

_DENSE_UP_TO = 400  # nodes, up to which finding all eigenvalues is quicker and surer
_TOLERANCE = 1e-5


def spectral_radius(net: Network, *, weighted: bool = False) -> float:
    """Find the top eigenvalue of the adjacency matrix, λ₁.

    Parameters
    ----------
    net : Network
        Directed or not.
    weighted : bool, default False
        Whether the matrix holds the weights.

    Returns
    -------
    float

    Examples
    --------
    >>> round(gs.theory.spectral_radius(gs.tree_network(9, 1)), 6)
    3.0
    """
    arcs = require_lasting(net, "This theory").arcs.bare()
    if weighted:
        weights = weights_of(net, "weighted=True")
        arcs = arcs.weighing(weights).where(weights > 0)
    if net.directed:  # arcs that lie on no cycle add only zeros, which solvers cannot pin down
        _, parts = csgraph.connected_components(arcs.pattern(), connection="strong")
        arcs = arcs.where(arcs.of_tails(parts) == parts[arcs.heads])
    if not len(arcs.heads):
        return 0.0
    matrix = arcs.to_scipy(copy=False)
    start = np.ones(net.n_nodes)
    if net.n_nodes <= _DENSE_UP_TO:
        values = np.linalg.eigvals(matrix.toarray())
    elif net.directed:
        values, _ = linalg.eigs(matrix, 1, which="LR", v0=start, tol=_TOLERANCE)
    else:
        values, _ = linalg.eigsh(matrix, 1, which="LA", v0=start, tol=_TOLERANCE)
    return float(values.real.max())


def sis_threshold(net: Network, *, weighted: bool = False) -> float:
    """Find 1/λ₁. SIS dies out quickly when beta / delta is below it; above it, it need not last.

    Parameters
    ----------
    net, weighted
        As in `spectral_radius`.

    Returns
    -------
    float

    References
    ----------
    Wang, Chakrabarti, Wang and Faloutsos (2003). Epidemic spreading in real networks: an
    eigenvalue viewpoint.

    Examples
    --------
    >>> round(gs.theory.sis_threshold(gs.ring_network(10)), 6)
    0.5
    """
    radius = spectral_radius(net, weighted=weighted)
    return 1 / radius if radius else math.inf
