"""Counter-based random numbers for kernels (SplitMix64).

A draw is a pure function of a key and a counter. So run r is the same run whichever thread or
machine computes it, and a kernel can look up one node's draw without making all the others.
"""

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints, signed
from groundswell.runtime.float_kernels import minus_log
from groundswell.runtime.kernel import inline

GAMMA = 0x9E3779B97F4A7C15
FIRST_SHIFT = 30
FIRST_MULTIPLIER = 0xBF58476D1CE4E5B9
SECOND_SHIFT = 27
SECOND_MULTIPLIER = 0x94D049BB133111EB
LAST_SHIFT = 31


@inline
def draw(key: Bits, counter: Bits) -> Bits:
    """64 random bits. They also serve as the key of a new, independent stream."""
    bits = np.uint64(key) + np.uint64(counter) * np.uint64(GAMMA)
    bits = (bits ^ (bits >> np.uint64(FIRST_SHIFT))) * np.uint64(FIRST_MULTIPLIER)
    bits = (bits ^ (bits >> np.uint64(SECOND_SHIFT))) * np.uint64(SECOND_MULTIPLIER)
    return bits ^ (bits >> np.uint64(LAST_SHIFT))


@inline
def place_of(places: Ints, index: int) -> int:
    """The counter of a node's or an arc's draws: its index, unless `places` says otherwise."""
    return signed(places[np.uint64(index)]) if len(places) else signed(index)


@inline
def pick(weights: Floats, drawn: float) -> int:
    """The position in whose part of the weights' running sum `drawn` falls."""
    chosen = 0
    for position in range(len(weights)):
        is_reached = (drawn >= 0) & (weights[position] > 0)
        chosen = position if is_reached else chosen
        drawn -= weights[position]
    return chosen


@inline
def first_above(running: Floats, low: int, high: int, drawn: float) -> int:
    """The first position from `low` on whose running sum is above `drawn`, or else `high`."""
    while low < high:
        middle = (low + high) >> 1
        is_above = running[middle] > drawn
        high = middle if is_above else high
        low = low if is_above else middle + 1
    return low


@inline
def uniform(key: Bits, counter: Bits) -> float:
    """Uniform, strictly between 0 and 1."""
    return float((np.int64(draw(key, counter) >> np.uint64(12)) + 0.5) * 2.0**-52)


@inline
def below(key: Bits, counter: Bits, bound: int) -> int:
    """A whole number from 0 to `bound` - 1."""
    return int(uniform(key, counter) * bound)


@inline
def exponential(key: Bits, counter: Bits) -> float:
    """A waiting time with mean 1."""
    return minus_log(uniform(key, counter))
