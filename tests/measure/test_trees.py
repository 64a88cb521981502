import networkx as nx
import numpy as np
import pytest

import groundswell as gs
from tests.support import (
    REFERENCE,
    events,
    example_study,
    heard_by,
    higgs,
    network,
    random_network,
    random_rows,
)


def links_of(found, *more):
    return {
        row[:-2]: row[-2:]
        for row in found.trees.select("node", "time", *more, "parent", "parent_time").rows()
    }


def test_the_reference_cascades():
    (case,), posts = REFERENCE["event_log"]["cascades"]["cases"], REFERENCE["event_log"]["posts"]
    found = gs.cascades(*example_study(), window=case["delta_t"])
    expected = [(*c["root"], c["spreaders"], c["reach"]) for c in case["cascades"]]
    assert found.frame.select("starter", "time", "size", "reach").rows() == expected
    parents = [tuple(parent or (None, None)) for parent in case["parent_of_each_post"]]
    assert [links_of(found)[tuple(post)] for post in posts] == parents


@pytest.mark.parametrize("seed", range(10))
def test_against_a_slow_twin(seed):
    net, posts = random_network(seed, edges=90), set(map(tuple, random_rows(seed, rows=120)))
    heard, forest = heard_by(net), nx.DiGraph()
    forest.add_nodes_from(posts)
    for node, time, item in posts:
        seen = [p for p in posts if p[0] in heard[node] and 0 < time - p[1] < 4 and p[2] == item]
        if seen:
            forest.add_edge(max(seen, key=lambda post: (post[1], -post[0])), (node, time, item))
    expected = []
    for members in nx.weakly_connected_components(forest):
        tree, authors = forest.subgraph(members), {post[0] for post in members}
        starter, time, item = next(nx.topological_sort(tree))
        reach = authors | {node for node in heard if authors & set(heard[node])}
        distance = nx.average_shortest_path_length(tree.to_undirected()) or None
        depth = nx.dag_longest_path_length(tree)
        expected.append((item, time, starter, len(authors), len(reach), depth, distance))
    found = gs.cascades(net, events(posts, "item"), window=4).frame
    assert found.select(
        "item", "time", "starter", "size", "reach", "depth", "virality"
    ).rows() == sorted(expected)


def test_parents_link_to_the_latest_event_that_is_not_later_or_to_one_implied_root():
    rows = [("a", 1, "x"), ("b", 2, "x"), ("a", 3, None), ("c", 3, "a"), ("d", 4, "a")]
    found = gs.cascades(None, events(rows, "parent"))
    assert found.frame.select("starter", "time", "size").rows() == [("a", 3, 3), ("x", None, 3)]
    assert links_of(found)["c", 3] == ("a", 3)


def test_higgs():
    frame = gs.cascades(None, higgs(parent=1, where={3: "RT"})).frame
    assert frame.height == 32_854
    assert frame.sort("size").select("starter", "size").row(-1) == (88, 18_386)


def test_a_delay_equal_to_the_window_does_not_link_despite_rounding():
    assert (
        gs.cascades(network("ab"), events([("a", 0.1), ("b", 0.3)]), window=0.2).frame.height == 2
    )


def test_a_derived_window_is_stated_and_varied():
    found = gs.cascades(*example_study())
    assert f"{found.window:g} time units" in found.summary()
    assert found.sensitivity["window"].to_list() == [found.window * k for k in (0.25, 1, 4)]


def test_cascades_that_never_spread_count():
    net = gs.Network.from_edges([], [], nodes=["a", "b", "c"], direction="undirected")
    run = gs.simulate(net, gs.IndependentCascade(0.5), seeds=["a", "b"])
    assert gs.cascades(net, run.events).frame["size"].to_list() == [1, 1]


def test_starters_in_a_planted_core_are_noticed():
    cliques = [(10 * c + i, 10 * c + j) for c in range(8) for i in range(6) for j in range(i)]
    pairs = [(100 + 2 * k, 101 + 2 * k) for k in range(40)]
    rows = [(10 * c + i, min(i, 1)) for c in range(8) for i in range(6)] + [
        (a, 0) for a, _ in pairs
    ]
    assert gs.cascades(network(cliques + pairs), events(rows), window=2).core_difference.value == 4


