"""Independent cascade with 64 runs in one machine word, for cascades that reach far."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Ints, Words, signed
from groundswell.runtime.draw_kernels import draw
from groundswell.runtime.kernel import filling, inline, shared
from groundswell.runtime.lane_kernels import count_bits
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.engines.cascade_kernels import CACHED_ARCS, LiveArcs, Start

WORD = 64
_ALL = np.uint64(2**64 - 1)
_ONE = np.uint64(1)
_DIGITS = 31  # of a chance
_USUAL_DIGITS = 12  # these settle all 64 runs of an arc, but for one arc in 64
_BATCH = 1024  # arcs whose ties stay in the nearest cache
_PASSED_AT_ONCE = 256  # words, whose heads are then fetched side by side
_AHEAD = 12  # nodes
_A_LINE = 8  # words in a line of the cache
_CROWD = 24  # with more than one node in this many waiting, a sweep beats a list


class WordWork(NamedTuple):
    live: Words  # by arc: the runs in which it is
    tied: Words
    active: Words  # by node, as is the next
    sent: Words  # the runs that it has passed on
    lists: Ints  # of those who wait, now and next
    heads: Ints  # of the arcs that pass something on
    passed: Words


def new_words(arcs: LiveArcs) -> WordWork:
    n = len(arcs.offsets) - 1
    room = _PASSED_AT_ONCE + int(np.diff(arcs.offsets).max(initial=0))
    return WordWork(
        live=np.empty(arcs.offsets[n], np.uint64),
        tied=np.empty(_BATCH, np.uint64),
        active=np.empty(n, np.uint64),
        sent=np.empty(n, np.uint64),
        lists=np.empty((2, n + 1), np.uint32),
        heads=np.empty(room, np.uint32),
        passed=np.empty(room, np.uint64),
    )


@inline
def _compare_digit(
    stream: Bits, arc: int, chance: Bits, digit: int, live: Bits, tied: Bits
) -> tuple[Bits, Bits]:
    """Compare one more binary digit of 64 uniform numbers with that of `chance`."""
    differs = draw(stream, arc * 32 + digit)
    is_one = np.uint64(0) - (chance >> np.uint64(_DIGITS - 1 - digit) & _ONE)
    return live | tied & differs & is_one, tied & ~differs


@shared
def _draw_live(chances: Ints, stream: Bits, live: Words, tied: Words) -> None:
    for first in range(0, len(live), _BATCH):
        check_signals_at(first + _BATCH - 1)
        batch = live[first : first + _BATCH]
        batch_chances = chances[first : first + _BATCH]
        for at in range(len(batch)):  # of fixed shape, so that it becomes vector code
            chance = np.uint64(batch_chances[at])
            won = np.uint64(0) - (chance >> np.uint64(_DIGITS))
            level = _ALL
            for digit in range(_USUAL_DIGITS):
                won, level = _compare_digit(stream, first + at, chance, digit, won, level)
            batch[at] = won
            tied[at] = level
        for at in range(len(batch)):
            if tied[at]:
                chance = np.uint64(batch_chances[at])
                won = batch[at]
                level = tied[at]
                for digit in range(_USUAL_DIGITS, _DIGITS):
                    won, level = _compare_digit(stream, first + at, chance, digit, won, level)
                    if not level:
                        break
                batch[at] = won


@inline
def _fetch_ahead(arcs: LiveArcs, work: WordWork, waiting: Ints, at: int) -> None:
    node = waiting[np.uint64(min(at + 2 * _AHEAD, len(waiting) - 1))]
    prefetch(arcs.offsets, node)
    prefetch(work.active, node)
    prefetch(work.sent, node)
    arc = arcs.offsets[waiting[np.uint64(min(at + _AHEAD, len(waiting) - 1))]]
    prefetch(arcs.heads, arc)
    prefetch(work.live, arc)
    prefetch(work.live, arc + _A_LINE)


@inline
def _pass_at_once(arcs: LiveArcs, work: WordWork, waiting: Ints) -> None:
    """Where everything is in the cache, that beats gathering."""
    for node in waiting:
        runs = work.sent[node] = work.active[node]
        for arc in range(arcs.offsets[node], arcs.offsets[node + np.uint32(1)]):
            work.active[arcs.heads[arc]] |= runs & work.live[arc]


@inline
def _gather(arcs: LiveArcs, work: WordWork, waiting: Ints, first: int) -> tuple[int, int]:
    """List what the waiting from `first` on newly pass on. Gives who is next, and the length."""
    count = np.uint64(0)
    at = first
    while at < len(waiting) and count < _PASSED_AT_ONCE:
        if len(arcs.heads) > CACHED_ARCS:
            _fetch_ahead(arcs, work, waiting, at)
        node = waiting[np.uint64(at)]
        runs = work.active[node] & ~work.sent[node]
        work.sent[node] |= runs
        for arc in range(arcs.offsets[node], arcs.offsets[node + np.uint32(1)]):
            passed = runs & work.live[arc]
            work.heads[count] = arcs.heads[arc]
            work.passed[count] = passed
            count += np.uint64(passed != 0)
        at += 1
    return at, signed(count)


@inline
def _settle(arcs: LiveArcs, work: WordWork, count: int) -> None:
    """Pass activity on until nothing changes. A node waits while `active` is ahead of `sent`."""
    active = work.active
    sent = work.sent
    waiting = work.lists[0]
    later = work.lists[1]
    n_gathered = 0
    while count:
        is_crowded = count * _CROWD > len(active)
        added = 0
        at = 0
        if is_crowded and len(arcs.heads) <= CACHED_ARCS:
            _pass_at_once(arcs, work, waiting[:count])
            at = count
        while at < count:
            n_gathered += 1
            check_signals_at(n_gathered * _PASSED_AT_ONCE - 1)
            at, n_passed = _gather(arcs, work, waiting[:count], at)
            for row, head in enumerate(work.heads[:n_passed]):
                before = active[head]
                active[head] = before | work.passed[row]
                if not is_crowded:
                    later[np.uint64(added)] = head
                    added += (active[head] != before) & (before == sent[head])
        if is_crowded:
            for other in range(len(active)):
                later[np.uint64(added)] = other
                added += active[other] != sent[other]
        waiting, later = later, waiting
        count = added


@inline
def _add_up(active: Words, sizes: Ints, hits: Ints) -> None:
    for node in range(len(active)):
        hits[node] += count_bits(active[node])
    for first in range(0, len(active), _BATCH):
        batch = active[first : first + _BATCH]
        for run in range(len(sizes)):
            size = np.uint64(0)
            for at in range(len(batch)):
                size += batch[at] >> np.uint64(run) & _ONE
            sizes[run] += signed(size)


@filling
def run_words(
    arcs: LiveArcs, start: Start, work: WordWork, key: Bits, first: int, sizes: Ints, hits: Ints
) -> None:
    """Add to `sizes` and `hits`. `first` is a multiple of 64."""
    active = work.active
    for row in range(0, len(sizes), WORD):
        _draw_live(arcs.chances, draw(key, first + row), work.live, work.tied)
        for node in range(len(active)):
            active[node] = work.sent[node] = 0
        for node in start.closed:  # as if it had passed everything on already
            active[node] = work.sent[node] = _ALL
        wanted = min(WORD, len(sizes) - row)
        for at, seed in enumerate(start.seeds):
            active[seed] = _ALL >> np.uint64(WORD - wanted)
            work.lists[0, at] = seed
        _settle(arcs, work, len(start.seeds))
        for node in start.closed:
            active[node] = 0
        _add_up(active, sizes[row : row + wanted], hits)
