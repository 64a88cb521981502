"""The log of who did it when."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Protocol

import polars as pl

from groundswell.data.network import Network
from groundswell.errors import DataWarning, InputError, listing
from groundswell.hints import Column, FilePath, Frame, Id, Moment
from groundswell.results.audits import LogAudit
from groundswell.results.words.numbers import counted
from groundswell.runtime.watching import watching_methods
from groundswell.tables.clock import Clock
from groundswell.tables.frames import as_table
from groundswell.tables.handles import rewritten
from groundswell.tables.roles.event_roles import ROLES
from groundswell.tables.roles.events import Asked, Reading, event_columns
from groundswell.tables.saved import has_further_columns, save_log
from groundswell.tables.table import Stated, Table, always
from groundswell.tables.units import unit_in
from groundswell.tables.writing import TABLE_SUFFIXES, suffix_of


class Span(NamedTuple):
    """The period of observation, on a log's clock."""

    start: float
    end: float


class Simulated(Protocol):
    """The run that wrote a log. It knows what the events do not show, such as who recovered."""

    def until(self, time: float) -> Simulated | None: ...


@watching_methods
class EventLog:
    """Who did it when.

    A node's first event on an item is its activation. Make a log with `read_events` or
    `EventLog.from_frame`, or take a run's `events`.

    Attributes
    ----------
    frame : polars.DataFrame
        `node` and `time`, then any of `item`, `parent`, `post`, `parent_post`, `name`,
        `parent_name`, `audience` and the kept columns. A null time means that the node was observed
        and never adopted.

    Examples
    --------
    >>> log = gs.EventLog.from_frame({"user": ["ann", "bob", "cy"], "time": [2, 1, None]})
    >>> log.frame.rows()
    [('bob', 1), ('ann', 2), ('cy', None)]
    """

    def __init__(
        self,
        frame: pl.DataFrame,
        start: float | None = None,
        end: float | None = None,
        clock: Clock | None = None,
        reading: Reading | None = None,
        run: Simulated | None = None,
    ) -> None:
        self.frame = _in_order(frame)
        self.clock = clock or Clock.of(frame["time"])
        self.run = run
        self._reading = reading or Reading()
        self.span = self._settle_span(start, end)
        if self.span.start > self.span.end:
            raise InputError(f"start ({self.start}) must not come after end ({self.end}).")

    def _settle_span(self, start: float | None = None, end: float | None = None) -> Span:
        """By default, from the first event to the last."""
        times = self.frame["time"].drop_nulls()
        extremes = pl.concat([times.bottom_k(1), times.top_k(1)])
        first, last = self.clock.numbers(extremes).tolist() or (0.0, 0.0)
        if end is None:
            end = last if start is None else max(last, start)
        if start is None:
            start = min(first, end)
        return Span(start, end)

    @classmethod
    def from_frame(
        cls,
        frame: Frame | Table,
        *,
        node: Column | None = None,
        time: Column | None = None,
        item: Column | bool | None = None,
        parent: Column | bool | None = None,
        post: Column | bool | None = None,
        parent_post: Column | None = None,
        name: Column | bool | None = None,
        audience: Column | bool | None = None,
        keep: Column | Iterable[Column] = (),
        where: Mapping[Column, object] | None = None,
        time_format: str | None = None,
        blank: Collection[object] | None = None,
        start: Moment | None = None,
        end: Moment | None = None,
    ) -> EventLog:
        """Make a log from a frame with one event a row.

        Parameters
        ----------
        frame : Polars or pandas frame, or mapping of columns
            The events.
        node, time, item, parent, post, parent_post, name, audience : str or int, optional
            The columns, as in `read_events`.
        keep, where, time_format, blank, start, end : optional
            As in `read_events`.

        Returns
        -------
        EventLog
        """
        table = as_table(frame)
        roles = {"node": node, "time": time, "item": item, "parent": parent}
        roles |= {"post": post, "parent_post": parent_post, "name": name, "audience": audience}
        asked = Asked(roles, keep, where, time_format, blank, start is not None, end is not None)
        clean, reading = event_columns(table, asked)
        if start is None and end is None:
            start = table.stated.start
            end = table.stated.end
        clock = Clock.of(clean["time"], unit_in(dict(reading.headers).get("time", "")))
        first = None if start is None else clock.moment(start, "start", time_format)
        last = None if end is None else clock.moment(end, "end", time_format)
        return cls(clean, first, last, clock, reading)

    @property
    def start(self) -> float | datetime:
        """When observation began. Everyone is at risk from then on."""
        start: float | datetime = self.clock.times([self.span.start])[0]
        return start

    @property
    def end(self) -> float | datetime:
        """When observation ended."""
        end: float | datetime = self.clock.times([self.span.end])[0]
        return end

    @property
    def has_items(self) -> bool:
        """Whether the log separates contagions."""
        return "item" in self.frame.columns

    @property
    def has_parents(self) -> bool:
        """Whether the log says whom events came from."""
        return "parent" in self.frame.columns

    @cached_property
    def audit(self) -> LogAudit:
        """What was read, filtered, tied and left unused."""
        item = ["item"] if self.has_items else []
        timed = self.frame.drop_nulls("time")
        activations = timed.group_by(*item, "node").agg(pl.col("time").min())
        untimed = self.frame.filter(pl.col("time").is_null())
        never = untimed.join(activations, on="node", how="anti")
        times = self.clock.numbers(timed["time"])
        return LogAudit(
            name=self._reading.name,
            rows=self.frame.height + self._reading.filtered,
            filtered=self._reading.filtered,
            activations=activations.height,
            repeats=timed.height - activations.height,
            ties=activations.height - activations.n_unique([*item, "time"]),
            never_adopted=never["node"].n_unique(),
            before_start=int((times < self.span.start).sum()),
            after_end=int((times > self.span.end).sum()),
            against_clock=_links_against_clock(timed),
            unused_columns=self._reading.unused_columns,
            notes=self._reading.notes,
        )

    @cached_property
    def names(self) -> pl.DataFrame:
        """Each `node` that has a `name` to show, with the latest one."""
        pairs = [("parent", "parent_name"), ("node", "name")]
        known = [
            self.frame.select("time", node=pl.col(ids), name=pl.col(names)).sort(
                "time", maintain_order=True
            )
            for ids, names in pairs
            if names in self.frame.columns and ids in self.frame.columns
        ]
        if not known:
            return pl.DataFrame(schema={"node": self.frame.schema["node"], "name": pl.String})
        return pl.concat(known).drop("time").drop_nulls().unique("node", keep="last").sort("node")

    def network(self) -> Network:
        """Make the network of who heard from whom, in the period of observation.

        Returns
        -------
        Network
            It has an edge from each parent to each node that names them, and any names.

        Examples
        --------
        >>> log = gs.EventLog.from_frame({"node": [2, 3], "time": [1, 2], "parent": [1, 2]})
        >>> log.network().edges().rows()
        [(1, 2), (2, 3)]
        """
        return Network.from_frame(links_of(self))

    def select(
        self, *, item: Id | None = None, start: Moment | None = None, end: Moment | None = None
    ) -> EventLog:
        """Take the log of one item, or the same log observed over another period.

        Parameters
        ----------
        item : id, optional
            The one item to keep.
        start, end : number, date or str, optional
            The new period of observation. Events before it still expose others.

        Returns
        -------
        EventLog
        """
        frame = self.frame if item is None else self._rows_of(item)
        first = self.span.start if start is None else self.clock.moment(start, "start")
        last = self.span.end if end is None else self.clock.moment(end, "end")
        run = self.run
        if run is not None and end is not None:
            run = run.until(last)
        return EventLog(frame, first, last, self.clock, Reading(self._reading.name), run)

    def _rows_of(self, item: Id) -> pl.DataFrame:
        if not self.has_items:
            raise InputError("The log has no items. Name their column with item= (--item).")
        rows = self.frame.filter(pl.col("item").cast(pl.String) == str(item))
        if rows.is_empty():
            items = listing(self.frame["item"].unique(maintain_order=True))
            raise InputError(f"The log has no item {item!r}. Its items are {items}.")
        return rows.drop("item")

    def save(self, path: FilePath) -> None:
        """Write the rows in a form that `read_events` reads back the same, with no options.

        Parameters
        ----------
        path : str or path
            A file that ends in `.csv`, `.tsv`, `.csv.gz`, `.parquet` or `.jsonl`.

        Warns
        -----
        DataWarning
            If a log without further columns has a period of observation of its own, for which
            its table has no place.
        """
        suffix = suffix_of(path, TABLE_SUFFIXES)
        period = None if self.span == self._settle_span() else self.clock.times(self.span)
        if period is not None and not (has_further_columns(self.frame) and len(self)):
            period = None
            warnings.warn(
                f"A {suffix} file has no place for the period of observation. Read it back with "
                f"start={self.start} and end={self.end}.",
                DataWarning,
                stacklevel=2,
            )
        save_log(path, self.frame, period)

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        events = counted(self.frame["time"].count(), "event")
        nodes = counted(self.frame["node"].n_unique(), "node")
        return f"EventLog({events}, {nodes}, from {self.start} to {self.end})"


