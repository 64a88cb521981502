"""Who was at risk when.

Time is the age of an item. The large items have periods of their own, and the others share theirs
with items of about their size. A cell is one community in one period. A spell is one node in one
band of the time since its entry; without entries, a spell is a node.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.data.timeline import Events, Timeline
from groundswell.inference.hazards.entries import Bands, time_in_period
from groundswell.measure.steps import coarse_step
from groundswell.models.background import LONG_AGO
from groundswell.runtime.arrays import Flags, Floats, Ints, dense_ranks, sum_by
from groundswell.runtime.memory import require_memory

_MOST_PERIODS = 30  # enough to follow a burst, and few enough for each to hold many adoptions
_MOST_OWN_ITEMS = 12  # with periods of their own
_OWN_FROM = 200  # adoptions; fewer cannot carry their own periods
_FIRST_OWN_KIND = 64  # beyond the binary logarithm of any size
_MOST_COMMUNITIES = 100  # the smaller ones are pooled
_MOST_COMMUNITIES_WITH_ITEMS = 15  # as every kind of item multiplies the cells
_BYTES_A_SPELL_AND_PERIOD = 20  # at most half of them meet, and those are held several times over
_SHORTEST_PERIOD = 0.6  # of a step, so that no period lies within one


class Moments(NamedTuple):
    period: Ints  # over all kinds of item
    into: Floats  # how far into its period each lies


class Corrections(NamedTuple):
    """What is added to the spells' times at risk, or taken from them.

    Each counts the periods before its own `sign` times, and the time `within` its own.
    """

    spell: Ints
    period: Ints
    sign: Floats
    within: Floats


@dataclass(frozen=True, eq=False)
class Cohort:
    timeline: Timeline
    events: Events  # the timeline's activations, or a placebo's
    origins: Floats  # by item: when its clock starts
    step: float  # 0 unless the log comes in coarse steps
    kind: Ints  # by item: whose periods it uses
    edges: Floats  # by kind: the ages at which its periods meet
    community: Ints  # by node
    bands: Bands | None = None

    def with_events(self, events: Events) -> Cohort:
        other = replace(self, events=events)
        if self.bands is not None:  # it is costly, and does not depend on the events
            other.__dict__["_presence"] = self._presence
        return other

    def of_items(self, kept: Flags) -> Cohort:
        events = self.events.where(kept[self.events.items()])
        events = replace(events, offsets=np.append(events.offsets[:-1][kept], len(events)))
        return replace(self, events=events, origins=self.origins[kept], kind=self.kind[kept])

    @property
    def n_bands(self) -> int:
        return 1 if self.bands is None else len(self.bands.waits)

    @property
    def n_nodes(self) -> int:
        return len(self.community)

    @property
    def n_periods(self) -> int:
        """Over all kinds of item."""
        return self.edges[:, 1:].size

    @cached_property
    def n_communities(self) -> int:
        return int(self.community.max()) + 1

    @cached_property
    def at_risk_from(self) -> Floats:
        """By activation: when its node could first have adopted the item."""
        origins: Floats = self.origins[self.events.items()]
        if self.bands is None:
            return origins
        return np.maximum(origins, self.bands.entry[self.events.node])

    @cached_property
    def explained(self) -> Flags:
        """The activations after their item's start and their node's entry. Others only expose."""
        return self.events.time > self.at_risk_from

    @cached_property
    def adopters(self) -> Ints:
        """The node of each explained adoption."""
        return self.events.node[self.explained]

    @cached_property
    def spells(self) -> Ints:
        """The spell of each explained adoption."""
        if self.bands is None:
            return self.adopters
        bands = self.bands.band_at(self.adopters, self.events.time[self.explained])
        return self.adopters.astype(np.int64) * self.n_bands + bands

    @cached_property
    def periods(self) -> Ints:
        """The period of each explained adoption."""
        items = self.events.items()[self.explained]
        return self._locate(items, self.events.time[self.explained]).period

    @cached_property
    def cells(self) -> Ints:
        """The cell of each explained adoption."""
        cells: Ints = self.periods * self.n_communities + self.community[self.adopters]
        return cells

    @cached_property
    def observed(self) -> Floats:
        """By period: the time at risk, over all items, that every spell starts out with."""
        if self.bands is not None:
            return np.zeros(self.n_periods)
        ends = self._locate(np.arange(len(self.kind)), np.full(len(self.kind), self.timeline.end))
        ending = np.bincount(ends.period, minlength=self.n_periods).reshape(len(self.edges), -1)
        passing = ending.sum(axis=1, keepdims=True) - ending.cumsum(axis=1)
        whole: Floats = (passing * np.diff(self.edges)).ravel()
        return whole + sum_by(ends.period, ends.into, self.n_periods)

    @cached_property
    def corrections(self) -> Corrections:
        """An adopter is at risk up to their adoption, and not up to the end of each spell."""
        events = self.events
        edges = np.tile([-np.inf, np.inf], (len(events), 1))
        if self.bands is not None:
            edges = self.bands.edges(events.node)
        edges = edges.clip(events.time[:, None], self.timeline.end)
        rows, bands = np.nonzero(edges[:, 1:] > edges[:, :-1])
        times = np.append(edges[rows, bands], edges[rows, bands + 1])
        moments = self._locate(np.tile(events.items()[rows], 2), times)
        spells = events.node[rows].astype(np.int64) * self.n_bands + bands
        signs = np.repeat([1.0, -1.0], len(rows))
        cut_short = Corrections(np.tile(spells, 2), moments.period, signs, signs * moments.into)
        if self.bands is None:
            return cut_short
        return Corrections(*map(np.append, cut_short, self._presence))

    @cached_property
    def _presence(self) -> Corrections:
        """Each spell's time in each period, had nobody adopted."""
        assert self.bands is not None
        times = self.bands.edges().clip(self.origins.min(), self.timeline.end)
        size = _BYTES_A_SPELL_AND_PERIOD * times.size * self.n_periods // len(self.edges)
        require_memory(size, "Following everyone from their entry")
        found = []
        for period, (kind, own) in enumerate(np.ndindex(self.edges[:, 1:].shape)):
            youngest, oldest = self.edges[kind, own : own + 2]
            origins = np.sort(self.origins[self.kind == kind])
            if oldest > youngest and len(origins):
                spent = np.diff(time_in_period(origins, youngest, oldest, times)).ravel()
                spells = np.flatnonzero(spent > 1e-9 * (oldest - youngest))
                found.append((spells, np.full(len(spells), period), 0.0 * spells, spent[spells]))
        return Corrections(*map(np.concatenate, zip(*found, strict=True)))

    def _locate(self, items: Ints, times: Floats) -> Moments:
        kinds = self.kind[items]
        ages = (times - self.origins[items]).clip(0)
        periods = np.zeros(len(ages), np.int64)
        for kind, edges in enumerate(self.edges):
            periods[kinds == kind] = np.searchsorted(edges[1:-1], ages[kinds == kind])
        per_kind = self.edges.shape[1] - 1
        return Moments(kinds * per_kind + periods, ages - self.edges[kinds, periods])


