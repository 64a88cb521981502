"""Reverse-reachable sets: who could have reached a random node, over one draw of the live arcs."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Flags, Floats, Ints, signed
from groundswell.runtime.draw_kernels import below, draw, exponential, first_above, uniform
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.prefetch_kernels import prefetch

GROUP = 64  # sets grown together, so that their cache misses overlap
_AHEAD = 8  # entries whose arcs are already being fetched
_BATCH = 64  # draws that are made together
_FOUND_AT_ONCE = 512  # arcs, before their tails are looked at
_ONE = np.uint64(1)


class Sources(NamedTuple):
    """Each node's incoming arcs, likeliest first. Indices are unsigned."""

    offsets: Ints
    tails: Ints
    chances: Floats  # by arc; empty when the arcs into each node are alike. For LT, running sums
    mean_gaps: Floats  # by arc, or else by node: the mean number of dead arcs before a live one
    one_arc: bool  # linear threshold: at most one arc is live
    worth: Floats  # by node: running sums that end at 1, or empty if all are alike


class Group(NamedTuple):
    """Room for the sets that are grown together: a place for every node in every set."""

    nodes: Ints
    lanes: Ints  # the set that each entry belongs to


class _Work(NamedTuple):
    seen: Ints  # by node: a bit for each set that holds it
    found: Ints  # live arcs
    owners: Ints  # the set that each of those was found for
    waits: Floats


@inline
def _pick_one(sources: Sources, node: int, drawn: float, found: Ints, count: int) -> int:
    first = signed(sources.offsets[node])
    end = signed(sources.offsets[node + np.uint32(1)])
    if len(sources.chances):
        arc = first_above(sources.chances, first, end, drawn)
    else:
        arc = first + signed(drawn * (end - first))
    found[np.uint64(count)] = arc
    return count + int(arc < end)


@inline
def _skip_along(
    sources: Sources, node: int, stream: Bits, waits: Floats, used: int, found: Ints, count: int
) -> tuple[int, int]:
    """Jump at the chance of the next arc, and thin to that of the arc hit (Guo et al. 2020)."""
    arc = signed(sources.offsets[node])
    end = signed(sources.offsets[node + np.uint32(1)])
    unequal = len(sources.chances) > 0
    while arc < end:
        if used % _BATCH == 0:
            for at in range(_BATCH):
                waits[at] = exponential(stream, used + at)
        mean_gap = sources.mean_gaps[np.uint64(arc if unequal else node)]
        hit = arc + signed(waits[np.uint64(used % _BATCH)] * mean_gap)
        used += 1
        if hit >= end:
            break
        found[np.uint64(count)] = hit
        prefetch(sources.tails, hit)
        count += not unequal or uniform(stream, -used) * sources.chances[arc] < sources.chances[hit]
        arc = hit + 1
    return count, used


@inline
def _grow_group(
    sources: Sources, stream: Bits, rounds: int, taken: Flags, group: Group, work: _Work
) -> tuple[int, Bits]:
    """Grow the sets of the first nodes. Gives the entries, and the sets that met a taken node."""
    nodes, lanes = group
    seen, found, owners, waits = work
    head = 0
    tail = GROUP
    used = 0
    depth = 0
    met = np.uint64(0)
    level_end = tail
    while head < tail and depth < rounds:
        count = 0
        while head < level_end and count < _FOUND_AT_ONCE:
            node = nodes[head]
            lane = lanes[head]
            before = count
            prefetch(sources.offsets, nodes[min(head + _AHEAD, tail - 1)])
            head += 1
            met |= np.uint64(taken[node]) << np.uint64(lane)
            if met >> np.uint64(lane) & _ONE:
                continue
            if sources.one_arc:
                count = _pick_one(sources, node, uniform(stream, head), found, count)
                prefetch(sources.tails, found[before])
                owners[before] = lane
            else:
                count, used = _skip_along(sources, node, stream, waits, used, found, count)
                for at in range(before, before + 3):  # seldom are there more, so this rarely errs
                    owners[at] = lane
                for at in range(before + 3, count):
                    owners[at] = lane
        for at in range(count):
            node = sources.tails[np.uint64(found[at])]
            bit = _ONE << np.uint64(owners[at])
            nodes[np.uint64(tail)] = node
            lanes[np.uint64(tail)] = owners[at]
            prefetch(sources.mean_gaps, node)
            tail += not seen[node] & bit
            seen[node] |= bit
        if head == level_end:
            level_end = tail
            depth = depth + 1
    for at in range(head, tail):
        met |= np.uint64(taken[nodes[at]]) << np.uint64(lanes[at])
    return tail, met


