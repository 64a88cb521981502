"""The neighbour who set off each adoption."""

from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import Spells, holds
from groundswell.inference.hazards.peer_kernels import felt
from groundswell.models.course_kernels import Course
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.draw_kernels import pick
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.prefetch_kernels import prefetch_heads
from groundswell.runtime.signal_kernels import check_signals_at


class Heard(NamedTuple):
    """The arcs into each node."""

    offsets: Ints
    sources: Ints
    weights: Floats  # empty if all are 1
    spells: Spells
    tipping: Ints  # by event


class Log(NamedTuple):
    node: Ints
    time: Floats
    offsets: Ints  # by item
    step: float


class Found(NamedTuple):
    """By event."""

    links: Ints  # the event of its source, or -1
    strengths: Floats  # of that source
    lags: Floats  # the mean time since all possible sources, by their strengths


def find_sources(heard: Heard, log: Log, course: Course, luck: Floats) -> Found:
    """The source is the strongest, and among equals the latest.

    If `luck` has a uniform number for each event, it is drawn by strength.
    """
    found = Found(np.full(len(log.node), -1, np.int32), *np.zeros((2, len(log.node))))
    n = len(heard.offsets) - 1
    event_of, sources = np.full((2, n), -1, np.int32)
    _find(heard, log, course, luck, event_of, sources, np.empty(n), found)
    return found


@filling
def _find(
    heard: Heard,
    log: Log,
    course: Course,
    luck: Floats,
    event_of: Ints,
    sources: Ints,
    strengths: Floats,
    found: Found,
) -> None:
    for item in range(len(log.offsets) - 1):
        for event in range(log.offsets[item], log.offsets[item + 1]):
            check_signals_at(event)
            prefetch_heads(heard.offsets, heard.sources, log.node, event, event_of)
            node = log.node[event]
            event_of[node] = event
            just_before = np.nextafter(log.time[event], -np.inf)
            count = 0
            for arc in range(heard.offsets[node], heard.offsets[node + 1]):
                source = event_of[heard.sources[arc]]
                if source < log.offsets[item] or log.time[source] >= log.time[event]:
                    continue
                if not holds(heard.spells, arc, just_before - log.step, just_before):
                    continue
                sources[count] = source
                strengths[count] = felt(course, log.time[event] - log.time[source], log.step)
                strengths[count] *= heard.weights[arc] if len(heard.weights) else 1.0
                count += 1
            if not count or count < heard.tipping[event]:
                continue
            if heard.tipping[event]:  # only the one who tipped it counts
                chosen = _in_order(sources[:count], heard.tipping[event])
            elif len(luck):
                chosen = pick(strengths[:count], luck[event] * _total(strengths[:count]))
            else:
                chosen = _strongest(sources[:count], strengths[:count])
            if strengths[chosen] > 0:
                found.links[event] = sources[chosen]
                found.strengths[event] = strengths[chosen]
                found.lags[event] = _mean_lag(log, event, sources[:count], strengths[:count])


@inline
def _total(values: Floats) -> float:
    total = 0.0
    for at in range(len(values)):
        total += values[at]
    return total


@inline
def _in_order(sources: Ints, rank: int) -> int:
    """The position of the one that is `rank`-th from the lowest, found one binary digit a time."""
    lowest = 0
    for digit in range(30, -1, -1):
        count = 0
        for at in range(len(sources)):
            count += sources[at] < lowest + (1 << digit)
        lowest += (count < rank) << digit
    at = 0
    while sources[at] != lowest:
        at += 1
    return at


@inline
def _mean_lag(log: Log, event: int, sources: Ints, strengths: Floats) -> float:
    total = 0.0
    for at, source in enumerate(sources):
        total += strengths[at] * (log.time[event] - log.time[source])
    return total / _total(strengths)


@inline
def _strongest(sources: Ints, strengths: Floats) -> int:
    best = 0
    for other in range(1, len(sources)):
        is_level = strengths[other] == strengths[best]
        if sources[other] > sources[best] if is_level else strengths[other] > strengths[best]:
            best = other
    return best
