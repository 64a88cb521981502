"""The hazards of adoption, what each node has withstood of them, and who is immune."""

from typing import NamedTuple

import numpy as np

from groundswell.models.course_kernels import Course, integral
from groundswell.runtime.arrays import Bits, Flags, Floats, Ints, signed
from groundswell.runtime.draw_kernels import draw, place_of, uniform
from groundswell.runtime.kernel import inline, kernel
from groundswell.simulation.engines.background_kernels import Unprompted, whole_hazard
from groundswell.simulation.engines.varying_peer_kernels import (
    Neighbours,
    peer_outcome,
    room_for,
)

_AMPLE = 1000.0  # a hazard that nobody withstands


class Hazards(NamedTuple):
    offsets: Ints
    heads: Ints
    peer: Floats  # by node: the rate that one exposure adds
    by_arc: Floats  # a factor on that, or empty
    tipping: Ints  # by node: the one exposure that counts, or 0 if all do
    course: Course
    step: float  # 0 for none
    background: Unprompted  # from 0 to the end of the run
    immune: Floats  # by node: the chance that it never adopts; or empty
    until: float
    places: Ints  # what the nodes' draws are keyed by
    arc_places: Ints
    fastest: float  # a bound on the rate that an exposure adds


class Adopters(NamedTuple):
    """Those who are active at the start, in order of time."""

    node: Ints
    since: Floats


@inline
def entry_of(hazards: Hazards, node: int) -> float:
    entry = hazards.background.entry
    return float(entry[node]) if len(entry) else -np.inf


@inline
def rate_along(hazards: Hazards, arc: int) -> float:
    """The rate that an exposure along an arc adds."""
    factor = hazards.by_arc[np.uint64(arc)] if len(hazards.by_arc) else 1.0
    return float(factor * hazards.peer[np.uint32(hazards.heads[np.uint64(arc)])])


@kernel
def _add_withstood(
    hazards: Hazards, adopters: Adopters, neighbours: Neighbours, lived: Floats
) -> None:
    room = room_for(neighbours)
    for at, source in enumerate(adopters.node):
        room.since[source] = adopters.since[at]
    is_done = np.zeros(len(lived), np.bool_)
    for source in adopters.node:
        for arc in range(hazards.offsets[source], hazards.offsets[source + 1]):
            node = signed(hazards.heads[arc])
            if not is_done[node]:
                span = (max(hazards.background.edges[0], entry_of(hazards, node)), 0.0)
                way = (signed(arc), signed(source), node)
                outcome = peer_outcome(neighbours, hazards.course, way, span, _AMPLE, room)
                lived[node] += _AMPLE - outcome.left
                is_done[node] = hazards.tipping[node] > 0


@kernel
def withstood(hazards: Hazards, adopters: Adopters, neighbours: Neighbours | None) -> Floats:
    """By node: the hazard up to time 0, if that is where the background ends."""
    n = len(hazards.peer)
    lived = np.array([whole_hazard(hazards.background, node) for node in range(n)])
    if neighbours is not None:
        _add_withstood(hazards, adopters, neighbours, lived)
        return lived
    exposures = np.zeros(n, np.int32)
    for at, source in enumerate(adopters.node):
        since = adopters.since[at]
        for arc in range(hazards.offsets[source], hazards.offsets[source + 1]):
            node = hazards.heads[arc]
            exposures[node] += 1
            if not hazards.tipping[node] or hazards.tipping[node] == exposures[node]:
                begin = max(hazards.background.edges[0], entry_of(hazards, node))
                lived[node] += rate_along(hazards, arc) * integral(
                    hazards.course, begin - since, -since
                )
    return lived


@inline
def is_immune_in(hazards: Hazards, key: Bits, run: int, node: int) -> bool:
    stream = draw(draw(key, 2 * run), -1)
    return bool(uniform(stream, place_of(hazards.places, node)) < hazards.immune[node])


@kernel
def draw_immune(hazards: Hazards, key: Bits, run: int) -> Flags:
    is_immune = np.empty(len(hazards.immune), np.bool_)
    for node in range(len(is_immune)):
        is_immune[node] = is_immune_in(hazards, key, run, node)
    return is_immune
