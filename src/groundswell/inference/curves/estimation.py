"""Which curve stands for the counts, and what its intervals must allow for."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from groundswell.inference.curves.problem import CurveProblem, joined
from groundswell.inference.curves.ranges import Profile
from groundswell.inference.curves.surprises import independent_points
from groundswell.inference.curves.unknowns import REPORTED
from groundswell.results.words.curves import Reporting
from groundswell.runtime.arrays import Floats

Reported: TypeAlias = float | Literal["unknown"] | None

_SLIGHT = 0.2  # standard deviations of oddness: a smaller pull leaves the plain fit alone
_STEPS = 100
# Counts that reach this share of the population are taken as complete. A smaller outbreak looks
# just like a larger one of which a part was reported.
_MOST = 2 / 3
_FEW_STARTS = 4


class Estimation:
    """`pose` makes the problem for a reported share, which is fitted if it is None."""

    def __init__(
        self, pose: Callable[[float | None], CurveProblem], reported: Reported, rng: int
    ) -> None:
        self._pose = pose
        self._rng = rng
        self.reporting: Reporting = "given"
        self.problem = pose(1.0 if isinstance(reported, str | None) else reported)
        if self.problem.unknowns.fits_population and isinstance(reported, str | None):
            self.reporting = "absorbed"
        elif reported == "unknown":
            self.reporting = "fitted"
            self.problem = pose(None)
        self.point = _moderated(self.problem, self.problem.best_point(self.problem.residuals, rng))
        if reported is None and self.reporting == "given":
            self._judge_reporting()

    def _judge_reporting(self) -> None:
        if self.problem.unknowns.has_r0 and not self.open_profile.allows(REPORTED, math.log(1)):
            self.reporting = "fitted"
            self.problem, self.point = self._open_fit
            return
        end = self.problem.series.moments[-1:]
        cases = self.problem.predict(self.point, end, "cumulative").item()
        population = self.problem.unknowns.head_counts(self.point[None]).sum()
        self.reporting = "assumed" if cases >= _MOST * population else "doubted"

    @cached_property
    def _open_fit(self) -> tuple[CurveProblem, Floats]:
        problem = self._pose(None)
        afresh = problem.best_point(problem.residuals, self._rng, _FEW_STARTS)
        nearby = problem.descend(np.append(self.point, 0), _STEPS, problem.residuals)
        is_better = np.linalg.norm(problem.residuals(afresh)) < nearby.error
        return problem, _moderated(problem, afresh if is_better else nearby.point)

    @cached_property
    def open_profile(self) -> Profile:
        """For any share of the cases being reported."""
        return Profile(*self._open_fit)

    @cached_property
    def own_profile(self) -> Profile:
        """For the reported share of the curve that is shown."""
        return Profile(self.problem, self.point)

    @property
    def profiles(self) -> list[Profile]:
        """An interval holds what any of these allows."""
        if self.reporting == "doubted":
            return [self.own_profile, self.open_profile]
        return [self.own_profile]


def _moderated(problem: CurveProblem, point: Floats) -> Floats:
    """Of the curves that fit about as well, one with an ordinary R₀ and population.

    Least squares alone follows the slightest slope of a ridge, to an R₀ in the thousands.
    """
    unknowns = problem.unknowns
    if not unknowns.has_r0:
        return point
    errors = problem.residuals(point)[0]
    spread = float(np.linalg.norm(errors)) / math.sqrt(independent_points(errors))
    pulled = joined(problem.residuals, lambda points: spread * unknowns.oddness(points))
    moderate = problem.descend(unknowns.revived(point), _STEPS, pulled).point
    before, after = unknowns.oddness(np.array([point, moderate]))
    return moderate if np.abs(after - before).max() > _SLIGHT else point
