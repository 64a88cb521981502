"""When an epidemic reaches each node, with the cases only roughly in order of time.

A wave is the earliest part of the offers that wait, and is taken all at once. The few of its nodes
that later get a still earlier offer are taken again, and what they did before no longer counts. The
draws belong to the nodes and the arcs, so the run is the one that `passage_kernels` would give.
"""

from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import first_after
from groundswell.runtime.arrays import Bits, Floats, Ints, signed
from groundswell.runtime.draw_kernels import draw
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.lane_kernels import LANES
from groundswell.runtime.queue_kernels import Queue, split_pile
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.engines.base import Tally
from groundswell.simulation.engines.batch_kernels import (
    BATCH,
    Batch,
    Stays,
    aim_batch,
    begin,
    can_act,
    draw_stays,
    enlist,
    new_batch,
    new_stays,
)
from groundswell.simulation.engines.contact_kernels import Contacts
from groundswell.simulation.engines.offer_kernels import (
    INACTIVE,
    Arrivals,
    find_offers,
    make_offers,
    new_arrivals,
)
from groundswell.simulation.engines.reach_kernels import CROWD, WAS_ACTIVE, add_up
from groundswell.simulation.engines.start_kernels import Start
from groundswell.simulation.engines.wait_kernels import (
    LAST_PHASE,
    NEARLY,
    OWN_PHASE,
    SPARE_DRAW,
    Courses,
    clock_of,
    phased,
)
from groundswell.simulation.trace import Trace

# A run is given up if it takes so many more nodes again than for the first time, or piles up more
# offers than this. That keeps the worst case near the time of `passage_kernels`.
_GRACE = 256
_PILED_A_NODE = 16
_INSTANT = 1e-300  # so that a change at 0 is counted at 0
# Positions in `Waves.cursor`
_LISTED, _PILED, LOGGED, _CREDIT, _N_CURSORS = range(5)


class Waves(NamedTuple):
    """Every run leaves it ready for the next."""

    stays: Stays
    begins: Floats  # by stay
    batch: Batch
    ends: Floats  # by row of the batch
    arrivals: Arrivals
    log: Trace  # each node's changes are in order, and their times tell the order within a round
    logged_from: Ints  # by node: the first row of the log that still counts
    cursor: Ints


def new_waves(offsets: Ints, n_states: int, caught: int) -> Waves:
    """Pages that are never touched cost nothing, so all this is only as large as a run gets."""
    n = len(offsets) - 1
    in_a_batch = min(BATCH * int(np.diff(offsets).max(initial=0)), int(offsets[-1]))
    most_found = max(in_a_batch, n) + LANES
    most_piled = most_found + _PILED_A_NODE * n
    # Each node is taken once, as many again, and then the wave that uses up the credit.
    most_changes = (2 * n + _GRACE) * n_states + n + 1
    most_stays = most_changes + most_piled
    return Waves(
        stays=new_stays(n, most_stays, most_found, caught),
        begins=np.empty(most_stays),
        batch=new_batch(),
        ends=np.empty(BATCH),
        arrivals=new_arrivals(n, most_piled, most_found),
        log=Trace.with_room(most_changes),
        logged_from=np.empty(n, np.uint32),
        cursor=np.zeros(_N_CURSORS, np.int64),
    )


@inline
def _note(log: Trace, row: int, node: int, time: float, before: int, after: int) -> None:
    log.node[np.uint64(row)] = node
    log.time[np.uint64(row)] = time
    log.before[np.uint64(row)] = before
    log.after[np.uint64(row)] = after


@inline
def _begin(net: Contacts, courses: Courses, start: Start, work: Waves, run: Bits) -> None:
    cursor = work.cursor
    cursor[_LISTED] = begin(net, start, work.stays, run)
    cursor[_PILED] = cursor[LOGGED] = 0
    cursor[_CREDIT] = _GRACE
    for at, node in enumerate(work.stays.nodes[: cursor[_LISTED]]):
        is_drawn = at >= len(start.nodes)
        work.begins[at] = 0.0
        work.arrivals.times[node] = LAST_PHASE * courses.in_rounds
        work.arrivals.sources[node] = -1 if is_drawn else start.infectors[at]
        work.logged_from[node] = 0
        _note(work.log, cursor[LOGGED], node, 0.0, 0, start.seed_state)
        cursor[LOGGED] += is_drawn


@inline
def _take_wave(courses: Courses, work: Waves) -> None:
    stays = work.stays
    cursor = work.cursor
    first = cursor[_LISTED]
    nodes = stays.nodes[first:]
    times = work.begins[first:]
    taken = split_pile(work.arrivals.pile, cursor[_PILED], first, Queue(times, nodes))
    cursor[_PILED] -= taken
    count = 0
    for at, node in enumerate(nodes[:taken]):
        time = times[at]
        nodes[np.uint64(count)] = node
        times[np.uint64(count)] = time
        count += time == clock_of(courses, work.arrivals.times[node])
    logged = work.cursor[LOGGED]
    again = 0
    for at, node in enumerate(nodes[:count]):
        again += stays.status[node] > 0
        stays.status[node] = stays.caught
        work.logged_from[node] = logged + at
        enlist(stays, first + at, node, stays.caught, 1)
        _note(work.log, logged + at, node, times[at], 0, stays.caught)
    work.cursor[_LISTED] += count
    work.cursor[LOGGED] += count
    work.cursor[_CREDIT] += count - 2 * again


