"""Adoption by competing hazards: each source proposes a time for a node, and the earliest wins."""

from typing import NamedTuple

import numpy as np

from groundswell.models.course_kernels import Course, age_at, integral
from groundswell.runtime.arrays import Bits, Flags, Floats, Ints, signed
from groundswell.runtime.draw_kernels import draw, exponential, place_of, uniform
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.prefetch_kernels import prefetch_heads
from groundswell.runtime.queue_kernels import SPARE, Queue, pop, push
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.engines.background_kernels import Unprompted, time_of, whole_hazard
from groundswell.simulation.engines.varying_peer_kernels import Neighbours, peer_outcome, room_for

_AMPLE = 1000.0  # a hazard that nobody withstands
_MARGIN = 1 + 1e-9  # for rounding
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
    n_places: int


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
    queue: Queue
    has_background: bool


def _work_for(hazards: Hazards) -> _Work:
    n = len(hazards.peer)
    parent, order, hopeful = np.empty((3, n + 1), np.int32)
    exposures = np.empty(n if hazards.tipping.any() else 0, np.int32)
    room = n + len(hazards.heads) + SPARE
    queue = Queue(np.empty(room), np.empty(room, np.int32))
    has_background = bool(hazards.background.cumulative[:, -1].any())
    return _Work(np.empty(n), parent, exposures, order, hopeful, queue, has_background)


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
    waiting = 0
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
def _sift(hazards: Hazards, node: int, now: float, key: Bits, first_draw: int, work: _Work) -> int:
    """List the arcs along which `node` may set anyone off in time, with no branch on chance."""
    most = integral(hazards.course, -now, hazards.until - now)
    count = 0
    for arc in range(signed(hazards.offsets[node]), signed(hazards.offsets[node + 1])):
        other = np.uint32(hazards.heads[np.uint64(arc)])
        counts = work.best[other] > now
        if len(work.exposures):
            work.exposures[other] += counts
            counts &= work.exposures[other] == hazards.tipping[other]
        counter = first_draw + place_of(hazards.places, signed(other))
        work.hopeful[np.uint64(count)] = arc
        count += counts & _may_strike(key, counter, most * _along(hazards, arc))
    return count


@kernel
def _adopt(
    hazards: Hazards,
    adopters: Adopters,
    neighbours: Neighbours | None,
    key: Bits,
    first: int,
    sizes: Ints,
    hits: Ints,
    work: _Work,
) -> None:
    """Fill `sizes`, and add the new adopters to `hits` unless that is empty.

    Draws belong to nodes and arcs, so two scenarios under one key differ only where they must.
    """
    offsets = hazards.offsets
    heads = hazards.heads
    best = work.best
    all_count = len(work.exposures) == 0
    for run in range(first, first + len(sizes)):
        waiting = _begin(hazards, adopters, key, run, work)
        arc_key = draw(key, 2 * run + 1)
        if neighbours is not None:
            scratch = room_for(neighbours)
            unprompted = best.copy()
        started = 0
        count = 0
        while waiting or started < len(adopters.node):
            check_signals_at(started + count)
            if started < len(adopters.node):
                prefetch_heads(offsets, heads, adopters.node, started, best)
                prefetch_heads(offsets, heads, adopters.node, started, hazards.peer)
                now = adopters.since[started]
                node = signed(adopters.node[started])
                started += 1
            else:
                now, node = pop(work.queue, waiting)
                waiting -= 1
                if now != best[node]:  # an earlier proposal has won
                    continue
                if neighbours is not None and scratch.since[node] < np.inf:  # proposed twice
                    continue
                work.order[count] = node
                count += 1
            # Where only one exposure counts, its draw is the same whoever gives it.
            first_draw = place_of(hazards.places, node) * hazards.n_places if all_count else 0
            next_step = _on_step(now + hazards.step / 2, hazards.step)
            if neighbours is None:
                listed = _sift(hazards, node, now, arc_key, first_draw, work)
            else:
                scratch.since[node] = now
                listed = signed(offsets[node + 1] - offsets[node])
            for at in range(listed):
                arc = signed(work.hopeful[at] if neighbours is None else offsets[node] + at)
                other = signed(heads[arc])
                if best[other] <= now:
                    continue
                budget = exponential(arc_key, first_draw + place_of(hazards.places, other))
                source = node
                if neighbours is None:
                    time = _peer_time(hazards, other, now, budget / _along(hazards, arc))
                else:
                    span = (max(0.0, _entry(hazards, other)), hazards.until)
                    way = (arc, node, other)
                    time, _, source = peer_outcome(
                        neighbours, hazards.course, way, span, budget, scratch
                    )
                    if not all_count:  # this takes the place of what was proposed before
                        best[other] = unprompted[other]
                        work.parent[other] = -1
                time = max(_on_step(time, hazards.step), next_step)
                if time < best[other] and time <= hazards.until:
                    best[other] = time
                    work.parent[other] = source
                    waiting = push(work.queue, waiting, time, other)
        sizes[run - first] = len(adopters.node) + count
        for at in range(count if len(hits) else 0):
            hits[work.order[at]] += 1


def adopt(
    hazards: Hazards, adopters: Adopters, neighbours: Neighbours | None, key: Bits, run: int
) -> tuple[Ints, Floats, Ints]:
    """The new adopters in order, with their times and parents."""
    work = _work_for(hazards)
    sizes = np.empty(1, np.int64)
    _adopt(hazards, adopters, neighbours, key, run, sizes, _NO_HITS, work)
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
    _adopt(hazards, adopters, neighbours, key, first, sizes, hits, _work_for(hazards))
    hits[adopters.node] += len(sizes)
