"""The page follows the data, and its sections agree with each other."""

import re
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy import stats

import groundswell as gs
from groundswell.reporting import futures
from groundswell.reporting.sections import advice
from groundswell.reporting.sections.forecasts import strength_of
from groundswell.results.words.outbreaks import in_cases
from tests.reporting import logs
from tests.support import events, log_of_times, network


@pytest.fixture(scope="module")
def stories():
    return logs.stories_report()


@pytest.fixture(scope="module")
def outbreak():
    return gs.report(None, gs.EventLog.from_frame(logs.outbreak()), rng=1)


def findings(page, section):
    return " ".join(page.frame.filter(section=section)["finding"])


def test_many_items_open_with_their_table_and_name_the_starter_by_handle(stories):
    assert stories.frame["section"].unique(maintain_order=True)[:2].to_list() == [
        "The stories",
        "Groups compared",
    ]
    rows = logs.stories(40)
    sizes = rows.group_by("item").agg(pl.len(), pl.col("name").first()).sort("len")
    item, size, starter = sizes.row(-1)
    assert f"(item {item}, begun by '{starter}') reached {size}" in stories.summary()
    assert re.search(
        "'false' has .* times the depth of 'true'", findings(stories, "Groups compared")
    )
    assert not [line for line in stories.findings if re.search(r"7000000\d{3}", line)]


def test_the_table_of_stories_and_the_forecast_agree(stories):
    both = stories.tables["stories"].join(stories.tables["rising"], on="item")
    assert both.height == 40
    assert (both["size"] == both["so_far"]).all()
    assert (both["expected_gain"] == both["median"] - both["so_far"]).all()


def test_beyond_its_room_the_page_keeps_the_largest_and_the_liveliest(monkeypatch):
    monkeypatch.setattr(futures, "MOST_STORIES", 12)
    monkeypatch.setattr(futures, "_LIVELIEST", 2)
    old = [(person, 1 + person / 100, item) for item in range(30) for person in range(10 + item)]
    new = [(person, 99 + person / 100, 99) for person in range(4)]
    page = gs.report(None, events(old + new, "item"), rng=1)
    assert set(page.tables["rising"]["item"]) == {99, *range(19, 30)}
    assert page.tables["stories"].height == 31
    assert "of 31" in findings(page, "About to take off")


def test_an_outbreak_gets_its_delays_its_r_and_its_source(outbreak):
    mean = re.search(r"took ([\d.]+) days on average", findings(outbreak, "Delays"))[1]
    assert float(mean) == pytest.approx(6, abs=0.4)
    over_time = outbreak.tables["r_over_time"]
    assert over_time.filter(~pl.col("determined"))["high"].count() == 0
    day = (over_time["time"] - over_time["time"][0]).dt.total_days() + 7
    assert over_time.filter(day.is_between(20, 32))["mean"].mean() == pytest.approx(2, abs=0.5)
    assert over_time.filter(day.is_between(48, 60))["mean"].mean() == pytest.approx(0.5, abs=0.25)
    assert "lead back to 'index'" in findings(outbreak, "The likely source")
    assert "adopter" not in outbreak.summary() + " ".join(outbreak.findings)
    assert "--no-outbreak" in outbreak.missing["The superstar"]


def test_the_user_overrules_the_headers():
    cases = gs.EventLog.from_frame(logs.outbreak().drop("infector"))
    assert "--serial-mean" in gs.report(None, cases, rng=1).missing["R over time"]
    assert "--outbreak" in gs.report(None, cases, outbreak=False, rng=1).missing["R over time"]
    plain = log_of_times(cases.frame["time"])
    page = gs.report(None, plain, serial_interval=stats.gamma(9, scale=6 / 9), rng=1)
    assert page.tables["r_over_time"]["determined"].any()


def test_every_section_is_there_or_says_why_not_and_every_link_leads_somewhere(stories, outbreak):
    pages = [stories, outbreak, gs.report(gs.ring_network(9))]
    targets = [set(re.findall(r'<(?:section|span) id="([^"]+)"', page.html)) for page in pages]
    same = {"cases-over-time": "adoption-over-time", "about-to-take-off": "what-happens-next"}
    assert len({frozenset(same.get(name, name) for name in each) for each in targets}) == 1
    for page, anchors in zip(pages, targets, strict=True):
        assert set(re.findall(r'<a href="#([^"]+)"', page.html)) <= anchors
        assert page.answers["question"].to_list() == [
            "What happened",
            "Why",
            "What next",
            "What to do",
        ]


