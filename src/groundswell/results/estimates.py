"""Estimates with intervals, and how a value stands against what chance gives."""

import math
from statistics import NormalDist
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from groundswell.results.words.numbers import with_interval
from groundswell.runtime.arrays import Floats, Ints

LEVEL = 0.95
Z = NormalDist().inv_cdf((1 + LEVEL) / 2)
_NORMAL_FROM = 500  # degrees of freedom, from which Student's law is as good as normal

# A finding: "as chance" when nothing stands out, and "cannot tell" when the data is too thin. The
# report calls it "unconfirmed" when it stands out in a log with no clear sign of influence.
Standing: TypeAlias = Literal["above", "below", "as chance", "cannot tell", "unconfirmed"]


class Estimate(NamedTuple):
    """A value with its 95% interval.

    Attributes
    ----------
    value : float
        The best estimate.
    low, high : float
        The ends of the interval, or NaN where there is too little data for one.

    Examples
    --------
    >>> f"{gs.Estimate(0.4, 0.3, 0.5):.0%}"
    '40% (95% interval 30% to 50%)'
    """

    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """1 or -1 when the interval lies on one side of zero, else 0."""
        return int(self.low > 0) - int(self.high < 0)

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        return with_interval(self, spec=spec)


def standing_of(value: float, null: Estimate, slack: float = 0) -> Standing:
    """Where `value` lies against the range that chance gives."""
    if math.isnan(value) or math.isnan(null.value):
        return "cannot tell"
    if value > null.high + slack:
        return "above"
    if value < null.low - slack:
        return "below"
    return "as chance"


def range_of(samples: Floats) -> Estimate:
    """The mean of the samples that are defined, and the range that holds 95% of such samples."""
    samples = samples[~np.isnan(samples)]
    if not len(samples):
        return Estimate(math.nan, math.nan, math.nan)
    low, high = np.quantile(samples, [0.025, 0.975], method="weibull")
    return Estimate(float(samples.mean()), float(low), float(high))


def stderr_of(values: Floats | Ints) -> float:
    if len(values) < 2:
        return math.nan
    return float(np.std(values, ddof=1)) / math.sqrt(len(values))


def mean_of(values: Floats | Ints) -> Estimate:
    mean = float(np.mean(values)) if len(values) else math.nan
    return student(mean, stderr_of(values), len(values) - 1)


def difference_of(one: Floats | Ints, other: Floats | Ints) -> Estimate:
    """The difference between the means of two independent samples."""
    stderr = math.hypot(stderr_of(one), stderr_of(other))
    freedom = min(len(one), len(other)) - 1
    return student(float(np.mean(one) - np.mean(other)), stderr, freedom)


def student(value: float, stderr: float, freedom: int) -> Estimate:
    """The interval of Student's t around `value`."""
    quantile = Z
    if 0 < freedom < _NORMAL_FROM:
        from scipy.special import stdtrit

        quantile = float(stdtrit(freedom, (1 + LEVEL) / 2))
    return Estimate(value, value - quantile * stderr, value + quantile * stderr)


def share_interval(
    hits: ArrayLike, trials: ArrayLike, level: float = LEVEL
) -> tuple[Floats, Floats]:
    """The exact (Clopper-Pearson) interval of a binomial share. It takes arrays too."""
    from scipy.special import betaincinv

    successes = np.asarray(hits, float)
    failures = np.asarray(trials, float) - successes
    tail = (1 - level) / 2
    low = betaincinv(np.maximum(successes, 1), failures + 1, tail)
    high = betaincinv(successes + 1, np.maximum(failures, 1), 1 - tail)
    return np.where(successes > 0, low, 0), np.where(failures > 0, high, 1)


def share_of(hits: int, trials: int, level: float = LEVEL) -> Estimate:
    low, high = share_interval(hits, trials, level)
    return Estimate(hits / trials, float(low), float(high))
