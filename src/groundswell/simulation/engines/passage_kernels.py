"""First passage: a node that takes a state draws its stay, and offers a time to each contact.

Changes are made in order of time, so the stays may have any law, and anything may intervene.
"""

import numpy as np

from groundswell.runtime.arrays import Bits, signed, unsigned
from groundswell.runtime.calendar_kernels import clear, coming, take
from groundswell.runtime.draw_kernels import draw, place_of
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.engines.agenda_kernels import choose_moved, next_due, pull_triggers
from groundswell.simulation.engines.base import Tally
from groundswell.simulation.engines.contact_kernels import Contacts
from groundswell.simulation.engines.passage_state_kernels import (
    CHANGES,
    TASKS,
    TOUCHED,
    WAS_ACTIVE,
    Varying,
    Work,
    add_task,
    force,
    left_alone,
    outcome,
    plan_stay,
    record_of,
)
from groundswell.simulation.engines.proposal_kernels import draw_contacts
from groundswell.simulation.engines.scale_kernels import tabulate
from groundswell.simulation.engines.start_kernels import Start, draw_seeds
from groundswell.simulation.engines.wait_kernels import (
    LAST_PHASE,
    NEARLY,
    Courses,
    clock_of,
    stay_key,
)

_NODES_AHEAD = 14
_ARCS_AHEAD = 6


@inline
def _last_in_turn(courses: Courses, time: float) -> float:
    return time + LAST_PHASE * courses.in_rounds


@inline
def _begin(net: Contacts, courses: Courses, start: Start, work: Work, run: Bits) -> None:
    clear(work.calendar)
    work.cursor[TOUCHED] = work.cursor[TASKS] = work.cursor[CHANGES] = 0
    for state, count in enumerate(start.counts):
        work.counts[state] = count
    for node in start.active_so_far:
        record_of(work, node)
        work.marks[node] |= WAS_ACTIVE
    for at, node in enumerate(start.nodes):
        record = record_of(work, node)
        record.since = start.since[at]
        record.infector = start.infectors[at]
        work.states[node] = start.states[at]
        plan_stay(courses, work, node, stay_key(run, 0, place_of(net.node_places, node)), 0.0)
    seeds = work.found[: start.n_drawn]
    draw_seeds(net.node_places, start.n_places, run, work.states, seeds)
    force(work, seeds, start.seed_state, _last_in_turn(courses, 0.0))


@inline
def _reset(varying: Varying, start: Start) -> None:
    planned = varying.agenda.planned
    windows = varying.windows
    was_pulled = False
    for at in range(len(planned.begins)):
        was_pulled |= (
            windows.begins[at] != planned.begins[at] or windows.ends[at] != planned.ends[at]
        )
        windows.begins[at] = planned.begins[at]
        windows.ends[at] = planned.ends[at]
        windows.done[at] = planned.done[at]
    if was_pulled:
        tabulate(varying.scales, windows.begins, windows.ends)
    for move in range(len(varying.idle_since)):
        varying.idle_since[move] = -1
    for at, time in enumerate(varying.infected_at_start):
        varying.infected[start.nodes[at]] = time


@inline
def _intervene(
    courses: Courses,
    varying: Varying,
    work: Work,
    run: Bits,
    now: float,
    until: float,
    is_still: bool,
) -> float:
    """Do one thing that is due. Gives the time at which to ask again."""
    agenda = varying.agenda
    windows = varying.windows
    if pull_triggers(agenda, windows, work.counts, now, varying.limits):
        tabulate(varying.scales, windows.begins, windows.ends)
        for node in work.touched[: work.cursor[TOUCHED]]:
            if work.records[node].source >= 0:
                left_alone(work, node)
            if courses.fastest[work.states[node]]:
                add_task(work, node)
        return now
    for move, changes in enumerate(varying.idle_since):
        varying.is_idle[move] = changes == work.cursor[CHANGES]
    time, move, all_idle = next_due(agenda, windows, now, varying.is_idle)
    if is_still and all_idle:
        return np.inf
    if move < 0 or time * NEARLY > now:
        return time
    count, is_idle = choose_moved(agenda, windows, move, run, work.states, work.counts, work.found)
    varying.idle_since[move] = work.cursor[CHANGES] if is_idle else -1
    after = agenda.moves.after[move]
    force(work, work.found[:count], after, _last_in_turn(courses, min(now, until)))
    return now


@inline
def _take_back_offers(net: Contacts, courses: Courses, work: Work, node: int, now: float) -> None:
    """Of a node whose stay was cut short. In rounds, those of the present one stand."""
    for other in net.heads[net.offsets[node] : net.offsets[node + np.uint32(1)]]:
        is_offered = work.marks[other] and work.records[other].source == node
        if is_offered and clock_of(courses, work.due[other]) > now:
            left_alone(work, other)
            add_task(work, ~signed(other))


