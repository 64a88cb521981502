"""The threshold and the burstiness of each activation, on a log as it is or shuffled."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.data.arcs import pack
from groundswell.data.neighbourhoods import in_degrees_at, spells_in
from groundswell.data.network import Network
from groundswell.data.timeline import Events
from groundswell.measure.shuffles import Dealer, dealer_of
from groundswell.measure.threshold_kernels import Earlier, count_earlier
from groundswell.runtime.arrays import Flags, Floats, Ints, sum_by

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

    def at(self, rows: Ints | Flags) -> "Levels":
        return Levels(*(column[rows] for column in self))

    def defined(self) -> Floats:
        return self.threshold[~np.isnan(self.threshold)]

    def _burst_group(self) -> Ints:
        """The place in `GROUPS`, counted from 1, or 0 for those who were not exposed."""
        group: Ints = (self.k_a > 0).astype(np.int8)
        group += self.threshold >= _EARLY_BELOW
        group += self.threshold > _LATE_ABOVE
        return group

    def burst_groups(self) -> list[Floats]:
        group = self._burst_group()
        return [self.burstiness[group == place + 1] for place in range(len(GROUPS))]

    def statistics(self) -> Statistics:
        defined = self.defined()
        bins = (defined * (BINS - 1) + (0.5 + 1e-9)).astype(int)
        histogram = np.bincount(bins, minlength=BINS) / max(len(defined), 1)
        group = self._burst_group().astype(int)
        sums = sum_by(group, self.burstiness, len(GROUPS) + 1)
        with np.errstate(invalid="ignore"):
            burstiness = (sums / np.bincount(group, minlength=len(sums)))[1:]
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
    def _by_node(self) -> Ints:
        """The activations in order of item and node, so that their arcs are read in order."""
        events = self.activations
        return np.argsort(pack(events.items(), events.node))

    @cached_property
    def _nodes(self) -> Ints:
        return self.activations.node[self._by_node]

    @cached_property
    def _degrees(self) -> Floats:
        return self.net.in_degrees[self._nodes].astype(float)

    def _measure(self, times: Floats) -> Levels:
        """With these times for the activations. Both go in the order of `_by_node`."""
        net = self.net
        earlier = Earlier(*np.empty((3, len(times)), np.int32))
        heard = (*net.arcs_in.unsigned, spells_in(net) if net.is_dated else None)
        log = (self._nodes, times, self.activations.offsets)
        count_earlier(*heard, *log, self.window + self.slack, np.full(net.n_nodes, np.inf), earlier)
        k_in = in_degrees_at(net, self._nodes, times) if net.is_dated else self._degrees
        k_a = earlier.adoption
        with np.errstate(invalid="ignore"):
            lower_bound = np.where(k_a > 0, earlier.last_exposure / k_in, np.nan)
            return Levels(k_a, k_a / k_in, lower_bound, (k_a - earlier.window) / k_a)

    def measure(self) -> Levels:
        """Of the activations from the start on, in their order."""
        times = self.activations.time
        places = np.empty_like(self._by_node)
        places[self._by_node] = np.arange(len(places))
        levels = self._measure(times[self._by_node]).at(places[times >= self.start])
        return levels._replace(k_a=levels.k_a.astype(np.int64))

    @cached_property
    def _dealer(self) -> Dealer:
        return dealer_of(self.net, self.activations, self.start, self.rng)

    def shuffled(self, index: int) -> Statistics:
        times = self._dealer.times(index).take(self._by_node)
        levels = self._measure(times)
        is_observed = times >= self.start
        return (levels if is_observed.all() else levels.at(is_observed)).statistics()
