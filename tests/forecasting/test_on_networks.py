"""Forecasts with a network, and the gains that rest on them."""

import re

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from benchmarks.calibration import planted_log
from groundswell.forecasting.network_runs import Runs, Slowing
from groundswell.reporting.sections.advice import what_to_do
from groundswell.reporting.study import Compute, Study
from tests.support import log_of_times


def test_a_forecast_in_dates_ends_at_the_horizon():
    times = np.datetime64("2020-01-01") + np.random.default_rng(1).integers(10**6, size=300).astype(
        "timedelta64[s]"
    )
    log = gs.EventLog.from_frame({"node": range(300), "time": times})
    for net in (None, gs.ring_network(1000)):
        frame = gs.forecast(net, log, horizon="2d", rng=1).frame
        assert (frame["time"][-1] - log.end).total_seconds() == 2 * 86_400
        assert 300 < frame["low"][-1] < 345 < frame["high"][-1] < 520


@pytest.mark.parametrize("blur", ["stray", "jitter", "uneven"])
def test_a_forecast_survives_untidy_steps(blur):
    net, random = gs.erdos_renyi(3000, mean_degree=6, rng=1), np.random.default_rng(0)
    exact = random.exponential(1 / 0.015, 3000)
    times = np.ceil(exact[exact <= 10])
    if blur == "stray":
        times[np.argmax(times == 5)] = 4.99
    times -= random.integers(3, size=len(times)) * 0.001 * (blur == "jitter")
    times = np.minimum(np.ceil(times / 3) * 3, 10) if blur == "uneven" else times
    log = gs.EventLog.from_frame({"node": np.flatnonzero(exact <= 10), "time": times}, start=0)
    assert gs.forecast(net, log, horizon=6, rng=1).frame["median"][-1] == pytest.approx(
        (exact <= 16).sum(), rel=0.08
    )


def test_the_network_gets_weight_where_its_model_is_true():
    weights = []
    for index in range(4):
        net, log, outcome = planted_log("simple", index)
        predicted = gs.forecast(net, log, horizon=3, runs=200, rng=1)
        weights.append(predicted.weights["network"])
        assert predicted.frame["median"][-1] == pytest.approx(outcome, rel=0.1)
    assert np.mean(weights) > 0.5


def test_the_network_loses_weight_once_interest_has_gone():
    net = gs.erdos_renyi(3000, mean_degree=6, rng=1)
    log = gs.simulate(net, gs.Adoption("simple", 0.08, background=0.005), until=10, rng=1).events
    kept = np.random.default_rng(0).random(log.frame.height) < 0.1
    faded = log.frame.filter((log.frame["time"].to_numpy() < 9) | kept)
    frame = gs.forecast(net, gs.EventLog.from_frame(faded, end=10), horizon=1, rng=1).frame
    last_full_day = log.frame["time"].is_between(8, 9).sum()
    assert frame["median"][-1] - faded.height < last_full_day / 3


def test_no_more_adopt_than_the_network_holds():
    log = log_of_times(np.random.default_rng(0).uniform(0, 10, 150))
    assert gs.forecast(gs.ring_network(200), log, horizon=100, rng=1).frame["high"][-1] <= 200


def test_slowed_runs_follow_the_exact_laws():
    """Of a gamma readiness, and of a hazard that decays exponentially."""
    ahead = np.linspace(0, 2, 201)[1:]
    runs = Runs(np.round(-1e6 * np.expm1(-ahead))[None], ahead, left=10**6, duration=3.0)
    uneven = 1e6 * (1 - (1 + 4 * ahead) ** -0.25)
    waning = -1e6 * np.expm1(2 * np.expm1(-ahead / 2))
    assert runs.slowed(Slowing(4, 0))[0] == pytest.approx(uneven, rel=0.01)
    assert runs.slowed(Slowing(0, 1.5))[0] == pytest.approx(waning, rel=0.01)


PLANTED = gs.Adoption("simple", 0.07, background=0.01)


def advice(net, log):
    """The study, its section, and the seeds' gain with its interval as the finding states them."""
    unknown = dict.fromkeys(("window", "groups", "covariates", "entry"))
    study = Study(net, log, **unknown, compute=Compute(rng=1, threads=1, executor=None))
    section = what_to_do(study)
    stated = re.search(r"add (\d+) adopters \(95% interval (\d+) to (\d+)\)", section.findings[0])
    return study, section, gs.Estimate(*map(int, stated.groups()))


def planted_gain(study, section, **start):
    options = {"until": study.outlook.horizon, "runs": 2000, "rng": 2, **start}

    def mean(seeds):
        return gs.ensemble(study.net, PLANTED, seeds=seeds, **options).mean

    return float(mean(section.tables[0].frame["node"])) - float(mean([]))


def test_the_advice_shares_the_forecast_s_baseline_and_holds_the_planted_gain():
    net = gs.erdos_renyi(1500, mean_degree=6, rng=1)
    log = gs.simulate(net, PLANTED, until=10, rng=1).events
    study, section, gain = advice(net, log)
    assert f"the forecast is about {study.forecast.frame['median'][-1]:,}" in section.text[0]
    truth = planted_gain(study, section, initial=log)
    assert truth / 3 < gain.low < truth < gain.high < 3 * truth


def test_with_several_items_the_advice_is_for_a_new_one():
    net = gs.erdos_renyi(600, mean_degree=6, rng=1)
    runs = [gs.simulate(net, PLANTED, until=10, rng=item).events.frame for item in range(3)]
    frame = pl.concat(run.with_columns(item=item) for item, run in enumerate(runs))
    log = gs.EventLog.from_frame(frame.select("node", "time", "item"), start=0, end=10)
    study, section, gain = advice(net, log)
    assert "for a new item" in section.findings[0]
    truth = planted_gain(study, section)
    assert truth / 3 < gain.low < truth < gain.high < 3 * truth


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_log_that_lists_everyone_bounds_the_forecast(is_listed):
    """Person 100 adopts from outside the network, and person 101 is outside and does not."""
    people = [100, *range(59)] + [101] * is_listed
    times = [*np.random.default_rng(0).uniform(0, 10, 60)] + [None] * is_listed
    log = gs.EventLog.from_frame({"node": people, "time": pl.Series(times, dtype=pl.Float64)})
    high = gs.forecast(gs.ring_network(100), log, horizon=30, rng=1).frame["high"][-1]
    assert high == 102 if is_listed else high > 102
