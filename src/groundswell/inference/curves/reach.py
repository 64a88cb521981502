"""The least R₀ at which an outbreak could have grown as large as it did.

The filter behind the intervals follows the counts wherever they go, so it can put a whole outbreak
down to luck. The exact chance of that luck sets a floor.
"""

import math

import numpy as np
from scipy import optimize

from groundswell.inference.curves.problem import CurveProblem
from groundswell.inference.curves.reach_kernels import chance_to_reach
from groundswell.models.epidemics import SEIR, SIR
from groundswell.runtime.arrays import Floats

_UNLIKELY = 0.01  # less than an interval's tail, since the profile has a tail of its own
_SURE = 0.85  # of a total that is inferred from current counts, and so rests on the recovery rate
_LARGEST = 1000  # cases; a larger outbreak is scaled down, which only leaves more to luck


def least_r0(problem: CurveProblem, shown: Floats, lowest: Floats, low: float) -> float:
    """At least `low`. `shown` is the fitted point, and `lowest` the one with the least R₀."""
    if not isinstance(problem.template, SIR | SEIR):
        return low
    unknowns = problem.unknowns
    points = np.array([shown, lowest])
    head_counts = unknowns.head_counts(points)
    # Missed cases would make both the start and the outbreak larger, and leave less to luck.
    is_infected = np.isin(problem.template.states, ("E", "I"))
    first = (head_counts @ is_infected * unknowns.reported(points)).max()
    size = _size(problem, shown)
    scale = _LARGEST / max(size, _LARGEST)
    first = max(math.ceil(first * scale), 1)
    size = math.floor(size * scale)
    if size <= first:
        return low
    population = math.inf if unknowns.fits_population else head_counts[0].sum() * scale

    def surplus(r0: float) -> float:
        return chance_to_reach(r0, population, first, size) - _UNLIKELY

    value = unknowns.model(shown).derived["r0"]
    if surplus(low) >= 0:
        return low
    if surplus(value) <= 0:
        return low  # the model itself is at odds with the size, so the floor means nothing
    return float(optimize.brentq(surplus, low, value, rtol=1e-4))


def _size(problem: CurveProblem, shown: Floats) -> float:
    """The cases in all: by the counts or by the curve, whichever gives fewer."""
    series = problem.series
    fitted = problem.predict(shown, series.moments[-1:], "cumulative").item()
    if series.kind == "current":
        return _SURE * float(fitted)
    counted = series.counts.sum() if series.kind == "new" else np.ptp(series.counts)
    return float(min(counted, fitted))
