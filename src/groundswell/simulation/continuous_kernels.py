"""Exact continuous-time simulation of compartment models, by composition and rejection.

Each node has one rate, and sits in the class of rates that differ from it by less than twice. A
step picks a class, then a member, then what the member does.

A contagious node acts in one of two ways. Usually it makes contacts blindly, and those that change
nothing are wasted. If it would waste more steps than it has neighbours, it pushes its rate onto them
instead, and they draw their own infection. So neither hubs nor slow recovery can swamp a run.
"""

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints
from groundswell.runtime.draw_kernels import exponential, uniform
from groundswell.runtime.kernel import inline
from groundswell.runtime.lane_kernels import prefetch
from groundswell.simulation.epidemic_state_kernels import (
    DRAWS,
    LOGGED,
    Contacts,
    Rules,
    Work,
    pick,
    record,
)

PUSH_ABOVE = 1.0  # contacts per neighbour before the node leaves its state
_CANCELLED = 1e-6  # a sum that shrinks by this much has lost digits, and is taken afresh


@inline
def _contact_rate(net: Contacts, rules: Rules, node: int, state: int) -> tuple[float, bool]:
    """The rate at which a node makes contacts, and whether it pushes that rate to its neighbours."""
    first, end = np.int64(net.offsets[node]), np.int64(net.offsets[node + np.uint32(1)])
    strength = net.running[end - 1] if len(net.running) and end > first else float(end - first)
    rate = rules.reach[state] * strength
    return rate, rate > PUSH_ABOVE * rules.leave[state] * (end - first)


@inline
def _pushed_rate(rules: Rules, work: Work, node: int, state: int) -> float:
    rate = 0.0
    for column, pusher in enumerate(rules.pushers):
        rate += rules.total[pusher, state] * work.pressure[node, column]
    return rate


@inline
def _reclass(rules: Rules, work: Work, node: int, rate: float) -> None:
    bounds, old = rules.bounds, work.classes[node]
    doublings = (np.float64(rate / bounds[1]).view(np.int64) - 1 >> 52) - 1022
    new = np.uint8(min(max(doublings, 0) + 1, len(bounds) - 1) if rate > 0 else 0)
    if new == old:
        return
    if old:
        work.sizes[old] -= 1
        moved = work.members[old, np.uint64(work.sizes[old])]
        work.members[old, work.places[node]], work.places[moved] = moved, work.places[node]
    if new:
        work.members[new, np.uint64(work.sizes[new])], work.places[node] = node, work.sizes[new]
        work.sizes[new] += 1
    work.classes[node] = new
    work.clock[1] += bounds[new] - bounds[old]
    if work.clock[1] < bounds[old] * _CANCELLED:
        work.clock[1] = 0
        for at in range(len(bounds)):
            work.clock[1] += bounds[at] * work.sizes[at]


@inline
def _own_rate(net: Contacts, rules: Rules, node: int, state: int) -> float:
    rate, pushes = _contact_rate(net, rules, node, state)
    return float(rules.leave[state] + (0 if pushes else rate))


@inline
def _pushing_neighbour(
    net: Contacts, rules: Rules, work: Work, node: int, pusher: int, drawn: float
) -> tuple[int, float]:
    """The neighbour in whose share of the pressure `drawn` falls, and the weight passed on the way."""
    found, passed = -1, 0.0
    for arc in range(net.in_offsets[node], net.in_offsets[node + np.uint32(1)]):
        other, weighted = net.in_tails[arc], len(net.in_weights) > 0
        if work.states[other] == pusher and (
            not weighted or _contact_rate(net, rules, other, pusher)[1]
        ):
            found = np.int64(other)
            passed += net.in_weights[arc] if weighted else 1.0
            if passed > drawn:
                break
    return found, passed


