"""A forecast's distribution, kept as quantiles of log(1 + growth) along an array's last axis."""

import numpy as np
from numpy.typing import ArrayLike

from groundswell.forecasting.row_kernels import interpolate_rows
from groundswell.runtime.arrays import Floats, Ints, plain

# The log-odds of the quantiles. A logistic distribution is a straight line over them.
LOG_ODDS = np.concatenate([[-14.0, -9.0], np.linspace(-6, 6, 25), [9.0, 14.0]])
_MOST_GROWTH = 1e15  # whole numbers up to here are exact in a float


def chances_of(log_odds: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chances


def log_odds_of(chances: ArrayLike) -> Floats:
    inner = np.clip(chances, 1e-12, 1 - 1e-12)
    log_odds: Floats = np.log(inner / (1 - inner))
    return log_odds


CHANCES = chances_of(LOG_ODDS)


def interpolate(wanted: Floats, across: Floats, values: Floats) -> Floats:
    """`numpy.interp` along the last axes. An array of one dimension serves for all."""
    arrays = (wanted, across, values)
    shape = max((array.shape[:-1] for array in arrays), key=len)
    rows = [plain(array.reshape(-1, array.shape[-1]), np.float64) for array in arrays]
    return interpolate_rows(*rows).reshape(*shape, -1)


def at_chances(quantiles: Floats, chances: ArrayLike) -> Floats:
    return interpolate(log_odds_of(chances), LOG_ODDS, quantiles)


def in_adopters(logs: Floats) -> Ints:
    growth: Floats = np.expm1(logs.clip(0, np.log(_MOST_GROWTH)))
    return growth.round().astype(np.int64)


def chance_of_at_least(quantiles: Floats, growth: Floats) -> Floats:
    """`growth` has one number for each distribution."""
    needed = np.log(np.ceil(growth.clip(0)) + 0.5)
    chances = chances_of(-interpolate(needed[..., None], quantiles, LOG_ODDS))[..., 0]
    return np.where(growth > 0, chances, 1.0)


def surprise(quantiles: Floats, growth: Floats) -> Floats:
    """The chance of a growth at least as far out, on either side."""
    upper = chance_of_at_least(quantiles, growth)
    lower = 1 - chance_of_at_least(quantiles, growth + 1)
    either: Floats = 2 * np.minimum(lower, upper)
    return either.clip(max=1)


def of_draws(growth: Ints) -> Floats:
    """From draws along the first axis. Each whole number stands for all that round to it."""
    ordered = np.sort(np.moveaxis(growth, 0, -1))
    ranks = (np.arange(len(growth)) + 0.5) / len(growth)
    logs: Floats = np.log1p(interpolate(CHANCES, ranks, ordered + ranks - 0.5).clip(0))
    return logs


def pool(parts: list[Floats], weights: list[Floats]) -> Floats:
    """The mixture. Each part's weights have its shape less the last axis, and they sum to 1."""
    knots = np.sort(np.concatenate(parts, axis=-1))
    below = np.zeros_like(knots)
    for part, weight in zip(parts, weights, strict=True):
        below += weight[..., None] * chances_of(interpolate(knots, part, LOG_ODDS))
    return interpolate(LOG_ODDS, log_odds_of(below), knots)


def interval_score(
    outcome: Floats, low: Floats, median: Floats, high: Floats, level: float
) -> Floats:
    """The weighted interval score (Bracher et al. 2021). It is proper, and lower is better."""
    tail = (1 - level) / 2
    outside = (low - outcome).clip(0) + (outcome - high).clip(0)
    score: Floats = (np.abs(outcome - median) / 2 + tail * (high - low) + outside) / 1.5
    return score


def score_of(quantiles: Floats, outcome: Floats) -> Floats:
    """The score by which forecasters are weighed: that of the 90% interval."""
    low, median, high = np.moveaxis(at_chances(quantiles, [0.05, 0.5, 0.95]), -1, 0)
    return interval_score(outcome, low, median, high, 0.9)
