"""The kernels that take changes out of order must give the runs of the one that keeps it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import groundswell as gs
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.engines.one_course import OneCourseEngine
from groundswell.simulation.engines.passage import PassageEngine
from groundswell.simulation.starts import set_up

KEY = np.uint64(11)
MODELS = {
    "SI": gs.SI(0.4),
    "SIR": gs.SIR(0.6, 1),
    "SEIR": gs.SEIR(0.6, 2, 1),
    "gamma": gs.SIR(0.6, duration=stats.gamma(4, scale=0.25)),
    "rounds": gs.SIR.discrete(p_infect=0.2, p_recover=0.3),
    "latent rounds": gs.Compartments(
        probabilities={"S + I -> E": 0.3, "E -> I": 0.5, "I -> R": 0.4}, infectious=["I"]
    ),
    "two infectious states, one unseen": gs.Compartments(
        {"S + A -> A": 0.3, "S + I -> A": 0.5, "A -> I": 1, "A -> R": 0.3, "I -> R": 1},
        infectious=["I"],
    ),
}


def weighted(net, weights):
    edges = net.edges().with_columns(weight=weights(net.n_edges))
    return gs.Network.from_frame(edges, direction="influences", weight="weight")


def both_engines(setup):
    engine = engine_for(setup)
    assert isinstance(engine, OneCourseEngine)
    return engine, PassageEngine(setup, setup.model)


def assert_same_runs(setup, runs=6):
    ours, twin = both_engines(setup)
    for run in range(runs):
        for found, expected in zip(ours.trace(KEY, run), twin.trace(KEY, run), strict=True):
            np.testing.assert_array_equal(found, expected)
    for found, expected in zip(ours.tally(KEY, 3, runs), twin.tally(KEY, 3, runs), strict=True):
        np.testing.assert_array_equal(found, expected)


@pytest.fixture(scope="module")
def net():
    return gs.preferential_attachment(1500, m=3, rng=1)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("end", [{}, {"until": 3}, {"times": [0, 1, 2, 5]}], ids=str)
def test_the_runs_are_those_of_first_passage(net, model, end):
    assert_same_runs(set_up(net, model, [5, 700], **end))
    assert_same_runs(set_up(net, model, gs.RandomSeeds(count=4), **end))


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_so_are_those_that_go_on_from_an_earlier_run_or_lack_some_nodes(net, model):
    earlier = gs.simulate(net, model, seeds=range(20), until=2, rng=1)
    assert_same_runs(set_up(net, model, initial=earlier))
    assert_same_runs(set_up(net, model, [5, 700]).without(np.array([0, 1, 9], np.int32)))


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_so_are_those_on_a_dense_network(model):
    assert_same_runs(set_up(gs.erdos_renyi(300, mean_degree=120, rng=1), model, [5]))


@pytest.mark.parametrize("orders", [1, 20])
def test_so_are_those_with_weights(net, orders):
    random = np.random.default_rng(1)
    heavy = weighted(net, lambda count: 10 ** (orders * (random.random(count) - 0.3)))
    setup = set_up(heavy, gs.SIR(0.6, 1, weighted=True), range(30))
    ours, twin = both_engines(setup)
    for run in range(5):
        found, expected = ours.trace(KEY, run), twin.trace(KEY, run)
        np.testing.assert_array_equal(found.time, expected.time)
        np.testing.assert_array_equal(np.sort(found.node), np.sort(expected.node))
    np.testing.assert_array_equal(ours.tally(KEY, 0, 5).hits, twin.tally(KEY, 0, 5).hits)


def ever_earlier_offers(length=300, crowd=3000):
    """Each node of a fast path reaches a hub sooner than the last, and the hub reaches a crowd."""
    hub = length
    path = np.arange(length)
    tails = np.concatenate([path[:-1], path, np.full(crowd, hub)])
    heads = np.concatenate([path[1:], np.full(length, hub), hub + 1 + np.arange(crowd)])
    weights = np.concatenate([np.full(length - 1, 1e9), 1e-30 * 1.25**path, np.full(crowd, 1e-3)])
    edges = {"source": tails, "target": heads, "weight": weights}
    return gs.Network.from_frame(edges, direction="influences", weight="weight")


def test_a_run_that_would_take_its_nodes_again_and_again_is_left_to_first_passage(monkeypatch):
    setup = set_up(ever_earlier_offers(), gs.SI(1, weighted=True), [0], times=[1, 1e3])
    asked = []
    in_order = PassageEngine._add_passages
    monkeypatch.setattr(
        PassageEngine, "_add_passages", lambda *given: asked.append(given[0]) or in_order(*given)
    )
    assert_same_runs(setup, runs=20)
    assert any(isinstance(engine, OneCourseEngine) for engine in asked)
    assert_same_runs(replace(setup, times=None), runs=3)  # and it has left nothing behind


def test_a_stay_too_short_for_the_clock_still_ends_after_it_begins(net):
    changes = gs.simulate(net, gs.SEIR(0.6, 1e30, 1), seeds=[0], rng=3).changes
    courses = changes.filter(changes["node"] != 0).group_by("node").agg("state")["state"]
    assert len(courses) > 500
    assert courses.unique().to_list() == [["E", "I", "R"]]
