"""The well-known compartment models. Rates are in continuous time, and contact rates per edge."""

import math
from dataclasses import dataclass

from groundswell.models.compartments import Named


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.inf


class _Recovering(Named):
    beta: float
    delta: float

    @property
    def r0(self) -> float:
        """In a well-mixed population."""
        return _ratio(self.beta, self.delta)


@dataclass(frozen=True, repr=False, eq=False)
class SI(Named):
    """Infection at rate `beta`, and no recovery.

    >>> gs.simulate(gs.path_network(3), gs.SI(beta=1), seeds=[0]).size
    3
    """

    beta: float

    def declaration(self) -> dict[str, float]:
        return {"S + I -> I": self.beta}


@dataclass(frozen=True, repr=False, eq=False)
class SIS(_Recovering):
    """Infection at rate `beta`, and recovery at rate `delta`, without immunity.

    >>> gs.SIS(beta=0.5, delta=0.25).r0
    2.0
    """

    beta: float
    delta: float

    def declaration(self) -> dict[str, float]:
        return {"S + I -> I": self.beta, "I -> S": self.delta}


@dataclass(frozen=True, repr=False, eq=False)
class SIR(_Recovering):
    """Infection at rate `beta`, and recovery for good at rate `delta`.

    >>> gs.simulate(gs.path_network(3), gs.SIR(beta=0, delta=1), seeds=[0]).frame["state"].to_list()
    ['R', 'S', 'S']
    """

    beta: float
    delta: float

    def declaration(self) -> dict[str, float]:
        return {"S + I -> I": self.beta, "I -> R": self.delta}


@dataclass(frozen=True, repr=False, eq=False)
class SEIR(_Recovering):
    """SIR in which the exposed turn infectious at rate `sigma`.

    >>> gs.SEIR(beta=0.5, sigma=0.2, delta=0.25).states
    ('S', 'E', 'I', 'R')
    """

    beta: float
    sigma: float
    delta: float

    def declaration(self) -> dict[str, float]:
        return {"S + I -> E": self.beta, "E -> I": self.sigma, "I -> R": self.delta}


@dataclass(frozen=True, repr=False, eq=False)
class SEIZ(Named):
    """A rumour with believers (I), sceptics (Z) and the undecided (E).

    An S meets an I at rate `beta`, and believes at once with probability `p`; meets a Z at rate
    `b`, and doubts at once with probability `l`; and otherwise turns E. An E comes to believe at
    rate `epsilon`, or on meeting an I at rate `rho`.

    >>> round(gs.SEIZ(beta=0.8, b=0.5, rho=0.3, epsilon=0.05, p=0.3, l=0.6).r_si, 2)
    2.17
    """

    beta: float
    b: float
    rho: float
    epsilon: float
    p: float
    l: float

    def declaration(self) -> dict[str, float]:
        return {
            "S + I -> I": self.beta * self.p,
            "S + I -> E": self.beta * (1 - self.p),
            "S + Z -> Z": self.b * self.l,
            "S + Z -> E": self.b * (1 - self.l),
            "E + I -> I": self.rho,
            "E -> I": self.epsilon,
        }

    @property
    def r_si(self) -> float:
        """The flow into E over the flow out of it. A curve of I hardly determines it."""
        return _ratio((1 - self.p) * self.beta + (1 - self.l) * self.b, self.rho + self.epsilon)
