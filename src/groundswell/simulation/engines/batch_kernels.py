"""Stays in a state, taken in batches. The draws are those of `passage_kernels`.

Each step is made for a whole batch, so that it becomes vector code, or so that its waits overlap.
"""

from typing import Any, NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints, Words
from groundswell.runtime.draw_kernels import place_of
from groundswell.runtime.kernel import inline
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.simulation.engines.contact_kernels import (
    Contacts,
    arc_stream,
    bound_for,
    find_contacts,
)
from groundswell.simulation.engines.start_kernels import Start, draw_seeds
from groundswell.simulation.engines.wait_kernels import Courses, stay_for, stay_hazard, stay_key

BATCH = 128


class Stays(NamedTuple):
    """Those that a run has begun, in the order in which they are taken."""

    nodes: Ints
    states: Ints
    turns: Ints  # how often the node had changed
    status: Ints  # by node; all zeros between runs
    found: Ints  # the arcs of a batch that carry a contact
    caught: int  # the state that every infection begins with


class Batch(NamedTuple):
    """By row."""

    keys: Words
    lengths: Floats
    afters: Ints  # the next states
    pressures: Floats  # the hazard sent along an arc of size 1
    bounds: Floats
    streams: Words  # of the arcs
    firsts: Ints  # where its arcs start among the found, and where the last row's end


def new_stays(n_nodes: int, most: int, most_found: int, caught: int) -> Stays:
    return Stays(
        nodes=np.empty(most, np.uint32),
        states=np.empty(most, np.uint8),
        turns=np.empty(most, np.uint8),
        status=np.zeros(n_nodes, np.uint8),
        found=np.empty(most_found, np.uint32),
        caught=caught,
    )


def new_batch() -> Batch:
    kinds: tuple[Any, ...] = (
        np.uint64,
        np.float64,
        np.uint8,
        np.float64,
        np.float64,
        np.uint64,
        np.int64,
    )
    return Batch(*(np.empty(BATCH + 1, kind) for kind in kinds))


@inline
def enlist(stays: Stays, count: int, node: int, state: int, turn: int) -> None:
    stays.nodes[np.uint64(count)] = node
    stays.states[np.uint64(count)] = state
    stays.turns[np.uint64(count)] = turn


@inline
def begin(net: Contacts, start: Start, stays: Stays, run: Bits) -> int:
    """List the nodes of the start, and then the seeds that this run draws. Gives their number."""
    for at, node in enumerate(start.nodes):
        stays.status[node] = start.states[at]
        enlist(stays, at, node, start.states[at], 0)
    count = len(start.nodes)
    drawn = stays.found[: start.n_drawn]
    draw_seeds(net.node_places, start.n_places, run, stays.status, drawn)
    for node in drawn:
        stays.status[node] = start.seed_state
        enlist(stays, count, node, start.seed_state, 1)
        count += 1
    return count


@inline
def can_act(courses: Courses, state: int) -> bool:
    has_waits = courses.waits[state] < courses.waits[state + 1]
    return bool(has_waits | (courses.leaving[state] > 0) | (courses.fastest[state] > 0))


@inline
def draw_stays(
    net: Contacts,
    courses: Courses,
    start: Start,
    stays: Stays,
    batch: Batch,
    run: Bits,
    rows: range,
) -> None:
    """Fill in the keys, the lengths and the next states."""
    nodes = stays.nodes[rows.start : rows.stop]
    turns = stays.turns[rows.start : rows.stop]
    for row in range(len(nodes)):
        prefetch(net.offsets, nodes[row])
        batch.keys[row] = place_of(net.node_places, nodes[row])
    for row in range(len(nodes)):
        key = stay_key(run, turns[row], batch.keys[row])
        batch.keys[row] = key
        batch.lengths[row] = stay_hazard(key)
    for row in range(len(nodes)):
        at = rows.start + row
        state = stays.states[np.uint64(at)]
        age = -start.since[np.uint64(at)] if at < len(start.since) else 0.0
        length, after = stay_for(courses, batch.keys[row], batch.lengths[row], state, age)
        batch.lengths[row] = length
        batch.afters[row] = after


@inline
def aim_batch(net: Contacts, stays: Stays, batch: Batch, run: Bits, rows: range) -> None:
    """From the pressures, fill in the bounds and the streams."""
    turns = stays.turns[rows.start : rows.stop]
    for row in range(len(turns)):
        batch.bounds[row] = bound_for(net, batch.pressures[row])
        batch.streams[row] = arc_stream(run, turns[row])


@inline
def find_row(net: Contacts, stays: Stays, batch: Batch, row: int, node: int, count: int) -> int:
    """Add the arcs along which a row's pressure may pass it on. Gives the new count."""
    if not batch.bounds[row]:
        return count
    end = find_contacts(net, batch.streams[row], node, batch.bounds[row], stays.found, count)
    prefetch(net.heads, stays.found[np.uint64(count)])
    return end
