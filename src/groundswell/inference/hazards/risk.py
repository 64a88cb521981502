"""A cohort's time at risk, in profiles: groups of spells that have the same background."""

from collections.abc import Sequence

import numpy as np

from groundswell.inference.hazards.cohort import Cohort
from groundswell.inference.hazards.factors import Factor
from groundswell.inference.hazards.risk_kernels import RiskTable
from groundswell.runtime.arrays import Floats, Ints, dense_ranks, sum_by


def profiles_of(cohort: Cohort, factors: Sequence[Factor]) -> Ints:
    """By spell. Those of one profile are in one community, and agree in every factor."""
    profiles = cohort.community.repeat(cohort.n_bands)
    for factor in factors:
        profiles = dense_ranks(profiles.astype(np.int64) * factor.n_levels + factor.levels)
    return profiles


def one_of_each(groups: Ints) -> Ints:
    """The position of a member of each group."""
    positions = np.zeros(groups.max(initial=-1) + 1, np.int64)
    positions[groups] = np.arange(len(groups))
    return positions


class Risks:
    """Makes the tables of one cohort."""

    def __init__(self, cohort: Cohort, profiles: Ints) -> None:
        self._cohort = cohort
        self._profiles = profiles
        self._community = cohort.community[one_of_each(profiles) // cohort.n_bands]
        corrections = cohort.corrections
        self._corrected = corrections.spell // cohort.n_bands
        own = profiles[corrections.spell].astype(np.int64)
        self._row = dense_ranks(own * cohort.n_periods + corrections.period)
        examples = one_of_each(self._row)
        self._row_profile = own[examples]
        self._row_period = corrections.period[examples]

    def table(self, weights: Floats) -> RiskTable:
        """With each node counted by its weight."""
        cohort = self._cohort
        corrections = cohort.corrections
        counted = weights[self._corrected]
        return RiskTable(
            lengths=np.diff(cohort.edges),
            observed=cohort.observed,
            n_communities=cohort.n_communities,
            community=self._community,
            size=sum_by(self._profiles, weights.repeat(cohort.n_bands)),
            profile=self._row_profile,
            period=self._row_period,
            sign=sum_by(self._row, counted * corrections.sign),
            within=sum_by(self._row, counted * corrections.within),
        )


def risk_by_spell(cohort: Cohort) -> RiskTable:
    """With every spell as a profile of its own."""
    corrections = cohort.corrections
    return RiskTable(
        lengths=np.diff(cohort.edges),
        observed=cohort.observed,
        n_communities=cohort.n_communities,
        community=cohort.community.repeat(cohort.n_bands),
        size=np.ones(cohort.n_nodes * cohort.n_bands),
        profile=corrections.spell,
        period=corrections.period,
        sign=corrections.sign,
        within=corrections.within,
    )
