"""Synchronous best response among B, AB and A. A round looks only next to what just changed."""

import numpy as np

from groundswell.runtime.arrays import Ints
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.lane_kernels import prefetch

LIMB = 28  # bits; a limb times a degree fits in 64
# A node's record is one word: its neighbours on AB, above them those on A, and on top a flag.
_COUNT_BITS, _WAITING = 31, 1 << 62
_COUNT_MASK = 2**_COUNT_BITS - 1
_AHEAD = 4


@inline
def _holds(margin: Ints, on_b: int, on_ab: int, on_a: int) -> bool:
    """Whether a difference of payoffs, given as limbs of any number, is at least 0."""
    total = 0
    for limb in range(len(margin)):
        total = (total >> LIMB) + margin[limb, 3]
        total += margin[limb, 0] * on_b + margin[limb, 1] * on_ab + margin[limb, 2] * on_a
    return total >= 0


@inline
def _share(state: int) -> int:
    return int(state == 1) + (int(state == 2) << _COUNT_BITS)


@kernel
def respond(
    offsets: Ints,
    heads: Ints,
    degrees: Ints,
    margins: Ints,
    states: Ints,
    starters: Ints,
    seeds: Ints,
    rounds: int,
    room: int,
) -> tuple[Ints, bool]:
    """The changes as rows of node, round, before, after and parent, and whether all had `room`.

    `margins` holds AB over B, A over AB, and A over B. `states` is used up.
    """
    n = len(states)
    record, prompt = np.zeros(n, np.int64), np.empty(n, np.int32)
    waiting, changes = np.empty(n + 1, np.uint32), np.empty((5, len(starters) + room + n), np.int32)
    nodes, when, before, after, parent = changes[0], changes[1], changes[2], changes[3], changes[4]
    record[seeds] = _WAITING  # for ever, so that they are never looked at
    count = 0
    for at, node in enumerate(starters):
        nodes[at], before[at], after[at] = node, 0, states[node]
        waiting[count], prompt[node] = node, -1
        count += record[node] < _WAITING
        record[node] |= _WAITING
    head, tail, taken = 0, len(starters), 0
    while head < tail and taken < rounds and tail <= len(starters) + room:
        for at in range(head, tail):
            node, shift = np.uint32(nodes[at]), _share(after[at]) - _share(before[at])
            prefetch(heads, offsets[nodes[min(at + _AHEAD, tail - 1)]])
            for arc in range(offsets[node], offsets[node + np.uint32(1)]):
                other = heads[arc]
                old = record[other]
                record[other], prompt[other] = (old + shift) | _WAITING, node
                waiting[np.uint64(count)] = other
                count += old < _WAITING
        head, taken = tail, taken + 1
        for node in waiting[:count]:
            record[node] -= _WAITING
            on_ab, on_a = record[node] & _COUNT_MASK, record[node] >> _COUNT_BITS
            on_b = degrees[node] - on_ab - on_a
            to_a = _holds(margins[1], on_b, on_ab, on_a) & _holds(margins[2], on_b, on_ab, on_a)
            best = max(2 * to_a, int(_holds(margins[0], on_b, on_ab, on_a)))
            last = np.uint64(tail)
            nodes[last], when[last], parent[last] = node, taken, prompt[node]
            before[last], after[last] = states[node], best
            moves = (best != states[node]) & (degrees[node] > 0)
            tail += moves
            states[node] = best if moves else states[node]
        count = 0
    return changes[:, len(starters) : tail], tail <= len(starters) + room
