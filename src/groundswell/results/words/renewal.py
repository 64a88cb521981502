"""The reproduction number over time."""

import math
from typing import NamedTuple

from groundswell.results.estimates import Estimate, Standing
from groundswell.results.words.numbers import figure
from groundswell.results.words.times import duration, moment
from groundswell.tables.clock import Clock

UNDETERMINED = (
    "The counts do not determine R at any time: there are too few cases, or the series is short "
    "beside the serial interval."
)
_SCATTERED = 2  # the dispersion from which a 95% interval holds less than five times in six
_STANDINGS: dict[Standing, str] = {
    "above": "That is above 1: it was growing.",
    "below": "That is below 1: it was shrinking.",
    "cannot tell": "The counts cannot tell whether it was growing or shrinking.",
}


class RenewalFacts(NamedTuple):
    latest: Estimate
    standing: Standing
    last_step: float  # of that estimate's window
    highest: float
    highest_step: float
    length: float  # of a window
    final_step: float  # of the series
    dispersion: float
    never_falls: bool


def over_time(facts: RenewalFacts, clock: Clock) -> str:
    when = moment(clock, facts.last_step)
    sentences = [
        f"In the window of {duration(clock, facts.length)} that ends with {when}, R was "
        f"{facts.latest}.",
        _STANDINGS[facts.standing],
    ]
    if math.isnan(facts.dispersion):
        sentences.append("Too few steps have cases to show their scatter, so there is no interval.")
    if facts.final_step != facts.last_step:
        end = moment(clock, facts.final_step)
        sentences.append(f"The series goes on to {end}, but with too few cases to say more.")
    if facts.never_falls:
        sentences.append(
            "The counts never fall. They were taken as new cases, and none of this holds if they "
            "are a running total."
        )
    if facts.highest_step != facts.last_step:
        then = moment(clock, facts.highest_step)
        sentences.append(f"The highest estimate, {figure(facts.highest)}, is for {then}.")
    if facts.dispersion >= _SCATTERED:
        sentences.append(
            f"The counts may have {figure(facts.dispersion)} times the variance that the method "
            "assumes, as with superspreading, uneven reporting or quick changes. The interval "
            "above allows for that; those of the table and the figure do not."
        )
    sentences.append("This takes every case as caused by an earlier one, and reported as readily.")
    return " ".join(sentences)
