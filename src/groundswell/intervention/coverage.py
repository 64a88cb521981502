"""What some nodes cover of a sample of reverse-reachable sets."""

import numpy as np

from groundswell.intervention.cover_kernels import Index, Offers, cover, file_sets, measure_gains
from groundswell.intervention.reach_kernels import GROUP
from groundswell.intervention.reach_sets import Sample
from groundswell.runtime.arrays import Flags, Floats, Ints, flags_at, plain


class Coverage:
    """It knows only the `listed` nodes, which hold a small part of all entries.

    A `half` is 0 or 1 for every other set, and None for all of them.
    """

    def __init__(self, sample: Sample, listed: Ints) -> None:
        self.n_sets = sample.n_sets
        self.counts = sample.counts.copy()
        self.listed = listed
        counts = self.counts[listed]
        ends = np.zeros(len(self.counts), np.int64)
        ends[listed] = np.cumsum(counts) - counts
        self._index = Index(self.counts, ends, np.empty(counts.sum(), np.uint32))
        is_listed = flags_at(listed, len(self.counts))
        first = 0
        for part in sample.parts:
            file_sets(part, first, is_listed, self._index)
            first += GROUP * len(part.ends)

    def _open_sets(self, half: int | None) -> Flags:
        is_open = np.ones(self.n_sets, bool)
        if half is not None:
            is_open[1 - half :: 2] = False
        return is_open

    def _measure(self, nodes: Ints, is_open: Flags, in_turn: bool) -> Ints:
        gains = np.empty(len(nodes), np.int64)
        measure_gains(self._index, plain(nodes, np.int32), is_open, in_turn, gains)
        return gains

    def gains(self, chosen: Ints, half: int | None = None) -> Ints:
        """For each of `chosen`, the sets that it is the first to cover."""
        return self._measure(chosen, self._open_sets(half), in_turn=True)

    def covered(self, chosen: Ints, half: int | None = None) -> int:
        return int(self.gains(chosen, half).sum())

    def left_after(self, chosen: Ints) -> Ints:
        """For each listed node, its sets that `chosen` leave uncovered."""
        is_open = self._open_sets(None)
        self._measure(chosen, is_open, in_turn=True)
        return self._measure(self.listed, is_open, in_turn=False)

    def offers(self, nodes: Ints, prices: Floats, costs: Floats) -> Offers:
        """`prices` and `costs` are those of `nodes`, whose order settles ties."""
        order = np.argsort(-self.counts[nodes] / prices, kind="stable")
        return Offers(plain(nodes[order], np.int32), prices[order], costs[order])

    def buy(self, offers: Offers, money: float, beginning: Ints, half: int | None = None) -> Ints:
        """Those that greed adds to `beginning`, for as long as any covers something."""
        is_open = self._open_sets(half)
        self._measure(beginning, is_open, in_turn=True)
        chosen = np.empty(len(offers.nodes), np.int32)
        return chosen[: cover(self._index, offers, float(money), is_open, chosen)].copy()


def covered_in(sample: Sample, chosen: Ints) -> Ints:
    """For each of `chosen`, the sets that it is the first to cover."""
    return Coverage(sample, chosen).gains(chosen)
