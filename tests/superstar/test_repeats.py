import numpy as np
import pytest

import groundswell as gs
from benchmarks.planted_spread import retweet_network
from groundswell.superstar.growth_kernels import grow_degrees
from groundswell.superstar.repeats import ObservedRepeats, PoissonRepeats, Size
from tests.support import agrees, real


def fits(count, **options):
    graphs = (retweet_network(np.random.default_rng(seed), **options) for seed in range(count))
    return [gs.fit_superstar(net, runs=39, rng=rng, threads=1) for rng, net in enumerate(graphs)]


@pytest.mark.parametrize("has_arrows", [True, False])
def test_the_law_and_the_kernel_match_a_plain_simulator(has_arrows):
    n = 30_000
    random = np.random.default_rng(1)
    net = retweet_network(random, n, p=0.4, repeats=1, spread=0.3 if has_arrows else None)
    fit = gs.fit_superstar(net if has_arrows else net.undirected())
    frame = fit.with_repeats.frame.head(8)
    assert agrees(frame["observed"], frame["superstar"], n)
    repeats = ObservedRepeats.of(net.arcs, 0, fit.extra_edges) if has_arrows else PoissonRepeats()
    newcomers = repeats.draw(Size(n, fit.degree, fit.extra_edges), random)
    grown = grow_degrees(*newcomers, np.uint64(1))
    assert agrees(np.bincount(grown[1:])[1:9] / n, frame["superstar"], n)
    assert agrees(grown[0] / n, fit.p, n)


def test_which_way_the_arrows_point_plays_no_part():
    net = retweet_network(np.random.default_rng(1), spread=0.3)
    assert gs.fit_superstar(net, rng=1).facts == gs.fit_superstar(net.reversed(), rng=1).facts


@pytest.mark.parametrize(("repeats", "spread"), [(1, None), (0.5, 0.2)])
def test_a_true_graph_with_repeats_is_seldom_rejected(repeats, spread):
    found = fits(150, n=1000, p=0.3, repeats=repeats, spread=spread)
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


def test_the_share_drawn_is_not_passed_off_as_the_chance_for_a_retweet():
    (fit,) = fits(1, p=0.2, repeats=0.5)
    assert fit.p == pytest.approx(1 - 0.8 * np.exp(-0.5 * 0.2), abs=0.03)
    assert "above the model's p" in fit.summary()
    assert fit.nearest_laws is fit.with_repeats


def test_laws_with_repeats_are_not_shown_where_they_fit_worse():
    net = gs.read_network(real("retweets/rt_tlot.xlsx"), direction="undirected")
    fit = gs.fit_superstar(net, runs=19, rng=1)
    assert fit.facts.superstar_error == fit.errors["superstar"].mean() < 0.15
    assert "those with repeats fit worse" in fit.summary()


def test_neither_law_is_called_closer_when_both_are_far_off():
    fit = gs.fit_superstar(gs.ring_network(500), runs=19, rng=1)
    assert fit.neither_fits
    assert "Neither law fits" in fit.summary()
    assert "closer" not in fit.summary()


def test_the_summary_says_how_much_of_the_graph_was_fitted():
    net = gs.Network.from_edges(
        [0] * 9 + [*range(10, 25)], [*range(1, 10), *range(25, 40)], direction="undirected"
    )
    assert "25.0% of the 40 people" in gs.fit_superstar(net, runs=19, rng=1).summary()
