"""How long a node stays in a state if nobody changes it, and where it goes then."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import first_after
from groundswell.runtime.arrays import Bits, Flags, Floats, Ints, signed
from groundswell.runtime.draw_kernels import draw, exponential, pick, uniform
from groundswell.runtime.kernel import filling, inline

# The counters of the draws of one stay. Each wait has one of its own, from the last on.
_RATE, _OUTCOME, _BRANCH, SPARE_DRAW, _WAITS = range(5)
# The order within a round, as a fraction that is added to its number. Contacts come first.
OWN_PHASE = 0.5
LAST_PHASE = 0.875
_PHASE_WIDTH = 0.25
NEARLY = 1 - 1e-12  # a move at three times 0.1 belongs to a run that ends at 0.3
_LATER = 1 + 2.0**-51  # an effect must come strictly after its cause, however short the wait


class Courses(NamedTuple):
    """A model, by positions of states. In rounds, a rate is the one whose wait is rounded up."""

    own: Floats  # by state and new state: the changes that have a rate
    leaving: Floats  # by state: the rate of all of them
    only_own: Ints  # by state: the new state if there is just one, else -1
    waits: Ints  # by state: where its changes that have a wait start
    wait_states: Ints  # by wait, as are the next two
    chances: Floats  # or -1 for one that everyone is bound for
    knots: Ints  # where its part of the next two starts
    lengths: Floats
    hazards: Floats
    contact: Floats  # by the contact's state, the state and the new state
    only_contact: Ints
    catching: Floats  # by the contact's state and the state
    fastest: Floats  # by the contact's state: the largest of `catching`
    can_catch: Flags  # by state
    is_active: Flags
    in_rounds: bool
    first_only: bool  # whether contacts act only on the first state, and it is never regained


@inline
def clock_of(courses: Courses, time: float) -> float:
    """Without the order within a round."""
    return float(np.floor(time)) if courses.in_rounds else time


@inline
def phased(courses: Courses, time: float, phase: float, key: Bits, counter: int) -> float:
    """In rounds, with a random place among the events of its kind."""
    return time + phase + _PHASE_WIDTH * uniform(key, counter) if courses.in_rounds else time


@inline
def contact_time(courses: Courses, begin: float, time: float) -> float:
    """Of a contact that was possible from `begin`, and whose budget is used up at `time`."""
    if courses.in_rounds:
        return max(float(np.ceil(time)), begin + 1)
    return max(time, begin * _LATER)


@inline
def along(xs: Floats, ys: Floats, low: int, high: int, x: float) -> float:
    """On the line through the points from `low` up to `high`, which is flat beyond them."""
    at = first_after(xs, low, high, x)
    if not low < at < high:
        return float(ys[min(at, high - 1)])
    part = (x - xs[at - 1]) / (xs[at] - xs[at - 1])
    return float(ys[at - 1] + part * (ys[at] - ys[at - 1]))


@inline
def stay_key(run: Bits, turn: int, place: int) -> Bits:
    """The stream of a node's stay in a state. `turn` counts its changes so far."""
    return draw(draw(run, turn), place)


@inline
def _withstood(courses: Courses, wait: int, age: float) -> float:
    if not age:
        return 0.0
    return along(
        courses.lengths, courses.hazards, courses.knots[wait], courses.knots[wait + 1], age
    )


@inline
def _branch(courses: Courses, state: int, age: float, drawn: float) -> int:
    """The wait that a node is bound for, or -1. One that would be over by `age` is ruled out."""
    chosen = -1
    total = 1.0
    for wait in range(courses.waits[state], courses.waits[state + 1]):
        total -= max(courses.chances[wait], 0.0)
    total *= total > 1e-9
    for wait in range(courses.waits[state], courses.waits[state + 1]):
        if courses.chances[wait] > 0:
            weight = courses.chances[wait] * math.exp(-_withstood(courses, wait, age))
            total += weight
            share = weight / total
            # One draw serves all choices, as it is uniform again on either side of each.
            chosen = wait if drawn < share else chosen
            drawn = drawn / share if drawn < share else (drawn - share) / (1 - share)
    return chosen


@inline
def stay_hazard(key: Bits) -> float:
    """What a stay withstands of the changes that have a rate."""
    return exponential(key, _RATE)


@inline
def stay(courses: Courses, key: Bits, state: int, age: float) -> tuple[float, int]:
    """How much longer a node stays that has been in `state` for `age`, and its next state."""
    return stay_for(courses, key, stay_hazard(key) if courses.leaving[state] else 0.0, state, age)


@inline
def stay_for(
    courses: Courses, key: Bits, withstood: float, state: int, age: float
) -> tuple[float, int]:
    """As `stay`, with its `stay_hazard` drawn already."""
    length = np.inf
    after = signed(courses.only_own[state])
    if courses.leaving[state]:
        length = withstood / courses.leaving[state]
        if after < 0:
            after = pick(courses.own[state], uniform(key, _OUTCOME))
    if courses.waits[state] < courses.waits[state + 1]:
        bound_for = _branch(courses, state, age, uniform(key, _BRANCH))
        for wait in range(courses.waits[state], courses.waits[state + 1]):
            if courses.chances[wait] >= 0 and wait != bound_for:
                continue
            hazard = _withstood(courses, wait, age) + exponential(key, _WAITS + wait)
            low = courses.knots[wait]
            whole = along(courses.hazards, courses.lengths, low, courses.knots[wait + 1], hazard)
            if whole - age < length:
                length = max(whole - age, 0.0)
                after = signed(courses.wait_states[wait])
    return (max(float(np.ceil(length)), 1.0) if courses.in_rounds else length), after


@filling
def go_on_alone(courses: Courses, key: Bits, states: Ints, since: Floats, time: float) -> None:
    """Take nodes through the changes that happen by themselves, up to `time`."""
    for row in range(len(states)):
        turn = 0
        while True:
            length, after = stay(courses, stay_key(key, turn, row), states[row], 0.0)
            if since[row] + length > time:
                break
            since[row] += length
            states[row] = after
            turn += 1
