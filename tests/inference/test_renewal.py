import json
import pickle
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

import groundswell as gs
from benchmarks.curve_calibration import FLAT, has_verdict, renewal_coverage
from benchmarks.planted_spread import LAGS, renewal_counts
from tests.support import real

COUNTS, _ = renewal_counts(np.random.default_rng(1))
DAYS = np.arange(len(COUNTS))
DATES = [date(2024, 3, 1) + timedelta(int(day)) for day in DAYS]


def over_time(*data, serial_interval=LAGS, **options):
    return gs.reproduction_over_time(*data, serial_interval=serial_interval, **options)


def log_of(times, **options):
    return gs.EventLog.from_frame({"node": range(len(times)), "time": times}, **options)


@pytest.mark.parametrize("window", [1, 7])
def test_the_posterior_is_that_of_the_paper(window):
    expected = []
    for end in range(window, len(COUNTS)):
        days = range(end - window + 1, end + 1)
        infectors = sum(
            COUNTS[day - lag] * chance
            for day in days
            for lag, chance in enumerate(LAGS, 1)
            if lag <= day
        )
        law = stats.gamma(1 + COUNTS[days].sum(), scale=1 / (1 / 5 + infectors))
        expected.append((end, law.mean(), *law.interval(0.95)))
    frame = over_time(DAYS, COUNTS, window=window).frame
    np.testing.assert_allclose(frame.select("time", "mean", "low", "high"), expected, rtol=1e-9)


@pytest.mark.parametrize("law", [stats.gamma(9, scale=0.6), 0.6 * stats.Uniform(a=4, b=14)])
def test_steady_growth_gives_the_r_of_lotkas_equation(law):
    lags = np.linspace(0, 60, 60_001)
    exact = 1 / np.trapezoid(np.exp(-0.1 * lags) * law.pdf(lags), lags)
    found = over_time(DAYS, 100 * np.exp(0.1 * DAYS), serial_interval=law)
    assert found.latest.value == pytest.approx(exact, rel=2e-3)
    assert found.standing == "above"


def test_a_discrete_distribution_gives_its_own_chances():
    found = over_time(DAYS, COUNTS, serial_interval=stats.binom(4, 0.3, loc=1))
    np.testing.assert_allclose(found.lags, stats.binom(4, 0.3).pmf(range(5)))


def test_dates_logs_and_row_order_change_nothing():
    law = stats.gamma(4)
    expected = over_time(DAYS, COUNTS, serial_interval=law).frame.drop("time")
    random = np.random.default_rng(1)
    moments = np.repeat(DAYS, COUNTS) + random.random(COUNTS.sum())
    stamps = [datetime(2024, 3, 1) + timedelta(day) for day in moments]
    for data in [
        (DATES[::-1], COUNTS[::-1]),
        (log_of(np.repeat(DAYS, COUNTS)),),
        (log_of(np.repeat(DATES, COUNTS).tolist()),),
        (log_of(moments, end=len(DAYS)),),
        (log_of(stamps, end=DATES[-1] + timedelta(1)),),
    ]:
        assert over_time(*data, serial_interval=law).frame.drop("time").equals(expected)
    weekly = over_time(DATES, COUNTS, serial_interval=law, window="1w")
    assert weekly.frame.drop("time").equals(expected)
    assert weekly.frame["time"][0].date() == DATES[7]


def test_a_part_of_a_step_is_no_fall():
    found = over_time(log_of(np.arange(0, 20.3, 0.01)))
    assert found.frame["time"][-1] == 19
    assert found.latest.value == pytest.approx(1, abs=0.01)


def test_a_log_is_counted_in_steps_that_suit_the_interval():
    stamps = [datetime(2024, 3, 1) + timedelta(minutes=minute) for minute in range(2000)]
    found = over_time(log_of(stamps), serial_interval=stats.expon(scale=1 / 24))
    assert found.step == 600
    assert found.latest.value == pytest.approx(1, abs=0.02)


