"""A forecast under interventions.

The model on the network says what they change, and the forecast how much is going on. So what they
prevent is taken from the forecast in proportion, and what they bring about is added to it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from groundswell.data.timeline import Timeline
from groundswell.errors import InputError
from groundswell.forecasting import quantiles
from groundswell.forecasting.effects import MODEL_DOUBT, doubted, upheld_shares, with_peers_scaled
from groundswell.forecasting.futures import Futures, Settings
from groundswell.forecasting.network_futures import has_edges_ahead
from groundswell.inference.hazards.draws import ModelDraws
from groundswell.models.adoption import Adoption
from groundswell.models.interventions import Intervention, When
from groundswell.runtime.arrays import Floats
from groundswell.runtime.streams import generator_for, key_for
from groundswell.simulation.dials import Settled, log_dial, refuse_bare
from groundswell.simulation.engines.agendas import Schedule
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.engines.legs import LegEngine
from groundswell.simulation.setup import Setup
from groundswell.simulation.starts import state_at_end
from groundswell.simulation.timing import check_suited
from groundswell.tables.durations import seconds_in

_DRAWS = 40
_RUNS = 10  # of each draw
_ANY_MODEL = Adoption("simple")  # all that `explain` fits have the same states


def plan_from_now(
    timeline: Timeline, interventions: tuple[Intervention, ...], horizon: float
) -> Setup:
    """The run from the log's end, checked before anything is fitted."""
    if not has_edges_ahead(timeline, horizon):
        raise InputError(
            "The network's edges end before the horizon, so nothing tells whom interventions would "
            "reach. Lengthen it with net.repeated(n), or take net.aggregated()."
        )
    for each in interventions:
        check_suited(_ANY_MODEL, each)
    start = state_at_end(timeline, _ANY_MODEL)
    settled = tuple(_settled(timeline, each) for each in interventions)
    setup = Setup(timeline.net, _ANY_MODEL, start, horizon, interventions=settled)
    Schedule(setup)
    return setup


def _settled(timeline: Timeline, intervention: Intervention) -> Intervention:
    """A length, such as "6h", counts from the log's end, as the horizon does."""
    dial = log_dial(timeline)
    times: dict[str, Any] = {}
    for name in ("at", "until"):
        given = getattr(intervention, name)
        if given is not None and not isinstance(given, When):
            from_now = timeline.duration * (seconds_in(given) is not None)
            times[name] = Settled(from_now + dial.time_of(given, name))
    if intervention.has_units:
        for name in ("lasting", "every"):
            refuse_bare(name, getattr(intervention, name))
    if min(times.values(), default=np.inf) < timeline.duration:
        end = timeline.clock.times([timeline.end])[0]
        raise InputError(f"{intervention!r} lies before the log's end, {end}. Give a later time.")
    return replace(intervention, **times)


def act_on(futures: Futures, plan: Setup, settings: Settings) -> None:
    """Change the quantiles of the one item, and note the effect at the horizon."""
    why = futures.explanation
    assert why is not None
    random = generator_for(settings.rng, "interventions")
    models = why.mechanisms.draws(why.verdict, plan.until, _DRAWS, settings.rng)
    factors = (
        np.ones(_DRAWS) if why.verdict == "spontaneous" else upheld_shares(why, random, _DRAWS)
    )
    pairs = _Pairs(plan, models, factors, futures.ahead, key_for(settings.rng, "interventions"))
    without, acted, moved = np.stack(settings.workers.map(pairs, _DRAWS, "Intervening"), axis=1)

    kept = np.divide(acted, without, out=np.ones_like(acted), where=acted < without)
    added = (acted - without).clip(0)
    growth = np.expm1(futures.quantiles[0].clip(0))
    median = np.expm1(quantiles.at_chances(futures.quantiles[0, -1].clip(0), [0.5]))
    futures.effect = doubted(added[:, -1] - median * (1 - kept[:, -1]), random)

    doubts = random.lognormal(0, MODEL_DOUBT, (_DRAWS, 1))
    changed = growth * (kept**doubts)[..., None] + (added * doubts)[..., None]
    changed = changed.clip(moved[..., None])  # those who are moved are certain
    parts = np.log1p(np.maximum.accumulate(changed, axis=1))
    weights = [np.full(len(futures.ahead), 1 / _DRAWS)] * _DRAWS
    most = np.log1p(plan.net.n_nodes - len(plan.starters.node))
    pooled = quantiles.pool(list(parts), weights).clip(parts.min(axis=(0, 2))[:, None])
    futures.quantiles[0] = np.minimum(pooled, futures.quantiles[0].clip(most))


@dataclass(frozen=True, eq=False)
class _Pairs:
    plan: Setup
    models: ModelDraws
    factors: Floats
    ahead: Floats
    key: np.uint64

    def __call__(self, draw: int) -> Floats:
        """By time ahead: the mean further adopters without, with, and by the moves themselves."""
        model = with_peers_scaled(self.models[draw], float(self.factors[draw]))
        acted = replace(self.plan, model=model)
        runs = range(draw * _RUNS, (draw + 1) * _RUNS)
        alone = engine_for(replace(acted, interventions=None))
        engine = engine_for(acted)
        without = [alone.trace(self.key, run).time for run in runs]
        if isinstance(engine, LegEngine):
            journeys = [engine.journey(self.key, run) for run in runs]
            with_them = [journey.trace.time for journey in journeys]
            moved = [np.array(journey.moved) for journey in journeys]
        else:
            with_them = [engine.trace(self.key, run).time for run in runs]
            moved = [np.empty(0)]
        return np.array([self._mean_by(times) for times in (without, with_them, moved)])

    def _mean_by(self, times: list[Floats]) -> Floats:
        ordered = np.sort(np.concatenate(times))
        return np.searchsorted(ordered, self.ahead * (1 + 1e-12), "right") / _RUNS
