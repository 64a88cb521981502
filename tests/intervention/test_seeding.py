import tracemalloc

import networkx as nx
import pytest

import groundswell as gs
from tests.support import SMALL_GRAPHS, network, real, small_graph


@pytest.mark.parametrize("kind", ["IC", "LT"])
@pytest.mark.parametrize("name", SMALL_GRAPHS)
def test_small_graphs_get_exact_greedy_or_better(name, kind):
    (net, models), exact = small_graph(name), SMALL_GRAPHS[name][kind]
    plan = gs.choose_seeds(net, models[kind], k=2, rng=1)
    spread = exact["pair_spread"]["{},{}".format(*sorted(plan.nodes))]
    assert spread >= exact["greedy_pair_spread"] - 1e-9
    assert plan.frame["total_gain"].to_list() == pytest.approx(
        [exact["single_seed_spread"][plan.nodes[0]], spread], rel=0.01
    )
    assert plan.spread == pytest.approx(spread, rel=0.01)
    assert 0.53 < plan.ratio <= spread / exact["optimal_pair_spread"]


@pytest.mark.parametrize(
    ("name", "p", "options", "target"),
    [
        ("NetHEPT.txt", "weight", {"direction": "influences", "weight": 2}, 0.99 * 1296),
        ("CA-GrQc.txt", "1/in-degree", {}, 735),
        ("facebook_combined.txt", "1/in-degree", {"direction": "undirected"}, 1205),
    ],
)
def test_real_graphs(name, p, options, target):
    net, model = gs.read_network(real(f"graphs/{name}"), **options), gs.IndependentCascade(p)
    assert (
        gs.ensemble(
            net, model, seeds=gs.choose_seeds(net, model, k=50, rng=1).nodes, runs=20_000, rng=2
        ).mean
        >= target
    )


def test_candidates_exclusions_and_committed_seeds():
    net, model = network("ab ac ad ae xy xz pq"), gs.IndependentCascade(0.9)
    assert gs.choose_seeds(net, model, k=2, rng=1).nodes == ["a", "x"]
    assert gs.choose_seeds(net, model, k=1, candidates=["y", "p"], rng=1).nodes == ["y"]
    assert gs.choose_seeds(net, model, k=1, exclude=list("abcde"), rng=1).nodes == ["x"]
    plan = gs.choose_seeds(net, model, k=1, seeds=["a"], rng=1)
    assert (plan.nodes, plan.gain.value, plan.frame["gain"][0]) == (
        ["x"],
        pytest.approx(2.8, rel=0.02),
        pytest.approx(2.8, rel=0.02),
    )


def test_until_limits_the_reach():
    net = network("ab bc cd de ef xy xz", "influences")
    assert [
        gs.choose_seeds(net, gs.IndependentCascade(1), k=1, until=t, rng=1).nodes for t in (1, None)
    ] == [["x"], ["a"]]


def test_huge_cascades():
    net = gs.erdos_renyi(5000, mean_degree=3, rng=1)
    plan = gs.choose_seeds(net, gs.IndependentCascade(0.6), k=10, rng=1)
    assert plan.comparison["gain"].arg_max() == 0
    assert plan.frame["total_gain"][-1] == pytest.approx(plan.spread, rel=0.1)


def test_sampling_stops_at_the_limit_on_memory():
    net = gs.erdos_renyi(5000, mean_degree=5, rng=1)
    free, held = (
        gs.choose_seeds(net, gs.LinearThreshold(), k=20, max_memory=m, rng=1) for m in (None, 2e5)
    )
    assert held.ratio < free.ratio
    assert "limit on memory" in held.summary()


def test_complex_contagion_needs_seeds_with_common_neighbours():
    ring = gs.ring_network(60, neighbours=4).edges().rows()
    net = network(ring + [(hub, 200 + 10 * hub + leaf) for hub in (100, 101) for leaf in range(3)])
    plan = gs.choose_seeds(net, gs.Threshold(count=2), k=2, rng=1)
    assert (plan.spread, plan.ratio) == (60, None)


@pytest.mark.parametrize(
    ("model", "until"),
    [
        (gs.SIS(0.5, 1), 3),
        (gs.Bilingual(1.2, 1, 1.1), None),
        (gs.Adoption("fractional", 1, background=0.01), 2),
    ],
)
def test_other_models_are_no_worse_than_the_baselines(model, until):
    net = gs.preferential_attachment(300, m=2, rng=1)
    comparison = gs.choose_seeds(net, model, k=3, until=until, rng=1).comparison
    assert comparison["high"][0] >= comparison["low"].max()
    assert comparison["low"][0] > comparison["high"][3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 4}, "k is 4"),
        ({"k": 0}, "k must"),
        ({"k": 1, "exclude": ["z"]}, "'z'"),
        ({"k": 1, "model": gs.SIS(1, 1)}, "until"),
    ],
)
@pytest.mark.parametrize("choose", [gs.choose_seeds, gs.choose_blocks])
def test_refusals(choose, options, cause):
    with pytest.raises(gs.InputError, match=cause):
        choose(network("ab bc"), **({"model": gs.LinearThreshold()} | options))


def test_near_ties_stay_within_memory():
    net = gs.Network.from_networkx(nx.convert_node_labels_to_integers(nx.grid_2d_graph(100, 100)))
    model = gs.IndependentCascade(0.05)
    gs.choose_seeds(gs.path_network(9), model, k=1, rng=1)  # compiling takes memory too
    tracemalloc.start()
    try:
        plan = gs.choose_seeds(net, model, k=5, rng=1, threads=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 450e6
    far_apart = [2020, 2080, 5050, 8020, 8080]
    ours, best = (
        gs.ensemble(net, model, seeds=seeds, runs=100_000, rng=1).mean
        for seeds in (plan.nodes, far_apart)
    )
    assert ours > 0.99 * best
