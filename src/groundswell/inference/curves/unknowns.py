"""What a curve fit searches for: logarithms of rates and of head counts, and logits of shares."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import special

from groundswell.errors import InputError, check_choice, check_number, check_positive
from groundswell.inference.curves.series import Series
from groundswell.models.compartments import Compartmental, Compartments
from groundswell.models.epidemics import SEIR, SEIZ, SI, SIR, SIS, Epidemic, declare
from groundswell.runtime.arrays import Floats

CurveModel: TypeAlias = str | Compartmental | type[Epidemic]
NAMED: dict[str, type[Epidemic]] = {"si": SI, "sis": SIS, "sir": SIR, "seir": SEIR, "seiz": SEIZ}
REPORTED = "reported"


class _Range(NamedTuple):
    lower: float
    upper: float
    usual_low: float  # searches start between these two
    usual_high: float


_RATES = _Range(1e-3, 2e3, 1, 100)  # per length of the series
_SUSCEPTIBLE = _Range(1e-2, 1e4, 1, 10)  # head counts, relative to the largest count
_OTHER_STATES = _Range(1e-12, 1e2, 1e-5, 0.3)
_LOGITS = _Range(-9, 9, -3, 3)
_USUAL_R0 = 2.5
_R0_SPREAD = 0.7  # in logarithms, so that 95% lies between 0.6 and 10
_POPULATION_SPREAD = 1.5  # the same, around the largest count
_HASTE_SPREAD = 3.0  # the same, beyond the fastest rate that counts can show
_FASTEST_SEEN = 3  # per step
_FAINTEST = math.log(0.02)  # of the largest start, below which a search no longer feels a state
_LEAST_REPORTED = 0.1  # of the largest count's share of the population


def template_of(model: CurveModel) -> Compartmental:
    """A model whose structure is fitted. Its own values play no part."""
    if isinstance(model, str):
        check_choice("model", model.lower(), NAMED)
        model = NAMED[model.lower()]
    if isinstance(model, type) and issubclass(model, Epidemic):
        return model(*[0.5] * len(model.RATES + model.SHARES))
    return model


class Unknowns:
    """The model's parameters, then the head counts at the start that the caller left open, and
    last the share of the cases that is reported, if `reported` is None.

    A point holds a value for each, on the scale of the search. Most methods take many points.
    """

    def __init__(
        self,
        series: Series,
        template: Compartmental,
        population: float | None,
        initial: Mapping[str, float] | None,
        reported: float | None = 1.0,
    ) -> None:
        self._template = template
        self._reported = reported
        self._given = dict(initial or {})
        self._population = None if population is None else check_positive("population", population)
        self._check_head_counts(series, reported or 1)

        shares: tuple[str, ...] = ()
        self._parameters = tuple(template.declaration)
        if isinstance(template, Epidemic):
            shares = template.SHARES
            self._parameters = template.RATES + shares
        # A running total starts with earlier cases, who have moved on.
        has_earlier = series.kind == "cumulative" and initial is None
        self.earlier = _spent_states(template)[:1] if has_earlier else []
        seeded = [] if initial is not None else _acting_states(template)[1:]
        first = template.states[0]
        self.fits_population = population is None and first not in self._given
        self.fits_reporting = reported is None
        self.fits_scale = self.fits_population or self.fits_reporting
        self._free = [*seeded, *self.earlier, *[first] * self.fits_population]
        self.names = [*self._parameters, *(f"{state} at start" for state in self._free)]
        self.names += [REPORTED] * self.fits_reporting
        self.is_share = np.isin(self.names, shares)
        self._is_seeded = np.isin(self.names, [f"{state} at start" for state in seeded])
        self.has_r0 = "r0" in template.derived

        self._largest = series.counts.sum() if series.kind == "new" else series.counts.max()
        ages = series.ages(series.moments)
        self._fastest_seen = math.log(_FASTEST_SEEN / np.median(np.diff(ages)))
        rates = np.log(_RATES) - np.log(ages[-1])
        ranges = [np.array(_LOGITS) if name in shares else rates for name in self._parameters]
        ranges += [self._range_of_start(state) for state in self._free]
        ceilings = [math.inf] * len(self._parameters) + [population or math.inf] * len(self._free)
        if self.fits_reporting:
            counted = min(self._largest / (population or self._given[first]), 0.5)
            ranges.append(np.log(_Range(_LEAST_REPORTED * counted, 1, counted, 1)))
            ceilings.append(1)
        self.lower, self.upper, self._usual_low, self._usual_high = np.array(ranges).T
        self.ceilings = np.array(ceilings)  # the most that each value can mean

    def _range_of_start(self, state: str) -> Floats:
        relative = _SUSCEPTIBLE if state == self._template.states[0] else _OTHER_STATES
        head_counts = np.array(relative) * self._largest / (self._reported or 1)
        return np.asarray(np.log(head_counts.clip(max=self._population)))

    def _check_head_counts(self, series: Series, reported: float) -> None:
        states = self._template.states
        for state, count in self._given.items():
            check_choice("A state in initial", state, states)
            check_number(f"initial[{state!r}]", count)
        if self._population is None:
            return
        if states[0] in self._given:
            raise InputError(
                f"Give population or initial[{states[0]!r}], not both: one follows from the other."
            )
        counted = series.counts.max() if self._template.settles else 0  # others may count twice
        if self._population < max(sum(self._given.values()), counted / reported):
            part = f", of which {reported:.0%} are reported," if reported < 1 else ""
            raise InputError(f"population ({self._population:g}){part} is smaller than the counts.")

    def __len__(self) -> int:
        return len(self.names)

    def random_points(self, count: int, random: np.random.Generator) -> Floats:
        return random.uniform(self._usual_low, self._usual_high, (count, len(self)))

    def values(self, points: Floats) -> Floats:
        return np.where(self.is_share, special.expit(points), np.exp(points))

    def model(self, point: Floats) -> Compartmental:
        values = dict(zip(self._parameters, self.values(point).tolist(), strict=False))
        if isinstance(self._template, Compartments):
            return replace(self._template, rates=values, well_mixed=True)
        return replace(self._template, well_mixed=True, **values)

    def log_derived(self, name: str, points: Floats) -> Floats:
        """By point: the logarithm of a quantity that follows from the rates, such as R₀."""
        return np.log([self.model(point).derived[name] for point in points])

    def oddness(self, points: Floats) -> Floats:
        """By point: how unusual its R₀, population and rates are, in standard deviations."""
        if not self.has_r0:
            return self.haste(points)
        r0 = self.log_derived("r0", points) - math.log(_USUAL_R0)
        covered = self.head_counts(points).sum(axis=1) * self.reported(points)
        size = np.log(covered / self._largest) * self.fits_scale
        return np.column_stack([r0 / _R0_SPREAD, size / _POPULATION_SPREAD, self.haste(points)])

    def haste(self, points: Floats) -> Floats:
        """By point and parameter: how much faster than the counts can show, on the same scale."""
        excess = (points - self._fastest_seen).clip(0) * ~self.is_share
        return np.asarray(excess[:, : len(self._parameters)] / _HASTE_SPREAD)

    def revived(self, point: Floats) -> Floats:
        """With someone in each state that starts all but empty, so that a search can fill it."""
        starts = point[self._is_seeded]
        revived = point.copy()
        revived[self._is_seeded] = starts.clip(starts.max(initial=-np.inf) + _FAINTEST)
        return revived

    def rates(self, points: Floats) -> Floats:
        """By point and transition."""
        columns = dict(zip(self._parameters, self.values(points).T, strict=False))
        if isinstance(self._template, Epidemic):
            columns = declare(self._template, columns)
        return np.column_stack(list(columns.values()))

    def head_counts(self, points: Floats) -> Floats:
        """By point and state, at the start."""
        states = self._template.states
        counts = np.tile([float(self._given.get(state, 0)) for state in states], (len(points), 1))
        free = [states.index(state) for state in self._free]
        counts[:, free] = self.values(points)[
            :, len(self._parameters) + np.arange(len(free), dtype=int)
        ]
        if self._population is not None:
            # Those who start in later states are part of the population, and cannot outnumber it.
            later = counts[:, 1:].sum(axis=1, keepdims=True)
            counts *= self._population / later.clip(self._population)
            counts[:, 0] = (self._population - counts[:, 1:].sum(axis=1)).clip(0)
        return counts

    def reported(self, points: Floats) -> Floats:
        """By point: the share of the cases that the counts hold."""
        if self._reported is None:
            return np.exp(points[:, -1])
        return np.full(len(points), self._reported)


def _acting_states(model: Compartmental) -> list[str]:
    """The first state, and those whose head count affects the curve."""
    acting = {model.states[0], *model.active}
    acting.update(rule.before for rule in model.transitions)
    acting.update(rule.contact for rule in model.transitions if rule.contact)
    return [state for state in model.states if state in acting]


def _spent_states(model: Compartmental) -> list[str]:
    """Those that come after an active one, and affect nobody."""
    later = np.compress(model.leads_to[model.is_active].any(axis=0), model.states).tolist()
    return [state for state in later if state not in _acting_states(model)]
