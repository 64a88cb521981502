from fractions import Fraction

import numpy as np
import pytest

import groundswell as gs
from tests.support import REFERENCE, TIES, heard_by, network, random_network

EXAMPLE = REFERENCE["coordination"]["example"]


@pytest.mark.parametrize("case", EXAMPLE["cases"])
def test_the_reference_clusters(case):
    model = gs.Threshold(Fraction(case["q"]), ties=TIES[case["rule"]])
    found = gs.why_stopped(gs.simulate(network(EXAMPLE["edges"]), model, seeds=case["seeds"]))
    assert sorted(found.nearest["node"]) == case["blocking_cluster"]


@pytest.mark.parametrize("seed", range(12))
def test_the_non_adopters_are_the_largest_seed_free_dense_set(seed):
    net, q, switch = (
        random_network(seed, n=10, edges=16, directed=False),
        Fraction(2 + seed % 3, 6),
        seed % 2,
    )
    heard = {node: set(others) for node, others in heard_by(net).items() if others and node > 1}
    subsets = (
        {node for at, node in enumerate(heard) if mask >> at & 1}
        for mask in range(1, 2 ** len(heard))
    )
    density = {
        frozenset(s): min(Fraction(len(heard[v] & s), len(heard[v])) for v in s) for s in subsets
    }
    dense = [s for s, value in density.items() if (value > 1 - q if switch else value >= 1 - q)]
    found = gs.why_stopped(
        gs.simulate(net, gs.Threshold(q, ties=("stay", "switch")[switch]), seeds=[0, 1])
    )
    assert set(found.nearest["node"]) == max(dense, key=len, default=set())
    for cluster, _, value in found.frame.rows():
        assert value == float(density[frozenset(found.nearest.filter(cluster=cluster)["node"])])
    assert gs.critical_threshold(net, seeds=[0, 1]) == 1 - max(density.values())


def test_the_nearest_node_is_as_near_as_it_says():
    run = gs.simulate(network("ax bx cx dx ey fy ay xy"), gs.Threshold(count=3), seeds=["a", "b"])
    assert gs.why_stopped(run).nearest.select("node", "missing").rows()[:2] == [("x", 1), ("y", 2)]


def test_only_a_finished_threshold_run_is_explained():
    for model, until in ((gs.Threshold(0.1), 1), (gs.SI(1), None)):
        with pytest.raises(gs.InputError):
            gs.why_stopped(gs.simulate(gs.path_network(9), model, seeds=[0], until=until))


@pytest.mark.parametrize(
    ("z", "inside"), [(0.6, False), (2, True), (4, True), (5.2, True), (8, False)]
)
def test_global_cascades_appear_inside_the_watts_window_only(z, inside):
    net, model = gs.erdos_renyi(20_000, mean_degree=z, rng=1), gs.Threshold(0.18)
    sizes = np.array([gs.simulate(net, model, seeds=[seed]).size for seed in range(100)])
    low, high = gs.theory.watts_window(0.18)
    assert (sizes.max() > 2000) == inside == (low < z < high) == gs.theory.can_cascade(z, 0.18)
