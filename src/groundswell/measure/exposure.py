"""Exposure curves: the chance of adopting after k neighbours have."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network, check_network
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.errors import InputError, check_count
from groundswell.hints import Moment
from groundswell.measure.exposure_counts import Counts, ExposureMeter, highest
from groundswell.measure.shuffles import affordable_shuffles
from groundswell.results.base import Result
from groundswell.results.estimates import Estimate, Standing, range_of, share_interval, standing_of
from groundswell.results.figures import exposure as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import exposure as words
from groundswell.runtime.runner import Workers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHUFFLE_COST = 4  # in sweeps of the exposures
ENOUGH_EXPOSED = 30  # with fewer people, a share is too rough to rely on


def exposure_curve(
    net: Network,
    log: EventLog,
    *,
    snapshot: tuple[Moment, Moment] | None = None,
    by_item: bool = False,
    min_exposed: int = 1,
) -> ExposureCurve:
    """Find the share who adopted, of all who were ever inactive with exactly k active neighbours.

    Parameters
    ----------
    net : Network
        Who hears from whom.
    log : EventLog
        Who did it when.
    snapshot : pair of times, optional
        With `(t1, t2)`, the share of those with k active neighbours at t1 who adopt by t2.
    by_item : bool, default False
        Whether each item gets a curve of its own.
    min_exposed : int, default 1
        The curve ends at the last level that so many people held.

    Returns
    -------
    ExposureCurve
        Its frame has `k`, `exposed`, `adopted`, `p`, `low`, `high`, and by item also `item`.

    References
    ----------
    Romero, Meeder and Kleinberg (2011). Differences in the mechanics of information diffusion
    across topics.

    Examples
    --------
    >>> log = gs.EventLog.from_frame({"node": [0, 1], "time": [0, 1]})
    >>> gs.exposure_curve(gs.path_network(3), log).frame.select("k", "exposed", "adopted").rows()
    [(0, 3, 1), (1, 2, 1)]
    """
    timeline = timeline_of(check_network(net), log).require_adopters()
    fewest = check_count("min_exposed", min_exposed, 1)
    if by_item and timeline.items is None:
        raise InputError("by_item needs a log with items. Name their column with item= (--item).")
    meter = ExposureMeter(timeline, None if snapshot is None else _moments(timeline, snapshot))
    counts = meter.count(timeline.activations, by_item)
    last_levels = highest(np.where(counts.exposed >= fewest, counts.k, 0), counts.curve)
    frame = _shares(counts)
    if by_item:
        frame = frame.with_columns(**timeline.item_column(counts.curve))
    origin = provenance(
        "exposure_curve", snapshot=snapshot, by_item=by_item, min_exposed=min_exposed
    )
    shown = frame.filter(counts.k <= last_levels[counts.curve])
    return ExposureCurve(shown, counts.lift, meter, origin)


def _moments(timeline: Timeline, snapshot: tuple[Moment, Moment]) -> tuple[float, float]:
    moments = timeline.clock.read(snapshot, "snapshot")
    if len(moments) != 2 or not moments[0] < moments[1] <= timeline.end:
        raise InputError(
            "snapshot must be two times in order, no later than the log's end "
            f"({timeline.log.end})."
        )
    return moments[0], moments[1]


def _shares(counts: Counts) -> pl.DataFrame:
    low, high = share_interval(counts.adopted, counts.exposed)
    frame = pl.DataFrame({"k": counts.k, "exposed": counts.exposed, "adopted": counts.adopted})
    frame = frame.with_columns(p=pl.col("adopted") / pl.col("exposed"), low=low, high=high)
    where_defined = pl.when(pl.col("exposed") > 0).then(pl.col("p", "low", "high"))
    return frame.with_columns(where_defined.name.keep())


def curve_shapes(frame: pl.DataFrame) -> pl.DataFrame:
    """Stickiness, the highest `p`, and persistence, the share of its box under the curve."""
    k = pl.col("k")
    p = pl.col("p")
    area = (k.diff() * (p + p.shift()) / 2).sum()
    persistence = area / (k.max() * p.max())
    shape = {"stickiness": p.max(), "persistence": persistence.fill_nan(None)}
    known = frame.drop_nulls("p")
    if "item" in frame.columns:
        return known.group_by("item", maintain_order=True).agg(**shape)
    return known.select(**shape)


class ExposureCurve(Result):
    """The result of `exposure_curve`.

    Attributes
    ----------
    frame : polars.DataFrame
        For each level `k`: how many were `exposed` and `adopted`, and their ratio `p` with its
        exact 95% interval from `low` to `high`.
    stickiness, persistence : float
        The curve's peak, and the share of its bounding box that lies under it. By item, the means.
    shapes : polars.DataFrame
        Those two for each curve.
    lift : float
        How many times higher the chance is over all levels from 1 up than at level 0.
    match : Match
        How well the log's ids fit the network.
    """

    headline = ("stickiness", "persistence", "lift", "shuffled_lift", "standing", "match")

    def __init__(
        self, frame: pl.DataFrame, lift: float, meter: ExposureMeter, origin: Provenance
    ) -> None:
        self._meter = meter
        self.frame = frame
        self.lift = lift
        self.match = meter.timeline.match
        self.provenance = origin
        self.shapes = curve_shapes(frame)
        means = self.shapes.select("stickiness", "persistence").mean().fill_null(np.nan)
        self.stickiness: float = means["stickiness"][0]
        self.persistence: float = means["persistence"][0]

    @cached_property
    def _shuffled(self) -> list[Counts]:
        shuffles = affordable_shuffles(self._meter.timeline, _SHUFFLE_COST)
        return Workers().map(self._meter.shuffled, shuffles, "Shuffling times")

    @property
    def shuffled_lift(self) -> Estimate:
        """The mean `lift` with shuffled times, and the range of 95% of the shuffles."""
        return range_of(np.array([counts.lift for counts in self._shuffled]))

    @property
    def standing(self) -> Standing:
        """Whether `lift` is "above" or "below" that range, "as chance", or we "cannot tell"."""
        return standing_of(self.lift, self.shuffled_lift, slack=1e-12)

    @cached_property
    def null(self) -> pl.DataFrame:
        """By `k`, over all items: the chance with `shuffled` times, and its range."""
        levels = self.frame["k"].unique().sort()
        by_level = np.array([counts.chances(len(levels)) for counts in self._shuffled]).T
        ranges = pl.DataFrame([range_of(chances) for chances in by_level]).fill_nan(None)
        return ranges.select(levels, pl.col("value").alias("shuffled"), "low", "high")

    def _peak(self) -> words.Peak | None:
        known = self.frame.drop_nulls("p")
        if known.height < 2:
            return None
        top = known.row(known["p"].arg_max() or 0, named=True)
        chance = Estimate(top["p"], top["low"], top["high"])
        return words.Peak(top["k"], top["exposed"], chance, top["exposed"] >= ENOUGH_EXPOSED)

    @property
    def facts(self) -> words.ExposureFacts:
        """What the summary says, as values."""
        return words.ExposureFacts(
            lift=self.lift,
            shuffled_lift=self.shuffled_lift,
            standing=self.standing,
            stickiness=self.stickiness,
            persistence=self.persistence,
            peak=self._peak(),
            items=self.shapes.height if "item" in self.frame.columns else None,
        )

    def summary(self) -> str:
        return words.summary(self.facts)

    def plot(self, ax: Axes | None = None) -> Axes:
        if "item" in self.frame.columns:
            return figures.by_item(ax, self.frame)
        return figures.curve(ax, self.frame, self.null)
