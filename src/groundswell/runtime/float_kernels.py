"""The logarithm and the exponential, good to 13 digits.

They are spelled out because a call to the C library could not become vector code, and might round
differently from one machine of a cluster to the next.
"""

import math

import numpy as np

from groundswell.runtime.kernel import inline

_LOG_TWO = math.log(2)
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD  # the square root of 1/2, as a float
_ONE_POWER = 1023  # the exponent's bits in the float 1
_WIDEST = 700.0  # of an exponent, so that the result is still a float


@inline
def minus_log(value: float) -> float:
    """Minus the logarithm of a positive number."""
    bits = np.float64(value).view(np.int64)
    power = (bits - _ROOT_HALF_BITS) >> 52
    fraction = np.int64(bits - (power << 52)).view(np.float64)  # between 0.707 and 1.414
    ratio = (fraction - 1) / (fraction + 1)
    x = ratio * ratio
    x2 = x * x
    series = 1 + x * (1 / 3) + x2 * (1 / 5 + x * (1 / 7))
    series += x2 * x2 * (1 / 9 + x * (1 / 11) + x2 * (1 / 13 + x * (1 / 15)))
    return float(-2 * ratio * series - power * _LOG_TWO)


@inline
def _decay_in_parts(exponent: float) -> tuple[float, float]:
    """A power of 2, and the little that it lacks of exp(-exponent)."""
    exponent = max(min(exponent, _WIDEST), -_WIDEST)
    power = np.floor(exponent * (1 / _LOG_TWO) + 0.5)
    x = power * _LOG_TWO - exponent  # between -0.35 and 0.35
    x2 = x * x
    x4 = x2 * x2
    series = 1 + x * (1 / 2) + x2 * (1 / 6 + x * (1 / 24))
    series += x4 * (1 / 120 + x * (1 / 720) + x2 * (1 / 5040 + x * (1 / 40320)))
    series += x4 * x4 * (1 / 362880 + x * (1 / 3628800) + x2 * (1 / 39916800))
    halved = np.int64((_ONE_POWER - np.int64(power)) << 52).view(np.float64)
    return float(halved), float(halved * x * series)


@inline
def decay(exponent: float) -> float:
    """exp(-exponent)."""
    halved, rest = _decay_in_parts(exponent)
    return halved + rest


@inline
def chance_within(hazard: float) -> float:
    """1 - exp(-hazard), also for a tiny one."""
    halved, rest = _decay_in_parts(hazard)
    return 1 - halved - rest
