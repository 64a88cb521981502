"""The retweet graph of a log."""

from typing import Any

from groundswell.data.events import EventLog, check_log
from groundswell.data.network import Network
from groundswell.errors import InputError


def retweet_graph(
    log: EventLog, *, item: Any = None, start: Any = None, end: Any = None
) -> Network:
    """An edge from each parent to each node that passed them on, for one item and period if given.

    >>> log = gs.EventLog.from_frame({"node": ["b", "c"], "time": [1, 2], "parent": ["a", "a"]})
    >>> gs.retweet_graph(log, end=1).edges().rows()
    [('a', 'b')]
    """
    if not check_log(log).has_parents:
        raise InputError(
            "A retweet graph needs a log with parents. Name their column with parent= (--parent)."
        )
    log = log.select(item=item, start=start, end=end) if (item, start, end) != (None,) * 3 else log
    rows = log.frame.drop_nulls(["time", "parent"])
    times = log.clock.numbers(rows["time"])
    rows = rows.filter((times >= log.span[0]) & (times <= log.span[1]))
    if rows.is_empty():
        raise InputError("No event in this period has a parent, so there is no retweet graph.")
    return Network.from_edges(rows["node"], rows["parent"], direction="follows")
