"""When each arc next carries a contact. A node keeps only the earliest that it is offered.

The time is a function of the arc's budget, and of when its two ends took their states. So it can be
worked out again at any moment, and two scenarios under one key differ only where they must.
"""

from typing import Any

import numpy as np

from groundswell.runtime.arrays import Bits, signed, unsigned
from groundswell.runtime.calendar_kernels import book
from groundswell.runtime.draw_kernels import place_of
from groundswell.runtime.kernel import inline
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.simulation.engines.contact_kernels import (
    Contacts,
    arc_stream,
    budget_of,
    sift,
)
from groundswell.simulation.engines.passage_state_kernels import (
    Varying,
    Work,
    record_of,
)
from groundswell.simulation.engines.scale_kernels import is_named
from groundswell.simulation.engines.steady_kernels import under_scales, within_spells
from groundswell.simulation.engines.tie_kernels import next_stretch, set_out
from groundswell.simulation.engines.wait_kernels import (
    Courses,
    along,
    clock_of,
    contact_time,
    phased,
)

_SLIVER = 1e-6  # of a round: a contact at its very beginning still belongs to it


@inline
def _infectiousness(varying: Varying, node: int, time: float) -> float:
    """Added up to `time`."""
    if not len(varying.ages):
        return time
    age = time - varying.infected[node]
    return along(varying.ages, varying.infectiousness, 0, len(varying.ages), age)


@inline
def _time_for(varying: Varying, node: int, total: float) -> float:
    """The inverse."""
    if not len(varying.ages):
        return total
    age = along(varying.infectiousness, varying.ages, 0, len(varying.ages), total)
    return float(varying.infected[node] + age)


@inline
def _walked_time(
    varying: Varying, work: Work, arc: int, tail: int, head: int, span: Any, budget: float
) -> float:
    """When the budget is used up within a span of time, or infinity."""
    time, end = span
    rates = varying.rates[work.states[tail], work.states[head]]
    ties = varying.ties
    scales = varying.scales
    if varying.is_steady and not is_named(scales, tail) and not is_named(scales, head):
        wait = budget / (rates[0] * ties.weights[arc] if len(ties.weights) else rates[0])
        if wait == np.inf:
            return np.inf
        if not len(ties.spells.timetable):
            return under_scales(scales, time, wait)
        if not len(scales.owners):
            return within_spells(ties, arc, time, end, wait)
    walk = set_out(ties, scales, varying.cursors, arc, tail, head, time)
    while time < end:
        begin, time, rate = next_stretch(ties, scales, walk, rates, time)
        if varying.tries_once and begin < time:
            end = min(end, begin + 1)
        if rate and begin < end:
            before = _infectiousness(varying, tail, begin)
            hazard = rate * (_infectiousness(varying, tail, min(time, end)) - before)
            if budget < hazard:
                found = _time_for(varying, tail, before + budget / rate)
                return min(max(found, begin + _SLIVER * ties.in_rounds), time, end)
            budget -= hazard
    return np.inf


@inline
def _pressure(
    courses: Courses, varying: Varying | None, work: Work, node: int, until: float
) -> float:
    """A bound on the hazard that a node sends along an arc of size 1, in its whole stay."""
    record = work.records[node]
    begin = max(record.since, 0.0)
    end = min(clock_of(courses, record.leaves), until)
    rate = float(courses.fastest[work.states[node]])
    if varying is None:
        return rate * (end - begin)
    rate *= varying.most
    if len(varying.ties.spells.timetable):  # the sizes then hold the time
        return np.inf if len(varying.ages) else rate
    if varying.tries_once:
        return rate
    return rate * (_infectiousness(varying, node, end) - _infectiousness(varying, node, begin))


@inline
def _offer(
    net: Contacts,
    courses: Courses,
    varying: Varying | None,
    work: Work,
    stream: Bits,
    arc: int,
    tail: int,
    head: int,
    budget: float,
    until: float,
) -> None:
    source = work.records[tail]
    target = record_of(work, head)
    since = source.since if courses.first_only else max(source.since, target.since)
    begin = max(since, 0.0)
    end = min(clock_of(courses, min(source.leaves, work.due[head])), until)
    if varying is None:
        rate = courses.catching[work.states[tail], work.states[head]]
        time = begin + budget / (rate if net.is_even else rate * net.sizes[arc])
    else:
        begin = since if varying.tries_once else begin  # its try may be over already
        time = _walked_time(varying, work, arc, tail, head, (begin, end), budget)
    time = contact_time(courses, begin, time)
    if not 0 < time <= end:
        return
    time = phased(courses, time, 0.0, stream, ~place_of(net.arc_places, arc))
    if time < work.due[head]:
        work.due[head] = time
        work.source_states[head] = work.states[tail]
        target.source = tail
        book(work.calendar, target, head, time)


@inline
def draw_contacts(
    net: Contacts,
    courses: Courses,
    varying: Varying | None,
    work: Work,
    run: Bits,
    task: int,
    until: float,
) -> None:
    """Along the arcs out of a node, or for ~node along those into it."""
    is_out = task >= 0
    node = unsigned(task if is_out else ~task)
    is_sifted = is_out and courses.first_only
    if is_sifted:
        pressure = _pressure(courses, varying, work, node, until)
        first = 0
        stream = arc_stream(run, work.records[node].turn)
        end = sift(net, stream, node, pressure, work.states, work.found, work.budgets)
        for found in work.found[:end]:
            prefetch(work.records, net.heads[found])
            prefetch(work.due, net.heads[found])
            prefetch(work.marks, net.heads[found])
            prefetch(work.source_states, net.heads[found])
    else:
        offsets = net.offsets if is_out else net.in_offsets
        first = signed(offsets[node])
        end = signed(offsets[node + np.uint32(1)])
    for at in range(first, end):
        if is_out:
            arc = unsigned(work.found[np.uint64(at)] if is_sifted else at)
            tail, head = node, net.heads[arc]
        else:
            arc = unsigned(net.in_arcs[at])
            tail, head = net.in_tails[at], node
        if not courses.catching[work.states[tail], work.states[head]]:
            continue
        stream = arc_stream(run, work.records[tail].turn)
        if is_sifted:
            budget = work.budgets[np.uint64(at)]
        else:
            budget = budget_of(net, stream, arc, signed(record_of(work, head).turn))
        _offer(net, courses, varying, work, stream, arc, tail, head, budget, until)
