from datetime import date, datetime, timedelta

import numpy as np
import pytest

import groundswell as gs
from tests.support import events


def test_part_of_a_period_does_not_look_like_a_fall():
    log = events([(person, date(2021, 3, 1 + person // 10)) for person in range(170)])
    curve = gs.adoption_curve(log, step="7d")
    assert curve.frame.select("new", "partial").rows() == [(70, False), (70, False), (30, True)]
    assert curve.frame["time"].dt.day().to_list() == [7, 14, 21]
    assert "only 3 days of 7 days" in curve.summary()
    line, *_ = curve.plot_volume().lines
    assert line.get_ydata().tolist() == [70, 70]


@pytest.mark.parametrize("every", [timedelta(hours=1), timedelta(minutes=1), timedelta(days=1)])
def test_whole_periods_are_not_marked(every):
    count = timedelta(days=14) // every
    log = events([(person, datetime(2021, 3, 1) + person * every) for person in range(count)])
    frame = gs.adoption_curve(log, step="7d").frame
    assert frame.select("new", "partial").rows() == [(count // 2, False)] * 2


@pytest.mark.parametrize("seed", range(6))
def test_each_row_counts_those_up_to_its_time(seed):
    random = np.random.default_rng(seed)
    times = random.integers(40, size=90) if seed % 2 else 40 * random.random(90)
    frame = gs.adoption_curve(events(enumerate(times.tolist())), step=seed + 2).frame
    assert frame["cumulative"].to_list() == [(times <= time).sum() for time in frame["time"]]
