"""Linking each event to the latest earlier one that its author could have seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from groundswell.data.neighbourhoods import spells_in
from groundswell.data.network import Network, prepared
from groundswell.data.timeline import Events, Timeline
from groundswell.hints import Duration
from groundswell.measure.tree_kernels import link_to_latest
from groundswell.runtime.arrays import Floats, Ints, starts_of_runs

_USUAL_SHARE = 0.75  # of the delays; the longest ones are mostly coincidence


# Gives, for each event, the one that it came from, or -1
Linker: TypeAlias = Callable[[Events], Ints]


class Sightings(NamedTuple):
    latest: Ints  # for each event, the latest one by a neighbour, or -1
    delays: Floats  # how long ago that was, or infinity


def _latest_seen(net: Network, events: Events) -> Sightings:
    heard = (*net.arcs_in.unsigned, spells_in(net) if net.is_dated else None)
    latest = np.empty(len(events), np.int32)
    by_node = np.full(net.n_nodes, -1, np.int32)
    log = (events.node, events.time, events.offsets, starts_of_runs(events.time))
    link_to_latest(*heard, *log, by_node, latest)
    return Sightings(latest, np.where(latest >= 0, events.time - events.time[latest], np.inf))


def _sightings(timeline: Timeline) -> Sightings:
    net = timeline.net
    return prepared(net, ("latest", timeline.events), lambda: _latest_seen(net, timeline.events))


@dataclass(frozen=True)
class Window:
    """Links an event to the latest one by a neighbour less than `length` earlier."""

    timeline: Timeline
    length: float

    def __call__(self, events: Events) -> Ints:
        timeline = self.timeline
        is_real = events is timeline.events
        seen = _sightings(timeline) if is_real else _latest_seen(timeline.net, events)
        return np.where(seen.delays < self.length - timeline.slack, seen.latest, np.int32(-1))


def choose_window(timeline: Timeline, window: Duration | None) -> float:
    """The window that the user gave, or else the round duration just above most delays."""
    if window is not None:
        return timeline.clock.duration(window, "window")
    delays = _sightings(timeline).delays
    delays = delays[np.isfinite(delays)]
    usual = timeline.duration
    if len(delays):
        usual = float(np.quantile(delays, _USUAL_SHARE, method="lower"))
    return timeline.clock.round_up((usual or 1.0) + timeline.slack)
