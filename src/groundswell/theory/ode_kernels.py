"""The well-mixed equations of any compartment model, and a solver quick enough for fitting.

The last of the shares counts the cases so far.
"""

import math
from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.kernel import filling, inline, kernel

# Dormand and Prince's pair of orders 5 and 4. The last row is the difference between the two.
_TABLEAU = np.array(
    [
        [1 / 5, 0, 0, 0, 0, 0, 0],
        [3 / 40, 9 / 40, 0, 0, 0, 0, 0],
        [44 / 45, -56 / 15, 32 / 9, 0, 0, 0, 0],
        [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729, 0, 0, 0],
        [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656, 0, 0],
        [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84, 0],
        [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40],
    ]
)
_LAST = len(_TABLEAU) - 1
_TOLERANCE = 1e-7  # relative, in one step
_MOST_STEPS = 20_000  # a set of parameters that needs more is too stiff to be a good fit


class Flows(NamedTuple):
    """The transitions, by positions of states."""

    before: Ints
    contact: Ints  # or -1
    after: Ints
    is_new_case: Flags
    negligible: Floats  # by state: a share below this need not be followed to its own digits


@inline
def _fill_slopes(flows: Flows, rates: Floats, shares: Floats, slopes: Floats) -> None:
    for state in range(len(slopes)):
        slopes[state] = 0
    for at in range(len(rates)):
        contact = flows.contact[at]
        flow = rates[at] * shares[flows.before[at]] * (shares[contact] if contact >= 0 else 1.0)
        slopes[flows.before[at]] -= flow
        slopes[flows.after[at]] += flow
        slopes[-1] += flow * flows.is_new_case[at]


@kernel
def log_slopes(flows: Flows, rates: Floats, logs: Floats) -> Floats:
    """The same equations for the shares' logarithms, which no trough can take below zero.

    Only the flows that carry anything may have a rate.
    """
    slopes = np.zeros(len(logs))
    for at in range(len(rates)):
        if not rates[at]:
            continue
        before = flows.before[at]
        after = flows.after[at]
        log_contact = logs[flows.contact[at]] if flows.contact[at] >= 0 else 0.0
        log_flow = logs[before] + log_contact
        slopes[before] -= rates[at] * math.exp(log_contact)
        slopes[after] += rates[at] * math.exp(log_flow - logs[after])
        if flows.is_new_case[at]:
            slopes[-1] += rates[at] * math.exp(log_flow - logs[-1])
    return slopes


@inline
def _try_step(
    flows: Flows, rates: Floats, shares: Floats, length: float, stages: Floats, trial: Floats
) -> float:
    """Fill `trial` with the shares after a step. Gives its squared error over the tolerance."""
    error = 1e-10
    for stage in range(_LAST + 1):
        for state in range(len(shares)):
            slope = 0.0
            for earlier in range(stage + 1):
                slope += _TABLEAU[stage, earlier] * stages[earlier, state]
            if stage < _LAST:
                trial[state] = shares[state] + length * slope
            else:
                scale = abs(shares[state]) if shares[state] else abs(trial[state])
                relative = length * slope / _TOLERANCE / (scale + flows.negligible[state])
                error += relative * relative
        if stage < _LAST:
            _fill_slopes(flows, rates, trial, stages[stage + 1])
    return error


def integrate(flows: Flows, rates: Floats, starts: Floats, times: Floats) -> Floats:
    """By set of parameters, time and state: the shares, from time 0. Stiff sets end as NaN."""
    paths = np.full((len(starts), len(times), starts.shape[1]), np.nan)
    _integrate(flows, rates, starts, times, paths, np.empty((_LAST + 3, starts.shape[1])))
    return paths


@filling
def _integrate(
    flows: Flows, rates: Floats, starts: Floats, times: Floats, paths: Floats, work: Floats
) -> None:
    size = starts.shape[1]
    stages = work[: _LAST + 1]
    trial = work[_LAST + 1]
    shares = work[_LAST + 2]
    for index in range(len(starts)):
        for state in range(size):
            shares[state] = starts[index, state]
        now = 0.0
        step = times[-1] / 100
        reached = 0
        _fill_slopes(flows, rates[index], shares, stages[0])
        for _ in range(_MOST_STEPS + len(times)):
            while reached < len(times) and times[reached] <= now:
                for state in range(size):
                    paths[index, reached, state] = max(shares[state], 0.0)
                reached += 1
            if reached == len(times):
                break
            length = min(step, times[reached] - now)
            error = _try_step(flows, rates[index], shares, length, stages, trial)
            is_good = error <= 1
            if is_good:
                now = times[reached] if length < step else now + length
                for state in range(size):
                    shares[state] = trial[state]
                    stages[0, state] = stages[_LAST, state]
            if length == step or not is_good:  # a step that was cut short says nothing new
                growth = min(0.9 * error**-0.1, 5) if error < 1e7 else 0.2
                step = length * growth
