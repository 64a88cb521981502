"""What the player shows of a log."""

import numpy as np

from groundswell.data.timeline import Timeline
from groundswell.measure.delays import Linker
from groundswell.measure.forests import grow_forest
from groundswell.results.player import Changes, Scene
from groundswell.structure.scenes import is_small, scene_of


def scene_of_log(timeline: Timeline, linker: Linker | None) -> Scene:
    """The people of a small network, which must have one item, or else the events as trees."""
    net = timeline.net
    if is_small(net):
        nodes = np.arange(net.n_nodes)
        links = np.full(net.n_nodes, -1)
        times = np.full(net.n_nodes, np.inf)
        times[timeline.activations.node] = timeline.activations.time
    else:
        forest = grow_forest(timeline, linker)
        nodes = forest.node
        links = forest.links
        times = np.append(timeline.events.time, np.full(len(forest.implied_by), -np.inf))
    joined = np.flatnonzero(times < np.inf)
    changes = Changes(joined, times[joined], np.ones(len(joined), int))
    return scene_of(net, nodes, times, links, changes)
