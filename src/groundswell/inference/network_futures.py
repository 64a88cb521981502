"""Futures of one item on its network, each under parameters drawn from what the log allows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from groundswell.inference import drift
from groundswell.inference.cohort import Cohort
from groundswell.inference.explanation import Explanation
from groundswell.inference.hazard_kernels import log_densities
from groundswell.inference.hazards import Fitted, Fitter, Shape
from groundswell.models.adoption import peer_terms
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import generator_for, key_for
from groundswell.simulation.adoption_engine import accumulated
from groundswell.simulation.adoption_kernels import Hazards, adopt

_MOST_SHAPES, _PLAUSIBLE = 5, 4.0  # in log-likelihood below the best
_RATE_STEPS = np.linspace(-4, 4, 17)  # standard errors
_MOST_POINTS, _MOST_FUTURE_PERIODS = 60, 200


def network_futures(why: Explanation, ahead: Floats, runs: int, rng: int, workers: Workers) -> Ints:
    """By run, the further adopters up to each of the times `ahead`."""
    fitter, cohort = why.fitter, why.fitter.cohort
    line, periods = cohort.line, _periods(cohort)
    best = max(
        (f for f in fitter.tried.values() if f.shape.mechanism == why.verdict),
        key=lambda f: f.score,
    )
    close = [
        f
        for f in fitter.tried.values()
        if f.shape.mechanism == why.verdict and f.score > best.score - _PLAUSIBLE
    ]
    shapes = [f.shape for f in sorted(close, key=lambda f: (-f.score, str(f.shape)))[:_MOST_SHAPES]]
    past, factors = _Past.of(cohort, why.fitted, periods)
    options = [
        (shape, *option)
        for shape in shapes
        for option in past.likelihoods(fitter, shape, why.fitted.share)
    ]

    length = max(periods[-1] - periods[-2], ahead[-1] / _MOST_FUTURE_PERIODS)
    steps = math.ceil(ahead[-1] / length)
    chosen, levels = drift.draw_futures(
        np.array([o[2] for o in options]), steps, runs, generator_for(rng, "drift")
    )
    blank = np.zeros(0)
    hazards = {
        shape: Hazards(
            line.net.arcs.offsets,
            line.net.arcs.heads,
            *peer_terms(line.net, shape.mechanism, shape.threshold),
            shape.fade or math.inf,
            cohort.step,
            np.zeros(line.net.n_nodes, np.int32),
            factors,
            blank,
            blank,
        )
        for shape in shapes
    }
    drawn = [(hazards[options[at][0]], options[at][1]) for at in chosen]
    job = _Future(
        drawn,
        np.arange(steps) * length,
        levels,
        line.activations.node,
        line.activations.time - line.end,
        ahead,
        rng,
    )
    return np.array(workers.map(job, runs, "Forecasting"))


@dataclass(frozen=True, eq=False)
class _Future:
    drawn: list[tuple[Hazards, float]]
    starts: Floats
    levels: Floats
    active: Ints
    since: Floats
    ahead: Floats
    rng: int

    def __call__(self, run: int) -> Ints:
        (hazards, rate), ahead = self.drawn[run], self.ahead * (1 + 1e-12)
        edges, cumulative = accumulated(self.starts, self.levels[run : run + 1], ahead[-1])
        hazards = hazards._replace(peer=hazards.peer * rate, edges=edges, cumulative=cumulative)
        times = adopt(
            hazards, self.active, self.since, ahead[-1], key_for(self.rng, "future"), run
        )[1]
        return np.searchsorted(times, ahead, "right")


def _periods(cohort: Cohort) -> Floats:
    """Equal periods, counted back from the end, in whole steps if the log has steps."""
    span = float(cohort.edges.max())
    length = span / drift.MOST_PERIODS
    length = math.ceil(length / cohort.step - 1e-9) * cohort.step if cohort.step else length
    return (span - length * np.arange(math.ceil(span / length - 1e-9), -1, -1)).clip(0)


@dataclass(frozen=True, eq=False)
class _Past:
    """The log with the background's course over time taken out, to be estimated afresh."""

    step: float
    period: Ints  # of each explained adoption
    background: Floats  # at each explained adoption
    at_risk: Floats  # by period: the background summed over everyone's time at risk

    @classmethod
    def of(cls, cohort: Cohort, fitted: Fitted, periods: Floats) -> tuple["_Past", Floats]:
        """Also gives each node's background at the end."""
        fit, line = fitted.fit, cohort.line
        recent = np.flatnonzero(np.diff(cohort.edges[0]) > 0)[-3:]
        lasting = fit.community[cohort.community] * fit.degree[cohort.degree]
        even = replace(cohort, edges=periods[None])
        # How each community stood against the others in each of the new periods
        middles = (periods[1:] + periods[:-1]) / 2
        local = fit.local[np.searchsorted(cohort.edges[0, 1:-1], middles)]
        weights = (local * fit.community)[:, :, None] * fit.degree
        at_risk = (even.at_risk(np.ones(line.net.n_nodes, bool)) * weights).sum(axis=(1, 2))
        mean = ((1 - fitted.share) * len(cohort.adopters) + 0.5) / max(at_risk.sum(), 1e-300)
        past = cls(
            cohort.step, even.cells[:, 0], mean * weights[tuple(even.cells.T)], mean * at_risk
        )
        return past, mean * lasting * fit.local[recent].mean(axis=0)[cohort.community]

    def likelihoods(self, fitter: Fitter, shape: Shape, share: float) -> list[tuple[float, Floats]]:
        """Peer rates that the log allows, each with its log-likelihood by period and background level."""
        peer, totals = fitter.exposure(shape)
        total, count = float(totals.sum()), share * len(peer) + 0.5
        centre = fitter.polish(fitter.tried[shape]).rate
        rates = (
            centre * np.exp(_RATE_STEPS * min(0.4, 1 / math.sqrt(count * max(share, 0.05))))
            if total
            else [0.0]
        )
        levels, tables = (
            np.exp(drift.GRID),
            np.zeros((len(rates), len(self.at_risk), len(drift.GRID))),
        )
        for period, at_risk in enumerate(self.at_risk):
            tables[:, period] -= (
                levels * at_risk + np.multiply(rates, total / len(self.at_risk))[:, None]
            )
            own = np.flatnonzero(self.period == period)
            if len(own):
                # Adoptions with much the same exposure are taken together.
                groups = np.array_split(
                    own[np.argsort(peer[own] / self.background[own])], min(len(own), _MOST_POINTS)
                )
                backgrounds = np.array([self.background[group].mean() for group in groups])
                peers = backgrounds * [
                    (peer[group] / self.background[group]).mean() for group in groups
                ]
                hazards = np.multiply.outer(rates, peers)[:, None] + np.outer(levels, backgrounds)
                tables[:, period] += log_densities(hazards.ravel(), self.step).reshape(
                    hazards.shape
                ) @ [len(g) for g in groups]
        return list(zip(rates, tables, strict=True))
