"""Adoption over time."""

from typing import NamedTuple

from groundswell.results.words.numbers import counted, people
from groundswell.results.words.times import duration, moment
from groundswell.tables.clock import Clock


class Participation(NamedTuple):
    adopters: int
    population: int | None  # None without a network
    items: int
    first: float
    median: float
    last: float


def participation(facts: Participation, clock: Clock) -> str:
    who = people(facts.adopters)
    if facts.population is not None:
        share = facts.adopters / facts.population
        who = f"{facts.adopters:,} of {facts.population:,} people ({share:.0%})"
    items = f" in {counted(facts.items, 'item')}" if facts.items > 1 else ""
    return (
        f"{who} took part{items}, between {moment(clock, facts.first)} and "
        f"{moment(clock, facts.last)}. Half of the first adoptions had happened by "
        f"{moment(clock, facts.median)}."
    )


def part_step(share: float, step: float, clock: Clock) -> str:
    return (
        f"The last step covers only {duration(clock, share * step)} of {duration(clock, step)}, so "
        "its counts are partial."
    )
