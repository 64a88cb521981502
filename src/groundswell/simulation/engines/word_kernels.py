"""Independent cascade with 64 runs in one machine word, for cascades that reach far."""

import numpy as np

from groundswell.runtime.arrays import Bits, Ints, Words
from groundswell.runtime.draw_kernels import draw
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.lane_kernels import count_bits
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.engines.cascade_kernels import LiveArcs, Start

WORD = 64
_ALL = np.uint64(2**64 - 1)
_ONE = np.uint64(1)
_DIGITS = 31  # of a chance
_USUAL_DIGITS = 12  # these settle all 64 runs of an arc, but for one arc in 64
_BATCH = 1024  # arcs whose ties stay in the nearest cache
_CROWD = 24  # with more than one node in this many waiting, a sweep beats a list


@inline
def _compare_digit(
    stream: Bits, arc: int, chance: Bits, digit: int, live: Bits, tied: Bits
) -> tuple[Bits, Bits]:
    """Compare one more binary digit of 64 uniform numbers with that of `chance`."""
    differs = draw(stream, arc * 32 + digit)
    is_one = np.uint64(0) - (chance >> np.uint64(_DIGITS - 1 - digit) & _ONE)
    return live | tied & differs & is_one, tied & ~differs


@kernel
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
def _settle(
    arcs: LiveArcs, live: Words, active: Words, sent: Words, lists: Ints, count: int
) -> None:
    """Pass activity on until nothing changes. A node waits while `active` is ahead of `sent`."""
    offsets = arcs.offsets
    heads = arcs.heads
    n = len(active)
    waiting = lists[0]
    later = lists[1]
    while count:
        crowded = count * _CROWD > n
        added = 0
        for at in range(count):
            check_signals_at(at)
            node = waiting[at]
            runs = active[node]
            sent[node] = runs
            if crowded:
                for arc in range(offsets[node], offsets[node + np.uint32(1)]):
                    active[heads[arc]] |= runs & live[arc]
                continue
            for arc in range(offsets[node], offsets[node + np.uint32(1)]):
                head = heads[arc]
                before = active[heads[arc]]
                active[head] = before | runs & live[arc]
                later[added] = head
                added += (active[head] != before) & (before == sent[head])
        if crowded:
            for other in range(n):
                later[np.uint64(added)] = other
                added += active[other] != sent[other]
        waiting, later = later, waiting
        count = added


@kernel
def run_words(arcs: LiveArcs, start: Start, key: Bits, first: int, sizes: Ints, hits: Ints) -> None:
    """Fill `sizes` and add to `hits`. `first` is a multiple of 64."""
    n = len(hits)
    live = np.empty(arcs.offsets[n], np.uint64)
    tied = np.empty(_BATCH, np.uint64)
    lists = np.empty((2, n + 1), np.uint32)
    for row in range(0, len(sizes), WORD):
        _draw_live(arcs.chances, draw(key, first + row), live, tied)
        active = np.zeros(n, np.uint64)
        sent = np.zeros(n, np.uint64)
        for node in start.closed:  # as if it had passed everything on already
            active[node] = _ALL
            sent[node] = _ALL
        wanted = min(WORD, len(sizes) - row)
        for at, seed in enumerate(start.seeds):
            active[seed] = _ALL >> np.uint64(WORD - wanted)
            lists[0, at] = seed
        _settle(arcs, live, active, sent, lists, len(start.seeds))
        for node in start.closed:
            active[node] = 0
        for node in range(n):
            hits[node] += count_bits(active[node])
        for run in range(wanted):
            size = np.uint64(0)
            for node in range(n):
                size += active[node] >> np.uint64(run) & _ONE
            sizes[row + run] = size
