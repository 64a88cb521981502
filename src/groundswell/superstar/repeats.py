"""The superstar model when a newcomer retweets 1 + Poisson times.

Each retweet goes to the superstar with probability p, and otherwise to another account in
proportion to 1 + the times that it was retweeted. Without repeats this is the model of a tree.
"""

import math
from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.superstar.laws import log_yule, log_yule_tail

_SPREADS = 8  # of a Poisson law, beyond which it is below rounding


class Retweeting(NamedTuple):
    """What one newcomer does."""

    p: float  # the chance that its first retweet goes to the superstar
    joins_later: float  # the chance that only a later one does
    further: float  # the mean number of its later retweets of other accounts

    @classmethod
    def fitted(cls, n: int, top_degree: int, extra_edges: int) -> "Retweeting":
        """That which gives this top degree and so many edges beyond a tree's, on average."""
        from scipy.optimize import brentq

        joins = (top_degree - 1) / (n - 2)
        extra = extra_edges / (n - 2)
        if not extra or joins in (0, 1):
            return cls(joins, 0.0, extra)

        def surplus(p: float) -> float:
            further = max(extra - (joins - p), 0)
            return 1 - (1 - p) * math.exp(-further * p / (1 - p)) - joins

        p = brentq(surplus, 0, joins)
        return cls(p, joins - p, max(extra - (joins - p), 0.0))

    def tail(self, degrees: Ints) -> Floats:
        """In a large graph, the share of the non-superstars whose degree is above each of these."""
        more = self._more_links()
        needed = degrees[:, None] - np.arange(len(more))
        return np.asarray(np.exp(log_yule_tail(needed.clip(0), self._growth)) @ more)

    def log_share(self, degrees: Ints) -> Floats:
        """The logarithm of the share that has each of these degrees."""
        from scipy.special import logsumexp

        more = self._more_links()
        rest = degrees[:, None] - np.arange(len(more))
        logs = np.where(rest > 0, log_yule(rest.clip(1), self._growth), -np.inf)
        return np.asarray(logsumexp(logs, axis=1, b=more))

    @property
    def _growth(self) -> float:
        """The power of the graph's size like which an account's retweets grow."""
        retweets = 1 - self.p + self.further
        return retweets / (1 + retweets)

    def _more_links(self) -> Floats:
        """The chances that a newcomer makes 0, 1, 2, … links beyond its first."""
        from scipy.special import gammaln, xlogy

        counts = np.arange(math.ceil(self.further + _SPREADS * (math.sqrt(self.further) + 1)))
        poisson = np.exp(xlogy(counts, self.further) - self.further - gammaln(counts + 1))
        return np.asarray(np.convolve(poisson, [1 - self.joins_later, self.joins_later]))
