"""Adoption by competing hazards: each source proposes a time for a node, and the earliest wins."""

from typing import Any, NamedTuple

import numpy as np

from groundswell.models.course_kernels import age_at, integral
from groundswell.runtime.arrays import Bits, Flags, Floats, Ints, order_of_times, signed
from groundswell.runtime.draw_kernels import draw, exponential, place_of, uniform
from groundswell.runtime.float_kernels import minus_log
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.lane_kernels import LANES
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.queue_kernels import SPARE, Queue, pile_up, pop, push, split_pile
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.engines.background_kernels import time_of, whole_hazard
from groundswell.simulation.engines.contact_kernels import find_by_chance
from groundswell.simulation.engines.hazard_kernels import (
    Adopters,
    Hazards,
    entry_of,
    is_immune_in,
    rate_along,
)
from groundswell.simulation.engines.varying_peer_kernels import (
    Neighbours,
    Room,
    peer_outcome,
    room_for,
)

_MARGIN = 1 + 1e-9  # for rounding
_BATCH = 128  # sources
_GRACE = 256  # adopters who may act again, beyond as many as have acted at all
_TOP = 5  # places of a queue: its first, and that one's children
_NO_HITS = np.empty(0, np.int32)


class _Work(NamedTuple):
    """After a run, `order` begins with its new adopters, nearly in order of time."""

    best: Floats  # by node: the earliest time proposed
    parent: Ints
    exposures: Ints  # by node; empty if every exposure counts
    order: Ints
    is_listed: Flags  # by node: whether it is in `order`
    wave: Queue  # new adopters who are about to act
    hopeful: Ints  # the nodes or arcs whose draws are worth a closer look
    rows: Ints  # at the first of a source's arcs among those, its row in the batch; else 0
    queue: Queue
    has_background: bool
    unprompted: Floats  # by node, if its neighbours vary: what `best` started as


def _work_for(hazards: Hazards) -> _Work:
    n = len(hazards.peer)
    most_hopeful = max(n, len(hazards.heads)) + LANES
    room = n + 2 * len(hazards.heads) + SPARE
    return _Work(
        best=np.empty(n),
        parent=np.empty(n, np.int32),
        exposures=np.empty(n if hazards.tipping.any() else 0, np.int32),
        order=np.empty(n + 1, np.int32),
        is_listed=np.empty(n, bool),
        wave=Queue(np.empty(n + 1), np.empty(n + 1, np.int32)),
        hopeful=np.empty(most_hopeful, np.uint32),
        rows=np.zeros(most_hopeful, np.uint8),
        queue=Queue(np.empty(room), np.empty(room, np.int32)),
        has_background=bool(hazards.background.cumulative[:, -1].any()),
        unprompted=np.empty(n),
    )


@inline
def _on_step(time: float, step: float) -> float:
    return float(np.ceil(time / step)) * step if step else time


@inline
def _peer_time(hazards: Hazards, node: int, since: float, amount: float) -> float:
    """When the strength of an exposure that began at `since`, perhaps before 0, adds up so far."""
    begin = max(since, 0.0, entry_of(hazards, node))
    return max(since + age_at(hazards.course, begin - since, amount), begin)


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
        work.is_listed[node] = False
    for node in range(len(work.exposures)):
        work.exposures[node] = 0
    for at in range(len(adopters.node)):
        best[adopters.node[at]] = -np.inf
    for node in range(len(hazards.immune)):
        if is_immune_in(hazards, key, run, node):  # as if it had adopted long ago, and told nobody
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
def _list_arcs(hazards: Hazards, batch: Queue, is_sifted: bool, key: Bits, work: _Work) -> int:
    """Each step is made for all the sources, so that its waits overlap. Gives the count."""
    times, sources = batch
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
def _standing(work: _Work, taken: int, is_once: bool) -> int:
    """Keep those of the wave whom no earlier proposal has won. Gives their number."""
    wave = work.wave
    count = signed(0)
    for row, node in enumerate(wave.nodes[:taken]):
        time = wave.times[row]
        pile_up(wave, count, time, node)
        is_repeat = is_once & work.is_listed[node]
        count += (time == work.best[node]) & (not is_repeat)
    return count


@inline
def _list_new(work: _Work, nodes: Ints, count: int) -> int:
    for node in nodes:
        work.order[np.uint64(count)] = node
        count += not work.is_listed[node]
        work.is_listed[node] = True
    return count


