"""SciPy's two kinds of distribution, behind one set of functions."""

from numbers import Real
from typing import Any, TypeGuard

import numpy as np

from groundswell.errors import InputError
from groundswell.hints import Distribution, FrozenDistribution, RandomVariable
from groundswell.runtime.arrays import Floats


def is_distribution(value: object) -> TypeGuard[Distribution]:
    if value is None or isinstance(value, Real):  # far quicker than matching a protocol
        return False
    return isinstance(value, FrozenDistribution | RandomVariable)


def is_discrete(distribution: Distribution) -> bool:
    if isinstance(distribution, FrozenDistribution):
        return hasattr(getattr(distribution, "dist", distribution), "pmf")
    return any("Discrete" in kind.__name__ for kind in type(distribution).__mro__)


def described(distribution: Distribution) -> str:
    """Such as `gamma(4, scale=0.25)`."""
    frozen: Any = distribution
    if not hasattr(frozen, "dist"):
        return str(getattr(frozen, "name", None) or frozen)
    options = [f"{name}={value}" for name, value in frozen.kwds.items()]
    return f"{frozen.dist.name}({', '.join([*map(str, frozen.args), *options])})"


def support_of(name: str, distribution: Distribution) -> tuple[float, float]:
    try:
        low, high = map(float, distribution.support())
    except TypeError:
        raise InputError(
            f"Give the distribution of {name} its parameters, as in beta(2, 5)."
        ) from None
    return low, high


def check_support(name: str, distribution: Distribution, most: float) -> None:
    low, high = support_of(name, distribution)
    if not 0 <= low <= high <= most:
        raise InputError(
            f"{name} must lie between 0 and {most:g}, but its distribution runs from {low:g} to "
            f"{high:g}. Use one with bounds, such as scipy.stats.beta or truncnorm."
        )


def draw_from(distribution: Distribution, count: int, random: np.random.Generator) -> Floats:
    if isinstance(distribution, FrozenDistribution):
        return np.asarray(distribution.rvs(size=count, random_state=random), float)
    return np.asarray(distribution.sample(count, rng=random), float)


def quantiles_of(distribution: Distribution, ranks: Floats) -> Floats:
    if isinstance(distribution, FrozenDistribution):
        return np.asarray(distribution.ppf(ranks), float)
    return np.asarray(distribution.icdf(ranks), float)


def upper_quantiles_of(distribution: Distribution, tails: Floats) -> Floats:
    """The values that these shares lie above."""
    either: Any = distribution
    inverse = either.isf if isinstance(distribution, FrozenDistribution) else either.iccdf
    return np.asarray(inverse(tails), float)


def ranks_of(distribution: Distribution, values: Floats) -> Floats:
    """The inverse of `quantiles_of`. A value that has a mass of its own ranks in the middle."""
    just_below = np.nextafter(values, -np.inf)
    return np.asarray((distribution.cdf(just_below) + distribution.cdf(values)) / 2, float)
