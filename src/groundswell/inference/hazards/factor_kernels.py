"""Fitting a product of factors to counts, one factor at a time."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.float_kernels import minus_log
from groundswell.runtime.kernel import inline, shared

# The shapes tried for the gamma priors, with mean 1, that shrink factors where data is thin
_SHAPES = np.array([0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0])
_WEAK_SHAPE = 0.5
_WIDEST_SLOPE = 15.0  # in a level's logarithm, where a number tells adopters from all others
PSEUDO_COUNT = 0.1  # keeps a period without adoptions from having the rate 0


class Prior(IntEnum):
    """What holds a factor's values where the data says little."""

    FREE = 0  # almost nothing: this factor carries the overall rate
    SHRUNK = 1  # a pull towards 1, as strong as the counts suggest
    SPARSE = 2  # the same, for so many levels that no adoption may vouch for its own
    SLOPE = 3  # a straight line through the logarithms
    WEAK = 4  # just enough to keep a level without adoptions above 0


class Product(NamedTuple):
    """Factors over the same units, which are cells or profiles."""

    places: Ints  # by factor and unit: where its value stands
    offsets: Ints  # where each factor's values start
    priors: Ints
    scores: Floats  # beside the values
    values: Floats
    tuning: Floats  # by factor: the shape of its prior, or its slope


def multiply(product: Product) -> Floats:
    """The product at each unit."""
    result: Floats = product.values[product.places].prod(axis=0)
    return result


@inline
def _log_gamma(x: float) -> float:
    """Apart from a constant, and good to 7 digits. Unlike `lgamma`, it becomes vector code."""
    far = x + 4
    inverse = 1 / far
    series = inverse * (1 / 12 - inverse * inverse * (1 / 360 - inverse * inverse / 1260))
    return minus_log(x * (x + 1) * (x + 2) * (x + 3)) - (far - 0.5) * minus_log(far) - far + series


@inline
def _best_shape(counts: Floats, expected: Floats, terms: Floats) -> float:
    """The prior under which these counts are likeliest."""
    best = 0.0
    best_score = -np.inf
    for shape in _SHAPES:
        for level in range(len(counts)):
            after = shape + counts[level]
            terms[level] = _log_gamma(after) + after * minus_log(shape + expected[level])
        if_empty = _log_gamma(shape) + shape * minus_log(shape)
        score = 0.0
        for level in range(len(counts)):
            score += terms[level] - if_empty if counts[level] + expected[level] > 0 else 0.0
        if score > best_score:
            best = shape
            best_score = score
    return best


@inline
def _better_slope(slope: float, scores: Floats, counts: Floats, expected: Floats) -> float:
    """One step of Newton's method, which raises no level's logarithm by more than 1."""
    gradient = 0.0
    curvature = 1e-300
    lowest = -1e-300
    highest = 1e-300
    for level in range(len(scores)):
        mean = expected[level] * math.exp(slope * scores[level])
        gradient += scores[level] * (counts[level] - mean)
        curvature += scores[level] * scores[level] * mean
        lowest = min(lowest, scores[level])
        highest = max(highest, scores[level])
    slope += min(max(gradient / curvature, 1 / lowest), 1 / highest)
    return min(max(slope, _WIDEST_SLOPE / lowest), _WIDEST_SLOPE / highest)


class Work(NamedTuple):
    """For one product."""

    counts: Floats  # by unit: its adoptions
    times: Floats  # its weighted time at risk
    current: Floats  # its product
    own_part: Floats  # the part of its product that one of its own adoptions accounts for
    seen: Floats  # beside the values, as are the next two
    expected: Floats
    terms: Floats


def work_for(product: Product) -> Work:
    counts, times, own_part = np.zeros((3, product.places.shape[1]))
    seen, expected, terms = np.zeros((3, len(product.values)))
    return Work(counts, times, multiply(product), own_part, seen, expected, terms)


@shared
def improve(product: Product, work: Work, mean_rate: float, retune: bool) -> None:
    """One round over the factors, given the `counts` and `times`. It keeps `current` so."""
    counts, times, current, own_part, seen, expected, terms = work
    values = product.values
    for unit in range(len(counts)):
        own_part[unit] = 0.0
    for at in range(len(values)):
        seen[at] = 0.0
        expected[at] = 0.0
    for factor in range(len(product.priors)):
        places = product.places[factor]
        for unit in range(len(counts)):
            current[unit] /= values[places[unit]]
            seen[places[unit]] += counts[unit]
            expected[places[unit]] += times[unit] * current[unit]

        prior = product.priors[factor]
        own = slice(product.offsets[factor], product.offsets[factor + 1])
        tuning = product.tuning[factor]
        if prior == Prior.SLOPE:
            tuning = _better_slope(tuning, product.scores[own], seen[own], expected[own])
        elif prior == Prior.WEAK:
            tuning = _WEAK_SHAPE
        elif prior != Prior.FREE and retune:
            tuning = _best_shape(seen[own], expected[own], terms)
        product.tuning[factor] = tuning
        for at in range(own.start, own.stop):
            if prior == Prior.SLOPE:
                values[at] = math.exp(tuning * product.scores[at])
            elif prior == Prior.FREE:
                values[at] = (PSEUDO_COUNT + seen[at]) / (PSEUDO_COUNT / mean_rate + expected[at])
            else:
                values[at] = (tuning + seen[at]) / (tuning + expected[at])

        for unit in range(len(counts)):
            current[unit] *= values[places[unit]]
            if prior == Prior.SPARSE:
                own_part[unit] += 1 / (tuning + seen[places[unit]])
