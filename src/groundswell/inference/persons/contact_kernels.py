"""Each chance that an adopter had to pass an item on, arc by arc."""

from typing import NamedTuple

import numpy as np

from groundswell.inference.hazards.likelihood_kernels import log_density, strikes
from groundswell.inference.hazards.peer_kernels import felt
from groundswell.inference.hazards.source_kernels import Log
from groundswell.models.course_kernels import Course, integral
from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.kernel import filling, kernel
from groundswell.runtime.signal_kernels import check_signals_at

UNKNOWN = -1  # in place of the touch that is known to have set off an adoption
UNPROMPTED = -2
_FAINT = 1e-6  # the strength below which a touch is not worth keeping


class Sweep(NamedTuple):
    offsets: Ints  # of the arcs out of each node
    heads: Ints
    log: Log
    parents: Ints  # by activation: the node that it is known to come from, or -1
    course: Course
    end: float


class Touches(NamedTuple):
    """An earlier adopter's influence at the moment when a follower adopts, by that adoption."""

    offsets: Ints
    source: Ints  # an activation
    arc: Ints
    strength: Floats
    known: Ints  # by adoption
    background: Floats  # by adoption, or NaN for one that only exposes others
    step: float


@kernel
def exposures(sweep: Sweep, items: Flags, rates: Floats) -> tuple[Floats, Floats]:
    """The integrals of influence on those at risk: by arc, and times `rates` by activation."""
    log = sweep.log
    by_arc = np.zeros(len(sweep.heads))
    by_activation = np.zeros(len(log.node))
    until = np.full(len(sweep.offsets) - 1, sweep.end)
    for item in np.flatnonzero(items):
        first = log.offsets[item]
        last = log.offsets[item + 1]
        until[log.node[first:last]] = log.time[first:last]
        for event in range(first, last):
            check_signals_at(event)
            node = log.node[event]
            to_the_end = integral(sweep.course, 0.0, sweep.end - log.time[event])
            for arc in range(sweep.offsets[node], sweep.offsets[node + 1]):
                stop = until[sweep.heads[arc]]
                amount = to_the_end
                if stop < sweep.end:
                    amount = integral(sweep.course, 0.0, stop - log.time[event])
                by_arc[arc] += amount
                by_activation[event] += amount * rates[arc]
        until[log.node[first:last]] = sweep.end
    return by_arc, by_activation


@kernel
def find_touches(sweep: Sweep, room: int) -> tuple[Ints, Ints, Ints, Floats]:
    """The adoption, source, arc and strength of each."""
    log = sweep.log
    found = np.empty((3, room), np.int32)  # pages that are never touched cost nothing
    strengths = np.empty(room)
    count = 0
    event_of = np.full(len(sweep.offsets) - 1, -1, np.int32)
    for item in range(len(log.offsets) - 1):
        for event in range(log.offsets[item + 1] - 1, log.offsets[item] - 1, -1):
            check_signals_at(event)
            node = log.node[event]
            event_of[node] = event
            for arc in range(sweep.offsets[node], sweep.offsets[node + 1]):
                later = event_of[sweep.heads[arc]]
                if later <= event or log.time[later] <= log.time[event]:
                    continue
                strength = felt(sweep.course, log.time[later] - log.time[event], log.step)
                if strength > _FAINT or sweep.parents[later] == node:
                    found[0, count] = later
                    found[1, count] = event
                    found[2, count] = arc
                    strengths[count] = max(strength, _FAINT)
                    count += 1
    return found[0, :count], found[1, :count], found[2, :count], strengths[:count]


@kernel
def credit(touches: Touches, adoptions: Ints, rates: Floats) -> tuple[Floats, Floats]:
    """By touch, the adoptions that are put down to it; and each adoption's log-density."""
    credits = np.zeros(len(touches.arc))
    scores = np.zeros(len(adoptions))
    for row, adoption in enumerate(adoptions):
        first = touches.offsets[adoption]
        last = touches.offsets[adoption + 1]
        hazard = touches.background[adoption] + 1e-300
        for touch in range(first, last):
            credits[touch] = touches.strength[touch] * rates[touches.arc[touch]]
            hazard += credits[touch]
        scores[row] = log_density(hazard, touches.step)
        known = touches.known[adoption]
        if known != UNKNOWN:
            part = credits[known] if known >= 0 else touches.background[adoption]
            scores[row] += np.log((part + 1e-300) / hazard)
        unexplained = strikes(hazard, touches.step) - (known != UNKNOWN)
        for touch in range(first, last):
            credits[touch] *= unexplained / hazard
        if known >= 0:
            credits[known] += 1
    return credits, scores


@filling
def sum_along(ends: Ints, others: Ints, factors: Floats, exposure: Floats, sums: Floats) -> None:
    """Add each link's `exposure`, times the factor of its other end, to the sum of its end."""
    for link in range(len(ends)):
        sums[np.uint64(ends[link])] += exposure[link] * factors[np.uint64(others[link])]
