"""The report's one forecast and its backtest, within a budget of work."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline
from groundswell.errors import InputError
from groundswell.forecasting.backtesting import backtest
from groundswell.forecasting.outlook import continue_subject, origin_of, settings_of
from groundswell.forecasting.result import Forecast
from groundswell.forecasting.scoring import Backtest
from groundswell.forecasting.subjects import LogSubject
from groundswell.hints import PerNode
from groundswell.inference.explanation import Explanation
from groundswell.measure.steps import usual_horizon
from groundswell.results.words import obstacles
from groundswell.runtime.arrays import Ints
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import generator_for

MOST_STORIES = 2000  # that the page lists, forecasts and draws
_LIVELIEST = 500  # of those, that are chosen for their latest adopters and not for their size
_MOST_TESTED = 1000  # items, whose backtests are verdict enough
_FEWEST_ADOPTIONS = 5  # with fewer, a forecast is only the prior's guess
_RUN_BUDGET = 10_000_000  # in nodes and arcs, over all runs on the network
_FEWEST_RUNS = 200  # with 100, the demo's interval is half as wide again
_MOST_RUNS = 1000
# In nodes and arcs. Beyond this, three more fits and their runs would take half the report's time.
_LARGEST_MODELLED = 500_000


@dataclass(frozen=True, eq=False)
class _Listed(LogSubject):
    """Some of a log's items. The others still serve as their history."""

    places: Ints | None = None

    @cached_property
    def wanted(self) -> Ints:
        assert self.places is not None
        return self.places

    @property
    def ids(self) -> pl.Series | None:
        assert self.timeline.items is not None
        return self.timeline.items.gather(self.wanted)


@dataclass(frozen=True, eq=False)
class Outlook:
    """Many items are forecast without the network, which would cost two fits for each."""

    timeline: Timeline
    net: Network | None
    explanation: Explanation | None
    groups: PerNode | None
    rng: int
    workers: Workers

    @cached_property
    def horizon(self) -> float:
        return usual_horizon(self.timeline)

    @cached_property
    def listed(self) -> Ints:
        """The items that the page has room for."""
        events = self.timeline.activations
        if events.n_items <= MOST_STORIES:
            return np.arange(events.n_items)
        is_recent = events.time > self.timeline.end - self.horizon
        recent = np.bincount(events.items()[is_recent], minlength=events.n_items)
        sizes = np.diff(events.offsets).astype(float)
        liveliest = np.lexsort((-sizes, -recent))[:_LIVELIEST]
        sizes[liveliest] = np.inf
        return np.sort(np.argsort(-sizes, kind="stable")[:MOST_STORIES])

    @property
    def _size(self) -> int:
        return self.timeline.net.n_nodes + len(self.timeline.net.arcs.heads)

    @property
    def is_large(self) -> bool:
        return self._size > _LARGEST_MODELLED

    @property
    def _runs(self) -> int:
        return int(np.clip(_RUN_BUDGET // self._size, _FEWEST_RUNS, _MOST_RUNS))

    @property
    def _modelled(self) -> Network | None:
        return None if self.is_large else self.net

    @cached_property
    def forecast(self) -> Forecast:
        times = self.timeline.activations.time
        if len(times) < _FEWEST_ADOPTIONS or times.min() == times.max():
            raise InputError(obstacles.NO_COURSE)
        settings = settings_of(None, self.groups, self._runs, self.rng, self.workers)
        settings = settings._replace(explanation=self.explanation)
        origin = origin_of("forecast", settings, horizon=self.horizon)
        subject = LogSubject(self._modelled, self.timeline.log)
        if self.timeline.events.n_items > 1:
            subject = _Listed(None, self.timeline.log, places=self.listed)
        predicted = continue_subject(subject, self.horizon, settings, origin)
        if not self.leaves_model_out:
            return predicted
        futures = predicted.futures
        futures.quantiles = np.minimum(futures.quantiles, np.log1p(self._room))
        return Forecast(subject, futures, settings, predicted.level, None, origin)

    @property
    def leaves_model_out(self) -> bool:
        return self.net is not None and self.is_large

    @property
    def _room(self) -> float:
        """How many more can adopt. If some came from outside the network, more may."""
        match = self.timeline.match
        if match is None or match.unmatched:
            return np.inf
        return self.timeline.net.n_nodes - len(self.timeline.activations)

    @property
    def is_tested_on_a_sample(self) -> bool:
        return self.timeline.events.n_items > _MOST_TESTED

    @cached_property
    def test(self) -> Backtest | InputError:
        """The backtest, or why there is none."""
        try:
            return backtest(
                self._modelled,
                self._sample() if self.is_tested_on_a_sample else self.timeline.log,
                groups=None if self._modelled is None else self.groups,
                runs=self._runs,
                rng=self.rng,
                threads=self.workers.threads,
                executor=self.workers.executor,
            )
        except InputError as error:
            return error

    def _sample(self) -> EventLog:
        """At random: the listed items are chosen by how they ended, which a test must not know."""
        log = self.timeline.log
        items = self.timeline.items
        assert items is not None
        drawn = generator_for(self.rng, "tested").choice(len(items), _MOST_TESTED, replace=False)
        rows = log.frame.filter(pl.col("item").is_in(items.gather(drawn).implode()))
        return EventLog(rows, *log.span, log.clock)

    @property
    def has_failed(self) -> bool:
        return self.forecast.failed or (isinstance(self.test, Backtest) and self.test.failed)
