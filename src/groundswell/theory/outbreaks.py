"""Epidemics on large random networks, from their degrees."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.data.network import Network
from groundswell.errors import InputError
from groundswell.models.base import Model
from groundswell.models.cascades import IndependentCascade
from groundswell.models.compartments import Compartmental, check_per_edge, require_plain
from groundswell.runtime.arrays import Floats
from groundswell.theory.degrees import DegreeLaw, GivenDegrees, degrees_of
from groundswell.theory.percolation import Sampled, sample_outbreaks
from groundswell.theory.percolation_kernels import Periods
from groundswell.theory.random_trees import largest_fixed_point

_LONGEST_PERIOD = 40  # mean periods, beyond which the chance is below rounding
_MOST_ROUNDS = 10**5
_CLOSE = 0.02  # a formula that is off by no more than this, beyond the runs' own noise, stands
_CLOSE_R0 = 0.1  # the same, as a share of R₀
_NOISE = 3  # standard errors


class Outbreak(NamedTuple):
    """The result of `theory.outbreak`.

    Attributes
    ----------
    transmissibility : float
        The chance that one edge passes it on.
    r0 : float
        The mean number that an early case infects.
    attack_rate : float
        The share infected, given a major outbreak.
    probability : float
        Of a major outbreak from one random seed.
    """

    transmissibility: float
    r0: float
    attack_rate: float
    probability: float

    @property
    def simulated(self) -> bool:
        """Whether the values come from runs, because the formulas fail on the given network."""
        return isinstance(self, SimulatedOutbreak)


class SimulatedOutbreak(Outbreak):
    """Its `r0` is the size of the second generation over that of the first."""

    __slots__ = ()


class _Transmission(NamedTuple):
    """The chance that a case infects a neighbour, for each length of its infectious period."""

    chances: Floats
    weights: Floats

    @classmethod
    def fixed(cls, chance: float) -> "_Transmission":
        return cls(np.array([float(chance)]), np.ones(1))


def outbreak(degrees: GivenDegrees, model: Model) -> Outbreak:
    """Find what an epidemic does on a network, or on a large random one with given degrees.

    The formulas take a network to be like a tree near each node, and otherwise random. So on a
    `Network` they are checked against runs from random seeds. If they are off by more than 0.02
    (for R₀, a tenth), as where friends share friends, the result is `simulated`: that of the runs.

    The probability is below the attack rate when a node's edges share one infectious period.

    Parameters
    ----------
    degrees : Network, float, distribution, mapping or list
        A network, a Poisson mean, a discrete SciPy distribution, ``{degree: share}``, or a list.
    model : SIR, SEIR or IndependentCascade
        Without weights, and in continuous time or in rounds.

    Returns
    -------
    Outbreak

    References
    ----------
    Newman (2002). Spread of epidemic disease on networks.

    Kenah and Robins (2007). Second look at the spread of epidemics on networks.

    Examples
    --------
    >>> found = gs.theory.outbreak(5, gs.SIR(beta=1, delta=1))
    >>> round(found.r0, 3), round(found.attack_rate, 3), round(found.probability, 3)
    (2.5, 0.893, 0.735)
    """
    check_per_edge(model)
    laws = degrees_of(degrees)
    transmission = _transmission(model)
    mean = float(transmission.chances @ transmission.weights)
    r0 = mean * laws.further_out_of.mean
    attack_rate = _connected(laws.into, laws.further_into, _Transmission.fixed(mean), r0)
    probability = _connected(laws.out_of, laws.further_out_of, transmission, r0)
    formulas = Outbreak(mean, r0, attack_rate, probability)
    if not isinstance(degrees, Network) or not degrees.n_nodes:
        return formulas
    runs = sample_outbreaks(degrees, Periods(transmission.chances, transmission.weights.cumsum()))
    if _agree(formulas, runs):
        return formulas
    return SimulatedOutbreak(mean, runs.r0, runs.attack_rate, runs.probability)


def _agree(formulas: Outbreak, runs: Sampled) -> bool:
    if abs(formulas.r0 - runs.r0) > _CLOSE_R0 * formulas.r0 + _NOISE * runs.r0_stderr:
        return False
    if max(formulas.probability, runs.probability) < _CLOSE and formulas.attack_rate < _CLOSE:
        return True  # the few runs that pass for outbreaks are the tail of those that die out
    stderr = math.sqrt(runs.probability * (1 - runs.probability) / runs.runs)
    is_as_likely = abs(formulas.probability - runs.probability) <= _CLOSE + _NOISE * stderr
    size_gap = abs(formulas.attack_rate - runs.attack_rate)
    return is_as_likely and size_gap <= _CLOSE + _NOISE * runs.attack_stderr


def _connected(law: DegreeLaw, further: DegreeLaw, transmission: _Transmission, r0: float) -> float:
    """The chance that a random node's live arcs go on without end."""

    def some_arc_goes_on(degrees: DegreeLaw, onward: float) -> float:
        log_misses = np.log1p(-np.minimum(transmission.chances * onward, 1 - 1e-16))
        by_period_and_degree = -np.expm1(np.outer(log_misses, degrees.k))
        return float(transmission.weights @ by_period_and_degree @ degrees.p)

    onward = largest_fixed_point(lambda share: some_arc_goes_on(further, share), r0)
    return some_arc_goes_on(law, onward)


def _transmission(model: Model) -> _Transmission:
    if isinstance(model, IndependentCascade) and not isinstance(model.p, str):
        return _Transmission.fixed(model.p)
    beta, delta = _infection_and_recovery(model)
    if not delta:
        return _Transmission.fixed(beta > 0)
    if not beta or (model.in_rounds and 1 in (beta, delta)):
        return _Transmission.fixed(beta)
    if model.in_rounds:
        rounds = np.arange(1, min(_LONGEST_PERIOD / delta, _MOST_ROUNDS) + 1)
        weights = (1 - delta) ** rounds
        return _Transmission(1 - (1 - beta) ** rounds, weights / weights.sum())
    # The trapezoid rule in the logarithm of the period is exact to rounding, at any ratio of rates.
    periods = np.exp(np.arange(-36, 4, 0.2))
    weights = periods * np.exp(-periods)
    return _Transmission(-np.expm1(-beta / delta * periods), weights / weights.sum())


def _infection_and_recovery(model: Model) -> tuple[float, float]:
    if isinstance(model, Compartmental) and not model.weighted and model.susceptibility is None:
        require_plain(model, "This theory")
        values = {(rule.before, rule.contact, rule.after): rule.value for rule in model.transitions}
        has_latency = values.pop(("E", None, "I"), 0) > 0
        infection = ("S", "I", "E" if has_latency else "I")
        recovery = ("I", None, "R")
        if set(values) == {infection, recovery}:
            return values[infection], values[recovery]
    raise InputError(
        "This theory covers SIR and SEIR without weights, and IndependentCascade with one p, "
        f"but not {model!r}."
    )
