"""Files that invite a wrong reading: each is read rightly, or refused with what settles it."""

import json
from itertools import permutations

import polars as pl
import pytest
import xlsxwriter

import groundswell as gs
from tests.support import edges_of, written


def log_of(text, **options):
    return gs.read_events(written(text), **options)


def net_of(text, **options):
    return gs.read_network(written(text), **{"direction": "influences"} | options)


def parents_of(text, **options):
    return log_of(text, **options).frame["parent"].to_list()


def days_of(text, **options):
    return [str(time.date()) for time in gs.read_counts(written(text), **options)["time"]]


def refused(message):
    return pytest.raises(gs.InputError, match=message)


@pytest.mark.parametrize("other", ["date_of_death", "report_date", "date"])
@pytest.mark.parametrize("onset", ["onset", "symptom_onset"])
def test_no_other_date_beats_onset(onset, other):
    text = f"case,{onset},{other}\n1,2020-03-01,\n2,2020-03-05,2020-04-01\n"
    with refused(f"'{onset}', '{other}'.*time="):
        log_of(text)
    assert log_of(text, time=onset).frame["time"].count() == 2


def test_a_birth_is_not_the_event():
    log = log_of("case,date_of_birth,onset\n1,1980-01-01,2020-03-01\n2,1990-05-05,2020-03-05\n")
    assert log.frame["time"].dt.year().to_list() == [2020, 2020]


@pytest.mark.parametrize("header", ["in_reply_to_screen_name", "parent"])
def test_parents_may_be_handles(header):
    text = f"user_id,screen_name,time,{header}\n7,Ann,1,\n8,bo,2,@ann\n9,cy,3,bo\n"
    assert parents_of(text) == [None, 7, 8]
    assert parents_of(text, name=False) == [None, 7, 8]
    assert parents_of(text, where={"user_id": 9}) == [8]
    with refused("'bo' is the name of several"):
        log_of(text + "10,bo,4,\n", node="user_id")


def test_parents_may_be_ids_where_people_are_handles():
    text = "user_id,screen_name,time,parent\n7,ann,1,\n8,bo,2,7\n"
    assert parents_of(text, node="screen_name") == [None, "ann"]


def test_retweets_and_replies_both_link():
    text = (
        "user_id,status_id,created_at,reply_to_status_id,reply_to_user_id,retweet_status_id,"
        "retweet_user_id\nx1,x91,1,NA,NA,NA,NA\nx2,x92,2,NA,NA,x91,x1\nx3,x93,3,x92,x2,NA,NA\n"
    )
    log = log_of(text)
    assert log.frame["parent"].to_list() == [None, "x1", "x2"]
    assert log.frame["parent_post"].to_list() == [None, "x91", "x92"]
    text = "user,time,reply_to_user_id,retweet_user_id\n1,1,-1,-1\n2,2,-1,1\n3,3,2,-1\n"
    assert parents_of(text, blank=[-1]) == [None, 1, 2]


def test_a_second_column_of_links_is_asked_about():
    text = "user,time,reply_to_user,shared_from\na,1,,\nb,2,a,\nc,3,,b\n"
    with refused("'reply_to_user', 'shared_from'.*parent="):
        log_of(text)
    assert parents_of(text, parent="shared_from") == [None, None, "b"]


@pytest.mark.parametrize("options", [{}, {"parent_post": "parent_id"}])
def test_reddits_prefixes(options):
    text = "id,author,created_utc,parent_id\nc0,ann,1,t3_s1\nc1,bo,2,t1_c0\nc2,cy,3,t1_c1\n"
    assert parents_of(text, **options) == [None, "ann", "bo"]
    assert "1 of the parent posts not among" in str(log_of(text, **options).audit)


def test_it_is_said_when_no_parent_matches_a_post():
    with pytest.warns(gs.DataWarning, match="No post in 'parent_post'.*'q1'"):
        log_of("id,author,time,parent_post\np1,ann,1,\np2,bo,2,q1\n")


