"""Adoption by competing hazards: each source proposes a time for a node, and the earliest wins."""

from typing import Any, NamedTuple

import numpy as np

from groundswell.models.course_kernels import Course, age_at, integral
from groundswell.runtime.arrays import Bits, Flags, Floats, Ints, signed
from groundswell.runtime.draw_kernels import draw, exponential, place_of, uniform
from groundswell.runtime.float_kernels import minus_log
from groundswell.runtime.kernel import filling, inline, kernel
from groundswell.runtime.lane_kernels import LANES
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.queue_kernels import SPARE, Queue, pop, push
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.engines.background_kernels import Unprompted, time_of, whole_hazard
from groundswell.simulation.engines.contact_kernels import find_by_chance
from groundswell.simulation.engines.varying_peer_kernels import (
    Neighbours,
    Room,
    peer_outcome,
    room_for,
)

_AMPLE = 1000.0  # a hazard that nobody withstands
_MARGIN = 1 + 1e-9  # for rounding
_BATCH = 128  # of those who are active at the start
_TOP = 5  # places of a queue: its first, and that one's children
_NO_HITS = np.empty(0, np.int32)


class Hazards(NamedTuple):
    offsets: Ints
    heads: Ints
    peer: Floats  # by node: the rate that one exposure adds
    by_arc: Floats  # a factor on that, or empty
    tipping: Ints  # by node: the one exposure that counts, or 0 if all do
    course: Course
    step: float  # 0 for none
    background: Unprompted  # from 0 to the end of the run
    immune: Floats  # by node: the chance that it never adopts; or empty
    until: float
    places: Ints  # what the nodes' draws are keyed by
    arc_places: Ints
    fastest: float  # a bound on the rate that an exposure adds


class Adopters(NamedTuple):
    """Those who are active at the start, in order of time."""

    node: Ints
    since: Floats


@inline
def _entry(hazards: Hazards, node: int) -> float:
    entry = hazards.background.entry
    return float(entry[node]) if len(entry) else -np.inf


@inline
def _along(hazards: Hazards, arc: int) -> float:
    """The rate that an exposure along an arc adds."""
    factor = hazards.by_arc[np.uint64(arc)] if len(hazards.by_arc) else 1.0
    return float(factor * hazards.peer[np.uint32(hazards.heads[np.uint64(arc)])])


@inline
def _peer_time(hazards: Hazards, node: int, since: float, amount: float) -> float:
    """When the strength of an exposure that began at `since`, perhaps before 0, adds up so far."""
    begin = max(since, 0.0, _entry(hazards, node))
    return max(since + age_at(hazards.course, begin - since, amount), begin)


@kernel
def _add_withstood(
    hazards: Hazards, adopters: Adopters, neighbours: Neighbours, lived: Floats
) -> None:
    room = room_for(neighbours)
    for at, source in enumerate(adopters.node):
        room.since[source] = adopters.since[at]
    is_done = np.zeros(len(lived), np.bool_)
    for source in adopters.node:
        for arc in range(hazards.offsets[source], hazards.offsets[source + 1]):
            node = signed(hazards.heads[arc])
            if not is_done[node]:
                span = (max(hazards.background.edges[0], _entry(hazards, node)), 0.0)
                way = (signed(arc), signed(source), node)
                outcome = peer_outcome(neighbours, hazards.course, way, span, _AMPLE, room)
                lived[node] += _AMPLE - outcome.left
                is_done[node] = hazards.tipping[node] > 0


@kernel
def withstood(hazards: Hazards, adopters: Adopters, neighbours: Neighbours | None) -> Floats:
    """By node: the hazard up to time 0, if that is where the background ends."""
    n = len(hazards.peer)
    lived = np.array([whole_hazard(hazards.background, node) for node in range(n)])
    if neighbours is not None:
        _add_withstood(hazards, adopters, neighbours, lived)
        return lived
    exposures = np.zeros(n, np.int32)
    for at, source in enumerate(adopters.node):
        since = adopters.since[at]
        for arc in range(hazards.offsets[source], hazards.offsets[source + 1]):
            node = hazards.heads[arc]
            exposures[node] += 1
            if not hazards.tipping[node] or hazards.tipping[node] == exposures[node]:
                begin = max(hazards.background.edges[0], _entry(hazards, node))
                lived[node] += _along(hazards, arc) * integral(
                    hazards.course, begin - since, -since
                )
    return lived


@inline
def _is_immune(hazards: Hazards, key: Bits, run: int, node: int) -> bool:
    stream = draw(draw(key, 2 * run), -1)
    return bool(uniform(stream, place_of(hazards.places, node)) < hazards.immune[node])


