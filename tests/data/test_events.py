from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

import groundswell as gs
from tests.support import events, network, real, written


def test_the_audit():
    log = events([("a", 0), ("b", 5), ("c", 5), ("a", 6), ("d", None), ("e", 9)], start=1, end=8)
    audit = log.audit
    assert (audit.activations, audit.repeats, audit.ties, audit.never_adopted) == (4, 1, 1, 1)
    assert (audit.before_start, audit.after_end) == (1, 1)


def test_two_candidate_columns_are_listed():
    with pytest.raises(gs.InputError, match="'user', 'id'"):
        gs.EventLog.from_frame({"user": [1, 2], "id": [2, 2], "time": [3, 4]})


def test_a_missing_column_names_the_cure():
    with pytest.raises(gs.InputError, match=r"time=.*'user', 'a', 'b'"):
        gs.EventLog.from_frame({"user": [1], "a": [2], "b": [3]})


def test_where_keeps_one_value_or_several():
    frame = {"user": [1, 2, 3], "time": [1, 2, "junk"], "kind": ["x", "y", "z"]}
    assert len(gs.EventLog.from_frame(frame, where={"kind": "x"})) == 1
    assert gs.EventLog.from_frame(frame, where={2: ["x", "y"]}).audit.filtered == 1
    with pytest.raises(gs.InputError, match="'x', 'y', 'z'"):
        gs.EventLog.from_frame(frame, where={"kind": "X"})


def test_pandas_blanks_and_zones():
    times = pd.to_datetime(["2020-01-01 12:00", None]).tz_localize("Europe/Madrid")
    frame = pd.DataFrame({"user": ["a", "b"], "created_at": times, "parent": [None, "a"]})
    rows = gs.EventLog.from_frame(frame).frame.rows()
    assert rows == [("a", datetime(2020, 1, 1, 11, tzinfo=UTC), None), ("b", None, "a")]


def test_long_ids_survive_a_blank_parent():
    a, b, c = (1500000000000000000 + k for k in (1, 2, 3))
    found = gs.cascades(None, events([(a, 1, None), (b, 2, a), (c, 3, b)], "parent"))
    assert found.frame.select("starter", "depth").rows() == [(a, 2)]
    with pytest.raises(gs.InputError, match="rounded"):
        gs.EventLog.from_frame(pd.DataFrame({"node": [a, b], "time": [1, 2], "parent": [None, a]}))


def test_times_too_long_for_a_float_keep_their_order():
    log = events([("a", 2**60), ("b", 2**60 + 1)])
    frame = gs.activation_thresholds(network("ab"), log).frame
    assert frame.select("time", "k_a").rows() == [(2**60, 0), (2**60 + 1, 1)]


@pytest.mark.parametrize(
    "window", ["90m", "1h 30min", "1.5 hours", timedelta(minutes=90), 5400, "5400"]
)
def test_durations(window):
    log = events([("a", "2020-01-01"), ("b", "2020-01-02")])
    assert gs.cascades(network("ab"), log, window=window).window == 5400


@pytest.mark.parametrize("window", ["30m", "soon", 0, -1, float("nan")])
def test_durations_without_a_meaning(window):
    with pytest.raises(gs.InputError, match="window"):
        gs.cascades(network("ab"), events([("a", 1), ("b", 2)]), window=window)


def test_ids_match_on_their_text():
    found = gs.activation_thresholds(
        network([(7, 8), (8, 10)]), events([("7", 1), ("8", 2), ("x", 3)])
    )
    assert found.frame.select("node", "k_a").rows() == [("7", 0), ("8", 1), ("x", 0)]
    assert (found.match.matched, found.match.unmatched) == (2, 1)


def test_few_matching_ids_warn_and_none_stop():
    with pytest.warns(gs.DataWarning, match=r"'x'.*'a', 'b'"):
        gs.cascades(network("ab"), events([("a", 1), ("x", 2), ("y", 2)]))
    with pytest.raises(gs.InputError, match=r"None of.*'x'"):
        gs.cascades(network("ab"), events([("x", 1)]))


def test_posts_names_and_audiences():
    frame = {"user": [7], "time": [1], "a": ["p1"], "b": ["ann"], "c": [90]}
    log = gs.EventLog.from_frame(frame, post="a", name="b", audience="c")
    assert log.frame.select("post", "name", "audience").rows() == [("p1", "ann", 90)]


def read(text, **options):
    return gs.read_events(written(text), **options)


