import numpy as np
import pytest

import groundswell as gs
from tests.support import events


def branching(end, seed=1):
    """200 starters, Poisson(2) offspring, gamma delays of mean 5, and three generations."""
    random = np.random.default_rng(seed)
    rows = [(node, 0.0, None) for node in range(200)]
    cases = list(rows)
    for _ in range(3):
        children = [
            (time + delay, node)
            for node, time, _ in cases
            for delay in random.gamma(4, 5 / 4, random.poisson(2))
        ]
        cases = [(len(rows) + index, *child) for index, child in enumerate(children)]
        rows += cases
    return events([row for row in rows if row[1] <= end], "parent", start=0, end=end)


@pytest.mark.parametrize("end", [1, 4, 7])
def test_a_log_too_short_to_show_the_delay_gives_only_a_lower_bound(end):
    found = gs.reproduction_number(None, branching(end))
    assert (found.obstacle, found.frame["r"].count()) == ("too short", 0)
    assert found.frame["low"][0] < 2
    assert "no reproduction number" in found.summary()


@pytest.mark.parametrize("end", [12, 16])
def test_a_longer_one_gives_an_interval_that_holds(end):
    rows = [gs.reproduction_number(None, branching(end, seed)).frame.row(0) for seed in range(20)]
    assert sum(low < 2 < high for *_, low, high in rows) >= 17


def test_chance_neighbours_are_no_offspring():
    net = gs.erdos_renyi(1500, mean_degree=12, rng=1)
    log = gs.simulate(net, gs.Adoption("spontaneous", background=0.05), until=10, rng=1).events
    found = gs.reproduction_number(net, events(log.frame.select("node", "time").rows()))
    assert found.r0_corrected > 1
    assert (found.obstacle, found.frame["r"].count()) == ("no influence", 0)
    assert "coincidence" in found.summary()


@pytest.mark.parametrize("seed", range(1, 5))
def test_an_epidemic_with_no_background_is_not_diluted(seed):
    net = gs.erdos_renyi(3000, mean_degree=5, rng=1)
    log = gs.simulate(net, gs.SIR(0.5, 1), seeds=range(20), rng=seed).events
    truth = gs.reproduction_number(net, log).frame["r"][0]
    bare = events(log.frame.select("node", "time").rows())
    *_, low, high = gs.reproduction_number(net, bare).frame.row(0)
    assert low < truth < (high or np.inf)


def test_without_parents_it_agrees_with_the_parents():
    net = gs.erdos_renyi(6000, mean_degree=8, rng=1)
    model = gs.Adoption("simple", 0.2, fade=0.5, background=0.01)
    log = gs.simulate(net, model, until=12, rng=1).events
    bare = events(log.frame.select("node", "time").rows(), start=0, end=12)
    *_, r, low, high = gs.reproduction_number(net, bare).frame.row(0)
    truth = gs.reproduction_number(net, log).frame["r"][0]
    assert low < truth < high
    assert r == pytest.approx(truth, rel=0.2)
