"""Each item's largest cascade, cut down to what a small picture can hold."""

import numpy as np
import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.measure.forests import Forest
from groundswell.runtime.arrays import Ints, flags_at


def branch_sizes(links: Ints) -> Ints:
    """For each member of a forest, those at or below it. Each round doubles the reach."""
    sizes = np.ones(len(links), np.int64)
    above = links.copy()
    linked = np.flatnonzero(above >= 0)
    while len(linked):
        sizes += np.bincount(above[linked], sizes[linked], len(links)).astype(np.int64)
        above[linked] = above[above[linked]]
        linked = linked[above[linked] >= 0]
    return sizes


def sketches(timeline: Timeline, forest: Forest, items: Ints, most: int) -> pl.DataFrame:
    """The `most` members with the largest branches, which hang together, of each of `items`.

    A member has its `item`, its `node`, the row among its item's that is its `link` or else -1, the
    size of its `branch`, and the part of that which is `folded` into it because it is not shown.
    """
    of_events = timeline.events.items()
    of_members = np.append(of_events, of_events[forest.implied_by])
    trees = pl.DataFrame({"item": of_members[forest.roots], "size": forest.size}).with_row_index()
    trees = trees.filter(flags_at(items, timeline.events.n_items)[of_members[forest.roots]])
    largest = trees.group_by("item").agg(pl.col("index").get(pl.col("size").arg_max()))["index"]
    members = np.flatnonzero(flags_at(largest.to_numpy(), len(forest.roots))[forest.tree])

    branches = branch_sizes(forest.links)
    members = members[np.lexsort((-branches[members], of_members[members]))]
    rows = np.arange(len(members)) - np.searchsorted(of_members[members], of_members[members])
    shown = members[rows < most]
    row_of = np.full(len(forest.links) + 1, -1)  # a link of -1 stays so
    row_of[shown] = rows[rows < most]
    below = shown[forest.links[shown] >= 0]
    drawn_below = np.bincount(forest.links[below], branches[below], len(forest.links))
    columns = {
        "item": of_members[shown],
        "node": forest.node[shown],
        "link": row_of[forest.links[shown]],
        "branch": branches[shown],
        "folded": branches[shown] - 1 - drawn_below[shown].astype(np.int64),
    }
    return pl.DataFrame(columns)
