import numpy as np
import polars as pl
import pytest

import groundswell as gs
from benchmarks.calibration import planted_log
from tests.support import events, log_of_times


def test_a_backtest_sees_nothing_after_its_cut():
    net, log, _ = planted_log("simple", 0)
    early = events([row for row in log.frame.rows() if row[1] <= 7], start=0, end=7)
    test = gs.backtest(net, log, cut=7, rng=1)
    predicted = gs.forecast(net, early, horizon=3, rng=1)
    assert test.frame.drop("actual", "naive").equals(predicted.frame)
    assert test.frame["actual"][-1] == len(log)


def test_scores_over_cuts_and_items_agree_with_plain_counting():
    random = np.random.default_rng(0)
    frame = pl.DataFrame({"item": random.integers(4, size=3000), "time": random.gamma(2, 2, 3000)})
    log = gs.EventLog.from_frame(frame.with_row_index("node"), end=12)
    scores = gs.backtest(None, log, cut=[4, 6, 8], horizon=2, rng=1).scores
    assert scores.height == 12
    for row in scores.iter_rows(named=True):
        times = frame.filter(item=row["item"])["time"]
        so_far = (times <= row["cut"]).sum()
        recent = (row["cut"] - times.min()) / 5
        rate = (so_far - (times <= row["cut"] - recent).sum()) / recent
        assert row["so_far"] == so_far
        assert row["actual"] == (times <= row["cut"] + 2).sum()
        assert row["naive"] == pytest.approx(so_far + 2 * rate)
        assert row["covered"] == (row["low"] <= row["actual"] <= row["high"])
        came, low, median, high = np.log1p(
            [row[name] - so_far for name in ("actual", "low", "median", "high")]
        )
        interval = high - low + 20 * (max(low - came, 0) + max(came - high, 0))
        assert row["score"] == pytest.approx((abs(came - median) / 2 + 0.05 * interval) / 1.5)


def test_a_failure_opens_the_summary():
    random = np.random.default_rng(1)
    log = log_of_times(np.append(random.uniform(0, 10, 300), random.uniform(8.6, 10, 9000)))
    for result in (gs.forecast(None, log, horizon=3), gs.backtest(None, log)):
        assert result.failed
        assert "fails" in result.summary().split(":")[0]


def test_steady_streams_seldom_fail():
    random = np.random.default_rng(2)
    logs = [log_of_times(random.uniform(0, 10, 500)) for _ in range(40)]
    assert sum(gs.forecast(None, log, horizon=3).failed for log in logs) <= 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cut": 99}, "must lie between"),
        ({"cut": 5, "horizon": 20}, "before the horizon"),
        ({"cut": 5, "cuts": 2}, "not both"),
    ],
)
def test_impossible_cuts_are_named(options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.backtest(None, log_of_times(range(10)), **options)


def test_a_cut_may_leave_only_one_of_several_items():
    items = ["old"] * 20 + ["new"] * 5
    log = gs.EventLog.from_frame({"node": range(25), "time": range(25), "item": items})
    assert gs.backtest(None, log, cut=15, rng=1).scores["item"].to_list() == ["old"]
