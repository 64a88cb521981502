"""How strongly one exposure acts at each age: for ever, fading, or after a delay.

A course that ends is Weibull's density times its mean, so that shape 1 starts at 1 and fades.
"""

import math
from typing import NamedTuple

import numpy as np

from groundswell.runtime.float_kernels import decay, minus_log
from groundswell.runtime.kernel import inline

_NEGLIGIBLE = 30.0  # in the exponent: what is left beyond this is below the rounding of sums


class Course(NamedTuple):
    mean: float  # infinite if it lasts
    shape: float
    scale: float
    oldest: float  # the age from which nothing is left


def course_of(mean: float | None, shape: float = 1.0) -> Course:
    if mean is None:
        return Course(math.inf, 1.0, math.inf, math.inf)
    scale = mean / math.gamma(1 + 1 / shape)
    return Course(float(mean), float(shape), scale, scale * _NEGLIGIBLE ** (1 / shape))


@inline
def _exponent(course: Course, age: float) -> float:
    scaled = age / course.scale
    return scaled if course.shape == 1 else decay(course.shape * minus_log(scaled))


@inline
def _left(course: Course, age: float) -> float:
    """The share of the whole that is still to come."""
    left = decay(_exponent(course, age)) if age < course.oldest else 0.0
    return left if age > 0 else 1.0


@inline
def strength(course: Course, age: float) -> float:
    if course.mean == np.inf:
        return 1.0
    if course.shape == 1 or age >= course.oldest:
        return _left(course, age)
    exponent = _exponent(course, age)
    return course.mean * course.shape * exponent / age * decay(exponent)


@inline
def integral(course: Course, young: float, old: float) -> float:
    """Of the strength between two ages, of which the first may be negative."""
    young = max(young, 0.0)
    if old <= young or course.mean == np.inf:
        return max(old - young, 0.0)
    return course.mean * (_left(course, young) - _left(course, old))


@inline
def age_at(course: Course, young: float, amount: float) -> float:
    """When the integral from the age `young` reaches `amount`, or infinity."""
    if course.mean == np.inf:
        return young + amount
    left = _left(course, young) - amount / course.mean
    if left <= 0:
        return np.inf
    exponent = -math.log(left)
    return course.scale * (exponent if course.shape == 1 else math.pow(exponent, 1 / course.shape))
