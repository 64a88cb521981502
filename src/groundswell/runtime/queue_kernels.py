"""A queue of nodes by time, earliest first: a heap with four children to a parent.

Four children share a cache line, and the earliest of them is found without a branch. Where a rough
order will do, the same arrays serve as a pile.
"""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Floats, Ints, signed
from groundswell.runtime.draw_kernels import below
from groundswell.runtime.kernel import inline

SPARE = 4  # places that a queue needs beyond its longest length
# The earliest of some sampled times ends a wave, so more samples make a smaller one.
_FEWEST_SAMPLES = 4
_MOST_SAMPLES = 256
_SAMPLES_AN_ENTRY = 8  # for each entry that the average source has on the pile


class Queue(NamedTuple):
    """The caller keeps its length, which so stays in a register."""

    times: Floats
    nodes: Ints


@inline
def _rise(queue: Queue, hole: int, time: float, node: int) -> None:
    while hole:
        above = np.uint64((hole - 1) >> 2)
        if queue.times[above] <= time:
            break
        queue.times[np.uint64(hole)] = queue.times[above]
        queue.nodes[np.uint64(hole)] = queue.nodes[above]
        hole = signed(above)
    queue.times[np.uint64(hole)] = time
    queue.nodes[np.uint64(hole)] = node


@inline
def push(queue: Queue, length: int, time: float, node: int) -> int:
    """Gives the new length."""
    _rise(queue, length, time, node)
    return length + 1


@inline
def pile_up(pile: Queue, height: int, time: float, node: int) -> int:
    """Add to a queue that is kept in no order. Gives its new height."""
    pile.times[np.uint64(height)] = time
    pile.nodes[np.uint64(height)] = node
    return height + 1


@inline
def split_pile(pile: Queue, height: int, n_sources: int, wave: Queue) -> int:
    """Move the earliest to `wave`, which needs room for all. Gives their number.

    That is about a fifth, or fewer where the `n_sources` so far have each piled up many: a wave
    that is large beside them would be overtaken by its own offers.
    """
    wanted = _SAMPLES_AN_ENTRY * height // (n_sources + 1)
    sampled = min(max(wanted, _FEWEST_SAMPLES), _MOST_SAMPLES)
    horizon = np.inf
    for tried in range(sampled):
        horizon = min(horizon, pile.times[below(height + (n_sources << 32), tried, height)])
    count = 0
    for at in range(height):
        time = pile.times[at]
        node = pile.nodes[at]
        pile_up(pile, at - count, time, node)
        pile_up(wave, count, time, node)
        count += time <= horizon
    return count


@inline
def _earlier(times: Floats, one: int, other: int) -> int:
    is_earlier: bool = times[np.uint64(other)] < times[np.uint64(one)]
    return one + (other - one) * is_earlier


@inline
def pop(queue: Queue, length: int) -> tuple[float, int]:
    """The earliest time and its node. The queue is then one shorter."""
    times = queue.times
    earliest = (times[0], signed(queue.nodes[0]))
    last = length - 1
    last_time = times[np.uint64(last)]
    last_node = queue.nodes[np.uint64(last)]
    for beyond in range(last, last + SPARE):  # so that every parent has four children
        times[np.uint64(beyond)] = np.inf
    # The hole sinks to the bottom, and the last entry rises from there: it seldom gets far.
    hole = 0
    child = 1
    while child < last:
        left = _earlier(times, child, child + 1)
        right = _earlier(times, child + 2, child + 3)
        child = _earlier(times, left, right)
        times[np.uint64(hole)] = times[np.uint64(child)]
        queue.nodes[np.uint64(hole)] = queue.nodes[np.uint64(child)]
        hole = child
        child = 4 * hole + 1
    _rise(queue, hole, last_time, last_node)
    return earliest
