"""Reproduction numbers."""

from typing import Any, Literal, TypeAlias

import polars as pl

from groundswell.results.words.numbers import counted, with_interval

Obstacle: TypeAlias = Literal["no influence", "missing links", "too short"]

ENOUGH_CASES = 10  # of a generation; fewer give whiskers that dwarf all the others
_UNDETERMINED = 10  # the ratio of an interval's ends, from which it says nothing
BESIDE_R_OVER_TIME = (
    f"Generations of fewer than {ENOUGH_CASES} cases are left out of that range, though an "
    "outbreak often grows fastest in them. So R over time, which goes by dates, can peak higher."
)


def summary(generations: pl.DataFrame, obstacle: Obstacle | None, is_inferred: bool) -> str:
    if obstacle == "no influence":
        return (
            "There is no reproduction number to give: the log names no parents and shows no clear "
            "sign of influence, so a neighbour who adopted later may be a coincidence."
        )
    if obstacle is not None:
        return _only_a_bound(obstacle, generations.filter(pl.col("low") > 0))
    known = generations.drop_nulls("r")
    first = known.row(0, named=True)
    estimate = (first["r"], first["low"], first["high"])
    offspring = with_interval(estimate, "further adopters", ".2f" if first["r"] < 10 else ",.0f")
    text = f"{_who(known)} was followed by {offspring}."
    if _is_loose(first):
        text = (
            "The reproduction number of the first generation is not determined, with only "
            f"{counted(first['cases'], 'case')} in it."
        )
    later = known.slice(1).filter(pl.col("complete_cases") >= ENOUGH_CASES)["r"].sort()
    if len(later) > 1:
        text += (
            f" In later generations with enough cases, it runs from {later[0]:.2f} to "
            f"{later[-1]:.2f}."
        )
    if is_inferred:
        text += " The links are inferred from timing, net of coincidence."
    return text


def _is_loose(generation: dict[str, Any]) -> bool:
    """Whether its interval is too wide to say anything, even on which side of 1 it lies."""
    low, high = generation["low"], generation["high"]
    return bool(low < 1 < high and high > _UNDETERMINED * low)


def _who(known: pl.DataFrame) -> str:
    return "Each starter" if known["generation"][0] == 0 else "Each of the first to pass it on"


def _only_a_bound(obstacle: Obstacle, bounded: pl.DataFrame) -> str:
    reason = "nobody was followed for long enough to see their influence die away"
    if obstacle == "missing links":
        reason = "much seems to be passed on unseen, along missing edges or within one step"
    text = f"There is no reproduction number to give: {reason}."
    if bounded.is_empty():
        return text
    least = bounded["low"][0]
    return (
        f"{text} {_who(bounded)} is followed by at least {least:.2f} further adopters, counting "
        "those still to come."
    )
