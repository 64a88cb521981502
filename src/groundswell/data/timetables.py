"""When edges hold. A column names each one's timetable, which directions and subsets share."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.runtime.arrays import Flags, Floats, Ints, offsets_of, starts_of_runs
from groundswell.tables.clock import Clock
from groundswell.tables.roles.spells import SINCE, UNTIL

if TYPE_CHECKING:
    from groundswell.data.timetable_kernels import Spells


@dataclass(frozen=True, eq=False)
class Timetables:
    """Timetable i has the spells from `offsets[i]` on, in order and apart. They may be endless."""

    offsets: Ints
    since: Floats
    until: Floats
    clock: Clock

    @classmethod
    def merging(cls, is_first: Flags, since: Floats, until: Floats, clock: Clock) -> Timetables:
        """From spells in order of timetable and start, whose arrays are used up."""
        from groundswell.data.timetable_kernels import merge_spells

        offsets = merge_spells(is_first, since, until)
        count = offsets[-1]
        if 2 * count < len(since):
            return cls(offsets, since[:count].copy(), until[:count].copy(), clock)
        return cls(offsets, since[:count], until[:count], clock)

    def of(self, numbers: Ints) -> Spells:
        """For kernels: of edges with the timetables of these numbers."""
        from groundswell.data.timetable_kernels import Spells

        numbers = np.ascontiguousarray(numbers, np.int32).view()
        numbers.flags.writeable = False  # as a column's own memory is, which so needs no copy
        return Spells(numbers, self.offsets, self.since, self.until)

    def counts(self, numbers: Ints) -> Ints:
        counts: Ints = self.offsets[numbers + 1] - self.offsets[numbers]
        return counts

    def rows(self, numbers: Ints) -> tuple[Ints, Ints]:
        """For each spell of these timetables: its owner among them, and its own position."""
        counts = self.counts(numbers)
        owners = np.repeat(np.arange(len(numbers), dtype=np.int32), counts)
        shifts = self.offsets[numbers] - offsets_of(counts)[:-1]
        return owners, np.arange(len(owners)) + shifts[owners]

    def united(self, numbers: Ints, groups: Ints) -> Timetables:
        """One for each of the consecutive groups of `numbers`, holding when any of them does."""
        owners, spells = self.rows(numbers)
        spells = spells[np.lexsort((self.since[spells], groups[owners]))]
        is_first = starts_of_runs(groups[owners])
        return Timetables.merging(is_first, self.since[spells], self.until[spells], self.clock)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The first time that is named, and the last, which is infinite if an edge never ends."""
        first = float(self.since.min(where=self.since > -np.inf, initial=np.inf))
        if first == math.inf:
            first = min(float(self.until.min(initial=np.inf)), 0.0)
        return first, float(self.until.max(initial=first))

    def on(self, clock: Clock) -> Timetables:
        """With the numbers of another clock, of the same kind."""
        shift = clock.shift_from(self.clock)
        since = clock.rounded(self.since + shift) if shift else self.since
        until = clock.rounded(self.until + shift) if shift else self.until
        return replace(
            self, since=since, until=until, clock=replace(clock, dtype=self._kind(clock))
        )

    def _kind(self, clock: Clock) -> pl.DataType | type[pl.DataType]:
        return clock.dtype if clock.has_dates or self.clock.has_dates else self.clock.dtype

    def repeated(self, times: int, every: float) -> Timetables:
        """Each timetable again and again. `every` is no shorter than their span."""
        numbers = np.arange(len(self.offsets) - 1).repeat(times)
        owners, spells = self.rows(numbers)
        shifts = owners % times * every
        since = self.clock.rounded(self.since[spells] + shifts)
        until = self.clock.rounded(self.until[spells] + shifts)
        return Timetables.merging(starts_of_runs(owners // times), since, until, self.clock)

    def columns(self, spells: Ints) -> list[pl.Series]:
        """`since` and `until` as the user gave them, and blank for an open end."""
        return [self._times(self.since[spells], SINCE), self._times(self.until[spells], UNTIL)]

    def _times(self, numbers: Floats, name: str) -> pl.Series:
        is_open = np.isinf(numbers)
        times = self.clock.times(np.where(is_open, 0, numbers), name)
        return times.scatter(np.flatnonzero(is_open), None)
