"""An outbreak's delays and first cases."""

from typing import NamedTuple

from groundswell.results.estimates import Estimate
from groundswell.results.words.numbers import counted
from groundswell.results.words.times import duration
from groundswell.tables.clock import Clock

_IN_CASES = {
    "First adoptions": "Cases",
    "Adoptions": "Cases",
    "Adopters": "Cases",
    "adopters": "cases",
}


def in_cases(text: str) -> str:
    """The words that suit any contagion, as they are said of a disease."""
    for general, own in _IN_CASES.items():
        text = text.replace(general, own)
    return text


class DelayFacts(NamedTuple):
    links: int
    backwards: int  # links against the clock, which are left out
    mean: Estimate
    median: float
    usual: tuple[float, float]  # nine in ten lie within
    is_inferred: bool


def delays(facts: DelayFacts, clock: Clock) -> str:
    mean, low, high = (duration(clock, max(length, 0)) for length in facts.mean)
    shortest, longest = (duration(clock, length) for length in facts.usual)
    kind = "inferred" if facts.is_inferred else "recorded"
    text = (
        f"From one case to the next took {mean} on average (95% interval {low} to {high}), over "
        f"{counted(facts.links, f'{kind} link')}. Half took at most "
        f"{duration(clock, facts.median)}, and nine in ten from {shortest} to {longest}."
    )
    if facts.backwards:
        text += f" Left out: {counted(facts.backwards, 'case')} dated before their infector."
    return text


def roots(count: int, first: str, size: int, cases: int) -> str:
    if count == 1:
        return f"The recorded infectors all lead back to {first}."
    return (
        f"The recorded infectors lead back to {count:,} people with no infector of their own. The "
        f"largest chain, {size:,} of the {cases:,} people in them, began with {first}."
    )
