"""Networks, logs and per-node values from files."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Unpack

import polars as pl

from groundswell.data.edges import Combine, Direction
from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.node_values import node_value_columns
from groundswell.io.graph_formats import read_edge_rows
from groundswell.tables import names
from groundswell.tables.cells import ids_of, numbers_of
from groundswell.tables.reading import FileOptions, read_table
from groundswell.tables.source import Source
from groundswell.tables.table import Column
from groundswell.tables.times import times_of


def read_network(
    path: Source,
    *,
    direction: Direction | None = None,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | bool | None = None,
    combine: Combine | None = None,
    **options: Unpack[FileOptions],
) -> Network:
    """Read a table of edges or a graph file. `-` is standard input.

    `direction` is "follows" (the first column follows, names or retweets the second), "influences"
    (the first spreads to the second) or "undirected". It may be left out only when the file settles
    it. Columns go by name, or by position from 0. `combine` merges repeated edges whose weights
    differ. `header`, `separator`, `encoding` and `sheet` describe an unusual file.

    >>> _ = Path("follows.csv").write_text("follower,followee\\nann,bob\\nbob,cy\\n")
    >>> gs.read_network("follows.csv")
    Network(3 nodes, 2 edges, directed)
    """
    rows, stated = read_edge_rows(path, source, target, weight, options)
    return Network.from_rows(rows, direction or stated, combine)


def read_events(
    path: Source,
    *,
    node: Column | None = None,
    time: Column | None = None,
    item: Column | None = None,
    parent: Column | None = None,
    where: Mapping[Any, Any] | None = None,
    time_format: str | None = None,
    blank: Collection[Any] | None = None,
    start: Any = None,
    end: Any = None,
    **options: Unpack[FileOptions],
) -> EventLog:
    """Read a log of who did it when. `-` is standard input.

    `item` separates contagions, and `parent` says whom each event came from. `where` keeps the rows
    whose column has a value, or one of a list. `time_format` is a pattern such as "%d/%m/%Y", or
    "unix", "unix-ms" or "excel". `blank` lists times and parents that stand for none, such as "NA".
    Everyone is at risk from `start` to `end`, by default the first and the last event.

    >>> _ = Path("posts.csv").write_text("user,time\\ncy,1\\nbob,4\\nann,\\n")
    >>> gs.read_events("posts.csv")
    EventLog(2 events, 3 nodes, from 1 to 4)
    """
    table = read_table(path, [node, time, item, parent, *(where or ())], **options)
    return EventLog.from_frame(
        table,
        node=node,
        time=time,
        item=item,
        parent=parent,
        where=where,
        time_format=time_format,
        blank=blank,
        start=start,
        end=end,
    )


def read_node_values(
    path: Source,
    *,
    node: Column | None = None,
    value: Column | None = None,
    **options: Unpack[FileOptions],
) -> pl.DataFrame:
    """Read one value per node, such as a threshold, a starting state or a group.

    >>> _ = Path("thresholds.csv").write_text("node;threshold\\nann;0,25\\nbob;0,5\\n")
    >>> gs.Threshold(fraction=gs.read_node_values("thresholds.csv"))
    Threshold(fraction=<2 nodes>, ...)
    """
    table = read_table(path, [node, value], **options)
    node, value = node_value_columns(table, node, value)
    return pl.DataFrame([ids_of(table, node).alias("node"), table.frame[value].alias("value")])


def read_counts(
    path: Source,
    *,
    time: Column | None = None,
    count: Column | None = None,
    time_format: str | None = None,
    **options: Unpack[FileOptions],
) -> pl.DataFrame:
    """Read a series of counts, as a frame of `time` and `count`.

    >>> _ = Path("cases.csv").write_text("day,cases\\n1,3\\n2,8\\n")
    >>> gs.read_counts("cases.csv").rows()
    [(1, 3), (2, 8)]
    """
    table = read_table(path, [time, count], **options)
    counts = table.find("count", count, names.COUNT.__contains__)
    times = table.find_time(time, [counts])
    free = [name for name in table.frame.columns if name not in (times, counts)]
    if (times is None or counts is None) and table.frame.width != 2:
        raise table.missing("time" if times is None else "count")
    times = times or free.pop(0)
    return pl.DataFrame(
        {
            "time": times_of(table, times, time_format),
            "count": numbers_of(replace(table, points_may_group=table.is_text), counts or free[0]),
        }
    )
