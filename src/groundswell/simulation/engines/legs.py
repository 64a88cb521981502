"""Moves and triggers for the other models: the run stops, is acted on, and is continued."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from groundswell.models.interventions import Scale
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.streams import key_for
from groundswell.simulation.dials import Settled
from groundswell.simulation.engines.agenda_kernels import (
    Windows,
    choose_moved,
    next_due,
    pull_triggers,
)
from groundswell.simulation.engines.agendas import Schedule
from groundswell.simulation.engines.base import PYTHON_CALL, Effort, Engine
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import State, seeded
from groundswell.simulation.trace import Trace


def needs_legs(setup: Setup) -> bool:
    return any(
        not isinstance(each, Scale) or each.is_triggered for each in setup.interventions or ()
    )


class LegEngine(Engine):
    effort = Effort(per_arc=15, per_node=10, per_run=10 * PYTHON_CALL)

    def __init__(self, setup: Setup, engine_for: Callable[[Setup], Engine]) -> None:
        super().__init__(setup)
        self._engine_for = engine_for
        self._schedule = Schedule(setup)

    def trace(self, key: np.uint64, run: int) -> Trace:
        return self.journey(key, run).trace

    def journey(self, key: np.uint64, run: int) -> "Journey":
        return Journey(self.setup, self._schedule, self._engine_for, key, run)

    def state_after(self, trace: Trace, length: float, key: np.uint64) -> State:
        setup = replace(self.setup, until=length)
        journey = Journey(setup, self._schedule, self._engine_for, key, 0)
        return self._schedule.remembered(journey.state, journey.windows)


class Journey:
    """One run. Times count from its start."""

    def __init__(
        self,
        setup: Setup,
        schedule: Schedule,
        engine_for: Callable[[Setup], Engine],
        key: np.uint64,
        run: int,
    ) -> None:
        self._setup = setup
        self._schedule = schedule
        self._engine_for = engine_for
        self._key = key_for(int(key), "legs", run)
        self._limits = np.empty((2, len(setup.model.states)))
        self._is_idle = np.zeros(len(schedule.moves), bool)
        self._parts = [Trace.with_room(0)]
        self._now = 0.0
        self.moved: list[float] = []  # when, for each node that a move took
        self.windows: Windows = schedule.fresh_windows()
        self.state = setup.start
        while self._go_on(self._act()):
            pass
        self.trace = Trace(*map(np.concatenate, zip(*self._parts, strict=True)))

    def _act(self) -> float:
        """Do all that is due. Gives the next time at which something is."""
        agenda = self._schedule.agenda
        while True:
            states = self.state.by_node
            counts = np.bincount(states, minlength=len(self._setup.model.states))
            pull_triggers(agenda, self.windows, counts, self._now, self._limits)
            time, move, all_idle = next_due(agenda, self.windows, self._now, self._is_idle)
            if all_idle or time > self._now * (1 + 1e-12):
                return math.inf if all_idle else time
            found = np.empty(len(states) + 1, np.uint32)
            given = (agenda, self.windows, move, self._key, states, counts, found)
            count, is_idle = choose_moved(*given)
            # Nobody comes back to the first state, but another may fill up again.
            self._is_idle[move] = is_idle and self._setup.model.adopts_once
            self._seed(found[:count].astype(np.int32), states)

    def _seed(self, nodes: Ints, states: Ints) -> None:
        model = self._setup.model
        self.state = seeded(self.state, model, nodes)
        after = np.full(len(nodes), model.seed_state, np.uint8)
        times = np.full(len(nodes), self._now)
        self.moved += times.tolist()
        self._parts.append(Trace(nodes, times, states[nodes], after, np.full_like(nodes, -1)))

    def _go_on(self, due: float) -> bool:
        """Up to that time, the next trigger or the end. Says whether the run has more to do."""
        setup = self._setup
        if self._now >= setup.until:
            return False
        stop = min(due, setup.until)
        scales = self._scales_as_they_stand()
        leg = replace(setup, start=self.state, until=stop - self._now, interventions=scales or None)
        engine = self._engine_for(leg)
        key = key_for(int(self._key), "leg", len(self._parts))
        trace = engine.trace(key, 0)
        length = min(leg.until, self._first_trigger(leg, trace))
        trace = trace.until(length)
        self._parts.append(trace._replace(time=(trace.time + self._now).clip(max=stop)))
        if length == math.inf:
            return False
        self.state = engine.state_after(trace, length, key)
        self._now = stop if length == leg.until else self._now + length
        return True

    def _scales_as_they_stand(self) -> tuple[Scale, ...]:
        """With times in place of triggers."""
        start = self._setup.start
        fixed = []
        for owner, scale in enumerate(self._schedule.scales):
            window = int(np.searchsorted(self._schedule.owners, owner))
            span = np.array([self.windows.begins[window], self.windows.ends[window]])
            if not scale.is_triggered and scale.at is not None:
                fixed.append(scale)
            elif span[0] < math.inf:
                at, until = (Settled(start.time + time) for time in span)
                fixed.append(
                    replace(scale, at=at, until=until if scale.every is None else scale.until)
                )
        return tuple(fixed)

    def _first_trigger(self, leg: Setup, trace: Trace) -> float:
        times: Floats = np.unique(trace.time)
        counts = trace.counts(leg, times)
        is_beyond = ((counts > self._limits[0]) | (counts < self._limits[1])).any(axis=1)
        return float(times[is_beyond].min(initial=math.inf))
