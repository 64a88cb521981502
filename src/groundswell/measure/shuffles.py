"""The null behind every finding: the same adopters and the same times, dealt out afresh."""

from dataclasses import replace

import numpy as np

from groundswell.data.network import Network
from groundswell.data.timeline import Events, Timeline
from groundswell.measure.shuffle_kernels import shuffle_within
from groundswell.runtime.arrays import Flags, Floats, Ints, offsets_of, starts_of_runs
from groundswell.runtime.streams import generator_for, key_for

FIXED_RNG = 0  # for calls that take no `rng`, and give the same result every time
_SMALLEST_CLASS = 4  # adopters; a smaller one would hardly be shuffled at all
_FEWEST_SHUFFLES = 19  # the fewest that can show something at 5%
_MOST_SHUFFLES = 199
_BUDGET = 10**8  # arcs swept, which take about a second
_ARCS_AN_ADOPTER = 8  # that cost as much as dealing out and counting one


def connectedness(net: Network) -> Ints:
    return net.in_degrees + net.arcs.degrees


def affordable_shuffles(timeline: Timeline, cost: float = 1) -> int:
    """`cost` is that of measuring one log, in sweeps of its exposures."""
    net = timeline.net
    adopters = timeline.activations.node
    work = int(net.arcs.degrees[adopters].sum()) + _ARCS_AN_ADOPTER * len(adopters) + net.n_nodes
    return int(np.clip(_BUDGET // (cost * work), _FEWEST_SHUFFLES, _MOST_SHUFFLES))


class Dealer:
    """Deals out the times of each item's `movable` events, within classes of like people.

    `likeness` has a number for each event, such as its node's degree. An item with n events has
    about √n classes. So the well connected keep their times among themselves, early or late.
    """

    def __init__(self, events: Events, movable: Flags, likeness: Floats | Ints, rng: int) -> None:
        self._events = events
        self._key = key_for(rng, "shuffle")
        rows = generator_for(rng, "classes").permutation(np.flatnonzero(movable))
        items = events.items()
        self._rows = rows[np.lexsort((likeness[rows], items[rows]))]
        self._movable_times = events.time[self._rows]

        items = items[self._rows]
        sizes = np.bincount(items, minlength=events.n_items)
        n_classes = np.maximum(sizes // np.maximum(np.sqrt(sizes), _SMALLEST_CLASS), 1)
        ranks = np.arange(len(items)) - offsets_of(sizes)[items]
        classes = ranks * n_classes[items] // sizes[items]
        begins = starts_of_runs(items) | starts_of_runs(classes)
        self._class_edges = np.append(np.flatnonzero(begins), len(items))

    def _shuffled_rows(self, index: int) -> Ints:
        shuffled = self._rows.copy()
        shuffle_within(shuffled, self._class_edges, self._key, index)
        return shuffled

    def owners(self, index: int) -> Ints:
        """For each event's time, the event whose node receives it."""
        owners = np.arange(len(self._events))
        owners[self._rows] = self._shuffled_rows(index)
        return owners

    def times(self, index: int) -> Floats:
        """For each event's node, the time that it receives."""
        times = self._events.time.copy()
        times[self._shuffled_rows(index)] = self._movable_times
        return times

    def deal(self, index: int) -> Events:
        return replace(self._events, node=self._events.node[self.owners(index)])


def dealer_of(net: Network, events: Events, start: float, rng: int = FIXED_RNG) -> Dealer:
    """For the events from `start` on, by degree."""
    return Dealer(events, events.time >= start, connectedness(net)[events.node], rng)
