"""The reproduction number over time."""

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
    length: float  # of a window
    is_current: bool  # whether no window comes after it
    dispersion: float


def over_time(facts: RenewalFacts, clock: Clock) -> str:
    when = moment(clock, facts.last_step).removesuffix(", 00:00 UTC")
    sentences = [
        f"In the window of {duration(clock, facts.length)} that ends with {when}, R was "
        f"{facts.latest}.",
        _STANDINGS[facts.standing],
    ]
    if not facts.is_current:
        sentences.append("After that there are too few cases to determine R.")
    if facts.dispersion >= _SCATTERED:
        sentences.append(
            f"The counts have {figure(facts.dispersion)} times the variance that the method "
            "assumes. The interval above allows for that; those of the table and the figure do "
            "not, and are too narrow."
        )
    sentences.append("This takes every case as caused by an earlier one, and reported as readily.")
    return " ".join(sentences)
