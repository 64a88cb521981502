"""What is to be forecast: some items of a log, perhaps on a network, or a count series."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from groundswell.data.events import EventLog, check_log
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.errors import InputError
from groundswell.forecasting.courses import Courses, courses_of_log, courses_of_series
from groundswell.hints import Id
from groundswell.runtime.arrays import Ints

if TYPE_CHECKING:
    from groundswell.inference.curves.series import Kind, Series


@dataclass(frozen=True, eq=False)
class LogSubject:
    net: Network | None
    log: EventLog
    item: Id | None = None  # the only one wanted; the others may still serve as its history
    had_several: bool = False  # items, before it was cut short

    @cached_property
    def _whole(self) -> Timeline:
        timeline = timeline_of(self.net, self.log)
        return timeline if len(timeline.events) else timeline.require_adopters()

    @cached_property
    def timeline(self) -> Timeline:
        """For one item with no network, only the adoptions since observation began.

        Earlier ones, such as the old posts that an export embeds, are a scrap of their period. As
        part of the course they would pass for a long lull, and dilute the recent rate.
        """
        whole = self._whole
        if self.net is not None or whole.events.n_items > 1:
            return whole
        is_observed = whole.activations.time >= whole.start
        if is_observed.all() or not is_observed.any():
            return whole
        firsts = whole.without_repeats()
        columns = firsts.columns.filter(is_observed)
        return replace(firsts, events=firsts.events.where(is_observed), columns=columns)

    @cached_property
    def courses(self) -> Courses:
        earlier = len(self._whole.activations) - len(self.timeline.activations)
        return replace(courses_of_log(self.timeline), earlier=earlier)

    @property
    def start(self) -> float:
        return self.log.span.start

    @cached_property
    def wanted(self) -> Ints:
        if self.item is None:
            return np.arange(len(self.courses))
        timeline_of(None, self.log.select(item=self.item)).require_adopters()
        assert self.timeline.items is not None
        return np.flatnonzero(self.timeline.items.cast(pl.String) == str(self.item))

    @property
    def ids(self) -> pl.Series | None:
        """Those of the wanted items, where a result must tell them apart."""
        if self.item is not None or self.timeline.items is None or not self._has_several:
            return None
        return self.timeline.items

    @cached_property
    def _has_several(self) -> bool:
        return self.had_several or self.log.frame["item"].n_unique() > 1

    def log_of(self, index: int) -> EventLog:
        """That of one item alone."""
        items = self.timeline.items
        return self.log if items is None else self.log.select(item=items[index])

    def until(self, cut: float) -> LogSubject:
        return replace(self, log=log_until(self.log, cut), had_several=self.ids is not None)


def log_until(log: EventLog, cut: float) -> EventLog:
    """With no trace of what came later, not even of who came."""
    is_later = log.clock.numbers(log.frame["time"]) > cut
    return EventLog(log.frame.filter(~is_later), min(log.span.start, cut), cut, log.clock)


@dataclass(frozen=True, eq=False)
class SeriesSubject:
    series: Series
    ids: None = None

    @cached_property
    def courses(self) -> Courses:
        return courses_of_series(self.series)

    @property
    def start(self) -> float:
        return self.series.start

    @property
    def wanted(self) -> Ints:
        return np.arange(1)

    def until(self, cut: float) -> SeriesSubject:
        series = self.series
        is_seen = series.moments <= cut + 1e-9 * series.step
        if not series.counts[is_seen].any():
            raise InputError("Nothing was counted before the cut. Choose a later one.")
        seen = replace(series, moments=series.moments[is_seen], counts=series.counts[is_seen])
        return SeriesSubject(seen)


Subject = LogSubject | SeriesSubject


def subject_of(
    net: Network | ArrayLike | None,
    log: EventLog | ArrayLike,
    kind: Kind | None,
    item: Id | None,
    history: EventLog | None,
    has_groups: bool,
) -> Subject:
    """From the arguments that `forecast` and `backtest` share."""
    if has_groups and not isinstance(net, Network):
        raise InputError("groups applies only when there is a network.")
    if net is None or isinstance(net, Network | EventLog) or isinstance(log, EventLog):
        if kind is not None:
            raise InputError("kind applies only to a count series. A log says who adopted when.")
        subject = LogSubject(net, check_log(log), item)  # type: ignore[arg-type]
        if history is not None:
            _check_history(check_log(history), subject.log)
        return subject
    if item is not None or history is not None:
        raise InputError("item and history apply only to a log, and this is a count series.")

    from groundswell.inference.curves.series import series_of

    series = series_of(net, log, kind, None)
    if kind is None and (np.diff(series.counts) >= 0).all():
        raise InputError(
            "These counts never fall. Say whether they are kind='current', 'new' or 'cumulative'."
        )
    return SeriesSubject(series)


def _check_history(history: EventLog, log: EventLog) -> None:
    if not history.has_items:
        raise InputError(
            "history is a log of past items, and this one has no items. Name their column with "
            "item= (--item)."
        )
    clocks = (history.clock, log.clock)
    if any(clock.has_dates for clock in clocks) and not all(clock.in_seconds for clock in clocks):
        raise InputError(
            "One of the log and its history has dates, and the other plain numbers of unknown "
            "unit. Give both as dates, or both as numbers in one unit."
        )