def cohort_of(timeline: Timeline, communities: Ints, entry: Floats | None = None) -> Cohort:
    """`communities` are numbered from the largest down. An unknown `entry` is `LONG_AGO`."""
    events = timeline.activations
    items = events.items()
    origins = _origins(timeline)
    ages = events.time - origins[items]
    kind = _kinds(np.bincount(items[ages > 0], minlength=events.n_items))
    oldest = (timeline.end - origins.min()) or 1.0
    step = coarse_step(timeline)

    kinds = kind[items]
    edges = [_edges(ages[(kinds == k) & (ages > 0)], oldest, step) for k in range(kind.max() + 1)]
    width = max(map(len, edges))
    padded = np.array([np.pad(row, (0, width - len(row)), "edge") for row in edges])
    most = _MOST_COMMUNITIES_WITH_ITEMS if events.n_items > 1 else _MOST_COMMUNITIES
    community = np.minimum(communities, most - 1).astype(np.int32)
    bands = None
    if entry is not None:
        waited = (events.time - entry[events.node])[entry[events.node] > LONG_AGO]
        bands = Bands.of(entry, waited[waited > 0], has_items=events.n_items > 1)
    return Cohort(timeline, events, origins, step, kind, padded, community, bands)


def _origins(timeline: Timeline) -> Floats:
    """One of several items cannot spread before it exists."""
    events = timeline.activations
    if events.n_items == 1:
        return np.array([timeline.start], float)
    firsts: Floats = np.append(events.time, timeline.end)[events.offsets[:-1]]
    return firsts.clip(timeline.start)


def _kinds(sizes: Ints) -> Ints:
    kinds = np.ceil(np.log2(sizes + 1)).astype(int)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_OWN_ITEMS]
    largest = largest[sizes[largest] >= _OWN_FROM]
    kinds[largest] = _FIRST_OWN_KIND + np.arange(len(largest))
    return dense_ranks(kinds)


def _edges(ages: Floats, oldest: float, step: float) -> Floats:
    """Periods with equally many adoptions, so that they are short where a burst is."""
    periods = min(_MOST_PERIODS, math.ceil(math.sqrt(len(ages)) / 1.5))
    inner = np.empty(0)
    if periods > 1:
        inner = np.quantile(ages, np.arange(1, periods) / periods, method="lower")
    edges: Floats = np.unique([0, *inner, oldest])
    is_long_enough = np.diff(edges, append=np.inf) >= _SHORTEST_PERIOD * step
    return edges.compress(is_long_enough | (edges == 0))
