"""Whether the best peer term beats its placebos.

The first kind deals the times out among adopters of like degree. The second deals them out among
those who would be expected at about the same time, from their wider surroundings. Friends who only
share a timing do nearly as well in that one as in the real log.
"""

import math
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from groundswell.inference.hazards.placebos import Contrast, Placebos, Reading, plain_likeness
from groundswell.inference.hazards.surroundings import Expectation, expected_lateness
from groundswell.inference.mechanisms import Mechanisms
from groundswell.results.words.explanation import Doubt
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.runner import Workers

_PLACEBOS = (4, 24)  # of each kind, at least and at most
_FIRST_PLACEBOS = 6
_SETTLED = 0.015  # of the margin. If the first vary by less, the rest could change no finding
_BUDGET = 3e7  # exposures and nodes, over all placebos of one kind
# What a margin must exceed, in log-likelihood, is the sum of three parts.
_STANDS_OUT = 2.0  # standard deviations of a placebo
_LEAST_SPREAD = 1.5  # placebos that all find nothing have none, but the search among kernels has
_PER_TUNED = 3.0  # for each value that was tuned on the real log, and not on the placebos
_OF_THE_GAIN = 0.1  # the eager come a little earlier, and a placebo cannot keep that
# A control that removes half of an association may well have missed the rest (Oster 2019).
_MUST_REMAIN = 0.55
_TRACE = 0.1  # of a real margin, the second placebo keeps this much: influence shapes surroundings
_WORTH_TESTING = 2.0  # the least held-out gain that is set against placebos
_HINT = 5.0  # a held-out gain that fails the test is worth a mention from here on


class Margin(NamedTuple):
    """By how much the real log's gain exceeds the placebos'."""

    value: float
    spread: float  # of one placebo
    share: float  # the placebos' mean


def margin_of(real: Reading, placebos: list[Reading]) -> Margin:
    gains, shares = np.array(placebos).T
    spread = float(gains.std(ddof=1)) * math.sqrt(1 + 1 / len(gains)) if len(gains) > 1 else 0.0
    return Margin(real.gain - float(gains.mean()), spread, float(shares.mean()))


class PlaceboTest:
    def __init__(self, mechanisms: Mechanisms, rng: int, threads: int | None) -> None:
        self._mechanisms = mechanisms
        self._rng = rng
        self._threads = threads
        self.contrast = Contrast(mechanisms.best_peer.fit, mechanisms.without_peers.fit)
        work = len(mechanisms.peers.exposed.since) + 10 * mechanisms.likelihood.cohort.n_nodes
        self._most = int(np.clip(_BUDGET // work, *_PLACEBOS))

    @cached_property
    def real(self) -> Reading:
        return self.contrast.read(self._mechanisms.likelihood, self._mechanisms.peers)

    @cached_property
    def over_degree(self) -> Margin:
        return margin_of(self.real, self._by_degree)

    @cached_property
    def _by_degree(self) -> list[Reading]:
        placebos = self._placebos(plain_likeness(self._mechanisms.likelihood.cohort))
        first = self._read(placebos, range(min(_FIRST_PLACEBOS, self._most)))
        margin = margin_of(self.real, first)
        if margin.spread < _SETTLED * margin.value:
            return first
        return first + self._read(placebos, range(len(first), self._most))

    @property
    def count(self) -> int:
        """How many logs of any one kind are worth fitting."""
        return len(self._by_degree) if self._predicts_better else self._most

    @cached_property
    def expectation(self) -> Expectation:
        likelihood = self._mechanisms.likelihood
        readiness = likelihood.readiness(self.contrast.without)[:, 0]
        return expected_lateness(likelihood.cohort, readiness, self._rng)

    @cached_property
    def over_surroundings(self) -> Margin:
        placebos = self._placebos(self.expectation.lateness)
        return margin_of(self.real, self._read(placebos, range(self.count)))

    def _placebos(self, likeness: Floats | Ints) -> Placebos:
        return Placebos(self._mechanisms.likelihood, self.contrast, likeness, self._rng)

    def _read(self, placebos: Placebos, numbers: range) -> list[Reading]:
        workers = Workers(self._threads)
        return workers.map(lambda at: placebos(numbers[at]), len(numbers), "Fitting placebos")

    def _is_enough(self, *margins: Margin) -> bool:
        value = fmean(margin.value for margin in margins)
        variance = fmean(margin.spread**2 for margin in margins) + _LEAST_SPREAD**2
        tuning = _PER_TUNED * self.contrast.with_peers.kernel.n_tuned
        by_chance = _STANDS_OUT * math.sqrt(variance) + tuning
        return value > by_chance + _OF_THE_GAIN * max(self.real.gain, 0)

    @property
    def placebo_share(self) -> float:
        """What the peer term claims where it cannot be right."""
        return max(self.over_degree.share, self.over_surroundings.share)

    def upheld(self, benefit: float) -> float:
        """The part of the first margin that remains in the second, given so many spreads more."""
        spread = math.hypot(self.over_degree.spread, self.over_surroundings.spread)
        remaining = self.over_surroundings.value + (1 + benefit) * spread
        if_all_real = (1 - _TRACE) * self.over_degree.value
        return float(np.clip(remaining / max(if_all_real, 1e-9), 0, 1))

    @cached_property
    def _predicts_better(self) -> bool:
        found = self._mechanisms.gain
        return not self._mechanisms.is_thin and found.value > max(found.stderr, _WORTH_TESTING)

    @property
    def timing_matters(self) -> bool:
        """A weaker test than that for peers: the fit is better than with shuffled times."""
        if not self._predicts_better:
            return False
        return self.over_degree.value > _STANDS_OUT * self.over_degree.spread + _PER_TUNED

    @cached_property
    def finds_peers(self) -> bool:
        if not self._predicts_better:
            return False
        remains = self.over_surroundings.value > _MUST_REMAIN * self.over_degree.value
        return remains and self._is_enough(self.over_degree, self.over_surroundings)

    @cached_property
    def doubt(self) -> Doubt | None:
        """None if the case is clear, for peers or against them."""
        if self._mechanisms.is_thin:
            return "thin"
        if self.finds_peers or not self._predicts_better:
            return None
        if self._is_enough(self.over_degree):
            return "alike in timing"
        if self._mechanisms.gain.is_clear():
            return "alike in choice"
        return "chance" if self._mechanisms.gain.value > _HINT else None
