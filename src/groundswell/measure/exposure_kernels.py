"""The sweep of exposure over time."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Floats, Ints, signed
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.prefetch_kernels import prefetch, prefetch_heads
from groundswell.runtime.signal_kernels import check_signals_at

AHEAD = 24  # turns of a loop, for which memory is already being fetched
_ONE = np.uint64(1)


class Spread(NamedTuple):
    """Arcs, and activations in order of item and time."""

    offsets: Ints
    heads: Ints
    nodes: Ints
    times: Floats
    items: Ints


class Records(NamedTuple):
    """The arrays of `Histories`, with room to spare."""

    by_item: Ints
    node: Ints
    activation: Ints
    starts: Ints
    exposed: Floats
    via: Ints  # by exposure: its arc if `Scratch.arcs` has room, and else its event. Or empty


class Scratch(NamedTuple):
    """Only what an item touches is set, and set back, so no cost grows as items × nodes."""

    # Two numbers for each node, in one cache line. The first counts the activations from the
    # moment of its own to the last, and the second its exposures.
    people: Ints
    slots: Ints  # by arc out of an item's activations: where its head stands in `people`
    events: Ints
    arcs: Ints


@inline
def _list_arcs(spread: Spread, item: int, scratch: Scratch) -> int:
    """The later passes are then flat loops, whose cache misses overlap."""
    count = 0
    for event in range(spread.items[item], spread.items[item + 1]):
        check_signals_at(event)
        prefetch_heads(spread.offsets, spread.heads, spread.nodes, event, scratch.slots[:0])
        node = spread.nodes[event]
        for arc in range(spread.offsets[node], spread.offsets[node + 1]):
            scratch.slots[np.uint64(count)] = 2 * spread.heads[np.uint64(arc)]
            scratch.events[np.uint64(count)] = event
            if len(scratch.arcs):
                scratch.arcs[np.uint64(count)] = arc
            count += 1
    return count


@filling
def sweep(spread: Spread, records: Records, scratch: Scratch) -> None:
    people, slots, events, arcs = scratch
    total = len(spread.nodes)
    count = 0
    for item in range(len(spread.items) - 1):
        first = count
        moment = spread.items[item]
        for event in range(spread.items[item], spread.items[item + 1]):
            moment = moment if spread.times[event] == spread.times[moment] else event
            people[2 * spread.nodes[event]] = total - moment
            records.node[count] = spread.nodes[event]
            records.activation[count] = event
            count += 1
        last_adopter = count

        kept = 0
        for at in range(_list_arcs(spread, item, scratch)):
            check_signals_at(at)
            prefetch(people, slots[at + AHEAD])
            slot = np.uint64(slots[at])
            is_earlier = total - events[at] > people[slot]
            records.node[np.uint64(count)] = slot >> _ONE
            count += (people[slot] | people[slot + _ONE]) == 0
            people[slot + _ONE] += is_earlier
            slots[np.uint64(kept)] = slot
            events[np.uint64(kept)] = events[at]
            if len(arcs):
                arcs[np.uint64(kept)] = arcs[at]
            kept += is_earlier
        for record in range(last_adopter, count):
            records.activation[np.uint64(record)] = -1

        # From here on, a node's second number says where its next exposure goes.
        base = records.starts[first]
        filled = 0
        for record in range(first, count):
            prefetch(people, 2 * records.node[np.uint64(record + AHEAD)])
            slot = np.uint64(2 * records.node[np.uint64(record)] + 1)
            exposures = people[slot]
            people[slot] = filled
            filled += exposures
            records.starts[np.uint64(record + 1)] = base + filled
        for at in range(kept):
            check_signals_at(at)
            prefetch(people, slots[at + AHEAD])
            coming = base + people[np.uint64(slots[min(at + AHEAD // 2, kept - 1)]) + _ONE]
            prefetch(records.exposed, coming)
            prefetch(records.via, coming * (len(records.via) > 0))
            slot = np.uint64(slots[at]) + _ONE
            row = np.uint64(base + people[slot])
            people[slot] += 1
            records.exposed[row] = spread.times[events[at]]
            if len(records.via):
                records.via[row] = arcs[at] if len(arcs) else signed(events[at])
        records.by_item[item + 1] = count

        for record in range(first, count if item + 2 < len(spread.items) else first):
            people[2 * records.node[record]] = 0
            people[2 * records.node[record] + 1] = 0


@filling
def count_before(starts: Ints, times: Floats, records: Ints, limits: Floats, counts: Ints) -> None:
    """For each of `records`, how many of its times lie strictly before its limit."""
    for row, record in enumerate(records):
        for time in times[starts[record] : starts[record + 1]]:
            counts[row] += time < limits[row]


@filling
def count_levels(
    starts: Ints, times: Floats, rows: Ints, adopted: Floats, start: float, held: Ints
) -> None:
    """How many records held each level of exposure, from `start` on. Their level 0 is at `rows`."""
    for record, row in enumerate(rows):
        own = times[starts[record] : starts[record + 1]]
        # A level lasts from just after one exposure up to and including the next.
        for level in range(len(own) + 1):
            until = own[level] if level < len(own) else adopted[record]
            held[row + level] += until >= start and (level == 0 or own[level - 1] < until)
