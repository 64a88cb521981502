from itertools import combinations

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from benchmarks.story_worlds import budget_case, exact_worth
from groundswell.intervention import races
from groundswell.intervention.purse import Purse
from tests.support import network

CERTAIN = gs.IndependentCascade(1)


def stars(*sizes):
    edges = [(f"hub{at}", f"{at}-{leaf}") for at, size in enumerate(sizes) for leaf in range(size)]
    return network(edges, "influences")


def costs_of(net, **own):
    return dict.fromkeys(net.nodes, 1) | own


@pytest.mark.parametrize("model", [CERTAIN, gs.Threshold(count=1)])
def test_a_cheap_pair_beats_a_costly_star_only_when_it_reaches_more(model):
    costs = {"hub0": 10, "hub1": 5, "hub2": 5}
    for big, best in ((50, {"hub1", "hub2"}), (70, {"hub0"})):
        net = stars(big, 30, 30)
        plan = gs.choose_seeds(net, model, costs=costs_of(net, **costs), budget=10, rng=1)
        assert set(plan.nodes) == best
        assert plan.frame["spent"][-1] == 10


def test_a_bargain_does_not_crowd_out_the_one_great_node():
    net = stars(90, 2)
    plan = gs.choose_seeds(net, CERTAIN, costs=costs_of(net, hub0=50), budget=50, rng=1)
    assert (plan.nodes, plan.spread) == (["hub0"], 91)
    assert "for 50 of a budget of 50" in plan.summary()
    assert plan.curves["spent"].max() <= 50


@pytest.mark.parametrize("enumerates", [True, False])
@pytest.mark.parametrize("blocks", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_against_enumeration(seed, blocks, enumerates, monkeypatch):
    if not enumerates:
        monkeypatch.setattr(races, "_MOST_ENUMERATED", 0)
    case = budget_case(seed, blocks)
    choose = gs.choose_blocks if blocks else gs.choose_seeds
    plan = choose(case.net, gs.IndependentCascade("weight"), **case.options, rng=seed)
    assert plan.frame["spent"][-1] <= case.options["budget"]
    assert exact_worth(case, plan.nodes) >= 0.95 * case.best


@pytest.mark.parametrize("seed", range(5))
def test_full_choices_against_a_slow_twin(seed):
    costs = np.random.default_rng(seed).integers(0, 6, 8).astype(float)
    within = [c for k in range(9) for c in combinations(range(8), k) if costs[list(c)].sum() <= 9]
    full = [one for one in within if not any(set(one) < set(other) for other in within)]
    assert sorted(map(tuple, Purse(costs, 9).full_choices(np.arange(8)))) == sorted(full)


@pytest.mark.parametrize("model", [gs.IndependentCascade(0.5), gs.SIR(1, 1)])
def test_values_steer_the_choice_to_a_region(model):
    net = stars(60, 20)
    region = {f"1-{leaf}": 3 for leaf in range(20)}
    plan = gs.choose_seeds(net, model, k=1, values=region, rng=1)
    assert plan.nodes == ["hub1"]
    assert plan.gain.value == pytest.approx(30, rel=0.05)
    assert plan.frame["gain"][0] == pytest.approx(30, rel=0.1)

    joined = network([*net.edges().rows(), ("top", "hub0"), ("top", "hub1")], "influences")
    blocks = gs.choose_blocks(joined, model, k=1, seeds=["top"], values=region, rng=1)
    assert blocks.nodes == ["hub1"]
    assert blocks.gain.value == pytest.approx(15, rel=0.1)


def test_handles_match_whatever_their_case():
    values = {"@HUB1": 100, "hub0": 1, "nobody": 5}
    with pytest.warns(gs.DataWarning, match="'nobody'"):
        assert gs.choose_seeds(stars(2, 2), CERTAIN, k=1, values=values, rng=1).nodes == ["hub1"]


def test_an_epidemic_is_seeded_as_well_as_the_cascade_that_it_resembles():
    net = gs.preferential_attachment(200, m=2, rng=1)
    money = {"costs": net.degrees().select("node", 1 + pl.col("k_out") / 3), "budget": 15}
    spreads = [
        gs.ensemble(net, gs.SIR(0.2, 1), seeds=plan.nodes, runs=5000, rng=1).mean
        for plan in (
            gs.choose_seeds(net, model, **money, rng=1)
            for model in (gs.SIR(0.2, 1), gs.IndependentCascade(1 / 6))
        )
    ]
    assert spreads[0] > 0.95 * spreads[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"costs": {"hub0": 1}, "budget": 2}, "no value for 2 of the candidates"),
        ({"budget": 2}, "both costs and budget"),
        ({"k": 1, "budget": 2}, "take the place of k"),
        ({"costs": {"hub0": 3}, "candidates": ["hub0"], "budget": 2}, "pays for none"),
        ({"costs": {"hub0": -1}, "budget": 2}, "must not be negative"),
        ({"k": 1, "values": {"nobody": 1}}, "gives nobody"),
    ],
)
def test_options_that_cannot_be_met(options, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.choose_seeds(stars(2), CERTAIN, **options)