@pytest.mark.parametrize(
    ("ids", "cell"),
    [("12", "imported"), ("12", "wedding"), ("AB", "Community"), ("12", "1, 2"), ("AB", "A or B")],
)
def test_an_infector_who_is_no_person(ids, cell):
    one, two = ids
    text = f'case,onset,infector\n{one},1,NA\n{two},2,{one}\n3,3,"{cell}"\n'
    with refused(f"line 4.*blank=\\['{cell}'\\]"):
        log_of(text, blank=["NA"])
    assert list(map(str, parents_of(text, blank=[cell]))) == ["None", one, "None"]
    assert parents_of(text, blank=[])[-1] == cell


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [("event", "1", "0"), ("adopted", "yes", "no"), ("censored", "FALSE", "TRUE")],
)
def test_censored_rows_are_asked_about(header, yes, no):
    text = f"id,time,{header}\n1,3,{yes}\n2,10,{no}\n3,5,{yes}\n"
    with refused(f"--where {header}={yes}"):
        log_of(text)
    assert log_of(text, where={header: yes}, end=10).frame["node"].to_list() == [1, 3]
    assert log_of(text, keep=[header]).frame.height == 3
    assert log_of(text.replace(",10,", ",,")).frame["time"].count() == 2


@pytest.mark.parametrize("header", ["tie", "y", "weight"])
def test_dyads(header):
    rows = (f"{a},{b},{int(a + b in ('ab', 'bc'))}\n" for a, b in permutations("abcd", 2))
    text = f"ego,alter,{header}\n{''.join(rows)}"
    with refused("shape='dyads'"):
        net_of(text)
    net = net_of(text, shape="dyads")
    assert (edges_of(net), net.n_nodes) == (edges_of(net_of("source,target\na,b\nb,c\n")), 4)
    assert net_of(text, shape="edges").n_edges == 12


def test_another_flag_on_edges_is_no_doubt():
    assert net_of("source,target,kin\na,b,0\nb,c,1\nc,d,0\n").n_edges == 3


RING = "{},0,1,0,0\n{},0,0,1,0\n{},0,0,0,1\n{},1,0,0,0\n"


@pytest.mark.parametrize("shape", [None, "matrix"])
@pytest.mark.parametrize(("rows", "columns"), [("1234", "V1,V2,V3,V4"), ("ABCD", "a,b,c,d")])
def test_matrix_labels_that_differ_in_spelling(rows, columns, shape):
    net = net_of(f'"",{columns}\n' + RING.format(*rows), shape=shape)
    assert {f"{a}{b}" for a, b in net.edges().rows()} == {(rows * 2)[i : i + 2] for i in range(4)}


def test_matrix_labels_that_differ_wholly():
    text = ",V1,V2,V3,V4\n" + RING.format(*"abcd")
    with refused("shape="):
        net_of(text)
    assert net_of(text, shape="matrix").n_nodes == 4
    with refused("No row.*two-mode"):
        net_of(text.replace("V", "m"), shape="matrix")


@pytest.mark.parametrize(
    "cells",
    [("@bo @Cy", "@ann", ""), ('"c(""bo"", ""cy"")"', "ann", "character(0)")],
)
def test_lists_of_mentions(cells):
    net = net_of("user,mentions\nann,{}\nbo,{}\ncy,{}\n".format(*cells))
    assert sorted(net.edges().rows()) == [("ann", "bo"), ("ann", "cy"), ("bo", "ann")]
    assert net.n_nodes == 3


def test_single_mentions_and_runs_of_numbers():
    assert net_of("user,mentions\nann,@bo\nbo,@cy\ncy,@ann\n").n_nodes == 3
    net = net_of('user,friends\n1,"c(2, 4)"\n2,3:4\n3,1\n4,integer(0)\n')
    assert sorted(net.edges().rows()) == [(1, 2), (1, 4), (2, 3), (2, 4), (3, 1)]


@pytest.mark.parametrize("columns", ["friend_a,friend_b", "first_choice,second_choice"])
def test_a_survey_with_letters(columns):
    text = f"id,{columns}\n1,2,3\n2,1,4\n3,1,2\n4,3,1\n"
    with refused("shape='adjacency-list'.*source="):
        net_of(text)
    assert net_of(text, shape="adjacency-list").n_edges == 8
    assert net_of(text, source=1, target=2).n_edges == 4
    assert net_of(f"id,{columns}\n1,ann,bo\n2,bo,cy\n").n_edges == 2


def test_six_digits_may_be_days():
    text = "date,cases\n200315,1\n200316,2\n"
    with refused("%y%m%d"):
        days_of(text)
    assert days_of(text, time_format="%y%m%d") == ["2020-03-15", "2020-03-16"]


