"""Synchronous best response among B, AB and A. A round looks only next to what just changed."""

from typing import Any, NamedTuple

import numpy as np

from groundswell.runtime.arrays import Ints, signed
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.prefetch_kernels import prefetch, prefetch_heads
from groundswell.runtime.signal_kernels import check_signals_at
from groundswell.simulation.trace import Trace

LIMB = 28  # bits; a limb times a degree fits in 64
_AB = 1
_A = 2
# A node's record is one word: its neighbours on AB, above them those on A, and on top a flag.
_COUNT_BITS = 31
_COUNT_MASK = 2**_COUNT_BITS - 1
_WAITING = 1 << 62
_AHEAD = 24  # nodes that wait, whose records are already being fetched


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
def _wake_neighbours(game: Game, moves: Any, record: Ints, waiting: Ints, count: int) -> int:
    """Update the records next to `moves`, and list each such node once, with who woke it."""
    nodes, before, after = moves
    for at in range(len(nodes)):
        check_signals_at(at)
        node = np.uint32(nodes[at])
        shift = _in_record(after[at]) - _in_record(before[at])
        prefetch_heads(game.offsets, game.heads, nodes, at, record)
        for arc in range(game.offsets[node], game.offsets[node + np.uint32(1)]):
            other = game.heads[arc]
            old = record[other]
            record[other] = (old + shift) | _WAITING
            waiting[np.uint64(count)] = signed(node) << 32 | other
            count += old < _WAITING
    return count


def respond(game: Game, states: Ints, room: int) -> Trace | None:
    """The changes, or None if they need more `room`. `states` is used up."""
    n_starters = len(game.starters)
    record = np.zeros(len(states), np.int64)
    record[game.seeds] = _WAITING  # for ever, so that they are never looked at
    log = Trace.with_room(n_starters + room + len(states))
    end = _respond(game, states, room, record, np.empty(len(states) + 1, np.int64), log)
    if end > n_starters + room:
        return None
    return Trace(*(column[n_starters:end] for column in log))


@filling
def _respond(game: Game, states: Ints, room: int, record: Ints, waiting: Ints, log: Trace) -> int:
    """The log begins with the starters. Gives its length."""
    n_starters = len(game.starters)
    stays_on_a = n_starters == len(game.seeds)  # from seeds alone, nobody ever moves back
    ab_over_b = game.margins[0]
    a_over_ab = game.margins[1]
    a_over_b = game.margins[2]
    low_ab_over_b = _lowest(ab_over_b)
    low_a_over_ab = _lowest(a_over_ab)
    low_a_over_b = _lowest(a_over_b)

    count = 0
    for at, node in enumerate(game.starters):
        log.node[at] = node
        log.before[at] = 0
        log.after[at] = states[node]
        waiting[count] = node - (1 << 32)  # woken by nobody, which is -1
        count += record[node] < _WAITING and game.degrees[node] > 0
        record[node] |= _WAITING

    head = 0
    tail = n_starters
    taken = 0
    while head < tail and taken < game.rounds and tail <= n_starters + room:
        moves = (log.node[head:tail], log.before[head:tail], log.after[head:tail])
        count = _wake_neighbours(game, moves, record, waiting, count)
        head = tail
        taken += 1
        for at, entry in enumerate(waiting[:count]):
            coming = np.uint32(waiting[np.uint64(min(at + _AHEAD, count - 1))])
            prefetch(record, coming)
            prefetch(game.degrees, coming)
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
            log.node[row] = node
            log.time[row] = taken
            log.before[row] = states[node]
            log.after[row] = best
            log.parent[row] = entry >> 32
            tail += best != states[node]
            states[node] = best
            is_settled = to_a & stays_on_a
            record[node] -= _WAITING * (not is_settled)
        count = 0
    return tail
