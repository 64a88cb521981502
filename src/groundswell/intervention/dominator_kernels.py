"""What blocking each node would save: its descendants in the dominator tree of the live arcs."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Ints
from groundswell.runtime.draw_kernels import below, draw
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.lane_kernels import LANES, lowest_bit
from groundswell.simulation.engines.cascade_kernels import MASK, LiveArcs, flip_arcs


class Scene(NamedTuple):
    seeds: Ints
    at_random: bool  # each run starts at one random node instead
    worth: Ints  # by node, or empty if each is worth 1


class _Search(NamedTuple):
    """The nodes reached, numbered depth first from a root 0 above the seeds."""

    number: Ints  # by node; 0 if not reached, and negative if blocked
    node: Ints  # by number, as are the next two
    parent: Ints
    first_link: Ints  # of the list of live arcs into it
    link_source: Ints  # by link
    next_link: Ints
    stack: Ints
    stacked_by: Ints
    found: Ints


class _Paths(NamedTuple):
    """By number: what the search for semidominators keeps."""

    semi: Ints
    least: Ints
    above: Ints
    path: Ints


@inline
def _explore(arcs: LiveArcs, stream: Bits, seeds: Ints, search: _Search) -> int:
    """Gives the count of numbers, the root's included."""
    for at, seed in enumerate(seeds):
        search.stack[at] = seed
        search.stacked_by[at] = 0
    height = len(seeds)
    count = 1
    n_links = 0
    while height:
        height -= 1
        node = search.stack[height]
        source = search.stacked_by[height]
        if search.number[node] < 0:
            continue
        if not search.number[node]:
            search.number[node] = count
            search.node[count] = node
            search.parent[count] = source
            search.first_link[count] = -1
            n_words = flip_arcs(arcs, stream, search.node[count : count + 1], search.found)
            for word in search.found[:n_words]:
                while word & MASK:
                    search.stack[height] = arcs.heads[(word >> LANES) + lowest_bit(word)]
                    search.stacked_by[height] = count
                    height += 1
                    word &= word - 1
            count += 1
        search.link_source[n_links] = source
        search.next_link[n_links] = search.first_link[search.number[node]]
        search.first_link[search.number[node]] = n_links
        n_links += 1
    return count


@inline
def _compress(paths: _Paths, source: int, number: int) -> None:
    """Shorten the path up from `source`, as far as it lies beyond `number`."""
    steps = 0
    top = source
    while top > number and paths.above[top] > number:
        paths.path[steps] = top
        top = paths.above[top]
        steps += 1
    for step in range(steps - 1, -1, -1):
        low = paths.path[step]
        high = paths.above[low]
        paths.least[low] = min(paths.least[low], paths.least[high])
        paths.above[low] = paths.above[high]


@inline
def _dominate(count: int, search: _Search, paths: _Paths) -> None:
    """Turn `parent` into immediate dominators, by semidominators and nearest common ancestors."""
    parent = search.parent
    for number in range(count):
        paths.semi[number] = number
        paths.least[number] = number
        paths.above[number] = parent[number]
    for number in range(count - 1, 0, -1):
        link = search.first_link[number]
        while link >= 0:
            source = search.link_source[link]
            link = search.next_link[link]
            _compress(paths, source, number)
            candidate = paths.least[source] if source > number else source
            paths.semi[number] = min(paths.semi[number], candidate)
        paths.least[number] = paths.semi[number]
    for number in range(1, count):
        while parent[number] > paths.semi[number]:
            parent[number] = parent[parent[number]]


@kernel
def sum_savings(
    arcs: LiveArcs, scene: Scene, blocked: Ints, key: Bits, first: int, runs: int
) -> tuple[Ints, int]:
    """By node, the worth that is cut off without it, over all runs; and the runs' total size."""
    seeds, at_random, worth = scene
    n = len(arcs.offsets) - 1
    most_links = len(arcs.heads) + n + 1
    search = _Search(
        number=np.zeros(n, np.int32),
        node=np.empty(n + 1, np.int32),
        parent=np.empty(n + 1, np.int32),
        first_link=np.empty(n + 1, np.int32),
        link_source=np.empty(most_links, np.int32),
        next_link=np.empty(most_links, np.int32),
        stack=np.empty(most_links, np.int32),
        stacked_by=np.empty(most_links, np.int32),
        found=np.empty(n // LANES + 2, np.int64),
    )
    search.number[blocked] = -1
    search.parent[0] = 0
    paths = _Paths(
        semi=np.empty(n + 1, np.int32),
        least=np.empty(n + 1, np.int32),
        above=np.empty(n + 1, np.int32),
        path=np.empty(n + 1, np.int32),
    )
    dominated = np.empty(n + 1, np.int64)
    random_seed = np.empty(1, np.int32)
    savings = np.zeros(n, np.int64)
    total = 0
    for run in range(first, first + runs):
        random_seed[0] = below(draw(key, 2 * run + 1), 0, n)
        count = _explore(arcs, draw(key, 2 * run), random_seed if at_random else seeds, search)
        _dominate(count, search, paths)
        for number in range(1, count):
            dominated[number] = worth[search.node[number]] if len(worth) else 1
        for number in range(count - 1, 0, -1):
            dominated[search.parent[number]] += dominated[number]
            savings[search.node[number]] += dominated[number]
            search.number[search.node[number]] = 0
        total += count - 1
    return savings, total
