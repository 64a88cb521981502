"""Every change of state in one run, and where those changes lead."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from groundswell.runtime.arrays import Flags, Floats, Ints, flags_at
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import Records, State


class Trace(NamedTuple):
    """The changes in order of time, which counts from the start of the run."""

    node: Ints
    time: Floats
    before: Ints
    after: Ints
    parent: Ints  # who passed it on, or -1

    @classmethod
    def of_adoptions(cls, node: Ints, time: Ints | Floats, parent: Ints) -> "Trace":
        """For models with two states, and no way back."""
        before = np.zeros(len(node), np.uint8)
        return cls(node, time.astype(np.float64), before, before + 1, parent)

    @classmethod
    def with_room(cls, changes: int) -> "Trace":
        """For a kernel to fill."""
        kinds: tuple[Any, ...] = (np.int32, np.float64, np.uint8, np.uint8, np.int32)
        return cls(*(np.empty(changes, kind) for kind in kinds))

    def until(self, time: float) -> "Trace":
        stop = np.searchsorted(self.time, time, "right")
        return Trace(*(column[:stop] for column in self))

    def activates(self, setup: Setup) -> Flags:
        """For each change, whether its node turns active."""
        is_active = setup.model.is_active
        return is_active.take(self.after) > is_active.take(self.before)

    def reached(self, setup: Setup) -> Ints:
        """The nodes that were ever active, in no particular order."""
        earlier = setup.active_so_far
        if setup.adopts_once:
            return np.concatenate([earlier, self.node])
        nodes = np.concatenate([earlier, self.node.compress(self.activates(setup))])
        if self._may_return(setup):
            return np.flatnonzero(flags_at(nodes, setup.net.n_nodes))
        return nodes

    def count_reached(self, setup: Setup) -> int:
        if setup.adopts_once or self._may_return(setup):
            return len(self.reached(setup))
        return len(setup.active_so_far) + int(np.count_nonzero(self.activates(setup)))

    def _may_return(self, setup: Setup) -> bool:
        """Whether any node may have stopped being active, and then started again."""
        model = setup.model
        if len(setup.active_so_far) > len(setup.active_at_start):
            return True
        if model.settles and len(model.active) == 1 and not setup.has_moves:
            return False
        return bool((model.is_active.take(self.before) > model.is_active.take(self.after)).any())

    def last_changes(self, n_nodes: int) -> Ints:
        """The last change of each node that has one, in ascending order of node."""
        last = np.full(n_nodes, -1)
        np.maximum.at(last, self.node, np.arange(len(self.node)))
        return last[last >= 0]

    def final_states(self, setup: Setup) -> Ints:
        states = setup.start.by_node
        last = self.last_changes(len(states))
        states[self.node[last]] = self.after[last]
        return states

    def counts(self, setup: Setup, times: Floats) -> Ints:
        """How many nodes are in each state at each time."""
        n_states = len(setup.model.states)
        first_cells = np.searchsorted(times, self.time) * n_states
        n_cells = (len(times) + 1) * n_states
        changes = np.bincount(first_cells + self.after, minlength=n_cells)
        changes -= np.bincount(first_cells + self.before, minlength=n_cells)
        by_time = changes.reshape(-1, n_states)[:-1]
        return np.asarray(by_time.cumsum(axis=0) + setup.starting_counts())


def state_after(setup: Setup, trace: Trace, length: float) -> State:
    """The start, advanced by `length` through the changes of `trace`."""
    start = setup.start
    last = trace.last_changes(setup.net.n_nodes)
    changed = trace.node[last]
    untouched = Records.entering(setup.model, changed, np.zeros_like(changed), 0)
    records = start.records.including(untouched)
    rows = np.searchsorted(records.node, changed)
    records.state[rows] = trace.after[last]
    records.since[rows] = start.time + trace.time[last]
    _note_first_activations(records, setup, trace)
    _note_infectors(records, trace)
    return replace(start, records=records, time=start.time + length, leg=start.leg + 1)


def _note_first_activations(records: Records, setup: Setup, trace: Trace) -> None:
    activations = np.flatnonzero(trace.activates(setup))
    nodes, firsts = np.unique(trace.node[activations], return_index=True)
    rows = np.searchsorted(records.node, nodes)
    is_new = records.activated[rows] == np.inf
    changes = activations[firsts[is_new]]
    records.activated[rows[is_new]] = setup.start.time + trace.time[changes]
    records.parent[rows[is_new]] = trace.parent[changes]


def _note_infectors(records: Records, trace: Trace) -> None:
    """A node's infector is its latest contact, until it is back in the first state."""
    latest_first = np.flatnonzero((trace.parent >= 0) | (trace.after == 0))[::-1]
    nodes, latest = np.unique(trace.node[latest_first], return_index=True)
    changes = latest_first[latest]
    infectors = np.where(trace.after[changes] == 0, -1, trace.parent[changes])
    records.infector[np.searchsorted(records.node, nodes)] = infectors
