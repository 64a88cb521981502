"""All forecasters together: the item's own course, then past items, then the network."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.timeline import timeline_of
from groundswell.forecasting.courses import courses_of_log
from groundswell.forecasting.forecasters import FORECASTERS
from groundswell.forecasting.growth import with_growth
from groundswell.forecasting.history import FEWEST_ITEMS, History, correct
from groundswell.forecasting.own_course import from_own_course
from groundswell.forecasting.past_items import Items, are_in_both
from groundswell.forecasting.rhythm import find_rhythm
from groundswell.forecasting.snapshots import Snapshots
from groundswell.forecasting.subjects import LogSubject, Subject
from groundswell.hints import PerNode
from groundswell.runtime.arrays import Floats
from groundswell.runtime.runner import Workers

if TYPE_CHECKING:
    from groundswell.inference.explanation import Explanation
    from groundswell.models.interventions import Intervention
    from groundswell.results.estimates import Estimate


class Settings(NamedTuple):
    prior: pl.DataFrame
    rng: int
    workers: Workers
    runs: int | None = None
    history: EventLog | None = None
    groups: PerNode | None = None
    explanation: Explanation | None = None  # for a caller that has it already
    interventions: tuple[Intervention, ...] = ()


@dataclass(eq=False)
class Futures:
    snapshots: Snapshots
    ahead: Floats
    quantiles: Floats  # by item, time ahead and chance
    weights: dict[str, Floats]  # by forecaster and item, at the horizon
    past_items: int = 0  # that were learned from
    used_history: bool = False  # whether those were of the history that was given
    explanation: Explanation | None = None
    effect: Estimate | None = None  # of any interventions, at the horizon

    def admit(self, name: str, weights: Floats) -> None:
        """One more forecaster takes its weight from all the others."""
        self.weights = {other: own * (1 - weights) for other, own in self.weights.items()}
        self.weights[name] = weights


def futures_of(subject: Subject, ahead: Floats, settings: Settings) -> Futures:
    """`ahead` are rising times after the log's end, all above 0."""
    courses = subject.courses
    if courses.is_current and ahead[-1] < courses.step:
        return _within_a_step(subject, ahead, settings)
    wanted = subject.wanted
    cuts = np.full(len(wanted), courses.last_cut)
    horizons = np.full(len(wanted), ahead[-1])
    snapshots = Snapshots(courses, wanted, cuts, horizons, find_rhythm(courses))
    own = from_own_course(snapshots, ahead, settings.prior)
    weights = dict(zip(FORECASTERS, own.weights.T, strict=True))
    futures = Futures(snapshots, ahead, own.quantiles, weights)
    if isinstance(subject, LogSubject):
        _add_past_items(futures, subject, settings)
    if isinstance(subject, LogSubject) and subject.net is not None:
        from groundswell.forecasting.network_futures import add_network  # it loads `explain`

        add_network(futures, subject.net, subject, settings)
    elif not futures.used_history:
        # A network or a history can tell how long growth lasts.
        futures.quantiles, shares = with_growth(futures.quantiles, snapshots, ahead)
        if shares.any():
            futures.admit("growth", shares)
    if not courses.is_current:
        # Totals never fall. The horizon, where the evidence was weighed, has the last word.
        futures.quantiles = np.minimum.accumulate(futures.quantiles[:, ::-1], axis=1)[:, ::-1]
    return futures


def _within_a_step(subject: Subject, ahead: Floats, settings: Settings) -> Futures:
    """Current counts come a step apart, so a nearer one lies between the last and the next."""
    courses = subject.courses
    futures = futures_of(subject, np.array([courses.step]), settings)
    now = np.log1p(courses.counted_at(subject.wanted, futures.snapshots.cuts[:, None]))[..., None]
    futures.quantiles = now + (futures.quantiles - now) * ahead[:, None] / courses.step
    futures.ahead = ahead
    return futures


def _add_past_items(futures: Futures, subject: LogSubject, settings: Settings) -> None:
    present = Items(subject.timeline, subject.courses, futures.snapshots.rhythm)
    histories = [History(present, np.arange(len(present.courses)), present)]
    if settings.history is not None:
        histories.insert(0, _given_history(settings.history, subject, present))
    for history in histories:
        found = correct(
            futures.quantiles,
            futures.snapshots,
            futures.ahead,
            history,
            settings.prior,
            settings.rng,
        )
        if found is not None:
            futures.quantiles, correction = found
            futures.past_items = correction.n_items
            futures.used_history = not history.is_own
            futures.admit("past items", correction.weights)
            return


def _given_history(log: EventLog, subject: LogSubject, present: Items) -> History:
    timeline = timeline_of(None, log)
    if timeline.events.n_items < FEWEST_ITEMS:
        return History(present, np.arange(0), present)
    courses = courses_of_log(timeline)
    if not present.courses.has_audience:
        courses = courses.without_audience()
    past = Items(timeline, courses, find_rhythm(courses))
    return History(past, np.flatnonzero(~are_in_both(past, present, subject.wanted)), present)
