"""Moving single nodes between communities while that raises modularity."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Flags, Floats, Ints, signed
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.prefetch_kernels import prefetch, prefetch_heads
from groundswell.runtime.signal_kernels import check_signals_at

_TRACE = 1e-300  # of pull, which marks a part as already listed
_CACHED_NODES = 200_000  # up to here, the parts stay in the processor's cache anyway
_AHEAD = 4  # nodes in the queue
_ONE = np.uint64(1)


class Level(NamedTuple):
    offsets: Ints
    heads: Ints
    weights: Floats  # empty if all are 1
    volumes: Floats
    price: float  # the resolution over the total volume


class Moves(NamedTuple):
    parts: Ints
    sums: Floats  # for each part, in one cache line: its volume, and its pull on the moving node
    near: Ints  # the parts that pull
    queue: Ints  # with one place more than there are nodes
    is_waiting: Flags


@filling
def merge_parts(level: Level, parts: Ints, members: Ints, places: Ints, merged: Level) -> int:
    """Fill in the arcs between the parts. Gives their number.

    `members` are the nodes in order of their parts. `places` starts as -1 for each part.
    """
    count = 0
    first = 0
    part = 0
    for at, node in enumerate(members):
        check_signals_at(at)
        prefetch_heads(level.offsets, level.heads, members, at, parts)
        if parts[node] != part:
            part += 1
            first = count
        for arc in range(level.offsets[node], level.offsets[node + np.uint32(1)]):
            other = np.uint32(parts[level.heads[arc]])
            is_new = places[other] < first
            place = places[other] + (count - places[other]) * is_new
            places[other] = place
            merged.weights[np.uint64(count)] = 0
            merged.weights[np.uint64(place)] += level.weights[arc] if len(level.weights) else 1.0
            merged.heads[np.uint64(place)] = other
            count += is_new
        merged.offsets[part + 1] = count
    return count


@inline
def _best_part(level: Level, moves: Moves, node: int) -> int:
    sums = moves.sums
    own = np.uint64(moves.parts[node])
    count = 0
    for arc in range(level.offsets[node], level.offsets[node + 1]):
        head = level.heads[arc]
        part = np.uint64(moves.parts[head])
        moves.near[np.uint64(count)] = part
        count += sums[part + part + _ONE] == 0
        weight = level.weights[arc] if len(level.weights) else 1.0
        sums[part + part + _ONE] += weight * (head != node) + _TRACE
    price = level.price * level.volumes[node]
    best = own
    best_gain = sums[own + own + _ONE] - price * sums[own + own] + 1e-9
    for at in range(count):
        part = np.uint64(moves.near[at])
        gain = sums[part + part + _ONE] - price * sums[part + part]
        sums[part + part + _ONE] = 0
        if gain > best_gain:
            best = part
            best_gain = gain
    return signed(best)


@filling
def move_nodes(level: Level, moves: Moves, passes: int) -> None:
    """Improve the parts in place. After a move, the neighbours left behind rejoin the queue."""
    offsets = level.offsets
    heads = level.heads
    parts, sums, _, queue, is_waiting = moves
    n = len(parts)
    head = 0
    tail = n
    for turn in range(n * passes):
        if head == tail:
            break
        check_signals_at(turn)
        node = queue[head]
        head = head + 1 if head < n else 0
        prefetch_heads(offsets, heads, queue, head, parts)
        if n > _CACHED_NODES and head + _AHEAD < n:
            prefetch(parts, queue[head + _AHEAD])
            prefetch(level.volumes, queue[head + _AHEAD])
            prefetch(level.weights, offsets[queue[head + _AHEAD]])
            for arc in range(offsets[queue[head]], offsets[queue[head] + 1]):
                prefetch(sums, 2 * parts[heads[arc]])
        is_waiting[node] = False
        own = parts[node]
        sums[2 * own] -= level.volumes[node]
        best = _best_part(level, moves, node)
        parts[node] = best
        sums[2 * best] += level.volumes[node]
        if best == own:
            continue
        for arc in range(offsets[node], offsets[node + 1]):
            other = heads[arc]
            joins = (not is_waiting[other]) & (parts[other] != best)
            is_waiting[other] |= joins
            queue[tail] = other
            tail += joins
            tail = 0 if tail > n else tail
