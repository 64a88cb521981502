"""Seeds for IC and LT, from reverse-reachable sets with the online bounds of OPIM-C."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.intervention.coverage import Coverage, covered_in
from groundswell.intervention.plan import Choice
from groundswell.intervention.reach_kernels import GROUP
from groundswell.intervention.reach_sets import Sample
from groundswell.intervention.sampling import GROWTH, MOST_SIZES, Sampling, regret
from groundswell.results.words import plans as words
from groundswell.runtime.arrays import Ints
from groundswell.simulation.state import NOBODY

_CERTIFIED_ENOUGH = 1 - 1 / math.e - 0.1  # the usual aim: the greedy bound, less 0.1
_SLACK = math.log(3 * MOST_SIZES / 0.01)  # three bounds, at any of the sizes, fail once in 100
# The regret between the halves, as a share of the sets covered. A choice from the whole sample
# still loses about a quarter of that.
_LEVELLED = 0.015
_FEWEST_COVERED = 6000  # sets. With fewer, the halves might agree by luck
_TRUSTED_LEAP = 3  # regret falls as the sample grows, and up to this factor is not measured again
_LONGEST_LEAP = 8
_CLEAR_LEAD = 3  # standard errors
_HOPELESS = 4  # standard errors below the last gain. When memory is full, such nodes give way
_CHECKED = 3000  # covered sets, for a lower bound within 8% of the mean
_HUGE_SET = 500  # nodes on average, from which it pays to fix some seeds first
_SENTINEL_SHARE = 0.1  # of the sets, that such a seed must cover
_WIDENING = 8  # of the nodes that the greedy choice looks at
_FEWEST_LOOKED_AT = 200


class _Sentinels(NamedTuple):
    """Seeds that are fixed first. Later sets stop on meeting one."""

    nodes: Ints = NOBODY
    least_share: float = 0.0  # a lower bound on the share of the sets that they cover


class _Shortfall(NamedTuple):
    factor: float  # about how many times larger the sample has to be
    is_measured: bool  # or else it is too small to tell


class _Greedy:
    """The greedy choice of `k` on a sample, which looks at `width` candidates or more."""

    def __init__(self, sample: Sample, candidates: Ints, k: int, width: int = 0) -> None:
        self._k = k
        self.width = max(width, _WIDENING * k + _FEWEST_LOOKED_AT)
        counts = sample.counts[candidates]
        stored = counts
        if sample.is_kept is not None:
            stored = np.where(sample.is_kept[candidates], counts, -1)
        while True:
            floor = max(_kth_largest(stored, self.width), 0)
            self.coverage = Coverage(sample, candidates[stored >= floor])
            ones = np.ones(len(self.coverage.listed))
            self._offers = self.coverage.offers(self.coverage.listed, ones, ones)
            self.chosen = self.choose(None)
            self.gains = self.coverage.gains(self.chosen)
            if self.gains[-1] >= floor - 1:  # nobody left out could have won
                break
            self.width = 2 * int(np.count_nonzero(stored > self.gains[-1]))
        self._best_unlisted = int((counts * (stored < floor)).max())
        self.least_hopeful = self.gains[-1] - _HOPELESS * math.sqrt(self.gains[-1])

    def choose(self, half: int | None) -> Ints:
        chosen = self.coverage.buy(self._offers, self._k, NOBODY, half)
        if len(chosen) == self._k:
            return chosen
        listed = self.coverage.listed
        return np.append(chosen, listed[~np.isin(listed, chosen)][: self._k - len(chosen)])

    def doubt(self) -> int:
        return regret(self.coverage, self.choose(0), self.choose(1))

    def leads_clearly(self) -> bool:
        """Whether nobody else comes near the last that was chosen."""
        is_other = ~np.isin(self.coverage.listed, self.chosen)
        left = self.coverage.left_after(self.chosen[:-1])[is_other]
        rival = left.max(initial=self._best_unlisted)
        return bool(self.gains[-1] - rival >= _CLEAR_LEAD * math.sqrt(self.gains[-1] + rival))

    def best_possible(self, k: int) -> float:
        """No k nodes cover more than the first few of the chosen plus the k best gains left."""
        bound = self.gains.sum() / (1 - (1 - 1 / k) ** self._k)
        unlisted = np.full(k, self._best_unlisted)
        for count in {0, self._k // 3, self._k}:
            left = np.append(self.coverage.left_after(self.chosen[:count]), unlisted)
            bound = min(bound, self.gains[:count].sum() + np.partition(left, -k)[-k:].sum())
        return float(bound)


def select(sampling: Sampling, candidates: Ints, k: int) -> Choice:
    """Grow a sample until what is still in doubt could hardly change the spread.

    `candidates` are in order of preference, which settles ties.
    """
    sentinels = _sentinels(sampling, candidates, k)
    if len(sentinels.nodes):
        candidates = candidates[~np.isin(candidates, sentinels.nodes)]
    sample = sampling.sample("sets", sentinels.nodes)
    check = sampling.sample("check", sentinels.nodes)
    width = 0
    worth_a_look = 0.0
    enough = math.inf
    for n_sets in sampling.growing(sample):
        if n_sets < worth_a_look and not sampling.is_full(sample):
            continue
        greedy = _Greedy(sample, candidates, k - len(sentinels.nodes), width)
        width = greedy.width
        if sampling.is_full(sample):
            sample.narrow_to(candidates[sample.counts[candidates] >= greedy.least_hopeful])
        if n_sets < enough:
            shortfall = _shortfall(greedy, sentinels)
            worth_a_look = n_sets * min(shortfall.factor, _LONGEST_LEAP) / GROWTH**0.5
            if shortfall.is_measured and shortfall.factor <= _TRUSTED_LEAP:
                enough = worth_a_look
        if n_sets < enough and not sampling.is_full(sample):
            continue
        check.is_kept = sample.is_kept
        ratio = _certified(sampling, greedy, check, sentinels, k)
        is_done = n_sets >= enough and (ratio >= _CERTIFIED_ENOUGH or not greedy.gains.any())
        if is_done or sampling.is_full(sample):
            break
    chosen = np.append(sentinels.nodes, greedy.chosen)
    method = words.by_sampling(sample.n_sets + check.n_sets, was_cut_short=not is_done)
    return Choice(chosen, method, sampling.fresh_gains(chosen, 2 * sample.n_sets), ratio)


def _shortfall(greedy: _Greedy, sentinels: _Sentinels) -> _Shortfall:
    covered = greedy.gains.sum() + sentinels.least_share * greedy.coverage.n_sets
    if not covered:
        return _Shortfall(0.0, is_measured=True)
    if covered < _FEWEST_COVERED and not greedy.leads_clearly():
        return _Shortfall(_FEWEST_COVERED / covered, is_measured=False)
    return _Shortfall(greedy.doubt() / covered / _LEVELLED, is_measured=True)


def _certified(
    sampling: Sampling, greedy: _Greedy, check: Sample, sentinels: _Sentinels, k: int
) -> float:
    """The least gain of the choice, by `check`, over the most that any choice can have."""
    n_sets = greedy.coverage.n_sets
    share = min(1, _CHECKED / max(greedy.gains.sum() + sentinels.least_share * n_sets, 1))
    # Looks that fail make the check grow with the sample, so that both bounds close in.
    check.grow_to(max(share * n_sets, min(2 * check.n_sets, n_sets), GROUP), sampling.workers)
    least = _at_least(covered_in(check, greedy.chosen).sum()) / check.n_sets
    most = _at_most(greedy.best_possible(k)) / n_sets
    # The sentinels' gain stands in both bounds, where a low value for it is the cautious one.
    return min((sentinels.least_share + least) / (sentinels.least_share + most), 1.0)


def _sentinels(sampling: Sampling, candidates: Ints, k: int) -> _Sentinels:
    """When sets are huge, the seeds that cover most of them."""
    pilot = sampling.pilot
    if k == 1 or pilot.n_entries < _HUGE_SET * pilot.n_sets:
        return _Sentinels()
    greedy = _Greedy(pilot, candidates, k - 1)
    nodes = greedy.chosen[greedy.gains >= _SENTINEL_SHARE * pilot.n_sets]
    if not len(nodes):
        return _Sentinels()
    check = sampling.sample("sentinels")  # measured afresh, since the pilot flatters what it chose
    check.grow_to(pilot.n_sets, sampling.workers)
    return _Sentinels(nodes, _at_least(covered_in(check, nodes).sum()) / check.n_sets)


def _kth_largest(counts: Ints, k: int) -> int:
    """0 if there are no more than k."""
    return int(np.partition(counts, -k)[-k]) if k < len(counts) else 0


def _at_least(covered: float) -> float:
    """A lower bound on the mean of a count of covered sets."""
    root = math.sqrt(covered + 2 * _SLACK / 9) - math.sqrt(_SLACK / 2)
    return max(root**2 - _SLACK / 18, 0)


def _at_most(covered: float) -> float:
    return (math.sqrt(covered + _SLACK / 2) + math.sqrt(_SLACK / 2)) ** 2
