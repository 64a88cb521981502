"""What happened around each adopter, beyond their own neighbours."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundswell.runtime.arrays import Bits, Floats, Ints, signed
from groundswell.runtime.draw_kernels import below, draw
from groundswell.runtime.kernel import filling
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals_at

STEPS = 4  # of a walk; all but the first count


class Surroundings(NamedTuple):
    """By event, over random walks from its node: the item's adopters met, and their values."""

    met: Floats
    sums: Floats


class Walks(NamedTuple):
    places: Ints  # by walk
    value_of: NDArray[np.float32]  # by node, and NaN unless an item is under way
    key: Bits


@filling
def look_around(
    offsets: Ints,
    heads: Ints,
    nodes: Ints,
    items: Ints,
    values: Floats,
    walks: Walks,
    found: Surroundings,
) -> None:
    """An event whose value is NaN is passed over."""
    places, value_of, key = walks
    for item in range(len(items) - 1):
        if items[item + 1] - items[item] < 2:
            continue
        for event in range(items[item], items[item + 1]):
            value_of[nodes[event]] = values[event]
        for event in range(items[item], items[item + 1]):
            check_signals_at(event)
            home = signed(nodes[event])
            if offsets[home] == offsets[home + 1]:
                continue
            stream = draw(key, event)
            met = 0
            total = 0.0
            for step in range(STEPS):
                for walk in range(len(places)):  # side by side, so that their cache misses overlap
                    place = np.uint32(places[walk] if step else home)
                    degree = offsets[place + np.uint32(1)] - offsets[place]
                    places[walk] = offsets[place] + below(stream, step * len(places) + walk, degree)
                    prefetch(heads, places[walk])
                for walk in range(len(places)):
                    places[walk] = heads[np.uint32(places[walk])]
                    prefetch(offsets, places[walk])
                for walk in range(len(places) if step else 0):
                    value = value_of[np.uint32(places[walk])]
                    counts = (places[walk] != home) & (value == value)
                    met += counts
                    total += value if counts else 0.0
            found.met[event] = met
            found.sums[event] = total
        for event in range(items[item], items[item + 1]):
            value_of[nodes[event]] = np.nan
