"""The neighbour who weighed most on each adoption."""

from typing import NamedTuple

import numpy as np

from groundswell.inference.hazards.peer_kernels import felt
from groundswell.models.course_kernels import Course
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import kernel


class Heard(NamedTuple):
    """The arcs into each node."""

    offsets: Ints
    sources: Ints
    weights: Floats  # empty if all are 1
    tipping: Ints  # by node


class Log(NamedTuple):
    node: Ints
    time: Floats
    offsets: Ints  # by item
    step: float


@kernel
def strongest_sources(heard: Heard, log: Log, course: Course) -> tuple[Ints, Floats]:
    """For each activation: that of its strongest source or else -1, and that one's strength.

    Among equals it is the latest.
    """
    links = np.full(len(log.node), -1, np.int32)
    strengths = np.zeros(len(log.node))
    event_of = np.full(len(heard.tipping), -1, np.int32)
    earlier = np.empty(len(heard.tipping), np.int32)
    for item in range(len(log.offsets) - 1):
        for event in range(log.offsets[item], log.offsets[item + 1]):
            node = log.node[event]
            event_of[node] = event
            count = 0
            for arc in range(heard.offsets[node], heard.offsets[node + 1]):
                source = event_of[heard.sources[arc]]
                if source < log.offsets[item] or log.time[source] >= log.time[event]:
                    continue
                earlier[count] = source
                count += 1
                strength = felt(course, log.time[event] - log.time[source], log.step)
                strength *= heard.weights[arc] if len(heard.weights) else 1.0
                if strength > 0 and (strength, source) > (strengths[event], links[event]):
                    links[event] = source
                    strengths[event] = strength
            if heard.tipping[node] > count:
                links[event] = -1
            elif heard.tipping[node]:  # only the one who tipped it counts
                source = np.sort(earlier[:count])[heard.tipping[node] - 1]
                links[event] = source
                strengths[event] = felt(course, log.time[event] - log.time[source], log.step)
    return links, strengths
