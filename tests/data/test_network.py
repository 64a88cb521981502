import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import groundswell as gs
from tests.support import network, random_network


@pytest.mark.parametrize(
    ("direction", "rows"),
    [("follows", [("b", "a")]), ("influences", [("a", "b")]), ("undirected", [("a", "b")])],
)
def test_direction(direction, rows):
    net = network("ab", direction)
    assert (net.edges().rows(), net.n_edges) == (rows, 1)


def test_an_unclear_direction_shows_the_users_row_each_way():
    with pytest.raises(gs.InputError, match=r"(?s)ann follows.*bob.*from ann to bob"):
        gs.Network.from_edges(["ann"], ["bob"])


def test_edges_listed_both_ways_alike_settle_the_direction():
    assert not network("ab ba", None).directed
    assert network("ab ba", "follows").n_edges == 2
    with pytest.raises(gs.InputError, match="direction"):
        network([("a", "b", 1), ("b", "a", 2)], None)


@pytest.mark.parametrize(
    ("columns", "direction", "spread"),
    [
        (("follower", "followee"), None, ("b", "a")),
        (("Followee", "Follower"), None, ("a", "b")),
        (("followee", "follower"), "influences", ("a", "b")),
        (("follower", "followee"), "influences", ("a", "b")),
        (("target", "source"), "influences", ("b", "a")),
    ],
)
def test_headers(columns, direction, spread):
    frame = pl.DataFrame([["a"], ["b"]], columns)
    assert gs.Network.from_frame(frame, direction=direction).edges().rows() == [spread]


def test_loops_and_repeats_are_counted():
    net = network("ab ab ab bb cc")
    assert (net.n_nodes, net.n_edges, net.audit.self_loops, net.audit.repeats) == (3, 1, 2, 2)


def test_repeats_with_different_weights_need_a_rule():
    edges = [("a", "b", 1), ("b", "a", 3)]
    with pytest.raises(gs.InputError, match="combine"):
        network(edges)
    for combine, weight in {"sum": 4, "mean": 2, "min": 1, "max": 3}.items():
        assert network(edges, combine=combine).edges()["weight"].to_list() == [weight]


def test_a_blank_weight_names_its_edge():
    with pytest.raises(gs.InputError, match="'b' to 'c'"):
        network([("a", "b", 0.5), ("b", "c", None)], "influences")


def test_ids_are_the_users():
    assert network([("007", "7")]).nodes.to_list() == ["007", "7"]
    assert network([(2**63 - 1, -5)]).nodes.to_list() == [-5, 2**63 - 1]
    assert network([(2**64, 1)]).nodes.to_list() == ["1", str(2**64)]
    assert network([(1, "1"), (1, "x")]).n_nodes == 2
    with pytest.raises(gs.InputError, match="rounded"):
        network([(1.5e18, 1.0)])


@pytest.mark.parametrize("rename", [lambda i: i * 10**12 + 7, lambda i: f"user{i}"])
def test_many_ids_are_numbered_like_few(rename):
    pairs = np.random.default_rng(0).integers(70_000, size=(100_000, 2)).tolist()
    pairs = [(rename(a), rename(b)) for a, b in pairs if a != b]
    assert network(pairs, "influences").edges().rows() == sorted(set(pairs))


@pytest.mark.parametrize("seed", range(6))
def test_derived_networks_match_networkx(seed):
    net = random_network(seed, n=10, edges=40, directed=True)
    graph = net.to_networkx()
    assert nx.utils.graphs_equal(net.mutual().to_networkx(), graph.to_undirected(reciprocal=True))
    assert nx.utils.graphs_equal(net.undirected().to_networkx(), graph.to_undirected())
    assert nx.utils.graphs_equal(net.reversed().to_networkx(), graph.reverse())
    graph.remove_nodes_from([3, 4])
    assert nx.utils.graphs_equal(net.without([3, "4"]).to_networkx(), graph)


def test_objects_of_other_libraries_go_in():
    expected = network([("a", "b", 2.0), ("b", "c", 3.0)], nodes=["z"])
    graph = expected.to_networkx()
    theirs = igraph.Graph(
        4, [(0, 1), (1, 2)], vertex_attrs={"name": list("abcz")}, edge_attrs={"weight": [2, 3]}
    )
    frame = pd.DataFrame({"From": ["a", "b"], "To": ["b", "c"], "weight": [2, 3]})
    for net in (
        gs.Network.from_networkx(graph),
        gs.Network.from_igraph(theirs),
        gs.Network.from_scipy(expected.to_scipy(), nodes=expected.nodes),
        gs.Network.from_frame(frame, direction="undirected", nodes=["z"]),
    ):
        assert (net.edges().rows(), net.nodes.to_list()) == (expected.edges().rows(), list("abcz"))


def test_arrows_do_not_say_what_they_mean():
    with pytest.raises(gs.InputError, match="direction"):
        gs.Network.from_networkx(nx.DiGraph([(1, 2)]))
    with pytest.raises(gs.InputError, match="direction"):
        gs.Network.from_scipy(sparse.csr_array([[0, 1], [0, 0]]))


def test_what_comes_out_cannot_change_the_network():
    net = network([(0, 1, 0.5)])
    net.to_scipy().data[:] = 9
    net.nodes.scatter(0, 9)
    assert net.edges().rows() == [(0, 1, 0.5)]
    assert net.nodes.to_list() == [0, 1]


def test_a_network_too_large_is_refused_at_once():
    with pytest.raises(gs.InputError, match=r"limit|memory"):
        gs.erdos_renyi(10**7, p=0.5)
