"""How many held each level of exposure, and adopted at it, on a log as it is or shuffled."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from groundswell.data.neighbourhoods import degree_steps
from groundswell.data.timeline import Events, Timeline
from groundswell.measure.exposure_kernels import count_levels
from groundswell.measure.histories import Histories, histories, in_batches
from groundswell.measure.shuffles import Dealer, dealer_of
from groundswell.measure.spell_kernels import Stretches, count_stretch_levels
from groundswell.runtime.arrays import Floats, Ints, group_of_each, offsets_of


class Counts(NamedTuple):
    """The curves laid end to end, with a row for each level."""

    curve: Ints
    k: Ints
    exposed: Ints
    adopted: Ints

    @property
    def lift(self) -> float:
        is_exposed = (self.k > 0).astype(int)
        without, among = np.bincount(is_exposed, self.exposed, minlength=2)
        unprompted, prompted = np.bincount(is_exposed, self.adopted, minlength=2)
        if not prompted or not unprompted:
            return math.nan
        return float(prompted / among / (unprompted / without))

    def chances(self, levels: int) -> Floats:
        """Of one curve, at its first `levels`."""
        chances = np.full(levels, np.nan)
        held = np.flatnonzero(self.exposed[:levels])
        chances[held] = self.adopted[held] / self.exposed[held]
        return chances


def highest(values: Ints, groups: Ints, n_groups: int = 0) -> Ints:
    found = np.zeros(n_groups or groups.max() + 1, np.int64)
    np.maximum.at(found, groups, values)
    return found


@dataclass(frozen=True, eq=False)
class ExposureMeter:
    timeline: Timeline
    snapshot: tuple[float, float] | None

    def count(self, activations: Events, by_item: bool = False) -> Counts:
        batches = in_batches(self.timeline.net.arcs, activations)
        parts = [self._count(batch, by_item) for batch in batches]
        _, k, exposed, adopted = map(np.concatenate, zip(*parts, strict=True))
        if by_item:
            return Counts(np.cumsum(k == 0) - 1, k, exposed, adopted)
        exposed, adopted = (np.bincount(k, each).astype(np.int64) for each in (exposed, adopted))
        levels = np.arange(len(exposed))
        return Counts(np.zeros_like(levels), levels, exposed, adopted)

    def _count(self, activations: Events, by_item: bool) -> Counts:
        net = self.timeline.net
        past = histories(net.arcs, activations, self.timeline.end)
        stretches = None
        if self.snapshot is not None:
            past = past.held_at(np.nextafter(self.snapshot[0], np.inf))
        elif net.is_dated:
            stretches = past.stretches(degree_steps(net))
        n_curves = activations.n_items if by_item else 1
        curve_of_record = past.items() if by_item else np.zeros(len(past.node), np.int32)
        levels = past.levels
        if stretches is not None:
            levels = highest(stretches.level, group_of_each(stretches.starts), len(past.node))
        first_rows = offsets_of(highest(levels, curve_of_record, n_curves) + 1)
        tally = partial(self._ordinal, stretches) if self.snapshot is None else self._at_snapshot
        exposed, adopted = tally(past, first_rows[curve_of_record], int(first_rows[-1]))
        # Those whom an item never reached have no record, and stayed at level 0.
        pairs = net.n_nodes * activations.n_items // n_curves
        exposed[first_rows[:-1]] += pairs - np.bincount(curve_of_record, minlength=n_curves)
        curve = group_of_each(first_rows)
        return Counts(curve, np.arange(len(curve)) - first_rows[curve], exposed, adopted)

    @cached_property
    def _dealer(self) -> Dealer:
        timeline = self.timeline
        return dealer_of(timeline.net, timeline.activations, timeline.start)

    def shuffled(self, index: int) -> Counts:
        return self.count(self._dealer.deal(index))

    def _ordinal(
        self, stretches: Stretches | None, past: Histories, zero_rows: Ints, n_rows: int
    ) -> tuple[Ints, Ints]:
        start = self.timeline.start
        if stretches is None:
            held = np.zeros(n_rows, np.int64)
            count_levels(past.starts, past.exposed, zero_rows, past.adopted, start, held)
        else:
            at_risk = np.where(past.adopted >= start, zero_rows, -1)
            held = count_stretch_levels(stretches, at_risk, start, n_rows)
        adopts = np.isfinite(past.adopted) & (past.adopted >= start)
        last_rows = zero_rows + past.held_at(past.adopted).levels
        return held, np.bincount(last_rows[adopts], minlength=n_rows)

    def _at_snapshot(self, past: Histories, zero_rows: Ints, n_rows: int) -> tuple[Ints, Ints]:
        assert self.snapshot is not None
        first, second = self.snapshot
        waiting = np.flatnonzero(past.adopted > first)
        just_after = np.full(len(waiting), np.nextafter(first, np.inf))
        held = zero_rows[waiting] + past.level_before(waiting, just_after)
        adopts = past.adopted[waiting] <= second
        return np.bincount(held, minlength=n_rows), np.bincount(held[adopts], minlength=n_rows)
