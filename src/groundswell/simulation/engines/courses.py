"""A compartment model, or independent cascade, as the tables of the kernels."""

from functools import lru_cache

import numpy as np

from groundswell.models.cascades import IndependentCascade
from groundswell.models.compartments import Compartmental, Compartments
from groundswell.runtime.arrays import Floats, Ints, offsets_of
from groundswell.simulation.engines.wait_kernels import Courses

CERTAIN = 1e12  # the rate of a change that comes in the very next round
_ONE_TRY = Compartments(probabilities={"inactive + active -> active": 1 - 1 / np.e})  # a rate of 1


def as_compartments(model: Compartmental | IndependentCascade) -> Compartmental:
    """A cascade's chances are weights on its arcs."""
    return _ONE_TRY if isinstance(model, IndependentCascade) else model


def as_rates(values: Floats, are_probabilities: bool) -> Floats:
    """A wait in rounds is an exponential one at this rate, rounded up."""
    if not are_probabilities:
        return values
    with np.errstate(divide="ignore"):
        rates: Floats = np.abs(np.log1p(-values.clip(max=1))).clip(max=CERTAIN)
    return rates


def only_outcomes(outcomes: Floats) -> Ints:
    return np.where(np.count_nonzero(outcomes, axis=-1) == 1, outcomes.argmax(axis=-1), -1)


def _as_shares(outcomes: Floats) -> Floats:
    shares: Floats = outcomes / outcomes.sum(axis=-1, keepdims=True).clip(1e-300)
    return shares


@lru_cache(maxsize=32)
def courses_of(model: Compartmental) -> Courses:
    index = model.states.index
    rules = model.transitions
    own = np.zeros_like(model.own_rates)
    for at, rule in enumerate(rules):
        if rule.contact is None and at not in model.waits:
            own[index(rule.before), index(rule.after)] += rule.value
    waits = sorted((index(rules[at].before), index(rules[at].after), at) for at in model.waits)
    laws = [model.waits[at] for *_, at in waits]
    curves = [law.hazard for law in laws]
    catching = as_rates(model.contact_rates.sum(axis=2), model.in_rounds)
    by_state = np.bincount([before for before, *_ in waits], minlength=len(own))
    return Courses(
        own=_as_shares(own),
        leaving=as_rates(own.sum(axis=1), model.in_rounds),
        only_own=only_outcomes(own),
        waits=offsets_of(by_state),
        wait_states=np.array([after for _, after, _ in waits], np.int64),
        chances=np.array([-1 if law.chance is None else law.chance for law in laws], float),
        knots=offsets_of(np.array([len(curve.times) for curve in curves], np.int64)),
        lengths=np.concatenate([[], *(curve.times for curve in curves)]),
        hazards=np.concatenate([[], *(curve.totals for curve in curves)]),
        contact=_as_shares(model.contact_rates),
        only_contact=only_outcomes(model.contact_rates),
        catching=catching,
        fastest=catching.max(axis=1),
        can_catch=catching.max(axis=0) > 0,
        is_active=model.is_active,
        in_rounds=model.in_rounds,
        first_only=not catching[:, 1:].any() and not model.leads_to[:, 0].any(),
    )
