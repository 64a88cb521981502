"""Forecasts from each item's own course, and how those would have fared earlier in its life."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.forecasting import quantiles
from groundswell.forecasting.growth import with_growth
from groundswell.forecasting.prior import weigh
from groundswell.forecasting.snapshots import Snapshots
from groundswell.forecasting.terms import describe
from groundswell.runtime.arrays import Floats, Ints

_AT_ONCE = 4000  # snapshots times moments ahead; more would only fill the memory
_TRIAL_EDGES = np.array([0.55, 0.7, 0.85, 1.0])  # in ages; each trial looks ahead to the next
_FEWEST_TRIED = 5  # adopters; a forecast from fewer is no test of one from more


class OwnForecast(NamedTuple):
    quantiles: Floats  # by snapshot, time ahead and chance
    weights: Floats  # by snapshot and forecaster, at the last time ahead
    terms: Floats  # by snapshot and term, likewise


def from_own_course(snapshots: Snapshots, ahead: Floats, prior: pl.DataFrame) -> OwnForecast:
    """`ahead` has a row for each snapshot, or is one row for all."""
    ahead = np.broadcast_to(ahead, (len(snapshots), ahead.shape[-1]))
    size = _AT_ONCE // ahead.shape[1]
    parts = []
    for first in range(0, len(snapshots), size):
        rows = slice(first, first + size)
        description = describe(snapshots.take(rows), ahead[rows])
        mixture = weigh(description, prior)
        terms = np.column_stack([values[:, -1] for values in description.terms.values()])
        parts.append((mixture.quantiles(), mixture.weights[:, -1], terms))
    return OwnForecast(*map(np.concatenate, zip(*parts, strict=True)))


class Trials(NamedTuple):
    rows: Ints  # by trial: whose it is
    surprises: Floats  # the chance of an outcome at least as far out, on either side


def own_trials(snapshots: Snapshots, prior: pl.DataFrame) -> Trials:
    """Forecast up to three stretches of each item's past. They do not overlap."""
    edges = snapshots.on_steps(_TRIAL_EDGES)
    horizons = snapshots.horizons.clip(snapshots.courses.step)  # nothing finer was recorded
    lengths = np.minimum(np.diff(edges), horizons[:, None])
    sizes = snapshots.courses.totals_at(snapshots.items, edges[:, :-1])
    rows, places = np.nonzero((lengths > 0) & (sizes >= _FEWEST_TRIED))
    if not len(rows):
        return Trials(rows, np.empty(0))
    earlier = replace(snapshots.take(rows), cuts=edges[rows, places])
    ahead = lengths[rows, places, None]
    found, _ = with_growth(from_own_course(earlier, ahead, prior).quantiles, earlier, ahead)
    return Trials(rows, quantiles.surprise(found, earlier.outcomes(ahead).round())[:, 0])
