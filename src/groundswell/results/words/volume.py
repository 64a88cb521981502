"""Adoption over time."""

from typing import NamedTuple

from groundswell.results.words.numbers import counted, part, people
from groundswell.results.words.times import duration, moment
from groundswell.tables.clock import Clock
from groundswell.tables.durations import UNITS

_MONTHS = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}


class Participation(NamedTuple):
    adopters: int
    population: int | None  # None without a network
    items: int
    adoptions: int  # of a person on an item
    earlier: int  # of those, before the start
    first: float  # these three leave out the earlier ones
    median: float
    last: float
    period: str


def period(months: int, length: float, clock: Clock) -> str:
    """What follows "per"."""
    if months:
        return _MONTHS.get(months, f"{months} months" if months % 12 else f"{months // 12} years")
    if clock.in_seconds and length == UNITS["week"]:
        return "week"
    return duration(clock, length).removeprefix("1 ")


def between(facts: Participation, clock: Clock) -> str:
    first = moment(clock, facts.first)
    last = moment(clock, facts.last)
    return f"all at one time ({first})" if first == last else f"between {first} and {last}"


def participation(facts: Participation, clock: Clock) -> str:
    who = people(facts.adopters)
    if facts.population == facts.adopters > 1:
        who = f"All {who} in the data"
    elif facts.population is not None:
        share = part(facts.adopters / facts.population)
        who = f"{facts.adopters:,} of {people(facts.population)} ({share})"
    items = f" in {counted(facts.items, 'item')}" if facts.items > 1 else ""
    if not facts.earlier:
        return f"{who} took part{items}, {between(facts, clock)}."
    return (
        f"{who} took part{items}, with "
        f"{counted(facts.adoptions - facts.earlier, 'first adoption')} {between(facts, clock)} and "
        f"{facts.earlier:,} before observation began."
    )


def pace(facts: Participation, clock: Clock, noun: str = "first adoptions") -> str:
    which = f"the later {facts.adoptions - facts.earlier:,}" if facts.earlier else f"the {noun}"
    if facts.items > 1 and not facts.earlier:
        which = f"the {facts.adoptions:,} first adoptions of an item by a person"
    return f"Half of {which} had happened by {moment(clock, facts.median)}."


def part_step(share: float, step: float, clock: Clock) -> str:
    return (
        f"The last step covers only {duration(clock, share * step)} of {duration(clock, step)}, so "
        "its counts are partial."
    )
