"""What blocking each node would save: its descendants in the dominator tree of the live arcs."""

import numpy as np

from groundswell.runtime.arrays import Bits, Ints
from groundswell.runtime.draw_kernels import below, draw
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.lane_kernels import LANES, lowest_bit
from groundswell.simulation.cascade_kernels import LiveArcs, flip_arcs


@inline
def _explore(
    arcs: LiveArcs, stream: Bits, seeds: Ints, place: Ints, rows: Ints, links: Ints, found: Ints
) -> int:
    """Number the nodes reached, depth first, from a root 0 above the seeds. Gives their count.

    `place` is negative for a blocked node. The links into a node form a list from its `into`.
    """
    nodes, parent, into, stack, stacked_by = rows[0], rows[1], rows[2], links[2], links[3]
    count, height, n_links = 1, len(seeds), 0
    for at in range(height):
        stack[at], stacked_by[at] = seeds[at], 0
    while height:
        height -= 1
        node, source = stack[height], stacked_by[height]
        if place[node] < 0:
            continue
        if not place[node]:
            place[node], nodes[count], parent[count], into[count] = count, node, source, -1
            for word in found[: flip_arcs(arcs, stream, nodes[count : count + 1], found)]:
                while word & (2**LANES - 1):
                    stack[height], stacked_by[height] = (
                        arcs.heads[(word >> LANES) + lowest_bit(word)],
                        count,
                    )
                    height, word = height + 1, word & word - 1
            count += 1
        links[0, n_links], links[1, n_links], into[place[node]] = source, into[place[node]], n_links
        n_links += 1
    return count


@inline
def _dominate(count: int, rows: Ints, links: Ints) -> None:
    """Turn `parent` into immediate dominators, by semidominators and nearest common ancestors."""
    parent, into, semi, least, above, path = rows[1], rows[2], rows[3], rows[4], rows[5], rows[6]
    for node in range(count):
        semi[node], least[node], above[node] = node, node, parent[node]
    for node in range(count - 1, 0, -1):
        link = into[node]
        while link >= 0:
            source, link, steps = links[0, link], links[1, link], 0
            top = source
            while top > node and above[top] > node:
                path[steps], top, steps = top, above[top], steps + 1
            for step in range(steps - 1, -1, -1):
                low, high = path[step], above[path[step]]
                least[low], above[low] = min(least[low], least[high]), above[high]
            semi[node] = min(semi[node], least[source] if source > node else source)
        least[node] = semi[node]
    for node in range(1, count):
        while parent[node] > semi[node]:
            parent[node] = parent[parent[node]]


@kernel
def sum_savings(
    arcs: LiveArcs, seeds: Ints, at_random: bool, blocked: Ints, key: Bits, first: int, runs: int
) -> tuple[Ints, int]:
    """By node, how many would be cut off without it, over all runs; and the runs' total size."""
    n = len(arcs.offsets) - 1
    savings, place, total = np.zeros(n, np.int64), np.zeros(n, np.int32), 0
    rows, links = np.empty((7, n + 1), np.int32), np.empty((4, len(arcs.heads) + n + 1), np.int32)
    found, start = np.empty(n // LANES + 2, np.int64), np.empty(1, np.int32)
    place[blocked], rows[1, 0] = -1, 0
    for run in range(first, first + runs):
        start[0] = below(draw(key, 2 * run + 1), 0, n)
        count = _explore(
            arcs, draw(key, 2 * run), start if at_random else seeds, place, rows, links, found
        )
        _dominate(count, rows, links)
        nodes, dominator, size = rows[0], rows[1], rows[3]
        size[:count] = 1
        for node in range(count - 1, 0, -1):
            size[dominator[node]] += size[node]
            savings[nodes[node]] += size[node]
            place[nodes[node]] = 0
        total += count - 1
    return savings, total
