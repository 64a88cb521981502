"""A calendar of one booking for each node, from which the earliest is taken.

Most bookings lie in an unsorted pile. Now and then the earliest of them are sorted into a row, and
only those that are made for within its time go through a heap. So memory is read in order, and
what the row's nodes will need can be fetched ahead. A node's record has a field `stamp`, which
tells its latest booking from those that no longer count.
"""

from typing import Any, NamedTuple

import numpy as np

from groundswell.runtime.arrays import Floats, Ints, signed, unsigned
from groundswell.runtime.kernel import inline
from groundswell.runtime.queue_kernels import SPARE, Queue, pop, push

# Positions in `Calendar.cursor`
_PILED, _NEXT, _ROW_END, _HEAPED, _STAMP, _PURGE_FROM, _N_CURSORS = range(7)
_FEW = 96  # bookings, which are all sorted at once
_SAMPLE = 32  # times, of which so many of the earliest set the horizon:
_EARLIEST = 4
_PATIENCE = 16  # steps of insertion a booking, after which the heap takes the rest


class Calendar(NamedTuple):
    """A ticket holds a booking's stamp in its upper half, and its node in the lower."""

    pile: Queue  # times and tickets, as are the next three
    row: Queue
    heap: Queue
    chosen: Queue
    places: Ints
    cursor: Ints
    horizon: Floats  # its one number: all that is piled lies beyond it
    sample: Floats


def new_calendar(n_nodes: int, at_once: int) -> Calendar:
    """At most `at_once` bookings are made between two looks. Untouched pages cost nothing."""
    room = 4 * n_nodes + at_once + _FEW + SPARE
    pile, row, heap, chosen = (Queue(np.empty(room), np.empty(room, np.int64)) for _ in range(4))
    cursor = np.zeros(_N_CURSORS, np.int64)
    cursor[_PURGE_FROM] = 4 * n_nodes
    places = np.empty(room + 2, np.int32)
    return Calendar(pile, row, heap, chosen, places, cursor, np.zeros(1), np.empty(_SAMPLE))


@inline
def clear(calendar: Calendar) -> None:
    cursor = calendar.cursor
    cursor[_PILED] = cursor[_NEXT] = cursor[_ROW_END] = cursor[_HEAPED] = 0
    calendar.horizon[0] = -np.inf


@inline
def _put(queue: Queue, at: int, time: float, ticket: int) -> None:
    queue.times[np.uint64(at)] = time
    queue.nodes[np.uint64(at)] = ticket


@inline
def book(calendar: Calendar, record: Any, node: int, time: float) -> None:
    """In place of any earlier booking of the node. An infinite time only cancels that."""
    cursor = calendar.cursor
    cursor[_STAMP] += 1
    record.stamp = cursor[_STAMP]
    ticket = cursor[_STAMP] << 32 | signed(node)
    if time <= calendar.horizon[0]:
        cursor[_HEAPED] = push(calendar.heap, cursor[_HEAPED], time, ticket)
    else:
        _put(calendar.pile, cursor[_PILED], time, ticket)
        cursor[_PILED] += time < np.inf


@inline
def _counts(records: Any, ticket: int) -> bool:
    return bool(records[np.uint32(ticket)].stamp == np.uint32(ticket >> 32))


@inline
def _start_afresh(calendar: Calendar, records: Any) -> None:
    """Pile up all bookings that still count."""
    cursor = calendar.cursor
    count = 0
    for queue, first, end in (
        (calendar.pile, 0, cursor[_PILED]),
        (calendar.row, cursor[_NEXT], cursor[_ROW_END]),
        (calendar.heap, 0, cursor[_HEAPED]),
    ):
        for at in range(first, end):
            _put(calendar.pile, count, queue.times[at], queue.nodes[at])
            count += _counts(records, queue.nodes[at])
    clear(calendar)
    cursor[_PILED] = count