@inline
def _budget(hazards: Hazards, key: Bits, arc: int, other: int, all_count: bool) -> float:
    """Where only one exposure counts, its draw is the same whoever gives it."""
    place = place_of(hazards.arc_places, arc) if all_count else place_of(hazards.places, other)
    return minus_log(1 - uniform(key, place))


@inline
def _propose(
    hazards: Hazards,
    neighbours: Neighbours | None,
    room: Any,
    key: Bits,
    sources: Queue,
    is_piled: bool,
    waiting: int,
    work: _Work,
) -> int:
    """Let a batch of sources act. Gives the new length of the queue."""
    best = work.best
    all_count = len(work.exposures) == 0
    if neighbours is not None:
        room.since[sources.nodes[0]] = sources.times[0]
    row = 0
    for at in range(_list_arcs(hazards, sources, neighbours is None, key, work)):
        row = max(row, signed(work.rows[at]))
        work.rows[at] = 0
        arc = signed(work.hopeful[at])
        other = signed(hazards.heads[arc])
        source = signed(sources.nodes[row])
        now = sources.times[row]
        if best[other] <= now:
            continue
        budget = _budget(hazards, key, arc, other, all_count)
        if neighbours is None:
            time = _peer_time(hazards, other, now, budget / rate_along(hazards, arc))
        else:
            span = (max(0.0, entry_of(hazards, other)), hazards.until)
            way = (arc, source, other)
            time, _, source = peer_outcome(neighbours, hazards.course, way, span, budget, room)
            if not all_count:  # this takes the place of what was proposed before
                best[other] = work.unprompted[other]
                work.parent[other] = -1
        next_step = _on_step(now + hazards.step / 2, hazards.step)
        time = max(_on_step(time, hazards.step), next_step)
        if time < best[other] and time <= hazards.until:
            best[other] = time
            work.parent[other] = source
            if is_piled:
                waiting = pile_up(work.queue, waiting, time, other)
            else:
                waiting = push(work.queue, waiting, time, other)
    return waiting


@filling
def _adopt(
    hazards: Hazards,
    adopters: Adopters,
    neighbours: Neighbours | None,
    room: Any,
    key: Bits,
    first: int,
    sizes: Ints,
    hits: Ints,
    work: _Work,
) -> None:
    """Fill `sizes`, and add the new adopters to `hits` unless that is empty.

    `room` is that of any `neighbours`. Draws belong to nodes and arcs, so two scenarios under one
    key differ only where they must.

    Where an earlier source always means an earlier proposal, adopters act in waves. The few who
    then get an earlier time act again, which overrules what they did before.
    """
    queue = work.queue
    wave = work.wave
    at_once = _BATCH if neighbours is None else 1
    may_pile = neighbours is None and not len(work.exposures) and not len(hazards.background.entry)
    for run in range(first, first + len(sizes)):
        waiting = _begin(hazards, adopters, key, run, work)
        arc_key = draw(key, 2 * run + 1)
        if neighbours is not None:
            for node in range(len(work.best)):
                room.since[node] = np.inf
                work.unprompted[node] = work.best[node]
        is_piled = may_pile
        sources = Queue(adopters.since, adopters.node)
        count = acted = turn = signed(0)
        while True:
            for at in range(0, len(sources.nodes), at_once):
                turn += 1
                check_signals_at(turn * _BATCH - 1)
                batch = Queue(sources.times[at : at + at_once], sources.nodes[at : at + at_once])
                waiting = _propose(
                    hazards, neighbours, room, arc_key, batch, is_piled, waiting, work
                )
            if not waiting:
                break
            if is_piled and (acted > 2 * count + _GRACE or waiting > len(work.best)):
                is_piled = False  # so the worst case is near that of one at a time
                for at in range(waiting):
                    push(queue, at, queue.times[at], queue.nodes[at])
            taken = 1
            if is_piled:
                taken = split_pile(queue, waiting, len(adopters.node) + count, wave)
            else:
                wave.times[0], wave.nodes[0] = pop(queue, waiting)
                _fetch_next(hazards, work, waiting - 1)
            waiting -= taken
            standing = _standing(work, taken, neighbours is not None)
            sources = Queue(wave.times[:standing], wave.nodes[:standing])
            acted += standing
            count = _list_new(work, sources.nodes, count)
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
    nearly = work.order[: sizes[0] - len(adopters.node)]
    order = nearly.take(order_of_times(work.best.take(nearly)))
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
