"""R₀ of any compartment model, the rates that give it on a network, and what an outbreak is."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from groundswell.data.network import Network
from groundswell.errors import InputError

if TYPE_CHECKING:
    from groundswell.models.compartments import Compartmental

_WIDEST = 25.0  # the logarithm of a factor on rates, beyond which nothing changes any more


def outbreak_from(others: int) -> int:
    """How many of the n nodes that it has not reached a run must reach to be an outbreak.

    It is n^(2/3): about as far as a cascade gets at the very edge of taking off.
    """
    return math.ceil(math.cbrt(max(others, 1) ** 2))


def offspring(model: Compartmental, factor: float = 1, on_one_edge: bool = False) -> float | None:
    """R₀ by the next-generation matrix, if there is one contagion and every infection ends.

    `factor` multiplies the contact rates. On one edge, which a case can use only once, the result
    is the chance of passing the infection on.
    """
    caught = factor * model.contact_rates[:, 0]
    spreads = caught.any(axis=1)
    has_rivals = model.contact_rates[:, 1:].any() or (spreads & ~model.is_active).any()
    if model.in_rounds or has_rivals or not spreads.any() or not model.is_plain:
        return None
    leaving = model.own_rates.sum(axis=1) + on_one_edge * caught.sum(axis=1)
    # The first state is left out, so that a course ends on the way back to it.
    is_infected = model.is_active | model.leads_to[:, model.is_active].any(axis=1)
    infected = 1 + np.flatnonzero(is_infected[1:])
    among = np.ix_(infected, infected)
    try:
        by_state = np.linalg.solve((np.diag(leaving) - model.own_rates)[among], caught[among])
    except np.linalg.LinAlgError:
        return None
    return float(np.abs(np.linalg.eigvals(by_state)).max())


def edge_factor(model: Compartmental, net: Network) -> float:
    """What turns the contact rates of a well-mixed model into rates per edge."""
    from scipy.optimize import brentq

    arcs = len(net.arcs.heads)
    if not arcs:
        raise InputError("The network has no edges.")
    r0 = offspring(model)
    if not r0:
        return net.n_nodes / arcs
    # A case is found along an arc, and cannot infect the one who infected it.
    onward = float(net.in_degrees.astype(float) @ net.arcs.degrees) / arcs - (not net.directed)

    def surplus(log_factor: float) -> float:
        return onward * (offspring(model, math.exp(log_factor), on_one_edge=True) or 0) - r0

    if surplus(_WIDEST) <= 0:
        raise InputError(
            f"This network is too sparse for an R₀ of {r0:.3g}: a case has only {onward:.3g} "
            "further contacts on average."
        )
    return math.exp(brentq(surplus, -_WIDEST, _WIDEST))
