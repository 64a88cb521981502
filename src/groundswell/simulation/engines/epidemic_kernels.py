"""Runs of a compartment model: starting them, adding them up, and clearing after them."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints
from groundswell.runtime.draw_kernels import draw
from groundswell.runtime.kernel import filling, inline, kernel
from groundswell.simulation.engines import continuous_kernels as continuous
from groundswell.simulation.engines import discrete_kernels as discrete
from groundswell.simulation.engines.base import Tally
from groundswell.simulation.engines.epidemic_state_kernels import (
    AFTER,
    BEFORE,
    IS_TOUCHED,
    LOGGED,
    NODE,
    ROW,
    RUNNING,
    TOUCHED,
    WAS_ACTIVE,
    Contacts,
    Log,
    Rules,
    Work,
)

CHUNK = 2**18  # changes between two returns to Python, which is what answers Ctrl-C
_WIPE_FROM = 1 / 8  # of the nodes touched, from which wiping all pressure beats visiting arcs


class Start(NamedTuple):
    nodes: Ints  # all that can act, or are not in the first state
    states: Ints
    exposed: Ints  # those whose infector is known
    infectors: Ints
    active_so_far: Ints
    until: float
    grid: Floats  # the times at which states are counted


@inline
def _visit(work: Work, tally: Tally, node: int, is_active: bool) -> None:
    marks = work.marks[node]
    work.touched[np.uint64(work.cursor[TOUCHED])] = node
    work.cursor[TOUCHED] += not marks & IS_TOUCHED
    is_new = is_active & (not marks & WAS_ACTIVE)
    tally.sizes[work.cursor[ROW]] += is_new
    tally.hits[node] += is_new
    work.marks[node] = marks | IS_TOUCHED | WAS_ACTIVE * is_new


@inline
def _begin(net: Contacts, rules: Rules, start: Start, work: Work, tally: Tally) -> None:
    for at, node in enumerate(start.nodes):
        work.states[node] = start.states[at]
    for at, node in enumerate(start.exposed):
        work.infector[node] = start.infectors[at] + 1
    for at, node in enumerate(start.nodes):
        if rules.discrete:
            discrete.enlist(rules, work, node)
        else:
            continuous.change(net, rules, work, node, -1, start.states[at])
    if len(tally.hits):
        for node in start.nodes:
            _visit(work, tally, node, False)
        for earlier in start.active_so_far:
            _visit(work, tally, earlier, True)
    work.cursor[RUNNING] = 1


@inline
def _add_up(rules: Rules, grid: Floats, work: Work, log: Log, tally: Tally) -> None:
    row = work.cursor[ROW]
    cell = 0
    for at in range(work.cursor[LOGGED]):
        after = log.changes[at, AFTER]
        _visit(work, tally, log.changes[at, NODE], rules.is_active[after])
        while cell < len(grid) and grid[cell] < log.times[at]:
            cell += 1
        if cell < len(grid):
            tally.counts[row, cell, log.changes[at, BEFORE]] -= 1
            tally.counts[row, cell, after] += 1


@inline
def _clear(net: Contacts, rules: Rules, work: Work, tally: Tally) -> None:
    for at in range(len(work.sizes)):
        for node in work.members[at, : work.sizes[at]]:
            work.classes[node] = 0
        work.sizes[at] = 0
    touched = work.touched[: work.cursor[TOUCHED]]
    for node in touched:
        if len(tally.ends):
            tally.ends[work.states[node], node] += 1
        work.states[node] = 0
        work.marks[node] = 0
        work.infector[node] = 0
    if len(touched) > _WIPE_FROM * len(work.states):
        work.pressure[:] = 0
    else:
        for column in range(len(rules.pushers)):
            for node in touched:
                for arc in range(net.offsets[node], net.offsets[node + 1]):
                    work.pressure[net.heads[arc], column] = 0
    work.cursor[RUNNING:] = 0
    work.clock[:] = 0


@filling
def run_epidemics(
    net: Contacts,
    rules: Rules,
    start: Start,
    work: Work,
    key: Bits,
    first: int,
    tally: Tally,
    log: Log,
) -> int:
    """Go on with the runs of `tally` for a while. Gives how many changes of the last are in `log`.

    `tally.counts` receives the changes up to each time of the grid, to be summed up afterwards. An
    empty `tally.hits` asks for the log of one run alone.
    """
    cursor = work.cursor
    logged = 0
    spent = 0
    while cursor[ROW] < len(tally.sizes) and spent < CHUNK:
        if not cursor[RUNNING]:
            _begin(net, rules, start, work, tally)
        stream = draw(key, first + cursor[ROW])
        cursor[LOGGED] = 0
        if rules.discrete:
            is_over = discrete.advance(net, rules, work, log, stream, start.until, CHUNK)
        else:
            is_over = continuous.advance(net, rules, work, log, stream, start.until, CHUNK)
        logged = cursor[LOGGED]
        spent += logged + len(start.nodes) if is_over else CHUNK
        if len(tally.hits):
            _add_up(rules, start.grid, work, log, tally)
            if is_over:
                _clear(net, rules, work, tally)
        cursor[ROW] += is_over
    return logged


@kernel
def sum_weights(offsets: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """The running sums of each node's weights, and its heaviest."""
    running = np.empty(len(weights))
    heaviest = np.zeros(len(offsets) - 1)
    for node in range(len(heaviest)):
        total = 0.0
        for arc in range(offsets[node], offsets[node + 1]):
            total += weights[arc]
            running[arc] = total
            heaviest[node] = max(heaviest[node], weights[arc])
    return running, heaviest
