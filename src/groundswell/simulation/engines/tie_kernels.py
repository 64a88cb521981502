"""The rate along an arc as time goes on: by its layers, its dates and the scales in force."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import Spells, spells_after
from groundswell.runtime.arrays import Floats, Ints, signed
from groundswell.runtime.kernel import inline
from groundswell.simulation.engines.courses import CERTAIN
from groundswell.simulation.engines.scale_kernels import Scales, factor_on, period_at

_SLACK = 1e-7  # of a round: a spell that reaches no further into one is rounding


class Ties(NamedTuple):
    """An arc has one tie for each of its layers."""

    first: Ints  # by arc: where its ties start; empty if layers play no part
    layers: Ints  # by tie, or empty
    weights: Floats  # likewise
    spells: Spells
    adds: bool  # whether the ties of an arc add up; else the strongest counts
    origin: float  # the run's time 0 among the spells' numbers
    unit: float  # the run's unit of time, in theirs
    per_unit: float  # its inverse
    in_rounds: bool


class Walk(NamedTuple):
    """One arc on its way through time."""

    first: int  # tie
    end: int
    tail: int
    head: int
    cursors: Ints  # the period, and then for each tie its spell and the end of its spells


@inline
def _opens(ties: Ties, spell: int) -> float:
    """An edge counts for every round in which it holds at all."""
    time = float(ties.spells.since[np.uint64(spell)] - ties.origin)
    return float(np.floor(time * ties.per_unit + _SLACK)) if ties.in_rounds else time


@inline
def _closes(ties: Ties, spell: int) -> float:
    time = float(ties.spells.until[np.uint64(spell)] - ties.origin)
    return float(np.ceil(time * ties.per_unit - _SLACK)) if ties.in_rounds else time


@inline
def set_out(
    ties: Ties, scales: Scales, cursors: Ints, arc: int, tail: int, head: int, time: float
) -> Walk:
    first = signed(ties.first[arc]) if len(ties.first) else signed(arc)
    end = signed(ties.first[arc + 1]) if len(ties.first) else first + 1
    cursors[0] = period_at(scales, time)
    for at in range(end - first if len(ties.spells.timetable) else 0):
        moment = ties.origin + time * ties.unit
        cursors[2 * at + 1], cursors[2 * at + 2] = spells_after(ties.spells, first + at, moment)
    return Walk(first, end, signed(tail), signed(head), cursors)


@inline
def _spell_from(ties: Ties, walk: Walk, tie: int, time: float) -> tuple[float, float]:
    """The first that is not over by `time`."""
    if not len(ties.spells.timetable):
        return -np.inf, np.inf
    at = np.uint64(2 * (tie - walk.first) + 1)
    for spell in range(walk.cursors[at], walk.cursors[at + np.uint64(1)]):
        closes = _closes(ties, spell)
        if closes > time:
            walk.cursors[at] = spell
            return _opens(ties, spell), closes
    return np.inf, np.inf


@inline
def _scaled(rate: float, factor: float, in_rounds: bool) -> float:
    """In rounds, the factor is on the chance."""
    if not in_rounds or factor == 1 or not factor:
        return rate * factor
    chance = -math.expm1(-rate) * factor
    return -math.log1p(-chance) if chance < 1 else CERTAIN


@inline
def next_stretch(
    ties: Ties, scales: Scales, walk: Walk, rates: Floats, time: float
) -> tuple[float, float, float]:
    """The first time from `time` on at which the arc holds, how far its rate then stays the same,
    and that rate. `rates` are by layer. If the arc never holds again, the times are infinite."""
    begin = np.inf
    for tie in range(walk.first, walk.end):
        begin = min(begin, max(_spell_from(ties, walk, tie, time)[0], time))
    if begin == np.inf:
        return begin, begin, 0.0
    period = walk.cursors[0]
    while scales.edges[np.uint64(period + 1)] <= begin:
        period += 1
    walk.cursors[0] = period
    end = float(scales.edges[np.uint64(period + 1)])
    total = 0.0
    for tie in range(walk.first, walk.end):
        opens, closes = _spell_from(ties, walk, tie, time)
        end = min(end, opens if opens > begin else closes)
        if opens <= begin:
            layer = signed(ties.layers[tie]) if len(ties.layers) else 0
            rate = rates[layer] * (ties.weights[tie] if len(ties.weights) else 1.0)
            factor = factor_on(scales, period, layer, walk.tail, walk.head)
            rate = _scaled(rate, factor, ties.in_rounds)
            total = total + rate if ties.adds else max(total, rate)
    return begin, end, total
