"""A forecast as its user sees it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.forecasting import quantiles
from groundswell.forecasting.futures import Futures, Settings
from groundswell.forecasting.own_course import Trials, own_trials
from groundswell.forecasting.subjects import LogSubject, Subject
from groundswell.forecasting.verdicts import has_failed
from groundswell.results.base import Result
from groundswell.results.figures import forecasts as figures
from groundswell.results.provenance import Provenance
from groundswell.results.words import forecasts as words
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.streams import generator_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_USUAL_DRAWS = 1000
_PAST_POINTS = 300  # of the figure


class Forecast(Result):
    """The result of `forecast`.

    Attributes
    ----------
    frame : polars.DataFrame
        By `time`, the adopters in all: the `median`, and the interval from `low` to `high`. With
        several items it starts with `item`, and has the chance of `doubling` by then. With a
        `size`, it has the chance of `passing` that.
    ranking : polars.DataFrame
        A row for each item at the horizon, with `so_far`, the chances, and whether it `failed` its
        own backtest. First come those likeliest to pass `size`, or else those that will gain most.
    so_far : int
        The adopters at the log's end, of all items together.
    level : float
        The share of the outcomes that the interval holds.
    basis : str
        What was used, in words.
    weights : dict of str to float
        The weight of each forecaster at the horizon, on average over the items: "self-exciting",
        "outbreak", "steady", "second wave", and perhaps "growth", "past items" and "network".
    rhythm : {"daily", "weekly", None}
        The cycle that the log repeats, and the forecast follows.
    past_items : int
        How many were learned from.
    failed : bool
        Whether forecasts from the log's own course would have missed its last 45% too often, or
        by too much.
    draws : numpy.ndarray
        By item and run: a number of adopters at the horizon, drawn from the forecast.
    explanation : Explanation or None
        With a network and one item, the fit behind the network's forecaster.
    effect : Estimate or None
        With interventions, the change that they make to the median at the horizon.
    match : Match or None
        How well the log's ids fit the network.
    """

    headline = ("level", "basis", "weights", "rhythm", "past_items", "failed", "effect", "match")

    def __init__(
        self,
        subject: Subject,
        futures: Futures,
        settings: Settings,
        level: float,
        size: float | None,
        origin: Provenance,
    ) -> None:
        self.futures = futures
        self._courses = subject.courses
        self._ids = subject.ids
        self._past = observed(subject)
        self._size = size
        self._prior = settings.prior
        self._runs = settings.runs or _USUAL_DRAWS
        self._has_history = settings.history is not None
        self.moments = self._courses.end + np.append(0, futures.ahead)
        self.level = level
        self.provenance = origin
        self.explanation = futures.explanation
        self.effect = futures.effect
        self.match = subject.timeline.match if isinstance(subject, LogSubject) else None
        self.weights = {name: float(each.mean()) for name, each in futures.weights.items()}
        self.rhythm = futures.snapshots.rhythm.name
        self.past_items = futures.past_items
        self.basis = words.basis(
            self.weights, self.past_items, self._courses.has_audience, self.rhythm
        )

        snapshots = futures.snapshots
        self._now = self._courses.counted_at(snapshots.items, snapshots.cuts[:, None])
        self._base = self._now * (not self._courses.is_current)  # to which growth is added
        self.so_far = self._courses.for_people(self._now).sum().item()
        self._table = self._tabulate()
        self.frame = self._table if self._ids is not None else self._table.drop("doubling")

    def _tabulate(self) -> pl.DataFrame:
        tail = (1 - self.level) / 2
        logs = quantiles.at_chances(self.futures.quantiles, [0.5, tail, 1 - tail])
        n_items = len(logs)
        columns: dict[str, pl.Series | Floats] = {}
        if self._ids is not None:
            columns["item"] = self._ids.gather(np.arange(n_items).repeat(len(self.moments)))
        columns["time"] = self._courses.clock.times(np.tile(self.moments, n_items))
        for name, growth in zip(("median", "low", "high"), np.moveaxis(logs, 2, 0), strict=True):
            counts = np.hstack([self._now, self._base + quantiles.in_adopters(growth)])
            columns[name] = self._courses.for_people(counts.ravel())
        columns["doubling"] = self._chances_of((2 * self._now).clip(1))
        if self._size is not None:
            above = np.floor(self._size / (self._courses.unit or 1)) + 1
            columns["passing"] = self._chances_of(np.full_like(self._now, above))
        return pl.DataFrame(columns)

    def _chances_of(self, counts: Floats) -> Floats:
        """By item and time: the chance of at least that item's count."""
        growth = np.repeat(counts - self._base, len(self.futures.ahead), axis=1)
        later = quantiles.chance_of_at_least(self.futures.quantiles, growth)
        return np.hstack([self._now >= counts, later]).ravel().round(4)

    @cached_property
    def _trials(self) -> Trials:
        return own_trials(self.futures.snapshots, self._prior)

    @cached_property
    def failed(self) -> bool:
        return has_failed(self._trials.surprises, self.level)

    @cached_property
    def ranking(self) -> pl.DataFrame:
        n_times = len(self.moments)
        rows, surprises = self._trials
        by_item = np.split(surprises, np.searchsorted(rows, np.arange(1, len(self._now))))
        last = self._table.gather_every(n_times, n_times - 1).drop("time")
        last.insert_column(
            int(self._ids is not None), self._table["median"][::n_times].alias("so_far")
        )
        last = last.with_columns(
            failed=np.array([has_failed(each, self.level) for each in by_item])
        )
        keys = [pl.col("median") - pl.col("so_far"), pl.col("high") - pl.col("so_far")]
        if self._size is not None:
            keys = [pl.col("so_far") <= self._size, pl.col("passing"), *keys]
        return last.sort(keys, descending=True, maintain_order=True)

    @cached_property
    def draws(self) -> Floats | Ints:
        random = generator_for(self.provenance["rng"] or 0, "draws")
        log_odds = random.logistic(size=(len(self._now), self._runs))
        logs = quantiles.interpolate(log_odds, quantiles.LOG_ODDS, self.futures.quantiles[:, -1])
        return self._courses.for_people(self._base + quantiles.in_adopters(logs))

    def summary(self) -> str:
        surprises = self._trials.surprises
        facts = words.Outlook(
            clock=self._courses.clock,
            end=self.moments[-1],
            level=self.level,
            size=self._size,
            is_current=self._courses.is_current,
            basis=self.basis,
            failed=self.failed,
            trials=len(surprises),
            misses=int((surprises < 1 - self.level).sum()),
            ignored_history=self._has_history and not self.futures.used_history,
        )
        text = words.outlook(self.ranking, facts)
        if self.effect is None or self.explanation is None:
            return text
        return f"{text} {words.effect(self.effect, self.explanation.evidence)}"

    def plot(self, ax: Axes | None = None) -> Axes:
        if self._ids is not None:
            return figures.ranking(ax, self.ranking, self.level)
        return figures.outlook(ax, self._past, self.moments, self.frame, self.level)


def observed(subject: Subject) -> figures.Past:
    """The course of its first item, for a figure."""
    courses = subject.courses
    moments = np.linspace(subject.start, courses.end, _PAST_POINTS)
    counts = courses.counted_at(subject.wanted[:1], moments[None])[0] * (courses.unit or 1)
    return figures.Past(courses.clock, moments, counts, courses.is_current)
