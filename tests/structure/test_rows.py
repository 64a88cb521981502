"""The kernels that derive rows and components, against SciPy."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import groundswell as gs
from groundswell.structure.components import by_size, components_of


def random_network(n, arcs):
    ends = np.random.default_rng(arcs).integers(n, size=(2, arcs))
    return gs.Network.from_edges(*ends, direction="influences", nodes=range(n))


@pytest.mark.parametrize(("n", "arcs"), [(30, 200), (1000, 250_000), (300_000, 250_000)])
def test_arcs_in_and_contacts(n, arcs):
    net = random_network(n, arcs)
    matrix = net.arcs.pattern()
    for found, expected in ((net.arcs_in, matrix.T), (net.contacts, matrix + matrix.T)):
        expected = expected.tocsr().sorted_indices()
        assert np.array_equal(found.offsets, expected.indptr)
        assert np.array_equal(found.heads, expected.indices)


@pytest.mark.parametrize("arcs", [10, 400, 600, 3000])
def test_components(arcs):
    net = random_network(1000, arcs)
    _, expected = connected_components(net.arcs.pattern(), connection="weak")
    assert np.array_equal(components_of(net), by_size(expected))
