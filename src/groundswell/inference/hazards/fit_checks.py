"""Whether logs simulated from a fit look like the real one."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.data.timeline import Events
from groundswell.inference.hazards.cohort import Cohort
from groundswell.inference.hazards.dated_kernels import tally_stretches
from groundswell.inference.hazards.likelihood import Likelihood
from groundswell.inference.hazards.peers import Peers
from groundswell.inference.hazards.tally_kernels import ADOPTIONS, TIME, Tallies, tally_exposed
from groundswell.measure.histories import histories
from groundswell.results.words.explanation import Misfit
from groundswell.runtime.arrays import Floats, Ints, starts_of_runs, sum_by

_NUMBERS = 6  # of active neighbours; the last column holds all from there up
_SHARES = 5
_AGE_QUANTILES = (0.15, 0.35, 0.6, 0.8)  # of the real adopters' latest exposures
_DEGREE_QUANTILES = (0.2, 0.4, 0.6, 0.8, 0.95)
_QUARTERS = (0.25, 0.5, 0.75)
_FEWEST_ADOPTIONS = 10  # in a column, for its rate to mean anything
_STANDS_OUT = 3.0  # standard deviations; some 25 columns are looked at
_MATTERS = math.log(1.25)  # a rate that is off by less misleads nobody, however sure it is


class Columns(NamedTuple):
    """Those of the real log, in which the simulated ones are counted too."""

    ages: Floats
    degree_class: Ints  # by node
    times: Floats


def columns_of(likelihood: Likelihood, peers: Peers) -> Columns:
    cohort = likelihood.cohort
    exposed = peers.exposed
    records = np.flatnonzero((exposed.activation >= 0) & (np.diff(exposed.starts) > 0))
    ages = (
        exposed.times[exposed.activation[records]] - exposed.since[exposed.starts[records + 1] - 1]
    )
    degrees = peers.net.in_degrees
    # A little room, so that rounding cannot move a time that lies on an edge
    room = 1e-9 * cohort.timeline.duration
    return Columns(
        ages=np.array([0, *_cuts(ages, _AGE_QUANTILES) + room, np.inf]),
        degree_class=np.searchsorted(_cuts(degrees[cohort.adopters], _DEGREE_QUANTILES), degrees),
        times=_cuts(_ages_of_items(likelihood), _QUARTERS) + room,
    )


def _cuts(values: Floats | Ints, shares: tuple[float, ...]) -> Floats:
    return np.unique(np.quantile(values, shares, method="lower")) if len(values) else np.empty(0)


def _ages_of_items(likelihood: Likelihood) -> Floats:
    cohort = likelihood.cohort
    ages: Floats = cohort.events.time - cohort.origins[cohort.events.items()]
    return ages[cohort.explained]


def tabulate(likelihood: Likelihood, peers: Peers, columns: Columns) -> dict[Misfit, Floats]:
    """For each check: the adoptions in each column, and what to divide them by."""
    cohort = likelihood.cohort
    widths = (_NUMBERS, _SHARES, len(columns.ages) - 1)
    tallies = Tallies(*(np.zeros((2, width)) for width in widths))
    if peers.net.is_dated:
        tally_stretches(peers.exposed, peers.along.stretches, columns.ages, tallies)
    else:
        tally_exposed(peers.exposed, peers.net.in_degrees, columns.ages, tallies)
    everyone = np.array([len(cohort.adopters), likelihood.everyone.time])
    unexposed = (everyone - tallies.by_number.sum(axis=1)).clip(0)

    classes = columns.degree_class
    adopters = np.bincount(classes[cohort.adopters], minlength=classes.max() + 1)
    quarters = np.searchsorted(columns.times, _ages_of_items(likelihood))
    by_quarter = np.bincount(quarters, minlength=len(columns.times) + 1)
    return {
        "number of active neighbours": np.column_stack([unexposed, tallies.by_number]),
        "share of active neighbours": tallies.by_share,
        "time since exposure": tallies.by_age,
        "degree": np.array([adopters, sum_by(classes, likelihood.time_at_risk())]),
        "period": np.array([by_quarter, np.ones(len(by_quarter))]),
        "neighbours in the same step": np.array([[_tied(cohort, peers)], [len(cohort.adopters)]]),
    }


def _tied(cohort: Cohort, peers: Peers) -> int:
    """The adoptions that would have an active neighbour if each step's were put in some order."""
    if not cohort.step or peers.net.is_dated:  # an edge may be made in the very step
        return 0
    events = cohort.events.where(cohort.explained)
    steps = np.flatnonzero(starts_of_runs(events.time) | starts_of_runs(events.items()))
    in_turn = np.arange(len(events), dtype=float)
    by_step = Events(events.node, in_turn, np.append(steps, len(events)))
    past = histories(peers.net.arcs, by_step)
    return int(np.count_nonzero(past.levels[past.adopters]))


def failed_checks(real: dict[Misfit, Floats], replicas: list[dict[Misfit, Floats]]) -> list[Misfit]:
    return [name for name in real if _differs(real[name], np.array([r[name] for r in replicas]))]


def _differs(real: Floats, replicas: Floats) -> bool:
    """Whether the rate in any column stands out. The first axis of `replicas` runs over them."""
    usual = replicas[:, ADOPTIONS].mean(axis=0)
    is_known = (np.maximum(usual, real[ADOPTIONS]) >= _FEWEST_ADOPTIONS) & (real[TIME] > 0)
    is_known &= (replicas[:, TIME] > 0).all(axis=0)
    simulated = np.array([_log_rates(replica[:, is_known]) for replica in replicas])
    off = np.abs(_log_rates(real[:, is_known]) - simulated.mean(axis=0))
    variance = np.maximum(simulated.var(axis=0, ddof=1), 1 / (usual[is_known] + 0.5))
    spread = np.sqrt(variance * (1 + 1 / len(replicas)))
    return bool((off > np.maximum(_STANDS_OUT * spread, _MATTERS)).any())


def _log_rates(tally: Floats) -> Floats:
    rates: Floats = np.log((tally[ADOPTIONS] + 0.5) / tally[TIME])
    return rates
