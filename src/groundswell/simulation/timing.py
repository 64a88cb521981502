"""The times of an intervention, counted from the start of a run, and whether it suits the run."""

import math
from typing import Any, NamedTuple

import numpy as np

from groundswell.errors import InputError, check_choice
from groundswell.models.adoption import Adoption
from groundswell.models.base import Model
from groundswell.models.cascades import IndependentCascade
from groundswell.models.compartments import Compartmental
from groundswell.models.interventions import Intervention, Move, Scale, When
from groundswell.runtime.arrays import Floats
from groundswell.simulation.dials import Dial, refuse_bare, timetables_of
from groundswell.simulation.setup import Setup

_SLACK = 1e-9
_MOST_WINDOWS = 20_000  # of one scale
_MOST_TURNS = 10**8  # of one move


class Timing(NamedTuple):
    """What waits for a trigger begins or ends at infinity."""

    begin: float
    end: float
    lasting: float  # each of these two may be infinite
    every: float
    done: int  # the times that a move has behind it


def timing_of(setup: Setup, intervention: Intervention) -> Timing:
    start = setup.start
    lasting = _length(setup, intervention.lasting, "lasting")
    every = _length(setup, intervention.every, "every")
    begin = _moment(setup, intervention.at, "at", 0.0)
    if intervention.at == 0 and not start.leg:  # also on a clock that starts later
        begin = max(begin, 0.0)
    end = _moment(setup, intervention.until, "until", math.inf)
    if end < begin < math.inf and intervention.at is not None:
        raise InputError(f"{intervention!r} ends before it starts. until is a time, like at.")
    progress = start.progress.get(intervention)
    if progress is not None and (intervention.is_triggered or intervention.at is None):
        repeats = isinstance(intervention, Scale) and every < math.inf
        begin = progress.begin - start.time
        end = end if repeats else progress.end - start.time
    if isinstance(intervention, Scale) and every < math.inf:
        return Timing(begin, end, lasting, every, 0)
    done = 0 if progress is None else progress.done
    if isinstance(intervention, Move) and begin < -_SLACK:
        done = max(done, math.ceil(-begin / every - _SLACK), 1)
    if every * _MOST_TURNS < setup.until < math.inf:
        raise InputError(f"{intervention!r} would happen over {_MOST_TURNS:,} times. Check every.")
    return Timing(begin, min(end, begin + lasting), lasting, every, done)


def _moment(setup: Setup, given: Any, name: str, default: float) -> float:
    if given is None or isinstance(given, When):
        return default if given is None else math.inf
    return _whole(setup, setup.start.dial.time_of(given, name) - setup.start.time)


def _length(setup: Setup, given: Any, name: str) -> float:
    if given is None:
        return math.inf
    length = setup.start.dial.length(given, name)
    if not length:
        raise InputError(f"{name} must be positive, not {given!r}.")
    return _whole(setup, length)


def _whole(setup: Setup, time: float) -> float:
    """In rounds, things happen between two of them."""
    return float(np.ceil(time - _SLACK)) if setup.model.in_rounds else time


def windows_of(timing: Timing, until: float) -> Floats:
    """When a scale begins and ends, each time up to `until`."""
    if timing.every == math.inf:
        return np.array([[timing.begin, timing.end]])
    turns = (min(timing.end, until) - timing.begin) / timing.every
    if not turns < _MOST_WINDOWS:
        raise InputError(
            "A Scale with every= needs an end: give it or the run an until=. It can repeat at most "
            f"{_MOST_WINDOWS:,} times."
        )
    begins = timing.begin + timing.every * np.arange(max(math.floor(turns), 0) + 1)
    begins = begins[(begins < timing.end) | (begins == timing.begin)]
    return np.column_stack([begins, (begins + timing.lasting).clip(max=timing.end)])


def check_suited(model: Model, intervention: Intervention) -> None:
    name = type(model).__name__
    for when in (intervention.at, intervention.until):
        if isinstance(when, When):
            check_choice("The state of When", when.state, model.states)
    if isinstance(intervention, Scale):
        if not isinstance(model, Compartmental | IndependentCascade | Adoption):
            raise InputError(
                f"{name} has no contact rates for Scale to multiply. Use Adoption, or stop the run "
                "and continue it on net.without(nodes)."
            )
        return
    for state in (intervention.before, intervention.after):
        check_choice("A state of Move", state, model.states)
    if not isinstance(model, Compartmental) and intervention.after != model.active[0]:
        raise InputError(
            f"In {name}, a Move can only make nodes {model.active[0]!r}. To take nodes out, use "
            "Scale(0, nodes=...) or net.without(nodes)."
        )


def uses_units(model: Model) -> bool:
    """Whether the user gave it some. A fitted model counts seconds without that."""
    return isinstance(model, Compartmental) and model.is_dated


def check_in_time(setup: Setup, ends_with_network: bool) -> None:
    """A time outside the run is likelier a mistaken clock than a wish for nothing."""
    start = setup.start
    timetables = timetables_of(setup.net)
    last = math.inf
    if timetables is not None:
        last = (timetables.span[1] - start.dial.on(timetables, start.time)) / start.dial.unit
    for each in setup.interventions or ():
        if uses_units(setup.model) or each.has_units:
            _refuse_bare_times(each, start.dial)
        begin, end, *_ = timing_of(setup, each)
        is_new = each not in start.progress and (isinstance(each, Scale) or each.takes_some)
        is_throughout = each.at == 0 and (isinstance(each, Scale) or each.every is not None)
        if is_new and (end < 0 or (begin < -_SLACK and not is_throughout)):
            raise InputError(
                f"{each!r} comes before the run starts, at {start.moment}. Give a later time."
            )
        if is_new and last < begin < math.inf and (ends_with_network or isinstance(each, Scale)):
            moment = start.dial.column(np.array([start.time + last]), False)[0]
            raise InputError(
                f"{each!r} comes after the network's last time, {moment}. Lengthen it with "
                "net.repeated(n) (--repeat)."
            )


def _refuse_bare_times(intervention: Intervention, dial: Dial) -> None:
    for name in ("lasting", "every", *(() if dial.is_set else ("at", "until"))):
        refuse_bare(f"In {intervention!r}, {name}", getattr(intervention, name))


def can_go_on_for_ever(model: Model, interventions: tuple[Intervention, ...]) -> bool:
    """Whether moves that never stop close a cycle of states."""
    if not isinstance(model, Compartmental):
        return False
    leads = model.leads_to.copy()
    for move in interventions:
        is_endless = move.every is not None and move.lasting is None
        if isinstance(move, Move) and is_endless and (move.until is None or move.is_triggered):
            leads[model.states.index(move.before), model.states.index(move.after)] = True
    return bool(np.linalg.matrix_power(leads, len(leads)).any())
