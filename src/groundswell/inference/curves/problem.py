"""A compartment model against a count series, as a least-squares problem."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import optimize

from groundswell.errors import InputError
from groundswell.inference.curves.series import Kind, Series
from groundswell.inference.curves.unknowns import CurveModel, Unknowns, template_of
from groundswell.runtime.arrays import Floats
from groundswell.runtime.progress import progress
from groundswell.runtime.streams import generator_for
from groundswell.theory.ode_kernels import integrate
from groundswell.theory.odes import flows_of

Residuals: TypeAlias = Callable[[Floats], Floats]  # of one point or many, in a row for each

_NUDGE = 1e-4  # for slopes: well above the solver's own error
_STARTS_PER_UNKNOWN = 6
_SCREENED = 20  # random points for each start, of which the best is taken
_TOLERANCE = 1e-7  # a step that takes less than this share off the squared error is the last
_FAILED = 10  # the residual of a curve that the solver gave up on


class Minimum(NamedTuple):
    point: Floats
    error: float  # the length of the residuals


def joined(*parts: Residuals) -> Residuals:
    def together(points: Floats) -> Floats:
        points = np.atleast_2d(points)
        return np.column_stack([part(points) for part in parts])

    return together


def slopes_at(residuals: Residuals, point: Floats) -> Floats:
    """By residual and unknown."""
    nudged = residuals(point + _NUDGE * np.eye(len(point) + 1, len(point), k=-1))
    return np.asarray((nudged[1:] - nudged[0]).T / _NUDGE)


class CurveProblem:
    def __init__(
        self,
        series: Series,
        model: CurveModel,
        population: float | None = None,
        initial: Mapping[str, float] | None = None,
        reported: float | None = 1.0,
    ) -> None:
        self.series = series
        self.template = template_of(model)
        self.flows = flows_of(self.template)
        self.unknowns = Unknowns(series, self.template, population, initial, reported)
        self.is_case = self.template.is_active | np.isin(
            self.template.states, self.unknowns.earlier
        )
        self._scale = float(np.linalg.norm(series.counts))
        needed = len(self.unknowns) - self.unknowns.fits_reporting
        if len(series.counts) < needed + 2:
            raise InputError(
                f"The series is too short: {len(series.counts)} points cannot fix "
                f"{needed} unknowns. Use a simpler model, or give population and "
                "initial."
            )

    def predict(self, points: Floats, moments: Floats, kind: Kind | None = None) -> Floats:
        """By point and moment: the counts, of the series' own kind by default."""
        kind = kind or self.series.kind
        if kind == "new":
            totals = self.predict(points, np.append(moments, self._before(moments)), "cumulative")
            return totals[:, : len(moments)] - totals[:, len(moments) :]
        points = np.atleast_2d(points)
        counts = self.unknowns.head_counts(points)
        populations = counts.sum(axis=1, keepdims=True)
        shares = np.column_stack([counts, counts[:, self.is_case].sum(axis=1)]) / populations
        ages, places = np.unique(self.series.ages(moments).clip(0), return_inverse=True)
        paths = integrate(self.flows, self.unknowns.rates(points), shares, ages)
        curves = paths[..., :-1] @ self.template.is_active if kind == "current" else paths[..., -1]
        scales = populations * self.unknowns.reported(points)[:, None]
        predicted: Floats = curves[:, places] * scales
        return predicted

    def _before(self, moments: Floats) -> Floats:
        """A new count covers the time since the one before it."""
        own = self.series.moments
        at = np.searchsorted(own, moments).clip(max=len(own) - 1)
        return np.where((own[at] == moments) & (at > 0), own[at - 1], moments - self.series.step)

    def residuals(self, points: Floats) -> Floats:
        """Scaled so that their length is the relative error."""
        misses = self.predict(points, self.series.moments) - self.series.counts
        return np.nan_to_num(misses / self._scale, nan=_FAILED)

    def descend(
        self, start: Floats, steps: int, residuals: Residuals, tolerance: float = _TOLERANCE
    ) -> Minimum:
        """The minimum near `start`."""
        lower = self.unknowns.lower
        upper = self.unknowns.upper
        solver: Any = optimize.least_squares
        found = solver(
            lambda point: residuals(point)[0],
            start.clip(lower + 1e-6, upper - 1e-6),
            partial(slopes_at, residuals),
            bounds=(lower, upper),
            ftol=tolerance,
            gtol=1e-13,
            max_nfev=steps,
        )
        return Minimum(found.x, float(np.sqrt(2 * found.cost)))

    def best_point(self, residuals: Residuals, rng: int, starts: int | None = None) -> Floats:
        """Many starts get a few steps each, and the best of them get many."""
        count = starts or _STARTS_PER_UNKNOWN * len(self.unknowns)
        screened = self.unknowns.random_points(count * _SCREENED, generator_for(rng, "starts"))
        errors = np.linalg.norm(residuals(screened), axis=1).reshape(count, _SCREENED)
        points = list(screened[errors.argmin(axis=1) + _SCREENED * np.arange(count)])
        stages = ((count, 25), (count // 4, 60), (3, 300))  # how many points, and steps for each
        done = 0
        with progress("Fitting curves", sum(kept for kept, _ in stages)) as show:
            for kept, steps in stages:
                minima = []
                for point in points[:kept]:
                    minima.append(self.descend(point, steps, residuals))
                    done += 1
                    show(done)
                points = [found.point for found in sorted(minima, key=lambda found: found.error)]
        best: Floats = points[0]
        return best
