"""Why it spread."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import polars as pl

from groundswell.results.audits import Match
from groundswell.results.estimates import Estimate
from groundswell.results.words import times
from groundswell.results.words.numbers import counted, in_a_row, people, with_interval
from groundswell.tables.clock import Clock

Evidence: TypeAlias = Literal["clear", "unclear", "none"]
# Why the evidence is unclear
Doubt: TypeAlias = Literal["thin", "chance", "alike in choice", "alike in timing"]
Misfit: TypeAlias = Literal[
    "number of active neighbours",
    "share of active neighbours",
    "time since exposure",
    "degree",
    "period",
    "neighbours in the same step",
]

_WEAK_BELOW = 200  # adoptions: with fewer, finding nothing says little
_MOST_RATIOS = 6
_READABLE = 0.03  # the least logarithm of a ratio that three digits show
_WORTH_SAYING = 0.005  # a smaller share would be written as 0%
_HELPS = "We cannot tell whether peers matter. Knowing what someone's neighbours did helps"
ALTERNATIVE = (
    "A prompt that friends see together, such as a shared outing or the same advertisement, would "
    "look the same."
)


@dataclass(frozen=True)
class ExplanationFacts:
    verdict: str
    doubt: Doubt | None
    adoptions: int
    share: Estimate
    placebo_share: float
    threshold: float | None
    count: int | None
    fade: float | None
    step: float  # of a coarse log, or 0
    delay: Estimate | None
    immune: float
    rivals: Sequence[str]
    misfits: Sequence[Misfit]
    background_rises: bool
    is_too_coarse: bool
    fits_better_reversed: bool
    lacks_non_adopters: bool
    has_own_periods: bool
    before_entry: int
    gaps: Mapping[str, int]
    coefficients: pl.DataFrame
    clock: Clock


def summary(facts: ExplanationFacts, match: Match | None) -> str:
    sentences = [verdict(facts), *qualifications(facts), *cautions(facts)]
    if facts.coefficients.height:
        sentences.append(ratios(facts))
    if match and match.is_poor:
        sentences.append(str(match))
    return " ".join(sentences)


def verdict(facts: ExplanationFacts) -> str:
    if facts.doubt is not None:
        return _doubt(facts)
    if facts.verdict == "spontaneous":
        return _no_sign(facts)
    return f"{_pattern(facts)} {_share(facts)} {ALTERNATIVE}"


def _doubt(facts: ExplanationFacts) -> str:
    if facts.doubt == "thin":
        adoptions = counted(facts.adoptions, "adoption")
        text = "The data is too thin to tell whether peers matter"
        return f"{text}: it has {adoptions} after the start."
    if facts.doubt == "chance":
        return f"{_HELPS} a little to predict them, but no more than chance could."
    if facts.doubt == "alike in choice":
        return (
            f"{_HELPS} to predict them, but not clearly more than when the adopters' times are "
            "shuffled. Friends may simply choose the same things, or have linked up afterwards."
        )
    return (
        f"{_HELPS} to predict them, but much of that remains when times are shuffled among people "
        "in like surroundings. Friends may simply share a timing, as when they join together or "
        "see the same prompt."
    )


def _no_sign(facts: ExplanationFacts) -> str:
    rest = (
        ", number of contacts and the covariates"
        if facts.coefficients.height
        else " and number of contacts"
    )
    text = (
        f"There is no clear sign of peer influence: time, community{rest} predict who adopts about "
        "as well without it."
    )
    if facts.adoptions < _WEAK_BELOW:
        text += " With so few adoptions, the data is too thin to rule it out."
    return text


def _pattern(facts: ExplanationFacts) -> str:
    level = f"{facts.threshold or 0:.0%}"
    meanings = {
        "simple": "each active neighbour adds the same to the chance of joining",
        "fractional": "the chance of joining rises with the share of neighbours who have",
        "threshold": f"the chance of joining jumps once {level} of neighbours have",
        "count": f"the chance of joining jumps once {facts.count} neighbours have",
    }
    how = "roughly in" if facts.misfits else "in"
    text = f"People adopted after their peers did, {how} the {facts.verdict} pattern: "
    text += meanings[facts.verdict]
    if facts.fade and facts.fade < facts.step:
        text += ", mostly within the next step of the log"
    elif facts.fade:
        text += f", and this fades over about {times.duration(facts.clock, facts.fade, 2)}"
    if facts.delay:
        value, low, high = (times.duration(facts.clock, length) for length in facts.delay)
        text += f", after a delay of about {value} (95% interval {low} to {high})"
    text += "."
    if facts.rivals:
        text += (
            f" The data cannot tell this apart from the {' or the '.join(facts.rivals)} pattern."
        )
    return text


def _share(facts: ExplanationFacts) -> str:
    text = with_interval(facts.share, "of adoptions are associated with peers", ".0%")
    if facts.placebo_share < _WORTH_SAYING:
        return f"{text}, and shuffled times do not account for that."
    return f"{text}, net of {facts.placebo_share:.0%} that shuffled times account for."


def qualifications(facts: ExplanationFacts) -> list[str]:
    """What else a reader of a peer verdict should know."""
    if facts.verdict == "spontaneous":
        return []
    found = []
    if facts.misfits:
        found.append(
            "This is only the nearest pattern that we know: logs simulated from it differ from the "
            f"real one when set out by {in_a_row(facts.misfits)}."
        )
    if facts.is_too_coarse:
        found.append(
            "The times seem too coarse: whatever is passed on within one step of the log goes "
            "unseen, so the share may be far too low."
        )
    if facts.immune:
        found.append(
            f"About {facts.immune:.0%} of people seem never to adopt, or not to be recorded."
        )
    missing = "Edges or events that are missing from the data make the share too low"
    if facts.background_rises:
        missing += ", and the background rises as if some were, so the interval reaches higher"
    return [*found, f"{missing}."]


def cautions(facts: ExplanationFacts) -> list[str]:
    found = []
    if facts.fits_better_reversed:
        found.append("The edges fit far better reversed. Check the direction that you gave.")
    if facts.lacks_non_adopters:
        found.append(
            "The data holds almost no non-adopters. If only adopters were recorded, it says when "
            "they joined but not whether, and the rates are too high."
        )
    if facts.has_own_periods:
        found.append(
            "Each person's adoptions bunch in a period of their own, as when people adopt soon "
            "after they first appear. If you know when they joined, give it as entry= (--entry)."
        )
    if facts.before_entry:
        found.append(
            f"{counted(facts.before_entry, 'adoption')} came no later than the person's entry, and "
            "so only expose others."
        )
    for name, count in facts.gaps.items():
        found.append(f"{name!r} is unknown for {people(count)}. The fit allows for that.")
    return found


def ratios(facts: ExplanationFacts) -> str:
    clear = facts.coefficients.filter((pl.col("low") > 1) | (pl.col("high") < 1))
    if clear.is_empty():
        return "No covariate clearly goes with adopting unprompted."
    terms = [_ratio(term, Estimate(*ratio)) for term, *ratio in clear.head(_MOST_RATIOS).rows()]
    text = f"The rate of adopting unprompted is multiplied {in_a_row(terms)}."
    if facts.verdict == "spontaneous":
        return text
    return (
        f"{text} These ratios leave the peer term alone, so a trait that makes people more open to "
        "their peers is exaggerated here, and may be so many times over."
    )


def _ratio(term: str, ratio: Estimate) -> str:
    if "=" in term:
        return f"by {ratio:.3g} for {term}"
    size = abs(math.log(ratio.value)) if 0 < ratio.value < math.inf else 1
    units = 10 ** max(math.ceil(math.log10(_READABLE / size)), 0)
    scaled = Estimate(*(value**units for value in ratio))
    return f"by {scaled:.3g} for each {'unit' if units == 1 else f'{units:,} units'} of {term}"


def layers(rates: pl.DataFrame) -> str:
    ranked = rates.sort("rate", descending=True)
    first, second = ranked.head(2).rows(named=True)
    if first["low"] <= second["high"]:
        return "No one layer clearly passes it on fastest."
    return f"Edge for edge, the layer {first['layer']!r} passes it on fastest."
