import pickle

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from benchmarks.story_worlds import jordan_rank, outbreak
from groundswell.inference.origins.outbreak_kernels import Law, Rows, distances_to, spread
from tests.support import agrees, events, network, random_network

NET = gs.watts_strogatz(1500, neighbours=6, p=0.2, rng=1)
ADJACENCY = NET.to_scipy()


def test_the_third_case_on_a_path_follows_the_exact_law():
    arcs = Rows(gs.path_network(5).arcs.offsets, gs.path_network(5).arcs.heads)
    cases = [spread(arcs, 2, 3, Law(1.0, 1.0), np.uint64(key))[0] for key in range(2000)]
    assert agrees(np.mean([set(each) == {1, 2, 3} for each in cases]), 0.5, 2000)


@pytest.mark.parametrize("seed", range(2))
def test_distances_against_scipy(seed):
    from scipy.sparse.csgraph import shortest_path

    net = random_network(seed)
    found = distances_to(
        Rows(net.arcs_in.offsets, net.arcs_in.heads), np.arange(25, dtype=np.int32)
    )
    expected = np.nan_to_num(shortest_path(net.to_scipy(), unweighted=True), posinf=-1)
    np.testing.assert_array_equal(found, expected.T)


def test_planted_sources_rank_high_and_lie_in_the_likely_set():
    random = np.random.default_rng(1)
    ranks = []
    held = 0
    for index in range(8):
        cases, _, (source,) = outbreak(ADJACENCY, 60, random)
        found = gs.find_source(NET, cases, rng=index)
        ranks.append(
            (found.frame["node"].index_of(source) + 1, jordan_rank(ADJACENCY, cases, source))
        )
        held += source in found.likely
    ours, jordan = np.mean(ranks, axis=0)
    assert ours < min(jordan, 10)
    assert held >= 6
    assert found.frame["probability"].sum() == pytest.approx(1)
    assert pickle.loads(pickle.dumps(found)).coverage == pytest.approx(0.9, abs=0.08)


def test_dates_of_onset_do_not_rule_out_a_source_who_fell_ill_later():
    random = np.random.default_rng(1)
    held = 0
    for index in range(5):
        cases, times, (source,) = outbreak(ADJACENCY, 60, random)
        onsets = {"node": cases, "time": times + random.gamma(4, 0.15, 60)}
        held += source in gs.find_source(NET, pl.DataFrame(onsets), rng=index).likely
    assert held >= 4


def test_parents_lead_to_the_root_and_cases_elsewhere_are_counted():
    net = network("ab bc cd de ef xy")
    log = events([("b", 1, "a"), ("c", 1, "b"), ("d", 1, "c"), ("x", 1, None)], "parent")
    found = gs.find_source(net, log, rng=1)
    assert (found.likely, found.several, found.elsewhere) == (["a"], True, 1)


def test_known_times_speak_against_later_cases_and_a_source_may_be_unseen():
    cases, times, (source,) = outbreak(ADJACENCY, 80, np.random.default_rng(2))
    rows = [
        (node, time if at % 3 == 1 else None)
        for at, (node, time) in enumerate(zip(cases, times, strict=True))
    ]
    found = gs.find_source(NET, events(rows[1:]), seen=0.8, rng=1)
    chances = dict(found.frame.select("node", "probability").rows())
    assert sum(chances[node] for node in cases[10::3]) < 0.05
    assert source in found.likely


def test_two_origins_are_noticed():
    cases, _, _ = outbreak(ADJACENCY, 80, np.random.default_rng(1), origins=2)
    found = gs.find_source(NET, cases, rng=1)
    assert found.several
    assert "several origins" in found.summary()


def test_arrows_leave_one_possible_source():
    net = gs.Network.from_edges((np.arange(1, 364) - 1) // 3, range(1, 364), direction="influences")
    found = gs.find_source(net, [1, 4, 5, 6, 13, 14, 17, 20], seen=1, rng=1)
    assert found.likely == [1]


def test_the_result_depends_on_rng_alone():
    one, other = (gs.find_source(NET, range(20), rng=1, threads=threads) for threads in (1, 2))
    assert one.frame.equals(other.frame)


@pytest.mark.parametrize(
    ("infected", "cause"),
    [
        (["a", "z"], "Unknown infected node: 'z'"),
        ([], "must name 1 to"),
        (events([("a", 1), ("b", None), ("c", None), ("d", None)]), "never infected"),
    ],
)
def test_what_it_needs(infected, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.find_source(network("ab cd"), infected, rng=1)
