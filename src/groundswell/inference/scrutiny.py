"""A fit beside logs simulated from it: what it gets wrong, and its share net of the placebo."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.inference.evidence import margin_of
from groundswell.inference.hazards.fit_checks import columns_of, failed_checks, tabulate
from groundswell.inference.hazards.likelihood import FINE, HazardFit, Likelihood
from groundswell.inference.hazards.peers import NO_PEERS, Peers
from groundswell.inference.hazards.placebos import Contrast, Placebos, plain_likeness
from groundswell.inference.hazards.replicas import Replicas, largest_items
from groundswell.results.words.explanation import Misfit
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.runner import Workers

_NOISIER = 1.0  # the further benefit that a lead in share gets, being the rougher measure
_RISE = 2.0  # standard errors
_FEWEST_PERIODS = 4  # for a line through them


class _Lead(NamedTuple):
    """Of a log over its own placebo."""

    gain: float  # for each adoption
    share: float


class _Replica(NamedTuple):
    tables: dict[Misfit, Floats]
    lead: _Lead


class Scrutiny:
    """`count` logs are simulated from `fit`."""

    def __init__(
        self,
        likelihood: Likelihood,
        fit: HazardFit,
        contrast: Contrast,
        count: int,
        rng: int,
        threads: int | None,
    ) -> None:
        self._likelihood = largest_items(likelihood)
        self._fit = fit
        self._contrast = contrast
        self._count = count
        self._rng = rng
        self._peers = Peers(self._likelihood.cohort, likelihood.cohort.timeline.net)
        self._columns = columns_of(self._likelihood, self._peers)
        if self._likelihood is not likelihood:
            fit = self._likelihood.refit(fit, self._peers.exposure(fit.kernel), FINE)
        self._simulated = Replicas(self._likelihood, fit, rng)
        self._replicas = Workers(threads).map(self._replica, count, "Simulating from the fit")

    def _replica(self, index: int) -> _Replica:
        likelihood = self._simulated[index]
        peers = Peers(likelihood.cohort, self._peers.net)
        tables = tabulate(likelihood, peers, self._columns)
        return _Replica(tables, self._lead(likelihood, peers, 1))

    def _lead(self, likelihood: Likelihood, peers: Peers, count: int) -> _Lead:
        cohort = likelihood.cohort
        if self._fit.kernel == NO_PEERS or not len(cohort.adopters):
            return _Lead(0.0, 0.0)
        placebos = Placebos(likelihood, self._contrast, plain_likeness(cohort), self._rng)
        real = self._contrast.read(likelihood, peers)
        margin = margin_of(real, list(map(placebos, range(count))))
        return _Lead(margin.value / len(cohort.adopters), real.share - margin.share)

    @cached_property
    def _real(self) -> dict[Misfit, Floats]:
        return tabulate(self._likelihood, self._peers, self._columns)

    @cached_property
    def misfits(self) -> list[Misfit]:
        return failed_checks(self._real, [replica.tables for replica in self._replicas])

    @property
    def within_steps(self) -> float:
        """The most of the adoptions that a neighbour may have set off unseen, in the same step."""
        if "neighbours in the same step" not in self.misfits:
            return 0.0
        (tied,), (adoptions,) = self._real["neighbours in the same step"]
        return float(2 * tied / adoptions)  # one order of a step's adoptions shows half of them

    @cached_property
    def _leads(self) -> tuple[Floats, Floats]:
        real = self._lead(self._likelihood, self._peers, math.ceil(self._count / 3))
        return np.array(real), np.array([replica.lead for replica in self._replicas])

    def upheld(self, benefit: float) -> float:
        """The part of the fitted share that the timing bears out.

        Real influence leaves a trace in who adopts, which a placebo keeps. So the log's lead over
        its placebo is set against that of logs in which the whole share is real. It gets the
        `benefit` of the doubt, in standard deviations.
        """
        real, simulated = self._leads
        benefits = _Lead(gain=benefit, share=benefit + _NOISIER)
        credited = real + np.array(benefits) * simulated.std(axis=0, ddof=1)
        usual = simulated.mean(axis=0)
        parts = np.divide(credited, usual, out=np.ones(len(usual)), where=usual > 0)
        return float(parts.min().clip(0, 1))


def rise_of_background(likelihood: Likelihood, fit: HazardFit) -> float:
    """If the background clearly rises with the adopters so far: the most of it that may be so due.

    Influence along missing edges, or from missing events, looks like such a rise.
    """
    cohort = likelihood.cohort
    shape = (len(cohort.edges), -1)
    unprompted, times = (values.reshape(shape) for values in likelihood.by_period(fit))
    adoptions = np.bincount(cohort.periods, minlength=cohort.n_periods).reshape(shape)
    so_far = (adoptions.cumsum(axis=1) - adoptions / 2) / _row_sums(adoptions)
    # Each kind of item has a level of its own.
    if_steady = times * _row_sums(unprompted) / _row_sums(times)
    used = (adoptions > 0) & (if_steady > 0)
    if np.count_nonzero(used) < _FEWEST_PERIODS or np.ptp(so_far[used]) == 0:
        return 0.0
    ratios = unprompted[used] / if_steady[used]
    line, covariance = np.polyfit(so_far[used], ratios, 1, w=np.sqrt(if_steady[used]), cov=True)
    slope, at_first = line
    slope_error, first_error = np.sqrt(np.diag(covariance))
    if slope <= _RISE * slope_error:
        return 0.0
    return float(np.clip(1 - at_first + _RISE * first_error, 0, 1))


def _row_sums(values: Floats | Ints) -> Floats:
    sums: Floats = values.sum(axis=1, keepdims=True).clip(1e-300)
    return sums
