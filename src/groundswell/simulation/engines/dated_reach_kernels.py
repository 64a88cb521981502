"""Whom an epidemic reaches on a dated network. The draws are those of `passage_kernels`.

Only infections need to come in order of time: each case runs its whole course at once.
"""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints, signed, unsigned
from groundswell.runtime.draw_kernels import draw, place_of
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.queue_kernels import Queue, pop, push
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.engines.base import Tally
from groundswell.simulation.engines.batch_kernels import Stays, begin, enlist
from groundswell.simulation.engines.contact_kernels import Contacts, arc_stream, sift
from groundswell.simulation.engines.reach_kernels import WAS_ACTIVE, add_up
from groundswell.simulation.engines.start_kernels import Start
from groundswell.simulation.engines.steady_kernels import fetch_spells, within_spells
from groundswell.simulation.engines.tie_kernels import Ties
from groundswell.simulation.engines.wait_kernels import Courses, stay, stay_key


class Offers(NamedTuple):
    due: Floats  # by node: the earliest; infinite between runs
    queue: Queue
    budgets: Floats


@inline
def _offer(
    net: Contacts,
    ties: Ties,
    offers: Offers,
    found: Ints,
    rate: float,
    span: tuple[float, float],
    waiting: int,
) -> int:
    """Gives the new length of the queue."""
    now, end = span
    for arc in found:
        fetch_spells(ties, arc)
    for at, arc in enumerate(found):
        head = net.heads[arc]
        wait = offers.budgets[at] / (rate * ties.weights[arc] if len(ties.weights) else rate)
        latest = min(end, offers.due[head])
        time = within_spells(ties, arc, now, latest, wait)
        if time < latest:
            offers.due[head] = time
            waiting = push(offers.queue, waiting, time, head)
    return waiting


@inline
def _spread(
    net: Contacts,
    courses: Courses,
    ties: Ties,
    start: Start,
    work: Stays,
    offers: Offers,
    run: Bits,
) -> int:
    """Gives the number of nodes in the list."""
    count = begin(net, start, work, run)
    taken = 0
    waiting = 0
    while taken < count or waiting:
        now = 0.0
        if taken == count:
            now, infected = pop(offers.queue, waiting)
            waiting -= 1
            if work.status[np.uint64(infected)]:  # an earlier offer has won
                continue
            work.status[np.uint64(infected)] = work.caught
            offers.due[np.uint64(infected)] = np.inf
            enlist(work, count, infected, work.caught, 1)
            count += 1
        node = unsigned(work.nodes[taken])
        state = signed(work.states[taken])
        turn = signed(work.turns[taken])
        age = -start.since[taken] if taken < len(start.since) else 0.0
        taken += 1
        check_signals_at(taken)
        was_active = False
        while True:
            was_active |= courses.is_active[state]
            key = stay_key(run, turn, place_of(net.node_places, node))
            length, after = stay(courses, key, state, age)
            rate = courses.fastest[state]
            if rate:
                stream = arc_stream(run, turn)
                n_found = sift(net, stream, node, rate, work.status, work.found, offers.budgets)
                span = (now, min(now + length, start.until))
                waiting = _offer(net, ties, offers, work.found[:n_found], rate, span, waiting)
            now += length
            if now > start.until or now == np.inf:
                break
            state = after
            turn += 1
            age = 0.0
        work.status[node] = state | WAS_ACTIVE * was_active
    return count


@filling
def run_dated_reaches(
    net: Contacts,
    courses: Courses,
    ties: Ties,
    start: Start,
    work: Stays,
    offers: Offers,
    key: Bits,
    first: int,
    tally: Tally,
) -> None:
    for row in range(len(tally.sizes)):
        count = _spread(net, courses, ties, start, work, offers, draw(key, first + row))
        tally.sizes[row] = add_up(start, work, count, tally)
