"""The inputs of a report, and the results that several of its sections share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

import polars as pl

from groundswell.data.events import EventLog, reading_of
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.forecasting.result import Forecast
from groundswell.hints import Duration, Executor, Frame, PerNode
from groundswell.inference.curves.serial import SerialInterval
from groundswell.inference.explanation import Explanation, explain
from groundswell.inference.hazards.sources import Delays
from groundswell.inference.stories.comparison import ItemComparison, link_nothing
from groundswell.inference.stories.labels import labels_of
from groundswell.measure.delays import Linker, Window, choose_window
from groundswell.measure.thresholds import Thresholds, activation_thresholds
from groundswell.measure.trees import Cascades
from groundswell.measure.volume import AdoptionCurve
from groundswell.reporting.futures import Outlook
from groundswell.reporting.handles import Handles
from groundswell.results.estimates import Standing
from groundswell.results.provenance import provenance
from groundswell.runtime.runner import Workers
from groundswell.superstar.retweets import retweet_graph
from groundswell.tables.names import simplified

_WORDS_OF_DISEASE = frozenset({"onset", "infector", "infected", "infection", "case", "patient"})


class Compute(TypedDict):
    rng: int
    threads: int | None
    executor: Executor | None


@dataclass(frozen=True)
class Study:
    net: Network | None
    log: EventLog | None
    window: Duration | None
    groups: PerNode | None
    covariates: Frame | Sequence[str] | None
    entry: PerNode | None
    compute: Compute
    by: str | PerNode | None = None
    outbreak: bool | None = None
    serial_interval: SerialInterval | None = None

    @property
    def known(self) -> dict[str, Any]:
        """What the user knows about each person, as options of `explain`."""
        return {"groups": self.groups, "covariates": self.covariates, "entry": self.entry}

    @property
    def both(self) -> tuple[Network, EventLog]:
        assert self.net is not None and self.log is not None
        return self.net, self.log

    @property
    def rng(self) -> int:
        return self.compute["rng"]

    @property
    def workers(self) -> Workers:
        return Workers(self.compute["threads"], self.compute["executor"])

    @property
    def has_parents(self) -> bool:
        return self.log is not None and self.log.has_parents

    @property
    def has_links(self) -> bool:
        """Whether events can be linked into trees."""
        return self.log is not None and (self.net is not None or self.has_parents)

    @property
    def has_many_items(self) -> bool:
        return self.log is not None and self.timeline.events.n_items > 1

    @cached_property
    def is_outbreak(self) -> bool:
        """Unless the user says, the log's headers do."""
        if self.log is None or self.has_many_items:
            return False
        if self.outbreak is not None:
            return self.outbreak
        headers = (simplified(header) for _, header in reading_of(self.log).headers)
        words = {word for header in headers for word in header.split("_")}
        return self.serial_interval is not None or bool(words & _WORDS_OF_DISEASE)

    @cached_property
    def timeline(self) -> Timeline:
        assert self.log is not None
        return timeline_of(self.net, self.log)

    @property
    def everyone(self) -> Network:
        """The network, with those who are only in the log."""
        return self.net if self.log is None and self.net is not None else self.timeline.net

    @cached_property
    def handles(self) -> Handles:
        return Handles(self.everyone, "case" if self.is_outbreak else "person")

    @cached_property
    def labels(self) -> pl.Series | None:
        """Each item's group."""
        return None if self.by is None else labels_of(self.timeline, self.by)

    @cached_property
    def explanation(self) -> Explanation:
        threads = self.compute["threads"]
        return explain(*self.both, **self.known, rng=self.rng, threads=threads)

    @property
    def has_peers(self) -> bool:
        return self.explanation.evidence == "clear"

    def confirm(self, standing: Standing) -> Standing:
        """Friends who only share a timing beat shuffled times too, and `explain` is stricter."""
        return "unconfirmed" if standing in ("above", "below") and not self.has_peers else standing

    @cached_property
    def linker(self) -> Linker | None:
        """As in `cascades`, but from the report's own fit, so that both give the same delay."""
        timeline = self.timeline
        if self.window is None and self.has_parents:
            return None
        if self.window is None and (delay := self.explanation.delay) is not None:
            mechanisms = self.explanation.mechanisms
            step = mechanisms.likelihood.cohort.step
            return Delays(timeline.net, mechanisms.best_peer.fit.kernel, step, delay.value)
        return Window(timeline, choose_window(timeline, self.window))

    @property
    def are_links_real(self) -> bool:
        """Links from timing alone may be mere coincidence."""
        return self.has_links and (self.linker is None or self.has_peers)

    @cached_property
    def cascades(self) -> Cascades:
        delay = self.linker.mean if isinstance(self.linker, Delays) else None
        origin = provenance("cascades", window=self.window)
        return Cascades(self.timeline, self.linker, delay, origin)

    @cached_property
    def curve(self) -> AdoptionCurve:
        return AdoptionCurve(self.timeline)

    @cached_property
    def items(self) -> ItemComparison:
        linker = self.linker if self.has_links else link_nothing
        return ItemComparison(self.timeline, linker, self.labels, provenance("compare_items"))

    @cached_property
    def retweets(self) -> Network:
        return retweet_graph(self.timeline.log)

    @cached_property
    def thresholds(self) -> Thresholds:
        return activation_thresholds(*self.both, window=self.window, **self.compute)

    @property
    def is_everyone_counted(self) -> bool:
        """A network of adopters alone says nothing of who else might adopt."""
        return self.net is not None and len(self.timeline.activations) == self.everyone.n_nodes

    @cached_property
    def outlook(self) -> Outlook:
        if self.net is None or self.has_many_items or self.is_everyone_counted:
            return Outlook(self.timeline, None, None, None, self.rng, self.workers)
        why = self.explanation
        return Outlook(self.timeline, self.net, why, self.groups, self.rng, self.workers)

    @property
    def forecast(self) -> Forecast:
        return self.outlook.forecast
