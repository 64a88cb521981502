"""Whatever is saved reads back the same, for any id and any kept value, with no options."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import networkx as nx
import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.tables.frames import as_table

TABLES = [".csv", ".tsv", ".csv.gz", ".parquet", ".jsonl"]
ROUNDS = 40
WHOLE = [
    "total",
    "Total:",
    "Room # 4",
    "Cy Young",
    "NA",
    "None",
    "-1",
    "0",
    "7",
    "007",
    "7.0",
    "1.5",
]
WHOLE += [
    "#N/A",
    "source",
    "target",
    "follower",
    "node",
    "time",
    "[]",
    "['a']",
    "(1,",
    "a;b",
    "```",
]
WHOLE += ["@A", "a", "A", "sep=;", "true", "2020-01-01", "x:string", "1234567890123450000", "?"]
PIECES = [*"ab1 ,;|\t\n\r\"'#%=@-+.{}<&\\", "é", "\xa0", "\ufeff", "\u2028", "😀", "\n# "]
VALUES = [
    ["1.10", "1.1"],
    ["1,5", "1,000"],
    ["2020-01-01", "2021-12-31"],
    ["2020-01-01T00:00:00Z", None],
    ["true", "false"],
    ["1", "NA"],
    ["", " x "],
    ["=1+1", "'=x"],
    [1.0, float("inf"), -float("inf")],
    [0.1 + 0.2, 1e-300, 1e22],
    [2**63 - 1, None, -5],
    [True, None],
    [date(2020, 2, 29), None],
    [datetime(2020, 2, 29, 1, 2, 3, 4, UTC)],
    [timedelta(hours=1, microseconds=5)],
    [time(10, 15)],
    [Decimal("1.10"), Decimal("12345678901234567890.12")],
    [Decimal("1.10")],
    [None],
]
COLUMNS = ["id", "=x", "a b", " pad", "x:long", "Weight", "cascade", "user", "followers", 'é,"']


def some_ids(random, count):
    """Either whole numbers, or text made to trip a reader."""
    if random.random() < 0.2:
        return random.choice([-999, -1, 0, 1, 2, 9, 2**62, 10**18], count, replace=False).tolist()
    pool = WHOLE + ["".join(random.choice(PIECES, random.integers(1, 5))) for _ in range(20)]
    ids = [pool[at] for at in random.permutation(len(pool))]
    if random.random() < 0.5:  # which need no types in the header
        ids = [each for each in ids if each == each.strip() and "\r" not in each]
    return list(dict.fromkeys(ids))[:count]


def some_columns(random, rows):
    chosen = random.permutation(len(COLUMNS))[: random.choice([0, 0, 1, 3])]
    kinds = [VALUES[random.integers(len(VALUES))] for _ in chosen]
    return {
        COLUMNS[at]: pl.Series(values).gather(random.integers(len(values), size=rows))
        for at, values in zip(chosen, kinds, strict=True)
    }


def drawn(random, ids, rows):
    return [ids[at] for at in random.integers(len(ids), size=rows)]


def assert_same(one, other):
    assert one.to_dict(as_series=False) == other.to_dict(as_series=False)
    assert one.schema == other.schema


def some_network(random):
    ids = some_ids(random, random.integers(2, 7))
    rows = random.integers(1, 8)
    kept = some_columns(random, rows)
    edges = {"source": drawn(random, ids, rows), "target": drawn(random, ids, rows)} | kept
    options = {"weight": False, "layer": False}
    if random.random() < 0.4:
        edges["w"] = random.random(rows)
        options |= {"weight": "w", "combine": random.choice(["sum", "max"])}
    if random.random() < 0.3:
        edges["l"] = drawn(random, some_ids(random, 2), rows)
        options["layer"] = "l"
    people = pl.DataFrame({"node": ids} | some_columns(random, len(ids)))
    direction = random.choice(["follows", "undirected"])
    options |= {"shape": "edges", "blank": []}
    return gs.Network.from_frame(
        edges, direction=direction, keep=list(kept), nodes=people, **options
    )


@pytest.mark.parametrize("suffix", [*TABLES, ".graphml", ".gexf"])
@pytest.mark.parametrize("seed", range(2))
def test_networks(seed, suffix):
    random = np.random.default_rng([seed, len(suffix), ord(suffix[1])])
    for _ in range(ROUNDS):
        net = some_network(random)
        net.save(f"net{suffix}")
        back = gs.read_network(f"net{suffix}")
        assert_same(back.edges(), net.edges())
        assert_same(back.attributes, net.attributes)
        assert back.directed == net.directed or not net.n_edges
        assert (back.to_scipy() != net.to_scipy()).nnz == 0


def some_log(random):
    ids = some_ids(random, random.integers(2, 7))
    rows = random.integers(1, 8)
    clocks = [
        [0, 1, 5],
        [0.5, 2.0, 1e-9],
        [20200101, 20200102],
        [0, 1600000000, 1600000009],
        [201952, 202001],
    ]
    clocks.append([datetime(year, 1, 1, 0, 0, 0, 5, UTC) for year in (1970, 2021, 9999)])
    times = drawn(random, [*clocks[random.integers(len(clocks))], None], rows)
    kept = some_columns(random, rows)
    frame = {"node": drawn(random, ids, rows), "time": times} | kept
    for role, values in (
        ("item", some_ids(random, 2)),
        ("parent", [*ids, None]),
        ("name", some_ids(random, 3)),
    ):
        if random.random() < 0.4:
            frame[role] = drawn(random, values, rows)
    if random.random() < 0.2:
        frame["post"] = some_ids(random, 7)[:rows]
    roles = {role: role in frame for role in ("item", "parent", "post", "name", "audience")}
    table = as_table(frame).stating(is_literal=lambda: True, typed=frozenset(frame))  # no questions
    return gs.EventLog.from_frame(table, node="node", time="time", keep=list(kept), **roles)


@pytest.mark.parametrize("suffix", TABLES)
@pytest.mark.parametrize("seed", range(2))
def test_logs(seed, suffix):
    random = np.random.default_rng([seed, len(suffix), ord(suffix[1])])
    for _ in range(ROUNDS):
        log = some_log(random)
        log.save(f"log{suffix}")
        assert_same(gs.read_events(f"log{suffix}").frame, log.frame)


def test_ordinary_files_have_no_types_in_their_header():
    rows = {"user": ["total", "NA"], "time": [1, 2], "text": ["hi", "=1"], "likes": [1.5, None]}
    gs.EventLog.from_frame(rows, keep=["text", "likes"], blank=[]).save("log.csv")
    assert pl.read_csv("log.csv").columns == ["node", "time", "item", "parent", "text", "likes"]


def test_a_log_with_further_columns_keeps_its_period():
    log = gs.EventLog.from_frame({"user": [1], "time": [5], "x": [1]}, keep="x", start=0, end=9)
    log.save("log.csv")
    back = gs.read_events("log.csv")
    assert (back.start, back.end, back.frame.columns) == (0, 9, ["node", "time", "x"])


def test_others_read_our_graphml():
    edges = {"source": ["a<"], "target": ["b"], "weight": [2.0], "id": [7], "far": [float("inf")]}
    net = gs.Network.from_frame(edges, direction="influences", keep=["far"])
    net.save("net.graphml")
    assert list(nx.read_graphml("net.graphml").edges(data=True)) == [
        ("a<", "b", {"weight": 2, "far": float("inf")})
    ]


@pytest.mark.parametrize("suffix", [*TABLES, ".graphml", ".gexf"])
def test_many_columns_keep_their_order(suffix):
    kept = {f"c{at}": [at] for at in range(70, 0, -1)}
    edges = {"source": ["a"], "target": ["b"]} | kept
    net = gs.Network.from_frame(edges, direction="follows", keep=list(kept))
    net.save(f"net{suffix}")
    assert_same(gs.read_network(f"net{suffix}").edges(), net.edges())
