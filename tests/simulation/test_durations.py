import math
from datetime import timedelta

import numpy as np
import pytest
from scipy import integrate, stats

import groundswell as gs
from tests.simulation.twin import alike, same_law, same_mean
from tests.support import agrees, random_network

EDGE = gs.path_network(2)
GAMMA = stats.gamma(4, scale=0.25)
RUNS = 100_000


def passes(model, **options):
    return gs.ensemble(EDGE, model, seeds=[0], runs=RUNS, rng=1, **options).mean - 1


@pytest.mark.parametrize("until", [None, 1000])
@pytest.mark.parametrize(
    ("duration", "chance"),
    [
        (GAMMA, 1 - 1.5**-4),
        (stats.gamma(0.2, scale=5), 1 - 11**-0.2),
        (stats.Uniform(a=0, b=1), 1 - (1 - math.exp(-2)) / 2),
        (stats.poisson(0.7), 1 - math.exp(0.7 * math.expm1(-2))),
        (0.5, 1 - math.exp(-1)),
        ([0, 0.5, 0.5, 3], 1 - (1 + 2 * math.exp(-1) + math.exp(-6)) / 4),
    ],
)
def test_one_edge(duration, chance, until):
    assert agrees(passes(gs.SIR(2, duration=duration), until=until), chance, RUNS)


@pytest.mark.parametrize(
    "law", [GAMMA, stats.lognorm(2), stats.weibull_min(0.4), stats.pareto(1.2)]
)
def test_the_table_is_true_to_the_quantiles(law):
    times, hazards = gs.After(law).hazard
    wanted = np.geomspace(1e-3, 30, 500)
    assert np.interp(wanted, hazards, times) == pytest.approx(law.isf(np.exp(-wanted)), rel=2e-3)


def test_a_sample_gives_only_its_own_values():
    net = gs.path_network(500)
    run = gs.simulate(net, gs.SIR(0, duration=[1, 2.5, 7]), seeds=range(500), rng=1)
    assert set(run.changes["time"]) == {1, 2.5, 7}


def test_the_earlier_change_wins_unless_there_are_chances():
    def dies(rates):
        model = gs.Compartments({"S + I -> I": 0} | rates)
        return gs.ensemble(EDGE, model, seeds=[0], runs=RUNS, rng=1).states["D"][0]

    assert agrees(dies({"I -> R": GAMMA, "I -> D": 2}), 1 - 1.5**-4, RUNS)
    assert agrees(dies({"I -> R": GAMMA, "I -> D": gs.After(0.8)}), GAMMA.sf(0.8), RUNS)
    branches = {"I -> R": gs.After(1, chance=0.6), "I -> D": gs.After(9, chance=0.4)}
    assert agrees(dies(branches), 0.4, RUNS)
    assert agrees(dies({"I -> R": 1, "I -> D": gs.After(1, chance=0.5)}), 0.5 / math.e, RUNS)


def test_infectiousness_goes_by_the_time_since_infection():
    steps = gs.SIR(1, duration=3, infectiousness={1: 0.5, 2: 0.1})
    assert agrees(passes(steps), 1 - math.exp(-0.6), RUNS)
    density = gs.SIR(2, 1, infectiousness=GAMMA)
    escapes = integrate.quad(lambda t: math.exp(-t - 2 * GAMMA.cdf(t)), 0, 50)[0]
    assert agrees(passes(density), 1 - escapes, RUNS)
    # The latent time counts, so the second case is past its best once it turns infectious.
    late = gs.SEIR(1e4, latent=2, duration=1, infectiousness={0: 1, 2: 0})
    assert gs.simulate(gs.path_network(3), late, seeds=[0], rng=1).size == 2


@pytest.mark.parametrize(
    "rates",
    [
        {"S + I -> E": 0.8, "E -> I": 2, "I -> R": 1},
        {"S + I -> I": 0.7, "I -> S": 1},
        {"S + I -> I": 0.7, "S + Z -> Z": 0.5, "I + Z -> Z": 0.4, "I -> Z": 0.5, "S -> Z": 0.1},
    ],
)
def test_exponential_durations_are_rates(rates):
    net = random_network(1, n=12, edges=40, weighted=True)
    waits = {rule: stats.expon(scale=1 / rate) for rule, rate in rates.items() if "+" not in rule}
    many = [
        gs.ensemble(
            net, gs.Compartments(own, weighted=True), seeds=[0], until=2, runs=20_000, rng=rng
        )
        for rng, own in enumerate([rates, rates | waits])
    ]
    assert same_law(*many)


