"""What the figures and the player need to know about a network."""

from functools import partial

import numpy as np
import polars as pl

from groundswell.data.columns import rows_at
from groundswell.data.network import Network, prepared
from groundswell.results.figures import layout
from groundswell.results.figures.runs import Drawing
from groundswell.results.player import Changes, Scene
from groundswell.runtime.arrays import Floats, Ints


def is_small(net: Network) -> bool:
    return layout.fits_whole(net.n_nodes, net.n_edges)


def drawing_of(net: Network) -> Drawing:
    def lay_out() -> Drawing:
        tails = net.contacts.tails()
        heads = net.contacts.heads
        edges = np.column_stack([tails, heads])[tails < heads]
        return Drawing(_shown_as(net), layout.network_layout(net.n_nodes, edges), edges)

    return prepared(net, "drawing", lay_out)


def scene_of(net: Network, nodes: Ints, times: Floats, links: Ints, changes: Changes) -> Scene:
    """`nodes` holds the node of each dot, or -1. On a small network the dots must be its nodes."""
    drawing = drawing_of(net) if is_small(net) else None
    return Scene(times, links, changes, drawing, partial(_details, net, nodes, times))


def _shown_as(net: Network) -> pl.Series:
    """Each node's name, or else its id."""
    return net.nodes if net.names is None else net.names.fill_null(net.nodes.cast(pl.String))


def _details(net: Network, nodes: Ints, times: Floats, shown: Ints) -> pl.DataFrame:
    is_event = np.isfinite(times)
    joined = np.full(net.n_nodes, np.inf)
    np.minimum.at(joined, nodes[is_event], times[is_event])
    arcs = net.arcs_in
    counts = []
    for node, time in zip(nodes[shown], times[shown], strict=True):
        neighbours = arcs.heads[arcs.offsets[node] : arcs.offsets[node + 1]]
        counts.append((len(neighbours), np.count_nonzero(joined[neighbours] < time)))
    people = rows_at(_shown_as(net).to_frame("node"), nodes[shown])
    return people.hstack(pl.DataFrame(counts, ["neighbours", "before"], orient="row"))
