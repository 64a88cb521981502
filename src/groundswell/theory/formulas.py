"""Closed forms for the well-known models in a well-mixed population."""

import math

from scipy import special

from groundswell.errors import InputError, check_probability
from groundswell.models.compartments import Compartmental, require_plain
from groundswell.models.epidemics import SEIR, SIR, SIS


def _require(model: object, *kinds: type) -> None:
    if not isinstance(model, kinds):
        names = " or ".join(kind.__name__ for kind in kinds)
        raise InputError(f"This formula is for {names}, not {model!r}.")
    assert isinstance(model, Compartmental)
    require_plain(model, "This formula")


def final_size(model: SIR | SEIR | SIS, *, infected: float = 0) -> float:
    """Find the share that is ever infected, or for SIS the endemic share.

    Parameters
    ----------
    model : SIR, SEIR or SIS
        Its rates.
    infected : float, default 0
        The share at the start.

    Returns
    -------
    float

    References
    ----------
    Kermack and McKendrick (1927). A contribution to the mathematical theory of epidemics.

    Examples
    --------
    >>> round(gs.theory.final_size(gs.SIR(beta=0.5, delta=0.25), infected=0.01), 4)
    0.8002
    """
    _require(model, SIR, SEIR, SIS)
    r0 = model.r0
    susceptible = 1 - check_probability("infected", infected)
    if isinstance(model, SIS):
        return 1 - 1 / max(r0, 1)
    if r0 == math.inf:
        return 1.0
    if r0 == 0 or (r0 <= 1 and not infected):
        return float(infected)
    return float(1 + special.lambertw(-r0 * susceptible * math.exp(-r0)).real / r0)


def peak(model: SIR, *, infected: float = 0) -> float:
    """Find the largest share that is infectious at once.

    Parameters
    ----------
    model : SIR
        Its rates.
    infected : float, default 0
        The share at the start.

    Returns
    -------
    float

    Examples
    --------
    >>> round(gs.theory.peak(gs.SIR(beta=0.5, delta=0.25), infected=0.01), 4)
    0.1585
    """
    _require(model, SIR)
    effective = model.r0 * (1 - check_probability("infected", infected))
    if effective == math.inf:
        return 1.0
    if not effective > 1:
        return float(infected)
    return 1 - (1 + math.log(effective)) / model.r0


def growth_rate(model: SIR | SEIR | SIS) -> float:
    """Find the exponential rate at which a small outbreak grows.

    Parameters
    ----------
    model : SIR, SEIR or SIS
        Its rates.

    Returns
    -------
    float

    Examples
    --------
    >>> gs.theory.growth_rate(gs.SIR(beta=0.5, delta=0.25))
    0.25
    """
    _require(model, SIR, SEIR, SIS)
    if not isinstance(model, SEIR):
        beta, delta = (rule.value for rule in model.transitions)
        return beta - delta
    beta, sigma, delta = (rule.value for rule in model.transitions)
    root = math.sqrt((sigma - delta) ** 2 + 4 * sigma * beta)
    return (root - sigma - delta) / 2
