"""Sums over everyone's time at risk, whose cost follows the adopters and not the population."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import filling


class RiskTable(NamedTuple):
    """The times at risk of groups of spells that have the same background: the profiles."""

    lengths: Floats  # by kind of item and period
    observed: Floats  # by period: the time at risk of someone who never adopts
    n_communities: int
    community: Ints  # by profile
    size: Floats
    # `Corrections`, summed where they share a profile and a period
    profile: Ints
    period: Ints
    sign: Floats
    within: Floats


def time_by_cell(table: RiskTable, weights: Floats) -> Floats:
    """The time at risk, with that of each profile counted by its weight."""
    times = np.empty(len(table.observed) * table.n_communities)
    fill_times(table, weights, times, spare_for(table))
    return times


def hazard_by_profile(table: RiskTable, rates: Floats) -> Floats:
    """The hazard that each profile's nodes lived through together, under rates by cell."""
    hazards = np.empty(len(table.size))
    fill_hazards(table, rates, hazards, spare_for(table))
    return hazards


def spare_for(table: RiskTable) -> Floats:
    """Room for a number for each cell, and then one for each community."""
    return np.empty((len(table.observed) + 1) * table.n_communities)


@filling
def fill_times(table: RiskTable, weights: Floats, times: Floats, spare: Floats) -> None:
    width = table.n_communities
    ending = spare[: len(times)]
    everyone = spare[len(times) :]
    for at in range(len(times)):
        times[at] = 0.0
    for at in range(len(spare)):
        spare[at] = 0.0
    for at in range(len(table.profile)):
        profile = np.uint64(table.profile[at])
        cell = np.uint64(table.period[at] * width + table.community[profile])
        times[cell] += table.within[at] * weights[profile]
        ending[cell] += table.sign[at] * weights[profile]
    for at in range(len(table.community)):
        everyone[table.community[at]] += table.size[at] * weights[at]

    kinds, per_kind = table.lengths.shape
    for kind in range(kinds):
        for community in range(width):
            passing = 0.0
            for own in range(per_kind - 1, -1, -1):
                period = kind * per_kind + own
                cell = np.uint64(period * width + community)
                time = times[cell] + table.observed[period] * everyone[community]
                time += passing * table.lengths[kind, own]
                times[cell] = time if time > 0 else 0.0  # rounding may leave less
                passing += ending[cell]


@filling
def fill_hazards(table: RiskTable, rates: Floats, hazards: Floats, spare: Floats) -> None:
    width = table.n_communities
    kinds, per_kind = table.lengths.shape
    before = spare[: len(rates)]
    throughout = spare[len(rates) :]
    for community in range(width):
        whole = 0.0
        for kind in range(kinds):
            so_far = 0.0
            for own in range(per_kind):
                period = kind * per_kind + own
                cell = np.uint64(period * width + community)
                whole += table.observed[period] * rates[cell]
                before[cell] = so_far
                so_far += table.lengths[kind, own] * rates[cell]
        throughout[community] = whole

    for at in range(len(hazards)):
        hazards[at] = table.size[at] * throughout[table.community[at]]
    for at in range(len(table.profile)):
        profile = np.uint64(table.profile[at])
        cell = np.uint64(table.period[at] * width + table.community[profile])
        hazards[profile] += table.sign[at] * before[cell] + table.within[at] * rates[cell]
    for at in range(len(hazards)):
        hazards[at] = hazards[at] if hazards[at] > 0 else 0.0