def test_talking_to_oneself_adds_no_depth():
    rows = [("a", 1, None), ("a", 2, "a"), ("a", 3, "a"), ("b", 4, "a"), ("c", 5, "a")]
    frame = gs.cascades(None, events(rows, "parent")).frame
    assert frame.select("size", "depth", "virality").rows() == [(3, 1, 4 / 3)]


def test_a_cycle_of_parents_gets_an_implied_root():
    rows = [("a", 1, "c"), ("b", 2, "a"), ("c", 3, "b"), ("d", 0, "d")]
    frame = gs.cascades(None, events(rows, "parent")).frame
    assert frame.select("starter", "time", "size").rows() == [("d", 0, 1), ("c", None, 3)]


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_tree_comes_back_whatever_the_clock_says(seed):
    random = np.random.default_rng(seed)
    tree = nx.random_labeled_tree(700, seed=seed)
    parents = dict(nx.bfs_predecessors(tree, 0))
    rows = [
        (node, int(random.integers(5)), parents.get(node))
        for node in random.permutation(700).tolist()
    ]
    log = events(rows, "parent")
    expected = (
        0,
        700,
        nx.eccentricity(tree, 0),
        pytest.approx(nx.wiener_index(tree) / (350 * 699)),
    )
    assert gs.cascades(None, log).frame.select("starter", "size", "depth", "virality").rows() == [
        expected
    ]
    times = {node: time for node, time, _ in rows}
    assert log.audit.against_clock == sum(
        times[child] < times[parent] for child, parent in parents.items()
    )
    assert gs.cascades(None, log).player().caption.startswith("The only cascade")


def test_an_event_links_to_the_very_post():
    rows = [("a", 1, "p1", None), ("a", 2, "p2", None), ("b", 3, "p3", "p1"), ("c", 0, "p4", "p3")]
    rows += [("d", 5, "p5", "gone"), ("e", 6, "p6", "gone")]
    found = gs.cascades(None, events(rows, "post", "parent"))
    assert found.frame.select("starter", "time", "size").rows() == [
        ("a", 1, 3),
        ("a", 2, 1),
        (None, None, 3),
    ]


def without_influence(net, seed):
    times = np.random.default_rng(seed).exponential(25, net.n_nodes)
    return events([(node, time) for node, time in enumerate(times) if time < 10], start=0, end=10)


def test_the_core_is_no_finding_when_nothing_spreads():
    core = gs.erdos_renyi(400, mean_degree=20, rng=1).edges().rows()
    fringe = [(node, node % 400) for node in range(400, 1600)]
    found = [
        gs.cascades(network(core + fringe), without_influence(network(fringe), s))
        for s in range(10)
    ]
    assert sum(each.core_difference.sign > 0 for each in found) >= 8
    assert sum(each.core_standing != "as chance" for each in found) <= 1
    assert "with shuffled times" in found[0].summary()


def test_delays_link_a_log_that_has_no_parents():
    net = gs.erdos_renyi(4000, mean_degree=7, rng=1)
    model = gs.Adoption("simple", 0.15, delay=1.5, delay_shape=6, background=0.005)
    truth = gs.simulate(net, model, until=12, rng=1).events.frame
    log = gs.EventLog.from_frame(truth.drop("parent"), start=0, end=12)

    def share_right(found):
        both = found.trees.join(truth, on="node")
        return both["parent"].eq_missing(both["parent_right"]).mean()

    found = gs.cascades(net, log)
    assert (found.window, found.delay) == (None, pytest.approx(1.5, abs=0.05))
    assert share_right(found) > 0.8
    assert share_right(found) > share_right(gs.cascades(net, log, window=2)) + 0.15
    assert "suits this delay best" in found.summary()
    assert gs.cascades(net, without_influence(net, 1)).delay is None
