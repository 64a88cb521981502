"""A row for each item: its size, the shape of its tree, and its speed."""

import numpy as np
import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.measure.forests import Forest

MILESTONES = (10, 100, 1000)  # people
SHAPES = ("depth", "breadth", "virality", "direct_share")
SPEEDS = tuple(f"time_to_{count}" for count in MILESTONES)


def measure_items(timeline: Timeline, forest: Forest) -> pl.DataFrame:
    """Items and starters are positions, and times are numbers."""
    members = _members(timeline, forest)
    time = pl.col("time")
    spans = members.group_by("item").agg(start=time.min(), lifetime=time.max() - time.min())
    people = members.group_by("item", "person").agg(time.min(), pl.col("depth").min())
    speeds = {
        name: time.sort().slice(count - 1, 1).first() - time.min()
        for name, count in zip(SPEEDS, MILESTONES, strict=True)
    }
    sizes = people.group_by("item").agg(size=pl.len().cast(pl.Int64), **speeds)
    levels = people.group_by("item", "depth").len()
    breadths = levels.group_by("item").agg(breadth=pl.col("len").max().cast(pl.Int64))
    table = sizes
    for part in (spans, breadths, _from_trees(forest, members)):
        table = table.join(part, on="item")
    direct_share = (pl.col("direct") / (pl.col("size") - 1)).fill_nan(None)
    return table.with_columns(direct_share=direct_share).sort("item")


def _members(timeline: Timeline, forest: Forest) -> pl.DataFrame:
    """A root that is only implied gets the time of the first event under it."""
    events = timeline.events
    shown_by = np.append(np.arange(len(events)), forest.implied_by)
    unknown_authors = -1 - np.arange(len(forest.node))
    columns = {
        "item": events.items()[shown_by],
        "person": np.where(forest.node >= 0, forest.node, unknown_authors),
        "time": events.time[shown_by],
        "depth": forest.depth,
        "tree": forest.tree,
    }
    return pl.DataFrame(columns)


def _from_trees(forest: Forest, members: pl.DataFrame) -> pl.DataFrame:
    """Where an item has several trees, its starter and its virality are those of the largest."""
    first_level = members.filter(depth=1).unique(["tree", "person"])["tree"].to_numpy()
    columns = {
        "item": members["item"].gather(forest.roots),
        "starter": forest.node[forest.roots],
        "size": forest.size,
        "depth": forest.deepest,
        "virality": forest.virality,
        "direct": np.bincount(first_level, minlength=len(forest.roots)),
    }
    trees = pl.DataFrame(columns, nan_to_null=True)
    of_largest = pl.col("starter", "virality", "direct").get(pl.col("size").arg_max())
    cascades = pl.len().cast(pl.Int64)
    return trees.group_by("item").agg(of_largest, pl.col("depth").max(), cascades=cascades)


def settling_time(timeline: Timeline, labels: pl.Series | None, share: float) -> float:
    """The age at which the slowest group's older items usually had `share` of their people."""
    events = timeline.activations
    frame = pl.DataFrame({"item": events.items(), "time": events.time})
    time = pl.col("time")
    age = (time.quantile(share, "higher") - time.min()).alias("age")
    items = frame.group_by("item").agg(age, start=time.min()).sort("item")
    items = items.with_columns(label=pl.lit(0) if labels is None else labels)
    older = items.filter(pl.col("start") <= pl.col("start").median().over("label"))
    return float(older.group_by("label").agg(pl.col("age").median())["age"].to_numpy().max())
