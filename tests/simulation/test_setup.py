import networkx as nx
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
