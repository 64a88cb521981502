"""Seeds for IC and LT, from reverse-reachable sets with the online bounds of OPIM-C."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.data.network import prepared
from groundswell.intervention.plan import Choice
from groundswell.intervention.reach_kernels import GROUP
from groundswell.intervention.reach_sets import Sample, Sampler, sources_of
from groundswell.intervention.trials import Trial
from groundswell.models.cascades import Cascade
from groundswell.results.words import plans as words
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.memory import free_memory, require_memory
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import key_for
from groundswell.simulation.state import NOBODY

_CERTIFIED_ENOUGH = 1 - 1 / math.e - 0.1  # the usual aim: the greedy bound, less 0.1
_SLACK = math.log(3 * 30 / 0.01)  # three bounds, over up to 30 doublings, fail once in 100
_PILOT_SETS = 4 * GROUP
_FEWEST_SETS = 2048
_FEWEST_ENTRIES = 500_000  # fewer take no less time
LEVELLED = 0.012  # the regret, which is about twice what the chosen seeds still lose
_HUGE_SET = 500  # nodes on average, from which it pays to fix some seeds first
_SENTINEL_SHARE = 0.1  # of the sets, that such a seed must cover
_BYTES_PER_ENTRY = 16  # members, their copy while the sample grows, and the index
_BYTES_PER_PLACE = 5  # in the room for one group
# Among near ties the samples would grow without end, to settle a choice that hardly matters.
_BYTES_PER_NODE = 10_000
_BYTES_FOR_ANY_NETWORK = 400_000_000


class _Sentinels(NamedTuple):
    """Seeds that are fixed first. Later sets stop on meeting one."""

    nodes: Ints = NOBODY
    shares: Floats = np.empty(0)  # of the sets that each is the first to cover
    least_share: float = 0.0  # a lower bound on their sum


class Sampling:
    """Samples for one question. A set starts at a node that is drawn by its worth."""

    def __init__(
        self, trial: Trial, model: Cascade, max_memory: float | None, rng: int, workers: Workers
    ) -> None:
        net = trial.setup.net
        require_memory(_BYTES_PER_PLACE * GROUP * net.n_nodes, "Sampling on this network")
        sources = prepared(net, ("sources", model), lambda: sources_of(net, model))
        self.total_value = float(net.n_nodes)
        if trial.worth is not None:
            self.total_value = float(trial.worth.sum())
            sources = sources._replace(worth=np.cumsum(trial.worth) / self.total_value)
        self._sampler = Sampler(sources, trial.setup.rounds)
        self._most_entries = (max_memory or _usual_memory(net.n_nodes)) / _BYTES_PER_ENTRY
        self._committed = trial.setup.starters.node
        self._rng = rng
        self._workers = workers
        self.pilot = self.sample("pilot")
        self.pilot.grow_to(_PILOT_SETS if _PILOT_SETS * net.n_nodes < self._most_entries else GROUP)

    def sample(self, purpose: str, index: int = 0, fixed: Ints = NOBODY) -> Sample:
        taken = np.append(self._committed, fixed)
        return Sample(self._sampler, taken, key_for(self._rng, purpose, index), self._workers)

    @property
    def first_size(self) -> int:
        per_set = 1 + self.pilot.n_entries / self.pilot.n_sets
        wanted = max(_FEWEST_SETS, _FEWEST_ENTRIES / per_set)
        affordable = self._most_entries / 2 / per_set
        return GROUP * max(int(min(wanted, affordable) // GROUP), 1)

    def is_full(self, *samples: Sample) -> bool:
        """Whether doubling them would take too much memory."""
        return 2 * sum(each.n_entries + each.n_sets for each in samples) > self._most_entries


def select(sampling: Sampling, candidates: Ints, k: int) -> Choice:
    """Double two independent samples until each one's choice does nearly as well on the other.

    `candidates` are in order of preference, which settles ties.
    """
    sentinels = _sentinels(sampling.pilot, sampling.sample("sentinels"), candidates, k)
    if len(sentinels.nodes):
        candidates = candidates[~np.isin(candidates, sentinels.nodes)]
    wanted = k - len(sentinels.nodes)

    one = sampling.sample("sets", 0, sentinels.nodes)
    other = sampling.sample("sets", 1, sentinels.nodes)
    total = sampling.first_size
    while True:
        one.grow_to(total)
        other.grow_to(total)
        chosen, left = one.choose(candidates, wanted)
        rival, _ = other.choose(candidates, wanted)
        gains = other.gains(chosen)
        own = int(one.gains(chosen).sum())
        fresh = int(gains.sum())
        regret = (own - one.gains(rival).sum()) + (other.gains(rival).sum() - fresh)

        # The sentinels' gain stands in both bounds, where a low value for it is the cautious one.
        certain = sentinels.least_share * total
        best = _best_possible(one.counts[candidates], left[candidates], own, k, wanted)
        ratio = (certain + _at_least(fresh)) / (certain + _at_most(best))
        has_levelled = regret <= LEVELLED * (fresh + certain)
        is_done = has_levelled and (ratio >= _CERTIFIED_ENOUGH or not own)
        if is_done or sampling.is_full(one, other):
            break
        total *= 2
    shares = np.append(sentinels.shares, gains / total)
    method = words.by_sampling(2 * total, was_cut_short=not is_done)
    return Choice(np.append(sentinels.nodes, chosen), method, shares * sampling.total_value, ratio)


def _usual_memory(n_nodes: int) -> float:
    """The number of sets that a choice needs grows with the number of nodes."""
    return min(max(_BYTES_FOR_ANY_NETWORK, _BYTES_PER_NODE * n_nodes), free_memory() / 2)


def _sentinels(pilot: Sample, check: Sample, candidates: Ints, k: int) -> _Sentinels:
    """When sets are huge, the seeds that cover most of them."""
    if k == 1 or pilot.n_entries < _HUGE_SET * pilot.n_sets:
        return _Sentinels()
    chosen, _ = pilot.choose(candidates, k - 1)
    nodes = chosen[pilot.gains(chosen) >= _SENTINEL_SHARE * pilot.n_sets]
    if not len(nodes):
        return _Sentinels()
    check.grow_to(pilot.n_sets)  # measured afresh, since the pilot flatters what it chose
    covered = check.gains(nodes)
    return _Sentinels(nodes, covered / check.n_sets, _at_least(covered.sum()) / check.n_sets)


def _best_possible(counts: Ints, left: Ints, own: int, k: int, chosen: int) -> float:
    """No k nodes cover more sets of the sample in which `chosen` greedy ones covered `own`."""

    def top(values: Ints) -> int:
        return int(np.partition(values, -min(k, len(values)))[-k:].clip(0).sum())

    by_greed = own / (1 - (1 - 1 / k) ** chosen)
    return min(top(counts), own + top(left), by_greed)


def _at_least(covered: float) -> float:
    """A lower bound on the mean of a count of covered sets."""
    root = math.sqrt(covered + 2 * _SLACK / 9) - math.sqrt(_SLACK / 2)
    return max(root**2 - _SLACK / 18, 0)


def _at_most(covered: float) -> float:
    return (math.sqrt(covered + _SLACK / 2) + math.sqrt(_SLACK / 2)) ** 2
