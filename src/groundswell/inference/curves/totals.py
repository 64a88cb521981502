"""New cases from counts that may be a running total."""

import re
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from groundswell.errors import InputError, check_choice
from groundswell.inference.curves.series import Series, series_of
from groundswell.runtime.arrays import Floats

CountKind: TypeAlias = Literal["new", "cumulative"]

_CUMULATIVE = re.compile(r"cumul|(?<![a-z])cum|running|so.?far|to.?date", re.IGNORECASE)
_TOTAL = re.compile("total|confirmed", re.IGNORECASE)  # a day's new cases are called so too
_FEWEST_RISES = 8  # without a fall, which new cases show only while they grow fast
_SLOWED = 0.5  # of the largest rise


def new_cases_of(times: ArrayLike, counts: ArrayLike, kind: CountKind | None) -> Series:
    check_choice("kind", kind or "new", ("new", "cumulative"))
    series = series_of(times, counts, "new", None)
    if kind == "cumulative":
        totals = series_of(times, counts, kind, None).counts
        # The first total holds the cases of an unknown number of steps.
        moments = series.moments[1:]
        return replace(series, moments=moments, counts=np.diff(totals), start=series.moments[0])
    sign = _sign_of_total(series.counts, str(getattr(counts, "name", "")))
    if kind is None and sign:
        raise InputError(
            f"These counts look like a running total: {sign}. Say whether they are "
            "kind='cumulative' or kind='new' (--kind)."
        )
    return series


def never_falls(counts: Floats) -> bool:
    """In a series that rises often enough for that to be odd."""
    rises = np.diff(counts)
    return bool(rises.min() >= 0 and np.count_nonzero(rises) >= _FEWEST_RISES)


def _sign_of_total(counts: Floats, header: str) -> str | None:
    rises = np.diff(counts)
    if _CUMULATIVE.search(header) or (_TOTAL.search(header) and rises.min() >= 0):
        return f"they are headed {header!r}"
    if never_falls(counts) and rises[-3:].mean() < _SLOWED * rises.max():
        return "they level off and never fall"
    return None
