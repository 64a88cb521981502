"""The awkward files in `cases/`, and further inputs of the kinds that other tools misread."""

import bz2
import gzip
import io
import lzma
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import networkx as nx
import polars as pl
import pytest
import xlsxwriter

import groundswell as gs
from groundswell.io.streams import zstd
from tests.support import edges_of, events, network, real, written

CASES = Path(__file__).parent / "cases"


def pairs(text):
    return sorted(tuple(pair.replace(">", "-").split("-")) for pair in text.split())


@pytest.mark.parametrize("name", ["same_day.csv", "onset_order.csv"])
def test_the_clock_does_not_overrule_a_named_parent(name):
    log = gs.read_events(CASES / name)
    assert gs.cascades(None, log).frame.select("size", "depth").rows() == [(4, 3)]
    assert log.audit.against_clock == (name == "onset_order.csv")


def test_a_gap_does_not_become_a_person():
    with pytest.raises(gs.InputError, match=r"'-1'.*blank="):
        gs.read_events(CASES / "minus_one.csv")
    for blank, sizes in {(-1,): [2, 2], (): [5]}.items():
        log = gs.read_events(CASES / "minus_one.csv", blank=blank)
        assert gs.cascades(None, log).frame["size"].to_list() == sizes
    with pytest.raises(gs.InputError, match=r"'NA'.*blank="):
        gs.read_network(CASES / "na_ends.csv", direction="influences")
    net = gs.read_network(CASES / "na_ends.csv", direction="influences", blank=["NA"])
    assert (edges_of(net), net.n_nodes) == (pairs("p3>p4"), 4)
    assert gs.read_network(CASES / "na_ends.csv", direction="influences", blank=[]).n_edges == 3


def test_posts_do_not_become_people():
    frame = gs.read_events(CASES / "tweets.csv").frame
    assert sorted(frame.group_by("node", "name").len().rows()) == [(7, "ann", 3), (8, "bo", 1)]
    assert frame["post"].to_list() == [9001, 9002, 9003, 9004]


def test_handles_match_whatever_their_case():
    net = gs.read_network(CASES / "handles_net.csv")
    found = gs.activation_thresholds(net, gs.read_events(CASES / "handles_log.csv"))
    assert found.frame.filter(pl.col("node").is_in(["bo", "cy"]))["k_a"].to_list() == [1, 1]
    assert (found.match.respelled, found.match.unmatched) == (1, 0)


@pytest.mark.parametrize(
    ("name", "direction", "edges"),
    [
        ("mentions.csv", "follows", "bo>ann cy>ann ann>cy"),
        ("tree.txt", "influences", "1>2 1>3"),
        ("square_na.csv", "influences", "a>b b>c c>d"),
        ("attendance.net", "undirected", "p-x p-y q-y q-z"),
        ("friends.gdf", "undirected", "ann-bo bo-cy"),
        ("gephi09.gexf", None, "a-b b-c"),
        ("mixed.graphml", "influences", "a>b b>c c>b"),
        ("hashtags.edgelist", "undirected", "a-b b-c #x-a #x-c #y-b"),
    ],
)
def test_the_right_edges(name, direction, edges):
    assert edges_of(gs.read_network(CASES / name, direction=direction)) == pairs(edges)


@pytest.mark.parametrize(
    ("name", "direction", "nodes", "edges"),
    [
        ("nodexl.xlsx", "follows", None, 5),
        ("contacts.dat", "undirected", 30, None),
        ("survey.csv", "follows", 5, 11),
        ("mentions.csv", "follows", 4, 3),
    ],
)
def test_the_right_columns_are_the_ends(name, direction, nodes, edges):
    net = gs.read_network(CASES / name, direction=direction)
    assert (net.n_nodes, net.n_edges) == (nodes or net.n_nodes, edges or net.n_edges)
    assert name != "nodexl.xlsx" or net.audit.columns == ("Vertex 1", "Vertex 2")


def test_an_exponent_in_gml():
    net = gs.read_network(CASES / "exponent.gml", direction="influences")
    assert net.edges()["weight"].to_list() == [0.00001, 0.5]


@pytest.mark.parametrize("name", ["both_ways.csv", "both_ways_plus_one.csv"])
def test_one_row_does_not_change_others(name):
    net = gs.read_network(CASES / name, direction="undirected", combine="sum")
    assert net.edges().row(0) == ("a", "b", 2)


