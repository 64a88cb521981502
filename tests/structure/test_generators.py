import networkx as nx
import numpy as np
import pytest

import groundswell as gs
from tests.support import agrees


@pytest.mark.parametrize(
    ("net", "graph"),
    [
        (gs.path_network(6), nx.path_graph(6)),
        (gs.ring_network(7), nx.cycle_graph(7)),
        (gs.ring_network(9, neighbours=4), nx.circulant_graph(9, [1, 2])),
        (gs.grid_network(3, 4), nx.grid_2d_graph(3, 4)),
        (
            gs.grid_network(3, 4, neighbours=8),
            nx.strong_product(nx.path_graph(3), nx.path_graph(4)),
        ),
        (gs.tree_network(2, 3), nx.path_graph(7)),
        (gs.tree_network(5, 1), nx.star_graph(5)),
        (gs.erdos_renyi(8, p=1), nx.complete_graph(8)),
        (gs.erdos_renyi(7, p=1), nx.complete_graph(7)),
    ],
)
def test_fixed_shapes(net, graph):
    assert nx.is_isomorphic(net.to_networkx(), graph)


def test_every_pair_is_equally_likely():
    total = sum(gs.erdos_renyi(6, p=0.3, rng=rng).to_scipy() for rng in range(2000)).toarray()
    assert agrees(total[np.triu_indices(6, 1)] / 2000, 0.3, 2000)


def test_rewiring_keeps_the_edges_and_moves_the_share_asked_for():
    edges = gs.watts_strogatz(5000, neighbours=6, p=0.2, rng=1).edges()
    gap = (edges["target"] - edges["source"]).to_numpy()
    assert len(gap) == 15_000
    assert agrees(np.mean(np.minimum(gap, 5000 - gap) > 3), 0.2, 15_000)


def test_preferential_attachment_follows_its_degree_law():
    degrees = gs.preferential_attachment(100_000, m=3, rng=1).degrees()["k_in"].to_numpy()
    k = np.arange(3, 10)
    assert agrees(np.bincount(degrees)[k] / 100_000, 24 / (k * (k + 1) * (k + 2)), 100_000)


def test_a_configuration_network_keeps_nearly_all_its_degrees():
    wanted = np.random.default_rng(1).poisson(4, 20_000)
    got = gs.configuration_network(wanted, rng=1).degrees()["k_in"].to_numpy()
    assert (got <= wanted).all()
    assert (wanted - got).sum() < 50


def test_planted_communities_have_their_degrees():
    edges = gs.planted_communities(10_000, communities=10, degree_in=6, degree_out=2, rng=1).edges()
    inside = (edges["source"] // 1000 == edges["target"] // 1000).sum()
    assert (inside / 5000, (edges.height - inside) / 5000) == pytest.approx((6, 2), rel=0.03)
