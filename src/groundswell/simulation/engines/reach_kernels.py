"""Whom an epidemic reaches, without a clock. The draws are those of `passage_kernels`."""

import numpy as np

from groundswell.runtime.arrays import Bits, signed
from groundswell.runtime.draw_kernels import draw
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.prefetch_kernels import prefetch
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
    find_row,
)
from groundswell.simulation.engines.contact_kernels import Contacts, budget_of
from groundswell.simulation.engines.start_kernels import Start
from groundswell.simulation.engines.wait_kernels import Courses

WAS_ACTIVE = 128  # in a node's status, beside its state
_STATE = WAS_ACTIVE - 1
CROWD = 12  # with more than one node in this many reached, a sweep beats a list


@inline
def _end_stays(courses: Courses, work: Stays, batch: Batch, rows: range, count: int) -> int:
    """Fill in the pressures, and list the stays that follow."""
    for row in range(len(rows)):
        at = np.uint64(rows.start + row)
        node = work.nodes[at]
        state = work.states[at]
        rate = courses.fastest[state]
        batch.pressures[row] = rate * batch.lengths[row] if rate else 0.0
        was_active = courses.is_active[state]
        if batch.lengths[row] < np.inf:
            state = batch.afters[row]
            was_active |= courses.is_active[state]
            enlist(work, count, node, state, work.turns[at] + 1)
            count += can_act(courses, state)
        work.status[node] = work.status[node] & WAS_ACTIVE | WAS_ACTIVE * was_active | state
    return count


@inline
def _find_arcs(net: Contacts, work: Stays, batch: Batch, rows: range) -> int:
    count = signed(0)
    for row, node in enumerate(work.nodes[rows.start : rows.stop]):
        batch.firsts[row] = count
        count = find_row(net, work, batch, row, node, count)
    batch.firsts[len(rows)] = count
    return count


@inline
def _keep_used_up(net: Contacts, work: Stays, batch: Batch, n_rows: int) -> int:
    """Of arcs with sizes, a few too many were found. Gives the number that carry a contact."""
    count = 0
    for row in range(n_rows):
        for arc in work.found[batch.firsts[row] : batch.firsts[row + 1]]:
            work.found[np.uint64(count)] = arc
            budget = budget_of(net, batch.streams[row], arc, 0)
            count += budget <= batch.pressures[row] * net.sizes[arc]
    return count


@inline
def _infect(net: Contacts, work: Stays, n_found: int, count: int) -> int:
    found = work.found[:n_found]
    for at, arc in enumerate(found):
        node = net.heads[arc]
        prefetch(work.status, node)
        found[at] = node
    first = count
    for node in found:
        status = work.status[node]
        work.nodes[np.uint64(count)] = node
        count += status == 0
        work.status[node] = status + work.caught * (status == 0)
    for at in range(np.uint64(first), np.uint64(count)):
        work.states[at] = work.caught
        work.turns[at] = 1
    return count


@inline
def add_up(start: Start, work: Stays, count: int, tally: Tally) -> int:
    """Add a run to the tally, and clear after it. Gives its size."""
    status = work.status
    for node in start.active_so_far:
        status[node] |= WAS_ACTIVE
        work.nodes[count] = node
        count += 1
    size = 0
    if count * CROWD < len(status):
        for node in work.nodes[:count]:
            size += status[node] >= WAS_ACTIVE
            tally.hits[node] += status[node] >= WAS_ACTIVE
            if len(tally.ends):
                tally.ends[status[node] & _STATE, node] += status[node] & _STATE > 0
            status[node] = 0
        return size
    for state in range(1, len(tally.ends)):
        ends = tally.ends[state]
        for node in range(len(status)):
            ends[node] += status[node] & _STATE == state
    for node in range(len(status)):
        size += status[node] >= WAS_ACTIVE
        tally.hits[node] += status[node] >= WAS_ACTIVE
        status[node] = 0
    return size


@filling
def run_reaches(
    net: Contacts,
    courses: Courses,
    start: Start,
    work: Stays,
    batch: Batch,
    key: Bits,
    first: int,
    tally: Tally,
) -> None:
    for row in range(len(tally.sizes)):
        run = draw(key, first + row)
        count = begin(net, start, work, run)
        taken = 0
        n_batches = 0
        while taken < count:
            n_batches += 1
            check_signals_at(n_batches * BATCH - 1)
            rows = range(taken, signed(min(taken + BATCH, count)))
            taken = rows.stop
            draw_stays(net, courses, start, work, batch, run, rows)
            count = _end_stays(courses, work, batch, rows, count)
            aim_batch(net, work, batch, run, rows)
            n_found = _find_arcs(net, work, batch, rows)
            if not net.is_even:
                n_found = _keep_used_up(net, work, batch, len(rows))
            count = _infect(net, work, n_found, count)
        tally.sizes[row] = add_up(start, work, count, tally)
