"""What the player shows of a log: each person once in a tree, however often they posted."""

from functools import partial

import numpy as np
import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.errors import InputError, listing
from groundswell.hints import Id
from groundswell.measure.forests import Forest
from groundswell.results.figures import style
from groundswell.results.player import Legend, Player, player
from groundswell.results.scenes import Changes, Scene, in_turn, without_cycles
from groundswell.results.words import player as words
from groundswell.results.words.times import moment
from groundswell.runtime.arrays import Floats, Ints, flags_at
from groundswell.structure.scenes import details_of, drawing_of, is_small

_COLOURS = {words.NOT_YET: style.MUTED, words.JOINED: style.ORANGE, words.ONLY_NAMED: style.BLUE}
_JOINED = 1
_ONLY_NAMED = 2


def player_of_log(
    timeline: Timeline, forest: Forest, item: Id | None, links: words.Links
) -> Player:
    """A whole network has one dot a person, and so room for one item: by default, the largest."""
    if item is None and is_small(timeline.net):
        item = timeline.largest_item()
    members = _members(timeline, forest)
    remark = ""
    if item is not None:
        members = members.filter(item=_number_of(timeline, item))
        remark = words.one_item(item, timeline.events.n_items)
    scene = _scene(timeline, members, forest)
    colours = dict(list(_COLOURS.items())[: scene.changes.state.max() + 1])
    legend = Legend(colours, partial(moment, timeline.clock), links, timeline.net.is_dated, remark)
    return player(scene, legend, _facts(timeline))


def _facts(timeline: Timeline) -> dict[str, str]:
    net = timeline.net
    facts = {"Log": words.log(timeline.log.audit.name, len(timeline.events))}
    if timeline.match is not None:
        # Its nodes now include those whom only the log names, so their number is not the file's.
        facts["Network"] = words.network(net.audit.name, net.n_edges, net.directed, net.is_dated)
    return facts


def _number_of(timeline: Timeline, item: Id) -> int:
    if timeline.items is None:
        raise InputError("The log has no items. Name their column with item= (--item).")
    number = timeline.items.cast(pl.String).index_of(str(item))
    if number is None:
        raise InputError(f"The log has no item {item!r}, only: {listing(timeline.items)}.")
    return number


def _members(timeline: Timeline, forest: Forest) -> pl.DataFrame:
    """The forest's members, each after the one that it came from."""
    items = timeline.events.items()
    times = np.append(timeline.events.time, np.full(len(forest.implied_by), -np.inf))
    columns = {
        "member": np.arange(len(times)),
        "node": forest.node,
        "time": times,
        "item": np.append(items, items[forest.implied_by]),
        "tree": forest.tree,
    }
    return pl.DataFrame(columns)[in_turn(forest.links, times)]


def _scene(timeline: Timeline, members: pl.DataFrame, forest: Forest) -> Scene:
    net = timeline.net
    events = members.filter(pl.col("time").is_finite())
    joined = events.group_by("node").agg(pl.col("time").min())
    is_only_named = flags_at(members["node"].to_numpy(), net.n_nodes + 1)
    is_only_named[joined["node"].to_numpy()] = False
    is_only_named[-1] = False  # the place of someone unknown
    if is_small(net):
        dots = _people(net.n_nodes, members, forest)
    else:
        dots = _people_in_trees(members, forest)
    nodes = dots["node"].to_numpy()
    times = dots["time"].to_numpy()
    changed = np.flatnonzero(times < np.inf)
    states = np.where(is_only_named[nodes[changed]], _ONLY_NAMED, _JOINED)
    named = int(is_only_named.sum())
    return Scene(
        nodes=nodes,
        times=times,
        links=dots["link"].to_numpy(),
        changes=Changes(changed, times[changed], states),
        counts=partial(_counts, joined["time"].sort().to_numpy(), named, net.n_nodes),
        never=net.n_nodes - joined.height - named,
        drawing=drawing_of(net) if is_small(net) else None,
        details=partial(_details, timeline, dots),
    )


def _people(n_nodes: int, members: pl.DataFrame, forest: Forest) -> pl.DataFrame:
    """A dot for each node, with its first event if it has any."""
    known = members.filter(pl.col("node") >= 0)
    events_first = known.sort(pl.col("time").is_infinite(), "time", maintain_order=True)
    firsts = events_first.unique("node", keep="first")
    nodes = firsts["node"].to_numpy()
    sources = forest.links[firsts["member"].to_numpy()]
    times = np.full(n_nodes, np.inf)
    times[nodes] = firsts["time"].to_numpy()
    links = np.full(n_nodes, -1)
    links[nodes] = np.where(sources >= 0, forest.node[sources], -1)
    columns = {"node": np.arange(n_nodes), "time": times, "link": without_cycles(links)}
    return pl.DataFrame(columns).with_columns(item=members["item"][0])


def _people_in_trees(members: pl.DataFrame, forest: Forest) -> pl.DataFrame:
    """A dot for each person's first turn in a tree, which stands for their later posts there."""
    is_first = pl.struct("tree", "node").is_first_distinct()
    numbered = members.with_columns(is_first=is_first, dot=is_first.cum_sum().cast(pl.Int64) - 1)
    dot_of = np.full(len(forest.links) + 1, -1)
    stand_ins = numbered.select(pl.col("dot").first().over("tree", "node")).to_series()
    dot_of[members["member"].to_numpy()] = stand_ins.to_numpy()
    dots = numbered.filter("is_first")
    return dots.with_columns(link=dot_of[forest.links[dots["member"].to_numpy()]])


def _counts(joined: Floats, named: int, everyone: int, times: Floats) -> Ints:
    so_far = np.searchsorted(joined, times, "right")
    counts = np.column_stack([everyone - named - so_far, so_far, np.full(len(times), named)])
    return counts if named else counts[:, :_ONLY_NAMED]


def _details(timeline: Timeline, dots: pl.DataFrame, shown: Ints) -> pl.DataFrame:
    details = details_of(timeline.net, dots.select("node", "time", "item"), shown)
    if dots["item"].n_unique() == 1:
        return details
    return details.with_columns(**timeline.item_column(dots["item"].to_numpy()[shown]))