@inline
def _end_stays(courses: Courses, until: float, work: Waves, rows: range) -> None:
    """Log their ends, list the stays that follow, and fill in the pressures."""
    stays = work.stays
    batch = work.batch
    listed = work.cursor[_LISTED]
    logged = work.cursor[LOGGED]
    for row in range(len(rows)):
        at = np.uint64(rows.start + row)
        node = stays.nodes[at]
        state = stays.states[at]
        end = work.begins[at] + batch.lengths[row]
        rate = courses.fastest[state]
        length = min(batch.lengths[row], until - work.begins[at])
        batch.pressures[row] = rate * length if rate else 0.0
        work.ends[row] = min(end, until)
        if end <= until and end < np.inf:
            after = batch.afters[row]
            time = phased(courses, end, OWN_PHASE, batch.keys[row], SPARE_DRAW)
            _note(work.log, logged, node, time, state, after)
            logged += 1
            enlist(stays, listed, node, after, stays.turns[at] + 1)
            work.begins[np.uint64(listed)] = end
            listed += can_act(courses, after)
    work.cursor[_LISTED] = listed
    work.cursor[LOGGED] = logged


@inline
def _spread(net: Contacts, courses: Courses, start: Start, work: Waves, run: Bits) -> bool:
    """Says whether the run came to its end."""
    stays = work.stays
    batch = work.batch
    arrivals = work.arrivals
    cursor = work.cursor
    _begin(net, courses, start, work, run)
    taken = 0
    n_batches = 0
    while taken < cursor[_LISTED] or cursor[_PILED]:
        if taken == cursor[_LISTED]:
            _take_wave(courses, work)
        n_batches += 1
        check_signals_at(n_batches * BATCH - 1)
        rows = range(taken, signed(min(taken + BATCH, cursor[_LISTED])))
        taken = rows.stop
        draw_stays(net, courses, start, stays, batch, run, rows)
        _end_stays(courses, start.until, work, rows)
        aim_batch(net, stays, batch, run, rows)
        begins = work.begins[rows.start : rows.stop]
        n_found = find_offers(net, courses, stays, batch, rows, begins, arrivals)
        if cursor[_CREDIT] < 0 or cursor[_PILED] + n_found >= len(arrivals.pile.times):
            return False
        cursor[_PILED] = make_offers(
            net, courses, stays, batch, rows, begins, work.ends, arrivals, cursor[_PILED]
        )
    return True


@inline
def _settle_log(courses: Courses, work: Waves) -> None:
    """Keep the changes that count, with their parents, as `passage_state_kernels.outcome` does."""
    log = work.log
    count = 0
    for row, node in enumerate(log.node[: work.cursor[LOGGED]]):
        before = log.before[row]
        after = log.after[row]
        source = signed(work.arrivals.sources[np.uint32(node)])
        parent = -1 if before else max(source, INACTIVE - source)
        activates = courses.is_active[after] > courses.is_active[before]
        time = log.time[row] if before else work.arrivals.times[np.uint32(node)]
        _note(log, count, node, time, before, after)
        log.parent[np.uint64(count)] = max(source, -1) if activates else parent
        count += row >= work.logged_from[np.uint32(node)]
    work.cursor[LOGGED] = count


@inline
def _add_up(courses: Courses, start: Start, work: Waves, tally: Tally, row: int) -> None:
    log = work.log
    status = work.stays.status
    counts = tally.counts[row]
    for at, node in enumerate(log.node[: work.cursor[LOGGED]]):
        after = log.after[at]
        status[node] = status[node] & WAS_ACTIVE | WAS_ACTIVE * courses.is_active[after] | after
        just_before = clock_of(courses, log.time[at]) * NEARLY - _INSTANT
        cell = first_after(start.grid, 0, len(start.grid), just_before)
        if cell < len(counts):
            counts[cell, log.before[at]] -= 1
            counts[cell, after] += 1
    for cell in range(len(counts)):
        for state, at_start in enumerate(start.counts):
            counts[cell, state] += counts[cell - 1, state] if cell else at_start
    tally.sizes[row] = add_up(start, work.stays, work.cursor[_LISTED], tally)


@inline
def _clear(work: Waves) -> None:
    listed = work.stays.nodes[: work.cursor[_LISTED]]
    for node in work.arrivals.pile.nodes[: work.cursor[_PILED]]:
        work.arrivals.times[node] = np.inf
    if len(listed) * CROWD < len(work.stays.status):
        for node in listed:
            work.arrivals.times[node] = np.inf
            work.stays.status[node] = 0
        return
    for node in range(len(work.stays.status)):
        work.arrivals.times[node] = np.inf
        work.stays.status[node] = 0


@filling
def run_waves(
    net: Contacts, courses: Courses, start: Start, work: Waves, key: Bits, first: int, tally: Tally
) -> int:
    """Do the runs of `tally`, until one is given up. Gives the number that were done.

    An empty `tally.hits` asks for the log of one run alone.
    """
    for row in range(len(tally.sizes)):
        is_over = _spread(net, courses, start, work, draw(key, first + row))
        _settle_log(courses, work)
        if is_over and len(tally.hits):
            _add_up(courses, start, work, tally, row)
        _clear(work)
        if not is_over:
            return row
    return len(tally.sizes)


@filling
def put_in_order(log: Trace, order: Ints, in_rounds: bool, trace: Trace) -> None:
    for at in range(len(order)):
        row = np.uint64(order[at])
        time = np.floor(log.time[row]) if in_rounds else log.time[row]
        _note(trace, at, log.node[row], time, log.before[row], log.after[row])
        trace.parent[at] = log.parent[row]