def test_parents_that_are_posts():
    text = "id,author,created_at,parent,kind\np1,ann,1,,own\np2,bo,2,p1,shared\n"
    assert read(text).network().edges().rows() == [("ann", "bo")]
    assert read(text, where={"kind": "shared"}).frame["parent"].to_list() == ["ann"]
    assert read(text.replace(",p1,", ",ann,")).frame.columns == ["node", "time", "parent", "post"]
    assert not read(text, parent=False).has_parents


def test_parents_that_could_be_posts_or_people():
    text = "id,user,time,parent\n1,2,1,\n2,1,2,\n3,3,3,1\n"
    with pytest.raises(gs.InputError, match=r"parent_post=.*post=False"):
        read(text)
    assert read(text, parent_post="parent").frame["parent"][2] == 2
    assert read(text, post=False).frame["parent"][2] == 1


@pytest.mark.parametrize("gap", ["-1", "0", "-99", "unknown", "?"])
def test_a_parent_that_may_be_nobody(gap):
    text = f"case,onset,infector\n1,0,{gap}\n2,0,{gap}\n3,2,1\n"
    with pytest.raises(gs.InputError, match="blank="):
        read(text)
    assert read(text, blank=[gap]).frame["parent"].to_list() == [None, None, 1]


def test_a_column_that_may_hold_parents_is_asked_about():
    with pytest.raises(gs.InputError, match=r"parent='source'.*parent=False"):
        read("user,time,source\nann,1,\nbo,2,ann\n")
    assert read("user,time,source\nann,1,web\nbo,2,phone\n").audit.unused_columns == ("source",)


def test_ids_that_may_be_posts_are_asked_about():
    with pytest.raises(gs.InputError, match=r"people or of posts.*node="):
        read("id,time,written_by\n1,1,ann\n2,2,ann\n")
    with pytest.raises(gs.InputError, match="item='post_id'"):
        read("user,time,post_id\nann,1,x\nbo,2,x\nbo,3,y\n")


def test_a_person_called_na():
    text = "user,time\nNA,1\nbo,2\n"
    with pytest.raises(gs.InputError, match=r"line 2.*blank="):
        read(text)
    assert (len(read(text, blank=["NA"])), len(read(text, blank=[]))) == (1, 2)


def test_times_before_people():
    assert read("2021-03-01,ann\n2021-03-02,bo\n").frame["node"].to_list() == ["ann", "bo"]
    with pytest.raises(gs.InputError, match="people or times"):
        read("1600000000,7\n1600000050,3\n")


def test_several_files_and_the_place_of_a_fault():
    written("id,user,time\n1,ann,1\n2,bo,2\n", "a.csv")
    written("time;user;id\n2;bo;2\n3;007;3\n", "b.csv")
    assert gs.read_events("*.csv").frame["node"].to_list() == ["ann", "bo", "007"]
    written("id,user,time\n4,di,soon\n", "c.csv")
    with pytest.raises(gs.InputError, match=r"line 2 of c\.csv"):
        gs.read_events("*.csv")
    with pytest.raises(gs.InputError, match="No file matches"):
        gs.read_events("*.tsv")


def test_handles_are_not_matched_where_that_would_merge_people():
    found = gs.cascades(
        network([("ann", "bo"), ("Cy", "cy")]),
        events([("Ann", 1), ("ANN", 2), ("@Bo", 3), ("CY", 4), ("cy", 5), ("ann", 6)]),
    )
    assert (found.match.respelled, found.match.only_in_log) == (1, ("ANN", "Ann", "CY"))
    assert gs.simulate(network([("ann", "bo")]), gs.SI(1), seeds=["@Ann"]).size == 2


def test_names_are_shown_in_plans_and_the_player():
    net = network([(1, 2), (1, 3)], nodes={"node": [1, 2], "name": ["Ann", "Bo"]})
    plan = gs.choose_seeds(net, gs.IndependentCascade(0.5), k=1, rng=1)
    assert plan.frame.select("node", "name").rows() == [(1, "Ann")]
    assert "Bo" in gs.simulate(net, gs.SI(1), seeds=[1]).player().html


def test_real_logs_need_no_options():
    measles = gs.read_events(real("measles/cases.csv"))
    assert (len(measles), measles.frame["parent"].count()) == (188, 184)
    assert gs.read_events(real("brazil-farmers/people.csv")).audit.never_adopted == 152
    assert gs.read_events(real("seismic/retweets.csv.gz")).frame["audience"][0] == 90
    for name, items in {
        "hashtags/tweets": 101,
        "christianity/answers": 589,
        "lockstep/shares": 7285,
    }.items():
        assert gs.read_events(real(f"{name}.csv.gz")).frame["item"].n_unique() == items
