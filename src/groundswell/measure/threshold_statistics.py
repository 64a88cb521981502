"""The threshold and the burstiness of each activation, on a log as it is or shuffled."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.data.arcs import Arcs
from groundswell.data.neighbourhoods import in_degrees_at
from groundswell.data.network import Network
from groundswell.data.timeline import Events
from groundswell.measure.histories import histories, in_batches
from groundswell.measure.shuffles import Dealer, dealer_of
from groundswell.runtime.arrays import Floats, Ints, flags_at

BINS = 11  # centred on 0, 0.1, ... 1, so that the peaks at 0, 1/2 and 1 have a bin each
GROUPS = ("below 0.2", "0.2 to 0.5", "above 0.5")  # of thresholds, as in the protest study
_EARLY_BELOW = 0.2
_LATE_ABOVE = 0.5


class Statistics(NamedTuple):
    histogram: Floats
    burstiness: Floats  # the mean in each of `GROUPS`
    mean: float


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else np.nan


class Levels(NamedTuple):
    """One value an activation. NaN is undefined."""

    k_a: Ints
    threshold: Floats
    lower_bound: Floats
    burstiness: Floats

    def defined(self) -> Floats:
        return self.threshold[~np.isnan(self.threshold)]

    def burst_groups(self) -> list[Floats]:
        group = (self.threshold >= _EARLY_BELOW).astype(int) + (self.threshold > _LATE_ABOVE)
        was_exposed = self.k_a > 0
        return [self.burstiness[was_exposed & (group == index)] for index in range(len(GROUPS))]

    def statistics(self) -> Statistics:
        defined = self.defined()
        bins = np.floor(defined * (BINS - 1) + 0.5 + 1e-9).astype(int)
        histogram = np.bincount(bins, minlength=BINS) / max(len(defined), 1)
        burstiness = np.array([_mean(values) for values in self.burst_groups()])
        return Statistics(histogram, burstiness, _mean(defined))


@dataclass(frozen=True, eq=False)
class LevelMeter:
    """All that a worker needs to measure one log."""

    net: Network
    activations: Events
    start: float
    window: float
    slack: float
    rng: int

    @cached_property
    def _arcs(self) -> Arcs:
        """Only the exposures of adopters count, and no shuffle changes who those are."""
        arcs = self.net.arcs.dates_only
        return arcs.where(arcs.joins(flags_at(self.activations.node, arcs.n_nodes)))

    def measure(self, activations: Events) -> Levels:
        parts = map(self._measure, in_batches(self._arcs, activations))
        return Levels(*map(np.concatenate, zip(*parts, strict=True)))

    def _measure(self, activations: Events) -> Levels:
        past = histories(self._arcs, activations)
        past = past.held_at(past.adopted)
        is_observed = activations.time >= self.start
        records = past.adopters[is_observed]
        k_in = in_degrees_at(self.net, activations.node, activations.time)[is_observed]
        k_a = past.levels[records]
        window_opens = activations.time[is_observed] - self.window - self.slack
        before_window = past.level_before(records, window_opens)
        last_exposure = np.append(0, past.exposed)[past.starts[records + 1]]
        before_last = past.level_before(records, last_exposure)
        with np.errstate(invalid="ignore"):
            lower_bound = np.where(k_a > 0, before_last / k_in, np.nan)
            return Levels(k_a, k_a / k_in, lower_bound, (k_a - before_window) / k_a)

    @cached_property
    def _dealer(self) -> Dealer:
        return dealer_of(self.net, self.activations, self.start, self.rng)

    def shuffled(self, index: int) -> Statistics:
        return self.measure(self._dealer.deal(index)).statistics()