@inline
def _early_time(calendar: Calendar, count: int) -> float:
    """One that about an eighth of the pile lies before, or for a small pile all of it."""
    sample = calendar.sample
    size = min(count, _SAMPLE)
    for taken in range(size):
        time = calendar.pile.times[taken * count // size]
        hole = taken
        while hole and sample[hole - 1] > time:
            sample[hole] = sample[hole - 1]
            hole -= 1
        sample[hole] = time
    return float(sample[_EARLIEST - 1 if count > _FEW else size - 1])


@inline
def _choose(calendar: Calendar, horizon: float) -> tuple[int, float]:
    """Take what lies up to the horizon off the pile. Gives its number, and its earliest time."""
    pile = calendar.pile
    kept = 0
    count = 0
    for at in range(np.uint64(calendar.cursor[_PILED])):
        time = pile.times[at]
        ticket = pile.nodes[at]
        _put(pile, kept, time, ticket)
        _put(calendar.chosen, count, time, ticket)
        kept += time > horizon
        count += time <= horizon
    calendar.cursor[_PILED] = kept
    first = horizon
    for time in calendar.chosen.times[:count]:
        first = min(first, time)
    return count, first


@inline
def _deal(calendar: Calendar, count: int, first: float, last: float) -> None:
    """Put the chosen in the row, nearly in order: into as many equal slots as there are of them."""
    chosen = calendar.chosen
    places = calendar.places
    pace = min(count / (last - first), 1e300)
    for slot in range(count + 2):
        places[slot] = 0
    for time in chosen.times[:count]:
        places[np.uint32((time - first) * pace) + np.uint32(1)] += 1
    for slot in range(count):
        places[slot + 1] += places[slot]
    for at, time in enumerate(chosen.times[:count]):
        own = np.uint32((time - first) * pace)
        _put(calendar.row, places[own], time, chosen.nodes[at])
        places[own] += 1


@inline
def _fill_row(calendar: Calendar) -> None:
    cursor = calendar.cursor
    horizon = _early_time(calendar, cursor[_PILED])
    calendar.horizon[0] = horizon
    count, first = _choose(calendar, horizon)
    _deal(calendar, count, first, horizon)
    row = calendar.row
    steps = 0
    end = 0
    while end < count and steps < _PATIENCE * count:
        time = row.times[np.uint64(end)]
        ticket = row.nodes[np.uint64(end)]
        hole = end
        while hole and row.times[np.uint64(hole - 1)] > time:
            _put(row, hole, row.times[np.uint64(hole - 1)], row.nodes[np.uint64(hole - 1)])
            hole -= 1
        _put(row, hole, time, ticket)
        steps += end - hole
        end += 1
    for at in range(end, count):
        cursor[_HEAPED] = push(calendar.heap, cursor[_HEAPED], row.times[at], row.nodes[at])
    cursor[_NEXT] = 0
    cursor[_ROW_END] = end


@inline
def coming(calendar: Calendar, ahead: int) -> int:
    """A node whose turn is about so many bookings away, for fetching what it will need."""
    at = min(calendar.cursor[_NEXT] + ahead, calendar.cursor[_ROW_END] - 1)
    return unsigned(calendar.row.nodes[np.uint64(at)] if at >= 0 else 0)


@inline
def take(calendar: Calendar, limit: float, records: Any) -> tuple[float, int]:
    """The earliest time, and its node. If that is after `limit` it stays, and the node is -1."""
    cursor = calendar.cursor
    if cursor[_PILED] + cursor[_HEAPED] + cursor[_ROW_END] > cursor[_PURGE_FROM]:
        _start_afresh(calendar, records)
    while True:
        at = np.uint64(cursor[_NEXT])
        time = calendar.row.times[at] if cursor[_NEXT] < cursor[_ROW_END] else np.inf
        is_heaped = cursor[_HEAPED] > 0 and calendar.heap.times[0] < time
        time = calendar.heap.times[0] if is_heaped else time
        if time == np.inf:
            if not cursor[_PILED]:
                return np.inf, -1
            _fill_row(calendar)
            continue
        ticket = calendar.heap.nodes[0] if is_heaped else calendar.row.nodes[at]
        counts = _counts(records, ticket)
        if counts and time > limit:
            return time, -1
        if is_heaped:
            pop(calendar.heap, cursor[_HEAPED])
            cursor[_HEAPED] -= 1
        else:
            cursor[_NEXT] += 1
        if counts:
            return time, signed(np.uint32(ticket))
