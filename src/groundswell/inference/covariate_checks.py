"""Covariates that would spoil a fit: those that give away the outcome, and those that repeat."""

import numpy as np
import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.errors import InputError
from groundswell.runtime.arrays import Floats

_FEWEST_EXPECTED = 10  # adoptions, before their absence means anything
_NEARLY_NONE = 0.1  # of those expected
_SAME_ORDER = 0.999  # a rank correlation
_REPEATED = 1e-6  # the part of a column's variance that those before it leave


def refuse_outcome(name: str, values: pl.Series, timeline: Timeline) -> None:
    """`values` are by node. Such a factor would explain every adoption, and leave peers nothing."""
    events = timeline.activations
    is_gap = values.is_null().to_numpy()
    for side, state in ((is_gap, "known"), (~is_gap, "blank")):
        expected = len(events) * side.mean()
        if expected >= _FEWEST_EXPECTED and side[events.node].sum() < _NEARLY_NONE * expected:
            raise InputError(
                f"The covariate {name!r} is {state} almost only for adopters, so it gives away who "
                "adopted. Use covariates that were recorded for everyone, or leave it out."
            )
    both = pl.DataFrame({"value": values.gather(events.node), "time": events.time}).drop_nulls()
    if both.height < _FEWEST_EXPECTED or not values.dtype.is_numeric():
        return
    agreement = both.select(pl.corr("value", "time", method="spearman").fill_nan(0)).item()
    if abs(agreement) > _SAME_ORDER:
        raise InputError(f"The covariate {name!r} repeats the times of adopting. Leave it out.")


def repeated_columns(columns: list[Floats]) -> list[int]:
    """Those that follow from the ones before them."""
    if not columns:
        return []
    left = np.atleast_2d(np.corrcoef(columns))
    repeats = []
    for index in range(len(left)):
        if left[index, index] < _REPEATED:
            repeats.append(index)
        else:
            left = left - np.outer(left[index], left[index]) / left[index, index]
    return repeats
