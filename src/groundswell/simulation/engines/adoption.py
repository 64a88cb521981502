"""The engine of the `Adoption` model."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from groundswell.data.neighbourhoods import arcs_by_head, degree_steps
from groundswell.data.network import Network
from groundswell.data.timetable_kernels import Degrees
from groundswell.models.adoption import Adoption, response_of
from groundswell.models.background import Background
from groundswell.models.course_kernels import course_of
from groundswell.models.layer_rates import rates_by_arc, rates_by_layer
from groundswell.models.response_kernels import rule_for
from groundswell.runtime.arrays import Floats
from groundswell.simulation.engines.adoption_kernels import adopt, adopt_many
from groundswell.simulation.engines.agendas import Schedule, n_layers
from groundswell.simulation.engines.background_kernels import Unprompted
from groundswell.simulation.engines.base import Effort, Engine, Tally
from groundswell.simulation.engines.hazard_kernels import Adopters, Hazards, draw_immune, withstood
from groundswell.simulation.engines.varying_peer_kernels import Neighbours
from groundswell.simulation.engines.varying_ties import ties_for
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import State
from groundswell.simulation.trace import Trace

_ROUNDING = 1e-12  # a last step must count, whatever its rounding
_IMMUNE = "immune"  # in a state's memory
_NOTHING = np.empty(0)
_BY_DEGREE = ("fractional", "threshold")


def _stretch(
    background: Background, net: Network, origin: float, begin: float, end: float
) -> Unprompted:
    """From `begin` to `end`, on a clock whose 0 lies at the model's time `origin`."""
    starts = background.starts - origin
    edges = np.append(starts, end if end < math.inf else starts[-1]).clip(begin, end)
    totals = np.cumsum(background.rates * np.diff(edges), axis=1)
    entries = background.entries
    return Unprompted(
        group=background.groups_on(net),
        factor=background.factors_on(net),
        edges=edges,
        cumulative=np.hstack([np.zeros((len(totals), 1)), totals]),
        entry=_NOTHING if entries is None else entries.times.numbers(net) - origin,
        waits=_NOTHING if entries is None else np.append(entries.waits, np.inf),
        by_band=_NOTHING if entries is None else entries.factors,
    )


def _neighbours(setup: Setup, model: Adoption) -> Neighbours:
    net = setup.net
    schedule = Schedule(setup)
    scales = schedule.fresh_scales(setup.start.lag)
    rate = model.rate
    by_layer = isinstance(rate, Mapping)
    ties = ties_for(
        setup,
        _NOTHING,
        is_weighted=False,
        has_layer_rates=by_layer,
        names_layers=schedule.names_layers,
    )
    same_rates = np.full(n_layers(net), 0 if isinstance(rate, Mapping) else rate, float)
    most_periods = int(net.in_degrees.max()) * len(scales.edges)
    return Neighbours(
        ties=ties._replace(origin=ties.origin - setup.start.lag),
        scales=scales,
        rates=rates_by_layer(net, rate) if isinstance(rate, Mapping) else same_rates,
        rule=rule_for(model.mechanism, model.threshold, model.count),
        degrees=degree_steps(net) if model.mechanism in _BY_DEGREE else _no_degrees(net),
        in_offsets=net.arcs_in.offsets,
        in_tails=net.arcs_in.heads,
        in_arcs=arcs_by_head(net),
        most_stretches=most_periods + 2 * len(ties.spells.since),
    )


def _no_degrees(net: Network) -> Degrees:
    return Degrees(np.zeros(net.n_nodes + 1, np.int64), _NOTHING, np.empty(0, np.int32))


class AdoptionEngine(Engine):
    """The kernel's time 0 is the last moment at which adoptions could take effect."""

    effort = Effort(per_arc=15, per_node=5)

    def __init__(self, setup: Setup, model: Adoption) -> None:
        super().__init__(setup)
        net = setup.net
        self._step = float(model.step or 0)
        self._lag = setup.start.lag
        origin = setup.start.time - self._lag
        until = setup.until + self._lag

        starters = setup.start.by_time
        self._adopters = Adopters(starters.node, starters.since - origin)
        response = response_of(net.in_degrees, model.mechanism, model.threshold, model.count)
        rate = model.rate
        peer = response.weights * (1 if isinstance(rate, Mapping) else rate)
        by_arc = rates_by_arc(net, rate) if isinstance(rate, Mapping) else _NOTHING
        self._hazards = Hazards(
            offsets=net.arcs.offsets,
            heads=net.arcs.heads,
            peer=peer,
            by_arc=by_arc,
            tipping=response.tipping,
            course=course_of(model.delay or model.fade, model.delay_shape if model.delay else 1),
            step=self._step,
            background=_stretch(model.unprompted, net, origin, 0.0, until),
            immune=_NOTHING,
            until=until * (1 + _ROUNDING),
            places=setup.node_places,
            arc_places=setup.arc_places,
            fastest=float(peer.max(initial=0) * (by_arc.max() if len(by_arc) else 1)),
        )
        self._neighbours = None
        if net.is_dated or setup.interventions:
            self._neighbours = _neighbours(setup, model)
        if model.immune:
            self._hazards = self._hazards._replace(immune=self._chances_of_immunity(model, origin))

    def _chances_of_immunity(self, model: Adoption, origin: float) -> Floats:
        """What earlier runs drew. Of anyone else, it is likelier the more they have withstood."""
        net = self.setup.net
        chances = np.full(net.n_nodes, float(model.immune))
        if origin:
            past = self._hazards._replace(
                background=_stretch(model.unprompted, net, origin, -origin, 0.0)
            )
            lived = withstood(past, self._adopters, self._neighbours)
            chances /= model.immune + (1 - model.immune) * np.exp(-lived)
        known = self.setup.start.memory.get(_IMMUNE)
        return chances if known is None else np.where(np.isnan(known), chances, known)

    def trace(self, key: np.uint64, run: int) -> Trace:
        nodes, times, parents = adopt(self._hazards, self._adopters, self._neighbours, key, run)
        return Trace.of_adoptions(nodes, (times - self._lag).clip(0, self.setup.until), parents)

    def state_after(self, trace: Trace, length: float, key: np.uint64) -> State:
        state = super().state_after(trace, length, key)
        if len(self._hazards.immune):
            drawn = draw_immune(self._hazards, key, 0).astype(float)
            state = replace(state, memory={**state.memory, _IMMUNE: drawn})
        if self.setup.interventions:
            schedule = Schedule(self.setup)
            state = schedule.remembered(state, schedule.agenda.planned)
        lag = 0.0
        if self._step:
            steps = (self._lag + length) / self._step
            lag = max(steps - math.floor(steps * (1 + _ROUNDING)), 0) * self._step
        return replace(state, lag=lag)

    def tally(self, key: np.uint64, first: int, count: int) -> Tally:
        if self.setup.times is not None:
            return super().tally(key, first, count)
        tally = Tally.empty(self.setup, count)
        given = (self._hazards, self._adopters, self._neighbours)
        adopt_many(*given, key, first, tally.sizes, tally.hits)
        return tally
