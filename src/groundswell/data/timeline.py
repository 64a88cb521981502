"""A log laid over a network, as the arrays that measurements work on."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs
from groundswell.data.columns import name_column
from groundswell.data.events import EventLog, check_log, with_ids
from groundswell.data.labels import number_ids
from groundswell.data.network import (
    Network,
    check_network,
    including,
    on_clock,
    prepared,
    with_names,
)
from groundswell.errors import DataWarning, InputError, listing
from groundswell.hints import Id
from groundswell.results.audits import Match
from groundswell.runtime.arrays import (
    Flags,
    Floats,
    Ints,
    flags_at,
    group_of_each,
    offsets_of,
    plain,
)
from groundswell.tables.clock import Clock
from groundswell.tables.handles import respelled, rewritten

_ENOUGH_EVENTS = 20  # for their share to mean anything
_EXAMPLES = 3  # of ids that do not match


@dataclass(frozen=True, eq=False)
class Events:
    """Events in order of item, time and node. Those of item i start at `offsets[i]`."""

    node: Ints
    time: Floats
    offsets: Ints

    def __len__(self) -> int:
        return len(self.node)

    @property
    def n_items(self) -> int:
        return len(self.offsets) - 1

    def items(self) -> Ints:
        return group_of_each(self.offsets)

    def where(self, kept: Flags) -> Events:
        return Events(self.node[kept], self.time[kept], offsets_of(kept)[self.offsets])


@dataclass(frozen=True, eq=False)
class Timeline:
    net: Network  # with everyone in the log, and their names
    log: EventLog
    events: Events  # up to the end of observation
    columns: pl.DataFrame  # the log's own, with a row for each of `events`
    match: Match | None  # None when no network was given
    unabridged: Timeline | None = None  # the same with its repeats, if they were left out

    @property
    def clock(self) -> Clock:
        return self.log.clock

    @property
    def start(self) -> float:
        return self.log.span.start

    @property
    def end(self) -> float:
        return self.log.span.end

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def slack(self) -> float:
        """The rounding error in a difference of two times: 0.3 - 0.1 must count as 0.2."""
        if self.clock.dtype == pl.Int64:
            return 0.0
        extreme = max(abs(self.end), float(np.abs(self.events.time).max(initial=0)))
        return 2 * float(np.spacing(extreme))

    @cached_property
    def _is_first(self) -> Flags:
        nodes = self.events.node
        if self.events.n_items == 1:  # a table by node beats a hash table
            rows = np.arange(len(nodes), dtype=np.int32)
            firsts = np.full(self.net.n_nodes, len(nodes), np.int32)
            np.minimum.at(firsts, nodes, rows)
            return np.asarray(firsts[nodes] == rows)
        keys = self.events.items().astype(np.int64) << 32 | nodes
        return pl.Series(keys).is_first_distinct().to_numpy()

    @cached_property
    def activations(self) -> Events:
        """Each node's first event on each item."""
        return self.events.where(self._is_first)

    @cached_property
    def parents(self) -> Ints:
        """For each event of a log with parents, the node that it came from, or -1."""
        return plain(self.net.labels.find(self.columns["parent"]), np.int32)

    @cached_property
    def items(self) -> pl.Series | None:
        if not self.log.has_items:
            return None
        return self.columns["item"].gather(self.events.offsets[:-1])

    def without_repeats(self) -> Timeline:
        columns = self.columns.filter(self._is_first)
        unabridged = self.unabridged or self
        return replace(self, events=self.activations, columns=columns, unabridged=unabridged)

    @cached_property
    def has_repeats(self) -> Flags:
        """For each item, whether anyone has events on it at two times."""
        if self.unabridged is not None:
            return self.unabridged.has_repeats
        events = self.events
        is_again = ~self._is_first
        is_again[1:] &= (np.diff(events.node) != 0) | (np.diff(events.time) != 0)
        return flags_at(events.items()[is_again], events.n_items)

    def name_column(self, nodes: Ints) -> dict[str, pl.Series]:
        """The `name` column of a result, if people have names."""
        return name_column(self.net.names, nodes)

    def item_column(self, indices: Ints) -> dict[str, pl.Series]:
        """The `item` column of a result, if the log has items."""
        return {} if self.items is None else {"item": self.items.gather(indices)}

    def largest_item(self) -> Id | None:
        """The one with the most adopters, or None unless there are several."""
        if self.items is None or len(self.items) < 2:
            return None
        item: Id = self.items[int(np.diff(self.activations.offsets).argmax())]
        return item

    def require_one_item(self) -> Timeline:
        if self.items is not None and len(self.items) > 1:
            raise InputError(
                f"This continues one contagion, and the log holds {len(self.items):,} items, such "
                f"as {listing(self.items, 3)}. Choose one with log.select(item=...) or --where."
            )
        return self

    def require_items(self, purpose: str) -> Timeline:
        if self.items is None or len(self.items) < 2:
            raise InputError(
                f"{purpose} needs a log of many items, such as stories or products, and this has "
                "only one. Name the column that tells them apart with item= (--item)."
            )
        return self

    def require_adopters(self) -> Timeline:
        if not (self.activations.time >= self.start).any():
            raise InputError(
                "Nobody in the log adopts between its start and its end, so there is no spread to "
                "study. Check the time column, the filter, and start and end."
            )
        return self


