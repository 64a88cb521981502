"""Scoring a fit on people whom it has not seen."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from groundswell.inference.hazards.likelihood import FINE, HazardFit, Likelihood
from groundswell.inference.hazards.peers import Peers
from groundswell.results.estimates import Estimate, student
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.streams import generator_for

_FOLDS = 10
_FOLDS_IF_LARGE = 5  # with many adoptions, a fit to four fifths is as good
_LARGE_FROM = 50_000
_TUNING_GAIN = 2.0  # in log-likelihood: what a value gains by being tuned on everyone
_CLEAR = 2.0  # standard errors


@dataclass(frozen=True, eq=False)
class CrossValidation:
    fit: HazardFit  # to everyone
    partial: list[HazardFit]  # each without one fold
    scores: Floats  # by node: its log-likelihood under the fit without its fold

    @property
    def merit(self) -> float:
        tuned = self.fit.kernel.n_tuned + bool(self.fit.immune) + len(self.fit.kernel.layers) / 2
        return float(self.scores.sum()) - _TUNING_GAIN * tuned

    def jackknife(self, quantity: Callable[[HazardFit], float]) -> Estimate:
        freedom = len(self.partial) - 1
        spread = float(np.std([quantity(fit) for fit in self.partial]))
        return student(quantity(self.fit), spread * math.sqrt(freedom), freedom)


class Gain(NamedTuple):
    """In held-out log-likelihood."""

    value: float
    stderr: float

    def is_clear(self, at_least: float = 1.0) -> bool:
        return self.value > max(_CLEAR * self.stderr, at_least)


def gain(one: CrossValidation, other: CrossValidation) -> Gain:
    """How much better `one` predicts."""
    differences = one.scores - other.scores
    return Gain(float(differences.sum()), float(differences.std() * math.sqrt(len(differences))))


def draw_folds(likelihood: Likelihood, rng: int) -> Ints:
    cohort = likelihood.cohort
    count = _FOLDS if len(cohort.adopters) < _LARGE_FROM else _FOLDS_IF_LARGE
    return generator_for(rng, "folds").permutation(cohort.n_nodes) % count


def cross_validate(
    likelihood: Likelihood, peers: Peers, rough: HazardFit, folds: Ints
) -> CrossValidation:
    exposure = peers.exposure(rough.kernel)
    full = likelihood.refit(rough, exposure, FINE)
    weights = likelihood.open_chances(full, exposure)
    scores = np.zeros(len(folds))
    partial = []
    for fold in range(folds.max() + 1):
        others = likelihood.sample(weights * (folds != fold))
        fit = likelihood.fit(full.kernel, exposure, full, sample=others)
        partial.append(replace(fit, immune=full.immune))
        scores += likelihood.scores(partial[-1], exposure, folds == fold)
    return CrossValidation(full, partial, scores)
