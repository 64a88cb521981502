"""Reverse-reachable sets: who could have reached a random node, over one draw of the live arcs.

The sets of a group grow together, in passes with hardly a branch that depends on chance. So the
processor rarely guesses wrong, and many cache misses overlap.
"""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Flags, Floats, Ints, signed
from groundswell.runtime.draw_kernels import draw, first_above, uniform
from groundswell.runtime.float_kernels import minus_log
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.prefetch_kernels import prefetch

GROUP = 64  # sets, with a bit each in one word
_MOST_WALKS = 448  # at once, so that they stay in the nearest cache
_DRAWS = 512  # that are kept: those of one pass, and of one more batch
_BATCH = 32  # draws that are made together
_BELOW_ONE = 1 - 2.0**-53
_ONE = np.uint64(1)


class Sources(NamedTuple):
    """Each node's incoming arcs, likeliest first. Indices are unsigned."""

    offsets: Ints
    tails: Ints
    chances: Floats  # by arc; empty when the arcs into each node are alike. For LT, running sums
    mean_gaps: Floats  # by arc, or else by degree: the mean number of dead arcs before a live one
    one_arc: bool  # linear threshold: at most one arc is live
    worth: Floats  # running sums over the nodes, from 0 to 1, or empty if all are alike
    rounds: int


class Batch(NamedTuple):
    """Sets whose roots are spread evenly over the nodes, which halves the noise of a sample."""

    key: Bits
    size: int
    taken: Flags  # by node, or empty. A set that meets a taken node is left empty


class Sets(NamedTuple):
    """The members of consecutive groups."""

    nodes: Ints
    lanes: Ints  # the set of its group that each belongs to
    ends: Ints  # by group


class Work(NamedTuple):
    """A walk goes along the arcs into one member of one set."""

    seen: Ints  # by node: a bit for each set that holds it
    arcs: Ints  # by walk, as are the next three
    ends: Ints
    mean_gaps: Floats
    walk_lanes: Ints
    found: Ints  # live arcs
    found_lanes: Ints
    draws: Floats


def work_for(n: int) -> Work:
    arcs, ends, walk_lanes, found, found_lanes = np.empty((5, _MOST_WALKS), np.uint32)
    seen = np.zeros(n, np.uint64)
    mean_gaps = np.empty(_MOST_WALKS)
    return Work(seen, arcs, ends, mean_gaps, walk_lanes, found, found_lanes, np.empty(_DRAWS))


@inline
def _plant(sources: Sources, batch: Batch, first: int, nodes: Ints, work: Work) -> None:
    """Each set has its own slice of the nodes. Where it falls within its root is its first draw."""
    n = len(work.seen)
    stream = draw(batch.key, 0)
    width = 1 / batch.size
    for lane in range(GROUP):
        work.draws[lane] = min((first + lane + uniform(stream, first + lane)) * width, _BELOW_ONE)
    for lane in range(GROUP):
        share = work.draws[lane]
        if len(sources.worth):
            root = first_above(sources.worth, 1, n, share) - 1
            within = (share - sources.worth[root]) / (sources.worth[root + 1] - sources.worth[root])
        else:
            root = signed(share * n)
            within = share * n - root
        nodes[lane] = root
        work.draws[lane] = within
        work.seen[np.uint64(root)] |= _ONE << np.uint64(lane)
    if not sources.one_arc:
        for lane in range(GROUP):
            work.draws[lane] = minus_log(1 - work.draws[lane] * _BELOW_ONE)


@inline
def _draw_batch(sources: Sources, stream: Bits, made: int, draws: Floats) -> None:
    place = np.uint64(made & (_DRAWS - 1))
    for at in range(_BATCH):
        drawn = uniform(stream, made + at)
        draws[place + np.uint64(at)] = drawn if sources.one_arc else minus_log(drawn)


@inline
def _pick_arcs(sources: Sources, work: Work, walks: int, used: int) -> int:
    """Each walk finds at most one arc, and ends. Gives the number found."""
    count = 0
    for at in range(walks):
        first = signed(work.arcs[at])
        end = signed(work.ends[at])
        drawn = work.draws[(used + at) & (_DRAWS - 1)]
        if len(sources.chances):
            arc = first_above(sources.chances, first, end, drawn)
        else:
            arc = first + signed(drawn * (end - first))
        prefetch(sources.tails, arc)
        work.found[np.uint64(count)] = arc
        work.found_lanes[np.uint64(count)] = work.walk_lanes[at]
        count += arc < end
    return count


