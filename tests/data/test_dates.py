from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from tests.support import dated, holding, random_spells, real, written

GEXF = """<gexf xmlns="http://gexf.net/1.3"><graph mode="dynamic" defaultedgetype="undirected">
<edges>{}</edges></graph></gexf>"""


def pairs(net):
    return {row[:2] for row in net.edges().rows()}


@pytest.mark.parametrize("seed", range(8))
def test_a_moment_has_the_rows_that_cover_it(seed):
    rows = random_spells(seed)
    direction = ("undirected", "influences")[seed % 2]
    net = dated(rows, direction)
    for time in np.arange(-1, 22, 1.5):
        arcs = holding(rows, time, net.directed)
        once = {(a, b) for a, b in arcs if net.directed or a < b}
        assert pairs(net.at(time)) == once
        assert pairs(net.reversed().at(time)) == ({(b, a) for a, b in once} if seed % 2 else once)
        assert pairs(net.undirected().at(time)) == {tuple(sorted(pair)) for pair in arcs}
        assert pairs(net.mutual().at(time)) == {(a, b) for a, b in arcs if a < b and (b, a) in arcs}
        assert pairs(net.without([0]).at(time)) == {pair for pair in once if 0 not in pair}


def test_spells_that_touch_are_joined_in_any_order():
    rows = [("a", "b", 5, 7), ("b", "a", 0, 2), ("a", "b", 2, 3), ("a", "b", 6, None)]
    for order in (rows, rows[::-1]):
        assert dated(order).edges().rows() == [("a", "b", 0, 3), ("a", "b", 5, None)]


@pytest.mark.parametrize(
    "suffix", [".csv", ".tsv", ".csv.gz", ".parquet", ".jsonl", ".graphml", ".gexf"]
)
@pytest.mark.parametrize("direction", ["undirected", "follows"])
@pytest.mark.parametrize(
    ("since", "until"),
    [
        ([0, 5, 1, None], [2, 9, None, 4]),
        ([0.5, 5, 1, 2], [None] * 4),
        (["2024-05-01T10:00:00.25", "2024-05-03", None, "2024-01-01"], ["2024-05-02"] + [None] * 3),
        ([20240101, 20240301, 20240102, 20240103], [20240201, 20240401, None, None]),
    ],
)
def test_dates_are_saved_and_read_back(suffix, direction, since, until):
    frame = {"a": list("xxxy"), "b": list("yyyz"), "layer": ["h", "h", "s", None]}
    frame |= {"weight": [1, 1, 2, 3], "since": since, "until": until}
    as_numbers = {"time_format": "number"} if since[0] == 20240101 else {}
    net = gs.Network.from_frame(frame, direction=direction, nodes=["lone"], **as_numbers)
    net.save(f"net{suffix}")
    back = gs.read_network(f"net{suffix}")
    assert back.is_dated
    assert back.nodes.equals(net.nodes)
    assert back.edges().rows() == net.edges().rows()


def test_contacts_last_for_their_duration():
    columns = {"t": ["2024-05-01 09:00", "2024-05-01 09:01"], "i": [1, 2], "j": [2, 1]}
    net = gs.Network.from_frame(columns, direction="undirected", time="t", duration="1m")
    start = datetime(2024, 5, 1, 9, tzinfo=UTC)
    assert net.edges().rows() == [(1, 2, start, start.replace(minute=2))]
    assert (net.at("90s").n_edges, net.at("2024-05-01 09:02").n_edges) == (1, 0)
    assert net.aggregated().edges().rows() == [(1, 2, 120)]
    own = gs.Network.from_frame(columns | {"duration": [10, 5]}, direction="follows", time="t")
    assert own.aggregated().edges().rows() == [(1, 2, 5), (2, 1, 10)]


@pytest.mark.parametrize(
    ("column", "cell"), [("minutes", 15), ("Duration (min)", 15), ("d", "00:15:00"), ("d", 900)]
)
def test_a_column_of_durations_may_name_its_unit(column, cell):
    path = written(f"t,a,b,{column}\n2024-05-01 09:00,1,2,{cell}\n")
    net = gs.read_network(path, direction="undirected", time="t", duration=column)
    assert net.aggregated().edges().rows() == [(1, 2, 900)]


