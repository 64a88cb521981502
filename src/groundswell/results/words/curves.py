"""Curves fitted to counts."""

from typing import Literal, NamedTuple, TypeAlias

import polars as pl

from groundswell.results.estimates import Estimate, Standing
from groundswell.results.words.numbers import figure

# What became of the share of the cases that the counts hold; see `CurveFit`
Reporting: TypeAlias = Literal["given", "absorbed", "assumed", "doubted", "fitted"]

_UNDETERMINED = 10  # the ratio of an interval's ends, from which it says nothing
_SYMBOLS = {"r0": "R₀", "r_si": "R_SI", "reported": "the reported share"}


class CurveFacts(NamedTuple):
    model: str
    kind: str
    error: float
    parameters: pl.DataFrame
    reporting: Reporting
    other_r0: Estimate | None  # under the opposite view of missed cases
    is_per_day: bool


def fit(facts: CurveFacts) -> str:
    rows = {name: Estimate(*numbers) for name, *numbers, _ in facts.parameters.rows()}
    loose = facts.parameters.filter(~pl.col("determined"))["parameter"].to_list()
    sentences = [
        f"{facts.model} fits the {facts.kind} counts with a relative error of {facts.error:.3g}."
    ]
    for name in ("r0", "r_si"):
        if name in rows:
            sentences.append(_derived(facts.model, _SYMBOLS[name], rows[name], name in loose))
    sentences += _missed_cases(facts, rows)
    others = [_SYMBOLS.get(name, name) for name in loose if name not in ("r0", "r_si")]
    if others:
        sentences.append(f"The counts do not determine {', '.join(others)}.")
    if "r_si" in rows:
        sentences.append("R_SI from a curve cannot tell a rumour from news.")
    if facts.is_per_day:
        sentences.append("Rates are per day.")
    return " ".join(sentences)


def _derived(model: str, symbol: str, estimate: Estimate, is_loose: bool) -> str:
    if is_loose:
        text = f"The counts do not determine {symbol}"
        if estimate.low > 1:
            return f"{text}, except that under {model} it is at least {figure(estimate.low)}."
        return f"{text}."
    return f"If it spread as {model} does, {symbol} is {estimate}."


def _missed_cases(facts: CurveFacts, rows: dict[str, Estimate]) -> list[str]:
    if facts.reporting == "fitted":
        return [f"The share of the cases that is reported is fitted too: {rows['reported']:.2g}."]
    if facts.other_r0 is None:
        return []
    other = _span(facts.other_r0)
    if facts.reporting == "assumed":
        return [f"That takes every case as counted; if some were missed, R₀ is {other}."]
    return [f"That allows for missed cases; if all were counted (reported=1), R₀ is {other}."]


def _span(estimate: Estimate) -> str:
    if estimate.high < _UNDETERMINED * estimate.low:
        return f"{figure(estimate.low)} to {figure(estimate.high)}"
    return f"{figure(estimate.low)} or more" if estimate.low > 1 else "not determined"


def ranking(best: str, rivals: list[str]) -> str:
    text = f"Allowing for its number of unknowns, {best} describes the curve best"
    if rivals:
        text += f", but the counts cannot tell it from {' or '.join(rivals)}"
    return f"{text}."


def shape(standing: Standing) -> str:
    """How the best epidemic curve stands against one of people who adopt at a steady rate."""
    if standing == "above":
        return (
            "An epidemic curve describes the total better than a steady rate of adopting does. "
            "Contagion gives such curves, but so do outside attention that comes and goes, and "
            "people who differ in how ready they are."
        )
    return (
        "People adopting on their own, at a steady rate, describe the total about as well as an "
        "epidemic curve, or better. Its shape is no sign of contagion."
    )
