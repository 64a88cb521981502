"""Synchronous best response among B, AB and A. A round looks only next to what just changed."""

from typing import Any, NamedTuple

import numpy as np

from groundswell.runtime.arrays import Ints, signed
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals_at

LIMB = 28  # bits; a limb times a degree fits in 64
_AB = 1
_A = 2
# A node's record is one word: its neighbours on AB, above them those on A, and on top a flag.
_COUNT_BITS = 31
_COUNT_MASK = 2**_COUNT_BITS - 1
_WAITING = 1 << 62
_NODE, _ROUND, _BEFORE, _AFTER, _PARENT = range(5)  # the columns of a change
_AHEAD = 4  # movers whose arcs are already being fetched


class Game(NamedTuple):
    offsets: Ints
    heads: Ints
    degrees: Ints
    margins: Ints  # AB over B, A over AB, and A over B; each by limb and term
    starters: Ints  # those who are not on B
    seeds: Ints  # those of them who are held on A
    rounds: int


@inline
def _holds(lowest: Any, margin: Ints, on_b: int, on_ab: int, on_a: int) -> bool:
    """Whether a difference of payoffs is at least 0. Its `lowest` limb is usually all of it."""
    total = lowest[0] * on_b + lowest[1] * on_ab + lowest[2] * on_a + lowest[3]
    for limb in range(1, len(margin)):
        total = (total >> LIMB) + margin[limb, 3]
        total += margin[limb, 0] * on_b + margin[limb, 1] * on_ab + margin[limb, 2] * on_a
    return bool(total >= 0)


@inline
def _lowest(margin: Ints) -> Any:
    """As a tuple, which stays in registers."""
    return margin[0, 0], margin[0, 1], margin[0, 2], margin[0, 3]


@inline
def _in_record(state: int) -> int:
    """What a neighbour in this state adds to a record."""
    return int(state == _AB) + (int(state == _A) << _COUNT_BITS)


@inline
def _wake_neighbours(game: Game, moves: Ints, record: Ints, waiting: Ints, count: int) -> int:
    """Update the records next to `moves`, and list each such node once, with who woke it."""
    for at in range(len(moves)):
        check_signals_at(at)
        node = np.uint32(moves[at, _NODE])
        shift = _in_record(moves[at, _AFTER]) - _in_record(moves[at, _BEFORE])
        prefetch(game.heads, game.offsets[moves[min(at + _AHEAD, len(moves) - 1), _NODE]])
        for arc in range(game.offsets[node], game.offsets[node + np.uint32(1)]):
            other = game.heads[arc]
            old = record[other]
            record[other] = (old + shift) | _WAITING
            waiting[np.uint64(count)] = signed(node) << 32 | other
            count += old < _WAITING
    return count


@kernel
def respond(game: Game, states: Ints, room: int) -> tuple[Ints, bool]:
    """The changes as rows of node, round, before, after and parent, and whether all had `room`.

    `states` is used up.
    """
    n = len(states)
    n_starters = len(game.starters)
    stays_on_a = n_starters == len(game.seeds)  # from seeds alone, nobody ever moves back
    record = np.zeros(n, np.int64)
    record[game.seeds] = _WAITING  # for ever, so that they are never looked at
    waiting = np.empty(n + 1, np.int64)
    changes = np.empty((n_starters + room + n, 5), np.int32)
    ab_over_b = game.margins[0]
    a_over_ab = game.margins[1]
    a_over_b = game.margins[2]
    low_ab_over_b = _lowest(ab_over_b)
    low_a_over_ab = _lowest(a_over_ab)
    low_a_over_b = _lowest(a_over_b)

    count = 0
    for at, node in enumerate(game.starters):
        changes[at, _NODE] = node
        changes[at, _BEFORE] = 0
        changes[at, _AFTER] = states[node]
        waiting[count] = node - (1 << 32)  # woken by nobody, which is -1
        count += record[node] < _WAITING and game.degrees[node] > 0
        record[node] |= _WAITING

    head = 0
    tail = n_starters
    taken = 0
    while head < tail and taken < game.rounds and tail <= n_starters + room:
        count = _wake_neighbours(game, changes[head:tail], record, waiting, count)
        head = tail
        taken += 1
        for entry in waiting[:count]:
            node = np.uint32(entry)
            on_ab = record[node] & _COUNT_MASK
            on_a = record[node] >> _COUNT_BITS & _COUNT_MASK
            on_b = game.degrees[node] - on_ab - on_a
            to_ab = _holds(low_ab_over_b, ab_over_b, on_b, on_ab, on_a)
            to_a = _holds(low_a_over_ab, a_over_ab, on_b, on_ab, on_a)
            to_a &= _holds(low_a_over_b, a_over_b, on_b, on_ab, on_a)
            best = max(_A * to_a, _AB * to_ab)
            # The row is written in any case, and kept only if the node moves.
            row = np.uint64(tail)
            changes[row, _NODE] = node
            changes[row, _ROUND] = taken
            changes[row, _BEFORE] = states[node]
            changes[row, _AFTER] = best
            changes[row, _PARENT] = entry >> 32
            tail += best != states[node]
            states[node] = best
            is_settled = to_a & stays_on_a
            record[node] -= _WAITING * (not is_settled)
        count = 0
    return changes[n_starters:tail].T, tail <= n_starters + room
