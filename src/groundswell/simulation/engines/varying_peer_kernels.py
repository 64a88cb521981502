"""The peer term of `Adoption` where edges come and go, or scales are in force."""

from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import Degrees, degree_at
from groundswell.models.course_kernels import Course, age_at, integral
from groundswell.models.response_kernels import Rule, needed
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.queue_kernels import SPARE, Queue, pop, push
from groundswell.simulation.engines.scale_kernels import Scales
from groundswell.simulation.engines.tie_kernels import Ties, next_stretch, set_out


class Neighbours(NamedTuple):
    ties: Ties
    scales: Scales
    rates: Floats  # by layer
    rule: Rule
    degrees: Degrees  # on the clock of the ties' spells
    in_offsets: Ints
    in_tails: Ints
    in_arcs: Ints
    most_stretches: int  # along all the arcs into one node


class Outcome(NamedTuple):
    time: float  # when the budget is used up, or infinity
    left: float  # of the budget
    parent: int


@inline
def _degree(neighbours: Neighbours, node: int, time: float) -> tuple[int, float]:
    """With the time at which it next changes."""
    origin = neighbours.ties.origin
    degree, change = degree_at(neighbours.degrees, node, origin + time)
    while change - origin <= time:  # by rounding
        degree, change = degree_at(neighbours.degrees, node, change)
    return max(degree, 1), change - origin


@inline
def _spend(
    course: Course, origin: float, begin: float, end: float, rate: float, budget: float
) -> tuple[float, float]:
    """When a term that began at `origin` uses up the budget between two times, and what is left."""
    hazard = rate * integral(course, begin - origin, end - origin) if rate else 0.0
    if budget >= hazard:
        return np.inf, budget - hazard
    return min(max(origin + age_at(course, begin - origin, budget / rate), begin), end), 0.0


@inline
def _along_arc(
    neighbours: Neighbours,
    course: Course,
    arc: tuple[int, int, int],
    since: float,
    span: tuple[float, float],
    budget: float,
    cursors: Ints,
) -> Outcome:
    """Where each exposure counts by itself. `arc` is its position, its tail and its head."""
    position, tail, head = arc
    time, end = span
    end = min(end, since + course.oldest)
    walk = set_out(neighbours.ties, neighbours.scales, cursors, position, tail, head, time)
    while time < end:
        begin, time, rate = next_stretch(
            neighbours.ties, neighbours.scales, walk, neighbours.rates, time
        )
        if begin >= end:
            break
        if neighbours.rule.is_fractional:
            degree, change = _degree(neighbours, head, begin)
            time = min(time, change)
            rate /= degree
        found, budget = _spend(course, since, begin, min(time, end), rate, budget)
        if found < np.inf:
            return Outcome(found, budget, tail)
    return Outcome(np.inf, budget, -1)


class Room(NamedTuple):
    """For the stretches along the arcs into one node."""

    queue: Queue  # of their beginnings, and as ~stretch their ends
    rates: Floats
    tails: Ints
    cursors: Ints
    since: Floats  # by node: when it turned active


@kernel
def room_for(neighbours: Neighbours) -> Room:
    most = neighbours.most_stretches if needed(neighbours.rule, 1) else 0
    queue = Queue(np.empty(2 * most + SPARE), np.empty(2 * most + SPARE, np.int32))
    cursors = np.empty(2 * len(neighbours.rates) + 1, np.int64)
    since = np.full(len(neighbours.in_offsets) - 1, np.inf)
    return Room(queue, np.empty(most), np.empty(most, np.int32), cursors, since)


@inline
def _queue_stretches(neighbours: Neighbours, node: int, end: float, room: Room) -> int:
    count = 0
    for at in range(neighbours.in_offsets[node], neighbours.in_offsets[node + 1]):
        tail = neighbours.in_tails[at]
        time = room.since[tail]
        if time >= end:
            continue
        arc = neighbours.in_arcs[at]
        walk = set_out(neighbours.ties, neighbours.scales, room.cursors, arc, tail, node, time)
        while time < end:
            begin, time, rate = next_stretch(
                neighbours.ties, neighbours.scales, walk, neighbours.rates, time
            )
            if rate and begin < min(time, end):
                room.rates[count] = rate
                room.tails[count] = tail
                push(room.queue, 2 * count, begin, count)
                push(room.queue, 2 * count + 1, time, ~count)
                count += 1
    return 2 * count


@inline
def _once_tipped(
    neighbours: Neighbours,
    course: Course,
    node: int,
    span: tuple[float, float],
    budget: float,
    room: Room,
) -> Outcome:
    """Where it takes enough active neighbours.

    An edge that is scaled to 0 does not count, and the rate is the mean along those that do.
    """
    begin, end = span
    waiting = _queue_stretches(neighbours, node, end, room)
    level = 0
    total = 0.0
    tipped = np.inf
    latest = parent = -1
    time = room.queue.times[0] if waiting else np.inf
    while time < end:
        while waiting and room.queue.times[0] <= time:
            stretch = pop(room.queue, waiting)[1]
            waiting -= 1
            level += 1 if stretch >= 0 else -1
            total += room.rates[stretch] if stretch >= 0 else -room.rates[~stretch]
            latest = room.tails[stretch] if stretch >= 0 else latest
        degree, change = _degree(neighbours, node, time)
        change = min(change, room.queue.times[0], end) if waiting else end
        if level < needed(neighbours.rule, degree):
            tipped = np.inf
        else:
            parent = latest if tipped == np.inf else parent
            tipped = min(tipped, time)
            found, budget = _spend(course, tipped, max(time, begin), change, total / level, budget)
            if found < np.inf:
                return Outcome(found, budget, parent)
        time = change
    return Outcome(np.inf, budget, -1)


@kernel
def peer_outcome(
    neighbours: Neighbours,
    course: Course,
    arc: tuple[int, int, int],
    span: tuple[float, float],
    budget: float,
    room: Room,
) -> Outcome:
    """Of the exposure along an arc, or of all that its head has if it must be tipped."""
    _, tail, head = arc
    if needed(neighbours.rule, 1):
        return _once_tipped(neighbours, course, head, span, budget, room)
    since = room.since[tail]
    begin, end = span
    return _along_arc(
        neighbours, course, arc, since, (max(begin, since), end), budget, room.cursors
    )
