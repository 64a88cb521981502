"""The well-known compartment models. Rates are in continuous time, and contact rates per edge."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from groundswell.errors import InputError, check_probability
from groundswell.hints import PerNode
from groundswell.models.compartments import Compartmental, Compartments
from groundswell.models.rates import Rate, rate_of
from groundswell.models.transitions import infectious_states
from groundswell.models.waits import After, Length, is_wait, wait_of

# Each rate's name when it is a probability per round
PER_ROUND = {
    "beta": "p_infect",
    "delta": "p_recover",
    "sigma": "p_onset",
    "epsilon": "p_onset",
    "b": "p_doubt",
    "rho": "p_persuade",
}
_LENGTHS = {"delta": "duration", "sigma": "latent"}  # what may be given in place of these rates


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.inf


@dataclass(frozen=True, repr=False, eq=False)
class Epidemic(Compartmental):
    """A compartment model whose states and parameters have well-known names."""

    STATES: ClassVar[tuple[str, ...]]
    RATES: ClassVar[tuple[str, ...]]
    SHARES: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.SHARES:
            check_probability(name, self.settings.get(name))
        self._check_times()

    def _pace(self, name: str) -> Any:
        """A rate, or the duration in its place."""
        rate = getattr(self, name)
        length = getattr(self, _LENGTHS[name]) if name in _LENGTHS else None
        if name in _LENGTHS and (rate is None) == (length is None):
            raise InputError(
                f"{type(self).__name__} needs either the rate {name} (--{name}) or "
                f"{_LENGTHS[name]}= (--{_LENGTHS[name]}), and not both."
            )
        if length is not None:
            return wait_of(length)
        if is_wait(rate) and name not in (*_LENGTHS, "epsilon"):
            raise InputError(f"{name} is a rate of contact, such as 0.3 or '0.3/d', not {rate!r}.")
        return wait_of(rate) if is_wait(rate) else rate_of(name, rate)

    @staticmethod
    def _declare(given: Mapping[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    @cached_property
    def declaration(self) -> dict[str, Any]:
        return self._declare(self.settings | {name: self._pace(name) for name in self.RATES})

    def _scaled(self, factor: float) -> Self:
        rates = {
            name: getattr(self, name) * factor for name in self.RATES if self._is_contact(name)
        }
        return replace(self, well_mixed=False, **rates)

    def _is_contact(self, rate: str) -> bool:
        """Whether a rate belongs to a change by contact."""
        none: dict[str, Any] = {rate: 0}
        return bool((replace(self, **none).contact_rates != self.contact_rates).any())

    @classmethod
    def discrete(
        cls, *, weighted: bool = False, susceptibility: PerNode | None = None, **chances: float
    ) -> Compartments:
        """Make the same model in rounds, with probabilities in place of rates.

        Parameters
        ----------
        weighted, susceptibility : optional
            As in `Compartments`.
        **chances : float
            `p_infect` for beta, `p_recover` for delta, `p_onset` for sigma or epsilon, `p_doubt`
            for b, and `p_persuade` for rho. Shares keep their names.

        Returns
        -------
        Compartments

        Examples
        --------
        >>> gs.SIR.discrete(p_infect=0.3, p_recover=0.5).probabilities
        {'S + I -> I': 0.3, 'I -> R': 0.5}
        """
        names = {name: PER_ROUND.get(name, name) for name in cls.RATES + cls.SHARES}
        if set(chances) != set(names.values()):
            raise InputError(
                f"Discrete {cls.__name__} takes the probabilities {', '.join(names.values())}."
            )
        given = {name: rate_of(own, chances[own], True) for name, own in names.items()}
        return Compartments(
            probabilities=cls._declare(given),
            order=cls.STATES,
            weighted=weighted,
            susceptibility=susceptibility,
        )

    @property
    def states(self) -> tuple[str, ...]:
        return self.STATES

    @cached_property
    def active(self) -> tuple[str, ...]:
        return infectious_states(self.transitions, self.STATES)

    @property
    def in_rounds(self) -> bool:
        return False


def declare(model: Epidemic, given: Mapping[str, Any]) -> dict[str, Any]:
    """The transitions' rates under other parameters, which may be whole arrays."""
    return model._declare(given)


class _Recovering(Epidemic):
    @property
    def _has_r0(self) -> bool:
        return not self.layer_rates and self.profile is None

    @property
    def r0(self) -> float:
        """The basic reproduction number in a well-mixed population."""
        if not self._has_r0:
            raise InputError("R₀ is not defined for rates that differ by layer or with time.")
        infection, *_, recovery = self.transitions
        return _ratio(infection.value, recovery.value)

    @property
    def derived(self) -> dict[str, float]:
        return {"r0": self.r0} if self._has_r0 else {}


@dataclass(frozen=True, repr=False, eq=False)
class SI(Epidemic):
    """Infection, and no recovery.

    Parameters
    ----------
    beta : float, str or mapping
        The rate of infection along one edge, perhaps with a unit ("0.3/d"), or one for each layer.
    weighted, susceptibility, infectiousness, well_mixed : optional
        As in `Compartments`.

    Examples
    --------
    >>> gs.simulate(gs.path_network(3), gs.SI(beta=1), seeds=[0]).size
    3
    """

    STATES = ("S", "I")
    RATES = ("beta",)
    beta: Rate

    @staticmethod
    def _declare(given: Mapping[str, Any]) -> dict[str, Any]:
        return {"S + I -> I": given["beta"]}


