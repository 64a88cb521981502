"""Compartment models in rounds. Only nodes that can still do something are looked at."""

import math

import numpy as np

from groundswell.runtime.arrays import Bits, Ints, signed, unsigned
from groundswell.runtime.draw_kernels import draw, exponential, place_of, uniform
from groundswell.runtime.float_kernels import chance_within
from groundswell.runtime.kernel import inline
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.simulation.engines.contact_kernels import find_by_chance
from groundswell.simulation.engines.epidemic_state_kernels import (
    AFTER,
    EFFORT,
    IS_LISTED,
    LISTED,
    LOGGED,
    NODE,
    NOW,
    PATIENCE,
    Contacts,
    Log,
    Rules,
    Work,
    contact_change,
    own_change,
    record,
)

_ACTORS, _REACHED, _PROPOSERS = range(3)  # the lists in `Work.members`
# Under these chances, jumping to the next contact beats trying every arc, alone or in lanes.
_SKIP_BELOW = 0.1
_SKIP_LANES_BELOW = 0.005
_LONGEST_GAP = 1e17  # arcs, which still fit in a 64-bit integer
_ACTORS_AT_ONCE = 128  # each step is made for so many, so that its waits overlap
_LOOKS_A_CHANGE = 256  # a run in which little happens must still return to Python


@inline
def enlist(rules: Rules, work: Work, node: int) -> None:
    state = work.states[node]
    can_act = (rules.leaving[state] > 0) | (rules.fastest[state] > 0)
    is_new = can_act & (work.marks[node] & IS_LISTED == 0)
    work.marks[node] |= IS_LISTED * is_new
    work.members[_ACTORS, np.uint64(work.cursor[LISTED])] = node
    work.cursor[LISTED] += is_new


@inline
def _repeated(chance: float, weight: float) -> float:
    """The chance of at least one success in `weight` tries."""
    if weight == 1:
        return chance
    return -math.expm1(weight * math.log1p(-chance)) if weight else 0.0


@inline
def _prune(net: Contacts, rules: Rules, work: Work) -> bool:
    """Drop nodes that can never act again as they are. Says whether anything can happen now."""
    actors = work.members[_ACTORS]
    kept = 0
    looked = 0
    anyone_can_act = False
    for node in actors[: work.cursor[LISTED]]:
        state = work.states[node]
        acts_now = rules.leaving[state] > 0
        acts_later = acts_now
        if (rules.fastest[state] > 0) & (not acts_now):
            for arc in range(net.offsets[node], net.offsets[node + np.uint32(1)]):
                looked += 1
                acts_now |= rules.catching[state, work.states[net.heads[arc]]] > 0
                acts_later |= rules.can_matter[state, work.states[net.heads[arc]]]
                if acts_now:
                    break
        anyone_can_act |= acts_now
        actors[np.uint64(kept)] = node
        kept += acts_later
        work.marks[node] -= IS_LISTED * (not acts_later)
    work.cursor[LISTED] = kept
    work.cursor[PATIENCE] = kept + looked // 4
    return anyone_can_act


@inline
def _find_arcs(net: Contacts, rules: Rules, work: Work, stream: Bits, node: int, count: int) -> int:
    """Add to `work.nearby` the arcs that carry a contact at the node's highest chance, in this
    round. Gives the new count."""
    fastest = rules.fastest[work.states[node]]
    is_weighted = len(net.weights) > 0
    if not is_weighted and fastest >= _SKIP_LANES_BELOW:
        places = net.arc_places
        return find_by_chance(net.offsets, places, stream, node, fastest, work.nearby, count)
    arc = signed(net.offsets[node])
    end = signed(net.offsets[node + np.uint32(1)])
    # Rare contacts are found by jumps at the highest chance, and then thinned to their own.
    highest = _repeated(fastest, net.heaviest[node] if is_weighted else 1.0)
    mean_gap = 0.0
    if highest < _SKIP_BELOW:
        mean_gap = min(-1 / math.log1p(-highest), _LONGEST_GAP)
    else:
        highest = 1.0
    rate = -math.log1p(-fastest)
    while highest and arc < end:
        if mean_gap:
            arc += signed(exponential(stream, ~place_of(net.arc_places, arc)) * mean_gap)
            if arc >= end:
                break
        chance = chance_within(rate * net.weights[np.uint64(arc)]) if is_weighted else fastest
        work.nearby[np.uint64(count)] = arc
        count += uniform(stream, place_of(net.arc_places, arc)) * highest < chance
        arc += 1
    return count


