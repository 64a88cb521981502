"""Growth that has shown no sign of slowing may go on.

Nearly all that the prior has seen soon slows, so by itself it would rule that out. It is the case
that matters most early in an epidemic.
"""

from typing import NamedTuple

import numpy as np

from groundswell.forecasting import quantiles
from groundswell.forecasting.prior import chance_variance
from groundswell.forecasting.snapshots import Snapshots, Windows
from groundswell.runtime.arrays import Floats

_EDGES = np.linspace(0.2, 1, 6)  # in ages; the first cases are too few to tell anything
_FEWEST_PERIODS = 3  # a line runs through any two
_ROUGHNESS = 0.05  # however large the counts, they stray from a curve by this share
_ROUNDS = 2  # of the fit, since the mean rate of a period depends on the growth
_UNCLEAR = 2.0  # standard errors of the growth, below which it gets no weight
_CLEAR = 4.0  # and above which it gets all
_MOST_WEIGHT = 0.35  # enough for the interval to hold it, while the median still expects a slowing
_LASTING = 2.0  # ages ahead, over which the weight falls by a factor of e
_SLIGHT_WEIGHT = 0.02
_MOST_RISE = np.log(1000)  # of the rate, which then stays: no population feeds growth for ever
_LOGISTIC = np.sqrt(3) / np.pi  # the width that gives a standard deviation of 1


class _Line(NamedTuple):
    """By snapshot, in one column: the logarithm of the rate over time, both in ages."""

    level: Floats  # at the cut
    growth: Floats
    error: Floats  # of the growth
    misfit: Floats  # the squared errors beyond those that chance brings


def with_growth(found: Floats, snapshots: Snapshots, ahead: Floats) -> tuple[Floats, Floats]:
    """The quantiles `found` mixed with those of unchecked growth, and its weight in each."""
    line = _fit(snapshots)
    windows = snapshots.windows(ahead)
    clarity = ((line.growth / line.error - _UNCLEAR) / (_CLEAR - _UNCLEAR)).clip(0, 1)
    weights = _MOST_WEIGHT * clarity * np.exp(-line.misfit / 2 - windows.closes / _LASTING)
    rows = np.flatnonzero(weights[:, -1] > _SLIGHT_WEIGHT)
    shares = np.zeros(len(snapshots))
    if not len(rows):
        return found, shares
    growing = _continue(
        _Line(*(part[rows] for part in line)), Windows(*(part[rows] for part in windows))
    )
    mixed = found.copy()
    mixed[rows] = quantiles.pool([growing, found[rows]], [weights[rows], 1 - weights[rows]])
    shares[rows] = weights[rows, -1]
    return mixed, shares


def _fit(snapshots: Snapshots) -> _Line:
    moments = snapshots.on_steps(_EDGES)
    edges = snapshots.in_ages(moments)
    counts = np.diff(snapshots.courses.totals_at(snapshots.items, moments)) + 0.5
    is_used = np.diff(edges) > 0
    widths = np.where(is_used, np.diff(edges), 1)
    middles = edges[:, 1:] - widths / 2
    trust = is_used / (1 / counts + _ROUGHNESS**2) + 1e-9

    def total(values: Floats) -> Floats:
        sums: Floats = (trust * values).sum(axis=1, keepdims=True)
        return sums

    whole = trust.sum(axis=1, keepdims=True)
    centre = total(middles) / whole
    spread = total((middles - centre) ** 2) + 1e-9
    growth = np.zeros_like(centre)
    for _ in range(_ROUNDS):
        halves = np.abs(growth * widths / 2).clip(1e-6, _MOST_RISE)
        logs = np.log(counts / widths * halves / np.sinh(halves))
        growth = total((middles - centre) * logs) / spread
    level = total(logs) / whole - growth * centre
    n_periods = is_used.sum(axis=1, keepdims=True)
    squares = total((logs - level - growth * middles) ** 2)
    misfit = np.where(n_periods < _FEWEST_PERIODS, np.inf, (squares - n_periods + 2).clip(0))
    return _Line(level, growth, 1 / np.sqrt(spread), misfit)


def _continue(line: _Line, windows: Windows) -> Floats:
    """Quantiles by snapshot and window, for lines that rise."""
    rising = _MOST_RISE / line.growth

    def further(ages: Floats) -> Floats:
        rise = line.growth * ages.clip(max=rising)
        adopters: Floats = np.expm1(rise) / line.growth + np.exp(rise) * (ages - rising).clip(0)
        return adopters

    centres = line.level + np.log(further(windows.closes) - further(windows.opens))
    # The fit is surest about a quarter of an age before the cut.
    doubt = _LOGISTIC * line.error * (windows.closes.clip(max=rising) + 0.25)
    widths = np.sqrt(doubt**2 + _ROUGHNESS**2 + chance_variance(centres))
    logs: Floats = np.logaddexp(0, centres[..., None] + widths[..., None] * quantiles.LOG_ODDS)
    return logs
