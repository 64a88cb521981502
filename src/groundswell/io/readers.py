"""Networks, logs, per-node values and count series from files."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Unpack

import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.merging import Combine
from groundswell.data.network import Network
from groundswell.errors import InputError
from groundswell.hints import Column, Duration, FilePath, Frame, Id, Moment
from groundswell.io.file import FileOptions
from groundswell.io.formats import read_table
from groundswell.io.gathering import table_of_edges, table_of_events, table_of_people
from groundswell.tables.frames import as_list
from groundswell.tables.roles.counts import count_series
from groundswell.tables.roles.edges import Asked
from groundswell.tables.roles.nodes import node_values
from groundswell.tables.roles.spells import Dating
from groundswell.tables.table import Direction, Shape, Table


def read_network(
    path: FilePath,
    *,
    direction: Direction | None = None,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | bool | None = None,
    combine: Combine | None = None,
    layer: Column | bool | None = None,
    since: Column | bool | None = None,
    until: Column | bool | None = None,
    time: Column | None = None,
    duration: Duration | None = None,
    time_format: str | None = None,
    keep: Column | Iterable[Column] = (),
    shape: Shape | None = None,
    project: bool = False,
    blank: Collection[object] | None = None,
    nodes: FilePath | Frame | Iterable[Id] | None = None,
    node: Column | None = None,
    nodes_options: FileOptions | None = None,
    **options: Unpack[FileOptions],
) -> Network:
    """Read a table of edges or a graph file.

    Parameters
    ----------
    path : str or path
        The file, whose content decides the format. `-` is standard input.
    direction : {"follows", "influences", "undirected"}, optional
        What an arrow means: the first column follows, names or retweets the second; the first
        spreads to the second; or it spreads both ways. It may be left out only when the file
        settles it. The edges of an undirected file run both ways whatever it says.
    source, target : str or int, optional
        The columns of the two ends, by name or by position from 0.
    weight : str, int or False, optional
        The column of weights. By default it is the one called `weight`, and False ignores that.
    combine : {"sum", "mean", "min", "max"}, optional
        How to merge repeated edges whose weights differ.
    layer : str, int or False, optional
        The column of layers, such as household and school. By default it is the one called
        `layer`, and False ignores that. A pair may be in several, and its weights in them add up
        unless `combine` says otherwise.
    since, until : str or int, optional
        The columns that date the edges: each holds from the one time up to the other, and a blank
        is an open end. By default they are those of these names, and `since=False` ignores them.
    time : str or int, optional
        In their place, the column of the times at which contacts begin.
    duration : number, timedelta or str, optional
        How long a contact lasts, such as 20 or "20s", or the name of the column that says so.
    time_format : str, optional
        How those times are written, as in `read_events`.
    keep : list of str or int, optional
        Further columns to keep, or in a graph file attributes of the edges or the nodes.
    shape : {"edges", "contacts", "dyads", "adjacency-list", "matrix", "two-mode"}, optional
        What the table is, where that is not clear: an edge a row; time, person, person; a pair
        and whether it has a tie; a person and then everyone whom they name; people by people; or
        people by things.
    project : bool, default False
        Take the first end as people and the second as things that they attend or share, and link
        the people. The weight is the number of things in common.
    blank : list, optional
        Ids that stand for nobody, such as "NA". An empty list makes all such ids people.
    nodes : path, frame or list of ids, optional
        People, who need have no edges. The other columns of a table become their attributes, and
        one called `name` is shown wherever they are.
    node : str or int, optional
        The column of ids in `nodes`.
    nodes_options : dict, optional
        `header`, `separator`, `encoding` and `sheet` for the file in `nodes`.
    **options
        `header`, `separator`, `encoding` and `sheet`, for a file that cannot speak for itself.

    Returns
    -------
    Network
        Its `audit` says what was read, dropped, merged and left unused.

    Examples
    --------
    >>> _ = Path("follows.csv").write_text("follower,followee\\nann,bob\\nbob,cy\\n")
    >>> gs.read_network("follows.csv")
    Network(3 nodes, 2 edges, directed)
    """
    keep = as_list(keep)
    dating = Dating(since, until, time, duration, time_format)
    asked = Asked(direction, source, target, weight, layer, keep, shape, dating=dating)
    table = table_of_edges(path, asked, options)
    people: Table | Frame | Iterable[Id] | None
    if isinstance(nodes, str | os.PathLike):
        people = table_of_people(nodes, node, nodes_options or {})
    elif any(value is not None for value in (nodes_options or {}).values()):
        raise InputError("nodes_options= describes a file in nodes= (--nodes). Give that too.")
    else:
        people = nodes
    return Network.from_frame(
        table,
        direction=direction,
        source=source,
        target=target,
        weight=weight,
        combine=combine,
        layer=layer,
        **dating._asdict(),
        keep=keep,
        shape=shape,
        project=project,
        blank=blank,
        nodes=people,
        node=node,
    )


def read_events(
    path: FilePath | Iterable[FilePath],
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
    **options: Unpack[FileOptions],
) -> EventLog:
    """Read a log of who did it when, from a table or from a platform's export.

    Parameters
    ----------
    path : str, path or list of them
        The files, whose content decides the format. A pattern such as `posts/*.csv` stands for all
        that match it, and `-` for standard input.
    node, time : str or int, optional
        The columns of people and of times, by name or by position from 0. A blank time means
        observed, but never adopted.
    item : str, int or False, optional
        The column that separates contagions. False reads the log as one.
    parent : str, int or False, optional
        The column that says which person or post each event came from. False declines it.
    post, name, audience : str, int or False, optional
        The columns of each post's own id, of a name to show for its author, and of the author's
        number of followers.
    parent_post : str or int, optional
        The column that says which post each event came from, if `parent` could be read either way
        or names the person.
    keep : list of str or int, optional
        Further columns to keep under their names.
    where : mapping, optional
        Keeps the rows whose column has a value, or one of a list, as in ``{"kind": "RT"}``.
    time_format : str, optional
        A pattern such as "%d/%m/%Y", or one of "unix", "unix-ms", "excel", "iso-week",
        "cdc-week" and "number".
    blank : list, optional
        Times, parents and people that stand for none, such as "NA". An empty list says that
        nothing does.
    start, end : number, date or str, optional
        When everyone was at risk: by default, from the first event to the last.
    **options
        `header`, `separator`, `encoding` and `sheet`, for a file that cannot speak for itself.

    Returns
    -------
    EventLog
        Its `audit` says what was read, filtered, tied and left unused.

    Examples
    --------
    >>> _ = Path("posts.csv").write_text("user,time\\ncy,1\\nbob,4\\nann,\\n")
    >>> gs.read_events("posts.csv")
    EventLog(2 events, 3 nodes, from 1 to 4)
    """
    keep = as_list(keep)
    columns = [node, time, item, parent, post, parent_post, name, audience, *keep, *(where or ())]
    is_plain = node not in (None, "node") or time not in (None, "time")
    return EventLog.from_frame(
        table_of_events(path, columns, is_plain, options),
        node=node,
        time=time,
        item=item,
        parent=parent,
        post=post,
        parent_post=parent_post,
        name=name,
        audience=audience,
        keep=keep,
        where=where,
        time_format=time_format,
        blank=blank,
        start=start,
        end=end,
    )


def read_node_values(
    path: FilePath,
    *,
    node: Column | None = None,
    value: Column | None = None,
    **options: Unpack[FileOptions],
) -> pl.DataFrame:
    """Read one value per node, such as a threshold, a starting state or a group.

    Parameters
    ----------
    path : str or path
        A table in any format that `read_events` takes.
    node, value : str or int, optional
        The columns of ids and of values, by name or by position from 0.
    **options
        `header`, `separator`, `encoding` and `sheet`, for a file that cannot speak for itself.

    Returns
    -------
    polars.DataFrame
        The columns `node` and `value`.

    Examples
    --------
    >>> _ = Path("thresholds.csv").write_text("node;threshold\\nann;0,25\\nbob;0,5\\n")
    >>> gs.Threshold(fraction=gs.read_node_values("thresholds.csv"))
    Threshold(fraction=<2 nodes>, ...)
    """
    return node_values(read_table(path, [node, value], options), node, value)


def read_counts(
    path: FilePath,
    *,
    time: Column | None = None,
    count: Column | None = None,
    time_format: str | None = None,
    **options: Unpack[FileOptions],
) -> pl.DataFrame:
    """Read a series of counts.

    Parameters
    ----------
    path : str or path
        A table in any format that `read_events` takes.
    time, count : str or int, optional
        The columns of times and of counts, by name or by position from 0.
    time_format : str, optional
        As in `read_events`.
    **options
        `header`, `separator`, `encoding` and `sheet`, for a file that cannot speak for itself.

    Returns
    -------
    polars.DataFrame
        The columns `time` and `count`.

    Examples
    --------
    >>> _ = Path("cases.csv").write_text("day,cases\\n1,3\\n2,8\\n")
    >>> gs.read_counts("cases.csv").rows()
    [(1, 3), (2, 8)]
    """
    times, counts = count_series(read_table(path, [time, count], options), time, count, time_format)
    return pl.DataFrame({"time": times, "count": counts})
