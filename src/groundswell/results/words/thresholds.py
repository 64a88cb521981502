"""Activation thresholds and bursts."""

from groundswell.results.estimates import Estimate, Standing
from groundswell.results.words.nulls import UNCONFIRMED, by_little
from groundswell.results.words.numbers import counted, telling_apart

_MORE_OR_LESS = {"above": "more", "below": "less"}


def counts(activations: int, defined: int) -> str:
    return f"{counted(activations, 'activation')}, {defined:,} with a defined threshold."


def against_null(standing: Standing, mean: float, shuffled: Estimate) -> str:
    if standing == "cannot tell":
        return "No adopter hears from anyone in the network, so no threshold is defined."
    spec = telling_apart(mean, shuffled.value, 1, "%")
    seen = f"When people first acted, on average {mean:{spec}} of those they hear from already had."
    if standing == "unconfirmed":
        return f"{seen} Shuffling the times gives {shuffled:{spec}}. {UNCONFIRMED}"
    verdict = "That is no different from chance"
    if standing in _MORE_OR_LESS:
        verdict = (
            f"That is {_MORE_OR_LESS[standing]} than by chance{by_little(mean, shuffled.value)}"
        )
    return f"{seen} {verdict}: shuffling the times gives {shuffled:{spec}}."


def bursts(standing: Standing, difference: Estimate | None, shuffled: Estimate) -> str:
    if difference is None:
        return "Too few adopters have low or high thresholds to compare their response to bursts."
    gap = (
        "Burstiness differs between late joiners (threshold above 0.5) and early ones (below 0.2) "
        f"by {difference:+.2f}"
    )
    if standing == "cannot tell":
        return f"{gap}."
    if standing == "unconfirmed":
        return f"{gap}, against {shuffled:+.2f} with shuffled times. {UNCONFIRMED}"
    verdict = "Late joiners did not clearly respond to bursts more, or less, than early ones"
    if standing in _MORE_OR_LESS:
        verdict = (
            f"Late joiners responded to bursts {_MORE_OR_LESS[standing]} than shuffled times would "
            "suggest"
        )
    return f"{verdict}. {gap}, against {shuffled:+.2f} by chance."
