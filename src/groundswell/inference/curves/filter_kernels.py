"""Each count as those before it predict it, when an epidemic's own randomness is allowed for.

This is an extended Kalman filter on the linear noise approximation. A belief is a square of
covariances between the states' shares, with their means in one more row. The last share counts the
cases since the latest count.
"""

import math
from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Floats
from groundswell.runtime.kernel import inline, kernel
from groundswell.theory.ode_kernels import Flows

_STRIDE = 0.7  # of the quickest change's mean wait: a step of the solver
_MOST_STEPS = 4000  # between two counts: enough for the fastest rate that a fit may try


class Counts(NamedTuple):
    ages: Floats
    values: Floats
    opens: float  # the age before which no case is counted, if above 0
    seen: Floats  # by share: 1 if it is part of a count
    earlier: Floats  # by share: 1 if its start is part of the first count only
    least_variance: float
    least_randomness: float
    usual: float  # a count of the usual size
    doubt: float  # the variance of the first state's start, over that of a flow of its size


class Candidates(NamedTuple):
    """Each field is by set of parameters."""

    rates: Floats  # and transition
    shares: Floats  # and state, at the start
    scale: Floats  # the count that a share of 1 would give
    randomness: Floats  # the variance that a flow adds to the counts, for each unit of it
    noise: Floats  # the variance of reporting, at a count of the usual size
    power: Floats  # of the count, by which that grows


class Surprises(NamedTuple):
    """By set of parameters and count."""

    misses: Floats
    variances: Floats


@inline
def _fill_slopes(
    flows: Flows, rates: Floats, randomness: float, belief: Floats, slopes: Floats
) -> None:
    means = belief.shape[1]
    cases = means - 1
    for row in range(means + 1):
        for column in range(means):
            slopes[row, column] = 0
    for at in range(len(rates)):
        before = flows.before[at]
        after = flows.after[at]
        contact = flows.contact[at]
        is_new = flows.is_new_case[at] * 1.0
        by_before = rates[at] * (belief[means, contact] if contact >= 0 else 1.0)
        by_contact = rates[at] * belief[means, before] * (contact >= 0)
        flow = by_before * belief[means, before]
        slopes[means, before] -= flow
        slopes[means, after] += flow
        slopes[means, cases] += flow * is_new
        jumps = abs(flow) * randomness / 2
        for column in range(means):
            shared = by_before * belief[before, column]
            shared += by_contact * belief[max(contact, 0), column]
            shared += jumps * ((column == after) - (column == before) + is_new * (column == cases))
            slopes[before, column] -= shared
            slopes[after, column] += shared
            slopes[cases, column] += shared * is_new
    for row in range(means):
        for column in range(row + 1):
            both = slopes[row, column] + slopes[column, row]
            slopes[row, column] = both
            slopes[column, row] = both


@inline
def _step(
    flows: Flows, rates: Floats, randomness: float, length: float, belief: Floats, work: Floats
) -> None:
    """The classical Runge-Kutta step."""
    slopes = work[0]
    trial = work[1]
    total = work[2]
    for stage in range(4):
        _fill_slopes(flows, rates, randomness, trial if stage else belief, slopes)
        ahead = length if stage == 2 else length / 2
        weight = length / 3 if stage == 1 or stage == 2 else length / 6
        for row in range(belief.shape[0]):
            for column in range(belief.shape[1]):
                so_far = total[row, column] if stage else belief[row, column]
                total[row, column] = so_far + weight * slopes[row, column]
                trial[row, column] = belief[row, column] + ahead * slopes[row, column]
    for row in range(belief.shape[0]):
        for column in range(belief.shape[1]):
            belief[row, column] = total[row, column]


@inline
def _advance(
    flows: Flows, rates: Floats, randomness: float, length: float, belief: Floats, work: Floats
) -> bool:
    """Whether the belief got to the end of `length`."""
    for _ in range(_MOST_STEPS):
        if length <= 0:
            return True
        quickest = 0.0
        for at in range(len(rates)):
            pace = rates[at]
            if flows.contact[at] >= 0:
                pace *= abs(belief[-1, flows.contact[at]]) + abs(belief[-1, flows.before[at]])
            quickest = max(quickest, pace)
        step = min(length, _STRIDE / quickest)
        _step(flows, rates, randomness, step, belief, work)
        length -= step
    return False


@inline
def _learn(belief: Floats, shared: Floats, miss: float, variance: float) -> None:
    """Take in a count. `shared` holds each share's covariance with it."""
    cases = len(shared) - 1
    for row in range(cases):
        belief[-1, row] = max(belief[-1, row] + shared[row] * miss / variance, 0.0)
        for column in range(cases):
            belief[row, column] -= shared[row] * shared[column] / variance


@inline
def _forget_cases(belief: Floats) -> None:
    cases = belief.shape[1] - 1
    for state in range(cases + 1):
        belief[state, cases] = 0
        belief[cases, state] = 0
    belief[-1, cases] = 0


@kernel
def surprises(flows: Flows, counts: Counts, candidates: Candidates) -> Surprises:
    """How far each count is from its prediction, and with what variance. Stiff sets end as NaN."""
    size = len(counts.seen)
    misses = np.full((len(candidates.scale), len(counts.ages)), np.nan)
    variances = misses.copy()
    belief = np.empty((size + 1, size))
    work = np.empty((3, size + 1, size))
    shared = np.empty(size)
    for index, scale in enumerate(candidates.scale):
        rates = candidates.rates[index]
        randomness = candidates.randomness[index] / scale
        belief[:] = 0
        for state in range(size - 1):
            belief[-1, state] = candidates.shares[index, state]
            belief[-1, -1] += candidates.shares[index, state] * counts.earlier[state]
        belief[0, 0] = counts.doubt * randomness * belief[-1, 0]
        now = counts.opens
        if now > 0:
            _advance(flows, rates, randomness, now, belief, work)
            _forget_cases(belief)
        for at, age in enumerate(counts.ages):
            if not _advance(flows, rates, randomness, age - now, belief, work):
                break
            now = age
            expected = 0.0
            variance = counts.least_variance
            for row in range(size):
                shared[row] = 0
                for column in range(size):
                    shared[row] += belief[row, column] * counts.seen[column] * scale
                expected += belief[-1, row] * counts.seen[row] * scale
                variance += shared[row] * counts.seen[row] * scale
            level = (abs(expected) + math.sqrt(counts.least_variance)) / counts.usual
            variance += candidates.noise[index] * level ** candidates.power[index]
            variance = max(variance, counts.least_variance)
            misses[index, at] = counts.values[at] - expected
            variances[index, at] = variance
            _learn(belief, shared, misses[index, at], variance)
            _forget_cases(belief)
    return Surprises(misses, variances)