@inline
def _jump(sources: Sources, stream: Bits, work: Work, walks: int, used: int) -> tuple[int, int]:
    """Each walk jumps at the chance of its next arc, and thins to that of the arc hit.

    That is the method of Guo et al. (2020). Gives the arcs found, and the walks that go on.
    """
    count = 0
    going = 0
    is_unequal = len(sources.chances) > 0
    for at in range(walks):
        arc = signed(work.arcs[at])
        end = signed(work.ends[at])
        lane = work.walk_lanes[at]
        mean_gap = work.mean_gaps[at]
        if is_unequal and arc < end:
            mean_gap = sources.mean_gaps[np.uint64(arc)]
        hit = min(arc + signed(work.draws[(used + at) & (_DRAWS - 1)] * mean_gap), end)
        is_live = hit < end
        if is_unequal and is_live:
            is_live = uniform(stream, ~(used + at)) * sources.chances[arc] < sources.chances[hit]
        prefetch(sources.tails, hit)
        work.found[np.uint64(count)] = hit
        work.found_lanes[np.uint64(count)] = lane
        count += is_live
        work.arcs[np.uint64(going)] = hit + 1
        work.ends[np.uint64(going)] = end
        work.mean_gaps[np.uint64(going)] = mean_gap
        work.walk_lanes[np.uint64(going)] = lane
        going += hit + 1 < end
    return count, going


@inline
def _follow(sources: Sources, work: Work, count: int, nodes: Ints, lanes: Ints, tail: int) -> int:
    """Add the new tails of the arcs found. Gives the new number of members."""
    for at in range(count):
        node = sources.tails[work.found[at]]
        lane = work.found_lanes[at]
        prefetch(sources.offsets, node)
        nodes[np.uint64(tail)] = node
        lanes[np.uint64(tail)] = lane
        before = work.seen[node]
        work.seen[node] = before | _ONE << np.uint64(lane)
        tail += signed(~before >> np.uint64(lane) & _ONE)
    return tail


@inline
def _grow(
    sources: Sources, taken: Flags, stream: Bits, nodes: Ints, lanes: Ints, work: Work
) -> int:
    """Grow a group from its roots. Gives its number of members."""
    head = 0
    tail = GROUP
    level_end = GROUP
    depth = 0
    walks = 0
    used = 0
    made = GROUP
    met = np.uint64(0)
    is_unlimited = sources.rounds >= len(work.seen)  # then no level need wait for the one before
    by_degree = not (sources.one_arc or len(sources.chances))
    while walks or (head < tail and depth < sources.rounds):
        for at in range(head, min(level_end, head + _MOST_WALKS - walks)):
            node = nodes[np.uint64(at)]
            lane = lanes[np.uint64(at)]
            first = sources.offsets[node]
            end = sources.offsets[np.uint64(node) + _ONE]
            if len(taken):
                met |= np.uint64(taken[node]) << np.uint64(lane)
                end = first if met >> np.uint64(lane) & _ONE else end
            work.arcs[np.uint64(walks)] = first
            work.ends[np.uint64(walks)] = end
            work.mean_gaps[np.uint64(walks)] = sources.mean_gaps[(end - first) * by_degree]
            work.walk_lanes[np.uint64(walks)] = lane
            walks += 1
            head += 1
        while made < used + walks:
            _draw_batch(sources, stream, made, work.draws)
            made += _BATCH
        if sources.one_arc:
            count = _pick_arcs(sources, work, walks, used)
            going = 0
        else:
            count, going = _jump(sources, stream, work, walks, used)
        used += walks
        walks = going
        tail = _follow(sources, work, count, nodes, lanes, tail)
        if is_unlimited:
            level_end = tail
        elif head == level_end and not walks:
            level_end = tail
            depth += 1
    return tail


@inline
def _drop_met(taken: Flags, nodes: Ints, lanes: Ints, count: int) -> int:
    """Keep only the sets that hold no taken node. Gives their number of members."""
    met = np.uint64(0)
    for at in range(count):
        met |= np.uint64(taken[nodes[at]]) << np.uint64(lanes[at])
    kept = 0
    for at in range(count):
        lane = lanes[at]
        nodes[np.uint64(kept)] = nodes[at]
        lanes[np.uint64(kept)] = lane
        kept += signed(~met >> np.uint64(lane) & _ONE)
    return kept


@inline
def _sample(sources: Sources, batch: Batch, first: int, sets: Sets, work: Work) -> int:
    filled = 0
    for group in range(len(sets.ends)):
        if len(sets.nodes) - filled <= GROUP * len(work.seen):
            return group
        nodes = sets.nodes[filled:]
        lanes = sets.lanes[filled:]
        row = first + group * GROUP
        _plant(sources, batch, row, nodes, work)
        for lane in range(GROUP):
            lanes[lane] = lane
        count = _grow(sources, batch.taken, draw(batch.key, 1 + row), nodes, lanes, work)
        for at in range(count):
            work.seen[nodes[at]] = 0
        if len(batch.taken):
            count = _drop_met(batch.taken, nodes, lanes, count)
        filled += count
        sets.ends[group] = filled
    return len(sets.ends)


@filling
def sample_sets(sources: Sources, batch: Batch, first: int, sets: Sets, work: Work) -> int:
    """Fill `sets` for as long as the largest possible group would fit. Gives the groups made."""
    return _sample(sources, batch, first, sets, work)
