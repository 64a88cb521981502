"""The same fit on logs in which the times are dealt out afresh.

A placebo keeps who adopted, and so whatever friends have in common in that. It breaks who followed
whom.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from groundswell.data.timeline import Events
from groundswell.inference.hazards.cohort import Cohort
from groundswell.inference.hazards.likelihood import ROUGH, HazardFit, Likelihood
from groundswell.inference.hazards.peers import Peers
from groundswell.measure.shuffles import Dealer, connectedness
from groundswell.runtime.arrays import Floats, Ints


class Reading(NamedTuple):
    gain: float  # in log-likelihood, of the peer term over none
    share: float


@dataclass(frozen=True, eq=False)
class Contrast:
    """Two fits, to be made again on any log with the same items."""

    with_peers: HazardFit
    without: HazardFit

    def read(self, likelihood: Likelihood, peers: Peers) -> Reading:
        fit, null = (
            likelihood.refit(start, peers.exposure(start.kernel), ROUGH)
            for start in (self.with_peers, self.without)
        )
        return Reading(fit.score - null.score, fit.share)


class Placebos:
    """Adopters swap times with those of like `likeness`, which has a number for each activation."""

    def __init__(
        self, likelihood: Likelihood, contrast: Contrast, likeness: Floats | Ints, rng: int
    ) -> None:
        self._likelihood = likelihood
        self._contrast = contrast
        cohort = likelihood.cohort
        self._dealer = Dealer(cohort.events, cohort.explained, likeness, rng)

    def __call__(self, index: int) -> Reading:
        likelihood = self._likelihood.with_events(self.deal(index))
        cohort = likelihood.cohort
        return self._contrast.read(likelihood, Peers(cohort, cohort.timeline.net))

    def deal(self, index: int) -> Events:
        cohort = self._likelihood.cohort
        if cohort.bands is None:
            return self._dealer.deal(index)
        # What is dealt out is each wait since entry. One that would outlast the log wraps around.
        events = cohort.events
        end = cohort.timeline.end
        owners = self._dealer.owners(index)
        begins = cohort.at_risk_from[owners]
        times = events.time + (begins - cohort.at_risk_from)
        is_late = times > end
        times[is_late] = end - (begins - times)[is_late] % (end - begins[is_late])
        order = np.lexsort((times, events.items()))
        return Events(events.node[owners][order], times[order], events.offsets)


def plain_likeness(cohort: Cohort) -> Ints:
    """By degree or, with entries, first by those."""
    degrees = connectedness(cohort.timeline.net)[cohort.events.node]
    if cohort.bands is None:
        return degrees
    return np.lexsort((degrees, cohort.at_risk_from)).argsort()
