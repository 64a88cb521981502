"""Several compartment models on one series."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl
from numpy.typing import ArrayLike

from groundswell.data.events import EventLog
from groundswell.errors import InputError
from groundswell.hints import Moment, Rng
from groundswell.inference.curves.estimation import Reported
from groundswell.inference.curves.fitting import CurveFit, aic, fit_curve, plot_fits
from groundswell.inference.curves.series import Kind
from groundswell.inference.curves.unknowns import NAMED, CurveModel
from groundswell.results.base import Result
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import curves as words
from groundswell.runtime.streams import settle_rng

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_AS_GOOD = 2  # in AIC


def compare_curves(
    times: ArrayLike | EventLog,
    counts: ArrayLike | None = None,
    *,
    models: Sequence[CurveModel] = tuple(NAMED),
    kind: Kind | None = None,
    population: float | None = None,
    initial: Mapping[str, float] | None = None,
    start: Moment | None = None,
    reported: Reported = None,
    rng: Rng = None,
) -> CurveComparison:
    """Fit several models to one series, and rank them with a penalty for each unknown.

    Parameters
    ----------
    times, counts
        As in `fit_curve`.
    models : list of str or Compartments, optional
        By default SI, SIS, SIR, SEIR and SEIZ.
    kind, population, initial, start, reported, rng : optional
        As in `fit_curve`.

    Returns
    -------
    CurveComparison
        Its frame has `model`, `unknowns`, `relative_error` and `behind`.

    Examples
    --------
    >>> days = range(30)
    >>> sick = gs.theory.solve(gs.SIR(0.9, 0.3), initial={"S": 998, "I": 2}, times=days).frame["I"]
    >>> gs.compare_curves(days, sick, models=["sis", "sir"], rng=1).frame["model"].to_list()
    ['SIR', 'SIS']
    """
    if isinstance(models, str) or not models:
        raise InputError("models must be a list, such as ['sir', 'seir'].")
    rng = settle_rng(rng)
    options: dict[str, Any] = {
        "kind": kind,
        "population": population,
        "initial": initial,
        "start": start,
        "reported": reported,
    }
    fits = [fit_curve(times, counts, model, rng=rng, **options) for model in models]
    return CurveComparison(fits, provenance("compare_curves", rng, models=list(models), **options))


class CurveComparison(Result):
    """The result of `compare_curves`.

    Attributes
    ----------
    frame : polars.DataFrame
        The models, best first. `behind` is the distance from the best in AIC.
    fits : list of CurveFit
        In the order of `frame`.
    best : CurveFit
        The first of them.
    rivals : list of str
        The other models that the counts cannot tell from the best.
    """

    def __init__(self, fits: list[CurveFit], origin: Provenance) -> None:
        points = min(fits, key=lambda fit: fit.relative_error).effective_points
        self.fits = sorted(fits, key=lambda fit: aic(fit, points))
        self.best = self.fits[0]
        self.provenance = origin
        self.frame = pl.DataFrame(
            {
                "model": type(fit.model).__name__,
                "unknowns": fit.n_unknowns,
                "relative_error": fit.relative_error,
                "behind": aic(fit, points) - aic(self.best, points),
            }
            for fit in self.fits
        )
        self.rivals = self.frame.slice(1).filter(pl.col("behind") < _AS_GOOD)["model"].to_list()

    def summary(self) -> str:
        return f"{words.ranking(self.frame['model'][0], self.rivals)} {self.best.summary()}"

    def plot(self, ax: Axes | None = None) -> Axes:
        return plot_fits(ax, self.fits)
