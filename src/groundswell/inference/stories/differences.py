"""How groups of items differ, as they are and at matched size."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.results.estimates import LEVEL
from groundswell.runtime.arrays import Floats, Ints, dense_ranks, sum_by

FEWEST_ITEMS = 8  # of a group, with different starters
_SIZE_CLASS = 1.25  # the ratio between the sizes of items that count as matched
_ROUNDING = 1e-9  # in the logarithm of a ratio


class _Contrast(NamedTuple):
    """On the scale of logarithms."""

    value: float
    stderr: float
    freedom: int


def differences_of(items: pl.DataFrame, measures: Sequence[str]) -> pl.DataFrame:
    """`items` have a `label`. All intervals hold together, by Bonferroni's rule."""
    from scipy.special import stdtrit

    labels = items["label"].unique().sort()
    rows = []
    for measure in measures:
        known = items.drop_nulls(measure).with_columns(value=pl.col(measure).cast(pl.Float64))
        for first, second in combinations(labels, 2):
            both = known.filter(pl.col("label").is_in([first, second]))
            medians = [both.filter(label=label)["value"].median() for label in (first, second)]
            for is_matched in (False,) if measure == "size" else (False, True):
                found = _contrast(both, (both["label"] == first).to_numpy(), is_matched)
                if found is not None:
                    shown = [None, None] if is_matched else medians
                    rows.append((measure, is_matched, first, second, *shown, *found))
    schema = {"measure": pl.String, "matched": pl.Boolean}
    schema |= dict.fromkeys(["first", "second"], labels.dtype)  # type: ignore[arg-type]
    numbers = ["first_median", "second_median", *_Contrast._fields]
    frame = pl.DataFrame(rows, schema | dict.fromkeys(numbers, pl.Float64), orient="row")
    tail = (1 - LEVEL) / 2 / max(frame.height, 1)
    margin = pl.col("stderr") * pl.Series(stdtrit(frame["freedom"].to_numpy(), 1 - tail))
    value = pl.col("value")
    return frame.with_columns(
        ratio=value.exp(),
        low=(value - margin).exp(),
        high=(value + margin).exp(),
        clear=value.abs() > margin + _ROUNDING,
    ).drop(_Contrast._fields)


def _contrast(items: pl.DataFrame, is_first: Ints, is_matched: bool) -> _Contrast | None:
    """By least squares. Matching compares within classes of size, and takes out the slope there."""
    values = items["value"].to_numpy()
    if not (values > 0).any():
        return None
    sizes = np.log(items["size"].to_numpy())
    classes = dense_ranks((sizes * is_matched / math.log(_SIZE_CLASS)).astype(int))
    starters = np.unique(items["starter"].to_numpy(), return_inverse=True)[1]
    contrast = _centred(is_first.astype(float), classes)
    informs = contrast != 0
    fewest = min(len(np.unique(starters[informs & side])) for side in (is_first, ~is_first))
    if fewest < FEWEST_ITEMS:
        return None

    logs = _centred(np.log(np.maximum(values, values[values > 0].min() / 2)), classes)
    design = np.column_stack([contrast, _centred(sizes, classes) * is_matched])
    weights = np.linalg.pinv(design, rcond=_ROUNDING)
    coefficients = weights @ logs
    leverages = 1 / np.bincount(classes)[classes] + (design * weights.T).sum(axis=1)
    residuals = (logs - design @ coefficients) / np.sqrt(np.maximum(1 - leverages, _ROUNDING))
    # One starter's items are alike. Where groups are small, the plain error may be the larger.
    by_starter = float(np.linalg.norm(sum_by(starters, weights[0] * residuals)))
    pooled = float(np.linalg.norm(weights[0]) * np.sqrt(np.mean(residuals[informs] ** 2)))
    return _Contrast(float(coefficients[0]), max(by_starter, pooled), fewest - 1)


def _centred(values: Floats, classes: Ints) -> Floats:
    means: Floats = sum_by(classes, values) / np.bincount(classes)
    return values - means[classes]
