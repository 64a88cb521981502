"""Exposure on a dated network, where a neighbour counts only while the edge holds."""

from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import Degrees, Spells, degree_at, spells_after
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import kernel


class Stretches(NamedTuple):
    """Each record's time from its first exposure on, cut wherever its level or degree changes."""

    starts: Ints  # where each record's stretches start
    begin: Floats
    level: Ints  # the number of active neighbours
    degree: Ints


@kernel
def cut_to_spells(
    spells: Spells, starts: Ints, exposed: Floats, via: Ints, stops: Floats, room: int
) -> tuple[Ints, Floats, Floats, Floats]:
    """Each exposure once for every spell of its arc that lies after it, up to the record's stop.

    Gives the new starts, and by exposure its event's time, when it opens and when it closes. What
    does not fit in `room` is only counted.
    """
    new_starts = np.zeros_like(starts)
    events = np.empty(room)
    opens = np.empty(room)
    closes = np.empty(room)
    count = 0
    for record, stop in enumerate(stops):
        for at in range(starts[record], starts[record + 1]):
            just_after = np.nextafter(exposed[at], np.inf)
            spell, end = spells_after(spells, via[at], just_after)
            while spell < end and spells.since[spell] <= stop:
                if count < room:
                    events[count] = exposed[at]
                    opens[count] = max(just_after, spells.since[spell])
                    closes[count] = spells.until[spell]
                count += 1
                spell += 1
        new_starts[record + 1] = count
    return new_starts, events, opens, closes


@kernel
def find_stretches(
    starts: Ints,
    opens: Floats,
    closes: Floats,
    nodes: Ints,
    stops: Floats,
    degrees: Degrees,
    room: int,
) -> Stretches:
    """`opens` and `closes` each ascend within a record. What does not fit is only counted."""
    new_starts = np.zeros_like(starts)
    found = Stretches(
        new_starts, np.empty(room), np.empty(room, np.int32), np.empty(room, np.int32)
    )
    count = 0
    for record, stop in enumerate(stops):
        opened = closed = starts[record]
        end = starts[record + 1]
        time = opens[opened] if opened < end else np.inf
        while time <= stop and time < np.inf:
            while opened < end and opens[opened] <= time:
                opened += 1
            while closed < end and closes[closed] <= time:
                closed += 1
            degree, change = degree_at(degrees, nodes[record], time)
            if count < room:
                found.begin[count] = time
                found.level[count] = opened - closed
                found.degree[count] = degree
            count += 1
            time = min(change, closes[closed]) if opened > closed else np.inf
            time = min(time, opens[opened]) if opened < end else time
        new_starts[record + 1] = count
    return found


@kernel
def count_stretch_levels(stretches: Stretches, rows: Ints, start: float, size: int) -> Ints:
    """How many records held each level, from `start` on. Their level 0 is at `rows`, or -1."""
    held = np.zeros(size, np.int64)
    last_holder = np.full(size, -1, np.int64)
    for record, row in enumerate(rows):
        first = stretches.starts[record]
        end = stretches.starts[record + 1]
        for at in range(first - 1 if row >= 0 else end, end):
            cell = row + (stretches.level[at] if at >= first else 0)
            if last_holder[cell] != record and (at + 1 == end or stretches.begin[at + 1] > start):
                last_holder[cell] = record
                held[cell] += 1
    return held
