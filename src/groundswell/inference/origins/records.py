"""The cases that the user gave, as a list, a frame or a log."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.errors import InputError, listing
from groundswell.hints import Nodes
from groundswell.inference.origins.clues import Cases
from groundswell.runtime.arrays import Ints, plain
from groundswell.runtime.streams import generator_for
from groundswell.structure.components import components_of
from groundswell.tables.frames import as_table, is_frame

_MOST_CASES = 200_000
_NEARLY_ALL = 0.95  # of the network


class Record(NamedTuple):
    cases: Cases  # in the part of the network that has most
    reachable: int  # the size of that part
    elsewhere: int  # cases in other parts
    ruled_out: Ints  # those who have a parent


def record_of(net: Network, infected: Nodes | EventLog, rng: int) -> Record:
    given: Any = infected
    if is_frame(given) and "time" in as_table(given).frame.columns:
        given = EventLog.from_frame(given)
    rows = _from_log(net, given) if isinstance(given, EventLog) else _untimed(net, given)
    known = rows.group_by("node").agg(pl.col("time").min(), pl.col("has_parent").any()).sort("node")
    if not 0 < known.height <= _MOST_CASES:
        raise InputError(f"infected must name 1 to {_MOST_CASES:,} nodes, not {known.height:,}.")
    parts = components_of(net)
    own_parts = parts[known["node"].to_numpy()]
    main = np.bincount(own_parts).argmax()
    kept = known.filter(own_parts == main)
    kept = kept[generator_for(rng, "cases").permutation(kept.height)]
    ruled_out = kept.filter("has_parent")["node"].to_numpy()
    return Record(
        cases=Cases(plain(kept["node"], np.int32), kept["time"].to_numpy()),
        reachable=int(np.count_nonzero(parts == main)),
        elsewhere=known.height - kept.height,
        ruled_out=ruled_out if len(ruled_out) < kept.height else ruled_out[:0],
    )


def _untimed(net: Network, ids: Nodes) -> pl.DataFrame:
    return pl.DataFrame({"node": _places(net, ids), "time": np.nan, "has_parent": False})


def _places(net: Network, ids: Any) -> Ints:
    try:
        return net.labels.require(ids, "infected node")
    except InputError as error:
        raise InputError(
            f"{error} If they are cases with no edges, leave them out, or add them to the network "
            "with nodes= (--nodes)."
        ) from None


def _from_log(net: Network, log: EventLog) -> pl.DataFrame:
    rows = log.frame
    if log.has_items and rows["item"].drop_nulls().n_unique() > 1:
        raise InputError(
            "This looks for the source of one contagion, and the log holds items such as "
            f"{listing(rows['item'].unique(maintain_order=True), 3)}. Choose one with "
            "log.select(item=...) or --where."
        )
    nodes = _places(net, rows["node"])
    is_timed = rows["time"].is_not_null().to_numpy()
    if not is_timed.all() and len(np.unique(nodes)) > _NEARLY_ALL * net.n_nodes:
        raise InputError(
            "The log lists nearly everyone, some with a blank time. Here that means a case whose "
            "time is unknown, so leave out the rows of those who were never infected."
        )
    times = np.full(len(nodes), np.nan)
    times[is_timed] = log.clock.numbers(rows["time"].drop_nulls())
    parents = net.labels.find(rows["parent"]) if log.has_parents else np.full(len(nodes), -1)
    has_parent = (parents >= 0) & (parents != nodes)
    own = pl.DataFrame({"node": nodes, "time": times, "has_parent": has_parent})
    named = pl.DataFrame({"node": parents[has_parent], "time": np.nan, "has_parent": False})
    return pl.concat([own.filter(~(times > log.span.end)), named], how="vertical_relaxed")
