"""A network together with what was found about its people."""

from collections.abc import Iterable

import polars as pl

from groundswell.data.columns import rows_moved
from groundswell.data.events import EventLog
from groundswell.data.network import Network, check_network, including
from groundswell.data.timeline import timeline_of
from groundswell.errors import InputError, listing
from groundswell.hints import Frame
from groundswell.results.base import Result
from groundswell.tables.frames import as_table
from groundswell.tables.roles.nodes import node_attributes


def with_results(net: Network, results: Iterable[Result | EventLog | Frame]) -> Network:
    """Put times and results on a network, as attributes of its nodes. `save` takes them to Gephi.

    Parameters
    ----------
    net : Network
        People who are only in the results are added, with no edges.
    results : list of results, logs or frames
        A result or a frame must have one row for each `node`, and gives its other columns. A log
        gives each person's number of `events`, and the `time` and any `parent` of the first. A
        column whose name is taken gets a number, as in `time_2`.

    Returns
    -------
    Network

    Examples
    --------
    >>> net = gs.path_network(3)
    >>> run = gs.simulate(net, gs.IndependentCascade(1), seeds=[0])
    >>> gs.with_results(net, [run, run.events, gs.core_numbers(net)]).save("run.gexf")
    >>> gs.read_network("run.gexf").attributes.columns
    ['node', 'state', 'events', 'time', 'parent', 'core']
    """
    net = check_network(net)
    for result in [results] if isinstance(results, Result | EventLog | pl.DataFrame) else results:
        if isinstance(result, EventLog):
            net, frame = _with_first_events(net, result)
        else:
            frame = _by_node(result)
        net = _with_columns(net, frame)
    return net


def _with_first_events(net: Network, log: EventLog) -> tuple[Network, pl.DataFrame]:
    """The network too, since a log may bring names."""
    timeline = timeline_of(net, log)
    first = ["time", "parent"] if log.has_parents else ["time"]
    by_node = timeline.columns.sort("time", maintain_order=True).group_by("node")
    return timeline.net, by_node.agg(pl.len().alias("events"), pl.col(first).first())


def _by_node(result: Result | Frame) -> pl.DataFrame:
    if not isinstance(result, Result):
        return node_attributes(as_table(result))
    frame = result.frame
    kind = type(result).__name__
    if "node" not in frame.columns:
        raise InputError(f"{kind} has no row for each node, only: {listing(frame.columns)}.")
    if frame["node"].is_duplicated().any():
        raise InputError(
            f"{kind} has several rows for one node. Analyse one item, with log.select(item=...), "
            "or give a frame with one row a node."
        )
    return frame


def _with_columns(net: Network, frame: pl.DataFrame) -> Network:
    is_new = net.labels.find(frame["node"]) < 0
    if is_new.all() and frame.height:
        raise InputError(f"The network has none of the results' ids: {listing(frame['node'])}.")
    if is_new.any():
        net = including(net, frame["node"].filter(is_new))
    further = frame.drop("node").with_columns(
        pl.selectors.integer().cast(pl.Int64),
        pl.selectors.float().cast(pl.Float64),
        pl.col(pl.Enum, pl.Categorical, pl.Null).cast(pl.String),
    )
    columns = net.node_columns.to_dict()
    for column in rows_moved(further, net.labels.find(frame["node"]), net.n_nodes):
        if column.name != "name" or "name" not in columns:
            columns[_free_name(column.name, columns)] = column
    return Network(net.labels, net.arcs, net.directed, pl.DataFrame(columns))


def _free_name(name: str, taken: dict[str, pl.Series]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *numbered) if each not in taken)
