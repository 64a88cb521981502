"""When each person was exposed: the one sweep behind exposure curves and `explain`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from groundswell.data.arcs import Arcs
from groundswell.data.timeline import Events
from groundswell.data.timetable_kernels import Degrees
from groundswell.measure.exposure_kernels import (
    AHEAD,
    Records,
    Scratch,
    Spread,
    count_before,
    sweep,
)
from groundswell.measure.spell_kernels import Stretches, cut_to_spells, find_stretches
from groundswell.runtime.arrays import Floats, Ints, group_of_each, offsets_of
from groundswell.runtime.memory import require_memory

_EXPOSURES_AT_ONCE = 2**21  # some 100 MB of records, and what is made of them


@dataclass(frozen=True, eq=False)
class Histories:
    """One record for each node and item where the node adopted or was exposed.

    All other pairs were never exposed and never adopted, and are counted in aggregate. On a dated
    network an exposure counts only while its edge holds, and is listed once for each such spell.
    """

    activations: Events
    by_item: Ints  # where each item's records start
    node: Ints
    activation: Ints  # the record's place in `activations`, or -1
    starts: Ints  # where each record's exposures start
    exposed: Floats  # when its neighbours activated, ascending, and strictly before it did
    opens: Floats = field(default_factory=lambda: np.empty(0))  # by exposure, if there are dates
    closes: Floats = field(default_factory=lambda: np.empty(0))
    end: float = np.inf  # of observation
    # By exposure, if asked for and there are no dates: the activation that it came from.
    sources: Ints = field(default_factory=lambda: np.empty(0, np.int32))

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
        counts = np.zeros(len(records), np.int64)
        count_before(self.starts, self.exposed, records, limits, counts)
        return counts

    @property
    def stops(self) -> Floats:
        """When each record's node adopted, or else observation ended."""
        return self.adopted.clip(max=self.end)

    def held_at(self, times: Floats | float) -> "Histories":
        """With only the exposures whose edges hold at each record's time."""
        if not len(self.opens):
            return self
        moments = np.broadcast_to(times, len(self.node)).repeat(self.levels)
        holds = (self.opens <= moments) & (moments < self.closes)
        starts = offsets_of(holds)[self.starts]
        records = (self.activations, self.by_item, self.node, self.activation)
        return Histories(*records, starts, self.exposed[holds])

    def stretches(self, degrees: Degrees) -> Stretches:
        """On a dated network: how each record's level and degree went up and down."""
        records = group_of_each(self.starts)
        opens = self.opens[np.lexsort((self.opens, records))]
        closes = self.closes[np.lexsort((self.closes, records))]
        given = (self.starts, opens, closes, self.node, self.stops, degrees)
        room = int(find_stretches(*given, 0).starts[-1])
        require_memory(16 * room, f"Following {room:,} changes in exposure")
        return find_stretches(*given, room)


def histories(
    arcs: Arcs, activations: Events, end: float = np.inf, with_sources: bool = False
) -> Histories:
    room = int(arcs.degrees[activations.node].sum(dtype=np.int64))
    require_memory(16 * room, f"Following {room:,} exposures")
    n = arcs.n_nodes
    most = min(len(activations) + room, n * activations.n_items) + AHEAD + 1
    dated_room = 0 if arcs.timetables is None else room + 1
    # NumPy asks for large pages, where Numba does not, and pages never touched cost nothing.
    found = Records(
        by_item=np.zeros(activations.n_items + 1, np.int64),
        node=np.empty(most, np.int32),
        activation=np.empty(most, np.int32),
        starts=np.empty(most, np.int64),
        exposed=np.empty(room),
        via=np.empty(room + 1 if with_sources else dated_room, np.int32),
    )
    found.starts[0] = 0
    slots, events = np.empty((2, room + AHEAD), np.uint32)
    scratch = Scratch(np.zeros(2 * n, np.int32), slots, events, np.empty(dated_room, np.int32))
    spread = Spread(*arcs.unsigned, activations.node, activations.time, activations.offsets)
    sweep(spread, found, scratch)
    count = found.by_item[-1]
    past = Histories(
        activations=activations,
        by_item=found.by_item,
        node=found.node[:count],
        activation=found.activation[:count],
        starts=found.starts[: count + 1],
        exposed=found.exposed[: found.starts[count]],
        end=end,
    )
    if arcs.timetables is None:
        return replace(past, sources=found.via)
    return _while_edges_hold(past, arcs, found.via)


def _while_edges_hold(past: Histories, arcs: Arcs, via: Ints) -> Histories:
    given = (arcs.spells, past.starts, past.exposed, via, past.stops)
    room = int(cut_to_spells(*given, 0)[0][-1])
    require_memory(24 * room, f"Following {room:,} exposures")
    starts, exposed, opens, closes = cut_to_spells(*given, room)
    return replace(past, starts=starts, exposed=exposed, opens=opens, closes=closes)


def in_batches(arcs: Arcs, activations: Events) -> Iterator[Events]:
    """Whole items, so few at a time that a hub in many of them does not fill the memory."""
    offsets = activations.offsets
    exposures_before = offsets_of(arcs.degrees[activations.node])[offsets[:-1]]
    cuts = np.flatnonzero(np.diff(exposures_before // _EXPOSURES_AT_ONCE)) + 1
    for first, last in pairwise([0, *cuts, activations.n_items]):
        rows = slice(offsets[first], offsets[last])
        own_offsets = offsets[first : last + 1] - offsets[first]
        yield Events(activations.node[rows], activations.time[rows], own_offsets)
