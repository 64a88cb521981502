"""Futures of one item on its network, slowed by unequal readiness and by waning interest.

Both lower everyone's hazard alike as time goes on, which is the same as running the model's clock
more slowly. So one set of runs serves for every degree of either.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from groundswell.forecasting.quantiles import interpolate
from groundswell.inference.explanation import Explanation
from groundswell.inference.hazards.draws import ModelDraws
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import key_for
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.setup import Setup
from groundswell.simulation.starts import state_at_end


class Slowing(NamedTuple):
    unevenness: float  # the variance of readiness, over its mean squared
    waning: float  # the log hazard's fall over a time as long as the log


# From none to as much as real products show. The trial on the log's past chooses among them.
SLOWINGS = [Slowing(*pair) for pair in product((0.0, 1.0, 4.0), (0.0, 1.5, 6.0))]


class Runs(NamedTuple):
    further: Ints  # by run: the adopters up to each of `ahead`
    ahead: Floats
    left: int  # who have not adopted
    duration: float  # of the log

    def slowed(self, slowing: Slowing) -> Ints:
        """As `further`."""
        further = np.pad(self.further, ((0, 0), (1, 0))).astype(float)
        # The eager go first. With a gamma law, the rest's mean readiness is a power of their share.
        remaining = 1 - (further[:, 1:] + further[:, :-1]) / 2 / (self.left + 1)
        delays = remaining**-slowing.unevenness
        reached = np.pad(np.cumsum(np.diff(self.ahead, prepend=0) * delays, 1), ((0, 0), (1, 0)))
        interest = self.ahead
        if slowing.waning:
            lifetime = self.duration / slowing.waning
            interest = -lifetime * np.expm1(-self.ahead / lifetime)
        return interpolate(interest, reached, further).round().astype(np.int64)


def run_on_network(why: Explanation, ahead: Floats, runs: int, rng: int, workers: Workers) -> Runs:
    """Each run has parameters of its own, drawn from what the log allows."""
    timeline = why.mechanisms.likelihood.cohort.timeline
    horizon = float(ahead[-1])
    models = why.mechanisms.draws(why.verdict, horizon, runs, rng)
    setup = Setup(timeline.net, why.model, state_at_end(timeline, why.model), horizon)
    future = _Future(setup, models, ahead, key_for(rng, "future"))
    further = np.array(workers.map(future, runs, "Forecasting"))
    return Runs(further, ahead, timeline.net.n_nodes - len(timeline.activations), timeline.duration)


@dataclass(frozen=True, eq=False)
class _Future:
    setup: Setup
    models: ModelDraws
    ahead: Floats
    key: np.uint64

    def __call__(self, run: int) -> Ints:
        trace = engine_for(replace(self.setup, model=self.models[run])).trace(self.key, run)
        # An adoption on a step counts at that step, whatever its rounding.
        return np.searchsorted(trace.time, self.ahead * (1 + 1e-12), "right")