@inline
def _push(net: Contacts, rules: Rules, work: Work, node: int, pusher: int, sign: float) -> None:
    column = 0
    while rules.pushers[column] != pusher:
        column += 1
    for arc in range(net.offsets[node], net.offsets[node + np.uint32(1)]):
        other = net.heads[arc]
        state = work.states[other]
        if not rules.ever[pusher, state]:
            continue
        before = work.pressure[other, column]
        after = before + sign * (net.weights[arc] if len(net.weights) else 1.0)
        if after and after < before * _CANCELLED:
            after = _pushing_neighbour(net, rules, work, other, pusher, np.inf)[1]
        work.pressure[other, column] = after
        if rules.total[pusher, state]:
            rate = _own_rate(net, rules, other, state) + _pushed_rate(rules, work, other, state)
            _reclass(rules, work, other, rate)


@inline
def change(net: Contacts, rules: Rules, work: Work, node: int, before: int, after: int) -> None:
    """`before` is negative at the start of a run."""
    work.states[node] = after
    rate = _own_rate(net, rules, node, after) + _pushed_rate(rules, work, node, after)
    _reclass(rules, work, node, rate)
    prefetch(net.heads, net.offsets[node])
    for turn in range(2 if len(rules.pushers) else 0):
        state = after if turn else before
        if state >= 0 and _contact_rate(net, rules, node, state)[1]:
            _push(net, rules, work, node, state, 2.0 * turn - 1)


@inline
def _weighted_arc(running: Floats, low: int, high: int, drawn: float) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if running[middle] > drawn else (middle + 1, high)
    return low


@inline
def advance(
    net: Contacts,
    rules: Rules,
    work: Work,
    log: Ints,
    times: Floats,
    stream: Bits,
    until: float,
    most: int,
) -> bool:
    """Go on until `most` changes are logged. Says whether the run is over."""
    bounds, sizes, draws = rules.bounds, work.sizes, work.cursor[DRAWS]
    while work.cursor[LOGGED] < most:
        draws += 4
        total = work.clock[1]
        work.clock[0] += exponential(stream, draws) / total
        if total == 0 or work.clock[0] > until:
            return True
        drawn, at = uniform(stream, draws + 1) * total, np.uint64(1)
        while drawn >= bounds[at] * sizes[at] and at + np.uint64(1) < len(bounds):
            drawn -= bounds[at] * sizes[at]
            at += np.uint64(1)
        place = np.int64(drawn / bounds[at])
        if place >= sizes[at]:  # by rounding
            continue
        node, drawn = work.members[at, np.uint64(place)], uniform(stream, draws + 2) * bounds[at]
        state, fine = work.states[node], uniform(stream, draws + 3)
        rate, pushes = _contact_rate(net, rules, node, state)
        if drawn < rules.leave[state]:
            parent, after = -1, pick(rules.own[state], drawn)
        elif not pushes and drawn < rules.leave[state] + rate:
            first, end = np.int64(net.offsets[node]), np.int64(net.offsets[node + np.uint32(1)])
            if len(net.running):
                arc = _weighted_arc(net.running, first, end - 1, fine * net.running[end - 1])
            else:
                arc = first + np.int64(fine * (end - first))
            parent, node = np.int64(node), net.heads[np.uint64(arc)]
            drawn = (drawn - rules.leave[state]) / rate * rules.reach[state]
            if drawn >= rules.total[state, work.states[node]]:
                continue
            after = pick(rules.contact[state, work.states[node]], drawn)
        else:
            drawn -= _own_rate(net, rules, node, state)
            parent = after = -1
            for column, pusher in enumerate(rules.pushers):
                pressure = work.pressure[node, column]
                if 0 <= drawn < rules.total[pusher, state] * pressure:
                    parent = _pushing_neighbour(net, rules, work, node, pusher, fine * pressure)[0]
                    after = pick(rules.contact[pusher, state], drawn / pressure)
                    if parent < 0:  # only rounding was left of this pressure
                        work.pressure[node, column] = 0
                drawn -= rules.total[pusher, state] * pressure
            if after < 0:
                continue
            after = after if parent >= 0 else np.int64(state)
        before = np.int64(work.states[node])
        if after != before:
            record(rules, work, log, times, node, after, parent)
        change(net, rules, work, node, before, after)
    work.cursor[DRAWS] = draws
    return False
