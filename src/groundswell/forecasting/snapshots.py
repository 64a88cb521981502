"""Items as they stood at a cut. Time is measured in each one's own age, so it has no unit."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.forecasting.courses import Courses
from groundswell.forecasting.rhythm import Rhythm
from groundswell.runtime.arrays import Floats, Ints

FARTHEST = 1000.0  # ages ahead; beyond this, only a steady rate adds anything


class Windows(NamedTuple):
    """By snapshot: stretches of the future, in ages from the cut."""

    opens: Floats
    closes: Floats


@dataclass(frozen=True, eq=False)
class Snapshots:
    """One for each of `items`, which may repeat. Nothing after its cut is ever looked up."""

    courses: Courses
    items: Ints
    cuts: Floats
    horizons: Floats  # the farthest that each will look ahead
    rhythm: Rhythm = field(default_factory=Rhythm)

    def __len__(self) -> int:
        return len(self.items)

    def take(self, rows: Ints | slice) -> Snapshots:
        return replace(
            self, items=self.items[rows], cuts=self.cuts[rows], horizons=self.horizons[rows]
        )

    @cached_property
    def _now(self) -> Floats:
        return self.rhythm.busy_time(self.cuts)

    @cached_property
    def births(self) -> Floats:
        """An item that is born at the cut has no age of its own, so it takes the horizon's."""
        births = self.courses.births[self.items]
        return np.where(births < self.cuts, births, self.cuts - self.horizons)

    @cached_property
    def ages(self) -> Floats:
        return self._now - self.rhythm.busy_time(self.births)

    @cached_property
    def sizes(self) -> Floats:
        return self.courses.totals_at(self.items, self.cuts[:, None])[:, 0]

    def moments(self, fractions: Floats) -> Floats:
        """By snapshot: when each fraction of its age had passed."""
        busy = self._now[:, None] - self.ages[:, None] * (1 - fractions)
        born = self.births[:, None]
        moments = np.where(fractions == 0, born, self.rhythm.real_time(busy).clip(born))
        return np.where(fractions == 1, self.cuts[:, None], moments.clip(max=self.cuts[:, None]))

    def totals(self, fractions: Floats) -> Floats:
        return self.courses.totals_at(self.items, self.moments(fractions))

    def on_steps(self, fractions: Floats) -> Floats:
        """As `moments`, each moved to the nearest of the steps in which the log was recorded."""
        moments = self.moments(fractions)
        if not self.courses.step:
            return moments
        before = self.cuts[:, None] - moments
        return self.cuts[:, None] - self.courses.whole_steps(before + self.courses.step / 2)

    def in_ages(self, moments: Floats) -> Floats:
        """By snapshot: how far each moment lies after the cut."""
        return (self.rhythm.busy_time(moments) - self._now[:, None]) / self.ages[:, None]

    def windows(self, ahead: Floats) -> Windows:
        """All the time up to each of `ahead`; or for current counts, the last step of it."""
        moments = self.cuts[:, None] + ahead
        closes = self.in_ages(moments)
        if not self.courses.is_current:
            return Windows(np.zeros_like(closes), closes)
        return Windows(self.in_ages(moments - self.courses.step).clip(0), closes)

    def outcomes(self, ahead: Floats) -> Floats:
        """What really came in those windows, for snapshots of the past."""
        moments = self.cuts[:, None] + ahead
        totals = self.courses.totals_at(self.items, moments)
        if not self.courses.is_current:
            return totals - self.sizes[:, None]
        return totals - self.courses.totals_at(self.items, moments - self.courses.step)
