"""The superstar model when newcomers retweet more than once.

Each retweet goes to the superstar with probability p, and otherwise to another account in
proportion to 1 + the times that it was retweeted. Without repeats this is the model of a tree.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from groundswell.data.arcs import Arcs
from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.streams import generator_for
from groundswell.superstar.laws import log_yule, log_yule_tail

_SPREADS = 8  # of a Poisson law, beyond which it is below rounding


class Size(NamedTuple):
    n: int
    top_degree: int
    extra_edges: int  # beyond those of a tree

    @classmethod
    def of(cls, others: Ints, top_degree: int) -> "Size":
        edges = (int(others.sum()) + top_degree) // 2
        return cls(len(others) + 1, top_degree, edges - len(others))

    @property
    def joins(self) -> float:
        """The share of the newcomers who retweeted the superstar."""
        return (self.top_degree - 1) / (self.n - 2)

    @property
    def extra(self) -> float:
        """For each newcomer."""
        return self.extra_edges / (self.n - 2)

    @property
    def plain(self) -> "Size":
        """Without a superstar."""
        return self._replace(top_degree=1)


class Newcomers(NamedTuple):
    joins: Flags  # whether each retweets the superstar
    links: Ints  # how many accounts it retweets, the superstar among them


class LimitLaw(NamedTuple):
    """A non-superstar's degree in a large graph: its own links, and a Yule-Simon law for more."""

    repeats: Floats  # the chances that a newcomer makes 0, 1, 2, … links beyond its first
    size: Size

    def tail(self, degrees: Ints) -> Floats:
        """The share whose degree is above each of these."""
        rest = degrees[:, None] - np.arange(len(self.repeats))
        return np.asarray(np.exp(log_yule_tail(rest.clip(0), self._growth)) @ self.repeats)

    def log_share(self, degrees: Ints) -> Floats:
        """The logarithm of the share that has each of these degrees."""
        from scipy.special import logsumexp

        rest = degrees[:, None] - np.arange(len(self.repeats))
        logs = np.where(rest > 0, log_yule(rest.clip(1), self._growth), -np.inf)
        return np.asarray(logsumexp(logs, axis=1, b=self.repeats))

    @property
    def _growth(self) -> float:
        """The power of the graph's size like which an account's retweets grow."""
        to_others = 1 + self.size.extra - self.size.joins
        return to_others / (1 + to_others)


class PoissonRepeats:
    """Where it is not known who retweeted whom, each newcomer retweets 1 + Poisson times."""

    def law(self, size: Size) -> LimitLaw:
        from scipy.special import gammaln, xlogy

        later, further = _later_retweets(size)
        counts = np.arange(math.ceil(further + _SPREADS * (math.sqrt(further) + 1)))
        poisson = np.exp(xlogy(counts, further) - further - gammaln(counts + 1))
        return LimitLaw(np.convolve(poisson, [1 - later, later]), size)

    def draw(self, size: Size, random: np.random.Generator) -> Newcomers:
        later, further = _later_retweets(size)
        drawn = random.random(size.n)
        return Newcomers(drawn < size.joins, 1 + (drawn < later) + random.poisson(further, size.n))


def _later_retweets(size: Size) -> tuple[float, float]:
    """The chance of joining the superstar only after a first retweet, and the mean of the rest."""
    from scipy.optimize import brentq

    if not size.extra or size.joins in (0, 1):
        return 0.0, size.extra

    def further(p: float) -> float:
        return max(size.extra - (size.joins - p), 0.0)

    def surplus(p: float) -> float:
        return 1 - (1 - p) * math.exp(-further(p) * p / (1 - p)) - size.joins

    p = brentq(surplus, 0, size.joins)
    return size.joins - p, further(p)


@dataclass(frozen=True, eq=False)
class ObservedRepeats:
    """The newcomers retweet as many accounts as the graph's own people did, in a random order."""

    people: Newcomers

    @classmethod
    def of(cls, arcs: Arcs, top: int, extra_edges: int) -> "ObservedRepeats":
        """The arrows may point either way: the superstar's show which end retweets."""
        retweeted = arcs.tails()
        retweeting = arcs.heads
        if np.count_nonzero(retweeting == top) > arcs.degrees[top]:
            retweeted, retweeting = retweeting, retweeted
        joins = np.zeros(arcs.n_nodes, bool)
        joins[retweeting[retweeted == top]] = True
        joins[retweeted[retweeting == top]] = True
        links = joins + np.bincount(retweeting[retweeted != top], minlength=arcs.n_nodes)
        repeats = (np.delete(links, top) - 1).clip(0)
        # In the model everyone retweets. Those who did not take over some of the others' repeats.
        owners = np.repeat(np.arange(len(repeats)), repeats)
        kept = generator_for(0, "repeats").choice(owners, extra_edges, replace=False)
        return cls(Newcomers(np.delete(joins, top), 1 + np.bincount(kept, minlength=len(repeats))))

    @cached_property
    def _shares(self) -> Floats:
        return np.bincount(self.people.links - 1) / len(self.people.links)

    def law(self, size: Size) -> LimitLaw:
        return LimitLaw(self._shares, size)

    def draw(self, size: Size, random: np.random.Generator) -> Newcomers:
        order = np.append(0, random.permutation(size.n - 1))
        return Newcomers(self.people.joins[order] & (size.top_degree > 1), self.people.links[order])


Repeats: TypeAlias = PoissonRepeats | ObservedRepeats