@kernel
def draw_immune(hazards: Hazards, key: Bits, run: int) -> Flags:
    is_immune = np.empty(len(hazards.immune), np.bool_)
    for node in range(len(is_immune)):
        is_immune[node] = _is_immune(hazards, key, run, node)
    return is_immune


class _Work(NamedTuple):
    """After a run, `order` begins with its new adopters."""

    best: Floats  # by node: the earliest time proposed
    parent: Ints
    exposures: Ints  # by node; empty if every exposure counts
    order: Ints
    hopeful: Ints  # the nodes or arcs whose draws are worth a closer look
    rows: Ints  # at the first of a source's arcs among those, its row in the batch; else 0
    queue: Queue
    has_background: bool
    unprompted: Floats  # by node, if its neighbours vary: what `best` started as


def _work_for(hazards: Hazards) -> _Work:
    n = len(hazards.peer)
    parent, order = np.empty((2, n + 1), np.int32)
    hopeful = np.empty(max(n, len(hazards.heads)) + LANES, np.uint32)
    rows = np.zeros(len(hopeful), np.uint8)
    exposures = np.empty(n if hazards.tipping.any() else 0, np.int32)
    room = n + len(hazards.heads) + SPARE
    queue = Queue(np.empty(room), np.empty(room, np.int32))
    has_background = bool(hazards.background.cumulative[:, -1].any())
    return _Work(
        np.empty(n), parent, exposures, order, hopeful, rows, queue, has_background, np.empty(n)
    )


@inline
def _on_step(time: float, step: float) -> float:
    return float(np.ceil(time / step)) * step if step else time


@inline
def _may_strike(key: Bits, counter: int, hazard: float) -> bool:
    """False only if the draw's exponential is above `hazard`. It takes no logarithm to tell."""
    return 1 - uniform(key, counter) < hazard * _MARGIN


@inline
def _begin(hazards: Hazards, adopters: Adopters, key: Bits, run: int, work: _Work) -> int:
    """Propose the unprompted adoptions. Gives the length of the queue."""
    best = work.best
    for node in range(len(best)):
        best[node] = np.inf
    for node in range(len(work.exposures)):
        work.exposures[node] = 0
    for at in range(len(adopters.node)):
        best[adopters.node[at]] = -np.inf
    for node in range(len(hazards.immune)):
        if _is_immune(hazards, key, run, node):  # as if it had adopted long ago, and told nobody
            best[node] = -np.inf

    stream = draw(key, 2 * run)
    count = 0
    for node in range(len(best) if work.has_background else 0):
        whole = whole_hazard(hazards.background, node)
        work.hopeful[np.uint64(count)] = node
        count += (best[node] > 0) & _may_strike(stream, place_of(hazards.places, node), whole)
    waiting = signed(0)
    for at in range(count):
        node = signed(work.hopeful[at])
        budget = exponential(stream, place_of(hazards.places, node))
        if budget < whole_hazard(hazards.background, node):
            best[node] = _on_step(time_of(hazards.background, node, budget), hazards.step)
            work.parent[node] = -1
            if best[node] <= hazards.until:
                waiting = push(work.queue, waiting, best[node], node)
    return waiting


@inline
def _sift(hazards: Hazards, node: int, now: float, key: Bits, work: _Work, count: int) -> int:
    """Add the arcs along which `node` may set anyone off in time. Gives the new count."""
    if not len(work.exposures):
        most = integral(hazards.course, -now, hazards.until - now) * hazards.fastest * _MARGIN
        places = hazards.arc_places
        return find_by_chance(hazards.offsets, places, key, node, most, work.hopeful, count)
    for arc in range(signed(hazards.offsets[node]), signed(hazards.offsets[node + 1])):
        other = np.uint32(hazards.heads[np.uint64(arc)])
        work.exposures[other] += 1
        work.hopeful[np.uint64(count)] = arc
        count += work.exposures[other] == hazards.tipping[other]
    return count


@inline
def _list_arcs(
    hazards: Hazards, sources: Ints, times: Floats, is_sifted: bool, key: Bits, work: _Work
) -> int:
    """Each step is made for all the sources, so that its waits overlap. Gives the count."""
    for node in sources:
        prefetch(hazards.offsets, node)
    if len(work.exposures):
        for node in sources:
            prefetch(hazards.heads, hazards.offsets[node])
    count = signed(0)  # a literal would make a callee compile twice
    for row, node in enumerate(sources):
        work.rows[np.uint64(count)] = row
        if is_sifted:
            count = _sift(hazards, signed(node), times[row], key, work, count)
            continue
        for arc in range(hazards.offsets[node], hazards.offsets[node + 1]):
            work.hopeful[np.uint64(count)] = arc
            count += 1
    work.rows[np.uint64(count)] = 0
    for arc in work.hopeful[:count]:
        prefetch(work.best, hazards.heads[arc])
        prefetch(hazards.peer, hazards.heads[arc])
    return count


