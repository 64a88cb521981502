"""A network's layers and dates as the ties of the kernels."""

from typing import NamedTuple

import numpy as np

from groundswell.data.network import Network, prepared
from groundswell.data.ties import ties_of
from groundswell.data.timetable_kernels import total_times
from groundswell.runtime.arrays import Floats, Ints, offsets_of, sum_by
from groundswell.simulation.engines.contacts import NO_FLOATS
from groundswell.simulation.engines.tie_kernels import Ties
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import NOBODY

_ENDLESS = 1e100  # in place of infinity, which a weight of 0 would turn into NaN


class _Split(NamedTuple):
    ties: Ties  # with shares of their arcs' weights
    arcs: Ints  # by tie; empty if each arc is its one tie


def _split(net: Network, by_layer: bool) -> _Split:
    whole = Ties(NOBODY, NOBODY, NO_FLOATS, net.arcs.spells, False, 0.0, 1.0, 1.0, False)
    if not by_layer:
        return _Split(whole, NOBODY)
    found = ties_of(net.arcs)
    first = offsets_of(np.bincount(found.arc, minlength=len(net.arcs.heads)), np.int32)
    ties = whole._replace(first=first, layers=found.layer)
    if found.weights is not None:
        totals = sum_by(found.arc, found.weights)[found.arc]
        ties = ties._replace(weights=found.weights / np.where(totals, totals, 1))
    if found.timetables is not None and found.timetable is not None:
        ties = ties._replace(spells=found.timetables.of(found.timetable))
    return _Split(ties, found.arc)


def ties_for(
    setup: Setup, weights: Floats, *, is_weighted: bool, has_layer_rates: bool, names_layers: bool
) -> Ties:
    """`weights` are by arc, or empty. If they hold the network's own, its layers share them.

    Layers with weights or rates of their own add up. Otherwise a pair is one edge, which holds as
    long as any of its layers does.
    """
    net = setup.net
    shares_weights = is_weighted and bool(net.layers)
    by_layer = has_layer_rates or names_layers or (shares_weights and net.is_dated)
    ties, arcs = prepared(net, ("ties", by_layer), lambda: _split(net, by_layer))
    if by_layer and len(weights):
        weights = weights[arcs] * (ties.weights if shares_weights else 1)
    start = setup.start
    timetables = net.arcs.timetables
    return ties._replace(
        weights=weights,
        adds=has_layer_rates or shares_weights,
        origin=0.0 if timetables is None else start.dial.on(timetables, start.time),
        unit=float(start.dial.unit),
        per_unit=1 / start.dial.unit,
        in_rounds=setup.model.in_rounds,
    )


def arc_sizes(ties: Ties, by_layer: Floats) -> Floats:
    """By arc: the sum over its ties of their weight, their layer's factor and their time."""
    spells = ties.spells
    sizes: Floats | float = ties.weights if len(ties.weights) else 1.0
    if len(ties.layers):
        sizes = sizes * by_layer[ties.layers]
    if len(spells.timetable):
        # A spell may reach into a round at either end.
        totals = total_times(spells, 2 * ties.unit * ties.in_rounds)
        totals *= ties.per_unit
        totals.clip(max=_ENDLESS, out=totals)
        sizes = np.multiply(totals, sizes, out=totals)
    if len(ties.first) > 1:
        return np.add.reduceat(sizes, ties.first[:-1])
    return sizes if isinstance(sizes, np.ndarray) else NO_FLOATS
