"""The flags that several commands share, and the files that they name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

import groundswell as gs
from groundswell.cli.typed import pairs
from groundswell.errors import InputError

_LAYOUT = Group("File layout (rarely needed)", sort_key=9)
File = Annotated[str, Parameter(allow_leading_hyphen=True)]


def _column(named: str | None, is_declined: bool, role: str) -> str | bool | None:
    if is_declined and named is not None:
        raise InputError(f"Give --{role} or --no-{role}, not both.")
    return False if is_declined else named


@Parameter(name="*", group=_LAYOUT)
@dataclass(frozen=True, kw_only=True)
class Layout:
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    """Whether the first row names the columns."""
    separator: str | None = None
    """The character between cells."""
    encoding: str | None = None
    """Such as cp1250."""
    sheet: str | None = None
    """The sheet of a workbook."""
    blank: list[str] | None = None
    """Ids and times that stand for none, such as NA."""
    no_blank: bool = False
    """Ids such as NA and -1 are people, and every time is real."""

    @property
    def blanks(self) -> list[str] | None:
        if self.no_blank and self.blank is not None:
            raise InputError("Give --blank or --no-blank, not both.")
        return [] if self.no_blank else self.blank

    def options(self, header: bool | None = None, sheet: str | None = None) -> dict[str, Any]:
        """For a reader. What is given here holds for one file alone."""
        own = {"header": header, "sheet": sheet}
        shared = {
            name: getattr(self, name) for name in ("header", "separator", "encoding", "sheet")
        }
        return shared | {name: value for name, value in own.items() if value is not None}


@Parameter(name="*", group=Group("Network", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class NetworkFile:
    network: File | None = None
    """A table of edges, or a graph file. - is standard input."""
    direction: Literal["follows", "influences", "undirected"] | None = None
    """follows: the first column follows, names or retweets the second. influences: the first
    spreads to the second."""
    source: str | None = None
    """The first column, by name or by position from 0."""
    target: str | None = None
    """The second column."""
    weight: str | None = None
    """The column of edge weights."""
    no_weight: bool = False
    """Ignore a column called weight."""
    combine: Literal["sum", "mean", "min", "max"] | None = None
    """How to merge repeated edges whose weights differ."""
    layer: str | None = None
    """The column of layers, such as household and school."""
    no_layer: bool = False
    """Ignore a column called layer."""
    edge_since: str | None = None
    """The column of the times from which edges hold. By default, one called since."""
    edge_until: str | None = None
    """The column of the times at which they end, or none. By default, one called until."""
    contact_time: str | None = None
    """In their place, the column of the times at which contacts begin."""
    contact_duration: str | None = None
    """How long a contact lasts, such as 20 or 20s, or the column that says so."""
    edge_time_format: str | None = None
    """How those times are written, such as unix or %d/%m/%Y."""
    no_dates: bool = False
    """Let every edge last, whatever columns called since and until say."""
    shape: Literal["edges", "dyads", "contacts", "adjacency-list", "matrix", "two-mode"] | None = (
        None
    )
    """What the table is, where that is not clear. Contacts are time, person, person."""
    project: bool = False
    """Link the people of the first column by what they share in the second."""
    nodes: str | None = None
    """A table of people, with those who have no edges. A column called name is shown."""
    node_column: str | None = None
    """The column of ids in --nodes."""
    nodes_header: Annotated[bool | None, Parameter(negative="--no-nodes-header")] = None
    """As --header, for --nodes alone."""
    nodes_sheet: str | None = None
    """As --sheet, for --nodes alone."""
    network_keep: list[str] | None = None
    """Further columns of the edges to keep."""
    network_header: Annotated[bool | None, Parameter(negative="--no-network-header")] = None
    """As --header, for this file alone."""
    network_sheet: str | None = None
    """As --sheet, for this file alone."""

    def read(self, layout: Layout) -> gs.Network:
        if self.network is None:
            raise InputError("This needs a network. Name its file with --network.")
        of_nodes = Layout() if self.nodes is None else layout
        nodes_options: Any = of_nodes.options(self.nodes_header, self.nodes_sheet)
        return gs.read_network(
            self.network,
            direction=self.direction,
            source=self.source,
            target=self.target,
            weight=_column(self.weight, self.no_weight, "weight"),
            combine=self.combine,
            layer=_column(self.layer, self.no_layer, "layer"),
            since=False if self.no_dates else self.edge_since,
            until=False if self.edge_until == "none" else self.edge_until,
            time=self.contact_time,
            duration=self.contact_duration,
            time_format=self.edge_time_format,
            keep=self.network_keep or (),
            shape=self.shape,
            project=self.project,
            blank=layout.blanks,
            nodes=self.nodes,
            node=self.node_column,
            nodes_options=nodes_options,
            **layout.options(self.network_header, self.network_sheet),
        )

    def ignoring_direction(self) -> NetworkFile:
        unweighted = self.weight is None and self.combine is None
        return replace(
            self, direction=self.direction or "undirected", no_weight=unweighted or self.no_weight
        )

    def read_if_given(self, layout: Layout) -> gs.Network | None:
        return None if self == NetworkFile() else self.read(layout)


@Parameter(name="*", group=Group("Log", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class EventFile:
    events: list[str] | None = None
    """Tables of who did it when, or a platform's exports. - is standard input."""
    node: str | None = None
    """The column of people, by name or by position from 0."""
    time: str | None = None
    """The column of times. A blank means observed, but never adopted."""
    item: str | None = None
    """The column that separates contagions."""
    no_item: bool = False
    """Read the log as one contagion, whatever its columns."""
    parent: str | None = None
    """The column that says which person or post an event came from."""
    no_parent: bool = False
    """Ignore any such column."""
    post: str | None = None
    """The column of each post's own id."""
    no_post: bool = False
    """Ignore any such column."""
    parent_post: str | None = None
    """The column that says which post an event came from, if --parent could be read either way."""
    name: Annotated[str | None, Parameter(alias="--name-column")] = None
    """The column of names to show for people."""
    no_name: bool = False
    """Show people by their ids."""
    audience: str | None = None
    """The column of each author's number of followers."""
    no_audience: bool = False
    """Ignore any such column."""
    keep: list[str] | None = None
    """Further columns to keep."""
    where: list[str] | None = None
    """Keep only rows with COLUMN=VALUE. Repeat it to allow several values."""
    time_format: str | None = None
    """A pattern such as %d/%m/%Y, or unix, unix-ms, excel, iso-week, cdc-week or number."""
    start: str | None = None
    """When observation began. By default, at the first event."""
    end: str | None = None
    """When observation ended. By default, at the last event."""
    events_header: Annotated[bool | None, Parameter(negative="--no-events-header")] = None
    """As --header, for this file alone."""
    events_sheet: str | None = None
    """As --sheet, for this file alone."""

    def read(self, layout: Layout) -> gs.EventLog:
        if self.events is None:
            raise InputError("This needs a log. Name its file with --events.")
        where: dict[str | int, list[str]] = {}
        for column, value in pairs(self.where, "--where", "kind=RT"):
            where.setdefault(column, []).append(value)
        return gs.read_events(
            self.events,
            node=self.node,
            time=self.time,
            item=_column(self.item, self.no_item, "item"),
            parent=_column(self.parent, self.no_parent, "parent"),
            post=_column(self.post, self.no_post, "post"),
            parent_post=self.parent_post,
            name=_column(self.name, self.no_name, "name"),
            audience=_column(self.audience, self.no_audience, "audience"),
            keep=self.keep or (),
            where=where,
            time_format=self.time_format,
            blank=layout.blanks,
            start=self.start,
            end=self.end,
            **layout.options(self.events_header, self.events_sheet),
        )

    def read_if_given(self, layout: Layout) -> gs.EventLog | None:
        return None if self == EventFile() else self.read(layout)


@Parameter(name="*", group=Group("Randomness and speed", sort_key=7))
@dataclass(frozen=True, kw_only=True)
class Compute:
    rng: int | None = None
    """The same number gives the same result."""
    threads: int | None = None
    """By default, all cores."""
    scheduler: str | None = None
    """The address of a Dask scheduler to run on."""

    @contextmanager
    def options(self) -> Iterator[dict[str, Any]]:
        options = {"rng": self.rng, "threads": self.threads}
        if self.scheduler is None:
            yield options
            return
        try:
            from distributed import Client

            client = Client(self.scheduler, timeout=10, set_as_default=False)
        except ImportError:
            raise InputError("--scheduler needs Dask. Install the package's dask extra.") from None
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler answers at {self.scheduler}.") from None
        with client:
            yield options | {"executor": client}