def _in_order(frame: pl.DataFrame) -> pl.DataFrame:
    """By item, time and node, and by all the rest where those are alike."""
    keys = [name for name in ("item", "time", "node", "parent") if name in frame.columns]
    rest = [name for name in frame.columns if name not in ROLES]
    if not rest:
        return frame.sort(_with_nulls_last(frame, keys))
    # Sorting by many columns of text is slow, and few rows need it.
    keys = keys[: keys.index("node") + 1]
    order = frame.select(pl.arg_sort_by(_with_nulls_last(frame, keys))).to_series()
    group = frame.select(pl.struct(pl.col(keys).gather(order)).rle_id()).to_series()
    is_tied = (group == group.shift(1)) | (group == group.shift(-1))
    if is_tied.any():
        tied = order.filter(is_tied)
        others = [*keys, *frame.drop(keys).columns]
        among_tied = frame[tied].select(pl.arg_sort_by(others, nulls_last=True)).to_series()
        order = order.scatter(is_tied.arg_true(), tied.gather(among_tied))
    return frame if order.is_sorted() else frame[order]


def _with_nulls_last(frame: pl.DataFrame, columns: Iterable[str]) -> list[pl.Expr]:
    """Keys to sort by. Polars' own `nulls_last` takes several times as long when a key is text."""
    keys = []
    for column in columns:
        if frame[column].has_nulls():
            keys.append(pl.col(column).is_null())
        keys.append(pl.col(column))
    return keys


