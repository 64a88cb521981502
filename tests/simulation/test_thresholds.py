from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from scipy import stats

import groundswell as gs
from tests.support import REFERENCE, TIES, agrees, heard_by, network, random_network

EXAMPLE = REFERENCE["coordination"]["example"]


def rounds_of(run):
    return dict(run.events.frame.select("node", "time").rows())


@pytest.mark.parametrize("case", EXAMPLE["cases"])
def test_the_reference_example(case):
    q, ties = Fraction(case["q"]), TIES[case["rule"]]
    expected = {node: t for t, nodes in enumerate(case["new_adopters_by_round"]) for node in nodes}
    for model in (
        gs.Coordination(float(1 - q), float(q), ties=ties),
        gs.Threshold(float(q), ties=ties),
    ):
        assert (
            rounds_of(gs.simulate(network(EXAMPLE["edges"]), model, seeds=case["seeds"]))
            == expected
        )


def test_the_reference_capacities():
    block = [15 * row + column for row in (6, 7, 8) for column in (6, 7, 8)]
    setups = [
        (gs.path_network(21), [10]),
        (gs.grid_network(15, 15), block),
        (gs.grid_network(15, 15, neighbours=8), block),
        (gs.tree_network(3, 5), [0]),
        (gs.tree_network(4, 4), [0]),
    ]
    for (net, seeds), case in zip(
        setups, REFERENCE["coordination"]["capacity"]["cases"], strict=True
    ):
        assert net.n_nodes == case["n"]
        for name in list(case)[3:]:
            shift = {"capacity": 0, "below": -1, "above": 1}[name.split("_")[-1]] * Fraction(
                1, 1000
            )
            model = gs.Threshold(Fraction(case["capacity"]) + shift, ties=TIES[name.split("_")[0]])
            assert gs.simulate(net, model, seeds=seeds).size == case[name]


def slow_cascade(net, tips, seeds):
    heard, adopted = heard_by(net), dict.fromkeys(seeds, 0)
    for time in range(1, net.n_nodes + 1):
        active = {v: sum(w for u, w in heard[v].items() if u in adopted) for v in heard if heard[v]}
        adopted = {v: time for v in active if tips(v, active[v], sum(heard[v].values()))} | adopted
    return adopted


@pytest.mark.parametrize("seed", range(16))
def test_against_a_slow_twin(seed):
    weighted, switch = seed % 4 > 1, seed % 8 > 3
    net = random_network(seed, edges=70, weighted=weighted)
    tenths = dict(enumerate(np.random.default_rng(seed).integers(0, 8, 25).tolist()))
    options = {"ties": "switch" if switch else "stay", "weighted": weighted}
    by_share = gs.Threshold({node: tenth / 10 for node, tenth in tenths.items()}, **options)
    expected = slow_cascade(net, lambda v, a, k: 10 * a + switch > tenths[v] * k, [0, 1])
    assert rounds_of(gs.simulate(net, by_share, seeds=[0, 1])) == expected
    by_count = gs.Threshold(
        count=pl.DataFrame({"node": list(tenths), "count": list(tenths.values())}), **options
    )
    expected = slow_cascade(net, lambda v, a, k: a >= tenths[v], [0, 1])
    assert rounds_of(gs.simulate(net, by_count, seeds=[0, 1])) == expected


def test_every_float_tie_is_seen():
    for degree in range(2, 30):
        star = gs.tree_network(degree, 1)
        for active in range(1, degree):
            a, b = (degree - active) / 10, active / 10
            for ties, moved in (("stay", 0), ("switch", 1)):
                run = gs.simulate(
                    star, gs.Coordination(a, b, ties=ties), seeds=range(1, active + 1), until=1
                )
                assert run.size == active + moved


def test_a_self_loop_is_no_neighbour():
    assert gs.simulate(network("ab bb"), gs.Threshold(fraction=0.6), seeds=["a"]).size == 2


@pytest.mark.parametrize("uniform", [stats.uniform(), stats.Uniform(a=0, b=1)])
def test_drawn_thresholds_give_linear_threshold(uniform):
    many = gs.ensemble(gs.path_network(4), gs.Threshold(uniform), seeds=[0], runs=2000, rng=1)
    assert agrees(many.frame["probability"], [1, 1 / 2, 1 / 4, 1 / 4], 2000)


def test_a_million_rounds():
    run = gs.simulate(gs.path_network(10**6), gs.Threshold(count=1), seeds=[0])
    assert run.counts.row(-1) == (10**6 - 1, 0, 10**6)


def test_a_table_with_gaps_is_refused_by_name():
    with pytest.raises(gs.InputError, match=r"fraction.*'c'"):
        gs.simulate(network("ab bc"), gs.Threshold({"a": 0.1, "b": 0.2}), seeds=["a"])
    with pytest.raises(gs.InputError, match=r"gaps.*'b'"):
        gs.Threshold({"a": 0.1, "b": None})
