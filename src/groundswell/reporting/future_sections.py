"""The section on what to do."""

from functools import partial
from typing import Any, NamedTuple

import polars as pl

from groundswell.errors import InputError, listing
from groundswell.forecasting.effects import Effects, effects_of
from groundswell.intervention.blocking import choose_blocks
from groundswell.intervention.plan import Plan
from groundswell.intervention.seeding import choose_seeds
from groundswell.measure.steps import usual_horizon
from groundswell.reporting.sections import Figure, Section
from groundswell.reporting.study import Study
from groundswell.results.estimates import Estimate
from groundswell.results.figures.plans import spreads
from groundswell.results.words import plans as words
from groundswell.results.words.times import duration

_CHOICES = 5
# In nodes and arcs. Beyond this, the search would outlast all the other steps together.
_LARGEST_FOR_SEARCH = 250_000


class Advice(NamedTuple):
    seeding: Plan
    blocking: Plan
    effects: Effects


def can_advise(study: Study) -> bool:
    """There is nothing to say without a peer term. Any other obstacle is raised."""
    if study.explanation.verdict == "spontaneous":
        return False
    if study.size > _LARGEST_FOR_SEARCH:
        raise InputError(
            "On a network this large the search is left to the seeds and block commands."
        )
    timeline = study.timeline
    is_new_item = timeline.events.n_items > 1
    if timeline.net.n_nodes - (0 if is_new_item else len(timeline.activations)) < 2 * _CHOICES:
        raise InputError(
            "Almost everyone has already adopted, so there is nobody left to seed or block."
        )
    return True


def what_to_do(study: Study) -> Section | None:
    if not can_advise(study):
        return None
    timeline = study.timeline
    is_new_item = timeline.events.n_items > 1
    advice = advise(study)
    effects = advice.effects
    when = duration(timeline.clock, usual_horizon(timeline))
    section = Section(
        findings=[words.advice(when, _CHOICES, effects.added, effects.prevented, is_new_item)],
        text=[words.doing_nothing(effects.baseline, is_new_item)],
        method=(
            "A search by simulation of the fitted model, with no guarantee. The gains are measured "
            "on fresh runs, each with parameters of its own and at the pace of one of the "
            "forecast's futures, if there is a forecast of this item. They count the chosen "
            "people. The intervals are of the mean gain, and allow for a model that is somewhat "
            "wrong. The figures and tables are the fitted model's, scaled to the same gain."
        ),
    )
    _add_plan(section, "seed", advice.seeding, effects.added, effects.baseline)
    _add_plan(section, "block", advice.blocking, effects.prevented, effects.baseline)
    return section


def advise(study: Study) -> Advice:
    """For the log's item, or for a new one if it has several."""
    net, log = study.both
    is_new_item = study.timeline.events.n_items > 1
    horizon = usual_horizon(study.timeline)
    why = study.explanation
    start: dict[str, Any] = {"seeds": []} if is_new_item else {"initial": log}
    seeding = choose_seeds(net, why.model, k=_CHOICES, until=horizon, **start, **study.compute)
    blocking = choose_blocks(net, why.model, k=_CHOICES, until=horizon, **start, **study.compute)
    futures = None if is_new_item else study.forecast.futures
    effects = effects_of(
        why, futures, horizon, seeding.nodes, blocking.nodes, study.rng, study.workers
    )
    return Advice(seeding, blocking, effects)


def _add_plan(section: Section, act: str, plan: Plan, gain: Estimate, baseline: float) -> None:
    """The plan's own numbers are the fitted model's, so they are brought to the forecast's."""

    def scale(own_gain: float) -> float:
        return gain.value / own_gain if own_gain > 0 else 1.0

    facts = plan.facts
    facts = facts._replace(
        gain=gain,
        spread=baseline - gain.value if facts.blocks else baseline + gain.value,
        best_rule_gain=facts.best_rule_gain * scale(facts.gain.value),
    )
    section.text.append(f"Whom to {act}: {listing(plan.nodes)}. {words.gain(facts)}")

    gains = pl.col("gain", "total_gain") * scale(plan.frame["total_gain"][-1])
    section.tables[f"{act}s"] = plan.frame.with_columns(gains)

    nothing, *_, chosen = plan.curves.filter(choice="chosen")["spread"]
    changes = (pl.col("spread") - nothing) * scale(abs(chosen - nothing))
    curves = plan.curves.with_columns(changes + baseline)
    draw = partial(spreads, curves=curves, blocks=facts.blocks)
    reading = (
        "The farther the orange line lies from the others, the more the model's choice is worth."
    )
    section.figures.append(Figure(f"{act}s", f"Whom to {act}", reading, draw))
