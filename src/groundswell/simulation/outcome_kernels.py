"""Who infected whom in a run, and how high it peaked."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.kernel import filling, kernel
from groundswell.simulation.trace import Trace


class Cases(NamedTuple):
    """One for each infection, those at the start first."""

    node: Ints
    time: Floats
    source: Ints  # the case that it came from, or -1
    generation: Ints
    is_over: Flags


@kernel
def find_cases(trace: Trace, is_infected: Flags, nodes: Ints, since: Floats, n: int) -> Cases:
    """`is_infected` is by state. `nodes` were so at the start."""
    room = len(nodes) + len(trace.node)
    who = np.empty(room, np.int32)
    times = np.empty(room)
    sources = np.full(room, -1, np.int32)
    generations = np.zeros(room, np.int32)
    are_over = np.zeros(room, np.bool_)
    latest = np.full(n, -1, np.int32)
    count = len(nodes)
    for case, node in enumerate(nodes):
        who[case] = node
        times[case] = since[case]
        latest[node] = case
    for at, node in enumerate(trace.node):
        was_infected = is_infected[trace.before[at]]
        if was_infected and not is_infected[trace.after[at]]:
            are_over[latest[node]] = True
        if was_infected or not is_infected[trace.after[at]]:
            continue
        who[count] = node
        times[count] = trace.time[at]
        if trace.parent[at] >= 0 and latest[trace.parent[at]] >= 0:
            sources[count] = latest[trace.parent[at]]
            generations[count] = generations[sources[count]] + 1
        latest[node] = count
        count += 1
    return Cases(who[:count], times[:count], sources[:count], generations[:count], are_over[:count])


@filling
def find_peak(trace: Trace, is_active: Flags, at_start: int) -> tuple[int, float]:
    """The most that were active at once, and when that first was."""
    active = at_start
    peak = at_start if not len(trace.time) or trace.time[0] > 0 else -1
    peak_time = 0.0
    for at, time in enumerate(trace.time):
        active += int(is_active[trace.after[at]]) - int(is_active[trace.before[at]])
        is_last_then = at + 1 == len(trace.time) or trace.time[at + 1] > time
        if is_last_then and active > peak:
            peak = active
            peak_time = time
    return peak, peak_time
