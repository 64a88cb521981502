"""Exposure curves."""

from dataclasses import dataclass
from typing import NamedTuple

from groundswell.results.estimates import Estimate, Standing
from groundswell.results.words.nulls import UNCONFIRMED, by_little


class Peak(NamedTuple):
    """The level of exposure at which the chance of adopting is highest."""

    k: int
    exposed: int
    chance: Estimate
    is_reliable: bool


@dataclass(frozen=True)
class ExposureFacts:
    lift: float
    shuffled_lift: Estimate
    standing: Standing
    stickiness: float
    persistence: float
    peak: Peak | None
    items: int | None  # if each has a curve


def summary(facts: ExposureFacts) -> str:
    shape = f"Stickiness is {facts.stickiness:.3g} and persistence {facts.persistence:.2f}"
    if facts.items is not None:
        return f"{_against_null(facts)} {shape}, on average over {facts.items:,} items."
    if facts.peak is None:
        return "Too few people were exposed to draw a curve."
    if facts.standing != "above":
        return f"{_against_null(facts)} {shape}."
    return f"{_against_null(facts)} {_peak(facts.peak)} {shape}."


def _against_null(facts: ExposureFacts) -> str:
    if facts.standing == "cannot tell":
        return "Too few adopted with, or without, an active neighbour to compare the two."
    seen = (
        f"The chance of adopting was {facts.lift:.2f} times as high with active neighbours as "
        f"without, and shuffled times give {facts.shuffled_lift:.2f}."
    )
    margin = by_little(facts.lift, facts.shuffled_lift.value)
    verdicts = {
        "above": f"That is more than by chance{margin}, as under influence or when friends share a "
        "timing.",
        "below": f"That is less than by chance{margin}.",
        "as chance": "That is no different from chance, so the curve does not show influence.",
        "unconfirmed": UNCONFIRMED,
    }
    return f"{seen} {verdicts[facts.standing]}"


def _peak(peak: Peak) -> str:
    neighbours = "neighbour" if peak.k == 1 else "neighbours"
    caution = "" if peak.is_reliable else " That is too few to rely on; raise min_exposed."
    return (
        f"The curve peaks at {peak.chance:.1%}, among the {peak.exposed:,} who had {peak.k} "
        f"active {neighbours}.{caution}"
    )
