"""Measurements on a dated network, against the same ones on each moment's own network."""

from collections import Counter

import numpy as np
import pytest

import groundswell as gs
from groundswell.data.timeline import timeline_of
from groundswell.inference.hazards.cohort import cohort_of
from groundswell.inference.hazards.peers import PeerKernel, Peers
from tests.support import dated, events, holding, random_spells


def study(seed):
    rows = random_spells(seed, rows=90)
    random = np.random.default_rng(seed)
    times = dict(zip(range(9), random.integers(0, 20, 9).tolist(), strict=True))
    net = dated(rows, ("undirected", "influences")[seed % 2], nodes=range(12))
    return rows, times, net, events(times.items(), start=0, end=20)


def heard(rows, times, net, node, time):
    """Those whom the node hears at a time, and those among them who were active before it."""
    sources = {a for a, b in holding(rows, time, net.directed) if b == node}
    return sources, {a for a in sources if times.get(a, np.inf) < time}


@pytest.mark.parametrize("seed", range(6))
def test_thresholds_links_and_exposure(seed):
    rows, times, net, log = study(seed)
    found = gs.activation_thresholds(net, log).frame
    for node, time, k_in, k_a in found.select("node", "time", "k_in", "k_a").rows():
        assert (k_in, k_a) == tuple(map(len, heard(rows, times, net, node, time)))

    for node, parent in gs.cascades(net, log, window=100).trees.select("node", "parent").rows():
        _, active = heard(rows, times, net, node, times[node])
        assert parent == min(active, key=lambda a: (-times[a], a), default=None)

    held = Counter()
    for node in range(12):
        moments = np.arange(0, times.get(node, 20) + 0.1, 0.5)
        held.update({len(heard(rows, times, net, node, time)[1]) for time in moments})
    curve = gs.exposure_curve(net, log).frame
    assert {k: count for k, count in curve.select("k", "exposed").rows() if count} == held


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("kernel", "term"),
    [
        (PeerKernel("simple"), lambda active, degree: active),
        (PeerKernel("fractional"), lambda active, degree: active / max(degree, 1)),
        (PeerKernel("count", count=2), lambda active, degree: active >= 2),
        (PeerKernel("threshold", threshold=0.5), lambda active, degree: 2 * active >= degree > 0),
    ],
)
def test_the_peer_term_of_explain(seed, kernel, term):
    rows, times, net, log = study(seed)
    timeline = timeline_of(net, log)
    cohort = cohort_of(timeline, np.zeros(12, np.int32))
    found = Peers(cohort, timeline.net).exposure(kernel)

    def at(node, time):
        sources, active = heard(rows, times, net, node, time)
        return float(term(len(active), len(sources)))

    totals = [sum(at(node, t + 0.5) for t in range(times.get(node, 20))) for node in range(12)]
    assert found.by_node == pytest.approx(totals)
    if cohort.step <= 1:
        felt = [at(node, times[node] - 0.5) for node in cohort.adopters]
        assert found.at_adoption == pytest.approx(felt)


def test_links_that_follow_adoption_do_not_pass_for_influence():
    """Each adopter then follows two who came just before. Nobody was influenced."""
    random = np.random.default_rng(1)
    times = np.sort(random.uniform(0, 100, 400))
    rows = [(a - gap, a, times[a] + 0.01, None) for a in range(9, 400) for gap in (2, 7)]
    rows += [(a, b, None, None) for a, b in random.integers(1000, size=(3000, 2)).tolist()]
    net = dated(rows, "influences", nodes=range(1000))
    log = events(enumerate(times))
    assert gs.explain(net.aggregated(), log, rng=1).verdict != "spontaneous"
    assert gs.explain(net, log, rng=1).verdict == "spontaneous"


@pytest.mark.parametrize("seed", range(2))
def test_joining_a_growing_network_does_not_pass_for_influence(seed):
    random = np.random.default_rng(seed)
    joined = random.uniform(0, 50, 1000)
    a, b = random.integers(1000, size=(2, 8000))
    edges = {"a": a, "b": b, "since": np.maximum(joined[a], joined[b])}
    net = gs.Network.from_frame(edges, direction="follows", nodes=range(1000))
    times = joined + random.exponential(50, 1000)
    log = events([row for row in enumerate(times) if row[1] < 60], start=0, end=60)
    assert gs.explain(net, log, rng=1).verdict == "spontaneous"


def test_events_outside_all_edges_are_pointed_out():
    net = dated([(node, node + 1, 0, 1) for node in range(30)])
    with pytest.warns(gs.DataWarning, match="same unit"):
        gs.activation_thresholds(net, events([(node, 5 + node) for node in range(30)]))


def test_a_log_and_a_network_meet_on_one_clock():
    net = dated([("a", "b", "2024-01-01", "2024-03-01"), ("a", "c", "2024-03-01", None)])
    log = events([("a", "2024-02-01"), ("b", "2024-03-01"), ("c", "2024-03-01")])
    assert gs.activation_thresholds(net, log).frame["k_a"].to_list() == [0, 0, 1]
    with pytest.raises(gs.InputError, match="mixed with plain numbers"):
        gs.activation_thresholds(net, events([("a", 1), ("b", 2)]))
