from functools import partial

import numpy as np
import pytest

import groundswell as gs
from benchmarks.curve_calibration import fitted_outbreak
from benchmarks.planted_spread import epidemic
from groundswell.inference.curves.null import against_steady
from groundswell.inference.curves.reach_kernels import chance_to_reach


@pytest.mark.parametrize("kind", ["current", "cumulative"])
def test_r0_allows_for_the_outbreaks_own_randomness(kind):
    ranges = [fitted_outbreak(epidemic, seed, kind=kind).r0 for seed in range(10)]
    assert sum(low < 2 < high for _, low, high in ranges) >= 8
    assert np.median([high / low for _, low, high in ranges]) < 1.5


def test_seir_does_not_run_off_along_a_ridge():
    make = partial(epidemic, sigma=0.4, days=100)
    for seed in range(3):
        fit = fitted_outbreak(make, seed, "seir", population=None)
        total = make(np.random.default_rng(seed))[2][-1]
        assert fit.r0.value < 15
        assert fit.predict([500], kind="cumulative")[0] == pytest.approx(total, rel=0.1)


def test_growth_alone_does_not_determine_r0():
    days = np.arange(20)
    counts = np.random.default_rng(1).poisson(5 * np.exp(0.2 * days))
    fit = gs.fit_curve(days, counts, "sir", kind="new", rng=1)
    assert not fit.is_determined("r0")
    assert "do not determine R₀" in fit.summary()


def test_missed_cases_do_not_pass_for_a_low_r0():
    def halved(random, counts):
        return random.binomial(counts, 0.5)

    fits = [fitted_outbreak(epidemic, seed, noise=halved) for seed in range(4)]
    assert all(fit.r0.low < 2 < fit.r0.high for fit in fits)
    assert {fit.reporting for fit in fits} <= {"doubted", "fitted"}


def test_only_a_curve_with_a_shape_beats_a_steady_rate():
    def standing(times):
        log = gs.EventLog.from_frame({"node": range(len(times)), "time": times}, start=0, end=10)
        return against_steady(log, 1).standing

    random = np.random.default_rng(1)
    steady = [random.exponential(20, 1000) for _ in range(6)]
    assert {standing(times[times < 10]) for times in steady} == {"as chance"}
    assert standing(random.logistic(5, 0.5, 400).clip(0, 10)) == "above"


def test_a_fitted_model_runs_on_a_network_only_once_converted():
    model = fitted_outbreak(epidemic, 1).model
    net = gs.erdos_renyi(20_000, mean_degree=12, rng=1)
    for run in (gs.simulate, gs.ensemble):
        with pytest.raises(gs.InputError, match="per_edge"):
            run(net, model, seeds=[0])
    with pytest.raises(gs.InputError, match="per_edge"):
        gs.theory.outbreak(net, model)
    converted = model.per_edge(net)
    assert gs.theory.outbreak(net, converted).r0 == pytest.approx(model.r0)
    many = gs.ensemble(net, converted, seeds=range(10), runs=20, rng=1)
    assert many.outbreak_size / 20_000 == pytest.approx(gs.theory.final_size(model), abs=0.02)
    with pytest.raises(gs.InputError, match="too sparse"):
        model.per_edge(gs.ring_network(100))


def test_the_chance_of_a_size_matches_a_plain_simulation():
    def size(random):
        current = total = 3
        while current:
            pressure = 1.3 * (1 - total / 60)
            infects = random.random() < pressure / (1 + pressure)
            current += 1 if infects else -1
            total += infects
        return total

    random = np.random.default_rng(1)
    reached = np.mean([size(random) >= 30 for _ in range(4000)])
    assert chance_to_reach(1.3, 60.0, 3, 30) == pytest.approx(reached, abs=0.025)


def test_a_large_outbreak_is_not_put_down_to_luck():
    # The plague in Eyam, 1666, after Raggett (1982)
    months = [0, 0.5, 1, 1.5, 2, 2.5, 3, 4]
    sick = [7, 14, 22, 29, 20, 8, 8, 0]
    fit = gs.fit_curve(months, sick, "sir", kind="current", population=261, rng=1)
    assert 1 < fit.r0.low < 1.4
