"""From past items and what came of them, to quantiles for present ones.

Four regressions are weighed by their errors on items that they did not see. The widths are
conformal: the quantiles of those errors, scaled by how hard each case looks.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor  # type: ignore[import-untyped, unused-ignore]
from sklearn.linear_model import Ridge  # type: ignore[import-untyped, unused-ignore]

from groundswell.forecasting import quantiles
from groundswell.runtime.arrays import Floats, Ints

_FOLDS = 5
_TREES = 24  # in each fold; more gain under a percent
_LEAF = 5  # examples
_SPREAD_LEAF = 5  # items, since an error's size is noisier than its direction
_FEATURE_SHARE = 0.33  # that a split chooses from
_RIDGE = 30.0  # in items, on features of unit spread
_CONVICTION = 2.0  # with 100 items, an error 5% larger gets a third of the weight
_SPREAD_ITEMS = 30  # with this many, a case's own difficulty counts as much as the usual one
_SHAPE_ITEMS = 60  # with this many, the errors' own quantiles count as much as a logistic fit
_LEAST_SPREAD = 0.05  # of the logarithm of growth
_DOUBT = 2.0  # the widths grow by this over the number of items
_TRUST = 1.5  # as `_CONVICTION`, for the whole lesson against the items' own course


class Cases(NamedTuple):
    """Items at a cut."""

    items: Ints  # the same number on both sides means the same item
    log_sizes: Floats
    own: Floats  # the quantiles from their own course
    features: Floats

    def table(self) -> Floats:
        low, median, high = quantiles.at_chances(self.own, [0.1, 0.5, 0.9]).T
        return np.column_stack([self.log_sizes, median, low, high, high - low, self.features])


class Lesson(NamedTuple):
    quantiles: Floats  # by present case
    weight: float  # against the forecast from their own course


def learn(past: Cases, outcomes: Floats, present: Cases, random: np.random.Generator) -> Lesson:
    """`outcomes` are the past cases' log(1 + growth)."""
    crossing = _Crossing(past, present, random)
    n_past = len(outcomes)
    centres = _centres(crossing, outcomes)
    errors = outcomes - centres[:n_past]
    spreads = _spreads(crossing, np.abs(errors))
    shape = _shape(errors / spreads[:n_past], crossing.n_items)
    learned = (centres[:, None] + spreads[:, None] * shape).clip(0)

    score = quantiles.score_of(learned[:n_past], outcomes).mean()
    own_score = quantiles.score_of(past.own, outcomes).mean()
    weight, _ = _weights(np.array([score, own_score]), _TRUST, crossing.n_items)
    return Lesson(learned[n_past:], float(weight))


class _Crossing:
    """Predicts the past cases and then the present ones, each by models that never saw its item."""

    def __init__(self, past: Cases, present: Cases, random: np.random.Generator) -> None:
        known = past.table()
        # Beyond the past's range, a straight line would run wild.
        both = np.vstack([known, present.table()]).clip(known.min(axis=0), known.max(axis=0))
        self._table = (both - known.mean(axis=0)) / (known.std(axis=0) + 1e-6)
        self._random = random
        self.own_medians = np.append(known[:, 1], present.table()[:, 1])

        items = np.unique(past.items)
        self.n_items = len(items)
        self.cases_an_item = len(known) / len(items)
        everyone = np.append(past.items, present.items)
        folds = random.permutation(len(items))[np.searchsorted(items[:-1], everyone)] % _FOLDS
        self._folds = np.where(np.isin(everyone, items), folds, -1)

    def predict(self, make: Callable[[], Any], targets: Floats, width: int | None = None) -> Floats:
        """From the table's first `width` columns."""
        table = self._table[:, :width]
        is_new = self._folds < 0
        predicted = np.zeros(len(table))
        for fold in range(_FOLDS):
            rows = np.flatnonzero(self._folds[: len(targets)] != fold)
            model = make().fit(table[rows], targets[rows])
            is_unseen = is_new | (self._folds == fold)
            predicted[is_unseen] += model.predict(table[is_unseen])
        return predicted / np.where(is_new, _FOLDS, 1)

    def trees(self, count: int = _TREES, leaf: int = _LEAF) -> ExtraTreesRegressor:
        seed = int(self._random.integers(2**31))
        return ExtraTreesRegressor(
            count, min_samples_leaf=leaf, max_features=_FEATURE_SHARE, random_state=seed
        )


def _centres(crossing: _Crossing, outcomes: Floats) -> Floats:
    own = crossing.own_medians
    corrections = outcomes - own[: len(outcomes)]
    item = crossing.cases_an_item
    candidates = np.array(
        [
            own + crossing.predict(crossing.trees, corrections),
            own + crossing.predict(lambda: Ridge(_RIDGE * item), corrections),
            crossing.predict(crossing.trees, outcomes),
            crossing.predict(lambda: Ridge(item), outcomes, width=1),  # from the size alone
        ]
    )
    errors = np.abs(candidates[:, : len(outcomes)] - outcomes).mean(axis=1)
    centres: Floats = (_weights(errors, _CONVICTION, crossing.n_items) @ candidates).clip(0)
    return centres


def _weights(errors: Floats, conviction: float, n_items: int) -> Floats:
    """The more items, the more a small lead counts."""
    weights: Floats = ((errors.min() + 1e-3) / (errors + 1e-3)) ** (conviction * np.sqrt(n_items))
    weights /= weights.sum()
    return weights


def _spreads(crossing: _Crossing, misses: Floats) -> Floats:
    leaf = round(_SPREAD_LEAF * crossing.cases_an_item)
    own = crossing.predict(lambda: crossing.trees(_TREES // 2, leaf), misses)
    share = crossing.n_items / (crossing.n_items + _SPREAD_ITEMS)
    spreads: Floats = (share * own + (1 - share) * misses.mean()).clip(_LEAST_SPREAD)
    return spreads


def _shape(errors: Floats, n_items: int) -> Floats:
    """The quantiles of scaled errors. Beyond the ranks that so many items have, it is logistic."""
    median = np.median(errors)
    width = np.abs(errors - median).mean() / np.log(4)
    ranked = quantiles.CHANCES.clip(1 / (n_items + 1), n_items / (n_items + 1))
    beyond = width * (quantiles.LOG_ODDS - quantiles.log_odds_of(ranked))
    observed = np.quantile(errors, ranked) - median + beyond
    share = n_items / (n_items + _SHAPE_ITEMS)
    blended = share * observed + (1 - share) * width * quantiles.LOG_ODDS
    shape: Floats = median + blended * (1 + _DOUBT / n_items)
    return shape
