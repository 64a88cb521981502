"""Lengths of time with any law, as tables that kernels can read."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from groundswell.errors import InputError, check_number, check_probability
from groundswell.hints import Distribution, Duration
from groundswell.models.distributions import (
    described,
    is_discrete,
    is_distribution,
    quantiles_of,
    support_of,
    upper_quantiles_of,
)
from groundswell.runtime.arrays import Floats
from groundswell.tables.durations import seconds_in
from groundswell.tables.frames import is_several

Length: TypeAlias = Duration | Distribution | Iterable[Duration]

_LAST_HAZARD = 700.0  # e to the minus this is still a float
_FAR = 1e100  # an age that no run reaches
# The cumulative hazards at which quantiles are taken. Lines between them are good to 5 digits.
_HAZARDS = np.concatenate(
    [
        np.geomspace(1e-12, 1e-3, 300, endpoint=False),
        np.geomspace(1e-3, 40, 2000, endpoint=False),
        np.geomspace(40, _LAST_HAZARD, 60),
    ]
)
_MOST_ATOMS = 10**6  # of a discrete distribution
_NEGLIGIBLE = 1e-12


class Curve(NamedTuple):
    """A line through points that never go back. It may rise straight up, or stay flat."""

    times: Floats
    totals: Floats


@dataclass(frozen=True, eq=False, repr=False)
class After:
    """The time to a change that happens by itself, in place of its rate.

    A distribution, a list or a length with a unit may also stand alone. `After` is for a fixed
    length without a unit, a distribution with one, and a course that branches.

    Parameters
    ----------
    length : number, str, timedelta, SciPy distribution or list
        A fixed length such as 2 or "2d", its distribution, or a sample of observed ones.
    chance : float, optional
        Of the changes out of one state that have a chance, each person is bound for just one.
        Otherwise all of a state's changes compete, and the earliest happens.
    unit : str, optional
        What the numbers in `length` count, such as "d" or "h".

    Examples
    --------
    >>> onsets = {"E -> I": gs.After(2, chance=0.6), "E -> A": gs.After(1, chance=0.4)}
    >>> model = gs.Compartments({"S + I -> E": 50, **onsets})
    >>> many = gs.ensemble(gs.path_network(2), model, seeds=[0], runs=10_000, rng=1)
    >>> round(many.states["A"][1], 1)
    0.4
    """

    length: Length
    _: KW_ONLY
    chance: float | None = None
    unit: str | None = None

    def __post_init__(self) -> None:
        if self.chance is not None:
            check_probability("chance", self.chance)
        if isinstance(self.length, Mapping):
            raise InputError(
                "A duration cannot be a mapping. For lengths with chances, give "
                "scipy.stats.rv_discrete(values=(lengths, chances))."
            )
        if is_distribution(self.length):
            _check_support(self.length)
        elif is_several(self.length):
            object.__setattr__(self, "length", tuple(self.length))
        if self.unit is not None and (not self._seconds or self._has_own_unit):
            raise InputError(
                f"unit says what plain numbers count, such as 'd' or 'h'. It cannot be "
                f"{self.unit!r} here."
            )
        if not is_distribution(self.length):
            _lengths(self._sample)

    @property
    def _sample(self) -> tuple[Any, ...]:
        return self.length if isinstance(self.length, tuple) else (self.length,)

    @property
    def _has_own_unit(self) -> bool:
        return any(seconds_in(length) is not None for length in self._sample[:1])

    @property
    def _seconds(self) -> float | None:
        """In one of the numbers of `length`."""
        return 1.0 if self.unit is None else seconds_in(f"1{self.unit}")

    @property
    def has_unit(self) -> bool:
        """Whether it is known in seconds."""
        return self.unit is not None or self._has_own_unit

    @cached_property
    def hazard(self) -> Curve:
        """The cumulative hazard by time: a wait ends where this passes an exponential draw."""
        if not is_distribution(self.length):
            times, counts = np.unique(_lengths(self._sample), return_counts=True)
            curve = _of_atoms(times, counts.cumsum() / counts.sum())
        elif is_discrete(self.length):
            times = _atoms(self.length)
            curve = _of_atoms(times, self.length.cdf(times))
        else:
            curve = _of_quantiles(self.length)
        return Curve(curve.times * float(self._seconds or 1), curve.totals)

    @cached_property
    def mean(self) -> float:
        """The mean length, in seconds if it has a unit."""
        times, hazards = self.hazard
        return float(np.trapezoid(times, -np.expm1(-hazards)))

    def __repr__(self) -> str:
        options = {"chance": self.chance, "unit": self.unit}
        given = [f"{name}={value!r}" for name, value in options.items() if value is not None]
        return f"After({', '.join([shown(self.length), *given])})"


def is_wait(value: object) -> bool:
    """Whether something that stands for a rate is a length of time instead."""
    if isinstance(value, Real | Mapping):
        return isinstance(value, np.timedelta64)
    is_length = seconds_in(value) is not None
    return isinstance(value, After) or is_length or is_distribution(value) or is_several(value)


def wait_of(value: Any) -> After:
    return value if isinstance(value, After) else After(value)


def shown(value: object) -> str:
    """A parameter as it was typed, or in short."""
    if is_distribution(value):
        return described(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {shown(each)}" for key, each in value.items()) + "}"
    if is_several(value):
        values = list(value)
        return f"<{len(values):,} observed>" if len(values) > 8 else repr(value)
    return repr(value)


class Profile(NamedTuple):
    """Infectiousness, added up over the time since infection."""

    curve: Curve
    has_unit: bool


def profile_of(given: Any) -> Profile:
    """From a distribution, whose density it is, or from the factor that holds from each age on."""
    if isinstance(given, Mapping) and given:
        ages = After(list(given))
        order = np.argsort(_lengths(ages._sample))
        times = np.concatenate([[0], _lengths(ages._sample)[order], [_FAR]])
        factors = np.array([check_number("infectiousness", each) for each in given.values()])
        totals = np.cumsum(np.append(0, factors[order]) * np.diff(times))
        return Profile(Curve(times, np.append(0, totals)), ages.has_unit)
    wait = wait_of(given) if is_wait(given) else None
    if wait is None or not is_distribution(wait.length) or is_discrete(wait.length):
        raise InputError(
            "infectiousness must be a continuous SciPy distribution, or map times since infection "
            f"to the factor from then on, such as {{0: 0.2, 2: 1, 5: 0.1}}, not {shown(given)}."
        )
    times, hazards = wait.hazard
    return Profile(Curve(times, -np.expm1(-hazards)), wait.has_unit)


def _check_support(distribution: Distribution) -> None:
    low, _ = support_of("a duration", distribution)
    if not low >= 0:
        problem = "parameters that it cannot take" if np.isnan(low) else "negative values"
        raise InputError(
            f"The distribution {described(distribution)} has {problem}, and a duration cannot be "
            "negative. Use one such as scipy.stats.gamma, lognorm or truncnorm."
        )


def _lengths(sample: tuple[Any, ...]) -> Floats:
    seconds = [seconds_in(length) for length in sample]
    if len({length is None for length in seconds}) != 1:
        raise InputError("A sample of durations needs some values, all with a unit or all without.")
    if isinstance(sample[0], str) and seconds[0] is None:
        raise InputError(f"A duration must be a number or such as '6h' or '2d', not {sample[0]!r}.")
    numbers = sample if seconds[0] is None else seconds
    return np.array([check_number("A duration", number) for number in numbers])


def _atoms(distribution: Distribution) -> Floats:
    first, last = quantiles_of(distribution, np.array([_NEGLIGIBLE, 1 - _NEGLIGIBLE]))
    if not last - first < _MOST_ATOMS:
        raise InputError(f"{described(distribution)} has too many values. Use a continuous one.")
    # Whole steps, and any other values that the distribution takes
    between = quantiles_of(distribution, np.linspace(0, 1, 10_001)[1:-1])
    return np.union1d(np.arange(first, last + 1), np.append(between, last))


def _of_atoms(times: Floats, shares_so_far: Floats) -> Curve:
    with np.errstate(divide="ignore"):
        hazards = np.append(-np.log1p(-shares_so_far[:-1].clip(max=1)), np.inf)
    steps = np.append(0, hazards.clip(max=_LAST_HAZARD)).repeat(2)[1:-1]
    return Curve(times.repeat(2), steps)


def _of_quantiles(distribution: Distribution) -> Curve:
    is_early = _HAZARDS < 1
    with np.errstate(all="ignore"):
        early = quantiles_of(distribution, -np.expm1(-_HAZARDS[is_early]))
        late = upper_quantiles_of(distribution, np.exp(-_HAZARDS[~is_early]))
    times = np.concatenate([support_of("a duration", distribution)[:1], early, late])
    is_known = times < _FAR  # far out, some quantiles cannot be computed
    return Curve(np.maximum.accumulate(times[is_known]), np.append(0, _HAZARDS)[is_known])