@dataclass(frozen=True, repr=False, eq=False)
class SIS(_Recovering):
    """Infection, and recovery without immunity.

    Parameters
    ----------
    beta : float, str or mapping
        The rate of infection along one edge, perhaps with a unit ("0.3/d"), or one for each layer.
    delta : float, optional
        The rate of recovery.
    duration : number, str, SciPy distribution or list, optional
        In its place, the infectious period: a fixed length, its distribution, or observed ones.
    weighted, susceptibility, infectiousness, well_mixed : optional
        As in `Compartments`.

    Examples
    --------
    >>> gs.SIS(beta=0.5, delta=0.25).r0
    2.0
    """

    STATES = ("S", "I")
    RATES = ("beta", "delta")
    beta: Rate
    delta: float | Length | After | None = None
    _: KW_ONLY
    duration: Length | After | None = None

    @staticmethod
    def _declare(given: Mapping[str, Any]) -> dict[str, Any]:
        return {"S + I -> I": given["beta"], "I -> S": given["delta"]}


@dataclass(frozen=True, repr=False, eq=False)
class SIR(_Recovering):
    """Infection, and recovery for good.

    Parameters
    ----------
    beta : float, str or mapping
        The rate of infection along one edge, perhaps with a unit ("0.3/d"), or one for each layer.
    delta : float, optional
        The rate of recovery.
    duration : number, str, SciPy distribution or list, optional
        In its place, the infectious period: a fixed length, its distribution, or observed ones.
    weighted, susceptibility, infectiousness, well_mixed : optional
        As in `Compartments`.

    References
    ----------
    Kermack and McKendrick (1927). A contribution to the mathematical theory of epidemics.

    Examples
    --------
    >>> gs.simulate(gs.path_network(3), gs.SIR(beta=0, delta=1), seeds=[0]).frame["state"].to_list()
    ['R', 'S', 'S']
    """

    STATES = ("S", "I", "R")
    RATES = ("beta", "delta")
    beta: Rate
    delta: float | Length | After | None = None
    _: KW_ONLY
    duration: Length | After | None = None

    @staticmethod
    def _declare(given: Mapping[str, Any]) -> dict[str, Any]:
        return {"S + I -> I": given["beta"], "I -> R": given["delta"]}


@dataclass(frozen=True, repr=False, eq=False)
class SEIR(_Recovering):
    """SIR in which the infected are first exposed, and not yet infectious.

    Parameters
    ----------
    beta : float, str or mapping
        The rate of infection along one edge, perhaps with a unit ("0.3/d"), or one for each layer.
    sigma : float, optional
        The rate of turning infectious.
    latent : number, str, SciPy distribution or list, optional
        In its place, the time until then, given like `duration`.
    delta : float, optional
        The rate of recovery.
    duration : number, str, SciPy distribution or list, optional
        In its place, the infectious period: a fixed length, its distribution, or observed ones.
    weighted, susceptibility, infectiousness, well_mixed : optional
        As in `Compartments`.

    Examples
    --------
    >>> gs.SEIR(beta=0.5, sigma=0.2, delta=0.25).states
    ('S', 'E', 'I', 'R')
    """

    STATES = ("S", "E", "I", "R")
    RATES = ("beta", "sigma", "delta")
    beta: Rate
    sigma: float | Length | After | None = None
    delta: float | Length | After | None = None
    _: KW_ONLY
    latent: Length | After | None = None
    duration: Length | After | None = None

    @staticmethod
    def _declare(given: Mapping[str, Any]) -> dict[str, Any]:
        return {"S + I -> E": given["beta"], "E -> I": given["sigma"], "I -> R": given["delta"]}


@dataclass(frozen=True, repr=False, eq=False)
class SEIZ(Epidemic):
    """A rumour with believers (I), sceptics (Z) and the undecided (E).

    Parameters
    ----------
    beta, b : float
        The rates at which an S meets an I, and a Z.
    rho : float
        The rate at which an E meets an I, and comes to believe.
    epsilon : float
        The rate at which an E comes to believe unprompted.
    p, l : float
        The chances that an S who meets an I believes at once, and that one who meets a Z doubts at
        once. Otherwise they turn E.
    weighted, susceptibility, infectiousness, well_mixed : optional
        As in `Compartments`.

    References
    ----------
    Jin, Dougherty, Saraf, Cao and Ramakrishnan (2013). Epidemiological modeling of news and rumors
    on Twitter.

    Examples
    --------
    >>> round(gs.SEIZ(beta=0.8, b=0.5, rho=0.3, epsilon=0.05, p=0.3, l=0.6).r_si, 2)
    2.17
    """

    STATES = ("S", "E", "I", "Z")
    RATES = ("beta", "b", "rho", "epsilon")
    SHARES = ("p", "l")
    beta: float
    b: float
    rho: float
    epsilon: float
    p: float
    l: float

    @staticmethod
    def _declare(given: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "S + I -> I": given["beta"] * given["p"],
            "S + I -> E": given["beta"] * (1 - given["p"]),
            "S + Z -> Z": given["b"] * given["l"],
            "S + Z -> E": given["b"] * (1 - given["l"]),
            "E + I -> I": given["rho"],
            "E -> I": given["epsilon"],
        }

    @property
    def r_si(self) -> float:
        """The flow into E over the flow out of it. A curve of I hardly determines it."""
        _, from_believers, _, from_sceptics, persuaded, unprompted = self.transitions
        inflow = from_believers.value + from_sceptics.value
        return _ratio(inflow, persuaded.value + unprompted.value)

    @property
    def derived(self) -> dict[str, float]:
        return {"r_si": self.r_si}
