"""A graph's degrees beside the superstar law and that of preferential attachment."""

from functools import cached_property

import numpy as np
import polars as pl

from groundswell.results.words.superstar import Closer
from groundswell.runtime.arrays import Ints
from groundswell.superstar.repeats import Repeats, Size

_COMMON_DEGREES = (1, 2, 3, 4)  # those at which the laws' errors are compared
_CURVE_POINTS = 60


class DegreeLaws:
    """The degrees of all but the superstar, against both laws.

    Attributes
    ----------
    frame, errors, log_likelihood_difference, closer
        As in `SuperstarFit`.
    """

    def __init__(self, others: Ints, size: Size, repeats: Repeats) -> None:
        self._others = others
        self._laws = {"superstar": repeats.law(size), "attachment": repeats.law(size.plain)}

    @cached_property
    def frame(self) -> pl.DataFrame:
        counts = np.bincount(self._others, minlength=max(_COMMON_DEGREES) + 1)
        degrees = np.union1d(np.flatnonzero(counts), _COMMON_DEGREES)
        return pl.DataFrame(
            {
                "degree": degrees,
                "nodes": counts[degrees],
                "observed": counts[degrees] / len(self._others),
                **{name: np.exp(law.log_share(degrees)) for name, law in self._laws.items()},
            }
        )

    @property
    def errors(self) -> pl.DataFrame:
        predicted = pl.col("superstar", "attachment")
        relative = (predicted - pl.col("observed")).abs() / predicted
        return self.frame.head(len(_COMMON_DEGREES)).select("degree", relative).fill_nan(0)

    @property
    def least_error(self) -> float:
        """The mean of `errors`, for the better of the two laws."""
        return float(min(self.errors.drop("degree").mean().row(0)))

    @property
    def log_likelihood_difference(self) -> float:
        seen = self.frame.filter(pl.col("nodes") > 0)
        superstar, attachment = (
            law.log_share(seen["degree"].to_numpy()) for law in self._laws.values()
        )
        return float(seen["nodes"].to_numpy() @ (superstar - attachment))

    @property
    def closer(self) -> Closer:
        errors = self.errors.sum()
        by_errors = errors["attachment"][0] - errors["superstar"][0]
        by_likelihood = self.log_likelihood_difference
        if by_errors > 0 and by_likelihood > 0:
            return "superstar"
        if by_errors < 0 and by_likelihood < 0:
            return "attachment"
        return "mixed"

    @property
    def tails(self) -> pl.DataFrame:
        """For a figure: each law's share with at least this `degree`."""
        largest = max(self._others.max(), *_COMMON_DEGREES)
        degrees = np.unique(np.geomspace(1, largest, _CURVE_POINTS).round().astype(int))
        tails = {name: law.tail(degrees - 1) for name, law in self._laws.items()}
        return pl.DataFrame({"degree": degrees, **tails})
