"""Who has influence."""

from typing import Literal, TypeAlias

import polars as pl

from groundswell.results.estimates import Estimate
from groundswell.results.words.numbers import mention, people, with_interval

Finding: TypeAlias = Literal["influence differs", "readiness differs", "all alike", "no influence"]

_UNEQUAL_ITEMS = 0.25  # a coefficient of variation


def summary(finding: Finding, gain: Estimate, persons: pl.DataFrame, has_network: bool) -> str:
    if finding == "no influence":
        return (
            "Nobody stands out: the log shows no clear sign that peers matter at all, so every "
            "chance of passing an item on is 0."
        )
    gained = with_interval(gain, "in log-likelihood", "z,.0f")
    if finding == "all alike":
        return (
            "Nobody stands out: a rate for each person does not predict held-out items clearly "
            f"better than one rate for all. Its gain is {gained}."
        )
    held_out = f"On held-out items that gains {gained} over one rate for all."
    if finding == "readiness differs":
        return (
            "Nobody stands out in passing things on, but people differ in how readily they take "
            f"them up. {held_out}"
        )
    sentences = ["People differ in how strongly they pass things on.", held_out, _leader(persons)]
    if not has_network:
        sentences.append("With no network, a large following counts as influence.")
    return " ".join(sentences)


def cautions(item_variation: float, is_too_coarse: bool) -> list[str]:
    found = []
    if item_variation > _UNEQUAL_ITEMS:
        found.append(
            "Items differ a good deal in how well they catch on. The chances are those of an "
            "average one, and a catchy one goes much farther."
        )
    if is_too_coarse:
        found.append(
            "The times seem too coarse to show much of what is passed on, so the chances are "
            "too low."
        )
    return found


def _leader(persons: pl.DataFrame) -> str:
    clear = persons.filter("stands_out")
    if clear.is_empty():
        return "No one person has enough items to stand out."
    first = clear.sort("low", maintain_order=True).row(-1, named=True)
    strength = with_interval((first["influence"], first["low"], first["high"]), "times the usual")
    return (
        f"Clearly above the usual: {people(clear.height)}. The surest is "
        f"{mention(first.get('name') or first['node'], 'person')}, at {strength}, who ranks "
        f"between {first['best_rank']:,} and {first['worst_rank']:,} of {persons.height:,}."
    )