@pytest.mark.parametrize(
    ("name", "first"),
    [("surveillance.csv", (2019, 10, 13)), ("surveillance_iso.csv", (2020, 12, 14))],
)
def test_weeks_are_consecutive(name, first):
    times = gs.read_counts(CASES / name)["time"]
    assert times[0] == datetime(*first, tzinfo=UTC)
    assert set(times.diff().drop_nulls()) == {timedelta(days=7)}


def test_direction_does_not_halve_an_undirected_input():
    graph = nx.path_graph(3)
    nx.write_graphml(graph, "graph")
    for read, source in ((gs.Network.from_networkx, graph), (gs.read_network, "graph")):
        assert read(source, direction="influences").to_scipy().nnz == 4


def test_items_are_not_pooled():
    text = "user,time,{}\na,1,x\nb,2,y\na,3,y\n"
    assert gs.read_events(written(text.format("cascade_id"))).frame["item"].n_unique() == 2
    path = written(text.format("hashtag"))
    with pytest.raises(gs.InputError, match=r"item='hashtag'.*item=False"):
        gs.read_events(path)
    assert gs.read_events(path, item="hashtag").audit.activations == 3
    assert gs.read_events(path, item=False).audit.activations == 2
    assert not gs.read_events(path, where={"hashtag": "y"}).has_items


@pytest.mark.parametrize("ending", ["", " 00:00:00"])
@pytest.mark.parametrize("stray", ["1970-01-01", "0001-01-01", "9999-12-31", "1900-01-01"])
def test_a_placeholder_date_does_not_set_the_period(stray, ending):
    path = written(f"user,date\na,2021-03-01\nb,{stray}{ending}\nc,2021-11-09\nd,2021-12-24\n")
    with pytest.raises(gs.InputError, match=rf"line 3.*{stray}.*blank="):
        gs.read_events(path)
    log = gs.read_events(path, blank=[stray])
    assert (log.start.year, log.end.year, log.audit.never_adopted) == (2021, 2021, 1)
    bounded = gs.read_events(path, start="2021-01-01", end="2022-01-01")
    assert gs.adoption_curve(bounded).frame["new"].sum() == 3


def test_zones():
    for text in ("2021-03-01 10:15 GMT-0500", "Mon Mar 01 2021 10:15:00 GMT-0500 (EST)"):
        assert events([("a", text)]).start == datetime(2021, 3, 1, 15, 15, tzinfo=UTC)
    with pytest.raises(gs.InputError, match=r"CST.*several meanings.*offset"):
        events([("a", "2021-03-01 10:15 CST")])


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
@pytest.mark.parametrize("odd", ["total", "Room # 4", "Cy Young"])
def test_what_we_saved_reads_back(odd, suffix):
    net = network([("Ann", odd), ("Ann", "Bo")])
    net.save(f"net{suffix}")
    assert gs.read_network(f"net{suffix}").edges().equals(net.edges())
    for time in (3, None):
        log = events([("Ann", 1), ("Bo", 2), (odd, time)])
        log.save(f"log{suffix}")
        assert gs.read_events(f"log{suffix}").frame.equals(log.frame)


def workbook(rows, errors=()):
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 1, row)
        for cell, error in errors:
            sheet.write_formula(cell, "=NA()", None, error)
    return "book.xlsx"


@pytest.mark.parametrize("other", [7, "ann"])
def test_a_long_id_stored_as_a_number_names_its_cell(other):
    with pytest.raises(gs.InputError, match=r"cell B3.*rounded"):
        gs.read_events(workbook([("user", "time"), (other, 1), (1234567890123456, 2)]))
    assert (
        len(gs.read_events(workbook([("user", "time"), (other, 1), ("1234567890123456", 2)]))) == 2
    )


@pytest.mark.parametrize("error", ["#N/A", "#REF!"])
@pytest.mark.parametrize("column", range(3))
def test_an_error_in_a_spreadsheet_names_its_cell(column, error):
    rows = [["user", "time", "parent", "note"], [1, 1, None, "x"], [2, 2, 1, "y"], [3, 3, 1, "z"]]
    cell = f"{'BCD'[column]}3"
    with pytest.raises(gs.InputError, match=f"cell {cell}.*{error}"):
        gs.read_events(workbook(rows, [(cell, error)]))
    assert len(gs.read_events(workbook(rows, [("E3", error)]))) == 3
    rows[2][column] = error
    text = "".join(",".join(str(cell or "") for cell in row) + "\n" for row in rows)
    with pytest.raises(gs.InputError, match=f"line 3.*{error}"):
        gs.read_events(written(text))


