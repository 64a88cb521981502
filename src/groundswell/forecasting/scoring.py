"""Forecasts from the past, beside what happened and beside the naive forecast."""

from __future__ import annotations

from dataclasses import replace
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.forecasting.courses import Courses
from groundswell.forecasting.forecasters import RECENT
from groundswell.forecasting.quantiles import interval_score, surprise
from groundswell.forecasting.result import Forecast, observed
from groundswell.forecasting.subjects import LogSubject, Subject
from groundswell.forecasting.verdicts import has_failed
from groundswell.results.base import Result
from groundswell.results.figures import forecasts as figures
from groundswell.results.provenance import Provenance
from groundswell.results.words import forecasts as words
from groundswell.runtime.arrays import Flags, Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Backtest(Result):
    """The result of `backtest`.

    Attributes
    ----------
    frame : polars.DataFrame
        Those of the forecasts, with the `actual` adopters and the `naive` forecast.
    scores : polars.DataFrame
        A row for each cut and item, at its horizon: `so_far`, the forecast and the outcome, whether
        it was `covered`, its `score`, and the same two for the naive forecast.
    error, naive_error : float
        Mean absolute errors in adopters, over the rows of `frame` that lie after their cut.
    coverage, naive_coverage : float
        The share of those rows in which the interval held the truth.
    score, naive_score : float
        Over those rows, the mean weighted interval score of log(1 + growth). It is a proper score,
        and lower is better.
    failed : bool
        Whether the intervals at the horizons missed every time, too often, or by too much.
    forecasts : list of Forecast
        As they would have been made at each cut.
    forecast : Forecast
        The last of them.
    """

    headline = (
        *("error", "coverage", "score"),
        *("naive_error", "naive_coverage", "naive_score"),
        "failed",
    )

    def __init__(self, subject: Subject, forecasts: list[Forecast], origin: Provenance) -> None:
        self._clock = subject.courses.clock
        self._is_current = subject.courses.is_current
        self._past = None if subject.ids is not None else observed(subject)
        self.forecasts = forecasts
        self.forecast = forecasts[-1]
        self.provenance = origin
        rows = pl.concat([_compare(subject, each) for each in forecasts], how="vertical_relaxed")
        keys = ["cut"] * (len(forecasts) > 1) + ["item"] * (subject.ids is not None)
        shown = ["time", "median", "low", "high", "actual", "naive"]
        self.frame = rows.select(*keys, *shown)
        last = rows.filter(pl.col("surprise").is_not_null())
        marks = ["covered", "score", "naive_covered", "naive_score"]
        self.scores = last.select(*dict.fromkeys(["cut", *keys]), "so_far", *shown[1:], *marks)

        later = rows.filter("is_later")
        truth = pl.col("actual")
        self.error: float = later.select((pl.col("median") - truth).abs().mean()).item()
        self.naive_error: float = later.select((pl.col("naive") - truth).abs().mean()).item()
        means = later.select(marks).mean().row(0, named=True)
        self.coverage: float = means["covered"]
        self.naive_coverage: float = means["naive_covered"]
        self.score: float = means["score"]
        self.naive_score: float = means["naive_score"]
        never_held = not last["covered"].any()
        self.failed = never_held or has_failed(last["surprise"].to_numpy(), self.forecast.level)

    def summary(self) -> str:
        facts = words.Record(
            clock=self._clock,
            cuts=[each.moments[0] for each in self.forecasts],
            level=self.forecast.level,
            is_current=self._is_current,
            failed=self.failed,
            errors=(self.error, self.naive_error),
            coverages=(self.coverage, self.naive_coverage),
            scores=(self.score, self.naive_score),
        )
        return words.backtest(self.scores, facts)

    def plot(self, ax: Axes | None = None) -> Axes:
        level = self.forecast.level
        if self._past is None:
            return figures.outcomes_of_items(ax, self.scores, level)
        frames = self.frame.partition_by("cut") if len(self.forecasts) > 1 else [self.frame]
        moments = [each.moments for each in self.forecasts]
        return figures.outcomes(ax, self._past, moments, frames, level)


def _compare(subject: Subject, predicted: Forecast) -> pl.DataFrame:
    """The forecast's frame with all that its backtest needs. Only the horizon has a `surprise`."""
    courses = subject.courses
    unit = courses.unit or 1
    frame = predicted.frame
    moments = predicted.moments
    items = subject.wanted
    if subject.ids is not None:
        items = np.flatnonzero(subject.ids.is_in(frame["item"].unique().implode()))
    # Only what was recorded by then counts, whatever the rounding of the moments.
    stamps = replace(courses, step=0.0) if isinstance(subject, LogSubject) else courses
    slack = 4 * np.spacing(np.abs(moments).max()) * (stamps is not courses)
    actual = stamps.counted_at(items, np.tile(moments + slack, (len(items), 1)))
    base = actual[:, :1] * (not courses.is_current)
    naive = _naive_growth(courses, items, moments, actual[:, :1])

    def growth(name: str) -> Floats:
        counts: Floats = frame[name].to_numpy().reshape(actual.shape) / unit
        return counts - base

    intervals = {
        "": (growth("low"), growth("median"), growth("high")),
        "naive_": _poisson_interval(naive, predicted.level),
    }
    came = (actual - base).round(6)
    marks: dict[str, Flags | Floats] = {}
    for prefix, (low, median, high) in intervals.items():
        marks[f"{prefix}covered"] = ((low.round() <= came) & (came <= high.round())).ravel()
        outcome, low, median, high = np.log1p(np.array([came, low, median, high]).clip(0))
        marks[f"{prefix}score"] = interval_score(
            outcome, low, median, high, predicted.level
        ).ravel()
    surprises = np.full(actual.shape, np.nan)
    surprises[:, -1] = surprise(predicted.futures.quantiles[:, -1], came[:, -1].round())
    return frame.with_columns(
        cut=frame["time"].gather(np.zeros(frame.height, int)),
        is_later=np.tile(moments > moments[0], len(items)),
        so_far=courses.for_people(actual[:, 0].repeat(len(moments))),
        actual=courses.for_people(actual.ravel()),
        naive=(base + naive).ravel() * unit,
        surprise=pl.Series(surprises.ravel(), nan_to_null=True),
        **marks,
    )


def _naive_growth(courses: Courses, items: Ints, moments: Floats, now: Floats) -> Floats:
    if courses.is_current:
        return now.repeat(len(moments), axis=1)
    cut = moments[0]
    ages = cut - courses.births[items, None]
    recent = courses.whole_steps(RECENT * ages + courses.step / 2).clip(courses.step)
    earlier = courses.counted_at(items, cut - recent)
    rates = np.divide((now - earlier).clip(0), recent, out=np.zeros_like(now), where=recent > 0)
    growth: Floats = rates * (moments - cut)
    return growth


def _poisson_interval(means: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    """The square root of a count is nearly normal, with a spread of a half."""
    margin = NormalDist().inv_cdf((1 + level) / 2) / 2
    roots = np.sqrt(means)
    return (roots - margin).clip(0) ** 2, means, (roots + margin) ** 2
