"""Growing samples of reverse-reachable sets, and the seeds that cover most of them."""

from dataclasses import dataclass

import numpy as np

from groundswell.data.network import Network
from groundswell.intervention.purse import Filler, Purse
from groundswell.intervention.reach_kernels import (
    GROUP,
    Group,
    Sources,
    count_members,
    cover,
    cover_within,
    first_covers,
    index_sets,
    sample_sets,
)
from groundswell.models.cascades import Cascade, LinearThreshold, chances_of, rule_of
from groundswell.runtime.arrays import Floats, Ints, flags_at, offsets_of, plain
from groundswell.runtime.runner import Workers
from groundswell.simulation.engines.epidemic_kernels import sum_weights

_LONGEST_GAP = 1e17  # arcs, which still fit in a 64-bit integer
_WIDENING = 8  # of the nodes that the greedy choice looks at
_FEWEST_LOOKED_AT = 200


def sources_of(net: Network, model: Cascade) -> Sources:
    one_arc = isinstance(model, LinearThreshold)
    rule = rule_of(model)
    offsets, tails = net.arcs_in.unsigned
    by_arc = np.empty(0)
    if rule == "weight":
        chances = chances_of(net, model)
        likeliest_first = np.lexsort((-chances, net.arcs.heads))
        tails = net.arcs.tails()[likeliest_first].view(np.uint32)
        chances = chances[likeliest_first]
        by_arc = sum_weights(net.arcs_in.offsets, chances)[0] if one_arc else chances
    elif rule == "1/in-degree":
        chances = 1 / net.arcs_in.degrees.clip(1)
    else:
        chances = np.full(net.n_nodes, float(rule))
    with np.errstate(divide="ignore"):
        mean_gaps = np.abs(1 / np.log1p(-chances)).clip(max=_LONGEST_GAP)
    return Sources(offsets, tails, by_arc, mean_gaps, one_arc, np.empty(0))


@dataclass(frozen=True, eq=False)
class Sampler:
    sources: Sources
    rounds: int

    @property
    def n_nodes(self) -> int:
        return len(self.sources.offsets) - 1

    def __call__(
        self, taken: Ints, key: np.uint64, done: int, first: int, count: int
    ) -> tuple[Ints, Ints]:
        # Pages that are never touched cost nothing, so this room is only as large as the sets get.
        room = GROUP * self.n_nodes + 1
        group = Group(np.empty(room, np.uint32), np.empty(room, np.uint8))
        is_taken = flags_at(taken, self.n_nodes)
        return sample_sets(self.sources, is_taken, self.rounds, key, done + first, count, group)


class Sample:
    """A growing collection of sets. One that holds a `taken` node is covered, and so left empty."""

    def __init__(self, sampler: Sampler, taken: Ints, key: np.uint64, workers: Workers) -> None:
        self._sampler = sampler
        self._taken = taken
        self._key = key
        self._workers = workers
        self._sizes = np.empty(0, np.int32)
        self._offsets = offsets_of(self._sizes)
        self._members = np.empty(0, np.uint32)
        self.counts = np.zeros(sampler.n_nodes, np.int32)  # of the sets that hold each node

    @property
    def n_sets(self) -> int:
        return len(self._sizes)

    @property
    def n_entries(self) -> int:
        return len(self._members)

    def grow_to(self, total: int) -> None:
        details = (self._taken, self._key, self.n_sets)
        blocks = self._workers.run(
            self._sampler, total - self.n_sets, "Sampling", *details, step=GROUP
        )
        sizes = [self._sizes]
        members = [self._members]
        for new_sizes, new_members in blocks:
            count_members(new_members, self.counts)
            sizes.append(new_sizes)
            members.append(new_members)
        self._sizes = np.concatenate(sizes)
        self._members = np.concatenate(members)
        self._offsets = offsets_of(self._sizes)

    def choose(self, candidates: Ints, k: int) -> tuple[Ints, Ints]:
        """The greedy choice, and each node's count of sets that it leaves uncovered."""
        counts = self.counts[candidates]
        width = _WIDENING * k + _FEWEST_LOOKED_AT
        while True:
            floor = np.partition(counts, -width)[-width] if width < len(counts) else -1
            near = np.flatnonzero(counts >= floor)
            ranked = candidates[near[np.argsort(-counts[near], kind="stable")]]
            chosen, left = cover(self._offsets, self._members, ranked, self.counts, k)
            if floor <= 0 or self.gains(chosen)[-1] >= floor - 1:  # nobody left out could have won
                return chosen, left
            width *= _WIDENING

    def filler(self, purse: Purse, candidates: Ints) -> Filler:
        index = index_sets(self._offsets, self._members, candidates, self.counts)

        def fill(beginning: Ints, among: Ints, prices: Floats) -> Ints:
            ranked = among[np.argsort(-self.counts[among] / prices[among], kind="stable")]
            money = purse.left_after(beginning)
            return cover_within(
                index, plain(beginning, np.int32), ranked, prices, purse.costs, money
            )

        return fill

    def gains(self, chosen: Ints) -> Ints:
        """For each of `chosen`, the sets that it is the first to cover."""
        return first_covers(self._offsets, self._members, chosen, len(self.counts))