def test_a_failed_backtest_goes_before_its_forecast():
    random = np.random.default_rng(1)
    times = np.append(random.exponential(5, 200).clip(max=60), random.uniform(90, 100, 3000))
    page = gs.report(None, log_of_times(times), rng=1)
    answer = page.answers.row(2, named=True)
    assert answer["strength"] == "failed its backtest"
    assert answer["answer"].startswith("Do not rely")
    assert findings(page, "What happens next").startswith("Do not rely")
    assert list(page.figures).index("backtest") < list(page.figures).index("forecast")


@pytest.mark.parametrize(
    ("error", "score", "coverage", "mark"),
    [
        (9, 0.9, 1, "held"),
        (11, 0.9, 1, "mixed"),  # a wide interval around a poor guess
        (9, 1.1, 1, "mixed"),
        (11, 1.1, 1, "weak"),
        (9, 0.9, 0.4, "weak"),
    ],
)
def test_a_forecast_holds_only_if_the_recent_rate_did_no_better(error, score, coverage, mark):
    test = SimpleNamespace(
        error=error, score=score, coverage=coverage, naive_error=10, naive_score=1
    )
    assert strength_of(SimpleNamespace(test=test, has_failed=False)) == f"{mark} in a backtest"


def test_the_words_of_disease_leave_the_users_own_alone():
    text = "The log's adopters began with 'early adopters', at the log's rate of adopting."
    assert in_cases(text) == (
        "The log's cases began with 'early adopters', at the log's rate of falling ill."
    )


def test_of_cascades_that_are_level_none_is_called_the_largest():
    rows = [("a", 1, None), ("b", 2, "a"), ("c", 3, None), ("d", 4, "c")]
    page = gs.report(None, events(rows, "parent"), rng=1)
    assert "largest" not in page.answers["answer"][0]
    assert "One of the 2 of that size" in findings(page, "Cascades")


@pytest.mark.parametrize("times", [[1, 2], [3] * 20])
def test_next_to_nothing_gives_no_forecast(times):
    page = gs.report(None, log_of_times(times), rng=1)
    assert page.answers["strength"][2] == "cannot tell"
    assert "too short" in page.missing["What happens next"]


def test_plain_times_get_their_unit_or_say_that_they_lack_one():
    log = log_of_times([1 + person // 5 for person in range(40)])
    assert "--time-unit" in gs.report(None, log_of_times([1, 2]), rng=1).html
    page = gs.report(gs.ring_network(60), log, time_unit="months", rng=1)
    assert "between month 1 and month 8" in page.summary()
    assert "time unit" not in page.html
    assert "Window (months)" in page.html
    assert not log.clock.unit


def test_shares_of_people_have_one_base():
    page = gs.report(network("ab bc ca cd"), events([("a", 1), ("b", 2), ("z", 3)]), rng=1)
    assert "3 of 5 people" in page.summary()
    assert "3 of 5 nodes" in page.html
    assert page.tables["counts"].row(0)[:2] == ("People in the data", 5)


def test_a_large_network_keeps_its_backtest_and_its_advice(monkeypatch):
    monkeypatch.setattr(futures, "_LARGEST_MODELLED", 100)
    monkeypatch.setattr(advice, "_WORTH_NAMING", {"seed": 1000, "block": 1000})
    net = gs.preferential_attachment(1500, m=3, rng=1)
    log = gs.simulate(net, gs.Adoption("simple", 0.06, background=0.003), until=10, rng=1).events
    page = gs.report(net, log, rng=1)
    assert {"backtest", "seeds", "blocks"} <= set(page.tables)
    assert "goes by the curve" in findings(page, "What happens next")
    assert page.tables["forecast"]["high"].max() <= 1500
    assert "no 5 people that we tried would sway" in page.answers["answer"][3]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "label"}, "many items"),
        ({"time_unit": "fortnight"}, "time_unit"),
        ({"serial_interval": [0.2, 0.2]}, "add up to 1"),
        ({"serial_interval": [1], "outbreak": False}, "only to an outbreak"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(options, words):
    with pytest.raises(gs.InputError, match=words):
        gs.report(None, events([("a", 1), ("b", 2)]), **options)


@pytest.mark.parametrize("pseudonyms", [False, True])
def test_a_dated_network_exposes_only_while_its_edges_hold(pseudonyms):
    edges = {"source": ["a", "a"], "target": ["b", "c"], "since": [0, 5], "until": [9, 9]}
    net = gs.Network.from_frame(edges, direction="influences", since="since", until="until")
    log = events([("a", 1), ("b", 2), ("c", 3)])
    page = gs.report(net, log, pseudonyms=pseudonyms, rng=1)
    assert page.tables["thresholds"].sort("time")["k_a"].to_list() == [0, 1, 0]
    assert "--no-dates" in gs.report(net, log, outbreak=True, rng=1).missing["The likely source"]
