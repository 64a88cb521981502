"""Where the runs of a kernel start, and the seeds that each draws."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints
from groundswell.runtime.draw_kernels import below, draw
from groundswell.runtime.kernel import inline, kernel

_SEEDS = -1  # the counter of their stream within a run


class Start(NamedTuple):
    nodes: Ints  # all that can act, or are not in the first state
    states: Ints
    since: Floats  # not after 0, which is the start
    infectors: Ints
    active_so_far: Ints
    counts: Ints  # by state
    n_drawn: int  # seeds
    seed_state: int
    n_places: int
    until: float
    grid: Floats  # the times at which states are counted


@inline
def _node_at(places: Ints, place: int) -> int:
    """Or -1, if it was removed."""
    if not len(places):
        return place
    low = 0
    high = len(places) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if places[middle] < place else (low, middle)
    return low if places[low] == place else -1


@inline
def draw_seeds(places: Ints, n_places: int, run: Bits, states: Ints, seeds: Ints) -> None:
    """Fill `seeds` with different nodes whose state is 0, of which there must be enough."""
    stream = draw(run, _SEEDS)
    tries = 0
    count = 0
    while count < len(seeds):
        node = _node_at(places, below(stream, tries, n_places))
        tries += 1
        if node >= 0 and not states[node]:
            states[node] = 1
            seeds[count] = node
            count += 1
    for node in seeds:
        states[node] = 0


@kernel
def seeds_of_run(places: Ints, n_places: int, key: Bits, run: int, states: Ints, n: int) -> Ints:
    seeds = np.empty(n, np.int32)
    draw_seeds(places, n_places, draw(key, run), states, seeds)
    return seeds
