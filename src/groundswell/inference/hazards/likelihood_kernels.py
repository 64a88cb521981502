"""The fit of an additive hazard, by expectation and maximisation."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.inference.hazards.factor_kernels import PSEUDO_COUNT, Product, improve, multiply
from groundswell.inference.hazards.risk_kernels import RiskTable, hazard_by_profile, time_by_cell
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import inline, kernel

_SMALL = 0.05  # below this, three terms of a series are good to eight digits, and far quicker
_FEWEST_ROUNDS = 10
_RETUNING_ROUNDS = 3  # the priors are chosen afresh in the first few rounds
_RETUNE_EVERY = 8  # and then now and again, since that costs more than a round


class Adoptions(NamedTuple):
    cell: Ints
    profile: Ints
    peer: Floats  # the peer term at each, apart from its rate
    peer_total: float  # and summed over all time at risk
    step: float


class Effort(NamedTuple):
    tolerance: (
        float  # the fit stops once the peers' share moves by less, and the factors by ten times it
    )
    most_rounds: int


class Outcome(NamedTuple):
    rate: float  # of the peer term
    score: float  # the log-likelihood
    share: float  # of the adoptions, that is associated with peers


@inline
def log_density(hazard: float, step: float) -> float:
    """The log-likelihood of an adoption, apart from the hazard summed up to its recorded time."""
    if not step:
        return math.log(hazard)
    return hazard * step + math.log(-math.expm1(-hazard * step))


@kernel
def log_densities(hazards: Floats, step: float) -> Floats:
    return np.array([log_density(max(hazard, 1e-300), step) for hazard in hazards])


@inline
def strikes(hazard: float, step: float) -> float:
    """Within a step, a hazard that struck may have done so more than once."""
    mean = hazard * step
    return 1 + mean / 2 + mean * mean / 12 if mean < _SMALL else -mean / math.expm1(-mean)


@kernel
def fit_hazard(
    adoptions: Adoptions,
    table: RiskTable,
    cells: Product,
    profiles: Product,
    rate: float,
    effort: Effort,
) -> Outcome:
    """Improve the factors of `cells` and `profiles` in place, and the peers' `rate` with them.

    An adoption's own count is left out of its sparse factors. Otherwise the many small cells would
    each explain their own adoptions, and leave nothing to the peer term.
    """
    count = len(adoptions.cell)
    by_cell = multiply(cells)
    by_profile = multiply(profiles)
    whole_time = max(time_by_cell(table, np.ones(len(by_profile))).sum(), 1e-300)
    unprompted = np.zeros(count)
    own_part = np.zeros(len(by_cell))
    hazards = np.ones(count)
    share = np.inf
    for turn in range(effort.most_rounds):
        in_cell = np.zeros(len(by_cell))
        in_profile = np.zeros(len(by_profile))
        prompted = 0.0
        previous = share
        share = 0.0
        for at in range(count):
            cell = adoptions.cell[at]
            profile = adoptions.profile[at]
            background = by_cell[cell] * (1 - unprompted[at] * own_part[cell]) * by_profile[profile]
            hazards[at] = background + rate * adoptions.peer[at] + 1e-300
            struck = strikes(hazards[at], adoptions.step)
            part = background / hazards[at]
            unprompted[at] = struck * part
            in_cell[cell] += unprompted[at]
            in_profile[profile] += unprompted[at]
            prompted += struck - unprompted[at]
            share += 1 - part
        share /= max(count, 1)

        rate = prompted / adoptions.peer_total if adoptions.peer_total > 0 else 0.0
        mean_rate = (in_cell.sum() + PSEUDO_COUNT) / whole_time
        retune = turn < _RETUNING_ROUNDS or turn % _RETUNE_EVERY == 0
        own_part = improve(cells, in_cell, time_by_cell(table, by_profile), mean_rate, retune)
        by_cell = multiply(cells)
        before = by_profile
        improve(profiles, in_profile, hazard_by_profile(table, by_cell), mean_rate, retune)
        by_profile = multiply(profiles)
        moved = (in_profile * np.abs(by_profile / before - 1)).sum() / max(count, 1)
        if turn + 1 >= _FEWEST_ROUNDS and max(abs(share - previous), moved / 10) < effort.tolerance:
            break

    score = -rate * adoptions.peer_total - (hazard_by_profile(table, by_cell) * by_profile).sum()
    for hazard in hazards:
        score += log_density(hazard, adoptions.step)
    return Outcome(rate, score, share)
