"""On which clock a run is, and when it ends."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from groundswell.data.network import Network, prepared
from groundswell.data.timetables import Timetables
from groundswell.errors import InputError, check_count
from groundswell.hints import Duration
from groundswell.models.adoption import Adoption
from groundswell.models.base import Model
from groundswell.models.cascades import IndependentCascade
from groundswell.models.compartments import Compartmental
from groundswell.runtime.arrays import plain
from groundswell.simulation.dials import Dial, refuse_bare, timetables_of, usual_round
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import State
from groundswell.simulation.timing import can_go_on_for_ever, check_in_time, uses_units
from groundswell.tables.clock import Clock
from groundswell.tables.frames import as_list

_SLACK = 1e-9  # of a round


def dial_for(net: Network, model: Model, start: State, step: Duration | None) -> Dial:
    """A run on a dated network starts at its first time, unless it continues one with a clock."""
    timetables = timetables_of(net)
    if step is not None and (timetables is None or not model.in_rounds):
        raise InputError("step is the length of a round, for a model of rounds on a dated network.")
    _check_units(model, None if timetables is None else timetables.clock)
    dial = start.dial
    if timetables is None:
        return dial if dial.is_set else Dial(Clock(in_seconds=model.is_dated))
    if not isinstance(model, Compartmental | IndependentCascade | Adoption):
        raise InputError(
            f"{type(model).__name__} cannot run on a dated network, as its nodes weigh all their "
            "neighbours at once. Use Adoption, take net.at(time) or net.aggregated(), or read the "
            "network with since=False (--no-dates)."
        )
    unit = _round_length(net, timetables, step) if model.in_rounds else 1.0
    if not dial.is_set:
        return Dial(timetables.clock, timetables.span[0] - start.time * unit, unit, is_set=True)
    timetables.clock.shift_from(dial.clock)
    if start.time and step is not None and unit != dial.unit:
        raise InputError(f"The earlier run's rounds lasted {dial.unit:g}. Leave step out.")
    return dial if start.time else replace(dial, unit=unit)


def _round_length(net: Network, timetables: Timetables, step: Duration | None) -> float:
    if step is not None:
        return timetables.clock.duration(step, "step")
    return prepared(net, "round", lambda: usual_round(timetables))


def _check_units(model: Model, clock: Clock | None) -> None:
    if not model.is_dated:
        return
    if clock is not None and not clock.in_seconds:
        raise InputError(
            f"{model!r} has units, but the network's times are plain numbers. Give the model in "
            "their unit, or if they are seconds read them with time_format='unix' "
            "(--edge-time-format unix)."
        )
    if not isinstance(model, Compartmental) or False not in model.units:
        return
    if clock is None or model.has_brief_bare_stay:
        raise InputError(
            f"{model!r} mixes units with plain numbers. Give every rate and duration a unit, such "
            "as '0.3/d', '2d' or After(distribution, unit='d'), or none of them."
        )


def with_end(setup: Setup, until: Duration | None, times: Iterable[Duration] | None) -> Setup:
    model = setup.model
    end = math.inf
    if until is not None and not np.array_equal(until, math.inf):  # type: ignore[arg-type]
        end = _length(setup, "until", until)
    moments = None
    if times is not None:
        moments = plain(np.unique([_length(setup, "times", t) for t in as_list(times)]), float)
        if not len(moments) or moments[-1] > end:
            raise InputError(f"times must hold at least one time, and none after until ({until}).")
    ends_with_network = until is None and _time_left(setup) < math.inf
    if ends_with_network:
        end = max(_time_left(setup), 0 if moments is None else moments[-1])
    planned = setup.interventions
    settles = model.settles and not (planned and can_go_on_for_ever(model, planned))
    if end == math.inf and not settles:
        end = model.usual_until if moments is None else moments[-1]
        if end == math.inf:
            raise InputError(
                f"{type(model).__name__} can go on for ever. Say when to stop, with until= "
                "(--until)."
            )
    setup = replace(setup, until=float(end), times=moments)
    check_in_time(setup, ends_with_network)
    return setup


def _time_left(setup: Setup) -> float:
    """Until a dated network's last time."""
    timetables = timetables_of(setup.net)
    if timetables is None:
        return math.inf
    start = setup.start
    left = max(timetables.span[1] - start.dial.on(timetables, start.time), 0) / start.dial.unit
    return float(np.ceil(left - _SLACK)) if setup.model.in_rounds else left


def _length(setup: Setup, name: str, value: Duration) -> float:
    dial = setup.start.dial
    if uses_units(setup.model):
        refuse_bare(name, value)
    length = dial.length(value, name)
    if not setup.model.in_rounds:
        return length
    return math.floor(length + _SLACK) if dial.is_set else check_count(name, length)
