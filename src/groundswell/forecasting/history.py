"""Correcting forecasts by how past items went on from the same age."""

from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.forecasting import quantiles
from groundswell.forecasting.own_course import from_own_course
from groundswell.forecasting.past_items import Items, cut_alike
from groundswell.forecasting.snapshots import Snapshots
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.streams import generator_for

FEWEST_ITEMS = 10  # to learn from: two for each fold
_NEAR = 1 / 8  # of the horizon; lessons are learned here and at the horizon, and joined by a line


class History(NamedTuple):
    past: Items
    usable: Ints  # of its items
    present: Items

    @property
    def is_own(self) -> bool:
        return self.past is self.present


class Correction(NamedTuple):
    changes: Floats  # to the quantiles, by snapshot and chance
    weights: Floats  # of the past items, by snapshot
    n_items: int  # that were learned from


def correct(
    own: Floats,
    snapshots: Snapshots,
    ahead: Floats,
    history: History,
    prior: pl.DataFrame,
    rng: int,
) -> tuple[Floats, Correction] | None:
    """Better quantiles than `own`, and the farthest lesson; None if the history teaches nothing."""
    horizon = float(ahead[-1])
    if len(history.usable) < FEWEST_ITEMS:
        return None
    longest = float(np.sort(history.past.observed_for(history.usable))[-FEWEST_ITEMS])
    ages = snapshots.cuts - snapshots.births
    farthest = horizon
    if ages.min() + horizon > longest:
        farthest = float(history.past.courses.whole_steps(np.array(longest - np.median(ages))))
    near = max(_NEAR * horizon, snapshots.courses.step)
    if farthest < min(near, horizon):
        return None

    lengths = [near, farthest] if 2 * near <= farthest else [farthest]
    found = [_correction(snapshots, length, longest, history, prior, rng) for length in lengths]
    if not found[-1].n_items:
        return None
    corrected = own.copy()
    for correction, is_its_own in zip(found, np.eye(len(found)), strict=True):
        shares = np.interp(np.log(ahead), np.log(lengths), is_its_own)
        corrected += shares[:, None] * correction.changes[:, None]
    return np.sort(corrected.clip(0)), found[-1]


def _correction(
    snapshots: Snapshots,
    length: float,
    longest: float,
    history: History,
    prior: pl.DataFrame,
    rng: int,
) -> Correction:
    """For those so young that enough past items were observed to their age and `length` more."""
    changes = np.zeros((len(snapshots), len(quantiles.LOG_ODDS)))
    weights = np.zeros(len(snapshots))
    ages = snapshots.cuts - snapshots.births
    rows = np.flatnonzero(ages + length <= longest * (1 + 1e-9))
    if not len(rows):
        return Correction(changes, weights, 0)
    random = generator_for(rng, "history")
    examples = cut_alike(history.past, history.usable, ages[rows], length, random)
    n_items = len(np.unique(examples.items))
    if n_items < FEWEST_ITEMS:
        return Correction(changes, weights, 0)

    from groundswell.forecasting.learning import Cases, learn  # scikit-learn is slow to load

    def cases(cut: Snapshots, items: Items, other: Items) -> Cases:
        own = from_own_course(cut, np.array([length]), prior)
        features = np.hstack([own.terms, items.features(cut, other)])
        return Cases(cut.items, np.log1p(cut.sizes), own.quantiles[:, 0], features)

    past = cases(examples, history.past, history.present)
    present = cases(snapshots.take(rows), history.present, history.past)
    if not history.is_own:
        present = present._replace(items=np.full(len(rows), -1))
    outcomes = np.log1p(examples.outcomes(np.array([length]))[:, 0])
    lesson = learn(past, outcomes, present, random)
    weights[rows] = lesson.weight
    pooled = quantiles.pool([lesson.quantiles, present.own], [weights[rows], 1 - weights[rows]])
    changes[rows] = pooled - present.own
    return Correction(changes, weights, n_items)
