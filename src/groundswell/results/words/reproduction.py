"""Reproduction numbers."""

from typing import Literal, TypeAlias

import polars as pl

from groundswell.results.words.numbers import with_interval

Obstacle: TypeAlias = Literal["no influence", "missing links", "too short"]


def summary(generations: pl.DataFrame, obstacle: Obstacle | None, is_inferred: bool) -> str:
    if obstacle == "no influence":
        return (
            "There is no reproduction number to give: the log names no parents and shows no clear "
            "sign of influence, so a neighbour who adopted later may be a coincidence."
        )
    if obstacle is not None:
        return _only_a_bound(obstacle, generations.filter(pl.col("low") > 0))
    known = generations.drop_nulls("r")
    offspring = with_interval(known.select("r", "low", "high").row(0), "further adopters", ".2f")
    text = f"{_who(known)} was followed by {offspring}."
    if is_inferred:
        text += " The links are inferred from timing, net of coincidence."
    return text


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
    return f"{text} {_who(bounded)} was followed by at least {least:.2f} further adopters."
