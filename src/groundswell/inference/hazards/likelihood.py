"""The likelihood of a log under a background of factors and a peer kernel, and its fit."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from groundswell.data.timeline import Events
from groundswell.inference.hazards.cohort import Cohort
from groundswell.inference.hazards.factor_kernels import Prior, Product, multiply
from groundswell.inference.hazards.factors import Factor, cell_factors, product_of, spell_factors
from groundswell.inference.hazards.likelihood_kernels import (
    Adoptions,
    Effort,
    fit_hazard,
    log_densities,
)
from groundswell.inference.hazards.peers import Exposure, PeerKernel
from groundswell.inference.hazards.risk import Risks, one_of_each, profiles_of, risk_by_spell
from groundswell.inference.hazards.risk_kernels import RiskTable, hazard_by_profile, time_by_cell
from groundswell.runtime.arrays import Flags, Floats, flags_at, sum_by

ROUGH = Effort(tolerance=2e-4, most_rounds=40)  # enough to tell which kernel is better
FINE = Effort(tolerance=2e-5, most_rounds=300)
_STARTING_SHARES = (0.02, 0.98)  # a fit is slow to leave either end
_REWEIGHINGS = 5  # of the non-adopters, in a fit with a share who never adopt


@dataclass(frozen=True, eq=False)
class HazardFit:
    kernel: PeerKernel
    rate: float  # of the peer term
    cells: Product
    profiles: Product
    score: float  # the log-likelihood
    share: float  # of the adoptions, that is associated with peers
    immune: float = 0.0  # the share who never adopt


class Sample(NamedTuple):
    """The people to whom a fit is made."""

    weights: Floats  # by node: 0 if left out, and less than 1 if it may be immune
    table: RiskTable
    time: float  # at risk, in all


class Likelihood:
    """The background has the factors of the cohort's cells, and the nodes' `factors`."""

    def __init__(self, cohort: Cohort, factors: Sequence[Factor]) -> None:
        self.factors = factors
        self._cell_factors = cell_factors(cohort)
        self._spell_factors = spell_factors(cohort, factors)
        self._profiles = profiles_of(cohort, self._spell_factors)
        self._cells = product_of(self._cell_factors, np.arange(len(self._cell_factors[0].levels)))
        self._profile_product = product_of(self._spell_factors, one_of_each(self._profiles))
        self._set_cohort(cohort)

    def _set_cohort(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self._risks = Risks(cohort, self._profiles)
        self._by_spell = risk_by_spell(cohort)
        self._adopter_profiles = self._profiles[cohort.spells]
        self.has_adopted = flags_at(cohort.events.node, cohort.n_nodes)
        self.everyone = self.sample(np.ones(cohort.n_nodes))

    def with_cohort(self, cohort: Cohort) -> "Likelihood":
        """One with the same cells and spells. A fit to either suits both."""
        other = copy(self)
        other._set_cohort(cohort)
        return other

    def with_events(self, events: Events) -> "Likelihood":
        return self.with_cohort(self.cohort.with_events(events))

    def sample(self, weights: Floats) -> Sample:
        table = self._risks.table(weights)
        return Sample(weights, table, float(time_by_cell(table, np.ones(len(table.size))).sum()))

    def fit(
        self,
        kernel: PeerKernel,
        exposure: Exposure,
        start: HazardFit | None = None,
        effort: Effort = FINE,
        sample: Sample | None = None,
    ) -> HazardFit:
        """`exposure` is that of `kernel`, and `start` a fit that is likely to be near."""
        sample = sample or self.everyone
        included: slice | Flags = slice(None)
        if sample is not self.everyone:
            included = sample.weights[self.cohort.adopters] > 0
        adoptions = Adoptions(
            cell=self.cohort.cells[included],
            profile=self._adopter_profiles[included],
            peer=exposure.at_adoption[included],
            peer_total=float(exposure.by_node @ sample.weights),
            step=float(self.cohort.step),
        )
        count = len(adoptions.cell) + 1
        if start is None:
            share = 0.5
            cells = _restarted(self._cells, (1 - share) * count / max(sample.time, 1e-300))
            profiles = _restarted(self._profile_product, 1)
        else:
            share = float(np.clip(start.share, *_STARTING_SHARES))
            cells = _restarted(start.cells, (1 - share) / max(1 - start.share, 1e-9))
            profiles = _restarted(start.profiles, 1)
        rate = share * count / adoptions.peer_total if adoptions.peer_total > 0 else 0.0
        outcome = fit_hazard(adoptions, sample.table, sample.time, cells, profiles, rate, effort)
        return HazardFit(kernel, outcome.rate, cells, profiles, outcome.score, outcome.share)

    def refit(self, start: HazardFit, exposure: Exposure, effort: Effort) -> HazardFit:
        """With the kernel of `start`. If that has a share who never adopt, it is fitted too."""
        if not start.immune:
            return self.fit(start.kernel, exposure, start, effort)
        fit = start
        for _ in range(_REWEIGHINGS):
            weights = self.open_chances(fit, exposure)
            fit = self.fit(start.kernel, exposure, fit, effort, self.sample(weights))
            fit = replace(fit, immune=1 - float(weights.mean()))
        # The kernel's score is that of the weighted nodes, and not of the mixture.
        lived = self.lived(fit, exposure)
        surviving = self._surviving(fit.immune, lived).sum()
        return replace(fit, score=fit.score + lived @ weights + surviving)

    def open_chances(self, fit: HazardFit, exposure: Exposure) -> Floats:
        """By node: the chance that it is not immune, given how it fared."""
        if not fit.immune:
            return self.everyone.weights
        held_out = (1 - fit.immune) * np.exp(-self.lived(fit, exposure))
        return np.where(self.has_adopted, 1, held_out / (fit.immune + held_out))

    def rates(self, fit: HazardFit) -> Floats:
        """The background by period and community."""
        return multiply(fit.cells).reshape(self.cohort.n_periods, -1)

    def readiness(self, fit: HazardFit) -> Floats:
        """By node and band: the spell's own factor on the background."""
        return multiply(fit.profiles)[self._profiles].reshape(self.cohort.n_nodes, -1)

    def values(self, fit: HazardFit, name: str) -> Floats:
        """Of one factor, by level."""
        products = ((fit.cells, self._cell_factors), (fit.profiles, self._spell_factors))
        for product, factors in products:
            for row, factor in enumerate(factors):
                if factor.name == name:
                    return product.values[product.offsets[row] : product.offsets[row + 1]]
        raise KeyError(name)

    def slope(self, fit: HazardFit, name: str) -> float:
        """Of a factor of the nodes that has scores."""
        return float(fit.profiles.tuning[[each.name for each in self._spell_factors].index(name)])

    def by_period(self, fit: HazardFit) -> tuple[Floats, Floats]:
        """The unprompted adoptions that are expected, and the time at risk by readiness."""
        times = time_by_cell(self.everyone.table, multiply(fit.profiles))
        times = times.reshape(self.cohort.n_periods, -1)
        return (times * self.rates(fit)).sum(axis=1), times @ self.values(fit, "community")

    def time_at_risk(self) -> Floats:
        """By node."""
        by_spell = hazard_by_profile(self._by_spell, np.ones(len(self._cells.places[0])))
        times: Floats = by_spell.reshape(self.cohort.n_nodes, -1).sum(axis=1)
        return times

    def backgrounds(self, fit: HazardFit) -> Floats:
        """At each explained adoption."""
        rates: Floats = multiply(fit.cells)[self.cohort.cells]
        readiness: Floats = multiply(fit.profiles)[self._adopter_profiles]
        return rates * readiness

    def lived(self, fit: HazardFit, exposure: Exposure) -> Floats:
        """By node: the hazard that it lived through, if it is not immune."""
        readiness = self.readiness(fit)
        by_spell = hazard_by_profile(self._by_spell, multiply(fit.cells)).reshape(readiness.shape)
        unprompted: Floats = (by_spell * readiness).sum(axis=1)
        return unprompted + fit.rate * exposure.by_node

    def _surviving(self, immune: float, lived: Floats) -> Floats:
        """By node: the log-likelihood of its time without adopting."""
        if not immune:
            return -lived
        if_open = np.log1p(-immune) - lived
        either_way: Floats = np.logaddexp(if_open, np.log(immune))
        return np.where(self.has_adopted, if_open, either_way)

    def scores(self, fit: HazardFit, exposure: Exposure, nodes: Flags) -> Floats:
        """The log-likelihood of each of `nodes`, and 0 for all others."""
        cohort = self.cohort
        own = np.flatnonzero(nodes[cohort.adopters])
        hazards = self.backgrounds(fit)[own] + fit.rate * exposure.at_adoption[own]
        densities = log_densities(hazards, float(cohort.step))
        adopting = sum_by(cohort.adopters[own], densities, cohort.n_nodes)
        surviving: Floats = self._surviving(fit.immune, self.lived(fit, exposure)) * nodes
        return adopting + surviving


def _restarted(product: Product, scale: float) -> Product:
    """A copy to start a fit from, with the overall rate changed by `scale`."""
    values = product.values.copy()
    for factor, prior in enumerate(product.priors):
        own = values[product.offsets[factor] : product.offsets[factor + 1]]
        if prior == Prior.FREE:
            own *= scale
        elif prior == Prior.SPARSE:  # or a trace of the people held out would survive in it
            own[:] = 1
    return product._replace(values=values, tuning=product.tuning.copy())
