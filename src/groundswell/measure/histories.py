"""When each person was exposed: the one sweep behind thresholds, exposure curves and `explain`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from groundswell.data.arcs import Arcs
from groundswell.data.timeline import Events
from groundswell.measure.exposure_kernels import count_before, sweep
from groundswell.runtime.arrays import Floats, Ints, group_of_each, offsets_of
from groundswell.runtime.memory import require_memory

_EXPOSURES_AT_ONCE = 2**21  # some 100 MB of records, and what is made of them


@dataclass(frozen=True, eq=False)
class Histories:
    """One record for each node and item where the node adopted or was exposed.

    All other pairs were never exposed and never adopted, and are counted in aggregate.
    """

    activations: Events
    by_item: Ints  # where each item's records start
    node: Ints
    activation: Ints  # the record's place in `activations`, or -1
    starts: Ints  # where each record's exposures start
    exposed: Floats  # when its neighbours activated, ascending, and strictly before it did

    @cached_property
    def levels(self) -> Ints:
        """The number of exposures of each record."""
        return np.diff(self.starts)

    @cached_property
    def adopters(self) -> Ints:
        """The records of the activations, in their order."""
        return np.flatnonzero(self.activation >= 0)

    @cached_property
    def adopted(self) -> Floats:
        """When each record's node adopted, or infinity."""
        times = np.full(len(self.node), np.inf)
        times[self.adopters] = self.activations.time
        return times

    def items(self) -> Ints:
        return group_of_each(self.by_item)

    def level_before(self, records: Ints, limits: Floats) -> Ints:
        return count_before(self.starts, self.exposed, records, limits)


def histories(arcs: Arcs, activations: Events) -> Histories:
    room = int(arcs.degrees[activations.node].sum(dtype=np.int64))
    require_memory(8 * room, f"Following {room:,} exposures")
    heads = arcs.heads.view(np.uint32)
    by_item, node, activation, starts, exposed = sweep(
        arcs.offsets, heads, activations.node, activations.time, activations.offsets, room
    )
    return Histories(activations, by_item, node, activation, starts, exposed)


def in_batches(arcs: Arcs, activations: Events) -> Iterator[Events]:
    """Whole items, so few at a time that a hub in many of them does not fill the memory."""
    offsets = activations.offsets
    exposures_before = offsets_of(arcs.degrees[activations.node])[offsets[:-1]]
    cuts = np.flatnonzero(np.diff(exposures_before // _EXPOSURES_AT_ONCE)) + 1
    for first, last in pairwise([0, *cuts, activations.n_items]):
        rows = slice(offsets[first], offsets[last])
        own_offsets = offsets[first : last + 1] - offsets[first]
        yield Events(activations.node[rows], activations.time[rows], own_offsets)
