"""What happens next."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from groundswell.results.estimates import Estimate
from groundswell.results.words.numbers import counted, figure, in_a_row, mention
from groundswell.results.words.times import moment
from groundswell.tables.clock import Clock

_NAMED_WEIGHT = 0.05  # a forecaster with less goes unmentioned
_NAMED_ITEMS = 3
_FORECASTERS = {
    "self-exciting": "a self-exciting process",
    "outbreak": "an outbreak curve",
    "steady": "the recent rate",
    "second wave": "a second wave",
    "growth": "growth that goes on unchecked",
    "network": "the model on the network",
}


class Outlook(NamedTuple):
    clock: Clock
    end: float
    level: float
    size: float | None
    is_current: bool
    basis: str
    failed: bool
    trials: int  # in its own backtest
    misses: int
    ignored_history: bool


class Record(NamedTuple):
    """Each pair is the forecast's figure and the naive one's."""

    clock: Clock
    cuts: list[float]
    level: float
    is_current: bool
    failed: bool
    errors: tuple[float, float]
    coverages: tuple[float, float]
    scores: tuple[float, float]


def basis(
    weights: Mapping[str, float], past_items: int, has_audience: bool, rhythm: str | None
) -> str:
    names = _FORECASTERS | {"past items": f"how {past_items:,} past items went on"}
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    used = [
        f"{names[name]} ({weights[name]:.0%})" for name in ranked if weights[name] >= _NAMED_WEIGHT
    ]
    allowances = ["each poster's audience"] * has_audience
    if rhythm is not None:
        allowances.append(f"a {rhythm} rhythm")
    return in_a_row(used) + (f", allowing for {in_a_row(allowances)}" if allowances else "")


def _count(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else figure(value)


def percent(level: float) -> str:
    """Unrounded: a 99.9% interval is no 100% one."""
    return f"{100 * level:.10g}%"


def about(expected: float) -> str:
    return f"about {expected:,.0f}" if round(expected) else "none"


def _chance(chance: float) -> str:
    if chance < 0.01:
        return "under 1%"
    return "over 99%" if chance > 0.99 else f"{chance:.0%}"


def effect(change: Estimate, evidence: str) -> str:
    text = f"That includes the interventions, which change it by {change} adopters."
    if evidence == "clear":
        return f"{text} This rests on the fitted model, and no backtest can check it."
    return f"{text} The log shows no clear sign of influence, and they act only through that."


def outlook(ranking: pl.DataFrame, facts: Outlook) -> str:
    sentences = []
    if facts.failed:
        sentences.append(
            f"This forecast fails its own backtest, so do not rely on it: earlier in the log, "
            f"{facts.misses:,} of {counted(facts.trials, 'interval')} would have missed"
            f"{', and by far' if facts.misses == 1 else ''}."
        )
    if "item" in ranking.columns:
        sentences += _of_items(ranking, facts)
    else:
        sentences += _of_one(ranking.row(0, named=True), facts)
    sentences.append(f"This rests on {facts.basis}.")
    if facts.ignored_history:
        sentences.append(
            "The history went unused: fewer than 10 of its items, other than those forecast, were "
            "observed for long enough past this age."
        )
    return " ".join(sentences)


def _of_one(row: dict[str, Any], facts: Outlook) -> list[str]:
    what, when = ("at that time", "now") if facts.is_current else ("adopters in all", "so far")
    sentences = [
        f"By {moment(facts.clock, facts.end)}, expect about {_count(row['median'])} {what} "
        f"({percent(facts.level)} interval {_count(row['low'])} to {_count(row['high'])}), against "
        f"{_count(row['so_far'])} {when}."
    ]
    if facts.size is not None:
        sentences.append(f"The chance of passing {facts.size:,.10g} is {_chance(row['passing'])}.")
    return sentences


def _of_items(ranking: pl.DataFrame, facts: Outlook) -> list[str]:
    expected = f"{about(float(ranking['doubling'].sum()))} to double"
    leaders = ranking.filter(pl.col("median") > pl.col("so_far"))
    lead = "Expected to gain most"
    if facts.size is not None:
        below = ranking.filter(pl.col("so_far") <= facts.size)
        expected += f", and {about(float(below['passing'].sum()))} to pass {facts.size:,.10g}"
        if below.height < ranking.height:
            expected += f" besides the {ranking.height - below.height:,} already past it"
        leaders = below.filter(pl.col("passing") >= 0.01)
        lead = "Likeliest to pass it"
    sentences = [
        f"By {moment(facts.clock, facts.end)}, of {counted(ranking.height, 'item')}, expect "
        f"{expected}."
    ]
    named = [_leader(row) for row in leaders.head(_NAMED_ITEMS).iter_rows(named=True)]
    if named:
        sentences.append(f"{lead}: {in_a_row(named)}.")
    return sentences


def _leader(row: dict[str, Any]) -> str:
    chance = f", {_chance(row['passing'])}" if "passing" in row else ""
    item = mention(row["item"], "item")
    return f"{item} (from {row['so_far']:,} to about {row['median']:,}{chance})"


def backtest(scores: pl.DataFrame, facts: Record) -> str:
    sentences = [_failure(scores, facts.level)] if facts.failed else []
    cuts = f"Cut at {moment(facts.clock, facts.cuts[0])}"
    if len(facts.cuts) > 1:
        cuts = f"Cut at {len(facts.cuts):,} moments from {moment(facts.clock, facts.cuts[0])} on"
    if "item" in scores.columns:
        cuts += f", over {counted(scores['item'].n_unique(), 'item')}"
    error, naive_error = facts.errors
    coverage, naive_coverage = facts.coverages
    score, naive_score = facts.scores
    unit = "" if facts.is_current else " adopters"
    rival = "keeping the last count" if facts.is_current else "continuing the recent rate"
    sentences += [
        f"{cuts}, the forecast would have been off by {figure(error)}{unit} on average, and "
        f"{rival} by {figure(naive_error)}.",
        f"Its {percent(facts.level)} interval held the truth {coverage:.0%} of the time, against "
        f"{naive_coverage:.0%}.",
        f"Its interval score is {score:.2f} against {naive_score:.2f}, where lower is better.",
    ]
    return " ".join(sentences)


def _failure(scores: pl.DataFrame, level: float) -> str:
    opening = "The forecast fails this backtest:"
    if scores.height == 1:
        actual, low, high = map(_count, scores.select("actual", "low", "high").row(0))
        return (
            f"{opening} it came to {actual}, and the {percent(level)} interval was {low} to {high}."
        )
    misses = scores.height - int(scores["covered"].sum())
    by_far = ", and by far" if misses == 1 else ""
    return f"{opening} {misses:,} of {scores.height:,} intervals missed at their horizon{by_far}."
