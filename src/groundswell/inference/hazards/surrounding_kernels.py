"""What happened around each adopter, beyond their own neighbours."""

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints, signed
from groundswell.runtime.draw_kernels import below, draw
from groundswell.runtime.kernel import kernel

STEPS = 4  # of a walk; all but the first count


@kernel
def look_around(
    offsets: Ints, heads: Ints, nodes: Ints, items: Ints, values: Floats, walks: int, key: Bits
) -> tuple[Floats, Floats]:
    """For each event, over random walks from its node: the item's adopters met, and their values.

    An event whose value is NaN is passed over.
    """
    met = np.zeros(len(nodes))
    sums = np.zeros(len(nodes))
    value_of = np.full(len(offsets) - 1, np.nan, np.float32)
    places = np.empty(walks, np.int64)
    for item in range(len(items) - 1):
        own = range(items[item], items[item + 1])
        for event in own:
            value_of[nodes[event]] = values[event]
        for event in own if len(own) > 1 else range(0):
            home = signed(nodes[event])
            if offsets[home] == offsets[home + 1]:
                continue
            stream = draw(key, event)
            places[:] = home
            for step in range(STEPS):
                for walk in range(walks):  # side by side, so that their cache misses overlap
                    first = offsets[places[walk]]
                    degree = offsets[places[walk] + 1] - first
                    places[walk] = heads[first + below(stream, step * walks + walk, degree)]
                for place in places if step else places[:0]:
                    counts = (place != home) & (value_of[place] == value_of[place])
                    met[event] += counts
                    sums[event] += value_of[place] if counts else 0.0
        for event in own:
            value_of[nodes[event]] = np.nan
    return met, sums
