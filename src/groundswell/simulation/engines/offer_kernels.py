"""The times that a batch of cases offers to its contacts. A node keeps the earliest."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints, Words, signed
from groundswell.runtime.draw_kernels import place_of
from groundswell.runtime.kernel import inline
from groundswell.runtime.lane_kernels import LANES, sift_lanes, store_lanes
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.queue_kernels import Queue, pile_up
from groundswell.simulation.engines.batch_kernels import Batch, Stays, find_row
from groundswell.simulation.engines.contact_kernels import Contacts, budget_of
from groundswell.simulation.engines.wait_kernels import Courses, clock_of, contact_time, phased

INACTIVE = -2  # a source that is not in an active state is stored as this, minus its number
# A case with more arcs than this, each likelier than this to carry a contact, first looks at their
# heads. Most of its offers would come too late.
_MANY = 24
_LIKELY = 0.15
_MARGIN = 1 + 1e-9  # for rounding


class Arrivals(NamedTuple):
    times: Floats  # by node: its earliest offer; infinite between runs
    sources: Ints  # by node: who made that
    pile: Queue  # the offers that wait, without their order within a round
    # By arc that a batch has found
    rows: Ints
    heads: Ints
    streams: Words
    budgets: Floats


def new_arrivals(n_nodes: int, most_piled: int, most_found: int) -> Arrivals:
    return Arrivals(
        times=np.full(n_nodes, np.inf),
        sources=np.empty(n_nodes, np.int32),
        pile=Queue(np.empty(most_piled), np.empty(most_piled, np.uint32)),
        rows=np.empty(most_found, np.uint8),
        heads=np.empty(most_found, np.uint32),
        streams=np.empty(most_found, np.uint64),
        budgets=np.zeros(most_found),  # the last lanes of a row read beyond what is set
    )


@inline
def _find_hopeful(
    net: Contacts,
    stream: Bits,
    arcs: range,
    begin: float,
    rate: float,
    bound: float,
    arrivals: Arrivals,
    found: Ints,
    count: int,
) -> int:
    """Add only the arcs whose offer might beat the best so far. A budget is at least its draw."""
    heads = net.heads[arcs.start : arcs.stop]
    limits = arrivals.budgets
    for at in range(len(heads)):
        limits[at] = min((arrivals.times[heads[at]] - begin) * (rate * _MARGIN), bound)
    for at, size in enumerate(net.sizes[arcs.start : arcs.stop]):
        limits[at] *= size
    for at in range(0, len(heads), LANES):
        mask = sift_lanes(stream, arcs.start + at, 1.0, limits, at)
        count += store_lanes(mask, arcs.start + at, arcs.stop, found, count)
    return count


@inline
def find_offers(
    net: Contacts,
    courses: Courses,
    stays: Stays,
    batch: Batch,
    rows: range,
    begins: Floats,
    arrivals: Arrivals,
) -> int:
    """List the arcs along which the batch may make an offer. Gives their number."""
    count = signed(0)
    for row, node in enumerate(stays.nodes[rows.start : rows.stop]):
        batch.firsts[row] = count
        arcs = range(signed(net.offsets[node]), signed(net.offsets[node + np.uint32(1)]))
        bound = batch.bounds[row]
        if (len(arcs) > _MANY) & (bound > _LIKELY) and not len(net.arc_places):
            rate = courses.fastest[stays.states[rows.start + row]]
            given = (batch.streams[row], arcs, begins[row], rate, bound)
            count = _find_hopeful(net, *given, arrivals, stays.found, count)
        else:
            count = find_row(net, stays, batch, row, node, count)
    batch.firsts[len(rows)] = count
    return count


@inline
def _keep_open(
    net: Contacts, stays: Stays, batch: Batch, begins: Floats, arrivals: Arrivals
) -> int:
    """Drop the arcs to those who were reached before the stay began. Gives how many are left."""
    found = stays.found[: batch.firsts[len(begins)]]
    for at, arc in enumerate(found):
        head = net.heads[arc]
        prefetch(arrivals.times, head)
        arrivals.heads[at] = head
        arrivals.rows[at] = 0
    for row in range(len(begins)):
        arrivals.rows[np.uint64(batch.firsts[row])] = row
    count = np.uint64(0)
    own = np.uint8(0)
    for at, arc in enumerate(found):
        own = max(own, arrivals.rows[at])
        head = arrivals.heads[at]
        found[count] = arc
        arrivals.heads[count] = head
        arrivals.rows[count] = own
        arrivals.streams[count] = batch.streams[own]
        count += np.uint64(arrivals.times[head] > begins[own])
    return signed(count)


@inline
def make_offers(
    net: Contacts,
    courses: Courses,
    stays: Stays,
    batch: Batch,
    rows: range,
    begins: Floats,
    ends: Floats,
    arrivals: Arrivals,
    piled: int,
) -> int:
    """Along the arcs that the batch has found. Gives the new height of the pile."""
    arcs = stays.found[: _keep_open(net, stays, batch, begins, arrivals)]
    for at in range(len(arcs)):
        arrivals.budgets[at] = budget_of(net, arrivals.streams[at], arcs[at], 0)
    nodes = stays.nodes[rows.start : rows.stop]
    states = stays.states[rows.start : rows.stop]
    for at, arc in enumerate(arcs):
        row = arrivals.rows[at]
        head = arrivals.heads[at]
        rate = courses.fastest[states[row]] * (1.0 if net.is_even else net.sizes[arc])
        when = contact_time(courses, begins[row], begins[row] + arrivals.budgets[at] / rate)
        when = when if when <= ends[row] else np.inf
        time = phased(courses, when, 0.0, arrivals.streams[at], ~place_of(net.arc_places, arc))
        before = arrivals.times[head]
        source = np.int64(nodes[row])
        source = source if courses.is_active[states[row]] else INACTIVE - source
        wins = -np.int64(time < before)  # as a mask: a branch would be guessed wrong too often
        arrivals.sources[head] = source & wins | arrivals.sources[head] & ~wins
        arrivals.times[head] = min(time, before)
        pile_up(arrivals.pile, piled, when, head)
        piled += when < clock_of(courses, before)
    return piled
