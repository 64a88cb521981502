"""The nodes that cover most reverse-reachable sets."""

from typing import NamedTuple

import numpy as np

from groundswell.intervention.reach_kernels import GROUP, Sets
from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.kernel import filling, inline, kernel
from groundswell.runtime.queue_kernels import SPARE, Queue, pop, push
from groundswell.runtime.signal_kernels import check_signals

_AT_ONCE = 2048  # entries that are sifted together, which takes no branch
_TIE_BREAK = 2.0**-50  # of a rate, for each place in the ranking


class Index(NamedTuple):
    """For some nodes, the sets that hold them: `counts[node]` of `sets`, up to `ends[node]`."""

    counts: Ints
    ends: Ints
    sets: Ints


@filling
def count_members(members: Ints, counts: Ints) -> None:
    for node in members:
        counts[node] += 1


@kernel
def file_sets(sets: Sets, first: int, is_listed: Flags, index: Index) -> None:
    """Add these sets, the `first` of which has that number, to the lists of their members."""
    kept = np.empty(_AT_ONCE, np.int64)
    group = 0
    for start in range(0, len(sets.nodes), _AT_ONCE):
        count = 0
        for at in range(start, min(start + _AT_ONCE, len(sets.nodes))):
            kept[np.uint64(count)] = at
            count += is_listed[sets.nodes[np.uint64(at)]]
        for at in kept[:count]:
            while at >= sets.ends[np.uint64(group)]:
                group += 1
            node = sets.nodes[np.uint64(at)]
            set_number = first + group * GROUP + sets.lanes[np.uint64(at)]
            index.sets[np.uint64(index.ends[node])] = set_number
            index.ends[node] += 1


@inline
def _gain(index: Index, node: int, is_open: Flags) -> int:
    gain = 0
    for at in range(index.ends[node] - index.counts[node], index.ends[node]):
        gain += is_open[index.sets[np.uint64(at)]]
    return gain


@inline
def _take(index: Index, node: int, is_open: Flags) -> None:
    for at in range(index.ends[node] - index.counts[node], index.ends[node]):
        is_open[index.sets[np.uint64(at)]] = False


@filling
def measure_gains(index: Index, nodes: Ints, is_open: Flags, in_turn: bool, gains: Ints) -> None:
    """The open sets that each node covers: `in_turn`, closing them, or else each by itself."""
    for at in range(len(nodes)):
        gains[at] = _gain(index, nodes[at], is_open)
        if in_turn:
            _take(index, nodes[at], is_open)


class Offers(NamedTuple):
    """Nodes, and what is asked for each."""

    nodes: Ints  # by their count of sets per price, highest first
    prices: Floats  # what gains are divided by
    costs: Floats  # what is paid


@inline
def _urgency(offers: Offers, place: int, gain: int) -> float:
    """Lower for a better offer, as the queue wants it, and 0 for one that covers nothing."""
    return float(-gain / offers.prices[place] * (1 - place * _TIE_BREAK))


@inline
def _bound(index: Index, offers: Offers, place: int) -> float:
    """No offer from this place on is more urgent."""
    if place == len(offers.nodes):
        return 0.0
    return _urgency(offers, place, index.counts[offers.nodes[place]])


@inline
def _first_of(queue: Queue, length: int) -> float:
    return float(queue.times[0]) if length else 0.0


@kernel
def cover(index: Index, offers: Offers, money: float, is_open: Flags, chosen: Ints) -> int:
    """Buy the node that covers most open sets per price, while one covers any. Gives their number.

    Gains only fall, so only a node that might be the best is measured again.
    """
    room = len(offers.nodes) + SPARE
    queue = Queue(np.empty(room), np.empty(room, np.int32))
    length = 0
    count = 0
    unmeasured = 0
    while count < len(chosen):
        bound = _bound(index, offers, unmeasured)
        if _first_of(queue, length) < bound:
            _, place = pop(queue, length)
            length -= 1
        elif bound:
            place = unmeasured
            unmeasured += 1
        else:
            break
        if offers.costs[place] > money:
            continue
        node = offers.nodes[place]
        urgency = _urgency(offers, place, _gain(index, node, is_open))
        if not urgency:
            continue
        if urgency <= min(_bound(index, offers, unmeasured), _first_of(queue, length)):
            check_signals()
            _take(index, node, is_open)
            money -= offers.costs[place]
            chosen[count] = node
            count += 1
        else:
            length = push(queue, length, urgency, place)
    return count
