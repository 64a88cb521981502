"""Whether large cascades start nearer the network's core than chance would have them."""

import math
from dataclasses import replace

import numpy as np

from groundswell.data.timeline import Timeline
from groundswell.measure.delays import Linker
from groundswell.measure.forests import Forest, grow_forest
from groundswell.measure.shuffles import affordable_shuffles, dealer_of
from groundswell.results.estimates import Estimate, difference_of, range_of
from groundswell.runtime.arrays import Ints
from groundswell.runtime.runner import Workers
from groundswell.structure.cores import cores_of

_LARGE_SHARE = 0.05  # of the cascades
_LARGE_AT_LEAST = 3  # people; a pair is no cascade to speak of
_SHUFFLE_COST = 2  # in sweeps of the exposures
_FEWEST_STARTERS = 5  # in a group, for a mean that is worth comparing


def large_from(forest: Forest) -> int:
    top = np.quantile(forest.size, 1 - _LARGE_SHARE, method="higher")
    return max(int(top), _LARGE_AT_LEAST)


def core_difference(forest: Forest, cores: Ints) -> Estimate | None:
    """Each starter counts once, with their largest cascade."""
    starters = forest.node[forest.roots]
    is_known = starters >= 0
    largest = np.zeros(len(cores), forest.size.dtype)
    np.maximum.at(largest, starters[is_known], forest.size[is_known])
    is_large = largest >= large_from(forest)
    large = cores[is_large]
    other = cores[(largest > 0) & ~is_large]
    if min(len(large), len(other)) < _FEWEST_STARTERS:
        return None
    return difference_of(large, other)


def shuffled_core_difference(timeline: Timeline, linker: Linker) -> Estimate:
    """It is far above 0: the well connected are more often followed by coincidence."""
    dealer = dealer_of(timeline.net, timeline.events, timeline.start)
    cores = cores_of(timeline.net)

    def shuffled(index: int) -> float:
        forest = grow_forest(replace(timeline, events=dealer.deal(index)), linker)
        found = core_difference(forest, cores)
        return math.nan if found is None else found.value

    shuffles = affordable_shuffles(timeline, _SHUFFLE_COST)
    differences = Workers().map(shuffled, shuffles, "Shuffling times")
    return range_of(np.array(differences))
