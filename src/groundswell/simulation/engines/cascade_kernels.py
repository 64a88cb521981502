"""Cascades over live arcs, one run at a time: independent cascade and linear threshold.

A round has two passes, with hardly a branch that depends on chance. The first finds the live arcs
out of the frontier, and the second follows them. So the processor rarely guesses wrong, and many
cache misses overlap. Whether an arc is live does not depend on who else was reached.
"""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints, signed
from groundswell.runtime.draw_kernels import draw, uniform
from groundswell.runtime.float_kernels import minus_log
from groundswell.runtime.kernel import filling, inline, kernel
from groundswell.runtime.lane_kernels import CERTAIN, LANES, flip_lanes, lowest_bit, pick_lanes
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals

MASK = 2**LANES - 1
CACHED_ARCS = 250_000  # up to here, fetching ahead costs more than it saves
_BATCH = 256  # nodes of a frontier, whose arcs stay in the nearest cache
# Long runs of arcs are cut into stretches, whose jumps are drawn side by side. In mean gaps:
_SHORTEST_STRETCH = 0.4  # a shorter one is mostly empty, and is walked at once
_LONGEST_STRETCH = 4
_CROWD = 12  # from so large a frontier on, even the short ones are worth gathering
_LONG_ROUND = 50_000  # nodes, from which a run listens for Ctrl-C
_FEW_STRETCHES = 3  # so few are quicker one by one


class LiveArcs(NamedTuple):
    """Arcs and their chances. Arrays are unsigned, and padded so that all lanes can be loaded."""

    offsets: Ints
    heads: Ints
    chances: Ints
    floors: Ints  # not empty for linear threshold, where a node's one draw picks its live arc
    mean_gap: float  # not 0 when all arcs share a small chance: the mean distance to the next
    is_even: bool  # whether the first lanes' chances can stand for all


class Start(NamedTuple):
    seeds: Ints  # those who are about to try their arcs
    closed: Ints  # those who can neither be reached nor try: the spent, and the removed
    rounds: int


class Work(NamedTuple):
    queue: Ints  # the nodes reached, in order
    via: Ints  # the arc that reached each
    round_ends: Ints  # where each round ends in the queue
    seen: Ints  # by node; all zeros between calls
    found: Ints  # words that hold an arc's position, and a mask of the live arcs from there on
    stretches: "_Stretches"


class _Stretches(NamedTuple):
    """Runs of arcs that may still hold a live one."""

    first: Ints
    end: Ints
    drawn: Floats  # for the jump from the first to the next live arc


def new_work(arcs: LiveArcs) -> Work:
    """For any chances on the same arcs. Pages that are never touched cost nothing."""
    n = len(arcs.offsets) - 1
    room = len(arcs.heads) + 1
    return Work(
        queue=np.empty(n + 1, np.uint32),
        via=np.empty(n + 1, np.uint32),
        round_ends=np.empty(n + 1, np.uint32),
        seen=np.zeros(n, np.uint8),
        found=np.empty(room, np.int64),
        stretches=_Stretches(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)),
    )


@inline
def _fetch_arcs(arcs: LiveArcs, frontier: Ints) -> None:
    for node in frontier:
        arc = signed(arcs.offsets[node])
        if not arcs.is_even:
            prefetch(arcs.chances, arc)
            prefetch(arcs.chances, arc + LANES - 1)
        if len(arcs.floors):
            prefetch(arcs.heads, arc)
            prefetch(arcs.heads, arc + LANES - 1)
            prefetch(arcs.floors, arc)
            prefetch(arcs.floors, arc + LANES - 1)


@inline
def flip_arcs(arcs: LiveArcs, stream: Bits, frontier: Ints, found: Ints) -> int:
    """Fill `found` with the live arcs out of `frontier`. Gives the number of words."""
    if len(arcs.heads) > CACHED_ARCS:
        _fetch_arcs(arcs, frontier)
    count = 0
    for node in frontier:
        arc = signed(arcs.offsets[node])
        end = signed(arcs.offsets[node + np.uint32(1)])
        prefetch(arcs.heads, arc)
        prefetch(arcs.heads, end - 1)
        while True:
            if len(arcs.floors):
                mask = pick_lanes(stream, arc, arcs.heads, arcs.floors, arcs.chances)
            else:
                mask = flip_lanes(stream, arc, arcs.chances, 0 if arcs.is_even else arc)
            mask &= (1 << min(end - arc, LANES)) - 1
            found[np.uint64(count)] = arc << LANES | mask
            count += mask != 0
            arc += LANES
            if arc >= end:
                break
    return count


@inline
def _jump(arcs: LiveArcs, drawn: float) -> float:
    """The number of dead arcs before the next live one. It is at least `drawn` mean gaps."""
    return minus_log(1 - drawn) * arcs.mean_gap


@inline
def _walk(arcs: LiveArcs, stream: Bits, arc: int, end: int, found: Ints, count: int) -> int:
    """Add the live arcs of one stretch to `found`. Gives the new count."""
    while True:
        drawn = uniform(stream, arc)
        if drawn * arcs.mean_gap >= end - arc:
            return count
        arc += signed(_jump(arcs, drawn))
        prefetch(arcs.heads, min(arc, end))
        found[np.uint64(count)] = arc << LANES | 1
        count += arc < end
        arc += 1


@inline
def _keep(arcs: LiveArcs, stream: Bits, kept: _Stretches, count: int, first: int, end: int) -> int:
    """Keep a stretch unless its draw shows it to be empty. Gives the new count."""
    drawn = uniform(stream, first)
    kept.first[np.uint64(count)] = first
    kept.end[np.uint64(count)] = end
    kept.drawn[np.uint64(count)] = drawn
    return count + (drawn * arcs.mean_gap < end - first)


