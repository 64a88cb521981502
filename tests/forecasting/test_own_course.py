"""Forecasts from one item's course alone, against laws whose future is known."""

import numpy as np
import polars as pl
import pytest
from scipy import integrate, stats

import groundswell as gs
from benchmarks import forecast_prior
from groundswell.forecasting import prior, quantiles
from tests.support import log_of_times, real


def growth(predicted):
    """Low, median and high, at the horizon."""
    return np.array(predicted.frame.select("low", "median", "high").row(-1)) - predicted.so_far


def test_scraps_from_before_the_start_count_in_the_total_but_not_towards_the_pace():
    random = np.random.default_rng(0)
    seen = random.uniform(1000, 1010, 200)
    scraps = random.uniform(0, 1000, 50)
    alone, both = (
        gs.forecast(None, log_of_times(times, start=1000, end=1010), horizon=2, rng=1)
        for times in (seen, np.append(seen, scraps))
    )
    assert both.so_far == 250
    assert growth(both).tolist() == growth(alone).tolist()
    assert growth(both)[0] < 40 < growth(both)[2]


def test_a_forecast_starts_at_the_present_and_never_falls():
    times = np.random.default_rng(0).lognormal(size=800)
    predicted = gs.forecast(None, log_of_times(times, end=3), horizon=4, rng=1)
    frame = predicted.frame
    assert frame.columns == ["time", "median", "low", "high"]
    assert frame.row(0) == (3, *[(times <= 3).sum()] * 3)
    assert frame["time"][-1] == 7
    assert (np.diff(frame.drop("time").to_numpy(), axis=0) >= 0).all()
    assert (np.diff(frame.select("low", "median", "high").to_numpy()) >= 0).all()
    assert sum(predicted.weights.values()) == pytest.approx(1)
    assert predicted.basis in predicted.summary()


@pytest.mark.parametrize("unit", [1e-3, 7.3, 3600])
def test_the_unit_of_time_changes_nothing(unit):
    times = np.random.default_rng(1).lognormal(size=800)
    plain = gs.forecast(None, log_of_times(times, end=2), horizon=5)
    scaled = gs.forecast(None, log_of_times(times * unit, end=2 * unit), horizon=5 * unit)
    assert growth(scaled) == pytest.approx(growth(plain), abs=1)


def test_a_steady_stream_is_continued():
    times = np.random.default_rng(2).uniform(0, 10, 5000)
    low, median, high = growth(gs.forecast(None, log_of_times(times, end=10), horizon=3))
    assert median == pytest.approx(1500, rel=0.1)
    assert 1000 < low < 1500 < high < 2100


def test_a_heavy_tail_is_not_cut_off():
    """An S-curve would stop. Under this power law, a fifth of the adopters are still to come."""
    times = np.random.default_rng(3).pareto(0.5, 5000)
    came = ((times > 20) & (times <= 200)).sum()
    low, median, high = growth(gs.forecast(None, log_of_times(times, end=20), horizon=180))
    assert low < came < high
    assert came / 2 < median < 2 * came


def test_an_epidemic_is_not_pulled_towards_a_tweet():
    """Before its peak, a large SIR outbreak goes on speeding up."""

    def change(state, _):
        new = 0.6 * state[0] * state[1] / 20_000
        return -new, new - 0.3 * state[1]

    days = np.arange(60)
    totals = 20_000 - integrate.odeint(change, [19_995, 5], days)[:, 0]
    new = np.random.default_rng(4).poisson(np.diff(totals, prepend=0))
    cut = new.argmax() - 5
    predicted = gs.forecast(days[: cut + 1], new[: cut + 1], kind="new", horizon=7)
    low, median, high = growth(predicted)
    assert low < new[cut + 1 : cut + 8].sum() < high
    assert median > 7 * new[cut - 2 : cut + 1].mean()


