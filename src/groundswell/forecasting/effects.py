"""What seeding or blocking would change, in the futures of a forecast.

The model on the network says how a change travels, and the forecast says how much is going on. So
each drawn model runs until, left alone, it has grown as much as one of the forecast's futures.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from groundswell.forecasting import quantiles
from groundswell.forecasting.futures import Futures
from groundswell.hints import Id
from groundswell.inference.explanation import Explanation
from groundswell.inference.hazards.draws import ModelDraws
from groundswell.models.adoption import Adoption
from groundswell.results.estimates import LEVEL, Estimate, Z
from groundswell.runtime.arrays import Floats
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import generator_for, key_for
from groundswell.simulation.dials import log_dial
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.setup import Setup
from groundswell.simulation.starts import state_at_end
from groundswell.simulation.state import fresh_state

_MOST_DRAWS = 80
_FASTEST = 1.5  # times the model's own pace, to keep up with the forecast
_POINTS = 31  # in time, up to that
# In the logarithm of a gain: people differ in ways that no log shows, and the model is never quite
# the truth. It is the size of the errors in simulated worlds that break the model's assumptions.
MODEL_DOUBT = 0.3
# A seed surely adopts. A block counts only if that very person would have, which is far less sure.
_BLOCK_DOUBT = 0.7
_DOUBTS = 50  # drawn for each model


class Effects(NamedTuple):
    baseline: float  # the adopters in all at the horizon, if nothing is done
    added: Estimate  # by the seeds, who count themselves
    prevented: Estimate  # by the blocks, likewise


def effects_of(
    why: Explanation,
    futures: Futures | None,
    horizon: float,
    seeds: Sequence[Id],
    blocks: Sequence[Id],
    rng: int,
    workers: Workers,
    runs: int,
) -> Effects:
    """`futures` are those of the log's one item. Without them, a new item starts from nothing.

    Each of the three futures gets about `runs`. Fewer leave more noise, and so a wider interval.
    """
    draws = min(runs, _MOST_DRAWS)
    timeline = why.mechanisms.likelihood.cohort.timeline
    labels = timeline.net.labels
    models: ModelDraws | list[Adoption]
    if futures is None:
        moments = np.linspace(0, horizon, _POINTS)
        models = [why.model] * draws
        start = replace(fresh_state(labels, why.model), dial=log_dial(timeline))
    else:
        moments = np.linspace(0, _FASTEST * horizon, _POINTS)
        models = why.mechanisms.draws(why.verdict, moments[-1], draws, rng)
        start = state_at_end(timeline, why.model)
    alone = Setup(timeline.net, why.model, start, moments[-1])
    seeded = alone.seeded(labels.require(seeds, "seed"))
    blocked = alone.without(labels.require(blocks, "block"))

    random = generator_for(rng, "effects")
    key = key_for(rng, "effects")
    factors = upheld_shares(why, random, draws)
    comparison = _Comparison([alone, seeded, blocked], models, factors, moments, key, runs // draws)
    courses = np.stack(workers.map(comparison, draws, "Measuring gains"), axis=1)
    if futures is None:
        sizes = courses[..., -1]
        baseline = float(sizes[0].mean())
    else:
        forecast = futures.quantiles[0, -1]
        sizes = _at_forecast(courses, moments, horizon, forecast)
        growth = quantiles.in_adopters(quantiles.at_chances(forecast, [0.5]))
        baseline = float(len(timeline.activations) + growth[0])
    left_alone, with_seeds, with_blocks = sizes
    added = doubted(with_seeds - left_alone, random)
    prevented = doubted(left_alone - with_blocks, random, _BLOCK_DOUBT)
    return Effects(baseline, added, prevented)


def upheld_shares(why: Explanation, random: np.random.Generator, draws: int) -> Floats:
    """By draw: a factor on the peer rate, since only the share net of the placebo can be used."""
    share = why.share
    shares = random.normal(share.value, (share.high - share.low) / (2 * Z), draws)
    factors: Floats = shares.clip(0, 1) / (share.value + why.placebo_share)
    return factors


@dataclass(frozen=True, eq=False)
class _Comparison:
    """All setups meet the same chances."""

    setups: list[Setup]
    models: ModelDraws | list[Adoption]
    factors: Floats
    moments: Floats
    key: np.uint64
    runs: int  # of each draw

    def __call__(self, draw: int) -> Floats:
        """By setup and moment: the mean adopters in all."""
        model = with_peers_scaled(self.models[draw], float(self.factors[draw]))
        runs = range(draw * self.runs, (draw + 1) * self.runs)
        sizes = []
        for setup in self.setups:
            engine = engine_for(replace(setup, model=model))
            times = np.sort(np.concatenate([engine.trace(self.key, run).time for run in runs]))
            further = np.searchsorted(times, self.moments * (1 + 1e-12), "right") / self.runs
            sizes.append(len(setup.starters.node) + further)
        return np.array(sizes)


def with_peers_scaled(model: Adoption, factor: float) -> Adoption:
    if isinstance(model.rate, Mapping):
        return replace(model, rate={name: factor * rate for name, rate in model.rate.items()})
    return replace(model, rate=factor * model.rate)


def _at_forecast(courses: Floats, moments: Floats, horizon: float, forecast: Floats) -> Floats:
    """By setup and draw: the size once the first setup has grown as forecast.

    The draw that grows most by the horizon is matched with the highest future, and so on.
    """
    growth = courses[0] - courses[0, :, :1]
    own = quantiles.interpolate(np.array([horizon]), moments, growth)[:, 0]
    ranks = own.argsort(kind="stable").argsort()
    wanted = np.expm1(quantiles.at_chances(forecast, (ranks + 0.5) / len(ranks)))
    # Where nothing happens, the horizon itself is the moment.
    tilt = 1e-6 * (moments / horizon - 1)
    when = quantiles.interpolate(wanted[:, None], growth + tilt, moments)
    return np.array([quantiles.interpolate(when, moments, each)[:, 0] for each in courses])


def doubted(gains: Floats, random: np.random.Generator, doubt: float = MODEL_DOUBT) -> Estimate:
    drawn = gains * random.lognormal(0, doubt, (_DOUBTS, len(gains)))
    tail = (1 - LEVEL) / 2
    low, high = np.quantile(drawn, [tail, 1 - tail])
    return Estimate(float(gains.mean()), float(low), float(high))
