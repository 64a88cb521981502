"""Testing a graph's degrees against graphs that the superstar model grows."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Ints, sum_by
from groundswell.runtime.streams import generator_for, key_for
from groundswell.superstar.growth_kernels import count_degrees, grow, grow_degrees
from groundswell.superstar.repeats import Repeats, Size

_BIN_TOPS = np.array([1, 2, 3, 4, *2 ** np.arange(3, 32)])  # wider where degrees are rarer


class Observed(NamedTuple):
    size: Size
    repeats: Repeats
    is_named: bool  # otherwise the superstar is whoever has the largest degree


class Grown(NamedTuple):
    misfit: float  # of a graph with the observed top degree and repeats
    runner_up: int  # its second-largest degree
    plain_top: int  # the largest degree of such a graph without a superstar


def misfit(others: Ints, top_degree: int, repeats: Repeats) -> float:
    """The deviance of the non-superstars' degrees from the limit law that is fitted to them."""
    law = repeats.law(Size.of(others, top_degree))
    counts = np.bincount(others)
    bins = np.searchsorted(_BIN_TOPS, np.arange(len(counts)))
    observed = sum_by(bins, counts, len(_BIN_TOPS))
    expected = -np.diff(law.tail(np.append(0, _BIN_TOPS))) * len(others)
    seen = observed > 0
    return float(observed[seen] @ np.log(observed[seen] / expected[seen].clip(1e-300)))


def grow_for_comparison(observed: Observed, rng: int, run: int) -> Grown:
    size, repeats, is_named = observed
    key = key_for(rng, "conditional", run)
    plain_key = key_for(rng, "plain", run)
    if size.extra_edges:
        random = generator_for(rng, "newcomers", run)
        degrees = grow_degrees(*repeats.draw(size, random), key)
        plain = grow_degrees(*repeats.draw(size.plain, random), plain_key)
    else:
        degrees = count_degrees(grow(size.n, 0.0, size.top_degree, key))
        plain = count_degrees(grow(size.n, 0.0, 0, plain_key))
    top = degrees.argmax() if size.extra_edges and not is_named else 0
    others = np.delete(degrees, top)
    return Grown(misfit(others, int(degrees[top]), repeats), int(others.max()), int(plain.max()))