@inline
def _change(
    net: Contacts, courses: Courses, work: Work, run: Bits, node: int, now: float
) -> tuple[int, int]:
    """Make the change that is due, and log it if there is room. Gives the two states."""
    record = work.records[node]
    before = work.states[node]
    record.turn += 1
    key = stay_key(run, record.turn, place_of(net.node_places, node))
    after, parent = outcome(courses, work, node, key)
    if clock_of(courses, record.leaves) > now and courses.fastest[before]:
        _take_back_offers(net, courses, work, node, now)
    work.states[node] = after
    work.marks[node] |= WAS_ACTIVE * courses.is_active[after]
    work.counts[before] -= 1
    work.counts[after] += 1
    record.since = now
    plan_stay(courses, work, node, key, now)
    if courses.can_catch[after]:
        add_task(work, ~signed(node))
    row = np.uint64(work.cursor[CHANGES])
    work.cursor[CHANGES] += 1
    if row < len(work.log.node):
        work.log.node[row] = node
        work.log.time[row] = now
        work.log.before[row] = before
        work.log.after[row] = after
        work.log.parent[row] = parent
    return before, after


@inline
def _fetch_ahead(net: Contacts, work: Work) -> None:
    """Stale bookings are skipped, so each turn fetches for two."""
    for ahead in (_NODES_AHEAD, _NODES_AHEAD + 1):
        node = coming(work.calendar, ahead)
        prefetch(work.records, node)
        prefetch(net.offsets, node)
        prefetch(work.due, node)
        prefetch(work.states, node)
        prefetch(work.marks, node)
        prefetch(work.own_next, node)
        prefetch(work.source_states, node)
    node = coming(work.calendar, _ARCS_AHEAD)
    prefetch(net.heads, net.offsets[node])
    prefetch(net.heads, net.offsets[node + np.uint32(1)])


@inline
def _count_up_to(start: Start, work: Work, tally: Tally, row: int, cell: int, now: float) -> int:
    """Fill in the times of the grid that lie before `now`."""
    while cell < len(start.grid) and start.grid[cell] < now * NEARLY:
        for state, count in enumerate(work.counts):
            tally.counts[row, cell, state] = count
        cell += 1
    return cell


@inline
def _add_up(work: Work, tally: Tally, row: int) -> None:
    """Add a run to the tally, and clear after it."""
    for node in work.touched[: work.cursor[TOUCHED]]:
        was_active = work.marks[node] & WAS_ACTIVE > 0
        tally.sizes[row] += was_active
        tally.hits[node] += was_active
        if len(tally.ends):
            tally.ends[work.states[node], node] += 1
        work.states[node] = work.marks[node] = 0


@filling
def run_passages(
    net: Contacts,
    courses: Courses,
    varying: Varying | None,
    start: Start,
    work: Work,
    key: Bits,
    first: int,
    tally: Tally,
) -> None:
    """Do the runs of `tally`. An empty `tally.hits` asks for the log of one run alone, which stops
    as soon as that has overflowed."""
    last = _last_in_turn(courses, start.until)
    most = np.inf if len(tally.hits) else len(work.log.node)
    for row in range(len(tally.sizes)):
        run = draw(key, first + row)
        _begin(net, courses, start, work, run)
        alarm = np.inf
        if varying is not None:
            _reset(varying, start)
            alarm = 0.0 if len(varying.windows.begins) else np.inf
        cell = 0
        while work.cursor[CHANGES] <= most:
            while work.cursor[TASKS]:
                work.cursor[TASKS] -= 1
                task = work.tasks[np.uint64(work.cursor[TASKS])]
                draw_contacts(net, courses, varying, work, run, task, start.until)
            limit = min(_last_in_turn(courses, alarm), last)
            _fetch_ahead(net, work)
            time, taken = take(work.calendar, limit, work.records)
            if taken < 0:
                if varying is not None and alarm < np.inf and alarm * NEARLY <= start.until:
                    is_still = time == np.inf
                    alarm = _intervene(courses, varying, work, run, alarm, start.until, is_still)
                    continue
                break
            check_signals_at(work.cursor[CHANGES])
            node = unsigned(taken)
            now = clock_of(courses, time)
            cell = _count_up_to(start, work, tally, row, cell, now)
            before, after = _change(net, courses, work, run, node, now)
            if varying is not None:
                if not before and len(varying.infected):
                    varying.infected[node] = now
                has_risen = work.counts[after] > varying.limits[0, after]
                if has_risen or work.counts[before] < varying.limits[1, before]:
                    alarm = now
        if len(tally.hits):
            _count_up_to(start, work, tally, row, cell, np.inf)
            _add_up(work, tally, row)
