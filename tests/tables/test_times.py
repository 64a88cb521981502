from datetime import UTC, date, datetime, timedelta

import pytest

import groundswell as gs
from tests.support import events, written

MOMENT = datetime(2018, 10, 20, 20, 19, tzinfo=UTC)


def times(*cells, **options):
    return events(enumerate(cells), **options).frame.sort("node")["time"].to_list()


@pytest.mark.parametrize(
    "text",
    [
        "2018-10-20T20:19:00Z",
        "2018-10-20T22:19:00.000+02:00",
        "2018-10-20 20:19",
        "2018-10-20 20:19:00 UTC",
        "2018/10/20 20:19:00",
        "20181020T201900Z",
        "Sat Oct 20 20:19:00 +0000 2018",
        "Sat, 20 Oct 2018 15:19:00 -0500",
        "20/10/2018 20:19",
        "10/20/2018 8:19 PM",
        "20.10.2018 20:19:00",
        "20 October 2018 20:19",
        "October 20th, 2018 at 8:19pm",
        "Oct 20 2018 22:19 GMT+2",
    ],
)
def test_spellings(text):
    assert times(text, None) == [MOMENT, None]


@pytest.mark.parametrize(
    ("cell", "time_format"),
    [
        (1540066740, "unix"),
        (1540066740000, "unix-ms"),
        (43393.846527778, "excel"),
        ("1810202019", "%y%m%d%H%M"),
    ],
)
def test_named_formats(cell, time_format):
    assert times(cell, time_format=time_format) == [MOMENT]


def test_one_row_settles_day_and_month_for_all():
    assert times("03/04/2020", "13/04/2020")[0].month == 4
    assert times("03/04/2020", "04/13/2020")[0].month == 3
    assert times("03/04/2020", time_format="%d/%m/%Y")[0].month == 4


def test_spellings_may_be_mixed():
    assert [t.day for t in times("2020-01-01", "2020-01-02 10:00", "3 Jan 2020")] == [1, 2, 3]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["03/04/2020", "05/06/2020"], "time_format"),
        (["13/04/2020", "04/13/2020"], "row 2.*month first"),
        (["13/04/20"], "two-digit year"),
        (["2020-01-01T10:00Z", "2020-01-01T11:00"], "row 2.*zone"),
        (["2020-01-01", "2020-02-30"], "row 2: '2020-02-30'"),
        (["2020-01-01", "2020-13-02"], "row 2: '2020-13-02'"),
        (["2020-01-01", "2020-01-02", "17"], "row 3: '17'"),
        (["1 Jan 2020 10:00 XYZ"], "XYZ"),
        (["Oct 20"], "Oct 20"),
        (["10:15"], "10:15"),
        (["1", "2", "n/a"], "row 3: 'n/a'"),
        (["1", "2", "nan"], "row 3: 'nan'"),
        ([1.0, float("inf")], "row 2: inf"),
    ],
)
def test_doubt_is_an_error(cells, cause):
    with pytest.raises(gs.InputError, match=cause):
        times(*cells)


def test_patterns_mean_what_they_do_in_python():
    assert (
        times("2020-01-01 10:00:00.9", time_format="%Y-%m-%d %H:%M:%S.%f")[0].microsecond == 900_000
    )
    with pytest.raises(gs.InputError, match="offset"):
        times("2020-01-01 12:00 EST", time_format="%Y-%m-%d %H:%M %Z")


def days(text, **options):
    series = gs.read_counts(written(text), **options)
    return [f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00") for time in series["time"]]


@pytest.mark.parametrize(
    ("header", "cell", "expected"),
    [
        ("time", "202402292359", "2024-02-29 23:59"),
        ("time", "20240229235959", "2024-02-29 23:59"),
        ("time", "20240229", "2024-02-29"),
        ("date", "45351", "2024-02-29"),
        ("date", "45351.5", "2024-02-29 12:00"),
        ("date", "1709164800", "2024-02-29"),
        ("month", "202402", "2024-02-01"),
        ("month", "2024-02", "2024-02-01"),
        ("month", "2024M02", "2024-02-01"),
        ("month", "02/2024", "2024-02-01"),
        ("month", "Feb 2024", "2024-02-01"),
        ("week", "202002", "2020-01-06"),
        ("week", "2020-02", "2020-01-06"),
        ("week", "201453", "2014-12-28"),
        ("mmwr_week", "202002", "2020-01-05"),
        ("date", "2020W02", "2020-01-06"),
        ("date", "2020-W02-3", "2020-01-08"),
        ("date", "201952", "2019-12-23"),
        ("year,week", "2020,2", "2020-01-06"),
        ("year,month", "2024,2", "2024-02-01"),
        ("day,month,year", "29,2,2024", "2024-02-29"),
        ("date,time", "2024-02-29,9:05", "2024-02-29 09:05"),
    ],
)
def test_numbers_that_are_dates(header, cell, expected):
    assert days(f"{header},cases\n{cell},1\n") == [expected]
    log = gs.read_events(written(f"user,{header}\nann,{cell}\n"))
    assert f"{log.start:%Y-%m-%d %H:%M}".startswith(expected)


def test_iso_weeks_against_the_standard_library():
    mondays = [date(2003, 12, 29) + timedelta(weeks=week) for week in range(900)]
    rows = "".join(f"{day:%G%V},1\n" for day in mondays)
    assert days(f"week,cases\n{rows}") == list(map(str, mondays))


def test_a_year_without_its_week_53_is_counted_as_the_cdc_does():
    assert days("week,cases\n201552,1\n201601,1\n") == ["2015-12-27", "2016-01-03"]
    assert days("week,cases\n201552,1\n", time_format="cdc-week") == ["2015-12-27"]


@pytest.mark.parametrize(("header", "cells"), [("date", "18321 18322"), ("time", "201912 202001")])
def test_numbers_that_may_be_dates(header, cells):
    path = written(f"user,{header}\n" + "".join(f"ann,{cell}\n" for cell in cells.split()))
    with pytest.raises(gs.InputError, match=r"time_format=.*'number'"):
        gs.read_events(path)
    assert gs.read_events(path, time_format="number").start == int(cells.split()[0])


@pytest.mark.parametrize(
    "cells", [[0, 1600000000, 1600000900], [1962, 1964, 9999], [-99, 1, 3], [0, 1962, 1966]]
)
def test_a_number_far_from_all_others(cells):
    with pytest.raises(gs.InputError, match="far from all others"):
        times(*cells)
    assert times(*cells, blank=[]) == cells


@pytest.mark.parametrize(
    "cells", [[0, 1, 2, 5000], [0, 2000], [0, 100, 101], [1, 2, 999], [201901, 201977]]
)
def test_plain_numbers_stay(cells):
    assert times(*cells) == cells