def test_weeks_without_a_year():
    text = "week,cases\n51,1\n52,2\n1,3\n"
    with refused("line 4.*'year'"):
        days_of(text)
    assert gs.read_counts(written(text), time_format="number").height == 3
    assert log_of("user,week\na,30\nb,52\nc,1\nd,15\n").frame["time"].to_list() == [1, 15, 30, 52]


def test_weeks_after_a_point():
    text = "epiweek,cases\n2019.52,1\n2020.01,2\n2020.1,3\n"
    assert days_of(text) == ["2019-12-22", "2019-12-29", "2020-03-01"]
    assert days_of(text, time_format="iso-week")[0] == "2019-12-23"
    with refused("final 0"):
        days_of("week,cases\n2019.52,1\n2020.1,2\n2020.2,3\n")


def test_months_by_name():
    text = "year,month,cases\n2020,Nov,1\n2020,December,4\n2021,JAN,9\n"
    assert days_of(text) == ["2020-11-01", "2020-12-01", "2021-01-01"]


def test_graphology():
    edge = {"key": "e", "source": "a", "target": "b", "attributes": {"weight": 3}}
    graph = {"options": {"type": "undirected"}, "nodes": [{"key": "a"}, {"key": "b"}]}
    net = net_of(json.dumps(graph | {"edges": [edge]}))
    assert "undirected" in repr(net)
    assert net.edges().rows() == [("a", "b", 3)]


def test_nodexls_weights(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "net.xlsx") as book:
        edges = {"Vertex 1": ["a", "b"], "Vertex 2": ["b", "c"], "Edge Weight": [2, 5]}
        pl.DataFrame(edges).write_excel(book, "Edges")
        pl.DataFrame({"Vertex": ["a", "b", "c"]}).write_excel(book, "Vertices")
    net = gs.read_network(tmp_path / "net.xlsx", direction="influences")
    assert net.edges()["weight"].to_list() == [2, 5]


def test_an_edit_is_no_event():
    def tweet(post, author, versions, original=None):
        return {
            "id": post,
            "author_id": author,
            "created_at": f"2023-05-01T12:0{post}:00.000Z",
            "edit_history_tweet_ids": list(versions),
            "referenced_tweets": original and [{"type": "retweeted", "id": original}],
        }

    tweets = [tweet("2", "7", "12"), tweet("1", "7", "1"), tweet("3", "8", "3", "2")]
    frame = log_of(json.dumps({"data": tweets})).frame
    rows = frame.select("post", "parent_post", "parent", pl.col("time").dt.minute()).rows()
    assert rows == [(1, None, None, 1), (3, 1, 7, 3)]


def test_a_channel_is_one_with_or_without_its_id():
    forward = {"date_unixtime": "1682942400", "forwarded_from": "News"}
    messages = [
        {"id": 1, "from_id": "user1", "forwarded_from_id": "channel9", **forward},
        {"id": 2, "from_id": "user2", **forward},
    ]
    assert parents_of(json.dumps({"id": 5, "messages": messages})) == ["channel9", "channel9"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('window.YTD.tweets.part0 = [\n{"tweet": {}}\n]', "own archive"),
        ('[{"kind": "Listing", "data": {"children": []}}]', "Listing"),
        ('{"data": {}, "elements": {"nodes": [{"data": {"id": "a"}}]}}', "Cytoscape"),
        ("digraph G {\n a -> b;\n}\n", "DOT"),
        ("dl n=3\nformat = edgelist1\ndata:\n1 2\n", "UCINET"),
        ("#nx\n# GMT\n0 1 2 3\n1 2\n2 3\n3\n", "'adjacency-list'"),
    ],
)
def test_a_refusal_names_the_cause(text, cause):
    with refused(cause):
        net_of(text)


def test_a_date_in_a_message_is_plain():
    counts = gs.read_counts(written("date,cases\n2020-03-01,1\n2020-03-01,5\n2020-03-02,2\n"))
    with refused("'2020-03-01' is listed twice"):
        gs.reproduction_over_time(counts["time"], counts["count"], serial_interval=[1])


def test_a_saved_parent_is_not_taken_for_a_name():
    text = "node,time,item,parent,name\na,1,,,cy\nb,2,,cy,bo\n"
    assert parents_of(text) == [None, "cy"]
