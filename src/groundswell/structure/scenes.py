"""What the figures and the player need to know about a network."""

import numpy as np
import polars as pl

from groundswell.data.columns import rows_at
from groundswell.data.neighbourhoods import spells_in
from groundswell.data.network import Network, prepared, subset
from groundswell.results.figures import layout
from groundswell.results.figures.runs import Drawing
from groundswell.results.figures.shells import Shells
from groundswell.runtime.arrays import Flags, Floats, Ints, flags_at, group_of_each, offsets_of
from groundswell.structure.cores import cores_of

_MOST_IN_SHELLS = 3000  # dots, beyond which the rings turn solid
_MOST_STARTERS = 100  # marks, beyond which they hide each other


def is_small(net: Network) -> bool:
    return layout.fits_whole(net.n_nodes, net.n_edges)


def drawing_of(net: Network) -> Drawing:
    def lay_out() -> Drawing:
        edges = pairs_of(net)
        return Drawing(shown_as(net), layout.network_layout(net.n_nodes, edges), edges)

    return prepared(net, "drawing", lay_out)


def pairs_of(net: Network) -> Ints:
    """Each pair of neighbours once, whichever way its edges run."""
    tails = net.contacts.tails()
    heads = net.contacts.heads
    pairs: Ints = np.column_stack([tails, heads])[tails < heads]
    return pairs


def shown_as(net: Network) -> pl.Series:
    """Each node's name, or else its id."""
    return net.nodes if net.names is None else net.names.fill_null(net.nodes.cast(pl.String))


def details_of(net: Network, dots: pl.DataFrame, shown: Ints, step: float = 0) -> pl.DataFrame:
    """A scene's details. `dots` has each one's `node`, `time`, and the number of its `item`.

    The times must be on the clock of a dated network. In rounds, `step` is the length of one.
    """
    own = dots[shown]
    nodes = own["node"].to_numpy()
    names = pl.lit(None, pl.String) if net.names is None else net.names
    people = rows_at(net.nodes.to_frame("node").with_columns(name=names), nodes)
    degrees = np.where(nodes >= 0, net.in_degrees[nodes], 0)
    offsets = offsets_of(degrees)
    hearer = group_of_each(offsets)
    arcs = net.arcs_in.offsets[nodes[hearer]] + np.arange(len(hearer)) - offsets[hearer]
    if net.is_dated:
        holds = _hold(net, arcs, own["time"].to_numpy()[hearer], step)
        hearer = hearer[holds]
        arcs = arcs[holds]
        degrees = np.bincount(hearer, minlength=len(shown))
    heard = own[hearer].with_columns(node=net.arcs_in.heads[arcs].astype(nodes.dtype))
    is_earlier = _first_times(dots, heard) < heard["time"].to_numpy()
    before = np.bincount(hearer[is_earlier], minlength=len(shown))
    return people.with_columns(item=None, neighbours=degrees, before=before)


def _hold(net: Network, arcs_in: Ints, times: Floats, step: float) -> Flags:
    """Whether each arc holds at its time, or in the round that ends then.

    For someone who never joined, any time will do.
    """
    timetables = net.arcs.dates_only.timetables
    assert timetables is not None
    owners, spells = timetables.rows(spells_in(net).timetable[arcs_in])
    since = timetables.since[spells]
    has_begun = since < times[owners] if step else since <= times[owners]
    covers = has_begun & (times[owners] - step < timetables.until[spells])
    holds: Flags = flags_at(owners[covers], len(arcs_in)) | (times == np.inf)
    return holds


def _first_times(dots: pl.DataFrame, wanted: pl.DataFrame) -> Floats:
    """When each `node` joined on its `item`. A time that is unknown exposes nobody."""
    keys = ["item", "node"]
    firsts = dots.filter(pl.col("time").is_finite()).group_by(keys).agg(pl.col("time").min())
    found = wanted.select(keys).join(firsts, on=keys, how="left", maintain_order="left")
    return found["time"].fill_null(np.inf).to_numpy()


def shells_of(net: Network, sizes: Ints) -> Shells:
    """`sizes` holds, for each node, the size of the large cascade that it started, or 0."""
    cores = cores_of(net)
    starters = np.flatnonzero(sizes)
    largest = starters[np.argsort(-sizes[starters], kind="stable")[:_MOST_STARTERS]]
    others = np.random.default_rng(0).permutation(np.flatnonzero(sizes == 0))[:_MOST_IN_SHELLS]
    is_drawn = flags_at(np.append(largest, others), net.n_nodes)
    edges = pairs_of(subset(net, is_drawn))
    return Shells(cores[is_drawn], sizes[is_drawn], edges, cores, len(starters))