def test_ids_that_a_spreadsheet_filled_with_zeros():
    rows = "".join(f"{123456789012341 + 7 * at}0000,{at}\n" for at in range(8))
    with pytest.raises(gs.InputError, match="rounded"):
        gs.read_events(written(f"user,time\n{rows}"))


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("Łukasz Michał Żaneta", "cp1250"),
        ("Dvořák Jiří Tomáš", "cp1250"),
        ("Čapek Novák", "cp1250"),
        ("Hélène François", "cp1252"),
        ("Nicolò Rossi", "cp1252"),
        ("Иван Пётр", "cp1251"),
        ("Çağrı Şahin", "cp1254"),
    ],
)
def test_another_code_page_gives_the_names_or_a_question(names, encoding):
    path = written(
        ("user,time\n" + "".join(f"{name},1\n" for name in names.split())).encode(encoding)
    )
    try:
        log = gs.read_events(path)
    except gs.InputError as question:
        assert "encoding=" in str(question)
        log = gs.read_events(path, encoding=encoding)
    assert set(log.frame["node"]) == set(names.split())


def zipped(data, names=("data/edges.csv", "README.txt", "__MACOSX/._edges.csv")):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return stream.getvalue()


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, zstd.compress, zipped]
)
def test_packed_files(pack):
    packed = pack(b"follower,followee\na,b\nb,c\n")
    assert edges_of(gs.read_network(written(packed))) == pairs("b>a c>b")
    with pytest.raises(gs.InputError, match="truncated or damaged"):
        gs.read_network(written(packed[:-12]))


def test_an_archive_of_two_tables():
    with pytest.raises(gs.InputError, match=r"'a\.csv', 'b\.csv'"):
        gs.read_network(written(zipped(b"1,2\n", ["a.csv", "b.csv"])))


@pytest.mark.parametrize("weight", ["", " 0.5"])
@pytest.mark.parametrize("counts", ["5\n4\n", "4\n5\n", "5 4\n4\n", "5\n5 4\n", "5 4\n5 4\n"])
def test_two_lines_of_counts(counts, weight):
    edges = "".join(f"{at} {at + 1}{weight}\n" for at in range(1, 5))
    net = gs.read_network(written(counts + edges), direction="influences")
    assert edges_of(net) == pairs("1>2 2>3 3>4 4>5")


@pytest.mark.parametrize(
    "around", ["```\n{}```", "Here you go, Ann:\n\n```csv\n{}```\nEnjoy, then.\n"]
)
def test_pasted_from_a_chat(around):
    path = written(around.format("follower,followee\na,b\nb,c\n"))
    assert edges_of(gs.read_network(path)) == pairs("b>a c>b")


@pytest.mark.parametrize("nodes", [600_000_000, 400_000_000])
def test_a_header_that_promises_too_much(nodes):
    text = f"%%MatrixMarket matrix coordinate pattern general\n{nodes} {nodes} 0\n"
    with pytest.raises(gs.InputError, match="limit"):
        gs.read_network(written(text), direction="influences")


@pytest.mark.parametrize("shuffled", [False, True])
def test_twitter16(shuffled):
    path = real("twitter16/posts.csv.gz")
    if shuffled:
        pl.read_csv(path, infer_schema=False).sample(fraction=1, shuffle=True, seed=1).write_csv(
            path := "posts.csv"
        )
    log = gs.read_events(path)
    frame = gs.cascades(None, log).frame
    assert (frame.height, frame["size"].sum(), log.audit.against_clock) == (818, 347_637, 8)


@pytest.mark.parametrize("column", ["retweet_id", "in_response_to_tweet_id", "shared_from"])
def test_a_column_that_points_at_posts_is_not_dropped(column):
    path = written(f"tweet_id,user,time,retweet_count,{column}\n10,a,1,11,\n11,b,2,0,10\n")
    with pytest.raises(gs.InputError, match=f"parent='{column}'"):
        gs.read_events(path)
    assert gs.read_events(path, parent=column).frame["parent"].to_list() == [None, "a"]


@pytest.mark.parametrize("spelling", ['"1,200"', "1.200", "1 200", "1\xa0200", "1200"])
def test_followers_as_spreadsheets_write_them(spelling):
    log = gs.read_events(written(f"user,time,followers\na,1,{spelling}\nb,2,15\nc,3,NA\n"))
    assert log.frame["audience"].to_list() == [1200, 15, None]
