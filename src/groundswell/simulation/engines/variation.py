"""Whatever makes the rates of first passage vary: dates, layers, infectiousness, interventions."""

import math

import numpy as np

from groundswell.data.network import prepared
from groundswell.models.cascades import IndependentCascade
from groundswell.models.compartments import Compartmental
from groundswell.models.layer_rates import contact_rates_by_layer
from groundswell.runtime.arrays import Floats
from groundswell.simulation.engines.agendas import Schedule, n_layers
from groundswell.simulation.engines.contacts import NO_FLOATS, contact_key
from groundswell.simulation.engines.courses import as_compartments, as_rates, courses_of
from groundswell.simulation.engines.passage_state_kernels import Varying
from groundswell.simulation.engines.start_kernels import Start
from groundswell.simulation.engines.varying_ties import arc_sizes, ties_for
from groundswell.simulation.setup import Setup
from groundswell.simulation.trace import Trace

AGES = "ages"  # in a state's memory: the time since each node last left the first state


def ages_after(setup: Setup, trace: Trace, length: float) -> Floats:
    start = setup.start
    ages = start.memory.get(AGES, np.full(setup.net.n_nodes, np.nan)) + length
    starters = setup.starters
    ages[starters.node] = np.fmax(ages[starters.node], start.time + length - starters.since)
    are_new = trace.before == 0
    ages[trace.node[are_new]] = length - trace.time[are_new]
    return ages


def varies(setup: Setup) -> bool:
    model = setup.model
    if not isinstance(model, Compartmental):
        return True
    is_uneven = bool(model.layer_rates) or model.infectiousness is not None
    return is_uneven or setup.net.is_dated or bool(setup.interventions)


class Variation:
    def __init__(
        self, setup: Setup, given: Compartmental | IndependentCascade, start: Start, weights: Floats
    ) -> None:
        self._setup = setup
        self._start = start
        self._model = model = as_compartments(given)
        self._tries_once = isinstance(given, IndependentCascade)
        self.schedule = Schedule(setup)
        self._rates = as_rates(contact_rates_by_layer(setup.net, model), model.in_rounds)
        self.ties = ties_for(
            setup,
            weights,
            is_weighted=model.weighted,
            has_layer_rates=bool(model.layer_rates),
            names_layers=self.schedule.names_layers,
        )
        self._most = self.schedule.most_factor()
        if model.in_rounds and self._most > 1:  # twice a chance may be far more than twice its rate
            self._most = math.inf
        fastest = courses_of(model).fastest.clip(1e-300)
        by_layer = (self._rates / fastest[:, None, None]).max(axis=(0, 1))
        weighing = given if self._tries_once else contact_key(model)
        key = (
            "sizes",
            weighing,
            len(self.ties.first),
            *by_layer,
            self.ties.unit,
            model.in_rounds,
        )
        self.sizes = prepared(setup.net, key, lambda: arc_sizes(self.ties, by_layer))

    @property
    def _is_steady(self) -> bool:
        return not (self._model.in_rounds or self._model.profile or len(self.ties.first))

    @property
    def has_only_dates(self) -> bool:
        is_dated = len(self.ties.spells.timetable) > 0
        return is_dated and self._is_steady and not self._setup.interventions

    def _infected_at_start(self) -> Floats:
        start = self._start
        state = self._setup.start
        if AGES not in state.memory:
            return start.since
        earlier: Floats = np.fmin(-state.memory[AGES][start.nodes], start.since)
        return earlier

    def fresh(self) -> Varying:
        """With the parts that a run changes made anew."""
        profile = self._model.profile
        n_moves = len(self.schedule.moves)
        return Varying(
            ties=self.ties,
            scales=self.schedule.fresh_scales(),
            rates=self._rates,
            most=self._most,
            tries_once=self._tries_once,
            is_steady=self._is_steady,
            ages=NO_FLOATS if profile is None else profile.curve.times,
            infectiousness=NO_FLOATS if profile is None else profile.curve.totals,
            infected_at_start=NO_FLOATS if profile is None else self._infected_at_start(),
            agenda=self.schedule.agenda,
            infected=NO_FLOATS if profile is None else np.empty(self._setup.net.n_nodes),
            windows=self.schedule.fresh_windows(),
            cursors=np.empty(2 * n_layers(self._setup.net) + 1, np.int64),
            limits=np.array([[np.inf], [-np.inf]]).repeat(len(self._model.states), axis=1),
            idle_since=np.empty(n_moves, np.int64),
            is_idle=np.empty(n_moves, bool),
        )
