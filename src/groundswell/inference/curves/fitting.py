"""Fitting a compartment model's curve to counts."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from groundswell.data.events import EventLog
from groundswell.errors import InputError, check_choice, check_number, check_positive
from groundswell.hints import Moment, Rng
from groundswell.inference.curves.estimation import Estimation, Reported
from groundswell.inference.curves.problem import CurveProblem
from groundswell.inference.curves.ranges import Profile
from groundswell.inference.curves.series import KINDS, Kind, series_of, series_of_log
from groundswell.inference.curves.surprises import INVISIBLE, independent_points
from groundswell.inference.curves.unknowns import REPORTED, CurveModel
from groundswell.results.base import Result
from groundswell.results.estimates import Estimate
from groundswell.results.figures import curves as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import curves as words
from groundswell.results.words.times import moment
from groundswell.runtime.arrays import Floats
from groundswell.runtime.progress import progress
from groundswell.runtime.streams import settle_rng
from groundswell.tables.frames import as_series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINE_POINTS = 300
_UNDETERMINED = 10  # the ratio of an interval's ends
_UNDETERMINED_SHARE = 0.5  # their difference


def fit_curve(
    times: ArrayLike | EventLog,
    counts: ArrayLike | CurveModel | None = None,
    model: CurveModel | None = None,
    *,
    kind: Kind | None = None,
    population: float | None = None,
    initial: Mapping[str, float] | None = None,
    start: Moment | None = None,
    reported: Reported = None,
    rng: Rng = None,
) -> CurveFit:
    """Fit a compartment model's well-mixed curve to counts, by least squares.

    The intervals allow for the epidemic's own randomness, and for noise in reporting.

    Parameters
    ----------
    times : array of numbers or dates, or EventLog
        With dates, rates are per day. A log takes the place of both times and counts:
        `fit_curve(log, model="seiz")`.
    counts : array of float
        One for each time.
    model : {"si", "sis", "sir", "seir", "seiz"} or Compartments
        The structure to fit. A model's own rates play no part.
    kind : {"current", "new", "cumulative"}, optional
        What the counts are. By default they are current, and a log's are cumulative.
    population : float, optional
        Fitted unless given.
    initial : mapping of state to float, optional
        The head counts at `start`. Fitted unless given.
    start : number or date, optional
        The model's time 0. By default, where the counts begin.
    reported : float or "unknown", optional
        The share of the cases that the counts hold. It bears on R₀ when the population is given.
        By default, intervals allow for any share unless the counts cover two thirds of the
        population; 1 says that they are complete.
    rng : int or numpy.random.Generator, optional
        The source of randomness for the search's starting points.

    Returns
    -------
    CurveFit
        Its frame has `parameter`, `value`, `low`, `high` and `determined`.

    References
    ----------
    Jin, Dougherty, Saraf, Cao and Ramakrishnan (2013). Epidemiological modeling of news and rumors
    on Twitter.

    Examples
    --------
    >>> days = range(30)
    >>> sick = gs.theory.solve(gs.SIR(0.9, 0.3), initial={"S": 998, "I": 2}, times=days).frame["I"]
    >>> round(gs.fit_curve(days, sick, "sir", population=1000, rng=1).model.r0, 2)
    3.0
    """
    if isinstance(times, EventLog) and (model is None) != (counts is None):
        model = cast(CurveModel, counts) if model is None else model
        series = series_of_log(times, kind, start)
    elif not isinstance(times, EventLog) and counts is not None and model is not None:
        series = series_of(times, cast(ArrayLike, counts), kind, start)
    else:
        raise InputError("fit_curve needs times, counts and a model, or a log and a model.")
    rng = settle_rng(rng)
    _check_reported(reported)
    pose = partial(CurveProblem, series, model, population, initial)
    if kind is None and series.kind == "current":
        _refuse_likely_totals(pose())
    origin = provenance(
        "fit_curve",
        rng,
        model=model,
        kind=series.kind,
        population=population,
        initial=initial,
        start=start,
        reported=reported,
    )
    return CurveFit(Estimation(pose, reported, rng), origin)


def _check_reported(reported: Reported) -> None:
    if isinstance(reported, str) and reported != "unknown":
        raise InputError(f"reported must be a share, such as 0.5, or 'unknown', not {reported!r}.")
    if not isinstance(reported, str | None):
        check_number("reported", check_positive("reported", reported), 0, 1)


def _refuse_likely_totals(problem: CurveProblem) -> None:
    model = problem.template
    first = model.states[0]
    removes = any(rule.before in model.active and rule.after != first for rule in model.transitions)
    if removes and (np.diff(problem.series.counts) >= 0).all():
        raise InputError(
            "These counts never fall. Say whether they are kind='current' or kind='cumulative'."
        )


class CurveFit(Result):
    """The result of `fit_curve`.

    Attributes
    ----------
    model : Compartments, SIR or the like
        With the fitted rates, which are those of a well-mixed population. For a network, take
        `model.per_edge(net)`.
    initial : dict
        The head count of each state at the start.
    reporting : {"given", "absorbed", "assumed", "doubted", "fitted"}
        What became of the share of the cases that is reported. It was given; or the fitted
        population is that of those who would be reported; or the counts are assumed to be
        complete; or the curve takes them so, but the intervals do not; or it is a row of `frame`.
    relative_error : float
        ‖fit − counts‖ / ‖counts‖.
    aic : float
        Compares models, with a penalty for each unknown. Lower is better.
    """

    headline = ("model", "relative_error", "aic", "initial", "r0", "r_si", "reporting")

    def __init__(self, estimation: Estimation, origin: Provenance) -> None:
        problem = estimation.problem
        point = estimation.point
        self._estimation = estimation
        self._problem = problem
        self._point = point
        self.provenance = origin
        self.series = problem.series
        self.model = problem.unknowns.model(point)
        self.reporting = estimation.reporting
        self.n_unknowns = len(point)
        head_counts = problem.unknowns.head_counts(point[None])[0].tolist()
        self.initial = dict(zip(self.model.states, head_counts, strict=True))
        values = problem.unknowns.values(point).tolist()
        self._values = dict(zip(problem.unknowns.names, values, strict=True)) | self.model.derived

        errors = problem.residuals(point)[0]
        self.relative_error = float(np.linalg.norm(errors))
        if self.series.kind == "cumulative":  # it carries each error along, so compare its steps
            errors = np.diff(errors, prepend=0)
        self.effective_points = independent_points(errors)
        self.log_misfit = math.log(max(float(np.linalg.norm(errors)), INVISIBLE / 100))
        self.aic = aic(self, self.effective_points)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """Each parameter with its 95% interval, and whether it is `determined`."""
        rows = []
        with progress("Finding intervals", len(self._values)) as show:
            for name in self._values:
                estimate = self._estimate(name, self._estimation.profiles)
                rows.append((name, *estimate, self.is_determined(name)))
                show(len(rows))
        return pl.DataFrame(rows, ["parameter", *Estimate._fields, "determined"], orient="row")

    def is_determined(self, parameter: str) -> bool:
        """Tell whether an interval is within a factor of ten, or for a share within 0.5.

        Parameters
        ----------
        parameter : str
            As in `frame`, such as "r0".

        Returns
        -------
        bool
        """
        check_choice("parameter", parameter, self._values)
        _, low, high = self._estimate(parameter, self._estimation.profiles)
        unknowns = self._problem.unknowns
        if parameter in (REPORTED, *np.compress(unknowns.is_share, unknowns.names)):
            return high - low < _UNDETERMINED_SHARE
        return high < _UNDETERMINED * low

    @property
    def r0(self) -> Estimate | None:
        """The basic reproduction number, if the model has one."""
        return self._derived("r0")

    @property
    def r_si(self) -> Estimate | None:
        """SEIZ's ratio of the flows into and out of the exposed state."""
        return self._derived("r_si")

    def _derived(self, name: str) -> Estimate | None:
        return self._estimate(name, self._estimation.profiles) if name in self._values else None

    def _estimate(self, name: str, profiles: list[Profile]) -> Estimate:
        value = self._values[name]
        ends = [value, *(end for profile in profiles for end in profile.range(name))]
        return Estimate(value, min(ends), max(ends))

    def predict(self, times: ArrayLike, *, kind: Kind | None = None) -> Floats:
        """Give the fitted counts at any times.

        Parameters
        ----------
        times : array of numbers or dates
            None before the curve's start.
        kind : {"current", "new", "cumulative"}, optional
            By default, that of the fitted counts.

        Returns
        -------
        numpy.ndarray
            A count for each time.
        """
        series = self.series
        check_choice("kind", kind or series.kind, KINDS)
        if not np.size(times):
            return np.empty(0)
        moments = series.clock.read(as_series(times if np.ndim(times) else [times]), "times")
        if moments.min() < series.start:
            start = moment(series.clock, series.start)
            raise InputError(f"The curve starts at {start}; times must not be earlier.")
        counts: Floats = self._problem.predict(self._point, moments, kind)[0]
        return counts

    def summary(self) -> str:
        facts = words.CurveFacts(
            model=type(self.model).__name__,
            kind=self.series.kind,
            error=self.relative_error,
            parameters=self.frame,
            reporting=self.reporting,
            other_r0=self._other_r0(),
            is_per_day=self.series.clock.in_seconds,
        )
        return words.fit(facts)

    def _other_r0(self) -> Estimate | None:
        """What R₀ would be if the default had judged the other way on missed cases."""
        if "r0" not in self._values or self.reporting not in ("assumed", "doubted"):
            return None
        profiles = [self._estimation.own_profile]
        if self.reporting == "assumed":
            profiles.append(self._estimation.open_profile)
        return self._estimate("r0", profiles)

    def plot(self, ax: Axes | None = None) -> Axes:
        return plot_fits(ax, [self])


def aic(fit: CurveFit, points: float) -> float:
    """For a series that is worth so many independent points."""
    return 2 * points * fit.log_misfit + 2 * fit.n_unknowns


def plot_fits(ax: Axes | None, fits: list[CurveFit]) -> Axes:
    series = fits[0].series
    moments = np.linspace(series.moments[0], series.moments[-1], _LINE_POINTS)
    lines = [
        figures.Line(
            name=type(fit.model).__name__,
            error=fit.relative_error,
            moments=moments,
            counts=fit._problem.predict(fit._point, moments)[0],
        )
        for fit in fits
    ]
    return figures.fitted(ax, series.clock, series.kind, series.moments, series.counts, lines)
