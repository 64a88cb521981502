"""What an outbreak shows of its beginning: clues about each suspect, and its overall look."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.data.network import Network
from groundswell.inference.origins.outbreak_kernels import (
    Rows,
    among,
    bystanders,
    cluster_sizes,
    distances_to,
    neighbour_sums,
)
from groundswell.runtime.arrays import Flags, Floats, Ints, flags_at, group_of_each

_LANDMARKS = 64  # cases to which distances are taken
_WALK_LENGTHS = (1, 2, 4, 8)
_TINY = 1e-3


class Cases(NamedTuple):
    """In an order that says nothing about when they fell ill."""

    nodes: Ints
    times: Floats  # NaN where unknown


class Look(NamedTuple):
    """These tell one kind of outbreak from another."""

    alone: float  # the share of the cases with no case for a neighbour
    attack: float  # the logarithm of the share of their contacts who are cases
    contacts: float  # that of their mean number of contacts
    early: float  # the logarithm of the number of timed cases who came before all their contacts


class Scatter(NamedTuple):
    """These are larger when there are several origins."""

    second_cluster: float
    radius: float  # the mean distance from the most central suspect


class Outbreak:
    """The suspects are the cases, followed by as many of their likeliest unseen sources."""

    def __init__(self, net: Network, cases: Cases) -> None:
        self._net = net
        self._cases = cases
        self._size = len(cases.nodes)
        others, touched = bystanders(Rows(net.arcs_in.offsets, net.arcs_in.heads), cases.nodes)
        promise = touched**2 / net.arcs.degrees[others]
        likeliest = others[np.lexsort((others, -promise))[: self._size]]
        self.suspects = np.append(cases.nodes, likeliest)
        self.is_case: Flags = np.arange(len(self.suspects)) < self._size
        self._out = among(Rows(net.arcs.offsets, net.arcs.heads), self.suspects)
        self._in = self._out
        if net.directed:
            self._in = among(Rows(net.arcs_in.offsets, net.arcs_in.heads), self.suspects)
        self._degrees = net.arcs.degrees[self.suspects]
        self._infected = neighbour_sums(self._out, self.is_case.astype(float))
        self._infectors = neighbour_sums(self._in, self.is_case.astype(float))

    @property
    def look(self) -> Look:
        contacts = self._degrees[: self._size].sum() + 1
        is_alone = (self._infected + self._infectors)[: self._size] == 0
        attack = (self._infected[: self._size].sum() + 1) / contacts
        early = np.log1p(self._is_first_around.sum())
        return Look(is_alone.mean(), np.log(attack), np.log(contacts / self._size), early)

    @cached_property
    def _is_first_around(self) -> Flags:
        """Whether a timed case has no contact among the cases who could have come earlier."""
        if np.isnan(self._cases.times).all():
            return np.zeros(len(self.suspects), bool)
        listeners = group_of_each(self._in.offsets)
        sources = self._in.heads
        could = self.is_case[sources] & ~(self._times[sources] > self._times[listeners])
        return ~np.isnan(self._times) & ~flags_at(listeners[could], len(self.suspects))

    @property
    def scatter(self) -> Scatter:
        sizes = np.sort(np.append(cluster_sizes(self._out, self._size), 0))
        return Scatter(sizes[-2] / self._size, self._distances(self._landmarks).mean(axis=0).min())

    @cached_property
    def _landmarks(self) -> Ints:
        steps = np.arange(min(self._size, _LANDMARKS), dtype=np.int32)
        return distances_to(self._in, steps)

    def _distances(self, steps: Ints) -> Floats:
        """Those who cannot be reached count as a little beyond the farthest."""
        return np.where(steps < 0, steps.max() + 2, steps).astype(float)

    @cached_property
    def _times(self) -> Floats:
        return np.append(self._cases.times, np.full(len(self.suspects) - self._size, np.nan))

    def clues(self) -> Floats:
        """By suspect and clue."""
        columns = [*self._about_contacts(), *self._about_place()]
        if not np.isnan(self._cases.times).all():
            columns += self._about_times()
        of_all = np.column_stack(columns)
        is_unseen = ~self.is_case
        return np.column_stack([of_all, is_unseen, is_unseen * np.sqrt(self.look.alone)])

    def _about_contacts(self) -> list[Floats | Flags]:
        """The source has had longest to infect its contacts, and they theirs."""
        spared = self._degrees - self._infected
        odds = self._infected[: self._size].sum() / (spared[: self._size].sum() + 1)
        columns: list[Floats | Flags] = [
            np.log1p(self._degrees),
            np.log1p(self._infected),
            np.log1p(spared),
            np.sqrt(spared * min(odds, 1)),
            np.log1p(self._infectors),
            (self._infectors == 0) & self.is_case,
            self._infected <= 1,
            spared == 0,
        ]
        staying = self.is_case.astype(float)  # the chance that a random walk meets only cases
        for length in range(1, _WALK_LENGTHS[-1] + 1):
            staying = neighbour_sums(self._out, staying * self.is_case) / self._degrees.clip(1)
            staying /= max(staying.max(), 1e-300)
            if length in _WALK_LENGTHS:
                columns += [staying, np.log(staying + _TINY)]
        return columns

    def _about_place(self) -> list[Floats]:
        distances = self._distances(self._landmarks)
        mean = distances.mean(axis=0)
        farthest = distances.max(axis=0)
        return [
            np.log(mean + _TINY),
            (mean - mean.min()) ** 2 / mean.min().clip(1),
            np.log(farthest + 1),
            np.log(distances.std(axis=0) + 0.1),
            np.log((self._landmarks >= 0).mean(axis=0) + _TINY),
        ]

    def _about_times(self) -> list[Floats | Flags]:
        """Cases come later the farther they are from the source."""
        times = self._times
        timed = np.flatnonzero(~np.isnan(times))
        timed = timed[np.argsort(times[timed], kind="stable")]
        ordered = times[timed]
        lateness = (ordered.searchsorted(ordered) + ordered.searchsorted(ordered, "right")) / 2
        spaced = np.unique(np.linspace(0, 1, _LANDMARKS) ** 2 * (len(timed) - 1) // 1).astype(int)
        distances = self._distances(distances_to(self._in, timed[spaced].astype(np.int32)))
        lateness = lateness[spaced]
        centred = (lateness - lateness.mean()) / (lateness.std() + _TINY)
        agreement = centred @ distances / len(centred) / (distances.std(axis=0) + 0.1)
        # A recorded time may be that of onset or of a report, so a later case is not ruled out.
        earlier = np.where(np.isnan(times), 0, ordered.searchsorted(times))
        is_timed = ~np.isnan(times)
        columns: list[Floats | Flags] = [agreement, is_timed, np.log1p(earlier), earlier > 0]
        columns += [earlier / len(timed), self._is_first_around]
        for power in (1, 3):
            weights = (lateness + 0.5) ** -power
            columns.append(weights @ distances / weights.sum())
        return [*columns, distances[0] == 1]
