"""Growing superstar trees, directly and as a branching process."""

import numpy as np

from groundswell.runtime.arrays import Bits, Flags, Floats, Ints
from groundswell.runtime.draw_kernels import below, exponential, uniform
from groundswell.runtime.kernel import kernel
from groundswell.runtime.prefetch_kernels import prefetch

_AHEAD = 24  # nodes whose parents are already being fetched
_BATCH = 256  # newcomers whose choices are drawn together


@kernel
def grow(n: int, p: float, top_degree: int, key: Bits) -> Ints:
    """Each node's parent. With a `top_degree` above 0, the superstar gets exactly that degree."""
    parents = np.zeros(n, np.int32)
    # A non-superstar stands here once for each of its edges. The first place holds the superstar.
    ends = np.empty(2 * n, np.int32)
    chosen = np.empty(_BATCH, np.int64)
    ends[0] = 0
    ends[1] = 1
    filled = 2
    wanted = top_degree - 1
    for first in range(2, n, _BATCH):
        # The places to look at depend on no earlier look, so they are all fetched at once.
        size = filled
        for node in range(first, min(first + _BATCH, n)):
            drawn = uniform(key, 2 * node)
            joins = drawn * (n - node) < wanted if top_degree else drawn < p
            chosen[node - first] = (1 + below(key, 2 * node + 1, size - 1)) * (not joins)
            prefetch(ends, chosen[node - first])
            wanted -= joins
            size += 2 - joins
        for node in range(first, min(first + _BATCH, n)):
            parents[node] = ends[np.uint64(chosen[node - first])]
            ends[filled] = node
            ends[filled + 1] = parents[node]
            filled += 1 + (chosen[node - first] > 0)
    return parents


@kernel
def count_degrees(parents: Ints) -> Ints:
    degrees = np.ones(len(parents), np.int32)
    degrees[0] = -1
    for node in range(len(parents)):
        prefetch(degrees, parents[min(node + _AHEAD, len(parents) - 1)])
        degrees[np.uint32(parents[node])] += 1
    return degrees


@kernel
def _draw_retweets(joins: Flags, links: Ints, key: Bits) -> Ints:
    """Node 1, and then for each newcomer the non-superstars that it retweets, and itself.

    So an account stands here once, and once more for each time that it was retweeted.
    """
    total = 1
    for node in range(2, len(links)):
        total += links[node] - joins[node] + 1
    ends = np.zeros(total, np.int32)
    ends[0] = 1
    at = 0
    for node in range(2, len(links)):
        at += links[node] - joins[node] + 1
        ends[at] = node
    chosen = np.empty(_BATCH, np.uint64)
    for first in range(1, total, _BATCH):
        for at in range(_BATCH):
            chosen[at] = below(key, first + at, first + at)
        for at in range(_BATCH):
            prefetch(ends, chosen[at])
        for at in range(min(_BATCH, total - first)):
            copied = ends[chosen[at]]
            own = ends[np.uint64(first + at)]
            ends[np.uint64(first + at)] = own + copied * (own == 0)
    return ends


@kernel
def grow_degrees(joins: Flags, links: Ints, key: Bits) -> Ints:
    """Of a graph in which each node from 2 on retweets so often. A pair counts once."""
    n = len(links)
    ends = _draw_retweets(joins, links, key)
    degrees = np.zeros(n, np.int32)
    # By node: its degree and its latest retweeter, which are fetched together.
    records = np.zeros((n, 2), np.int32)
    flat = records.reshape(2 * n)
    at = 1
    for node in range(2, n):
        own = np.int32(joins[node])
        degrees[0] += own
        for _ in range(links[node] - joins[node]):
            prefetch(flat, 2 * np.int64(ends[min(at + _AHEAD, len(ends) - 1)]))
            other = np.uint32(ends[at])
            at += 1
            is_new = records[other, 1] != node
            records[other, 1] = node
            records[other, 0] += is_new
            own += is_new
        degrees[node] = own
        at += 1
    for node in range(n):
        degrees[node] += records[node, 0] + (node < 2)
    return degrees


@kernel
def tree_arcs(parents: Ints) -> tuple[Ints, Ints]:
    """Offsets and heads. A parent is older than its children, so the rows come out in order."""
    n = len(parents)
    degrees = count_degrees(parents)
    offsets = np.empty(n + 1, np.int32)
    heads = np.empty(2 * n - 2, np.int32)
    offsets[0] = 0
    for node in range(n):
        offsets[node + 1] = offsets[node] + degrees[node]
        heads[np.uint32(offsets[node])] = parents[node]
        degrees[node] = offsets[node] + (node > 0)  # from here on: where its next child goes
    for node in range(1, n):
        prefetch(degrees, parents[min(node + 2 * _AHEAD, n - 1)])
        prefetch(heads, degrees[np.uint32(parents[min(node + _AHEAD, n - 1)])])
        parent = np.uint32(parents[node])
        heads[np.uint32(degrees[parent])] = node
        degrees[parent] += 1
    return offsets, heads


@kernel
def branch(most: int, until: float, p: float, key: Bits) -> tuple[Floats, Flags, Ints]:
    """Birth times, colours (true for red) and parents. The first individual is red."""
    born = np.zeros(most)
    red = np.ones(most, np.bool_)
    parents = np.full(most, -1, np.int32)
    # An individual stands here once for each unit of its birth rate.
    clocks = np.zeros(2 * most, np.int32)
    rate = 1
    size = 1
    while size < most:
        born[size] = born[size - 1] + exponential(key, 3 * size) / rate
        if born[size] > until:
            break
        parents[size] = clocks[below(key, 3 * size + 1, rate)]
        red[size] = uniform(key, 3 * size + 2) < p
        clocks[rate] = size
        clocks[rate + 1] = parents[size]
        rate += 2 - red[size]
        size += 1
    return born[:size], red[:size], parents[:size]
