from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.inference.curves.series import series_of_log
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


def steady(times, each=5, header="time"):
    stamps = [time for time in times for _ in range(each)]
    return gs.EventLog.from_frame({"node": range(len(stamps)), header: stamps}, time=header)


def every(interval, first, last, zone=None):
    return pl.datetime_range(first, last, interval, time_zone=zone, eager=True)


STEADY = {
    "months": every("1mo", date(2019, 1, 1), date(2021, 12, 1)),
    "ends of months": every("1mo", date(2019, 1, 1), date(2021, 12, 1)).dt.month_end(),
    "months in London": every("1mo", date(2019, 1, 1), date(2021, 12, 1), "Europe/London"),
    "months in Unix time": every("1mo", date(2019, 1, 15), date(2021, 12, 15)).dt.epoch("s"),
    "quarters": every("3mo", date(2001, 2, 1), date(2021, 12, 1)),
    "years": every("1y", date(1950, 1, 1), date(2020, 1, 1)),
    "forty years of months": every("1mo", date(1980, 3, 1), date(2020, 8, 1)),
    "twenty years of weeks": every("1w", date(2000, 1, 5), date(2020, 1, 1)),
    "four weeks": every("28d", date(2000, 1, 5), date(2005, 1, 1)),
    "days in London": every("1d", date(2021, 3, 1), date(2021, 4, 30), "Europe/London"),
    "a year of days in London": every("1d", date(2021, 1, 6), date(2021, 12, 9), "Europe/London"),
    "every third unit": range(7, 3000, 3),
    "tenths": [tenth / 10 for tenth in range(700)],
}


@pytest.mark.parametrize("name", STEADY)
def test_a_steady_log_has_no_peaks_or_gaps(name):
    log = steady(STEADY[name])
    frame = gs.adoption_curve(log).frame
    whole = frame.filter(~pl.col("partial"))["new"]
    assert whole.n_unique() == 1
    assert 10 <= len(whole) <= 170
    assert (frame.filter("partial")["new"] < whole[0]).all()
    assert frame["cumulative"][-1] == len(log)


def test_monthly_rows_keep_their_own_dates_and_an_empty_month_shows():
    ends = STEADY["ends of months"].to_list()
    curve = gs.adoption_curve(steady(ends[:7] + ends[8:]))
    assert curve.frame["new"].to_list() == [5] * 7 + [0] + [5] * 28
    assert [time.date() for time in curve.frame["time"]] == [end.date() for end in ends]
    assert curve.plot_volume().get_ylabel() == "Adoptions per month"


def test_the_calendar_marks_a_part_at_either_end():
    log = steady(every("1d", date(2020, 1, 20), date(2020, 4, 10)), each=1)
    frame = gs.adoption_curve(log, step="month").frame
    assert frame["new"].to_list() == [12, 29, 31, 10]
    assert frame["partial"].to_list() == [True, False, False, True]
    assert frame["time"].dt.day().to_list() == [31, 29, 31, 30]


def test_years_are_said_and_drawn_as_years():
    curve = gs.adoption_curve(steady(range(1946, 1966), header="adoption_year"))
    assert "between 1946 and 1965" in curve.summary()
    ax = curve.plot_volume()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Year", "Adoptions per year")
    assert all(label.get_text().isdigit() for label in ax.get_xticklabels())
    assert "between day 1 and day 3" in gs.adoption_curve(steady([1, 2, 3], header="day")).summary()


@pytest.mark.parametrize("name", ["months", "ends of months", "years"])
def test_nor_do_fits_and_r_over_time_see_peaks_in_the_calendar(name):
    log = steady(STEADY[name])
    assert set(series_of_log(log, "new", None).counts) == {5}
    assert set(gs.reproduction_over_time(log, serial_interval=[1], window=1).frame["cases"]) == {5}
