"""Errors that are independent of each other, which a curve's own errors are not.

An outbreak that gets ahead by chance stays ahead, and a fitted curve bends to follow it. So its
errors are small, and say little about how far the parameters are off. Here each count is instead
predicted from those before it, and the miss is measured in its standard deviations.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import special

from groundswell.inference.curves.filter_kernels import Candidates, Counts, Surprises, surprises
from groundswell.inference.curves.problem import CurveProblem, Residuals, joined
from groundswell.results.estimates import LEVEL
from groundswell.runtime.arrays import Floats, plain

INVISIBLE = 1e-3  # a relative error that no real series could tell from 0
_WHOLE_VARIANCE = 0.5  # so that a stray case where none was expected is no miracle
_FAILED = 1e4  # standard deviations: the miss of a curve that the solver gave up on
_FEWEST_FREEDOM = 3
_ROUNDS = 3  # of fitting the noise and the curve in turn
_STEPS = 30  # of one descent
_SETTLED = 0.01  # a step that takes less off the cost is the last
_LEEWAY = 2.0  # a curve may blame its misses on this many times the noise that it would make
# A fitted population can be the very number of cases, and so tell the filter when the outbreak will
# end. Doubt about it, of some four times the spread of a final size, takes that hindsight away.
_DOUBT = 16.0
_GRID = np.array(list(product((-1, 0, 1), repeat=3)))  # on which the noise is sought
_NARROWINGS = 12  # of that grid
_NARROWING = 1.5


def independent_points(errors: Floats) -> float:
    """Neighbouring errors that are alike count as fewer."""
    streak = max(float(errors[1:] @ errors[:-1]) / max(float(errors @ errors), 1e-300), 0)
    return max(len(errors) * (1 - streak) / (1 + streak), 4)


@dataclass(frozen=True, eq=False)
class Weighed:
    """Residuals whose squares add up to a chi-square.

    A curve gains nothing by predicting less noise or more than `spreads`. The size of the noise
    would otherwise count as evidence about the rates, and mislead wherever it has another cause.
    """

    problem: CurveProblem
    counts: Counts
    noise: Floats
    spreads: Floats

    def __call__(self, points: Floats) -> Floats:
        points = np.atleast_2d(points)
        noises = np.tile(self.noise, (len(points), 1))
        misses, variances = _surprises(self.problem, self.counts, points, noises)
        spreads = np.minimum(self.spreads, _LEEWAY * np.sqrt(variances))
        return np.nan_to_num(misses / spreads, nan=_FAILED).clip(-_FAILED, _FAILED)

    def descend(self, start: Floats, extra: Residuals, steps: int = _STEPS) -> Floats:
        """The minimum near `start`, with some `extra` residuals."""
        start = self.problem.unknowns.revived(start)
        # The solver stops at a share of the cost, so a fixed cost makes that share an amount.
        fixed = 10.0 * len(self.spreads) + self.cost(start)
        residuals = joined(self, extra, lambda points: np.full(len(points), math.sqrt(fixed)))
        return self.problem.descend(start, steps, residuals, _SETTLED / fixed).point

    def cost(self, point: Floats) -> float:
        return float(np.square(self(point)).sum())

    def allowance(self, best: Floats) -> float:
        """How much more than the best a point may cost, and still lie in a 95% interval.

        It grows where the misses are larger than the noise explains, or still run in streaks.
        """
        errors = self(best)[0]
        sizes = np.maximum(self.counts.values, self.spreads)
        telling = int(np.count_nonzero(sizes**2 > 2 * self.counts.least_variance))
        freedom = max(telling - len(best), _FEWEST_FREEDOM)
        scatter = max(float(errors @ errors) / freedom, 1)
        streaks = max(len(errors) / independent_points(errors), 1)
        return float(special.fdtri(1, freedom, LEVEL)) * scatter * streaks


def weigh(problem: CurveProblem, point: Floats) -> tuple[Weighed, Floats]:
    """The residuals under the noise that the counts show, and an ordinary point that suits them."""
    counts = _counts_of(problem)
    for _ in range(_ROUNDS):
        noise = _likeliest_noise(problem, counts, point)
        variances = _surprises(problem, counts, point[None], noise[None]).variances[0]
        residuals = Weighed(problem, counts, noise, np.sqrt(np.nan_to_num(variances, nan=np.inf)))
        point = residuals.descend(point, problem.unknowns.oddness)
    return residuals, point


def _surprises(problem: CurveProblem, counts: Counts, points: Floats, noises: Floats) -> Surprises:
    """A noise holds the logarithms of `randomness` and `noise`, and then the `power`."""
    unknowns = problem.unknowns
    head_counts = unknowns.head_counts(points)
    populations = head_counts.sum(axis=1)
    candidates = Candidates(
        rates=plain(unknowns.rates(points), np.float64),
        shares=head_counts / populations[:, None],
        scale=populations * unknowns.reported(points),
        randomness=np.exp(noises[:, 0]),
        noise=np.exp(noises[:, 1]),
        power=noises[:, 2].copy(),
    )
    return surprises(problem.flows, counts, candidates)


def _likeliest_noise(problem: CurveProblem, counts: Counts, point: Floats) -> Floats:
    least = counts.least_variance / 100
    most = 100 * counts.usual**2
    lower = np.array([math.log(counts.least_randomness), math.log(least), 0])
    upper = np.array([math.log(most / counts.usual), math.log(most), 2])
    points = np.tile(point, (len(_GRID), 1))
    noise: Floats = (lower + upper) / 2
    strides = (upper - lower) / 3
    for _ in range(_NARROWINGS):
        noises = (noise + _GRID * strides).clip(lower, upper)
        misses, variances = _surprises(problem, counts, points, noises)
        deviances = (misses**2 / variances + np.log(variances)).sum(axis=1)
        noise = noises[np.nan_to_num(deviances, nan=np.inf).argmin()]
        strides /= _NARROWING
    return noise


def _counts_of(problem: CurveProblem) -> Counts:
    series = problem.series
    unknowns = problem.unknowns
    is_total = series.kind == "cumulative"
    is_current = series.kind == "current"
    values = np.diff(series.counts, prepend=0) if is_total else series.counts
    first_step_begins = float(series.ages(series.moments - series.step)[0])
    invisible_variance = (INVISIBLE * float(np.linalg.norm(values)) / 2) ** 2
    usual = float(values @ values / values.sum())
    # Whole cases have at least the randomness of the model. Other numbers may have been smoothed.
    are_whole = bool((values == values.round()).all())
    return Counts(
        ages=series.ages(series.moments),
        values=plain(values, np.float64),
        opens=max(first_step_begins, 0.0) if series.kind == "new" else 0.0,
        seen=np.append(problem.template.is_active * is_current, not is_current).astype(float),
        earlier=(problem.is_case * is_total).astype(float),
        least_variance=invisible_variance + _WHOLE_VARIANCE * are_whole,
        least_randomness=1.0 if are_whole else invisible_variance / usual / 100,
        usual=usual,
        doubt=_DOUBT * unknowns.fits_scale,
    )
