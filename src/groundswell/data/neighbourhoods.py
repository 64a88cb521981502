"""Whom each node hears from, and how many those are, as time goes on."""

import numpy as np

from groundswell.data.network import Network, prepared
from groundswell.data.timetable_kernels import Degrees, Spells, degrees_at
from groundswell.runtime.arrays import Floats, Ints, offsets_of, plain, starts_of_runs


def arcs_by_head(net: Network) -> Ints:
    """For each of `net.arcs_in`, its position among `net.arcs`."""
    return prepared(
        net, "arcs by head", lambda: np.argsort(net.arcs.heads, kind="stable").astype(np.int32)
    )


def spells_in(net: Network) -> Spells:
    """In the order of `net.arcs_in`."""
    spells = net.arcs.spells
    timetables = net.arcs.dates_only.timetables
    if timetables is None or not net.directed:
        return spells
    by_head = arcs_by_head(net)
    return prepared(net, "spells in", lambda: timetables.of(spells.timetable[by_head]))


def first_edge_times(net: Network) -> Floats:
    """When each node of a dated network first has an edge in either direction, or infinity."""
    spells = net.arcs.spells
    begins = spells.since[spells.offsets[spells.timetable]]
    firsts = np.full(net.n_nodes, np.inf)
    for ends in (net.arcs.tails(), net.arcs.heads):
        np.minimum.at(firsts, ends, begins)
    return firsts


def in_degrees_at(net: Network, nodes: Ints, times: Floats) -> Ints:
    if not net.is_dated:
        degrees: Ints = net.in_degrees[nodes]
        return degrees
    return degrees_at(degree_steps(net), plain(nodes, np.int32), plain(times, np.float64))


def degree_steps(net: Network) -> Degrees:
    return prepared(net, "degree steps", lambda: _degree_steps(net))


def _degree_steps(net: Network) -> Degrees:
    arcs = net.arcs.dates_only
    if arcs.timetables is None:
        offsets = np.arange(net.n_nodes + 1)
        return Degrees(offsets, np.full(net.n_nodes, -np.inf), plain(net.in_degrees, np.int32))
    owners, spells = arcs.timetables.rows(arcs.spells.timetable)
    nodes = np.tile(arcs.heads[owners], 2)
    times = np.append(arcs.timetables.since[spells], arcs.timetables.until[spells])
    order = np.lexsort((times, nodes))
    nodes = nodes[order]
    times = times[order]
    # Every edge that comes also goes, if only at infinity, so the sum is 0 between two nodes.
    values = np.cumsum(np.where(order < len(spells), 1, -1), dtype=np.int32)
    is_last = np.roll(starts_of_runs(nodes) | starts_of_runs(times), -1) & (times < np.inf)
    offsets = offsets_of(np.bincount(nodes[is_last], minlength=net.n_nodes))
    return Degrees(offsets, times[is_last], values[is_last])