def test_the_prior_and_unseen_infectors_give_no_finding():
    found = over_time(range(60), [100] * 30 + [0] * 30)
    assert found.frame.filter("determined")["mean"].max() < 1.06
    assert found.frame["mean"][-1] == 5
    assert found.standing == "below"
    sparse = over_time(range(20), [1] + [0] * 19)
    assert (sparse.latest, sparse.standing) == (None, "cannot tell")
    assert "do not determine R" in sparse.summary()


def test_intervals_cover_the_truth():
    table, *_ = np.mean([renewal_coverage(seed) for seed in range(100)], axis=0)
    assert 0.93 < table < 0.97
    _, latest, _ = np.mean([renewal_coverage(seed, spread=0.2) for seed in range(100)], axis=0)
    assert latest > 0.85


@pytest.mark.parametrize("counts", [COUNTS, [1] + [0] * 89])
def test_it_is_a_result_like_any_other(counts):
    found = pickle.loads(pickle.dumps(over_time(DATES, counts, serial_interval=stats.gamma(4))))
    found.save("r.png")
    assert json.loads(found.to_json())["standing"] == found.standing


def test_measles_grew_and_then_ran_out_of_children():
    log = gs.read_events(real("measles/cases.csv"), node="case", time="onset")
    frame = over_time(log, serial_interval=stats.gamma(25, scale=0.42)).frame.filter("determined")
    assert frame["low"].max() > 4
    assert frame["high"].min() < 0.2


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ((DAYS, COUNTS), {"serial_interval": 5}, "SciPy distribution"),
        ((DAYS, COUNTS), {"serial_interval": [4.7, 2.9]}, "add up to 1"),
        ((DAYS, COUNTS), {"serial_interval": [1.5, -0.5]}, "at least 0"),
        ((DAYS, COUNTS), {"serial_interval": stats.gamma}, "its parameters"),
        ((7 * DAYS, COUNTS), {"serial_interval": stats.gamma(3)}, "too long"),
        ((DAYS, COUNTS), {"window": 90}, "too short"),
        ((DATES, COUNTS), {"window": "36h"}, "whole number of steps"),
        ((DAYS**2, COUNTS), {}, "even steps"),
        ((DAYS, COUNTS), {"step": 2}, "Only a log"),
        ((DAYS,), {}, "times and counts"),
    ],
)
def test_bad_input_is_named(data, options, cause):
    with pytest.raises(gs.InputError, match=cause):
        over_time(*data, **options)


@pytest.mark.parametrize("days", [14, 28, 56])
def test_scatter_in_a_short_series_is_no_trend(days):
    assert sum(has_verdict(FLAT["Scattered by a third"], days, seed) for seed in range(60)) <= 6


def test_a_weekly_rhythm_or_a_turn_hides_no_trend():
    days = np.arange(42)
    weekly = 100 * np.exp(0.04 * days) * np.where(days % 7 < 5, 1, 0.5)
    turning = 1000 * np.exp(-0.07 * abs(days - 30))
    random = np.random.default_rng(1)
    assert over_time(days, random.poisson(weekly)).standing == "above"
    assert over_time(days, random.poisson(turning)).standing == "below"


def test_scatter_that_cannot_be_measured_gives_no_verdict():
    found = over_time(range(4), [100, 150, 110, 190], serial_interval=[1], window=1)
    assert found.standing == "cannot tell"
    assert "no interval" in found.summary()


def test_a_running_total_is_asked_about():
    new = np.array([5, 8, 9, 14, 20, 24, 35, 41, 58, 66, 71, 80, 74, 77, 63, 60, 51, 40, 36, 27])
    for total in (new.cumsum(), pl.Series("cum_cases", new.cumsum()[:10])):
        with pytest.raises(gs.InputError, match="running total"):
            over_time(range(len(total)), total)
    found = over_time(range(20), new.cumsum(), kind="cumulative")
    assert found.frame.equals(over_time(range(1, 20), new[1:]).frame)
    assert "never fall" in over_time(range(20), new.cumsum(), kind="new").summary()


def test_the_prior_is_not_drawn_as_a_resurgence():
    found = over_time(range(60), [100] * 30 + [0] * 30)
    assert all(np.nanmax(line.get_ydata()[-20:], initial=0) <= 1 for line in found.plot().lines)
    assert "goes on to time 59" in found.summary()
