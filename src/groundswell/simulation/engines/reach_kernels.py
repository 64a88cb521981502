"""Whom an epidemic reaches, without a clock. The draws are those of `passage_kernels`.

Cases are taken in batches, and each step is made for a whole batch, so that its waits overlap.
"""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints, signed
from groundswell.runtime.draw_kernels import draw, place_of
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.engines.base import Tally
from groundswell.simulation.engines.contact_kernels import (
    Contacts,
    arc_stream,
    bound_for,
    budget_of,
    find_contacts,
)
from groundswell.simulation.engines.start_kernels import Start, draw_seeds
from groundswell.simulation.engines.wait_kernels import Courses, stay, stay_key

BATCH = 128
WAS_ACTIVE = 128  # in a node's status, beside its state
_STATE = WAS_ACTIVE - 1
_CROWD = 12  # with more than one node in this many reached, a sweep beats a list
_AHEAD = 16


class Reach(NamedTuple):
    status: Ints  # by node; all zeros between runs
    nodes: Ints  # by stay in a state, as are the next two
    states: Ints
    turns: Ints
    pressures: Floats  # by place in a batch, as are the bounds
    bounds: Floats
    found: Ints  # arcs
    caught: int  # the state that every infection begins with


@inline
def enlist(work: Reach, count: int, node: int, state: int, turn: int) -> None:
    work.nodes[np.uint64(count)] = node
    work.states[np.uint64(count)] = state
    work.turns[np.uint64(count)] = turn


@inline
def begin(net: Contacts, start: Start, work: Reach, run: Bits) -> int:
    for at, node in enumerate(start.nodes):
        work.status[node] = start.states[at]
        enlist(work, at, node, start.states[at], 0)
    count = len(start.nodes)
    drawn = work.found[: start.n_drawn]
    draw_seeds(net.node_places, start.n_places, run, work.status, drawn)
    for node in drawn:
        work.status[node] = start.seed_state
        enlist(work, count, node, start.seed_state, 1)
        count += 1
    return count


@inline
def _draw_stays(
    net: Contacts, courses: Courses, start: Start, work: Reach, run: Bits, batch: range, count: int
) -> int:
    for at in batch:
        node = work.nodes[np.uint64(at)]
        state = work.states[np.uint64(at)]
        turn = work.turns[np.uint64(at)]
        prefetch(net.heads, net.offsets[node])
        age = -start.since[at] if at < len(start.since) else 0.0
        key = stay_key(run, turn, place_of(net.node_places, node))
        length, after = stay(courses, key, state, age)
        rate = courses.fastest[state]
        work.pressures[at - batch.start] = rate * length if rate else 0.0
        was_active = courses.is_active[state]
        if length < np.inf:
            state = after
            was_active |= courses.is_active[after]
            enlist(work, count, node, after, turn + 1)
            has_waits = courses.waits[after] < courses.waits[after + 1]
            count += has_waits or courses.leaving[after] > 0 or courses.fastest[after] > 0
        work.status[node] = work.status[node] & WAS_ACTIVE | WAS_ACTIVE * was_active | state
    return count


@inline
def _find_batch(net: Contacts, work: Reach, run: Bits, batch: range) -> int:
    """The arcs along which the batch passes it on."""
    for row in range(len(batch)):
        work.bounds[row] = bound_for(net, work.pressures[row]) if work.pressures[row] else 0.0
    count = 0
    for row, at in enumerate(batch):
        if not work.bounds[row]:
            continue
        stream = arc_stream(run, work.turns[np.uint64(at)])
        end = find_contacts(net, stream, work.nodes[at], work.bounds[row], work.found, count)
        if net.is_even:
            count = end
            continue
        for arc in work.found[count:end]:
            work.found[np.uint64(count)] = arc
            count += budget_of(net, stream, arc, 0) <= work.pressures[row] * net.sizes[arc]
    return count


@inline
def _infect(net: Contacts, work: Reach, n_found: int, count: int) -> int:
    found = work.found[:n_found]
    for at, arc in enumerate(found):
        found[at] = net.heads[arc]
    for at, node in enumerate(found):
        prefetch(work.status, found[min(at + _AHEAD, n_found - 1)])
        status = work.status[node]
        enlist(work, count, node, work.caught, 1)
        count += status == 0
        work.status[node] = status + work.caught * (status == 0)
    return count


@inline
def add_up(start: Start, work: Reach, count: int, tally: Tally) -> int:
    """Add a run to the tally, and clear after it. Gives its size."""
    status = work.status
    for node in start.active_so_far:
        status[node] |= WAS_ACTIVE
        work.nodes[count] = node
        count += 1
    size = 0
    if count * _CROWD < len(status):
        for node in work.nodes[:count]:
            size += status[node] >= WAS_ACTIVE
            tally.hits[node] += status[node] >= WAS_ACTIVE
            if len(tally.ends):
                tally.ends[status[node] & _STATE, node] += status[node] & _STATE > 0
            status[node] = 0
        return size
    for state in range(1, len(tally.ends)):
        ends = tally.ends[state]
        for node in range(len(status)):
            ends[node] += status[node] & _STATE == state
    for node in range(len(status)):
        size += status[node] >= WAS_ACTIVE
        tally.hits[node] += status[node] >= WAS_ACTIVE
        status[node] = 0
    return size


@kernel
def run_reaches(
    net: Contacts, courses: Courses, start: Start, work: Reach, key: Bits, first: int, tally: Tally
) -> None:
    for row in range(len(tally.sizes)):
        run = draw(key, first + row)
        count = begin(net, start, work, run)
        taken = 0
        n_batches = 0
        while taken < count:
            n_batches += 1
            check_signals_at(n_batches * BATCH - 1)
            batch = range(taken, signed(min(taken + BATCH, count)))
            taken = batch.stop
            for at in batch:
                prefetch(net.offsets, work.nodes[np.uint64(at)])
            count = _draw_stays(net, courses, start, work, run, batch, count)
            count = _infect(net, work, _find_batch(net, work, run, batch), count)
        tally.sizes[row] = add_up(start, work, count, tally)
