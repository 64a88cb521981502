"""Choices of seeds and blocks."""

from typing import NamedTuple

from groundswell.hints import Id
from groundswell.results.estimates import Estimate
from groundswell.results.words.numbers import figure, with_interval

BY_SEARCH = "a search by simulation"
BY_DOMINATORS = "dominator trees"
BY_ENUMERATION = "trying every way to spend the budget"


class PlanFacts(NamedTuple):
    blocks: bool
    nodes: list[Id]
    gain: Estimate
    spread: float
    best_rule: str
    best_rule_gain: float
    method: str
    ratio: float | None
    spending: tuple[float, float] | None  # what is spent, and the budget
    has_values: bool


def by_sampling(sets: int, was_cut_short: bool) -> str:
    limit = ", where sampling stopped early at the limit on memory" if was_cut_short else ""
    return f"{sets:,} reverse-reachable sets{limit}"


def gain(facts: PlanFacts) -> str:
    verb = "Blocking" if facts.blocks else "Seeding"
    way = "fewer" if facts.blocks else "more"
    whom = "this node" if len(facts.nodes) == 1 else f"these {len(facts.nodes):,} nodes"
    if facts.spending is not None:
        whom += ", for {:,g} of a budget of {:,g},".format(*facts.spending)
    unit = f"{way} adopters"
    if facts.has_values:
        way = "less" if facts.blocks else "more"
        unit = f"{way} in value reached"
    change = with_interval(facts.gain, f"{unit} than doing nothing")
    return (
        f"{verb} {whom} gives {change}, and a spread of {figure(facts.spread)}. The best simple "
        f"rule, {facts.best_rule}, gives {figure(facts.best_rule_gain)} {way}."
    )


def summary(facts: PlanFacts) -> str:
    promise = "No guarantee comes with it."
    if facts.ratio is not None:
        promise = (
            f"With 99% confidence, it gains at least {facts.ratio:.0%} of what any choice could."
        )
    return f"{gain(facts)} The choice is by {facts.method}. {promise}"


def doing_nothing(adopters: float, is_new: bool) -> str:
    source = "the fitted model gives a new item" if is_new else "the forecast is"
    return f"If nothing is done, {source} about {adopters:,.0f} adopters in all."