def timeline_of(net: Network | None, log: EventLog) -> Timeline:
    """Join the two. People who are only in the log become nodes with no edges."""
    check_log(log)
    if net is None:
        labels, _ = number_ids([_people(log), _parents(log)])
        no_arcs = Arcs.from_keys(len(labels), np.empty(0, np.int64))
        return _laid_over(Network(labels, no_arcs, directed=False), log, None)
    return prepared(check_network(net), ("timeline", log), lambda: _join(net, log))


def _people(log: EventLog) -> pl.Series:
    return log.frame["node"].unique().sort()


def _parents(log: EventLog) -> pl.Series:
    if not log.has_parents:
        return log.frame["node"].clear()
    return log.frame["parent"].drop_nulls().unique()


def _join(net: Network, log: EventLog) -> Timeline:
    people = _people(log)
    named = pl.concat([people, _parents(log)])
    is_known = net.labels.find(named) >= 0
    spellings = None if is_known.all() else _spellings(net, log, named, is_known)
    if spellings is not None and spellings.height:
        log = with_ids(log, spellings)
        people = _people(log)
        named = pl.concat([people, _parents(log)])
        is_known = net.labels.find(named) >= 0
    n_respelled = 0 if spellings is None else spellings.height
    match = _match(net, people, is_known[: len(people)], n_respelled)
    if not is_known.all():
        net = including(net, named.filter(~is_known))
    timeline = _laid_over(on_clock(net, log.clock), log, match)
    if net.is_dated:
        _warn_of_missing_edges(timeline)
    return timeline


def _warn_of_missing_edges(timeline: Timeline) -> None:
    from groundswell.data.neighbourhoods import in_degrees_at  # it compiles

    events = timeline.events
    events = events.where(timeline.net.in_degrees[events.node] > 0)
    alone = np.count_nonzero(in_degrees_at(timeline.net, events.node, events.time) == 0)
    if len(events) >= _ENOUGH_EVENTS and 2 * alone > len(events):
        warnings.warn(
            f"{alone:,} of {len(events):,} events come at a moment when none of their person's "
            "edges holds, so no neighbour counts for them. Check that both have the same unit of "
            "time. If events come long after the contacts that cause them, as symptoms do, take "
            "net.aggregated().",
            DataWarning,
            stacklevel=2,
        )


def _spellings(net: Network, log: EventLog, named: pl.Series, is_known: Flags) -> pl.DataFrame:
    """How the network writes the log's ids. If it has none of them, it may have their names."""
    spellings = respelled(named, net.labels.ids)
    if spellings.height or is_known.any() or net.labels.ids.dtype != pl.String:
        return spellings
    names = log.names.filter(pl.col("name").is_unique())
    handles = rewritten(names["name"], respelled(names["name"], net.labels.ids))
    by_name = pl.DataFrame({"old": names["node"].cast(pl.String), "new": handles})
    return by_name.filter(net.labels.find(handles) >= 0)


def _laid_over(net: Network, log: EventLog, match: Match | None) -> Timeline:
    rows = log.frame.drop_nulls("time")
    times = log.clock.numbers(rows["time"])
    is_late = times > log.span.end
    if is_late.any():
        rows = rows.filter(~is_late)
        times = times[~is_late]
    sizes = rows["item"].rle().struct.field("len") if log.has_items else [rows.height]
    nodes = plain(net.labels.find(rows["node"]), np.int32)
    events = Events(nodes, times, offsets_of(np.asarray(sizes)))
    if log.names.height:
        net = with_names(net, log.names)
    return Timeline(net, log, events, rows, match)


def _match(net: Network, people: pl.Series, is_known: Flags, n_respelled: int) -> Match:
    match = Match(
        log_ids=len(people),
        matched=int(is_known.sum()),
        only_in_log=tuple(people.filter(~is_known).head(_EXAMPLES)),
        in_network=tuple(net.labels.ids.head(_EXAMPLES)),
        respelled=n_respelled,
    )
    if len(people) and not match.matched:
        raise InputError(str(match))
    if match.is_poor:
        warnings.warn(str(match), DataWarning, stacklevel=2)
    return match
