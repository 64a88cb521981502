"""Measuring what a set of seeds or blocks does, by simulation."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.runner import Workers
from groundswell.simulation.engines.base import Engine, Tally
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.engines.drawn_starts import with_start_drawn
from groundswell.simulation.setup import Setup

_PILOT_RUNS = 8
_PILOT_RUNS_AT_RANDOM = 128  # most of those die at once
_PILOT_KEY = np.uint64(0)
_BATCHES = 16
_WORD = 64  # runs that an engine may advance together, and at whose multiples a batch must start
_NODE_COST = 5  # of a node that a run reaches, in arcs


@dataclass(frozen=True, eq=False)
class Trial:
    """A start, and the way to act on it. Run r meets the same chances whatever is chosen."""

    setup: Setup
    blocks: bool
    worth: Floats | None = None  # by node, if they are not all worth 1

    @property
    def sign(self) -> int:
        """Of a change in size that is for the better."""
        return -1 if self.blocks else 1

    @cached_property
    def is_random(self) -> bool:
        return engine_for(self.setup).is_random

    def _acted(self, chosen: Ints) -> Setup:
        if not len(chosen):
            return self.setup
        return self.setup.without(chosen) if self.blocks else self.setup.seeded(chosen)

    def _engine(self, chosen: Ints, runs: int) -> Engine:
        engine = engine_for(self._acted(chosen))
        if engine.is_random and runs > _PILOT_RUNS:
            engine.plan_for_many()
        return engine

    def _by_node(self, chosen: Ints, tally: Tally) -> Floats:
        """The share of the runs that reach each node of the whole network."""
        shares = tally.hits / len(tally.sizes)
        if not self.blocks:
            return shares
        with_blocked = np.zeros(self.setup.net.n_nodes)
        with_blocked[np.delete(np.arange(len(with_blocked)), chosen)] = shares
        return with_blocked

    def reach(self, chosen: Ints, key: np.uint64, runs: int) -> Floats:
        """For each node, the share of the runs that reach it."""
        return self._by_node(chosen, _tally(self._engine(chosen, runs), key, 0, runs))

    def _sizes(self, chosen: Ints, key: np.uint64, runs: int) -> Ints | Floats:
        engine = self._engine(chosen, runs)
        if self.worth is None:
            return _tally(engine, key, 0, runs).sizes
        # Engines count whom they reach only over many runs, so batches take the place of runs.
        length = math.ceil(runs / _BATCHES)
        stride = _WORD * math.ceil(length / _WORD)
        batches = (_tally(engine, key, at * stride, length) for at in range(min(runs, _BATCHES)))
        return np.array([self._by_node(chosen, batch) @ self.worth for batch in batches])

    def __call__(
        self, choices: list[Ints], key: np.uint64, runs: int, first: int, count: int
    ) -> list[Ints]:
        return [self._sizes(chosen, key, runs) for chosen in choices[first : first + count]]

    def compare(self, choices: list[Ints], key: np.uint64, runs: int, workers: Workers) -> Ints:
        """By choice and run: the size. With `worth`, by choice and batch: the mean value."""
        blocks = workers.run(self, len(choices), "Trying choices", choices, key, runs)
        return np.array([sizes for block in blocks for sizes in block])

    def affordable_runs(self, chosen: Ints, seconds: float, fewest: int, most: int) -> int:
        """As many runs as take about so long on a usual machine, by a fixed pilot and no clock."""
        if not self.is_random:
            return 2
        setup = self._acted(chosen)
        pilot_runs = _PILOT_RUNS_AT_RANDOM if setup.has_random_seed else _PILOT_RUNS
        arcs = np.mean([_arcs_met(setup, run) for run in range(pilot_runs)])
        effort = engine_for(setup).effort
        nanoseconds = effort.per_arc * arcs + effort.per_node * setup.n_places + effort.per_run
        return int(np.clip(seconds * 1e9 / nanoseconds, fewest, most))


def _tally(engine: Engine, key: np.uint64, first: int, runs: int) -> Tally:
    if not engine.is_random:
        return engine.tally(key, 0, 1).repeated(runs)
    return engine.tally(key, first, runs)


def _arcs_met(setup: Setup, run: int) -> int:
    setup = with_start_drawn(setup, _PILOT_KEY, run)
    nodes = np.append(setup.starters.node, engine_for(setup).trace(_PILOT_KEY, run).node)
    return int(setup.net.arcs.degrees[nodes].sum()) + _NODE_COST * len(nodes)
