"""One run from its start to its end: what a `Run` shows, and what its log carries along."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.engines.drawn_starts import with_start_drawn
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import State
from groundswell.simulation.trace import Trace


@dataclass(frozen=True, eq=False)
class Trajectory:
    setup: Setup
    trace: Trace
    key: np.uint64

    @property
    def last_change(self) -> float:
        """From the start."""
        return float(self.trace.time.max(initial=0))

    @cached_property
    def state(self) -> State:
        """Where it ends."""
        length = self.setup.until
        if length == math.inf:  # a run in rounds is over once a round has changed nothing
            length = self.last_change + (1 if self.setup.model.in_rounds else 0)
        return engine_for(self.setup).state_after(self.trace, length, self.key)

    def until(self, time: float) -> "Trajectory | None":
        """Cut short at a time on the run's clock. None if it had not begun by then."""
        start = self.setup.start
        length = min((time - start.dial.zero) / start.dial.unit - start.time, self.setup.until)
        if length < 0:
            return None
        if self.setup.model.in_rounds:
            length = math.floor(length)
        return Trajectory(replace(self.setup, until=length), self.trace.until(length), self.key)


def advance(setup: Setup, key: np.uint64) -> Trajectory:
    """The first run under `key`."""
    setup = with_start_drawn(setup, key, 0)
    return Trajectory(setup, engine_for(setup).trace(key, 0), key)
