"""What every engine gives: one run in full, the state that it leads to, or the totals of many."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from groundswell.runtime.arrays import Ints
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import State
from groundswell.simulation.trace import Trace, state_after

PYTHON_CALL = 100_000  # nanoseconds for a run that passes through Python
_COMPILED_CALL = 200


class Tally(NamedTuple):
    """The totals of a block of runs. All are whole numbers, so they add up alike in any order."""

    sizes: Ints  # by run
    hits: Ints  # by node: the runs in which it was ever active
    counts: Ints  # by run, time and state
    ends: Ints  # by state and node: the runs that end so; without rows where `hits` tells it all

    @property
    def later_ends(self) -> Ints:
        """`ends` for all states but the first, which holds the rest."""
        return self.ends[1:] if len(self.ends) else self.hits[None]

    @classmethod
    def empty(cls, setup: Setup, runs: int) -> "Tally":
        n_states = len(setup.model.states)
        n_times = 0 if setup.times is None else len(setup.times)
        n_ends = 0 if setup.adopts_once else n_states
        return cls(
            sizes=np.zeros(runs, np.int64),
            hits=np.zeros(setup.net.n_nodes, np.int32),
            counts=np.zeros((runs, n_times, n_states), np.int32),
            ends=np.zeros((n_ends, setup.net.n_nodes), np.int32),
        )

    @classmethod
    def for_a_trace(cls) -> "Tally":
        """One run, with nothing to add up: a kernel then leaves the run's changes in its log."""
        nothing = np.empty(0, np.int32)
        return cls(np.zeros(1, np.int64), nothing, nothing.reshape(0, 0, 0), nothing.reshape(0, 0))

    def from_run(self, row: int) -> "Tally":
        """A view, through which the later runs are added."""
        return self._replace(sizes=self.sizes[row:], counts=self.counts[row:])

    def repeated(self, runs: int) -> "Tally":
        """Of one run that has no chance in it."""
        sizes = np.repeat(self.sizes, runs)
        counts = np.repeat(self.counts, runs, axis=0)
        return Tally(sizes, self.hits * runs, counts, self.ends * runs)

    def add(self, row: int, setup: Setup, trace: Trace) -> None:
        reached = trace.reached(setup)
        self.sizes[row] = len(reached)
        self.hits[reached] += 1
        if setup.times is not None:
            self.counts[row] = trace.counts(setup, setup.times)
        if len(self.ends):
            self.ends[trace.final_states(setup), np.arange(setup.net.n_nodes)] += 1


class Effort(NamedTuple):
    """The rough cost of a run in nanoseconds, from which numbers of runs are chosen."""

    per_arc: float = 1  # that the run meets
    per_node: float = 0  # of the whole network
    per_run: float = _COMPILED_CALL


class Engine(ABC):
    """A setup, made ready to run. Run r under one key is the same wherever it is computed."""

    effort: ClassVar[Effort] = Effort(per_node=0.2, per_run=PYTHON_CALL)

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.is_random = True
        self.step = 1  # blocks of runs must start at a multiple of this

    @abstractmethod
    def trace(self, key: np.uint64, run: int) -> Trace:
        """Advance the setup's start to its `until`."""

    def played(self, key: np.uint64, run: int) -> tuple[Setup, Trace]:
        """A trace, with the setup that it starts from."""
        return self.setup, self.trace(key, run)

    def state_after(self, trace: Trace, length: float, key: np.uint64) -> State:
        """Where the first run under `key` stands. An engine adds what it must remember."""
        return state_after(self.setup, trace, length)

    def plan_for_many(self) -> None:  # noqa: B027
        """Called once before `tally`, by callers that want many runs."""

    def tally(self, key: np.uint64, first: int, count: int) -> Tally:
        tally = Tally.empty(self.setup, count)
        for row in range(count):
            tally.add(row, *self.played(key, first + row))
        return tally