def test_sizes_are_the_same_with_and_without_a_clock():
    net = gs.erdos_renyi(3000, mean_degree=5, rng=1)
    for model in (
        gs.SEIR(0.5, latent=2, duration=GAMMA),
        gs.SIR.discrete(p_infect=0.2, p_recover=0.5),
    ):
        many = gs.ensemble(net, model, seeds=gs.RandomSeeds(count=3), runs=30, rng=1)
        assert many.peaks["size"].to_list() == many.sizes.tolist()
        timed = gs.ensemble(net, model, seeds=gs.RandomSeeds(count=3), runs=30, until=10**6, rng=1)
        assert timed.states.equals(many.states)


def test_against_eon():
    EoN = pytest.importorskip("EoN")
    net = gs.erdos_renyi(60, mean_degree=4, rng=1)
    graph = net.to_networkx()
    random = np.random.default_rng(1)

    def delays(_, neighbours):
        return {other: random.exponential(2) for other in neighbours}, random.gamma(4, 0.25)

    runs = [
        EoN.fast_nonMarkov_SIR(graph, trans_and_rec_time_fxn=delays, initial_infecteds=[0, 1])
        for _ in range(1500)
    ]
    ours = gs.ensemble(net, gs.SIR(0.5, duration=GAMMA), seeds=[0, 1], runs=3000, rng=1)
    assert same_mean(ours.sizes, [recovered[-1] for *_, recovered in runs])
    assert same_mean(ours.peaks["peak"].to_numpy(), [infected.max() for _, _, infected, _ in runs])
    peak_times = [times[infected.argmax()] for times, _, infected, _ in runs]
    assert same_mean(ours.peaks["time"].to_numpy(), peak_times)


def test_a_continued_run_keeps_its_clocks():
    model = gs.SIR(0, duration=3)
    first = gs.simulate(EDGE, model, seeds=[0], until=2)
    assert gs.simulate(EDGE, model, initial=first).changes["time"].to_list() == [3]
    # Whoever is still there after a while is likelier to be on the slow branch.
    branches = {"I -> R": gs.After([1, 3], chance=0.5), "I -> D": gs.After(4, chance=0.5)}
    model = gs.Compartments({"S + I -> I": 0} | branches)
    state = next(
        run.state
        for run in (gs.simulate(EDGE, model, seeds=[0], until=2, rng=rng) for rng in range(9))
        if run.frame["state"][0] == "I"
    )
    assert agrees(
        gs.ensemble(EDGE, model, initial=state, runs=RUNS, rng=1).states["D"][0], 2 / 3, RUNS
    )


def test_who_in_a_log_is_still_infectious_follows_the_duration():
    log = gs.EventLog.from_frame({"node": [0, 1], "time": [0.0, 0.5]}, end=1)
    many = gs.ensemble(EDGE, gs.SIR(0, duration=GAMMA), initial=log, until=0, runs=3000, rng=1)
    assert alike(many.states["I"], GAMMA.sf([1, 0.5]), 3000, 10**9)


def test_units():
    model = gs.SEIR("24/d", latent=timedelta(hours=12), duration=gs.After([2], unit="h"))
    assert agrees(passes(model), 1 - math.exp(-2), RUNS)
    run = gs.simulate(EDGE, model, seeds=[0], until="1d", rng=1)
    assert 7200.0 in run.changes["time"]
    assert "gamma(4, scale=0.25)" in repr(gs.SIR(1, duration=GAMMA))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: gs.SIR(1, duration=stats.norm(5, 1)), "negative values"),
        (lambda: gs.SIR(1, duration=[1, -2]), "at least 0"),
        (lambda: gs.SIR(1, duration=[]), "needs some values"),
        (lambda: gs.SIR(1, duration=stats.gamma), "its parameters"),
        (lambda: gs.SIR(1, 1, duration=2), "not both"),
        (lambda: gs.SIR(GAMMA, 1), "rate of contact"),
        (lambda: gs.SIR("3/month", 1), "unit such as"),
        (lambda: gs.Compartments({"S + I -> I": 1, "I -> R": gs.After(1, chance=0.4)}), "sum to 1"),
        (lambda: gs.Compartments({"S + I -> I": 1, "I -> A": [0], "A -> I": [0]}), "for ever"),
        (lambda: passes(gs.SIR(0.3, duration="2d")), "mixes units"),
        (lambda: gs.theory.growth_rate(gs.SIR(1, duration=1)), "one plain rate"),
        (lambda: gs.theory.outbreak([3], gs.SIR(1, duration=1)), "one plain rate"),
    ],
)
def test_bad_durations(make, cause):
    with pytest.raises(gs.InputError, match=cause):
        make()
