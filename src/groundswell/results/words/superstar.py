"""The superstar model against preferential attachment."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple, TypeAlias

from groundswell.hints import Id
from groundswell.results.estimates import Estimate
from groundswell.results.words.numbers import counted, part, people, with_interval

Closer: TypeAlias = Literal["superstar", "attachment", "mixed"]

_MOST_TOLD = 10  # events that each get a paragraph
_SLIGHT = 2  # a difference in log-likelihood that chance often gives
_CLOSER: dict[Closer, str] = {
    "superstar": "The superstar law is closer than preferential attachment",
    "attachment": "Preferential attachment is closer than the superstar law",
    "mixed": "The two measures disagree on which law is closer",
}


class SuperstarFacts(NamedTuple):
    superstar: Id
    n: int
    n_all: int  # in the graph, of which one component is fitted
    share: Estimate
    level: float
    stands_out: bool
    closer: Closer
    neither_fits: bool
    laws_have_repeats: bool  # otherwise they are those of a tree
    superstar_error: float  # the mean at degrees 1 to 4
    attachment_error: float
    log_likelihood_difference: float
    is_rejected: bool
    p_value: float
    runner_up: int
    runner_up_range: tuple[int, int]
    extra_edge_share: float


class Spreaders(NamedTuple):
    first: str
    level: int  # others who are named as often
    most: int  # people who name the first
    top: int
    share: float  # of the pairs, that the top hold
    sources: int
    pairs: int
    has_many_items: bool


def share(facts: SuperstarFacts, who: str = "") -> str:
    whom = f"of the {facts.n:,} connected people directly"
    text = f"The best connected, {who}, drew " if who else f"The account {facts.superstar!r} drew "
    text += f"{with_interval(facts.share, whom, '.1%', facts.level)}."
    if facts.n < facts.n_all:
        text += (
            f" Those are only one connected group, {facts.n / facts.n_all:.1%} of the "
            f"{facts.n_all:,} people in the graph; it drew none of the others."
        )
    if not facts.stands_out:
        text += " Plain preferential attachment could give as much, so no superstar stands out."
    return text


def fit(facts: SuperstarFacts) -> str:
    verdict = "is rejected" if facts.is_rejected else "is not rejected"
    low, high = facts.runner_up_range
    evidence = (
        f"the mean error at degrees 1 to 4 is {facts.superstar_error:.0%} for the superstar law "
        f"and {facts.attachment_error:.0%} for attachment, and the log-likelihood difference is "
        f"{facts.log_likelihood_difference:+,.1f}"
    )
    if facts.superstar_error == math.inf:
        evidence = "the superstar law rules out degrees that do occur"
    return (
        f"{_comparison(facts)}: {evidence}. As an exact "
        f"description, the superstar model {verdict} (p-value {facts.p_value:.3f}). The "
        f"second-largest degree is {facts.runner_up:,}, where the model expects {low:,} to "
        f"{high:,}. {_repeats(facts)}"
    )


def _comparison(facts: SuperstarFacts) -> str:
    if facts.neither_fits:
        return "Neither law fits"
    if abs(facts.log_likelihood_difference) < _SLIGHT:
        return "The degrees hardly tell the two laws apart"
    return _CLOSER[facts.closer]


def _repeats(facts: SuperstarFacts) -> str:
    if not facts.extra_edge_share:
        return "The graph is a tree."
    allowance = "The laws and the test allow for them, as people who retweet more than once."
    if not facts.laws_have_repeats:
        allowance = (
            "The test allows for them, as people who retweet more than once. The errors are for "
            "the laws of a tree, since those with repeats fit worse."
        )
    return (
        f"{facts.extra_edge_share:.1%} of the edges are more than a tree would have. {allowance} "
        "The share drawn counts people, so it is above the model's p, the chance for one retweet."
    )


def summary(facts: SuperstarFacts) -> str:
    return f"{share(facts)} {fit(facts)}"


def several(events: Mapping[str, SuperstarFacts]) -> str:
    if len(events) > _MOST_TOLD:
        return across(events.values(), "events")
    return "\n\n".join(f"{name}: {summary(facts)}" for name, facts in events.items())


def across(events: Collection[SuperstarFacts], which: str = "of the largest items") -> str:
    shares = sorted(facts.share.value for facts in events)
    closer = Counter(facts.closer for facts in events)
    return (
        f"In {len(events):,} {which}, the best connected account drew from "
        f"{part(shares[0])} to {part(shares[-1])} of the connected people directly. The "
        f"superstar law is the closer in {closer['superstar']}, and preferential attachment in "
        f"{closer['attachment']}. Neither fits well in "
        f"{sum(facts.neither_fits for facts in events)}, and as an exact description the superstar "
        f"model is rejected in {sum(facts.is_rejected for facts in events)}."
    )


def population(size: int, red: int, time: float) -> str:
    return f"{counted(size, 'individual')}, {red:,} of them red, by time {time:.3g}."


def top_spreaders(facts: Spreaders) -> str:
    over = " over all items" * facts.has_many_items
    text = f"Named most often as a source is {facts.first}, by {people(facts.most)}{over}."
    if facts.level:
        text += f" As many name {counted(facts.level, 'other')}."
    if facts.top == facts.sources:
        return text
    return (
        f"{text} Of the {facts.pairs:,} pairs of a source and someone who names them, "
        f"{part(facts.share)} belong to the top {facts.top} of {facts.sources:,} sources."
    )
