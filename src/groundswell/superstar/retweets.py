"""The retweet graph of a log."""

import polars as pl

from groundswell.data.events import EventLog, check_log
from groundswell.data.network import Network
from groundswell.hints import Id, Moment


def retweet_graph(
    log: EventLog,
    *,
    item: Id | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
) -> Network:
    """Make the network with an edge from each parent to each node that passed them on.

    Parameters
    ----------
    log : EventLog
        It must have parents.
    item, start, end : optional
        As in `EventLog.select`.

    Returns
    -------
    Network

    Examples
    --------
    >>> log = gs.EventLog.from_frame({"node": ["b", "c"], "time": [1, 2], "parent": ["a", "a"]})
    >>> gs.retweet_graph(log, end=1).edges().rows()
    [('a', 'b')]
    """
    check_log(log)
    if item is not None or start is not None or end is not None:
        log = log.select(item=item, start=start, end=end)
    return log.network()


def rank_spreaders(graph: Network) -> pl.DataFrame:
    """Each `node` that was passed on: by how many `people`, and their `share` of all such pairs."""
    names = [] if graph.names is None else [graph.names]
    passed_on = graph.degrees().select("node", *names, people="k_out").filter(pl.col("people") > 0)
    ranked = passed_on.sort("people", "node", descending=[True, False])
    return ranked.with_columns(share=pl.col("people") / pl.col("people").sum())
