"""Shuffling within classes."""

from groundswell.runtime.arrays import Bits, Ints
from groundswell.runtime.draw_kernels import below, draw
from groundswell.runtime.kernel import filling


@filling
def shuffle_within(values: Ints, edges: Ints, key: Bits, index: int) -> None:
    """Put each run of values between two `edges` in random order."""
    stream = draw(key, index)
    for run in range(len(edges) - 1):
        for at in range(edges[run] + 1, edges[run + 1]):
            other = edges[run] + below(stream, at, at - edges[run] + 1)
            values[at], values[other] = values[other], values[at]
