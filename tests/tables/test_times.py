from datetime import UTC, datetime

import pytest

import groundswell as gs
from tests.support import events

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
