"""Along which arcs a case makes a contact in time. The draws belong to the arcs."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints, signed
from groundswell.runtime.draw_kernels import draw, place_of, uniform
from groundswell.runtime.float_kernels import chance_within, minus_log
from groundswell.runtime.kernel import inline
from groundswell.runtime.lane_kernels import LANES, sift_lanes, store_lanes

_EVEN = np.ones(LANES)


class Contacts(NamedTuple):
    """Arcs with unsigned indices."""

    offsets: Ints
    heads: Ints
    sizes: Floats  # by arc: its weight, or where rates vary a bound on all that it carries
    is_even: bool  # whether all weights are 1, and `sizes` is empty
    node_places: Ints  # what draws are keyed by
    arc_places: Ints
    # The arcs into each node, if a node can ever need its sources again
    in_offsets: Ints
    in_tails: Ints
    in_arcs: Ints


@inline
def arc_stream(run: Bits, turn: int) -> Bits:
    """Of the arcs out of a node that has changed `turn` times."""
    return draw(draw(run, turn), -1)


@inline
def budget_of(net: Contacts, stream: Bits, arc: int, their_turn: int) -> float:
    """The hazard that passes along an arc before a contact: afresh when either end has changed."""
    return minus_log(1 - uniform(stream, place_of(net.arc_places, arc) + (their_turn << 32)))


@inline
def bound_for(net: Contacts, pressure: float) -> float:
    """What `find_contacts` takes, for a node that sends this hazard along an arc of size 1."""
    return chance_within(pressure) if net.is_even else pressure


@inline
def find_by_chance(
    offsets: Ints, places: Ints, stream: Bits, node: int, chance: float, found: Ints, count: int
) -> int:
    """Add the arcs out of a node whose `uniform` is below `chance`. Gives the new count."""
    first = signed(offsets[node])
    end = signed(offsets[node + np.uint32(1)])
    while first < end:
        last = min(first + LANES, end) - 1
        place = place_of(places, first)
        if place_of(places, last) - place == last - first:
            mask = sift_lanes(stream, place, chance, _EVEN, 0)
            count += store_lanes(mask, first, end, found, count)
        else:  # an arc between them was removed
            for arc in range(first, last + 1):
                found[np.uint64(count)] = arc
                count += uniform(stream, place_of(places, arc)) < chance
        first += LANES
    return count


@inline
def find_contacts(
    net: Contacts, stream: Bits, node: int, bound: float, found: Ints, count: int
) -> int:
    """Add the arcs whose first budget is used up, and with sizes a few more. Gives the count."""
    if net.is_even:
        return find_by_chance(net.offsets, net.arc_places, stream, node, bound, found, count)
    first = signed(net.offsets[node])
    end = signed(net.offsets[node + np.uint32(1)])
    if len(net.arc_places) or end + LANES > len(net.sizes):
        for arc in range(first, end):
            found[np.uint64(count)] = arc
            count += uniform(stream, place_of(net.arc_places, arc)) < bound * net.sizes[arc]
        return count
    while first < end:
        mask = sift_lanes(stream, first, bound, net.sizes, first)
        count += store_lanes(mask, first, end, found, count)
        first += LANES
    return count


@inline
def sift(
    net: Contacts,
    stream: Bits,
    node: int,
    pressure: float,
    states: Ints,
    found: Ints,
    budgets: Floats,
) -> int:
    """Find the arcs to the first state that may carry a contact, and their budgets.

    Each step is made for all of them, so that their waits overlap.
    """
    n_open = 0
    for arc in found[: find_contacts(net, stream, node, bound_for(net, pressure), found, 0)]:
        found[np.uint64(n_open)] = arc
        n_open += states[net.heads[arc]] == 0
    count = 0
    for arc in found[:n_open]:
        budget = budget_of(net, stream, arc, 0)
        found[np.uint64(count)] = arc
        budgets[np.uint64(count)] = budget
        count += net.is_even or budget <= pressure * net.sizes[arc]
    return count
