"""Growing samples of reverse-reachable sets."""

from dataclasses import dataclass

import numpy as np

from groundswell.data.network import Network
from groundswell.intervention.cover_kernels import count_members
from groundswell.intervention.reach_kernels import (
    GROUP,
    Batch,
    Sets,
    Sources,
    sample_sets,
    work_for,
)
from groundswell.models.cascades import Cascade, LinearThreshold, chances_of, rule_of
from groundswell.runtime.arrays import Flags, Ints, flags_at
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import key_for
from groundswell.simulation.engines.epidemic_kernels import sum_weights

_LONGEST_GAP = 1e17  # arcs, which still fit in a 64-bit integer
_FEWEST_ENTRIES = 300_000  # in a block, so that setting it up costs little beside
_ENTRIES_AT_ONCE = 2**19  # that one call of the kernel has room for, besides one largest group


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
    else:
        degrees = np.arange(net.arcs_in.degrees.max(initial=0) + 1)
        chances = (
            1 / degrees.clip(1) if rule == "1/in-degree" else np.full(len(degrees), float(rule))
        )
    with np.errstate(divide="ignore"):
        mean_gaps = np.abs(1 / np.log1p(-np.append(chances, 0))).clip(max=_LONGEST_GAP)
    return Sources(offsets, tails, by_arc, mean_gaps, one_arc, np.empty(0), rounds=0)


@dataclass(frozen=True, eq=False)
class Sampler:
    sources: Sources

    @property
    def n_nodes(self) -> int:
        return len(self.sources.offsets) - 1

    def __call__(
        self, taken: Ints, key: np.uint64, size: int, first: int, count: int
    ) -> list[Sets]:
        batch = Batch(key, size, flags_at(taken, self.n_nodes if len(taken) else 0))
        work = work_for(self.n_nodes)
        # Pages that are never touched cost nothing, so this room is only as large as the sets get.
        room = GROUP * self.n_nodes + _ENTRIES_AT_ONCE
        nodes = np.empty(room, np.uint32)
        lanes = np.empty(room, np.uint8)
        parts = []
        while count:
            ends = np.empty(count // GROUP, np.int64)
            groups = sample_sets(self.sources, batch, first, Sets(nodes, lanes, ends), work)
            entries = ends[groups - 1]
            parts.append(Sets(nodes[:entries].copy(), lanes[:entries].copy(), ends[:groups]))
            first += groups * GROUP
            count -= groups * GROUP
        return parts


class Sample:
    """A growing collection of sets. One that holds a `taken` node is covered, and so left empty."""

    def __init__(self, sampler: Sampler, taken: Ints, rng: int, purpose: str) -> None:
        self._sampler = sampler
        self._taken = taken
        self._rng = rng
        self._purpose = purpose
        self.parts: list[Sets] = []
        self.n_sets = 0
        self.n_entries = 0  # that were drawn
        self.is_kept: Flags | None = None  # by node, once only some nodes' entries are stored
        self.counts = np.zeros(sampler.n_nodes, np.int32)  # of the sets that hold each node

    def grow_to(self, total: float, workers: Workers) -> None:
        size = GROUP * int(total // GROUP) - self.n_sets
        if size <= 0:
            return
        details = (self._taken, key_for(self._rng, self._purpose, self.n_sets), size)
        groups = _FEWEST_ENTRIES * self.n_sets // (self.n_entries + self.n_sets + 1) // GROUP
        step = GROUP * max(groups, 1)
        for parts in workers.run(self._sampler, size, "Sampling", *details, step=step):
            for part in parts:
                count_members(part.nodes, self.counts)
                self.parts.append(self._narrowed(part))
                self.n_entries += len(part.nodes)
        self.n_sets += size

    @property
    def n_stored(self) -> int:
        return sum(len(part.nodes) for part in self.parts)

    def narrow_to(self, nodes: Ints) -> None:
        """From now on, the other nodes' sets are only counted."""
        is_kept = flags_at(nodes, len(self.counts))
        self.is_kept = is_kept if self.is_kept is None else is_kept & self.is_kept
        for at, part in enumerate(self.parts):
            self.parts[at] = self._narrowed(part)

    def _narrowed(self, part: Sets) -> Sets:
        if self.is_kept is None:
            return part
        kept = np.flatnonzero(self.is_kept.take(part.nodes))
        return Sets(part.nodes[kept], part.lanes[kept], np.searchsorted(kept, part.ends))
