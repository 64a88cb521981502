"""Where a run stands: the one value that every engine advances, and that any run can take up."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from groundswell.data.columns import rows_moved
from groundswell.data.labels import Labels
from groundswell.models.base import Model
from groundswell.models.interventions import Intervention
from groundswell.results.words.numbers import counted
from groundswell.runtime.arrays import Flags, Floats, Ints, starts_of_runs
from groundswell.runtime.streams import key_for
from groundswell.simulation.dials import Dial

NOBODY = np.empty(0, np.int32)


class Records(NamedTuple):
    """One for each node that anything has happened to, in ascending order of node."""

    node: Ints
    state: Ints  # by its position among the model's
    since: Floats  # when it entered that state
    activated: Floats  # when it first became active, or infinity
    parent: Ints  # from whom, or -1
    infector: Ints  # whom it will name as its parent when it next turns active, or -1
    is_seed: Flags

    @classmethod
    def entering(cls, model: Model, nodes: Ints, states: Ints, since: float | Floats) -> "Records":
        """Of nodes that have no earlier history."""
        times = np.full(len(nodes), since, float)
        no_one = np.full(len(nodes), -1, np.int32)
        return cls(
            node=nodes.astype(np.int32, copy=False),
            state=states.astype(np.uint8, copy=False),
            since=times,
            activated=np.where(model.is_active[states], times, np.inf),
            parent=no_one,
            infector=no_one.copy(),
            is_seed=np.zeros(len(nodes), bool),
        )

    def at(self, rows: Ints | Flags) -> "Records":
        return Records(*(column[rows] for column in self))

    def including(self, others: "Records") -> "Records":
        """A copy, with those of the `others` whose nodes have no record here."""
        joined = Records(*map(np.append, self, others))
        _, first_rows = np.unique(joined.node, return_index=True)
        return joined.at(first_rows)


class Progress(NamedTuple):
    """How far an intervention has come. What waits for a trigger begins or ends at infinity."""

    begin: float
    end: float
    done: int  # the times that a move has behind it


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """Where a run stands at one moment. Pass it as `initial`, and a new run goes on from there.

    It belongs to ids, so the new run may be on a network that has lost or gained nodes and edges.

    Attributes
    ----------
    time : float
        On the run's clock, which goes on in any run that takes the state up. On a dated network it
        is the time since the clock's start, and `moment` is the time on the network.

    Examples
    --------
    >>> run = gs.simulate(gs.path_network(3), gs.IndependentCascade(1), seeds=[0], until=1)
    >>> run.state.frame.select("node", "state", "since").rows()
    [(0, 'active', 0.0), (1, 'active', 1.0), (2, 'inactive', None)]
    """

    labels: Labels
    names: tuple[str, ...]  # of the states
    in_rounds: bool
    records: Records
    time: float = 0.0
    # What engines have drawn or are waiting for, such as thresholds and pending clocks. Each has a
    # number for every node, and NaN for none.
    memory: Mapping[str, Floats] = field(default_factory=dict)
    lag: float = 0.0  # how much of a step has passed, whose adoptions are still to take effect
    leg: int = 0  # how many runs or logs led up to it
    is_outdated: bool = False  # whether nodes may have moved on unseen since their `since`
    dial: Dial = field(default_factory=Dial)
    progress: Mapping[Intervention, Progress] = field(default_factory=dict)

    @property
    def moment(self) -> Any:
        """Its time, as a dated network gives its own."""
        return self.dial.column(np.array([self.time]), self.in_rounds)[0]

    @property
    def frame(self) -> pl.DataFrame:
        """Every `node` with its `state`, `since` when, and when it was first `activated`."""
        records = self.records
        is_known = records.activated < np.inf
        since = self.dial.column(records.since, False, "since").to_frame()
        activated = self.dial.column(records.activated[is_known], False, "activated").to_frame()
        return pl.DataFrame(
            [
                self.labels.ids.alias("node"),
                pl.Series("state", self.names).gather(self.by_node),
                *rows_moved(since, records.node, len(self.labels)),
                *rows_moved(activated, records.node[is_known], len(self.labels)),
            ]
        )

    @property
    def by_node(self) -> Ints:
        """The position of every node's state among the model's, in a new array."""
        states = np.zeros(len(self.labels), np.uint8)
        states[self.records.node] = self.records.state
        return states

    @cached_property
    def by_time(self) -> Records:
        """Of the nodes that are not in the first state, by their `since`."""
        rows = np.flatnonzero(self.records.state)
        return self.records.at(rows[np.argsort(self.records.since[rows], kind="stable")])

    def __repr__(self) -> str:
        return f"<State: {counted(len(self.labels), 'node')} at time {self.time:g}>"


def fresh_state(labels: Labels, model: Model, nodes: Ints = NOBODY, states: Ints = NOBODY) -> State:
    """At time 0. `nodes` are in ascending order, and all others are in the first state."""
    return State(labels, model.states, model.in_rounds, Records.entering(model, nodes, states, 0))


def records_of_everyone(state: State, model: Model) -> Records:
    nodes = np.arange(len(state.labels))
    return state.records.including(Records.entering(model, nodes, np.zeros_like(nodes), 0))


def key_from(state: State, rng: int) -> np.uint64:
    """The key of runs from here. It must not replay the draws that led here under the same rng."""
    return key_for(
        rng, f"runs after leg {state.leg} at {float(state.time)}" if state.leg else "runs"
    )


def seeded(state: State, model: Model, seeds: Ints) -> State:
    """With `seeds` active from now on, unless they are so already."""
    seeds = np.sort(seeds)
    seeds = seeds[starts_of_runs(seeds)]  # several times as fast as `np.unique`
    new = Records.entering(model, seeds, np.full(len(seeds), model.seed_state), state.time)
    new.is_seed[:] = True
    if not len(state.records.node):
        return replace(state, records=new)
    records = state.records.including(new)
    rows = np.searchsorted(records.node, seeds)
    restarts = state.is_outdated | (records.state[rows] != model.seed_state)
    records.since[rows[restarts]] = state.time
    records.state[rows] = model.seed_state
    records.activated[rows] = np.minimum(records.activated[rows], state.time)
    records.is_seed[rows] = True
    return replace(state, records=records)


def moved(state: State, labels: Labels, new_index: Ints | None = None) -> State:
    """The same state among other nodes. `new_index` has each old node's place there, or -1."""
    if labels is state.labels:
        return state
    if new_index is None:
        new_index = labels.find(state.labels.ids)
    stays = new_index >= 0
    or_nobody = np.append(new_index, -1).astype(np.int32)
    old = state.records.at(stays[state.records.node])
    records = old._replace(
        node=or_nobody[old.node], parent=or_nobody[old.parent], infector=or_nobody[old.infector]
    )
    memory = {name: np.full(len(labels), np.nan) for name in state.memory}
    for name, values in state.memory.items():
        memory[name][new_index[stays]] = values[stays]
    return replace(
        state, labels=labels, records=records.at(np.argsort(records.node)), memory=memory
    )


