import networkx as nx
import numpy as np
import pytest

import groundswell as gs
from tests.support import events, network

CERTAIN = gs.IndependentCascade(1)


def test_repeated_seeds_count_once():
    assert gs.simulate(network("ab"), gs.IndependentCascade(0), seeds=["a", "a"]).size == 1


def test_an_unknown_seed_is_named_and_text_finds_a_number():
    with pytest.raises(gs.InputError, match="seed: 3"):
        gs.simulate(gs.path_network(3), CERTAIN, seeds=[3])
    run = gs.simulate(gs.path_network(3), CERTAIN, seeds=["0"], until=0)
    assert run.events.frame["node"].to_list() == [0]


def test_ids_are_not_positions():
    run = gs.simulate(network([(1, 0)], "influences"), CERTAIN, seeds=[1])
    assert run.events.frame["node"].to_list() == [1, 0]


@pytest.mark.parametrize("seeds", [[(0, 0)], (0, 0), "(0, 0)"])
def test_ids_that_are_tuples(seeds):
    assert (
        gs.simulate(gs.Network.from_networkx(nx.grid_2d_graph(2, 2)), CERTAIN, seeds=seeds).size
        == 4
    )


def test_a_start_is_required():
    with pytest.raises(gs.InputError, match="seeds="):
        gs.simulate(network("ab"), CERTAIN)
    assert gs.ensemble(network("ab"), CERTAIN, seeds=[]).mean == 0


def test_a_log_can_be_the_start():
    log = events([("b", 3), ("c", None), ("z", 4)])
    assert gs.simulate(network("ab bc cd"), CERTAIN, initial=log, until=1).size == 4


@pytest.mark.parametrize(
    "options",
    [
        {"runs": 0},
        {"until": -1},
        {"until": 1.5},
        {"threads": 0},
        {"times": [3], "until": 2},
        {"level": 1},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(gs.InputError, match=next(iter(options))):
        gs.ensemble(network("ab"), CERTAIN, seeds=["a"], **options)


@pytest.mark.parametrize(
    "model",
    [
        gs.IndependentCascade(0.15),
        gs.LinearThreshold(),
        gs.SIR(0.3, 1),
        gs.Adoption("simple", 0.2, fade=1),
    ],
)
def test_stopping_and_going_on_changes_nothing(model):
    net = gs.erdos_renyi(200, mean_degree=6, rng=1)
    stopped = [gs.simulate(net, model, seeds=range(10), until=2, rng=rng) for rng in range(400)]
    whole = gs.ensemble(net, model, seeds=range(10), runs=4000, rng=1)
    alone = [
        gs.simulate(net, model, initial=run, rng=999 + rng).size for rng, run in enumerate(stopped)
    ]
    many = [
        gs.ensemble(net, model, initial=run, runs=3, rng=999 + rng).mean
        for rng, run in enumerate(stopped)
    ]
    assert [np.mean(alone), np.mean(many)] == pytest.approx(
        [whole.mean] * 2, abs=4 * whole.sizes.std() / 20
    )


def test_seeds_in_other_containers():
    net, seeds = gs.path_network(5), [0]
    assert gs.sweep(net, [CERTAIN] * 2, seeds=iter(seeds)).frame["mean"].to_list() == [5, 5]
    assert gs.simulate(net, CERTAIN, seeds=net.degrees().head(2), until=0).size == 2
    run = gs.simulate(net, CERTAIN, seeds=seeds)
    seeds.append(3)
    assert run.provenance["parameters"]["seeds"] == [0]
