"""Sums over everyone's time at risk, whose cost follows the adopters and not the population."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import kernel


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


@kernel
def time_by_cell(table: RiskTable, weights: Floats) -> Floats:
    """The time at risk, with that of each profile counted by its weight."""
    width = table.n_communities
    times = np.zeros((len(table.observed), width))
    ending = np.zeros((len(table.observed), width))
    for at, profile in enumerate(table.profile):
        community = table.community[profile]
        times[table.period[at], community] += table.within[at] * weights[profile]
        ending[table.period[at], community] += table.sign[at] * weights[profile]
    everyone = np.zeros(width)
    for profile, community in enumerate(table.community):
        everyone[community] += table.size[profile] * weights[profile]

    kinds, per_kind = table.lengths.shape
    for kind in range(kinds):
        passing = np.zeros(width)
        for own in range(per_kind - 1, -1, -1):
            period = kind * per_kind + own
            for community in range(width):
                time = times[period, community] + table.observed[period] * everyone[community]
                time += passing[community] * table.lengths[kind, own]
                times[period, community] = max(time, 0.0)  # rounding may leave less
                passing[community] += ending[period, community]
    return times.ravel()


@kernel
def hazard_by_profile(table: RiskTable, rates: Floats) -> Floats:
    """The hazard that each profile's nodes lived through together, under rates by cell."""
    width = table.n_communities
    kinds, per_kind = table.lengths.shape
    before = np.zeros(len(rates))
    throughout = np.zeros(width)
    for kind in range(kinds):
        for own in range(per_kind):
            period = kind * per_kind + own
            for community in range(width):
                cell = period * width + community
                throughout[community] += table.observed[period] * rates[cell]
                if own + 1 < per_kind:
                    before[cell + width] = before[cell] + table.lengths[kind, own] * rates[cell]

    hazards = table.size * throughout[table.community]
    for at, profile in enumerate(table.profile):
        cell = table.period[at] * width + table.community[profile]
        hazards[profile] += table.sign[at] * before[cell] + table.within[at] * rates[cell]
    return np.maximum(hazards, 0.0)
