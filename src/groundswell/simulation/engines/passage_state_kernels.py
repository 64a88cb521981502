"""What a run of first passage keeps about its nodes, and how one of them changes."""

from typing import Any, NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Flags, Floats, Ints
from groundswell.runtime.calendar_kernels import Calendar, book
from groundswell.runtime.draw_kernels import pick, uniform
from groundswell.runtime.kernel import inline
from groundswell.simulation.engines.agenda_kernels import Agenda, Windows
from groundswell.simulation.engines.scale_kernels import Scales
from groundswell.simulation.engines.tie_kernels import Ties
from groundswell.simulation.engines.wait_kernels import OWN_PHASE, SPARE_DRAW, Courses, phased, stay
from groundswell.simulation.trace import Trace

_FIELDS = {
    "leaves": "f8",  # when it would change, left alone
    "since": "f8",
    "stamp": "u4",  # of its booking
    "source": "i4",  # whose contact is due, or -1
    "infector": "i4",
    "turn": "u4",  # how often it has changed
}
_RECORD = np.dtype(list(_FIELDS.items()), align=True)
# The bits of `Work.marks`
IS_TOUCHED = 1
WAS_ACTIVE = 2
# Positions in `Work.cursor`
TOUCHED, TASKS, CHANGES, N_CURSORS = range(4)


class Work(NamedTuple):
    states: Ints  # by node, as are the next two; zeros between runs
    marks: Ints
    records: Any  # set only for those that are touched, as are the next three
    due: Floats  # when each next changes
    source_states: Ints
    own_next: Ints
    touched: Ints
    calendar: Calendar
    tasks: Ints  # nodes whose contacts must be drawn: those out, or as ~node those in
    found: Ints  # arcs or nodes
    budgets: Floats  # of those arcs
    counts: Ints  # by state
    cursor: Ints
    log: Trace


class Varying(NamedTuple):
    """All that makes rates change with time, and the interventions."""

    ties: Ties
    scales: Scales
    rates: Floats  # by the contact's state, the state and the layer
    most: float  # a bound on the factors of the scales
    tries_once: bool  # as in a cascade
    is_steady: bool  # whether it is in continuous time, with one tie an arc and no infectiousness
    ages: Floats  # since infection, or empty
    infectiousness: Floats  # added up to each of those
    infected_at_start: Floats
    agenda: Agenda
    # Each run's own
    infected: Floats  # by node: when
    windows: Windows
    cursors: Ints
    limits: Floats
    idle_since: Ints  # by move: the number of changes when it last found nobody
    is_idle: Flags


def new_records(n: int) -> Any:
    """None of them lies across two lines of the cache."""
    size = _RECORD.itemsize
    room = np.empty((n + 1) * size, np.uint8)
    first = -room.ctypes.data % size
    return room[first : first + n * size].view(_RECORD)


@inline
def record_of(work: Work, node: int) -> Any:
    record = work.records[node]
    if not work.marks[node] & IS_TOUCHED:
        work.marks[node] |= IS_TOUCHED
        work.touched[np.uint64(work.cursor[TOUCHED])] = node
        work.cursor[TOUCHED] += 1
        work.due[node] = record.leaves = np.inf
        record.since = -np.inf
        record.source = record.infector = -1
        record.turn = 0
    return record


@inline
def add_task(work: Work, task: int) -> None:
    work.tasks[np.uint64(work.cursor[TASKS])] = task
    work.cursor[TASKS] += 1


@inline
def left_alone(work: Work, node: int) -> None:
    """Drop the contact that was due."""
    record = work.records[node]
    work.due[node] = record.leaves
    record.source = -1
    book(work.calendar, record, node, record.leaves)


@inline
def plan_stay(courses: Courses, work: Work, node: int, key: Bits, now: float) -> None:
    record = work.records[node]
    state = work.states[node]
    length, after = stay(courses, key, state, now - record.since)
    record.leaves = phased(courses, now + length, OWN_PHASE, key, SPARE_DRAW)
    work.own_next[node] = after
    left_alone(work, node)
    if courses.fastest[state]:
        add_task(work, node)


@inline
def force(work: Work, nodes: Ints, after: int, time: float) -> None:
    for node in nodes:
        record = record_of(work, node)
        record.source = -1
        work.due[node] = time
        work.own_next[node] = after
        book(work.calendar, record, node, time)


@inline
def outcome(courses: Courses, work: Work, node: int, key: Bits) -> tuple[int, int]:
    """The state and the parent of the change that is due. Who infected a node is told again when
    it turns active."""
    record = work.records[node]
    before = work.states[node]
    parent = int(record.source)
    after = int(work.own_next[node])
    if parent >= 0:
        source_state = work.source_states[node]
        after = int(courses.only_contact[source_state, before])
        if after < 0:
            after = pick(courses.contact[source_state, before], uniform(key, -1))
        record.infector = parent if courses.is_active[source_state] else -1
    if courses.is_active[after] and not courses.is_active[before]:
        parent = int(record.infector)
    if after == 0:
        record.infector = -1
    return after, parent
