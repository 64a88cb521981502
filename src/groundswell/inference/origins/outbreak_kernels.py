"""Outbreaks of a given size, and the view of a network from its cases."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints
from groundswell.runtime.draw_kernels import draw, exponential, uniform
from groundswell.runtime.kernel import kernel
from groundswell.runtime.queue_kernels import SPARE, Queue, pop, push


class Rows(NamedTuple):
    offsets: Ints
    heads: Ints


class Law(NamedTuple):
    """A contact succeeds with `chance`, after 1 - `noise` plus an exponential wait of that mean."""

    chance: float
    noise: float


@kernel
def spread(arcs: Rows, source: int, size: int, law: Law, key: Bits) -> tuple[Ints, Floats]:
    """The first `size` cases and their times, or fewer if it dies out."""
    soonest = np.zeros(len(arcs.offsets) - 1)  # 0 if no contact is on its way
    cases = np.empty(size, np.int32)
    times = np.empty(size)
    room = len(arcs.heads) + 1 + SPARE  # pages that are never touched cost nothing
    queue = Queue(np.empty(room), np.empty(room, np.int32))
    soonest[source] = 1.0
    length = push(queue, 0, 1.0, source)
    count = 0
    while length and count < size:
        time, node = pop(queue, length)
        length -= 1
        if time > soonest[node]:
            continue
        cases[count] = node
        times[count] = time
        count += 1
        for arc in range(arcs.offsets[node], arcs.offsets[node + 1]):
            stream = draw(key, arc)
            if uniform(stream, 0) < law.chance:
                other = arcs.heads[arc]
                arrival = time + 1 - law.noise + law.noise * exponential(stream, 1)
                if not soonest[other] or arrival < soonest[other]:
                    soonest[other] = arrival
                    length = push(queue, length, arrival, other)
    return cases[:count], times[:count]


@kernel
def bystanders(arcs_in: Rows, cases: Ints) -> tuple[Ints, Ints]:
    """Those who are no known case but could have infected one, and how many each could."""
    counts = np.zeros(len(arcs_in.offsets) - 1, np.int32)
    counts[cases] = -1
    found = np.empty(len(counts), np.int32)
    n_found = 0
    for case in cases:
        for other in arcs_in.heads[arcs_in.offsets[case] : arcs_in.offsets[case + 1]]:
            if counts[other] >= 0:
                found[n_found] = other
                n_found += not counts[other]
                counts[other] += 1
    return found[:n_found].copy(), counts[found[:n_found]]


@kernel
def among(arcs: Rows, nodes: Ints) -> Rows:
    """The arcs between `nodes`, which are numbered by their place in that list."""
    places = np.zeros(len(arcs.offsets) - 1, np.int32)
    places[nodes] = np.arange(1, len(nodes) + 1)
    offsets = np.zeros(len(nodes) + 1, np.int32)
    heads = np.empty((arcs.offsets[nodes + 1] - arcs.offsets[nodes]).sum() + 1, np.int32)
    count = 0
    for place, node in enumerate(nodes):
        for other in arcs.heads[arcs.offsets[node] : arcs.offsets[node + 1]]:
            heads[count] = places[other] - 1
            count += places[other] > 0
        offsets[place + 1] = count
    return Rows(offsets, heads[:count])


@kernel
def neighbour_sums(arcs: Rows, values: Floats) -> Floats:
    sums = np.zeros(len(values))
    for node in range(len(values)):
        for other in arcs.heads[arcs.offsets[node] : arcs.offsets[node + 1]]:
            sums[node] += values[other]
    return sums


@kernel
def distances_to(arcs_in: Rows, targets: Ints) -> Ints:
    """By target and node: the steps from the node to the target, or -1. At most 64 targets."""
    n = len(arcs_in.offsets) - 1
    steps = np.full((len(targets), n), -1, np.int32)
    reached = np.zeros(n, np.uint64)  # a bit for each target
    arriving = np.zeros(n, np.uint64)
    for lane, target in enumerate(targets):
        arriving[target] |= np.uint64(1) << np.uint64(lane)
    for step in range(n):
        fresh = arriving & ~reached
        if not fresh.any():
            break
        reached |= fresh
        for node in np.flatnonzero(fresh):
            for lane in range(len(targets)):
                if fresh[node] >> np.uint64(lane) & np.uint64(1):
                    steps[lane, node] = step
            for other in arcs_in.heads[arcs_in.offsets[node] : arcs_in.offsets[node + 1]]:
                arriving[other] |= fresh[node]
    return steps


@kernel
def cluster_sizes(arcs: Rows, count: int) -> Ints:
    """Of the connected parts among the first `count` nodes, by the first node of each, or 0."""
    leader = np.arange(count)
    for node in range(count):
        for other in arcs.heads[arcs.offsets[node] : arcs.offsets[node + 1]]:
            if other < count:
                one = _top(leader, node)
                two = _top(leader, other)
                leader[max(one, two)] = min(one, two)
    sizes = np.zeros(count, np.int64)
    for node in range(count):
        sizes[_top(leader, node)] += 1
    return sizes


@kernel
def _top(leader: Ints, node: int) -> int:
    while leader[node] != node:
        leader[node] = leader[leader[node]]
        node = leader[node]
    return node