def shifted(state: State, by: float) -> State:
    """With every time later by so much."""
    records = state.records
    records = records._replace(since=records.since + by, activated=records.activated + by)
    progress = {
        each: own._replace(begin=own.begin + by, end=own.end + by)
        for each, own in state.progress.items()
    }
    return replace(state, records=records, time=state.time + by, progress=progress)


def suits(state: State, model: Model) -> bool:
    """Whether the model has every state that anyone is in."""
    used = {state.names[position] for position in np.unique(state.records.state)}
    return {state.names[0], *used} <= set(model.states) and state.names[0] == model.states[0]


def under(state: State, model: Model) -> State:
    """For a model that the state `suits`. Continuous time does not carry over into rounds."""
    positions = [model.states.index(name) if name in model.states else 0 for name in state.names]
    states = np.array(positions, np.uint8)[state.records.state]
    since = state.records.since
    activated = state.records.activated
    if state.in_rounds != model.in_rounds:
        state = replace(state, lag=0.0, memory={}, progress={})
    if state.in_rounds and not model.in_rounds:
        unit = state.dial.unit
        since = since * unit
        activated = activated * unit
        state = replace(state, time=state.time * unit, dial=replace(state.dial, unit=1.0))
    if model.in_rounds and not state.in_rounds:
        since = np.zeros(len(states))
        activated = np.where(activated < np.inf, 0, np.inf)
        state = replace(state, time=0.0, dial=state.dial.later(state.time))
    activated = np.where(model.is_active[states], np.minimum(activated, since), activated)
    if model.adopts_once and model.states != state.names:  # it has no place for who was active
        activated[states == 0] = np.inf
    records = state.records._replace(state=states, since=since, activated=activated)
    return replace(state, names=model.states, in_rounds=model.in_rounds, records=records)
