"""Accounts that act in lockstep."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.errors import InputError
from groundswell.hints import Duration
from groundswell.measure.coincidences import (
    beyond_chance,
    count_tests,
    grown,
    shares_of,
    with_groups,
)
from groundswell.results.base import Result
from groundswell.results.figures import lockstep as figures
from groundswell.results.provenance import provenance
from groundswell.results.words import lockstep as words
from groundswell.runtime.arrays import flags_at
from groundswell.runtime.runner import Workers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_USUAL_WINDOW = 60.0  # seconds
_HOUR = 3600


def lockstep(
    log: EventLog, *, window: Duration | None = None, threads: int | None = None
) -> Lockstep:
    """Find accounts that share the same items at the same moments more often than chance gives.

    Chance keeps each account's activity and each item's timing, and allows for a shared taste.
    About 5% of the pairs that are found may be false, at most.

    Parameters
    ----------
    log : EventLog
        Who shared which item when. Each account's first share of an item counts.
    window : number, timedelta or str, optional
        Two shares are together if no more than this lies between them. By default a minute, if
        the log has dates.
    threads : int, optional
        All cores by default.

    Returns
    -------
    Lockstep
        Its frame has `first`, `second`, `together`, `expected`, `apart`, `chance`, `basis` and
        `group`.

    References
    ----------
    Giglietto, Righetti, Rossi and Marino (2020). It takes a village to manipulate the media.

    Examples
    --------
    >>> import polars as pl
    >>> rows = [(f"u{item}{k}", 100 * k, item) for item in range(9) for k in range(1, 30)]
    >>> rows += [(who, 0, item) for item in range(9) for who in ("ann", "bo")]
    >>> log = gs.EventLog.from_frame(pl.DataFrame(rows, ["node", "time", "item"], orient="row"))
    >>> gs.lockstep(log, window=10).frame.select("first", "second", "together").rows()
    [('ann', 'bo', 9)]
    """
    timeline = timeline_of(None, log).require_items("lockstep")
    if window is None and not shows_minutes(timeline):
        raise InputError(
            "The times here do not show minutes, so say how close is together with window= "
            "(--window)."
        )
    length = _USUAL_WINDOW if window is None else timeline.clock.duration(window, "window")
    return Lockstep(timeline, length, Workers(threads))


def shows_minutes(timeline: Timeline) -> bool:
    return timeline.clock.in_seconds and bool((timeline.events.time % _HOUR).any())


class Lockstep(Result):
    """The result of `lockstep`.

    Attributes
    ----------
    frame : polars.DataFrame
        The pairs beyond chance, with any names. They shared `together` items within the window,
        where chance gives `expected`, and `apart` further ones. `chance` is the probability of so
        many or more. `basis` is "pair" if that is small enough by itself, and "group" if both turn
        up when their `group` does.
    window : float
        In the log's unit.
    tested : int
        The pairs of accounts that could have met twice.
    """

    headline = ("window", "tested", "groups")

    def __init__(self, timeline: Timeline, window: float, workers: Workers) -> None:
        self.window = window
        self.provenance = provenance("lockstep", window=window)
        self._timeline = timeline
        activations = timeline.activations
        self._events = activations.where(activations.time >= timeline.start)
        shares = shares_of(self._events, timeline.net.n_nodes, window + timeline.slack)
        self.tested = count_tests(shares)
        pairs = with_groups(grown(shares, beyond_chance(shares, workers)))
        self._pairs = pairs.sort("group", "chance", "first", "second")
        self.frame = self._with_ids(self._pairs)

    def _with_ids(self, pairs: pl.DataFrame) -> pl.DataFrame:
        columns = {}
        for end in ("first", "second"):
            accounts = pairs[end].to_numpy()
            columns[end] = self._timeline.net.labels.name(accounts)
            for names in self._timeline.name_column(accounts).values():
                columns[f"{end}_name"] = names
        return pl.DataFrame(columns).hstack(pairs.drop("first", "second"))

    @cached_property
    def _meetings(self) -> pl.DataFrame:
        events = self._events
        accounts = self._pairs.select("first", "second").to_numpy().ravel()
        is_own = flags_at(accounts, self._timeline.net.n_nodes)[events.node]
        own = pl.DataFrame({"node": events.node, "item": events.items(), "time": events.time})
        own = own.filter(is_own)
        firsts = own.rename({"node": "first", "time": "first_time"})
        seconds = own.rename({"node": "second", "time": "second_time"})
        met = self._pairs.select("first", "second", "group").join(firsts, on="first")
        met = met.join(seconds, on=["second", "item"])
        gap = (pl.col("first_time") - pl.col("second_time")).abs()
        met = met.filter(gap <= self.window + self._timeline.slack)
        return met.sort("group", "first", "second", "first_time", "item")

    @cached_property
    def occasions(self) -> pl.DataFrame:
        """The evidence: each `item` that a pair shared together, and the time of either share."""
        met = self._meetings
        times = {end: self._timeline.clock.times(met[end]) for end in ("first_time", "second_time")}
        return self._with_ids(met).with_columns(
            **times, **self._timeline.item_column(met["item"].to_numpy())
        )

    @cached_property
    def groups(self) -> pl.DataFrame:
        """Each `group`: its `size`, its `nodes`, and the number of `items` that they met on."""
        members = self.frame.unpivot(["first", "second"], index="group", value_name="node")
        nodes = pl.col("node").unique().sort()
        groups = members.group_by("group").agg(size=nodes.len().cast(pl.Int64), nodes=nodes)
        items = self._meetings.group_by("group").agg(items=pl.col("item").n_unique().cast(pl.Int64))
        return groups.join(items, on="group").sort("group")

    def summary(self) -> str:
        accounts = int(np.count_nonzero(np.bincount(self._events.node)))
        return words.summary(self.frame, self.groups, accounts, self.window, self._timeline.clock)

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.pairs(ax, self.frame)
