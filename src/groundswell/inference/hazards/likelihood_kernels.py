"""The fit of an additive hazard, by expectation and maximisation."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.inference.hazards.factor_kernels import (
    PSEUDO_COUNT,
    Product,
    Work,
    improve,
    work_for,
)
from groundswell.inference.hazards.risk_kernels import (
    RiskTable,
    fill_hazards,
    fill_times,
    spare_for,
)
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.signal_kernels import check_signals

_SMALL = 0.05  # below this, three terms of a series are good to eight digits, and far quicker
_MANY = 100_000  # adoptions, from which a fit is long enough to listen for Ctrl-C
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


def log_densities(hazards: Floats, step: float) -> Floats:
    """`log_density` of each. NumPy's logarithms are vector code, and Numba's are not."""
    hazards = hazards.clip(1e-300)
    found: Floats = hazards * step + np.log(-np.expm1(-hazards * step)) if step else np.log(hazards)
    return found


@inline
def strikes(hazard: float, step: float) -> float:
    """Within a step, a hazard that struck may have done so more than once."""
    mean = hazard * step
    return 1 + mean / 2 + mean * mean / 12 if mean < _SMALL else -mean / math.expm1(-mean)


class Fitting(NamedTuple):
    """Two products, and the arrays that their fit works in."""

    cells: Product
    profiles: Product
    by_cell: Work
    by_profile: Work
    unprompted: Floats  # by adoption, as is the next
    hazards: Floats
    before: Floats  # by profile: its product a round earlier
    spare: Floats


def fit_hazard(
    adoptions: Adoptions,
    table: RiskTable,
    time: float,
    cells: Product,
    profiles: Product,
    rate: float,
    effort: Effort,
) -> Outcome:
    """Improve the factors of `cells` and `profiles` in place, and the peers' `rate` with them.

    `time` is all the time at risk.
    """
    by_profile = work_for(profiles)
    unprompted, hazards = np.zeros((2, len(adoptions.cell)))
    before = np.empty(len(table.size))
    fitting = Fitting(
        cells, profiles, work_for(cells), by_profile, unprompted, hazards, before, spare_for(table)
    )
    rate, share = _iterate(adoptions, table, max(time, 1e-300), fitting, rate, effort)
    lived = rate * adoptions.peer_total + by_profile.times @ by_profile.current
    return Outcome(rate, float(log_densities(hazards, adoptions.step).sum() - lived), share)


@inline
def _apportion(adoptions: Adoptions, fitting: Fitting, rate: float) -> tuple[float, float, float]:
    """The unprompted and the prompted strikes, and the adoptions that are put down to peers.

    An adoption's own count is left out of its sparse factors. Otherwise the many small cells would
    each explain their own adoptions, and leave nothing to the peer term.
    """
    by_cell = fitting.by_cell
    by_profile = fitting.by_profile
    for unit in range(len(by_cell.counts)):
        by_cell.counts[unit] = 0.0
    for unit in range(len(by_profile.counts)):
        by_profile.counts[unit] = 0.0
    unprompted = 0.0
    prompted = 0.0
    by_peers = 0.0
    for at in range(len(adoptions.cell)):
        cell = np.uint64(adoptions.cell[at])
        profile = np.uint64(adoptions.profile[at])
        others = 1 - fitting.unprompted[at] * by_cell.own_part[cell]
        background = by_cell.current[cell] * others * by_profile.current[profile]
        hazard = background + rate * adoptions.peer[at] + 1e-300
        struck = strikes(hazard, adoptions.step) if adoptions.step else 1.0
        part = background / hazard
        fitting.hazards[at] = hazard
        fitting.unprompted[at] = struck * part
        by_cell.counts[cell] += struck * part
        by_profile.counts[profile] += struck * part
        unprompted += struck * part
        prompted += struck - struck * part
        by_peers += 1 - part
    return unprompted, prompted, by_peers


@filling
def _iterate(
    adoptions: Adoptions,
    table: RiskTable,
    time: float,
    fitting: Fitting,
    rate: float,
    effort: Effort,
) -> tuple[float, float]:
    """Gives the peers' rate and share."""
    by_cell = fitting.by_cell
    by_profile = fitting.by_profile
    count = len(adoptions.cell) if len(adoptions.cell) else 1
    share = np.inf
    for turn in range(effort.most_rounds):
        if count > _MANY:
            check_signals()
        previous = share
        unprompted, prompted, by_peers = _apportion(adoptions, fitting, rate)
        share = by_peers / count
        rate = prompted / adoptions.peer_total if adoptions.peer_total > 0 else 0.0
        mean_rate = (unprompted + PSEUDO_COUNT) / time
        retune = turn < _RETUNING_ROUNDS or turn % _RETUNE_EVERY == 0

        fill_times(table, by_profile.current, by_cell.times, fitting.spare)
        improve(fitting.cells, by_cell, mean_rate, retune)
        fill_hazards(table, by_cell.current, by_profile.times, fitting.spare)
        for unit in range(len(fitting.before)):
            fitting.before[unit] = by_profile.current[unit]
        improve(fitting.profiles, by_profile, mean_rate, retune)

        moved = 0.0
        for unit in range(len(fitting.before)):
            change = by_profile.current[unit] / fitting.before[unit] - 1
            moved += by_profile.counts[unit] * math.fabs(change) / count
        is_still = math.fabs(share - previous) < effort.tolerance and moved < 10 * effort.tolerance
        if turn + 1 >= _FEWEST_ROUNDS and is_still:
            break
    return rate, share