def test_the_year_9999_is_no_end():
    assert dated([(1, 2, "2024-01-01", "9999-12-31")]).edges()["until"].to_list() == [None]


def test_layers_keep_their_own_dates():
    rows = {"a": [1, 1], "b": [2, 2], "layer": ["home", "work"], "since": [0, 2], "until": [3, 9]}
    net = gs.Network.from_frame(rows, direction="undirected")
    assert net.layer("work").edges().rows() == [(1, 2, "work", 2, 9)]
    assert (net.at(1).layers, net.at(2).layers) == (["home"], ["home", "work"])
    assert net.aggregated().edges().select("layer", "weight").rows() == [("home", 3), ("work", 7)]


def test_repeating():
    net = dated([("a", "b", 1, 2), ("b", "c", 3, 4)])
    assert net.repeated(2).edges()["since"].to_list() == [1, 4, 3, 6]
    assert net.repeated(2, every=10).edges()["until"].to_list() == [2, 12, 4, 14]
    with pytest.raises(gs.InputError, match="at least as long"):
        net.repeated(2, every=1)


def test_columns_of_those_names_date_the_edges_unless_declined():
    path = written("follower,followee,since\nann,bob,2020-01-01\n")
    assert "dates from 'since'" in str(gs.read_network(path).audit)
    assert not gs.read_network(path, since=False).is_dated
    with pytest.raises(gs.InputError, match="since=False"):
        gs.read_network(written("follower,followee,since\nann,bob,school\n"))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a,b,since,until\n1,2,0,1\n1,2,5,3\n", {}, "line 3.*before it starts"),
        ("a,b,since,until\n1,2,2024-01-01,3\n", {}, "mixes dates with plain numbers"),
        ("a,b,since,until\n1,2,4,4\n", {}, "duration="),
        ("a,b,since\n1,2,4\n1,3,2024-01-01\n1,4,5\n", {}, "line 3.*mixes dates"),
        ("a,b,since,end\n1,2,4,5\n", {}, "'end'.*until="),
        ("a,b,t\n1,2,2024-01-01\n1,3,2024-01-02\n", {"time": "t", "duration": 1}, "'1d'"),
        ("a,b,since,weight\n1,2,4,5\n", {"combine": "sum"}, "combine='mean'"),
        ("a,b,t\n1,2,4\n", {"time": "t"}, "how long each contact lasts"),
        ("a,b,t\n1,2,4\n", {"time": "t", "duration": "20s"}, "plain numbers"),
        ("a,b,t,d\n1,2,4,-1\n", {"time": "t", "duration": "d"}, "before it starts"),
        ("a,b,t\n1,2,4\n", {"time": "t", "since": "t"}, "not some of each"),
    ],
)
def test_bad_dates(text, options, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.read_network(written(text), direction="undirected", **options)


@pytest.mark.parametrize(
    ("edge", "options", "spells"),
    [
        ('start="1" end="5">', {}, [(1, 5)]),
        ('><spells><spell end="2"/><spell start="4"/></spells>', {}, [(None, 2), (4, None)]),
        ('intervals="&lt;[1.0, 2.0]; [4.0, Infinity]&gt;">', {}, [(1, 2), (4, None)]),
        ('timestamps="&lt;[1, 5]&gt;">', {"duration": 2}, [(1, 3), (5, 7)]),
        ('start="2024-01-01">', {}, [(datetime(2024, 1, 1, tzinfo=UTC), None)]),
    ],
)
def test_dynamic_gexf(edge, options, spells):
    path = written(GEXF.format(f'<edge source="1" target="2" {edge}</edge>'))
    assert gs.read_network(path, **options).edges().select("since", "until").rows() == spells
    assert gs.read_network(path, since=False).edges().rows() == [(1, 2)]


def test_the_school_s_contacts():
    path = real("primary-school/contacts.tsv.gz")
    net = gs.read_network(path, direction="undirected", time=0, duration=20)
    assert (net.n_nodes, net.n_edges) == (242, 8317)
    assert net.aggregated().edges().select(pl.sum("weight")).item() == 125_773 * 20
