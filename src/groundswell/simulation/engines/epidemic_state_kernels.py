"""What the continuous and the discrete kernel of compartment models share."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.draw_kernels import pick
from groundswell.runtime.kernel import inline

# Positions in `Work.cursor`, which lets a kernel return to Python in mid-run and take up again
ROW, RUNNING, STEPS, LOGGED, TOUCHED, LISTED, EFFORT, PATIENCE, N_CURSORS = range(9)
# Positions in `Work.clock`: the time, the sum of all nodes' bounds, and that sum's recent peak
NOW, TOTAL, PEAK, N_CLOCKS = range(4)
NODE, BEFORE, AFTER, PARENT = range(4)  # the columns of `Log.changes`
# The bits of `Work.marks`
IS_TOUCHED = 1
WAS_ACTIVE = 2
IS_LISTED = 4  # by the discrete kernel


class Log(NamedTuple):
    changes: Ints
    times: Floats


class Contacts(NamedTuple):
    """Arcs with unsigned indices. The arrays of floats are empty when all weights are 1."""

    offsets: Ints
    heads: Ints
    weights: Floats
    running: Floats  # by arc: the weights of its tail, summed up to and including it
    heaviest: Floats  # by node
    in_offsets: Ints
    in_tails: Ints
    in_weights: Floats
    node_places: Ints  # what the discrete kernel's draws are keyed by
    arc_places: Ints


class Rules(NamedTuple):
    """Rates, or probabilities per round, by positions of states."""

    own: Floats  # by state and new state
    leaving: Floats  # by state: the sum of `own`
    contact: Floats  # by the contact's state, the state, and the new state
    catching: Floats  # `contact`, summed over new states
    fastest: Floats  # by the contact's state: the largest of `catching`
    can_matter: Flags  # by the contact's state and a state: now, or in a state that it leads to
    pushers: Ints  # the states that may push their rates to neighbours
    pushed: Floats  # `catching`, by state and pusher
    only_own: Ints  # by state: the new state if there is just one, else -1
    only_contact: Ints  # the same, by the contact's state and the state
    inverses: Floats  # of `bounds`
    bounds: Floats  # of the classes of rates, each twice the last; class 0 holds no node
    is_active: Flags
    discrete: bool


class Work(NamedTuple):
    """All zeros between runs."""

    states: Ints
    infector: Ints  # plus one
    marks: Ints
    touched: Ints
    classes: Ints
    places: Ints
    members: Ints  # by class; the discrete kernel keeps its lists here
    sizes: Ints  # by class
    pressure: Floats  # by node and pusher
    nearby: Ints
    rows: Ints  # of the discrete kernel: at the first of an actor's arcs in `nearby`, its row
    tails: Ints
    draws: Floats
    cursor: Ints
    clock: Floats


@inline
def own_change(rules: Rules, state: int, drawn: float) -> int:
    only = rules.only_own[state]
    return int(only) if only >= 0 else pick(rules.own[state], drawn)


@inline
def contact_change(rules: Rules, source: int, state: int, drawn: float) -> int:
    only = rules.only_contact[source, state]
    return int(only) if only >= 0 else pick(rules.contact[source, state], drawn)


@inline
def record(rules: Rules, work: Work, log: Log, node: int, after: int, parent: int) -> None:
    """Note a change before it is made. Who infected a node is told again when it turns active."""
    before = work.states[node]
    if parent >= 0:
        work.infector[node] = (parent + 1) * rules.is_active[work.states[parent]]
    if rules.is_active[after] and not rules.is_active[before]:
        parent = work.infector[node] - 1
    if after == 0:
        work.infector[node] = 0
    row = np.uint64(work.cursor[LOGGED])
    log.changes[row, NODE] = node
    log.changes[row, BEFORE] = before
    log.changes[row, AFTER] = after
    log.changes[row, PARENT] = parent
    log.times[row] = work.clock[NOW]
    work.cursor[LOGGED] += 1
