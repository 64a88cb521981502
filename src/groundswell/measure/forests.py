"""A log's events, linked into trees."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from groundswell.data.arcs import pack, unpack
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline
from groundswell.errors import InputError
from groundswell.measure.delays import Linker
from groundswell.measure.tree_kernels import (
    Named,
    People,
    Shapes,
    break_cycles,
    count_people,
    link_to_people,
    shape_trees,
)
from groundswell.runtime.arrays import Floats, Ints, plain


@dataclass(frozen=True, eq=False)
class Forest:
    """Its members are the events, followed by the roots that their parents imply.

    A link to a named parent may lead to a later event, so delays must leave out negative ones.
    """

    links: Ints  # by member: the one that it came from, or -1
    node: Ints  # -1 for the unknown author of a post that is named, but missing
    tree: Ints
    depth: Ints  # in links between different people
    implied_by: Ints  # by implied root: the first event under it
    roots: Ints  # by tree, as are all that follow
    deepest: Ints
    virality: Floats
    size: Ints
    reach: Ints


def require_links(timeline: Timeline, by_parents: bool) -> None:
    if timeline.match is None and not by_parents:
        raise InputError(
            "Linking events needs a network, or a log with parents and no window. Give a "
            "network, or name the column that says whom each event came from with parent= "
            "(--parent)."
        )


def grow_forest(timeline: Timeline, linker: Linker | None, with_reach: bool = False) -> Forest:
    """With no `linker`, the log's parents link the events."""
    events = timeline.events
    if linker is None:
        links, implied_by = _link_to_parents(timeline)
        links = np.append(links, np.full(len(implied_by), -1, np.int32))
        nodes = np.append(events.node, timeline.parents[implied_by])
    else:
        links = linker(events)
        implied_by = np.empty(0, np.int32)
        nodes = events.node
    roots = np.flatnonzero(links < 0)
    tree, depth, below, deepest, distances = _shapes(links, nodes, roots)
    with np.errstate(invalid="ignore"):
        virality = distances / (below[roots] * (below[roots] - 1.0) / 2)
    times = np.append(events.time, events.time[implied_by]) if len(implied_by) else events.time
    size, reach = _count_people(timeline.net, nodes, times, tree, len(roots), with_reach)
    return Forest(links, nodes, tree, depth, implied_by, roots, deepest, virality, size, reach)


def _count_people(
    net: Network, nodes: Ints, times: Floats, tree: Ints, n_trees: int, with_reach: bool
) -> tuple[Ints, Ints]:
    known = np.flatnonzero(nodes >= 0)
    trees, members = unpack(np.sort(pack(tree[known], known)))
    spells = net.arcs.spells if net.is_dated else None
    wrote, heard = np.full((2, net.n_nodes), -1, np.int32)
    size, reach = np.zeros((2, n_trees), np.int64)
    people = People(size, reach, wrote, heard if with_reach else heard[:0])
    moments = times[members] if net.is_dated else times  # only dates need them
    count_people(
        *net.arcs.unsigned, spells, nodes[members], moments, plain(trees, np.int32), people
    )
    unknown = np.bincount(tree[nodes < 0], minlength=n_trees)  # the authors of missing posts
    return size + unknown, reach + unknown


def _shapes(links: Ints, nodes: Ints, roots: Ints) -> Shapes:
    shapes = Shapes(
        tree=np.full(len(links), -1, np.int32),
        depth=np.zeros(len(links), np.int32),
        below=np.ones(len(links), np.int32),
        deepest=np.zeros(len(roots), np.int64),
        distances=np.zeros(len(roots)),
    )
    shapes.tree[roots] = np.arange(len(roots))
    shape_trees(links, nodes, roots, np.empty(len(links), np.int32), shapes)
    return shapes


def _link_to_parents(timeline: Timeline) -> tuple[Ints, Ints]:
    """Each event's link, and the first event under each implied root.

    A named parent is a fact, and the clock does not overrule it.
    """
    events = timeline.events
    parents = timeline.parents
    named = Named(events.node, parents, events.time, events.offsets)
    links = link_to_people(timeline.net.n_nodes, named, timeline.has_repeats)
    items = events.items()
    # Where nobody repeats, naming oneself is a way to say that there is no parent.
    is_own = (parents == events.node) & ~timeline.has_repeats[items]
    wanted = pl.DataFrame({"item": items, "parent": np.where(is_own, -1, parents)})
    has_parent = wanted["parent"].to_numpy() >= 0
    if "parent_post" in timeline.columns.columns and timeline.unabridged is None:
        posts = timeline.columns["parent_post"]
        names_post = posts.is_not_null().to_numpy()
        links = np.where(names_post, _events_of_posts(timeline, items), links)
        has_parent = has_parent | names_post
        wanted = wanted.with_columns(posts)
    break_cycles(links)
    orphans = np.flatnonzero(has_parent & (links < 0)).astype(np.int32)
    numbered = wanted[orphans].with_row_index("orphan")
    firsts = numbered.select(pl.col("orphan").min().over(wanted.columns)).to_series()
    first_orphans, root = np.unique(firsts.to_numpy(), return_inverse=True)
    links[orphans] = len(events) + root
    return links, orphans[first_orphans]


def _events_of_posts(timeline: Timeline, items: Ints) -> Ints:
    """For each event, the one on its item that is its parent post, or -1."""
    rows = timeline.columns.select("post", "parent_post").with_columns(item=items)
    posts = rows.select("item", parent_post="post").with_row_index("event")
    keys = ["item", "parent_post"]
    linked = rows.join(posts.unique(keys, keep="first"), on=keys, how="left", maintain_order="left")
    return plain(linked["event"].cast(pl.Int32).fill_null(-1), np.int32)
