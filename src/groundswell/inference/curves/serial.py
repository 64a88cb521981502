"""The serial interval, as the chance of each whole number of steps."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import polars as pl

from groundswell.errors import InputError, check_number
from groundswell.hints import Distribution, PandasSeries
from groundswell.models.distributions import is_distribution, quantiles_of
from groundswell.runtime.arrays import Floats

SerialInterval: TypeAlias = Distribution | Sequence[float] | Floats | pl.Series | PandasSeries

_PLACES = 32  # within a step, at which the earlier case may lie
_TAIL = 1e-10  # the chance of the lags that are left out
_MOST_AT_ONCE = 1 / 3  # of the cases; with more in their infector's own step, steps are too long
_ROUNDING = 0.05  # by which published chances may miss a sum of 1


def median_of(distribution: Distribution) -> float:
    try:
        median = float(quantiles_of(distribution, np.array([0.5]))[0])
    except TypeError:
        raise InputError(
            "Give the distribution of serial_interval its parameters, as in gamma(4, scale=1.2)."
        ) from None
    if not 0 < median < math.inf:
        raise InputError(f"serial_interval must have a positive median, not {median:g}.")
    return median


def lag_chances(serial_interval: SerialInterval, step: float, most: int) -> Floats:
    """For the lags 1, 2, and so on. `step` is in a distribution's unit, and `most` lags matter."""
    if is_distribution(serial_interval):
        return _in_steps(serial_interval, step, most)
    given = np.asarray(serial_interval, object)
    if given.ndim != 1:
        raise InputError(
            "serial_interval must be a SciPy distribution, such as stats.gamma(4, scale=1.2), or "
            f"the chances of lags 1, 2, and so on, not {serial_interval!r}."
        )
    chances = np.array([check_number("A chance in serial_interval", each) for each in given])
    if abs(chances.sum() - 1) > _ROUNDING:
        raise InputError(
            f"The chances of lags 1, 2, and so on in serial_interval must add up to 1, not "
            f"{chances.sum():g}."
        )
    return np.asarray(chances / chances.sum())


def _in_steps(distribution: Distribution, step: float, most: int) -> Floats:
    """The earlier case may lie anywhere in its step, which keeps the interval's mean."""
    median = median_of(distribution)
    longest = quantiles_of(distribution, np.array([1 - _TAIL]))[0]
    lags = np.arange(math.ceil(min(longest / step, most)) + 1)
    places = (np.arange(_PLACES) + 0.5) / _PLACES
    up_to_lag = distribution.cdf(step * (lags[:, None] + places)).mean(axis=1)
    if up_to_lag[0] > _MOST_AT_ONCE:
        raise InputError(
            f"Steps of {step:g} are too long for a serial interval with a median of {median:.3g}: "
            f"{up_to_lag[0]:.0%} of the cases would fall in the step of their infector. Count in "
            "shorter steps. With dates, the interval is in days."
        )
    return np.asarray(np.diff(up_to_lag[1:], prepend=0))  # a lag of 0 counts as 1
