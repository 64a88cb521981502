"""The sizes of cascades, and the cores where they start."""

from dataclasses import dataclass

import polars as pl

from groundswell.results.estimates import Estimate, Standing
from groundswell.results.words.nulls import UNCONFIRMED
from groundswell.results.words.numbers import counted, part, people
from groundswell.results.words.times import duration
from groundswell.tables.clock import Clock

_WINDOW_RULE = "the round figure just above three quarters of the delays between neighbours"
BY_COINCIDENCE = (
    "With no clear sign of influence, these are only runs of neighbours who acted close together "
    "in time, which coincidence also gives."
)
_WORTH_SAYING = 0.1  # the share of lone events; with parents there are often none


@dataclass(frozen=True)
class CascadeFacts:
    window: float | None
    is_derived: bool
    delay: float | None
    large_from: int
    difference: Estimate | None  # in the core number of starters
    shuffled: Estimate | None
    standing: Standing
    clock: Clock


def links(facts: CascadeFacts) -> str:
    if facts.delay is not None:
        return (
            f"People followed their neighbours after about {duration(facts.clock, facts.delay)}, "
            "so an event is linked to the neighbour's that suits this delay best."
        )
    if facts.window is None:
        return "Events are linked by the log's own parents."
    rule = f" ({_WINDOW_RULE})" if facts.is_derived else ""
    window = duration(facts.clock, facts.window)
    return f"An event is linked to a neighbour's when it follows within {window}{rule}."


def sizes(distribution: pl.DataFrame) -> str:
    total = int(distribution["cascades"].sum())

    def share_up_to(size: int) -> float:
        return int(distribution.filter(pl.col("size") <= size)["cascades"].sum()) / total

    largest = distribution["size"][-1]
    if total == 1:
        return f"The log is one cascade, of {people(largest)}."
    if largest == 1:
        return f"None of the log's {total:,} cascades got beyond one person."
    median = next(size for size in distribution["size"] if share_up_to(size) >= 0.5)
    small = f"half of them reached at most {people(median)}"
    if share_up_to(1) >= _WORTH_SAYING:
        small = f"{part(share_up_to(1))} of them never got beyond one person"
    return f"The log falls into {total:,} cascades: {small}, and the largest drew in {largest:,}."


def beginning(starter: str, level: int) -> str:
    """Of the largest cascade, or of one of the `level` that are as large."""
    which = "That one" if level == 1 else f"One of the {level:,} of that size"
    return f"{which} began with {starter}."


def cores_of_starters(facts: CascadeFacts) -> str:
    if facts.standing == "cannot tell":
        return "There are too few cascades, large or small, to tell where large ones start."
    gap = f"core number differs from other starters' by {facts.difference:+.2f}"
    if facts.shuffled is not None:
        gap += f", against {facts.shuffled:+.2f} with shuffled times"
    large = f"({facts.large_from:,} or more people)"
    if facts.standing == "unconfirmed":
        return f"For starters of large cascades {large}, the {gap}. {UNCONFIRMED}"
    places = {
        "above": "started nearer the network's core",
        "below": "started farther from the network's core",
        "as chance": "did not clearly start nearer the network's core than by chance",
    }
    return f"Large cascades {large} {places[facts.standing]}: their starters' {gap}."


def innermost_core(k: int, members: int, nodes: int) -> str:
    return f"The innermost core is the {k}-core, with {members:,} of {counted(nodes, 'node')}."
