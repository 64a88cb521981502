"""The limit laws of the superstar model (Bhamidi, Steele and Zaman 2015).

At p = 0 they are those of plain preferential attachment.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from groundswell.errors import InputError, check_count, check_number, check_probability
from groundswell.models.exact import Number, exact
from groundswell.runtime.arrays import Floats, Ints

LONGEST_TIME = 300  # the mean population at a later one may not fit in a float


def growth_exponent(p: Number) -> float:
    """Give the power of n like which the largest degree among the others grows.

    Parameters
    ----------
    p : float
        The probability of joining the superstar.

    Returns
    -------
    float

    Examples
    --------
    >>> gs.superstar.growth_exponent(0)
    0.5
    """
    p = check_probability("p", p)
    return (1 - p) / (2 - p)


def tail_exponent(p: Number) -> float:
    """Give the power of 1/k like which the share of degree k falls.

    Parameters
    ----------
    p : float
        The probability of joining the superstar.

    Returns
    -------
    float

    Examples
    --------
    >>> gs.superstar.tail_exponent(0)
    3.0
    """
    return math.inf if p == 1 else 1 + 1 / growth_exponent(p)


def log_yule_tail(k: ArrayLike, growth: float) -> Floats:
    """The logarithm of the mass above k, in the Yule-Simon law with the parameter 1/`growth`."""
    from scipy.special import betaln

    if not growth:
        return np.where(np.asarray(k) > 0, -np.inf, 0.0)
    return np.asarray(betaln(np.add(k, 1), 1 / growth) - math.log(growth))


def log_yule(k: Ints, growth: float) -> Floats:
    """The logarithm of its mass at k."""
    return np.asarray(log_yule_tail(k - 1, growth) - np.log1p(k * growth))


def degree_tail(k: ArrayLike, p: Number) -> Floats:
    """Give the share of non-superstars whose degree is above k, in a large tree.

    Parameters
    ----------
    k : int or array
        Degrees.
    p : float
        The probability of joining the superstar.

    Returns
    -------
    numpy.ndarray

    Examples
    --------
    >>> gs.superstar.degree_tail([0, 1], p=0.5).round(2).tolist()
    [1.0, 0.25]
    """
    return np.exp(log_yule_tail(k, growth_exponent(p)))


def log_degree_law(k: ArrayLike, p: Number) -> Floats:
    """Give the logarithm of `degree_law`, which stays accurate where that is tiny.

    Parameters
    ----------
    k : int or array
        Degrees, from 1.
    p : float
        The probability of joining the superstar.

    Returns
    -------
    numpy.ndarray

    Examples
    --------
    >>> round(float(gs.superstar.log_degree_law(10**6, p=0)), 1)
    -40.1
    """
    degrees = np.asarray(k)
    if (degrees < 1).any():
        raise InputError("Degrees start at 1.")
    return log_yule(degrees, growth_exponent(p))


def degree_law(k: ArrayLike, p: Number) -> Floats:
    """Give the share of non-superstars with degree k, in a large tree.

    Parameters
    ----------
    k : int or array
        Degrees, from 1.
    p : float
        The probability of joining the superstar.

    Returns
    -------
    numpy.ndarray

    References
    ----------
    Bhamidi, Steele and Zaman (2015). Twitter event networks and the superstar model.

    Examples
    --------
    >>> gs.superstar.degree_law([1, 2, 3], p=0.5).round(2).tolist()
    [0.75, 0.15, 0.05]
    """
    return np.exp(log_degree_law(k, p))


def malthusian_rate(p: Number) -> float:
    """Give the rate at which the branching process grows.

    Parameters
    ----------
    p : float
        The probability that a newborn is red.

    Returns
    -------
    float

    Examples
    --------
    >>> gs.superstar.malthusian_rate(0.5)
    1.5
    """
    return 2 - check_probability("p", p)


def mean_population(time: float, p: Number) -> float:
    """Give the expected size of the branching process.

    Parameters
    ----------
    time : float
        Since the first individual, up to 300.
    p : float
        The probability that a newborn is red.

    Returns
    -------
    float

    Examples
    --------
    >>> round(gs.superstar.mean_population(1, p=1), 3)
    2.718
    """
    rate = malthusian_rate(p)
    return 1 + math.expm1(rate * check_number("time", time, 0, LONGEST_TIME)) / rate


def history_probability(parents: Sequence[int], p: Number) -> Fraction:
    """Give the exact probability of one way for a tree to grow.

    Parameters
    ----------
    parents : sequence of int
        Whom the nodes 1, 2, ... join, with 0 as the superstar.
    p : float
        The probability of joining the superstar.

    Returns
    -------
    fractions.Fraction

    Examples
    --------
    >>> gs.superstar.history_probability([0, 1, 0], p=0.5)
    Fraction(1, 4)
    """
    check_probability("p", p)
    to_superstar = exact(p)
    degrees = [0] + [1] * len(parents)
    others_total = 1
    probability = Fraction(list(parents[:1]) == [0])
    for node, parent in enumerate(parents[1:], start=2):
        check_count(f"The parent of node {node}", parent, 0, node - 1)
        if parent == 0:
            probability *= to_superstar
            others_total += 1
        else:
            probability *= (1 - to_superstar) * Fraction(degrees[parent], others_total)
            others_total += 2
        degrees[parent] += 1
    return probability
