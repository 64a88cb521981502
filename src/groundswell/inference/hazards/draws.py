"""Models of one item's future, each with parameters drawn from what its log allows."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from groundswell.inference import drift
from groundswell.inference.hazards.fitted_model import backgrounds_of, model_of
from groundswell.inference.hazards.likelihood import FINE, HazardFit, Likelihood
from groundswell.inference.hazards.likelihood_kernels import log_densities
from groundswell.inference.hazards.peers import Exposure, PeerKernel, Peers
from groundswell.inference.hazards.risk import risk_by_spell
from groundswell.inference.hazards.risk_kernels import time_by_cell
from groundswell.measure.steps import even_periods
from groundswell.models.adoption import Adoption
from groundswell.runtime.arrays import Floats
from groundswell.runtime.streams import generator_for

_MOST_KERNELS = 5
_PLAUSIBLE = 4.0  # in log-likelihood below the best
_RATE_STEPS = np.linspace(-4, 4, 17)  # standard errors
_WIDEST_RATE_STEP = 0.4  # in the rate's logarithm
_SWITCH = 0.25  # a community's chance, in each period, of taking up another stretch of the past
_MOST_POINTS = 60  # in one period: adoptions with much the same exposure are taken together


class _Candidate(NamedTuple):
    fit: HazardFit
    log_likelihoods: Floats  # by period and level of the background


class ModelDraws:
    """`count` models, for the time from the log's end until `horizon` later.

    Each has its own kernel, peer rate and course of the background. `tried` are rough fits of the
    mechanism of `fit`.
    """

    def __init__(
        self,
        likelihood: Likelihood,
        peers: Peers,
        fit: HazardFit,
        tried: list[HazardFit],
        horizon: float,
        count: int,
        rng: int,
    ) -> None:
        timeline = likelihood.cohort.timeline
        edges = even_periods(timeline, drift.MOST_PERIODS) - timeline.start
        weights = likelihood.open_chances(fit, peers.exposure(fit.kernel))
        self._past = _Past(likelihood, fit, weights, edges)
        candidates = []
        for kernel in _plausible(fit, tried):
            exposure = peers.exposure(kernel)
            polished = likelihood.refit(replace(fit, kernel=kernel), exposure, FINE)
            candidates += self._past.candidates(polished, exposure)

        length = drift.future_period(edges, horizon)
        steps = math.ceil(horizon / length)
        tables = np.array([candidate.log_likelihoods for candidate in candidates])
        self._chosen, self._levels = drift.draw_futures(
            tables, steps, count, generator_for(rng, "drift")
        )
        # The past stays, since it tells who is likely to be immune.
        (self._background,) = backgrounds_of(likelihood, fit, [0])
        self._steps = steps
        self._starts = np.append(
            self._background.starts, timeline.duration + np.arange(steps) * length
        )
        self._models = [model_of(likelihood, each.fit, self._background) for each in candidates]
        self._rng = rng

    def __getitem__(self, index: int) -> Adoption:
        random = generator_for(self._rng, "standings", index)
        standings = self._past.draw_standings(self._steps, random)
        future = self._past.mean * standings * self._levels[index]
        rates = np.hstack([self._background.rates, future])
        background = replace(self._background, starts=self._starts, rates=rates)
        return replace(self._models[int(self._chosen[index])], background=background)


def _plausible(fit: HazardFit, tried: list[HazardFit]) -> list[PeerKernel]:
    """Kernels that fit about as well as that of `fit`, with its weights of the layers."""
    if fit.immune:  # the others were tried without that share
        return [fit.kernel]
    ranked = sorted(tried, key=lambda each: (-each.score, str(each.kernel)))[:_MOST_KERNELS]
    close = [each.kernel for each in ranked if each.score > ranked[0].score - _PLAUSIBLE]
    return [replace(kernel, layers=fit.kernel.layers) for kernel in close]


class _Past:
    """The log with the background's course over time taken out, to be estimated afresh."""

    def __init__(
        self, likelihood: Likelihood, fit: HazardFit, weights: Floats, edges: Floats
    ) -> None:
        """`weights` are the nodes' chances of not being immune."""
        self._weights = weights
        cohort = likelihood.cohort
        even = replace(cohort, edges=edges[None])
        readiness = likelihood.readiness(fit)
        middles = (edges[1:] + edges[:-1]) / 2
        local = likelihood.values(fit, "local").reshape(cohort.n_periods, -1)

        self._step = float(cohort.step)
        self._share = fit.share
        self._lasting = likelihood.values(fit, "community")
        self._local = local[np.searchsorted(cohort.edges[0, 1:-1], middles)]
        by_spell = (readiness * weights[:, None]).ravel()
        times = time_by_cell(risk_by_spell(even), by_spell).reshape(self._local.shape) + 1e-100
        self._presence = times / times.sum()

        standings = self._local * self._lasting
        at_risk = (times * standings).sum(axis=1)
        self.mean = ((1 - fit.share) * len(cohort.adopters) + 0.5) / at_risk.sum()
        self._expected = self.mean * at_risk  # by period, at the mean level
        self._periods = even.periods
        self._backgrounds = (
            self.mean * standings.ravel()[even.cells] * readiness.ravel()[even.spells]
        )

    def draw_standings(self, steps: int, random: np.random.Generator) -> Floats:
        """By community and future period: its background against the others'.

        Each keeps its last standing for a while, and then relives stretches of the past of any
        community. In half of the futures, its lasting factor goes too: a quiet community may simply
        not have had its turn.
        """
        n_periods, n_communities = self._local.shape
        shape = (n_communities, steps)
        keeps_factor = random.random() < 0.5
        donors = random.choice(self._local.size, shape, p=self._presence.ravel())
        switches = np.where(random.random(shape) < _SWITCH, np.arange(steps), -1)
        latest = np.maximum.accumulate(switches, axis=1)
        own = np.arange(n_communities)[:, None]
        donor_period, donor_community = np.divmod(donors[own, latest], n_communities)
        period = np.where(latest < 0, n_periods - 1, donor_period + np.arange(steps) - latest)
        community = np.where(latest < 0, own, donor_community)
        local = self._local[period.clip(max=n_periods - 1), community]
        standings: Floats = local * self._lasting[own if keeps_factor else community]
        return standings

    def candidates(self, fit: HazardFit, exposure: Exposure) -> list[_Candidate]:
        """Peer rates around that of `fit`."""
        total = float(exposure.by_node @ self._weights)
        prompted = self._share * len(exposure.at_adoption) + 0.5
        stderr = min(_WIDEST_RATE_STEP, 1 / math.sqrt(prompted * max(self._share, 0.05)))
        rates = fit.rate * np.exp(_RATE_STEPS * stderr) if total else np.zeros(1)

        n_periods = len(self._expected)
        tables = (
            -np.outer(self._expected, drift.LEVELS) - (rates * total / n_periods)[:, None, None]
        )
        for period in np.unique(self._periods):
            own = self._periods == period
            tables[:, period] += self._adopting(
                self._backgrounds[own], exposure.at_adoption[own], rates
            )
        return [
            _Candidate(replace(fit, rate=float(x)), table)
            for x, table in zip(rates, tables, strict=True)
        ]

    def _adopting(self, backgrounds: Floats, peer: Floats, rates: Floats) -> Floats:
        """By peer rate and level of the background: the log-likelihood of some adoptions."""
        ratios = peer / backgrounds
        groups = np.array_split(np.argsort(ratios), min(len(ratios), _MOST_POINTS))
        mean_backgrounds = np.array([backgrounds[group].mean() for group in groups])
        mean_peer = mean_backgrounds * [ratios[group].mean() for group in groups]
        hazards = np.outer(rates, mean_peer)[:, None] + np.outer(drift.LEVELS, mean_backgrounds)
        densities = log_densities(hazards.ravel(), self._step).reshape(hazards.shape)
        total: Floats = densities @ [len(group) for group in groups]
        return total
