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
    factor = hazards.by_arc[arc] if len(hazards.by_arc) else 1.0
    return float(factor * hazards.peer[hazards.heads[arc]])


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


@kernel
def draw_immune(hazards: Hazards, key: Bits, run: int) -> Flags:
    stream = draw(draw(key, 2 * run), -1)
    is_immune = np.empty(len(hazards.immune), np.bool_)
    for node, chance in enumerate(hazards.immune):
        is_immune[node] = uniform(stream, place_of(hazards.places, node)) < chance
    return is_immune


@inline
def _on_step(time: float, step: float) -> float:
    return float(np.ceil(time / step)) * step if step else time


@inline
def _propose_unprompted(
    hazards: Hazards, key: Bits, budgets: Floats, best: Floats, queue: Queue
) -> int:
    """Gives the length of the queue."""
    for place in range(len(budgets)):  # a loop of its own becomes vector code
        budgets[place] = exponential(key, place)
    waiting = 0
    for node in range(len(best)):
        budget = budgets[place_of(hazards.places, node)]
        if best[node] > 0 and budget < whole_hazard(hazards.background, node):
            best[node] = _on_step(time_of(hazards.background, node, budget), hazards.step)
            if best[node] <= hazards.until:
                waiting = push(queue, waiting, best[node], node)
    return waiting


@kernel
def adopt(
    hazards: Hazards, adopters: Adopters, neighbours: Neighbours | None, key: Bits, run: int
) -> tuple[Ints, Floats, Ints]:
    """The new adopters in order, with their times and parents.

    Draws belong to nodes and arcs, so two scenarios under one key differ only where they must.
    """
    offsets = hazards.offsets
    heads = hazards.heads
    n = len(hazards.peer)
    best = np.full(n, np.inf)
    best[adopters.node] = -np.inf
    for node, is_immune in enumerate(draw_immune(hazards, key, run)):
        if is_immune:  # as if it had adopted long ago, and told nobody
            best[node] = -np.inf
    parent = np.full(n, -1, np.int32)
    exposures = np.zeros(n, np.int32)
    order = np.empty(n, np.int32)
    room = n + len(heads) + SPARE
    queue = Queue(np.empty(room), np.empty(room, np.int32))
    waiting = 0
    if hazards.background.cumulative[:, -1].any():
        budgets = np.empty(hazards.n_places)
        waiting = _propose_unprompted(hazards, draw(key, 2 * run), budgets, best, queue)

    arc_key = draw(key, 2 * run + 1)
    all_count = not hazards.tipping.any()
    if neighbours is not None:
        scratch = room_for(neighbours)
        unprompted = best.copy()
    started = 0
    count = 0
    while waiting or started < len(adopters.node):
        if started < len(adopters.node):
            prefetch_heads(offsets, heads, adopters.node, started, best)
            now = adopters.since[started]
            node = signed(adopters.node[started])
            started += 1
        else:
            now, node = pop(queue, waiting)
            waiting -= 1
            if now != best[node]:  # an earlier proposal has won
                continue
            if neighbours is not None and scratch.since[node] < np.inf:  # proposed twice
                continue
            order[count] = node
            count += 1
            check_signals_at(count)
        if neighbours is not None:
            scratch.since[node] = now
        # Where only one exposure counts, its draw is the same whoever gives it.
        first_draw = place_of(hazards.places, node) * hazards.n_places if all_count else 0
        next_step = _on_step(now + hazards.step / 2, hazards.step)
        for arc in range(offsets[node], offsets[node + 1]):
            other = signed(heads[arc])
            if best[other] <= now:
                continue
            if neighbours is None and not all_count:
                exposures[other] += 1
                if exposures[other] != hazards.tipping[other]:
                    continue
            budget = exponential(arc_key, first_draw + place_of(hazards.places, other))
            source = node
            if neighbours is None:
                time = _peer_time(hazards, other, now, budget / _along(hazards, arc))
            else:
                span = (max(0.0, _entry(hazards, other)), hazards.until)
                way = (signed(arc), node, other)
                time, _, source = peer_outcome(
                    neighbours, hazards.course, way, span, budget, scratch
                )
                if not all_count:  # this takes the place of what was proposed before
                    best[other] = unprompted[other]
                    parent[other] = -1
            time = max(_on_step(time, hazards.step), next_step)
            if time < best[other] and time <= hazards.until:
                best[other] = time
                parent[other] = source
                waiting = push(queue, waiting, time, other)
    order = order[:count]
    return order, best[order], parent[order]


@kernel
def adopt_many(
    hazards: Hazards,
    adopters: Adopters,
    neighbours: Neighbours | None,
    key: Bits,
    first: int,
    sizes: Ints,
    hits: Ints,
) -> None:
    for row in range(len(sizes)):
        nodes, _, _ = adopt(hazards, adopters, neighbours, key, first + row)
        sizes[row] = len(adopters.node) + len(nodes)
        for node in nodes:
            hits[node] += 1
    for node in adopters.node:
        hits[node] += len(sizes)
