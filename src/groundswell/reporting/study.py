"""The inputs of a report, and the results that several of its sections share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.forecasting.outlook import continue_subject, origin_of, settings_of
from groundswell.forecasting.result import Forecast
from groundswell.forecasting.subjects import LogSubject
from groundswell.hints import Duration, Executor, Frame, PerNode
from groundswell.inference.explanation import Explanation, explain
from groundswell.inference.linking import cascades
from groundswell.measure.steps import usual_horizon
from groundswell.measure.thresholds import Thresholds, activation_thresholds
from groundswell.measure.trees import Cascades
from groundswell.results.estimates import Standing
from groundswell.runtime.runner import Workers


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
    def size(self) -> int:
        """In nodes and arcs."""
        net = self.timeline.net
        return net.n_nodes + len(net.arcs.heads)

    @cached_property
    def timeline(self) -> Timeline:
        assert self.log is not None
        return timeline_of(self.net, self.log)

    @cached_property
    def cascades(self) -> Cascades:
        return cascades(self.net, self.timeline.log, window=self.window)

    @cached_property
    def thresholds(self) -> Thresholds:
        return activation_thresholds(*self.both, window=self.window, **self.compute)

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
    def forecast(self) -> Forecast:
        """Of the largest item."""
        item = self.timeline.largest_item()
        settings = settings_of(None, self.groups, None, self.rng, self.workers)
        if item is None and self.net is not None:
            settings = settings._replace(explanation=self.explanation)
        horizon = usual_horizon(self.timeline)
        origin = origin_of("forecast", settings, horizon=horizon, item=item)
        subject = LogSubject(self.net, self.timeline.log, item)
        return continue_subject(subject, horizon, settings, origin)
