"""The engine of first passage: for compartment models, and for cascades that meet time.

It takes any durations, dates, layers and interventions. A plain model with a way back is quicker in
`EpidemicEngine`.
"""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np

from groundswell.data.neighbourhoods import arcs_by_head
from groundswell.data.network import prepared
from groundswell.models.cascades import IndependentCascade, chances_of
from groundswell.models.compartments import Compartmental
from groundswell.models.interventions import Move
from groundswell.runtime.arrays import Floats
from groundswell.runtime.calendar_kernels import new_calendar
from groundswell.runtime.lane_kernels import LANES
from groundswell.runtime.memory import require_memory
from groundswell.simulation.engines.base import Effort, Engine, Tally
from groundswell.simulation.engines.contact_kernels import Contacts
from groundswell.simulation.engines.contacts import NO_FLOATS, contact_key, contact_weights
from groundswell.simulation.engines.courses import as_compartments, as_rates, courses_of
from groundswell.simulation.engines.passage_kernels import run_passages
from groundswell.simulation.engines.passage_state_kernels import (
    CHANGES,
    N_CURSORS,
    Varying,
    Work,
    new_records,
)
from groundswell.simulation.engines.start_kernels import Start
from groundswell.simulation.engines.variation import AGES, Variation, ages_after, varies
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import NOBODY, State, records_of_everyone
from groundswell.simulation.trace import Trace

Passing: TypeAlias = Compartmental | IndependentCascade

_BYTES_A_CHANGE = 64
_LEAST_ROOM = 4096  # changes
_GROWTH = 8  # of the room, when a run must be made again for want of it


@lru_cache(maxsize=32)
def infects_once(model: Compartmental) -> bool:
    """Whether contacts act only on the first state, and it is left only so and never regained."""
    first_is_passive = not model.contact_rates[0].any() and not model.own_rates[0].any()
    return courses_of(model).first_only and first_is_passive and model.settles


def _weights(setup: Setup, model: Passing) -> Floats:
    net = setup.net
    if isinstance(model, IndependentCascade):
        return prepared(net, (model, "rates"), lambda: as_rates(chances_of(net, model), True))
    key = ("contact weights", contact_key(model))
    return prepared(net, key, lambda: contact_weights(net, model))


def _start(setup: Setup, model: Compartmental) -> Start:
    state = setup.start
    records = setup.starters
    if model.contact_rates[0].any() or model.own_rates[0].any():  # even the first state acts
        records = records_of_everyone(state, setup.model)
    return Start(
        nodes=records.node.view(np.uint32),
        states=records.state,
        since=np.minimum(records.since - state.time, 0),
        infectors=records.infector,
        active_so_far=setup.active_so_far.view(np.uint32),
        counts=setup.starting_counts(),
        n_drawn=setup.n_random_seeds,
        seed_state=model.seed_state,
        n_places=setup.n_places,
        until=float(setup.until),
        grid=NO_FLOATS if setup.times is None else setup.times,
    )


class PassageEngine(Engine):
    effort = Effort(per_arc=5)

    def __init__(self, setup: Setup, model: Passing) -> None:
        super().__init__(setup)
        self._model = as_compartments(model)
        self._start = _start(setup, self._model)
        moves = [each for each in setup.interventions or () if isinstance(each, Move)]
        courses = courses_of(self._model)
        returns = any(move.after == model.states[0] for move in moves)
        self._courses = courses._replace(first_only=courses.first_only and not returns)
        weights = _weights(setup, model)
        self._variation = None
        if varies(setup):
            self._variation = Variation(setup, model, self._start, weights)
        cuts = any(courses.fastest[model.states.index(move.before)] for move in moves)
        looks_back = cuts or not self._courses.first_only or bool(courses.fastest[0])
        self._contacts = self._contacts_with(weights, looks_back)
        self._room = max(setup.net.n_nodes * len(model.states), _LEAST_ROOM)

    def _contacts_with(self, weights: Floats, looks_back: bool) -> Contacts:
        setup = self.setup
        net = setup.net
        sizes = weights if self._variation is None else self._variation.sizes
        offsets, heads = net.arcs.unsigned
        in_offsets, in_tails = net.arcs_in.unsigned if looks_back else (offsets, heads)
        return Contacts(
            offsets=offsets,
            heads=heads,
            sizes=sizes,
            is_even=not len(sizes),
            node_places=setup.node_places,
            arc_places=setup.arc_places,
            in_offsets=in_offsets,
            in_tails=in_tails,
            in_arcs=arcs_by_head(net) if looks_back else NOBODY,
        )

    @cached_property
    def _most_found(self) -> int:
        return max(len(self._contacts.heads), self.setup.net.n_nodes) + LANES

    def _work(self, room: int) -> Work:
        """Pages that are never touched cost nothing, so all this is only as large as a run gets."""
        n = self.setup.net.n_nodes
        return Work(
            states=np.zeros(n, np.uint8),
            marks=np.zeros(n, np.uint8),
            records=new_records(n),
            due=np.empty(n),
            source_states=np.empty(n, np.uint8),
            own_next=np.empty(n, np.uint8),
            touched=np.empty(n, np.uint32),
            calendar=new_calendar(n, 2 * self._most_found + 3 * n),
            tasks=np.empty(n + 2, np.int32),
            found=np.empty(n + LANES, np.uint32),
            budgets=np.empty(n),
            counts=np.empty(len(self._model.states), np.int64),
            cursor=np.zeros(N_CURSORS, np.int64),
            log=Trace.with_room(room),
        )

    def trace(self, key: np.uint64, run: int) -> Trace:
        start = self._start._replace(grid=NO_FLOATS)  # a trace's tally has no room for counts
        while True:
            work = self._work(self._room)
            given = (self._contacts, self._courses, self._varying(), start, work)
            run_passages(*given, key, run, Tally.for_a_trace())
            changes = work.cursor[CHANGES]
            if changes <= len(work.log.node):
                return Trace(*(column[:changes] for column in work.log))
            require_memory(_BYTES_A_CHANGE * changes, "Recording every change of so long a run")
            self._room = _GROWTH * len(work.log.node)

    def state_after(self, trace: Trace, length: float, key: np.uint64) -> State:
        """A node's clock is the time since it took its state, so none needs keeping."""
        state = super().state_after(trace, length, key)
        variation = self._variation
        if variation is not None and self.setup.interventions:
            varying = variation.fresh()
            start = self._start._replace(until=float(length), grid=NO_FLOATS)
            given = (self._contacts, self._courses, varying, start, self._work(0))
            run_passages(*given, key, 0, Tally.empty(self.setup, 1))
            state = variation.schedule.remembered(state, varying.windows)
        return replace(state, memory={**state.memory, AGES: ages_after(self.setup, trace, length)})

    def tally(self, key: np.uint64, first: int, count: int) -> Tally:
        tally = Tally.empty(self.setup, count)
        self._add_passages(key, first, tally)
        return tally

    def _add_passages(self, key: np.uint64, first: int, tally: Tally) -> None:
        given = (self._contacts, self._courses, self._varying(), self._start, self._work(0))
        run_passages(*given, key, first, tally)

    def _varying(self) -> Varying | None:
        return None if self._variation is None else self._variation.fresh()
