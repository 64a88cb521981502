"""An outbreak's delays and first cases."""

import re
from typing import NamedTuple

from groundswell.results.estimates import Estimate
from groundswell.results.words.explanation import ALTERNATIVE
from groundswell.results.words.numbers import counted
from groundswell.results.words.times import duration
from groundswell.tables.clock import Clock

_IN_CASES = {
    "First adoptions": "Cases",
    "Adoptions": "Cases",
    "Adopters": "Cases",
    "adopters": "cases",
    "adoptions are associated with peers": "cases are associated with contacts",
    "adopted after their peers": "fell ill after their contacts",
    "active neighbour adds": "ill contact adds",
    "chance of joining": "chance of falling ill",
    "they joined": "they fell ill",
    "rate of adopting": "rate of falling ill",
    ALTERNATIVE: "A source that contacts share, such as their water or food, would look the same.",
}
_QUOTED = r"(?<!\w)'[^']*'"  # an id, a name or a label, which is the user's own
_GENERAL = re.compile("|".join([_QUOTED, *map(re.escape, _IN_CASES)]))


def in_cases(text: str) -> str:
    """The words that suit any contagion, as they are said of a disease."""
    return _GENERAL.sub(lambda found: _IN_CASES.get(found[0], found[0]), text)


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