def test_a_finished_outbreak_gets_a_narrow_interval():
    times = np.random.default_rng(5).normal(10, 2, 200)
    _, median, high = growth(gs.forecast(None, log_of_times(times, end=100), horizon=30))
    assert median == 0
    assert high <= 5


@pytest.mark.parametrize("times", [[1], [1, 2], [1, 2, 3], [1] * 30])
def test_a_short_log_gets_a_wide_interval(times):
    low, _, high = growth(gs.forecast(None, log_of_times(times), horizon=2))
    assert high > 10 * (low + 1)


@pytest.mark.parametrize("end", [156, 168])
def test_a_daily_rhythm_is_followed(end):
    random = np.random.default_rng(6)
    hours = random.uniform(0, 192, 45_000)
    hours = hours[2 * random.random(len(hours)) < 1 + 0.9 * np.sin(2 * np.pi * hours / 24)]
    predicted = gs.forecast(None, log_of_times(hours, end=end), horizon=6)
    assert predicted.rhythm == "daily"
    assert growth(predicted)[1] == pytest.approx(((hours > end) & (hours <= end + 6)).sum(), 0.2)


def test_no_rhythm_is_found_where_there_is_none():
    random = np.random.default_rng(7)
    logs = [log_of_times(random.uniform(0, 240, 2000)) for _ in range(30)]
    assert sum(gs.forecast(None, log, horizon=6).rhythm is not None for log in logs) <= 1


def test_a_large_audience_just_reached_raises_the_interval():
    times = np.sort(np.random.default_rng(8).lognormal(size=400))[:300]

    def high(famous):
        followers = np.where(np.arange(300) == famous, 10**8, 100)
        frame = {"node": range(300), "time": times, "followers": followers}
        predicted = gs.forecast(
            None, gs.EventLog.from_frame(frame, audience="followers"), horizon=1
        )
        assert "audience" in predicted.basis
        return growth(predicted)[2]

    assert high(famous=299) > 2 * high(famous=0)


def test_the_chance_of_passing_agrees_with_the_interval_and_the_draws():
    log = log_of_times(np.random.default_rng(9).lognormal(size=3000), end=2)
    high = gs.forecast(None, log, horizon=3, level=0.8).frame["high"][-1]
    predicted = gs.forecast(None, log, horizon=3, size=high, runs=20_000, rng=1)
    assert predicted.frame["passing"][-1] == pytest.approx(0.1, abs=0.005)
    assert (predicted.draws > high).mean() == pytest.approx(0.1, abs=0.01)


def test_a_series_gives_what_its_log_gives():
    new = np.array([1, 3, 8, 21, 40, 52, 44, 27, 13, 6])
    days = np.arange(1, 11)
    from_new = gs.forecast(days, new, kind="new", horizon=5)
    from_totals = gs.forecast(range(11), np.append(0, new.cumsum()), kind="cumulative", horizon=5)
    from_log = gs.forecast(None, log_of_times(days.repeat(new)), horizon=5)
    assert growth(from_totals).tolist() == growth(from_new).tolist() == growth(from_log).tolist()


