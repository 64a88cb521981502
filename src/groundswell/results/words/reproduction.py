"""Reproduction numbers."""

from typing import Literal, TypeAlias

import polars as pl

from groundswell.results.words.numbers import with_interval

Obstacle: TypeAlias = Literal["no influence", "too short"]


def summary(generations: pl.DataFrame, obstacle: Obstacle | None, is_inferred: bool) -> str:
    if obstacle == "no influence":
        return (
            "There is no reproduction number to give: the log names no parents and shows no clear "
            "sign of influence, so a neighbour who adopted later may be a coincidence."
        )
    if obstacle == "too short":
        return _too_short(generations.filter(pl.col("low") > 0))
    known = generations.drop_nulls("r")
    offspring = with_interval(known.select("r", "low", "high").row(0), "further adopters", ".2f")
    text = f"{_who(known)} was followed by {offspring}."
    if is_inferred:
        text += " The links are inferred from timing, net of coincidence."
    return text


def _who(known: pl.DataFrame) -> str:
    return "Each starter" if known["generation"][0] == 0 else "Each of the first to pass it on"


def _too_short(bounded: pl.DataFrame) -> str:
    text = (
        "There is no reproduction number to give: nobody was followed for long enough to see "
        "their influence die away."
    )
    if bounded.is_empty():
        return text
    least = bounded["low"][0]
    return f"{text} {_who(bounded)} was followed by at least {least:.2f} further adopters."
