"""Sorting, merging and looking up the spells in which edges hold."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Flags, Floats, Ints, signed
from groundswell.runtime.kernel import inline, kernel

_COUNTED = 32  # times, among which counting beats halving, as no step waits for another


class Spells(NamedTuple):
    """When each of some edges holds. Without dates, all four are empty."""

    timetable: Ints  # by edge
    offsets: Ints  # where each timetable's spells start; they are in order, and apart
    since: Floats
    until: Floats


class Degrees(NamedTuple):
    """How many each node hears from, from each of its times on. Before the first it is none."""

    offsets: Ints
    times: Floats
    values: Ints


@inline
def first_after(times: Floats, low: int, high: int, time: float) -> int:
    """The first position from `low` on whose time is later, or else `high`."""
    length = high - low
    while length > _COUNTED:
        half = length >> 1
        low += half * (times[np.uint64(low + half - 1)] <= time)
        length -= half
    found = low
    for at in range(np.uint64(low), np.uint64(low + length)):
        found += times[at] <= time
    return found


@inline
def spells_after(spells: Spells, edge: int, time: float) -> tuple[int, int]:
    """The range of an edge's spells that are not over by `time`."""
    timetable = spells.timetable[edge]
    end = signed(spells.offsets[timetable + 1])
    return first_after(spells.until, signed(spells.offsets[timetable]), end, time), end


@inline
def holds(spells: Spells, edge: int, first: float, last: float) -> bool:
    """Whether an edge holds at any moment from `first` to `last`."""
    if not len(spells.timetable):
        return True
    spell, end = spells_after(spells, edge, first)
    return spell < end and spells.since[spell] <= last


@inline
def degree_at(degrees: Degrees, node: int, time: float) -> tuple[int, float]:
    """With the time at which it next changes."""
    first = signed(degrees.offsets[node])
    end = signed(degrees.offsets[node + 1])
    after = first_after(degrees.times, first, end, time)
    degree = signed(degrees.values[after - 1]) if after > first else 0
    return degree, degrees.times[after] if after < end else np.inf


@inline
def holds_unless_undated(spells: Spells | None, edge: int, time: float) -> bool:
    if spells is None:  # known when compiling, so a network without dates pays nothing
        return True
    return holds(spells, edge, time, time)


@kernel
def degrees_at(degrees: Degrees, nodes: Ints, times: Floats) -> Ints:
    found = np.empty(len(nodes), np.int32)
    for row, node in enumerate(nodes):
        found[row] = degree_at(degrees, node, times[row])[0]
    return found


@kernel
def hold_at(spells: Spells, time: float) -> Flags:
    found = np.empty(len(spells.timetable), np.bool_)
    for edge in range(len(found)):
        found[edge] = holds(spells, edge, time, time)
    return found


@kernel
def total_times(spells: Spells, extra: float) -> Floats:
    """For how long each edge holds, with `extra` added to each of its spells."""
    totals = np.zeros(len(spells.timetable))
    for edge, timetable in enumerate(spells.timetable):
        for spell in range(spells.offsets[timetable], spells.offsets[timetable + 1]):
            totals[edge] += spells.until[spell] - spells.since[spell] + extra
    return totals


@kernel
def by_group(order: Ints, groups: Ints, n_groups: int) -> Ints:
    """`order`, sorted by the group of each member. Those of one group keep their order."""
    places = np.zeros(n_groups + 1, np.int32)
    for member in order:
        places[groups[member] + 1] += 1
    for group in range(n_groups):
        places[group + 1] += places[group]
    grouped = np.empty_like(order)
    for member in order:
        grouped[places[groups[member]]] = member
        places[groups[member]] += 1
    return grouped


@kernel
def merge_spells(is_first: Flags, since: Floats, until: Floats) -> Ints:
    """Join the spells of each timetable that overlap or touch, in place. Gives the offsets."""
    offsets = np.empty(np.count_nonzero(is_first) + 1, np.int32)
    n_timetables = 0
    count = 0
    for row in range(len(since)):
        if not is_first[row] and since[row] <= until[count - 1]:
            until[count - 1] = max(until[count - 1], until[row])
            continue
        offsets[n_timetables] = count
        n_timetables += is_first[row]
        since[count] = since[row]
        until[count] = until[row]
        count += 1
    offsets[n_timetables] = count
    return offsets


@kernel
def common_spells(one: Spells, other: Spells, room: int) -> tuple[Ints, Floats, Floats]:
    """For each edge, the times at which it holds in both: offsets, since and until."""
    offsets = np.zeros(len(one.timetable) + 1, np.int32)
    since = np.empty(room)
    until = np.empty(room)
    count = 0
    for edge in range(len(one.timetable)):
        own, own_end = spells_after(one, edge, -np.inf)
        their, their_end = spells_after(other, edge, -np.inf)
        while own < own_end and their < their_end:
            since[count] = max(one.since[own], other.since[their])
            until[count] = min(one.until[own], other.until[their])
            count += since[count] < until[count]
            own_ends_first = one.until[own] < other.until[their]
            own += own_ends_first
            their += not own_ends_first
        offsets[edge + 1] = count
    return offsets, since[:count], until[:count]


@kernel
def mirror(n: int, lows: Ints, highs: Ints) -> tuple[Ints, Ints, Ints]:
    """Sorted pairs as arcs both ways: their offsets, their heads, and the pair of each."""
    places = np.zeros(n + 2, np.int32)
    for pair in range(len(lows)):
        places[lows[pair] + 2] += 1
        places[highs[pair] + 2] += 1
    for node in range(n):
        places[node + 2] += places[node + 1]
    heads = np.empty(2 * len(lows), np.int32)
    pairs = np.empty(2 * len(lows), np.int32)
    for pair in range(len(lows)):
        for tail, head in ((lows[pair], highs[pair]), (highs[pair], lows[pair])):
            heads[places[tail + 1]] = head
            pairs[places[tail + 1]] = pair
            places[tail + 1] += 1
    return places[:-1], heads, pairs