@inline
def _keep_catching(
    net: Contacts, rules: Rules, work: Work, stream: Bits, actors: Ints, count: int
) -> int:
    """Thin the arcs to their heads' own chances, and put the heads in their place."""
    kept = 0
    row = np.uint8(0)
    for at, arc in enumerate(work.nearby[:count]):
        row = max(row, work.rows[at])
        head = net.heads[arc]
        source = work.states[actors[row]]
        chance = rules.catching[source, work.states[head]]
        catches = chance > 0
        if catches & (chance < rules.fastest[source]):
            weight = net.weights[arc] if len(net.weights) else 1.0
            drawn = uniform(stream, place_of(net.arc_places, arc))
            catches = drawn * _repeated(rules.fastest[source], weight) < _repeated(chance, weight)
        work.rows[at] = 0
        work.nearby[np.uint64(kept)] = head
        work.tails[np.uint64(kept)] = actors[row]
        kept += catches
    return kept


@inline
def _make_contacts(net: Contacts, rules: Rules, work: Work, today: Bits) -> int:
    """List the nodes that are reached, each with a random one of those who reach it."""
    listed = work.members[_ACTORS, : work.cursor[LISTED]]
    reached = work.members[_REACHED]
    proposers = work.members[_PROPOSERS]
    offers = work.places
    contact_key = draw(today, 0)
    choice_key = draw(today, 1)
    thinning_key = draw(today, 3)
    count = 0
    choices = 0
    for first in range(0, len(listed), _ACTORS_AT_ONCE):
        actors = listed[first : first + _ACTORS_AT_ONCE]
        for node in actors:
            prefetch(net.offsets, node)
        n_found = 0
        for row, node in enumerate(actors):
            work.rows[np.uint64(n_found)] = row
            prefetch(net.heads, net.offsets[node])
            if rules.fastest[work.states[node]]:
                n_found = _find_arcs(net, rules, work, contact_key, node, n_found)
        work.rows[np.uint64(n_found)] = 0
        n_found = _keep_catching(net, rules, work, thinning_key, actors, n_found)
        for at, other in enumerate(work.nearby[:n_found]):
            reached[np.uint64(count)] = other
            count += offers[other] == 0
            offers[other] += 1
            choices += 1
            wins = -signed(uniform(choice_key, choices) * offers[other] < 1)  # as a mask
            proposers[other] = work.tails[at] & wins | proposers[other] & ~wins
    return count


@inline
def _play_round(net: Contacts, rules: Rules, work: Work, log: Log, today: Bits) -> None:
    states = work.states
    offers = work.places
    own_key = draw(today, 2)
    first_row = work.cursor[LOGGED]
    for node in work.members[_REACHED, : _make_contacts(net, rules, work, today)]:
        proposer = signed(work.members[_PROPOSERS, node])
        source = states[proposer]
        drawn = uniform(own_key, place_of(net.node_places, node))
        after = contact_change(
            rules, source, states[node], drawn * rules.catching[source, states[node]]
        )
        record(rules, work, log, node, after, proposer)
    leavers = work.members[_REACHED]
    count = 0
    for node in work.members[_ACTORS, : work.cursor[LISTED]]:
        drawn = uniform(own_key, place_of(net.node_places, node))
        leavers[np.uint64(count)] = node
        count += (drawn < rules.leaving[states[node]]) & (offers[node] == 0)
    for node in leavers[:count]:
        drawn = uniform(own_key, place_of(net.node_places, node))
        record(rules, work, log, node, own_change(rules, states[node], drawn), -1)
    for row in range(np.uint64(first_row), np.uint64(work.cursor[LOGGED])):
        changed = unsigned(log.changes[row, NODE])
        states[changed] = log.changes[row, AFTER]
        offers[changed] = 0
        enlist(rules, work, changed)


@inline
def advance(
    net: Contacts, rules: Rules, work: Work, log: Log, stream: Bits, until: float, most: int
) -> bool:
    """Go on by whole rounds until about `most` changes are logged. Says whether the run is over."""
    cursor = work.cursor
    looked = 0
    while cursor[LOGGED] < most and looked < _LOOKS_A_CHANGE * most:
        if work.clock[NOW] >= until or not cursor[LISTED]:
            return True
        work.clock[NOW] += 1
        _play_round(net, rules, work, log, draw(stream, signed(work.clock[NOW])))
        looked += cursor[LISTED]
        # Pruning can cost a pass over the arcs, so it waits until enough looking has been in vain.
        cursor[EFFORT] += cursor[LISTED]
        if cursor[EFFORT] >= cursor[PATIENCE]:
            if not _prune(net, rules, work):
                return True
            cursor[EFFORT] = 0
    return False
