import networkx as nx
import numpy as np
import pytest

import groundswell as gs
from groundswell.intervention.dominator_kernels import Scene, sum_savings
from groundswell.simulation.engines.cascade import CascadeEngine
from groundswell.simulation.starts import set_up
from tests.support import SMALL_GRAPHS, events, network, random_network, real, small_graph


@pytest.mark.parametrize("seed", range(20))
def test_savings_are_what_removal_cuts_off(seed):
    net = random_network(seed, n=60, edges=70 + 4 * seed)
    graph, seeds, blocked = net.to_networkx(), np.array([0, 1], np.int32), np.array([2], np.int32)

    certain = gs.IndependentCascade(1)

    def reach(*removed):
        return len(
            nx.multi_source_dijkstra_path_length(nx.restricted_view(graph, removed, []), {0, 1})
        )

    arcs = CascadeEngine(set_up(net, certain, []), certain).arcs
    savings, _ = sum_savings(
        arcs, Scene(seeds, False, np.empty(0, np.int64)), blocked, np.uint64(1), 0, 2
    )
    assert savings[3:].tolist() == [2 * (reach(2) - reach(2, node)) for node in range(3, 60)]


@pytest.mark.parametrize("kind", ["IC", "LT", "SIR"])
@pytest.mark.parametrize("name", SMALL_GRAPHS)
def test_one_block_matches_brute_force(name, kind):
    net, models = small_graph(name)
    model = models.get(kind, gs.SIR(1, 1))
    spreads = {
        v: gs.ensemble(net.without([v]), model, seeds=[0], runs=100_000, rng=1).mean
        for v in range(1, net.n_nodes)
    }
    plan = gs.choose_blocks(net, model, seeds=[0], k=1, rng=1)
    assert spreads[plan.nodes[0]] == pytest.approx(min(spreads.values()), abs=0.02)
    assert plan.spread == pytest.approx(spreads[plan.nodes[0]], abs=0.04)


def test_seeds_can_be_fenced_in():
    assert (
        gs.choose_blocks(
            gs.grid_network(9, 9), gs.IndependentCascade(1), seeds=[40], k=4, rng=1
        ).spread
        == 1
    )


def test_from_a_log_and_from_a_random_start():
    net, model = gs.path_network(9), gs.IndependentCascade(1)
    assert gs.choose_blocks(net, model, initial=events([(0, 1), (1, 2)]), k=1, rng=1).nodes == [2]
    for certain in (model, gs.SI(1)):
        plan = gs.choose_blocks(net, certain, k=1, rng=1)
        assert (plan.nodes, plan.spread) == ([4], pytest.approx(32 / 9, abs=0.15))


def test_a_removed_node_does_not_adopt_unprompted():
    plan = gs.choose_blocks(
        network("ab bc"), gs.Adoption("spontaneous", background=100), k=1, until=1, rng=1
    )
    assert plan.spread == 2


@pytest.mark.parametrize(("name", "p"), [("CA-GrQc.txt", 0.1), ("NetHEPT.txt", 0.1)])
def test_blocking_beats_top_degree_on_real_graphs(name, p):
    net = gs.read_network(real(f"graphs/{name}"), direction="undirected")
    comparison = gs.choose_blocks(
        net, gs.IndependentCascade(p), seeds=net.nodes.gather_every(400), k=10, rng=1
    ).comparison
    assert comparison["low"][0] > comparison["high"][1]