@kernel
def sample_sets(
    sources: Sources, taken: Flags, rounds: int, key: Bits, first: int, count: int, group: Group
) -> tuple[Ints, Ints]:
    """The sets' sizes, and their members end to end. A set that meets a taken node is empty."""
    nodes, lanes = group
    n = len(taken)
    sizes = np.zeros(count, np.int32)
    members = np.empty(16 * count, np.uint32)
    filled = 0
    seen = np.zeros(n, np.uint64)
    places = np.empty(GROUP, np.int64)
    room = n + _FOUND_AT_ONCE + _BATCH
    work = _Work(seen, np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(_BATCH))
    for row in range(0, count, GROUP):
        stream = draw(key, first + row)
        own = sizes[row : row + GROUP]
        for lane in range(GROUP):
            nodes[lane] = below(draw(stream, 0), lane, n)
            if len(sources.worth):
                nodes[lane] = first_above(sources.worth, 0, n - 1, uniform(draw(stream, 0), lane))
            lanes[lane] = lane
            seen[nodes[lane]] |= _ONE << np.uint64(lane)
        entries, met = _grow_group(sources, draw(stream, 1), rounds, taken, group, work)
        if filled + entries >= len(members):
            members = np.concatenate((members[:filled], np.empty(filled + 2 * entries, np.uint32)))
        for at in range(entries):
            own[lanes[at]] += 1
            seen[nodes[at]] = 0
        for lane in range(GROUP):
            own[lane] *= not met >> np.uint64(lane) & _ONE
            places[lane] = filled
            filled += own[lane]
        for at in range(entries):
            if own[lanes[at]]:
                members[np.uint64(places[lanes[at]])] = nodes[at]
                places[lanes[at]] += 1
    return sizes, members[:filled]


class Index(NamedTuple):
    """The sets, and for some nodes the sets that hold them."""

    offsets: Ints
    members: Ints
    counts: Ints  # by node, as is the next
    ends: Ints
    sets: Ints


@kernel
def index_sets(offsets: Ints, members: Ints, nodes: Ints, counts: Ints) -> Index:
    ends = np.full(len(counts), -1, np.int64)
    total = 0
    for node in nodes:
        ends[node] = total + 1
        total = total + counts[node]
    sets = np.empty(total + 1, np.uint32)
    for index in range(len(offsets) - 1):
        for node in members[offsets[index] : offsets[index + 1]]:
            place = ends[node]
            sets[np.uint64(max(place, 0))] = index
            ends[node] = place + (place > 0)
    return Index(offsets, members, counts, ends, sets)


@inline
def _take(index: Index, chosen: int, covered: Flags, left: Ints) -> None:
    for one in index.sets[index.ends[chosen] - index.counts[chosen] : index.ends[chosen]]:
        if not covered[one]:
            covered[one] = True
            for node in index.members[index.offsets[one] : index.offsets[one + 1]]:
                left[node] -= 1
    left[chosen] = -1


@kernel
def cover_within(
    index: Index, beginning: Ints, ranked: Ints, prices: Floats, costs: Floats, money: float
) -> Ints:
    """Add to `beginning` the nodes that cover most per price, by which they are `ranked`."""
    left = index.counts.copy()
    covered = np.zeros(len(index.offsets), np.bool_)
    chosen = np.empty(len(beginning) + len(ranked), np.int32)
    count = len(beginning)
    chosen[:count] = beginning
    for node in beginning:
        _take(index, node, covered, left)
    while True:
        best = -1
        best_rate = 0.0 if count else -1.0
        for node in ranked:
            if index.counts[node] <= best_rate * prices[node]:
                break
            if costs[node] <= money and left[node] > best_rate * prices[node]:
                best = node
                best_rate = left[node] / prices[node]
        if best < 0:
            return chosen[:count].copy()
        _take(index, best, covered, left)
        money -= costs[best]
        chosen[count] = best
        count += 1


@kernel
def cover(offsets: Ints, members: Ints, ranked: Ints, counts: Ints, k: int) -> tuple[Ints, Ints]:
    """Greedily choose `k` of the nodes `ranked` by their `counts` of sets.

    Also gives the counts left.
    """
    # Only the ranked are indexed, which is a small part of all entries.
    index = index_sets(offsets, members, ranked, counts)
    left = counts.copy()
    covered = np.zeros(len(offsets), np.bool_)
    chosen = np.empty(k, np.int32)
    for turn in range(k):
        best = ranked[0]
        for node in ranked:
            if counts[node] <= left[best]:
                break
            best = node if left[node] > left[best] else best
        chosen[turn] = best
        _take(index, best, covered, left)
    return chosen, left


@kernel
def count_members(members: Ints, counts: Ints) -> None:
    for node in members:
        counts[node] += 1


@kernel
def first_covers(offsets: Ints, members: Ints, chosen: Ints, n: int) -> Ints:
    """For each of `chosen`, the sets that it is the first to cover."""
    turns = np.full(n, len(chosen), np.uint32)
    gains = np.zeros(len(chosen) + 1, np.int64)
    turns[chosen] = np.arange(len(chosen))
    earliest = np.full(len(offsets), len(chosen), np.uint32)
    owner = 0
    for at in range(len(members)):
        if turns[members[at]] < len(chosen):
            while offsets[owner + 1] <= at:
                owner += 1
            earliest[owner] = min(earliest[owner], turns[members[at]])
    for turn in earliest:
        gains[turn] += 1
    return gains[:-1]
