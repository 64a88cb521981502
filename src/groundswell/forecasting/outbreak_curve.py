"""An outbreak that uses up its people.

In the renewal equation, the growth rate of new cases falls in step with the cases so far. So the
logarithm of new cases is linear in time and in the integral of the total, which is a Poisson
regression. Steady growth, a steady rate and exponential decay are the cases with no such fall.
"""

from typing import NamedTuple

import numpy as np

from groundswell.forecasting.snapshots import FARTHEST, Snapshots, Windows
from groundswell.runtime.arrays import Floats

_EDGES = np.linspace(0, 1, 25)  # in ages
_MEMORY = 0.7  # in ages: older periods count for less
_ITERATIONS = 8
_LONGEST_STEP = 2.0  # of one iteration, in the logarithm of any period's count
# The prior's spread for the level, the growth in an age, and the fall in it that the total caused
_SPREADS = np.array([30.0, 15.0, 30.0])
_ROUGHNESS = 0.05  # however large the counts, they stray from a curve by this share
_FALLS = (np.arange(12) + 0.5) / 12  # points across the plausible falls
_PLAUSIBLE = 3.0  # standard errors
_SLIGHT_FALL = 5.0  # falls are equally likely below this, and their doublings above it
_NUDGES = np.array([-1.0, 1.0])  # standard errors of the growth, given the fall
_LARGEST_EXPONENT = 200.0
FLOOR = 0.1  # adopters added before taking a logarithm


class Curve(NamedTuple):
    centre: Floats  # by snapshot and window: the mean logarithm of the adopters to come
    doubt: Floats  # and its standard deviation
    growth: Floats  # by snapshot: of the rate, in an age, as it stands now
    fall: Floats  # by how much the total so far has lowered that
    fall_error: Floats  # its standard error
    misfit: Floats  # the variance of the counts around the curve, against chance alone


class _Fit(NamedTuple):
    best: Floats  # by snapshot: the logarithm of the rate now, its growth, and the fall
    covariance: Floats
    misfit: Floats


def continue_curve(snapshots: Snapshots, windows: Windows) -> Curve:
    fit = _fit(snapshots)
    points, weights = _plausible_points(fit)
    sizes = snapshots.sizes[:, None]
    further = _further(points, sizes, windows.closes)
    if windows.opens.any():
        further -= _further(points, sizes, windows.opens)
    logs = np.log(further.clip(0) + FLOOR)
    centre = np.einsum("sp,spw->sw", weights, logs)
    doubt = np.sqrt(np.einsum("sp,spw->sw", weights, (logs - centre[:, None]) ** 2))
    _, growth, fall = np.einsum("sp,spk->ks", weights, points)
    return Curve(centre, doubt, growth, fall, np.sqrt(fit.covariance[:, 2, 2]), fit.misfit)


def _fit(snapshots: Snapshots) -> _Fit:
    moments = snapshots.on_steps(_EDGES)
    edges = snapshots.in_ages(moments)
    totals = snapshots.courses.totals_at(snapshots.items, moments)
    counts = np.diff(totals)
    widths = np.diff(edges)
    middles = edges[:, 1:] - widths / 2
    to_come = 1 - (totals[:, 1:] - counts / 2) / snapshots.sizes[:, None]
    areas = to_come * widths
    area_ahead = areas[:, ::-1].cumsum(axis=1)[:, ::-1] - areas / 2
    design = np.stack([np.ones_like(middles), middles, -area_ahead], axis=2)
    recency = np.exp(middles / _MEMORY)

    best = np.zeros((len(counts), 3))
    best[:, 0] = np.log(counts.sum(axis=1) + FLOOR)
    usual = best.copy()
    for _ in range(_ITERATIONS):
        means = widths * np.exp((design @ best[..., None])[..., 0])
        trust = recency / (1 + _ROUGHNESS**2 * means)
        precision = design.mT @ (design * (trust * means)[..., None]) + np.diag(_SPREADS**-2)
        slope = np.einsum("spk,sp->sk", design, trust * (counts - means))
        slope -= (best - usual) / _SPREADS**2
        step = np.linalg.solve(precision, slope[..., None])
        length = np.abs(design @ step).max(axis=1)
        best += step[..., 0] / (length / _LONGEST_STEP).clip(1)

    squares = (counts - means) ** 2 / ((counts + means) / 2 + 0.5)
    is_used = (widths > 0) * (counts + means).clip(max=1)
    freedom = (recency * is_used).sum(axis=1)
    misfit = ((trust * squares).sum(axis=1) + 1) / (0.8 * freedom + 1)
    covariance = np.linalg.inv(precision) * misfit.clip(1)[:, None, None]
    return _Fit(best, covariance, misfit)


def _plausible_points(fit: _Fit) -> tuple[Floats, Floats]:
    """By snapshot: values of the three unknowns with a positive fall, and their weights."""
    fall = fit.best[:, 2:]
    error = np.sqrt(fit.covariance[:, 2, 2:])
    lowest = (fall - _PLAUSIBLE * error).clip(0)
    highest = fall + np.hypot(fall.clip(max=0), _PLAUSIBLE * error)
    falls = lowest + (highest - lowest) * _FALLS
    distances = ((falls - fall) / error) ** 2
    weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / 2)
    weights /= falls + _SLIGHT_FALL

    along_fall = fit.covariance[:, 2] / error**2
    points = fit.best[:, None] + (falls - fall)[..., None] * along_fall[:, None]
    with_growth = fit.covariance[:, 1] - along_fall * fit.covariance[:, 1, 2:]
    along_growth = with_growth / np.sqrt(with_growth[:, 1:2].clip(1e-12))
    points = np.concatenate([points + nudge * along_growth[:, None] for nudge in _NUDGES], axis=1)
    weights = np.tile(weights, len(_NUDGES))
    return points, weights / weights.sum(axis=1, keepdims=True)


def _further(points: Floats, sizes: Floats, ahead: Floats) -> Floats:
    """By snapshot, point and time: g, where g' = rate + growth × g − fall × g² / (2 × size)."""
    rate = np.exp(points[..., 0].clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))[..., None]
    growth = points[..., 1, None]
    braking = 2 * rate * (points[..., 2].clip(1e-6) / sizes)[..., None]
    speed = np.sqrt(growth**2 + braking)
    # The same as speed - growth, without its rounding error
    gap = np.where(growth > 0, braking / (speed + np.abs(growth)), speed - growth)
    left = np.exp(-(speed * ahead[:, None].clip(max=FARTHEST)).clip(max=_LARGEST_EXPONENT))
    further: Floats = 2 * rate * (1 - left) / (gap + (speed + growth) * left)
    return further