def test_current_counts_may_fall():
    in_bed = pl.read_csv(next(real("epidemics").glob("*school*")))[:, 1].to_numpy()
    predicted = gs.forecast(range(9), in_bed[:9], kind="current", horizon=3)
    low, median, high = predicted.frame.select("low", "median", "high").row(-1)
    assert median < in_bed[8]
    assert low <= in_bed[11] <= high


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 0}, "horizon"),
        ({"horizon": 1e30}, "horizon"),
        ({"horizon": 1, "level": 90}, "level"),
        ({"horizon": 1, "size": -1}, "size"),
        ({"horizon": 1, "kind": "new"}, "count series"),
        ({"horizon": 1, "groups": {0: 1}}, "network"),
        ({"horizon": 1, "history": log_of_times([1, 2])}, "no items"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.forecast(None, log_of_times([1, 2, 3]), **options)


def test_counts_that_never_fall_are_asked_about():
    with pytest.raises(gs.InputError, match="kind="):
        gs.forecast(range(4), [1, 2, 4, 8], horizon=1)


def test_pooled_quantiles_are_those_of_the_mixture():
    laws = [stats.logistic(3, 0.2), stats.logistic(5, 0.5)]
    parts = [law.ppf(quantiles.CHANCES) for law in laws]
    pooled = quantiles.pool(parts, [np.array(0.3), np.array(0.7)])
    chances = [0.05, 0.2, 0.5, 0.95]
    found = quantiles.at_chances(pooled, chances)
    assert 0.3 * laws[0].cdf(found) + 0.7 * laws[1].cdf(found) == pytest.approx(chances, abs=0.01)


def test_a_refitted_prior_has_the_shipped_one_s_terms_and_covers_new_outbreaks():
    def examples(seed):
        batches = forecast_prior.made_up_examples("outbreak", 600, np.random.default_rng(seed))
        return forecast_prior.joined([forecast_prior.described(s, "outbreak") for s in batches])

    table = forecast_prior.fit_prior(examples(0))
    assert table.columns == prior.shipped_prior().columns
    assert table["term"].equals(prior.shipped_prior()["term"])
    new = examples(1)
    mixture = prior.weigh(prior.Description(new.centres, new.terms.to_dict()), table)
    low, high = quantiles.in_adopters(quantiles.at_chances(mixture.quantiles(), [0.05, 0.95])).T
    assert 0.8 < np.mean((low <= new.growth) & (new.growth <= high)) < 0.98


@pytest.mark.parametrize("factor", [1.1, 1.3, 1.5])
@pytest.mark.parametrize("days", [10, 20, 30])
@pytest.mark.parametrize("kind", ["new", "current"])
def test_growth_that_has_not_slowed_may_go_on(factor, days, kind):
    cases = np.round(5 * factor ** np.arange(days + 7))
    last = gs.forecast(range(days), cases[:days], kind=kind, horizon=7).frame.row(-1, named=True)
    assert last["low"] <= (cases.sum() if kind == "new" else cases[-1]) <= last["high"]


def test_growth_gets_no_weight_once_it_slows_or_far_ahead():
    slowing = [1, 3, 8, 21, 40, 52, 54]
    assert "growth" not in gs.forecast(range(7), slowing, kind="new", horizon=2).weights
    doubling = 2 ** np.arange(10)
    assert "unchecked" in gs.forecast(range(10), doubling, kind="new", horizon=2).basis
    assert "growth" not in gs.forecast(range(10), doubling, kind="new", horizon=100).weights


@pytest.mark.parametrize("horizon", [0.001, 0.25, 0.5])
def test_current_counts_do_not_drop_within_a_step(horizon):
    predicted = gs.forecast(range(30), [200] * 30, kind="current", horizon=horizon)
    time, median, low, high = predicted.frame.row(-1)
    assert time == 29 + horizon
    assert low <= 200 <= high
    assert median == pytest.approx(200, rel=0.05)
    assert not predicted.failed


@pytest.mark.parametrize("call", [gs.forecast, gs.backtest])
@pytest.mark.parametrize("horizon", [3, "3"])
def test_a_bare_horizon_on_daily_dates_is_not_taken_for_seconds(call, horizon):
    days = np.datetime64("2024-01-01") + np.arange(20)
    with pytest.raises(gs.InputError, match=r"steps of 1 day.*'3d'"):
        call(days, [10] * 20, kind="new", horizon=horizon)
    with pytest.raises(gs.InputError, match="3 seconds"):
        call(None, log_of_times(days.repeat(10)), horizon=horizon)
    assert call(days, [10] * 20, kind="new", horizon=3 * 86400).frame.height == 4


def test_a_level_is_not_rounded_to_certainty():
    predicted = gs.forecast(None, log_of_times(range(50)), horizon=5, level=0.999)
    assert "99.9% interval" in predicted.summary()
