"""Activation thresholds: how many of their neighbours people had seen act before they did."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.neighbourhoods import in_degrees_at
from groundswell.data.network import Network, check_network
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.errors import check_count
from groundswell.hints import Duration, Executor, Rng
from groundswell.measure.delays import choose_window
from groundswell.measure.histories import histories
from groundswell.measure.shuffles import affordable_shuffles
from groundswell.measure.threshold_statistics import BINS, GROUPS, LevelMeter, Statistics
from groundswell.results.base import Result
from groundswell.results.estimates import (
    Estimate,
    Standing,
    difference_of,
    mean_of,
    range_of,
    standing_of,
)
from groundswell.results.figures import thresholds as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import thresholds as words
from groundswell.runtime.runner import Later, Workers
from groundswell.runtime.streams import settle_rng

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEWEST_IN_GROUP = 5  # adopters, for a mean that is worth comparing


def activation_thresholds(
    net: Network,
    log: EventLog,
    *,
    window: Duration | None = None,
    shuffles: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Thresholds:
    """Find, for each activation, the share of the node's neighbours that were active earlier.

    Parameters
    ----------
    net : Network
        Who hears from whom.
    log : EventLog
        Who did it when.
    window : number, timedelta or str, optional
        Burstiness is the part of the active neighbours who activated within this. By default it
        is derived from the log's delays, as in `cascades`.
    shuffles : int, optional
        How often the null model deals the times out afresh, among each item's adopters of like
        degree. By default from 19 to 199, by size.
    rng, threads, executor : optional
        As in `ensemble`.

    Returns
    -------
    Thresholds
        Its frame has `node`, `time`, `k_in`, `k_a`, `threshold`, `burstiness`, `lower_bound` and
        any `item`.

    References
    ----------
    González-Bailón, Borge-Holthoefer, Rivero and Moreno (2011). The dynamics of protest
    recruitment through an online network.

    Examples
    --------
    >>> log = gs.EventLog.from_frame({"node": [0, 1, 2], "time": [0, 1, 2]})
    >>> gs.activation_thresholds(gs.path_network(3), log).frame["threshold"].to_list()
    [0.0, 0.5, 1.0]
    """
    timeline = timeline_of(check_network(net), log).require_adopters()
    rng = settle_rng(rng)
    if shuffles is None:
        shuffles = affordable_shuffles(timeline)
    shuffles = check_count("shuffles", shuffles, 1)
    meter = LevelMeter(
        net=timeline.net,
        activations=timeline.activations,
        start=timeline.start,
        window=choose_window(timeline, window),
        slack=timeline.slack,
        rng=rng,
    )
    null = Later(meter.shuffled, shuffles, "Shuffling times", Workers(threads, executor))
    origin = provenance("activation_thresholds", rng, window=window, shuffles=shuffles)
    return Thresholds(timeline, meter, null, origin)


class Thresholds(Result):
    """The result of `activation_thresholds`.

    Attributes
    ----------
    frame : polars.DataFrame
        One row an activation. Of the `k_in` people whom the node hears from, `k_a` were active
        strictly earlier. Their ratio, `threshold`, overshoots a true threshold, which lies above
        `lower_bound`, the last share that did not suffice. It is null if `k_in` is 0.
    mean : float
        Of the thresholds that are defined.
    window : float
        That of `burstiness`, in the log's unit.
    shuffles : int
        The number of logs in the null model.
    match : Match
        How well the log's ids fit the network.
    """

    headline = ("mean", "shuffled_mean", "standing", "window", "null", "bursts", "match")

    def __init__(
        self, timeline: Timeline, meter: LevelMeter, null: Later[Statistics], origin: Provenance
    ) -> None:
        self._timeline = timeline
        self._shuffled = null
        self._levels = meter.measure()
        self.mean = mean_of(self._levels.defined()).value
        self.window = meter.window
        self.shuffles = null.total
        self.match = timeline.match
        self.provenance = origin

    @cached_property
    def frame(self) -> pl.DataFrame:
        timeline = self._timeline
        events = timeline.activations.where(timeline.activations.time >= timeline.start)
        columns = {
            "node": timeline.net.labels.name(events.node),
            "time": timeline.clock.times(events.time),
            "k_in": in_degrees_at(timeline.net, events.node, events.time).astype(np.int64),
            "k_a": self._levels.k_a,
            "threshold": self._levels.threshold,
            "burstiness": self._levels.burstiness,
            "lower_bound": self._levels.lower_bound,
        }
        return pl.DataFrame(columns | timeline.item_column(events.items()), nan_to_null=True)

    @cached_property
    def non_adopters(self) -> pl.DataFrame:
        """Those who were exposed and never adopted. Their thresholds lie above `lower_bound`."""
        timeline = self._timeline
        past = histories(timeline.net.arcs, timeline.activations).held_at(timeline.end)
        records = np.flatnonzero(past.activation < 0)
        ends = np.full(len(records), timeline.end)
        k_a = past.level_before(records, ends)
        k_in = in_degrees_at(timeline.net, past.node[records], ends).astype(np.int64)
        nodes = timeline.net.labels.name(past.node[records])
        columns = {"node": nodes, "k_in": k_in, "k_a": k_a, "lower_bound": k_a / k_in.clip(1)}
        items = timeline.item_column(past.items()[records])
        return pl.DataFrame(columns | items).filter(k_a > 0).sort(*items, "node")

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The mean `lower_bound` and `threshold` of those who were exposed at all, if any were."""
        was_exposed = self._levels.k_a > 0
        if not was_exposed.any():
            return None
        lower = self._levels.lower_bound[was_exposed].mean()
        upper = self._levels.threshold[was_exposed].mean()
        return float(lower), float(upper)

    @property
    def shuffled_mean(self) -> Estimate:
        """The mean threshold with shuffled times, and the range of 95% of the shuffles."""
        return range_of(np.array([each.mean for each in self._shuffled.values]))

    @property
    def standing(self) -> Standing:
        """Whether `mean` is "above" or "below" that range, "as chance", or we "cannot tell"."""
        return standing_of(self.mean, self.shuffled_mean, slack=1e-12)

    @cached_property
    def null(self) -> pl.DataFrame:
        """By `threshold`: the `observed` share, and that with `shuffled` times and its range."""
        by_bin = np.array([each.histogram for each in self._shuffled.values]).T
        ranges = pl.DataFrame([range_of(shares) for shares in by_bin]).rename({"value": "shuffled"})
        centres = np.arange(BINS) / (BINS - 1)
        observed = self._levels.statistics().histogram
        return pl.DataFrame({"threshold": centres, "observed": observed}).hstack(ranges)

    @cached_property
    def bursts(self) -> pl.DataFrame:
        """Mean `burstiness` by group of `threshold`, with its interval and its `shuffled` value."""
        shuffled = np.array([each.burstiness for each in self._shuffled.values]).T
        rows = [
            (name, len(values), *mean_of(values), range_of(null).value)
            for name, values, null in zip(
                GROUPS, self._levels.burst_groups(), shuffled, strict=True
            )
        ]
        columns = ["threshold", "adopters", "burstiness", "low", "high", "shuffled"]
        frame = pl.DataFrame(rows, columns, orient="row").fill_nan(None)
        return frame.with_columns(pl.col("low", "high").clip(0, 1))

    @cached_property
    def burst_difference(self) -> Estimate | None:
        """The mean burstiness at thresholds above 0.5, minus that at thresholds below 0.2."""
        early, _, late = self._levels.burst_groups()
        if min(len(early), len(late)) < _FEWEST_IN_GROUP:
            return None
        return difference_of(late, early)

    @property
    def shuffled_burst_difference(self) -> Estimate:
        """The same with shuffled times. It is not 0: few neighbours make for high burstiness."""
        early, _, late = np.array([each.burstiness for each in self._shuffled.values]).T
        return range_of(late - early)

    @property
    def burst_standing(self) -> Standing:
        """How `burst_difference` stands against the shuffles, in the words of `standing`."""
        if self.burst_difference is None:
            return "cannot tell"
        return standing_of(self.burst_difference.value, self.shuffled_burst_difference)

    def summary(self) -> str:
        defined = len(self._levels.defined())
        counts = words.counts(len(self._levels.k_a), defined)
        finding = words.against_null(self.standing, self.mean, self.shuffled_mean)
        return f"{counts} {finding} {self.match}"

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.histogram(ax, self.null)

    def plot_bursts(self, ax: Axes | None = None) -> Axes:
        """Draw the mean burstiness by threshold, beside what shuffled times give.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return figures.bursts(ax, self.bursts)