def _links_against_clock(timed: pl.DataFrame) -> int:
    """The events that come before the very event that they name as their parent."""
    if "parent" not in timed.columns:
        return 0
    item = ["item"] if "item" in timed.columns else []
    own, named = ("post", "parent_post") if "parent_post" in timed.columns else ("node", "parent")
    events = timed.select(*item, pl.col(own).alias(named), parent_time="time").unique()
    if own == "node":  # where people repeat, a link goes to no later event
        is_single = pl.col(named).n_unique() == pl.len()
        events = events.filter(is_single.over(item) if item else is_single)
    links = timed.select(*item, named, "time").join(events, on=[*item, named])
    return int((links["parent_time"] > links["time"]).sum())


def links_of(log: EventLog) -> Table:
    """A table of edges, in which each node follows its parents."""
    if not log.has_parents:
        raise InputError(
            "Only a log with parents says who heard from whom. Name their column with parent= "
            "(--parent)."
        )
    rows = log.frame.select("node", "parent", "time").drop_nulls()
    times = log.clock.numbers(rows["time"])
    rows = rows.filter((times >= log.span.start) & (times <= log.span.end)).drop("time")
    if rows.is_empty():
        raise InputError("No event in this period has a parent, so there is no such network.")
    people = None
    if log.names.height:
        linked = pl.concat([rows["node"], rows["parent"]])
        people = log.names.filter(pl.col("node").is_in(linked.implode()))
    roles = {"source": "node", "target": "parent"}
    return Table(
        rows, log._reading.name, stated=Stated(roles, "follows", people, is_literal=always)
    )


def with_ids(log: EventLog, spellings: pl.DataFrame) -> EventLog:
    """The same log, with people's `old` ids written the `new` way."""
    people = [name for name in ("node", "parent") if name in log.frame.columns]
    frame = log.frame.with_columns(rewritten(log.frame[name], spellings) for name in people)
    return EventLog(frame, log.span.start, log.span.end, log.clock, log._reading)


def reading_of(log: EventLog) -> Reading:
    return log._reading


def check_log(log: object) -> EventLog:
    if not isinstance(log, EventLog):
        raise InputError(
            f"Expected an EventLog, not a {type(log).__name__}. Make one with read_events or "
            "EventLog.from_frame, or take a run's .events."
        )
    return log
