"""Degree distributions, however they are given."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np

from groundswell.data.network import Network, require_lasting
from groundswell.errors import InputError, check_number
from groundswell.runtime.arrays import Floats, Ints

_NEGLIGIBLE = 1e-16  # a tail that a float cannot add to 1
_MOST_DEGREES = 10**6


@runtime_checkable
class DiscreteDistribution(Protocol):
    """Such as `scipy.stats.poisson(5)`."""

    def pmf(self, k: Any, /) -> Any: ...

    def sf(self, k: Any, /) -> Any: ...


GivenDegrees: TypeAlias = (
    Network | float | DiscreteDistribution | Mapping[int, float] | Sequence[int] | Ints
)


class DegreeLaw(NamedTuple):
    k: Ints
    p: Floats

    @classmethod
    def of(cls, values: Ints, weights: Floats | Ints | None = None) -> "DegreeLaw":
        totals = np.bincount(values.clip(0), weights)
        k = np.flatnonzero(totals)
        if not len(k):
            return cls(np.zeros(1, int), np.ones(1))
        return cls(k, totals[k] / totals.sum())

    @property
    def mean(self) -> float:
        return float(self.k @ self.p)


class Degrees(NamedTuple):
    """The arcs into and out of a random node, and the further arcs of a node found along an arc."""

    into: DegreeLaw
    out_of: DegreeLaw
    further_into: DegreeLaw
    further_out_of: DegreeLaw


def degrees_of(given: GivenDegrees) -> Degrees:
    if isinstance(given, Network):
        require_lasting(given, "This theory")
    if isinstance(given, Network) and given.directed:
        k_in = given.in_degrees
        k_out = given.arcs.degrees
        return Degrees(
            into=DegreeLaw.of(k_in),
            out_of=DegreeLaw.of(k_out),
            further_into=DegreeLaw.of(k_in, weights=k_out),
            further_out_of=DegreeLaw.of(k_out, weights=k_in),
        )
    law = _law(given)
    further = DegreeLaw.of(law.k - 1, weights=law.k * law.p)
    return Degrees(law, law, further, further)


def _law(given: GivenDegrees) -> DegreeLaw:
    from scipy import stats

    if isinstance(given, Network):
        return DegreeLaw.of(given.in_degrees)
    if isinstance(given, Real):
        return _tabulated(
            stats.poisson(check_number("The mean degree", given, 0, _MOST_DEGREES / 2))
        )
    if isinstance(given, DiscreteDistribution):
        return _tabulated(given)
    if isinstance(given, Mapping):
        k = np.array(list(given))
        shares = np.array(list(given.values()), float)
    else:
        k = np.asarray(given)
        shares = np.ones(k.shape)
    are_degrees = k.ndim == 1 and k.dtype.kind in "iu" and len(k) > 0 and k.min() >= 0
    if not are_degrees or not shares.min() >= 0:
        raise InputError(
            "degrees must be a network, a mean (for Poisson), a discrete SciPy distribution, a "
            "mapping from degree to share, or a list of whole degrees."
        )
    return DegreeLaw.of(k, shares)


def _tabulated(distribution: DiscreteDistribution) -> DegreeLaw:
    largest = 8
    while largest < _MOST_DEGREES and distribution.sf(largest) >= _NEGLIGIBLE:
        largest *= 2
    k = np.arange(min(largest, _MOST_DEGREES) + 1)
    return DegreeLaw.of(k, distribution.pmf(k))
