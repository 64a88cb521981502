import pickle
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import groundswell as gs
from tests.support import events, network, real


def grown(seed, sizes, starts=None, to_the_root=None, end=None):
    """Random trees in which someone joins every time unit. The first half are labelled a."""
    random = np.random.default_rng(seed)
    rows = []
    for item, size in enumerate(sizes):
        label = "ab"[2 * item >= len(sizes)]
        start = 0 if starts is None else starts[item]
        for at in range(size):
            is_direct = to_the_root and random.random() < to_the_root[label]
            parent = f"{item}-{0 if is_direct else random.integers(at)}" if at else None
            rows.append((f"{item}-{at}", start + at, item, parent, label))
    return events(rows, "item", "parent", "label", keep=["label"], end=end)


def test_twitter16_against_networkx():
    log = gs.read_events(real("twitter16/posts.csv.gz"))
    expected = []
    for (item,), rows in log.frame.group_by("item"):
        tree = nx.DiGraph(rows.select("parent", "node").drop_nulls().rows())
        root = rows.filter(pl.col("parent").is_null())["node"].item()
        levels = Counter(nx.shortest_path_length(tree, root).values())
        expected.append((item, len(tree), max(levels), max(levels.values()), root))
    found = gs.compare_items(log).frame.select("item", "size", "depth", "breadth", "starter")
    assert found.rows() == sorted(expected)


def test_one_small_story_by_hand():
    rows = [("a", 0, None), ("a", 1, "a"), ("b", 2, "a"), ("c", 3, "a"), ("d", 9, "b")]
    rows = [(node, time, "x", parent) for node, time, parent in rows] + [("e", 5, "y", "f")]
    frame = gs.compare_items(events(rows, "item", "parent")).frame
    columns = ("size", "depth", "breadth", "virality", "direct_share", "lifetime", "starter")
    assert frame.select(columns).rows() == [
        (4, 2, 2, 10 / 6, 2 / 3, 9, "a"),
        (2, 1, 1, 1, 1, 0, "f"),
    ]


def test_size_alone_makes_no_difference_at_matched_size():
    random = np.random.default_rng(1)
    sizes = np.exp(np.repeat([3, 3.8], 100) + random.normal(0, 0.6, 200)).astype(int) + 3
    found = pickle.loads(pickle.dumps(gs.compare_items(grown(1, sizes), by="label")))
    clear = found.differences.filter("clear")
    assert {"size", "depth", "breadth"} <= set(clear["measure"])
    assert not clear["matched"].any()
    assert "same size, no difference is clear" in found.summary()
    assert found.frame["time_to_10"].drop_nulls().unique().to_list() == [9]


def test_a_real_difference_in_shape_survives_matching():
    sizes = np.random.default_rng(1).integers(20, 80, 80)
    found = gs.compare_items(grown(1, sizes, to_the_root={"a": 0.7, "b": 0.1}), by="label")
    assert found.differences.filter(measure="breadth", matched=True)["low"].item() > 1
    assert not found.differences.filter(measure="size")["clear"].item()


def test_young_stories_do_not_pass_for_small_ones():
    random = np.random.default_rng(1)
    starts = np.append(random.integers(0, 100, 60), random.integers(110, 200, 60)).tolist()
    found = gs.compare_items(grown(1, random.integers(40, 90, 120), starts, end=200), by="label")
    sizes = found.frame.group_by("label").agg(pl.col("size").mean()).sort("label")["size"]
    assert sizes[1] < 0.8 * sizes[0]
    assert found.frame["young"].any()
    assert not found.differences["clear"].any()


def test_slow_stories_do_not_pass_for_small_ones():
    log = grown(1, [30] * 80)
    pace = pl.when(pl.col("item") < 20).then(50).otherwise(1)
    frame = log.frame.with_columns(time=pl.col("time") * pace + pl.col("item") % 20 * 500)
    labels = {item: "slow" if item < 20 else "quick" for item in range(78)} | {
        78: "rare",
        79: np.nan,
    }
    found = gs.compare_items(gs.EventLog.from_frame(frame), by=labels)
    assert set(found.differences.filter("clear")["measure"]) == {"lifetime", "time_to_10"}
    assert "Too few items to compare: 'rare'" in found.summary()
    assert "1 unlabelled" in found.summary()


def test_shuffled_labels_rarely_differ():
    log = grown(1, np.random.default_rng(1).lognormal(3, 1, 90).astype(int) + 1)
    claims = 0
    for seed in range(30):
        labels = np.random.default_rng(seed).permutation(np.repeat(list("abc"), [50, 28, 12]))
        claims += gs.compare_items(log, by=dict(enumerate(labels))).differences["clear"].any()
    assert claims <= 2


def test_labels_from_pandas_may_have_gaps():
    labels = pd.Series(["x", pd.NA, "y"], dtype="string")
    assert gs.compare_items(grown(1, [3, 4, 5]), by=labels).frame["group"].to_list() == [
        "x",
        None,
        "y",
    ]


def test_without_parents():
    log = events([("a", 0, 1), ("b", 1, 1), ("c", 2, 1), ("a", 0, 2)], "item")
    assert gs.compare_items(log, net=network("ab bc")).frame["depth"].to_list() == [2, 0]
    bare = gs.compare_items(log)
    assert bare.frame.select("size", "depth").rows() == [(3, None), (1, None)]
    assert "need parents" in bare.summary()


@pytest.mark.parametrize(
    ("rows", "by", "cause"),
    [
        ([("a", 0, 1, "x")], None, "many items"),
        ([("a", 0, 1, "x"), ("a", 0, 2, "y")], "kind", r"keep=\['kind'\]"),
        ([("a", 0, 1, "x"), ("a", 0, 2, None)], "label", "2 to 12 groups"),
        ([("a", 0, 1, "x"), ("b", 0, 1, "y"), ("a", 0, 2, "y")], "label", "item 1 has 'x', 'y'"),
    ],
)
def test_what_it_needs(rows, by, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.compare_items(events(rows, "item", "label", keep=["label"]), by=by)
