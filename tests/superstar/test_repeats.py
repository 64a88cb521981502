import numpy as np
import pytest

import groundswell as gs
from benchmarks.planted_spread import retweet_network
from groundswell.superstar.growth_kernels import degrees_with_repeats
from groundswell.superstar.repeats import Retweeting
from tests.support import agrees


def fits(count, **options):
    graphs = (retweet_network(np.random.default_rng(seed), **options) for seed in range(count))
    return [gs.fit_superstar(net, runs=39, rng=rng, threads=1) for rng, net in enumerate(graphs)]


def test_the_law_and_the_kernel_match_a_plain_simulator():
    n = 30_000
    fit = gs.fit_superstar(retweet_network(np.random.default_rng(1), n, p=0.4, repeats=1))
    law = Retweeting.fitted(n, fit.degree, fit.extra_edges)
    assert (law.p, law.further) == pytest.approx((0.4, 0.6), abs=0.015)
    frame = fit.with_repeats.frame.head(8)
    assert agrees(frame["observed"], frame["superstar"], n)
    grown = degrees_with_repeats(n, law, np.uint64(1))
    assert agrees(np.bincount(grown[1:])[1:9] / n, frame["superstar"], n)
    assert agrees(grown[0] / n, fit.p, n)


@pytest.mark.parametrize("repeats", [0.2, 1])
def test_a_true_graph_with_repeats_is_seldom_rejected(repeats):
    found = fits(150, n=1000, p=0.3, repeats=repeats)
    assert sum(fit.is_rejected for fit in found) <= 15
    assert sum(fit.closer == "attachment" for fit in found) <= 15


@pytest.mark.parametrize("choice", ["uniform", "two stars"])
def test_other_graphs_with_repeats_are_still_rejected(choice):
    assert all(fit.is_rejected for fit in fits(5, choice=choice))


def test_repeats_alone_make_no_superstar():
    assert sum(fit.stands_out for fit in fits(20, n=1000, p=0, repeats=1)) <= 3


def test_graphs_at_the_extremes():
    everyone = gs.erdos_renyi(30, mean_degree=29, rng=1)
    assert gs.fit_superstar(everyone, rng=1).is_rejected
    assert gs.fit_superstar(gs.ring_network(500), rng=1).is_rejected
    assert gs.fit_superstar(gs.ring_network(5), rng=1).summary()