@inline
def _keep_hopeful(arcs: LiveArcs, stream: Bits, stretches: _Stretches, listed: int) -> int:
    """As `_keep` for each of the first stretches, with their draws made side by side."""
    for at in range(listed):
        stretches.drawn[at] = uniform(stream, stretches.first[at])
    count = 0
    for at in range(listed):
        first = stretches.first[at]
        end = stretches.end[at]
        drawn = stretches.drawn[at]
        stretches.first[np.uint64(count)] = first
        stretches.end[np.uint64(count)] = end
        stretches.drawn[np.uint64(count)] = drawn
        count += drawn * arcs.mean_gap < end - first
    return count


@inline
def _skip_arcs(arcs: LiveArcs, stream: Bits, frontier: Ints, work: Work) -> int:
    """As `flip_arcs`, by geometric jumps. A jump's draw belongs to the arc that it starts from."""
    stretches = work.stretches
    shortest = signed(_SHORTEST_STRETCH * arcs.mean_gap) if len(frontier) < _CROWD else 0
    longest = signed(_LONGEST_STRETCH * arcs.mean_gap)
    count = 0
    listed = 0
    for node in frontier:
        first = signed(arcs.offsets[node])
        end = signed(arcs.offsets[node + np.uint32(1)])
        if end - first < shortest:
            count = _walk(arcs, stream, first, end, work.found, count)
            continue
        while end - first > longest:
            stretches.first[np.uint64(listed)] = first
            first += longest
            stretches.end[np.uint64(listed)] = first
            listed += 1
        stretches.first[np.uint64(listed)] = first
        stretches.end[np.uint64(listed)] = end
        listed += first < end
    left = _keep_hopeful(arcs, stream, stretches, listed)
    while left > _FEW_STRETCHES:
        for at in range(left):  # a loop of its own becomes vector code
            stretches.drawn[at] = _jump(arcs, stretches.drawn[at])
        kept = 0
        for at in range(left):
            arc = stretches.first[at] + signed(stretches.drawn[at])
            end = stretches.end[at]
            prefetch(arcs.heads, min(arc, end))
            work.found[np.uint64(count)] = arc << LANES | 1
            count += arc < end
            kept = _keep(arcs, stream, stretches, kept, arc + 1, end)
        left = kept
    for at in range(left):
        count = _walk(arcs, stream, stretches.first[at], stretches.end[at], work.found, count)
    return count


@inline
def _follow(arcs: LiveArcs, work: Work, count: int, tail: int) -> int:
    """Add the new heads of the live arcs to the queue, from `tail` on. Gives its new length."""
    at = 0
    while at < count:
        word = work.found[np.uint64(at)]
        arc = np.uint32((word >> LANES) + lowest_bit(word))
        if arcs.mean_gap:
            at += 1
        else:
            word &= word - 1
            work.found[np.uint64(at)] = word
            at += word & MASK == 0
        node = arcs.heads[arc]
        prefetch(arcs.offsets, node)
        work.queue[np.uint64(tail)] = node
        work.via[np.uint64(tail)] = arc
        tail += 1 - work.seen[node]
        work.seen[node] = 1
    return tail


@inline
def _spread(arcs: LiveArcs, start: Start, stream: Bits, work: Work) -> tuple[int, int]:
    """Extend the queue from the seeds. Gives its new length and the rounds taken."""
    head = 0
    tail = len(start.seeds)
    taken = 0
    while head < tail and taken < start.rounds:
        frontier = work.queue[head:tail]
        if len(frontier) > _LONG_ROUND:
            check_signals()
        head = tail
        while len(frontier):
            batch = frontier[:_BATCH]
            frontier = frontier[len(batch) :]
            if arcs.mean_gap:
                count = _skip_arcs(arcs, stream, batch, work)
            else:
                count = flip_arcs(arcs, stream, batch, work.found)
            tail = _follow(arcs, work, count, tail)
        work.round_ends[np.uint64(taken)] = tail
        taken += 1
    return tail, taken


@inline
def _run_all(
    arcs: LiveArcs, start: Start, work: Work, key: Bits, first: int, sizes: Ints, hits: Ints
) -> int:
    """Gives the rounds of the last run."""
    taken = 0
    for row in range(len(sizes)):
        size, taken = _spread(arcs, start, draw(key, first + row), work)
        sizes[row] = size
        for node in work.queue[len(start.seeds) : size]:
            work.seen[node] = 0
            if len(hits):
                hits[node] += 1
    return taken


@filling
def run_cascades(
    arcs: LiveArcs, start: Start, work: Work, key: Bits, first: int, sizes: Ints, hits: Ints
) -> int:
    """Fill `sizes`, and add to `hits` unless that is empty.

    The last run stays in `work`. Gives its number of rounds.
    """
    for node in start.closed:
        work.seen[node] = 1
    for at, seed in enumerate(start.seeds):
        work.queue[at] = seed
        work.seen[seed] = 1
    taken = _run_all(arcs, start, work, key, first, sizes, hits)
    for node in start.closed:
        work.seen[node] = 0
    for seed in start.seeds:
        work.seen[seed] = 0
        if len(hits):
            hits[seed] += len(sizes)
    return taken


@kernel
def share_out(heads: Ints, shares: Floats, n: int, floors: Ints, widths: Ints) -> None:
    """Give the arcs into each node consecutive parts of the range of that node's draw."""
    used = np.zeros(n)
    for arc, head in enumerate(heads):
        floors[arc] = round(used[head] * CERTAIN)
        used[head] += shares[arc]
        widths[arc] = round(used[head] * CERTAIN) - floors[arc]
