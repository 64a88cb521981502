"""Counter-based random numbers for kernels (SplitMix64).

A draw is a pure function of a key and a counter. So run r is the same run whichever thread or
machine computes it, and a kernel can look up one node's draw without making all the others.
"""

import math

import numpy as np

from groundswell.runtime.arrays import Bits
from groundswell.runtime.kernel import inline

GAMMA = 0x9E3779B97F4A7C15
SCRAMBLE = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))  # shift, then multiplier
LAST_SHIFT = 31


@inline
def draw(key: Bits, counter: Bits) -> Bits:
    """64 random bits. They also serve as the key of a new, independent stream."""
    bits = np.uint64(key) + np.uint64(counter) * np.uint64(GAMMA)
    bits = (bits ^ (bits >> np.uint64(SCRAMBLE[0][0]))) * np.uint64(SCRAMBLE[0][1])
    bits = (bits ^ (bits >> np.uint64(SCRAMBLE[1][0]))) * np.uint64(SCRAMBLE[1][1])
    return bits ^ (bits >> np.uint64(LAST_SHIFT))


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
    return -math.log(uniform(key, counter))
