"""The sweep of exposure over time."""

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import kernel
from groundswell.runtime.prefetch_kernels import prefetch_heads


@kernel
def sweep(
    offsets: Ints, heads: Ints, nodes: Ints, times: Floats, items: Ints, room: int, via: Ints
) -> tuple[Ints, Ints, Ints, Ints, Floats]:
    """The arrays of `Histories`. `room` is the number of arcs out of all activations.

    `via` is empty, or has one place more than that and receives the arc of each exposure.
    """
    n = len(offsets) - 1
    most = min(len(nodes) + room, n * (len(items) - 1))
    who = np.empty(most + 1, np.int32)
    activation = np.empty(most, np.int32)
    starts = np.zeros(most + 1, np.int64)
    exposed = np.empty(room + 1)
    by_item = np.zeros(len(items), np.int64)
    # Only what an item touches is set, and set back, so the cost does not grow as items × nodes.
    adopted = np.full(n, np.inf)
    place = np.zeros(n, np.int64)
    count = 0
    for item in range(len(items) - 1):
        first = count
        for event in range(items[item], items[item + 1]):
            adopted[nodes[event]] = times[event]
            who[count] = nodes[event]
            activation[count] = event
            count += 1
        last_adopter = count
        for event in range(items[item], items[item + 1]):
            prefetch_heads(offsets, heads, nodes, event, place)
            prefetch_heads(offsets, heads, nodes, event, adopted)
            for other in heads[offsets[nodes[event]] : offsets[nodes[event] + 1]]:
                who[count] = other
                count += (place[other] == 0) & (adopted[other] == np.inf)
                place[other] += times[event] < adopted[other]
        activation[last_adopter:count] = -1
        for record in range(first, count):
            starts[record + 1] = starts[record] + place[who[record]]
            place[who[record]] = starts[record]
        for event in range(items[item], items[item + 1]):
            prefetch_heads(offsets, heads, nodes, event, place)
            prefetch_heads(offsets, heads, nodes, event, adopted)
            first_arc = offsets[nodes[event]]
            for step, other in enumerate(heads[first_arc : offsets[nodes[event] + 1]]):
                counts = times[event] < adopted[other]
                row = place[other] if counts else room
                exposed[row] = times[event]
                if len(via):
                    via[row] = first_arc + step
                place[other] += counts
        for node in who[first:count]:
            adopted[node] = np.inf
            place[node] = 0
        by_item[item + 1] = count
    return by_item, who[:count], activation[:count], starts[: count + 1], exposed[: starts[count]]


@kernel
def count_before(starts: Ints, times: Floats, records: Ints, limits: Floats) -> Ints:
    """For each of `records`, how many of its times lie strictly before its limit."""
    counts = np.zeros(len(records), np.int64)
    for row, record in enumerate(records):
        for time in times[starts[record] : starts[record + 1]]:
            counts[row] += time < limits[row]
    return counts


@kernel
def count_levels(
    starts: Ints, times: Floats, rows: Ints, adopted: Floats, start: float, size: int
) -> Ints:
    """How many records held each level of exposure, from `start` on. Their level 0 is at `rows`."""
    held = np.zeros(size, np.int64)
    for record, row in enumerate(rows):
        own = times[starts[record] : starts[record + 1]]
        # A level lasts from just after one exposure up to and including the next.
        for level in range(len(own) + 1):
            until = own[level] if level < len(own) else adopted[record]
            held[row + level] += until >= start and (level == 0 or own[level - 1] < until)
    return held
