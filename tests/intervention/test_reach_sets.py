"""Reverse-reachable sets against forward runs, and their cover against a plain greedy one."""

import numpy as np
import pytest

import groundswell as gs
from groundswell.intervention.coverage import Coverage, covered_in
from groundswell.intervention.reach_sets import Sample, Sampler, sources_of
from groundswell.runtime.runner import Workers
from groundswell.simulation.state import NOBODY

N = 40
MODELS = [
    gs.IndependentCascade(0.2),
    gs.IndependentCascade("1/in-degree"),
    gs.IndependentCascade("weight"),
    gs.LinearThreshold(),
    gs.LinearThreshold("weight"),
]


@pytest.fixture(scope="module")
def net():
    random = np.random.default_rng(1)
    tails, heads = np.nonzero((random.random((N, N)) < 0.12) & ~np.eye(N, dtype=bool))
    weights = random.random(len(tails)) / np.bincount(heads)[heads]
    return gs.Network.from_edges(
        tails, heads, weights=weights, direction="influences", nodes=range(N)
    )


def sample_of(net, model, size, rounds=N, taken=NOBODY, threads=1):
    sample = Sample(Sampler(sources_of(net, model)._replace(rounds=rounds)), taken, 1, "test")
    for total in (size / 3, size):
        sample.grow_to(total, Workers(threads))
    return sample


def sets_of(sample):
    sets = []
    for part in sample.parts:
        for nodes, lanes in zip(
            np.split(part.nodes, part.ends[:-1]), np.split(part.lanes, part.ends[:-1]), strict=True
        ):
            sets += [set(nodes[lanes == lane].tolist()) for lane in range(64)]
    return sets


@pytest.mark.parametrize("until", [1, 2, None])
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_the_share_of_sets_covered_is_the_spread(net, model, until):
    def spread(seeds):
        return gs.ensemble(net, model, seeds=seeds, until=until, runs=100_000, rng=1).mean

    sample = sample_of(net, model, 400_000, until or N, taken=np.array([5]))
    gain = covered_in(sample, np.array([0, 1])).sum() / sample.n_sets * N
    assert gain == pytest.approx(spread([0, 1, 5]) - spread([5]), rel=0.03)


def test_threads_change_nothing(net):
    one, two = (sample_of(net, MODELS[0], 500_000, threads=threads) for threads in (1, 2))
    assert one.counts.tolist() == two.counts.tolist()


@pytest.mark.parametrize("half", [None, 0, 1])
@pytest.mark.parametrize("is_narrowed", [False, True])
def test_the_lazy_cover_is_the_plain_greedy_one(net, half, is_narrowed):
    sample = sample_of(net, MODELS[1], 2000)
    left = sets_of(sample)[slice(None) if half is None else slice(half, None, 2)]
    listed = np.arange(0, N, 2)
    if is_narrowed:
        sample.narrow_to(listed)
    costs = np.random.default_rng(2).uniform(0.5, 3, N)
    money = 12.0
    coverage = Coverage(sample, listed)
    offers = coverage.offers(listed, costs[listed], costs[listed])
    bought = coverage.buy(offers, money, NOBODY, half)

    expected = []
    while affordable := [v for v in listed if costs[v] <= money and v not in expected]:
        best = max(affordable, key=lambda node: sum(node in each for each in left) / costs[node])
        expected.append(best)
        money -= costs[best]
        left = [each for each in left if best not in each]
    assert bought.tolist() == expected


def test_a_full_memory_gives_up_the_hopeless_and_goes_on():
    net = gs.preferential_attachment(5000, m=3, rng=1)
    model = gs.IndependentCascade("1/in-degree")
    free, held = (gs.choose_seeds(net, model, k=5, max_memory=m, rng=1) for m in (None, 2e6))
    assert "limit on memory" not in held.method
    assert held.spread >= 0.99 * free.spread