@inline
def _fetch_next(hazards: Hazards, work: _Work, waiting: int) -> None:
    """The next adopter is at the top of the queue, and the one after among its children."""
    coming = work.queue.nodes[: min(waiting, _TOP)]
    for node in coming:
        prefetch(hazards.offsets, node)
        prefetch(work.best, node)
    for node in coming[:1]:
        prefetch(hazards.heads, hazards.offsets[node])


@inline
def _budget(hazards: Hazards, key: Bits, arc: int, other: int, all_count: bool) -> float:
    """Where only one exposure counts, its draw is the same whoever gives it."""
    place = place_of(hazards.arc_places, arc) if all_count else place_of(hazards.places, other)
    return minus_log(1 - uniform(key, place))


@filling
def _adopt(
    hazards: Hazards,
    adopters: Adopters,
    neighbours: Neighbours | None,
    scratch: Any,
    key: Bits,
    first: int,
    sizes: Ints,
    hits: Ints,
    work: _Work,
) -> None:
    """Fill `sizes`, and add the new adopters to `hits` unless that is empty.

    `scratch` is the `Room` of any `neighbours`. Draws belong to nodes and arcs, so two scenarios
    under one key differ only where they must.
    """
    best = work.best
    all_count = len(work.exposures) == 0
    at_once = _BATCH if neighbours is None else 1
    for run in range(first, first + len(sizes)):
        waiting = _begin(hazards, adopters, key, run, work)
        arc_key = draw(key, 2 * run + 1)
        if neighbours is not None:
            for node in range(len(best)):
                scratch.since[node] = np.inf
                work.unprompted[node] = best[node]
        started = 0
        count = 0
        while waiting or started < len(adopters.node):
            if started < len(adopters.node):
                check_signals_at(started - 1)
                sources = adopters.node[started : started + at_once]
                times = adopters.since[started : started + at_once]
                started += len(sources)
            else:
                check_signals_at(count)
                now, node = pop(work.queue, waiting)
                waiting -= 1
                _fetch_next(hazards, work, waiting)
                if now != best[node]:  # an earlier proposal has won
                    continue
                if neighbours is not None and scratch.since[node] < np.inf:  # proposed twice
                    continue
                work.order[count] = node
                sources = work.order[count : count + 1]
                times = best[node : node + 1]
                count += 1
            if neighbours is not None:
                scratch.since[sources[0]] = times[0]
            row = 0
            for at in range(_list_arcs(hazards, sources, times, neighbours is None, arc_key, work)):
                row = max(row, signed(work.rows[at]))
                work.rows[at] = 0
                arc = signed(work.hopeful[at])
                other = signed(hazards.heads[arc])
                source = signed(sources[row])
                now = times[row]
                if best[other] <= now:
                    continue
                budget = _budget(hazards, arc_key, arc, other, all_count)
                if neighbours is None:
                    time = _peer_time(hazards, other, now, budget / _along(hazards, arc))
                else:
                    span = (max(0.0, _entry(hazards, other)), hazards.until)
                    way = (arc, source, other)
                    time, _, source = peer_outcome(
                        neighbours, hazards.course, way, span, budget, scratch
                    )
                    if not all_count:  # this takes the place of what was proposed before
                        best[other] = work.unprompted[other]
                        work.parent[other] = -1
                next_step = _on_step(now + hazards.step / 2, hazards.step)
                time = max(_on_step(time, hazards.step), next_step)
                if time < best[other] and time <= hazards.until:
                    best[other] = time
                    work.parent[other] = source
                    waiting = push(work.queue, waiting, time, other)
        sizes[run - first] = len(adopters.node) + count
        for at in range(count if len(hits) else 0):
            hits[work.order[at]] += 1


def _room(neighbours: Neighbours | None) -> Room | None:
    return None if neighbours is None else room_for(neighbours)


def adopt(
    hazards: Hazards, adopters: Adopters, neighbours: Neighbours | None, key: Bits, run: int
) -> tuple[Ints, Floats, Ints]:
    """The new adopters in order, with their times and parents."""
    work = _work_for(hazards)
    sizes = np.empty(1, np.int64)
    _adopt(hazards, adopters, neighbours, _room(neighbours), key, run, sizes, _NO_HITS, work)
    order = work.order[: sizes[0] - len(adopters.node)].copy()
    return order, work.best[order], work.parent[order]


def adopt_many(
    hazards: Hazards,
    adopters: Adopters,
    neighbours: Neighbours | None,
    key: Bits,
    first: int,
    sizes: Ints,
    hits: Ints,
) -> None:
    work = _work_for(hazards)
    _adopt(hazards, adopters, neighbours, _room(neighbours), key, first, sizes, hits, work)
    hits[adopters.node] += len(sizes)
