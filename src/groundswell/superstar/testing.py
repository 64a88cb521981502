"""Testing a graph's degrees against graphs that the superstar model grows."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Ints, sum_by
from groundswell.runtime.streams import key_for
from groundswell.superstar.growth_kernels import count_degrees, degrees_with_repeats, grow
from groundswell.superstar.repeats import Retweeting

_BIN_TOPS = np.array([1, 2, 3, 4, *2 ** np.arange(3, 32)])  # wider where degrees are rarer


class Observed(NamedTuple):
    n: int
    top_degree: int
    extra_edges: int
    is_named: bool  # otherwise the superstar is whoever has the largest degree


class Grown(NamedTuple):
    misfit: float  # of a graph with the observed top degree and repeats
    runner_up: int  # its second-largest degree
    plain_top: int  # the largest degree of such a graph without a superstar


def misfit(others: Ints, top_degree: int) -> float:
    """The deviance of the non-superstars' degrees from the limit law that is fitted to them."""
    edges = (int(others.sum()) + top_degree) // 2
    law = Retweeting.fitted(len(others) + 1, top_degree, edges - len(others))
    counts = np.bincount(others)
    bins = np.searchsorted(_BIN_TOPS, np.arange(len(counts)))
    observed = sum_by(bins, counts, len(_BIN_TOPS))
    expected = -np.diff(law.tail(np.append(0, _BIN_TOPS))) * len(others)
    seen = observed > 0
    return float(observed[seen] @ np.log(observed[seen] / expected[seen].clip(1e-300)))


def grow_for_comparison(observed: Observed, rng: int, run: int) -> Grown:
    n, top_degree, extra_edges, is_named = observed
    key = key_for(rng, "conditional", run)
    plain_key = key_for(rng, "plain", run)
    if extra_edges:
        degrees = degrees_with_repeats(n, Retweeting.fitted(n, top_degree, extra_edges), key)
        plain = degrees_with_repeats(n, Retweeting.fitted(n, 1, extra_edges), plain_key)
    else:
        degrees = count_degrees(grow(n, 0.0, top_degree, key))
        plain = count_degrees(grow(n, 0.0, 0, plain_key))
    top = degrees.argmax() if extra_edges and not is_named else 0
    others = np.delete(degrees, top)
    return Grown(misfit(others, int(degrees[top])), int(others.max()), int(plain.max()))
