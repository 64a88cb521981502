"""From the user's seeds, starting states and times to a `Setup`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network, check_network, cut_out
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.errors import InputError, listing
from groundswell.hints import Duration, Nodes, PerNode
from groundswell.models.base import Model, check_model
from groundswell.models.compartments import Compartmental, check_per_edge
from groundswell.models.interventions import Intervention, Move, RandomSeeds, interventions_of
from groundswell.models.node_values import NodeValues, is_per_node
from groundswell.runtime.arrays import Ints
from groundswell.simulation.dials import Dial, log_dial
from groundswell.simulation.setup import Setup
from groundswell.simulation.spans import dial_for, with_end
from groundswell.simulation.state import (
    NOBODY,
    Records,
    State,
    fresh_state,
    moved,
    seeded,
    shifted,
    suits,
    under,
)
from groundswell.simulation.timing import check_suited
from groundswell.simulation.trajectory import Trajectory
from groundswell.tables.frames import is_several


@runtime_checkable
class EarlierRun(Protocol):
    """A `Run`."""

    @property
    def trajectory(self) -> Trajectory: ...

    @property
    def events(self) -> EventLog: ...


Initial: TypeAlias = EarlierRun | State | EventLog | PerNode
Seeds: TypeAlias = Nodes | RandomSeeds
Interventions: TypeAlias = Intervention | Iterable[Intervention]


def set_up(
    net: Network,
    model: Model,
    seeds: Seeds | None = None,
    initial: Initial | None = None,
    until: Duration | None = None,
    times: Iterable[Duration] | None = None,
    interventions: Interventions | None = None,
    step: Duration | None = None,
) -> Setup:
    check_network(net)
    check_per_edge(check_model(model))
    planned = None if interventions is None else interventions_of(interventions)
    for intervention in planned or ():
        check_suited(model, intervention)
    brings_cases = any(isinstance(each, Move) for each in planned or ())
    if seeds is None and initial is None and model.needs_seeds and not brings_cases:
        raise InputError("Say who starts, with seeds= (--seeds) or initial= (--initial).")
    net, start = _start(net, model, initial)
    start = replace(start, dial=dial_for(net, model, start, step))
    if seeds is not None and not isinstance(seeds, RandomSeeds):
        first = net.labels.require(seeds, "seed")
        _refuse_clashes(start, model, first)
        start = seeded(start, model, first)
    setup = Setup(net, model, start, interventions=planned)
    if isinstance(seeds, RandomSeeds):
        setup = _with_random_seeds(setup, seeds.among(net.n_nodes))
    return with_end(setup, until, times)


def _with_random_seeds(setup: Setup, count: int) -> Setup:
    left = setup.starting_counts()[0]
    if count > left:
        first = setup.model.states[0]
        raise InputError(f"RandomSeeds asks for {count:,} nodes, but {left:,} are in {first!r}.")
    return replace(setup, n_random_seeds=count)


def about_time(interventions: Interventions | None, step: Duration | None) -> dict[str, object]:
    """Those of the two that were given, for a result's provenance."""
    given = {"interventions": interventions, "step": step}
    return {name: value for name, value in given.items() if value is not None}


def for_provenance(initial: Initial | None) -> object:
    """What stands for `initial` in a result, so that a run does not hold all those before it."""
    if isinstance(initial, EventLog) and isinstance(initial.run, Trajectory):
        return initial.run.state
    if initial is not None and isinstance(initial, EarlierRun):
        return initial.trajectory.state
    return initial


def _start(net: Network, model: Model, initial: Initial | None) -> tuple[Network, State]:
    """The network too, since a log may add people to it."""
    if initial is None:
        return net, fresh_state(net.labels, model)
    if isinstance(initial, State):
        return net, _taken_up(net, model, initial)
    if isinstance(initial, EventLog):
        return _from_log(net, model, initial)
    if not is_per_node(initial) and isinstance(initial, EarlierRun):
        state = initial.trajectory.state
        # Whatever the states were called, it is clear who has adopted.
        if model.adopts_once and not isinstance(model, Compartmental) and not suits(state, model):
            return _from_log(net, model, initial.events)
        return net, _taken_up(net, model, state)
    return net, _from_table(net, model, initial)


def _taken_up(net: Network, model: Model, state: State) -> State:
    if not suits(state, model):
        raise InputError(
            f"initial must use the states {listing(model.states, 30)}, but the earlier run has "
            f"{listing(state.names, 30)}. Give each node's state in a frame instead."
        )
    on_net = moved(under(state, model), net.labels)
    if not len(on_net.records.node) and (net.labels.find(state.labels.ids) < 0).all():
        earlier = listing(state.labels.ids, 3)
        raise InputError(
            f"The earlier run's nodes, such as {earlier}, are not in this network, which has "
            f"{listing(net.labels.ids, 3)}."
        )
    return on_net


def _from_log(net: Network, model: Model, log: EventLog) -> tuple[Network, State]:
    """The model's time 0 is the log's start."""
    if isinstance(log.run, Trajectory) and suits(log.run.state, model):
        state = log.run.state
        if not model.in_rounds and not state.dial.is_set:
            state = shifted(state, -log.span.start)
        return net, _taken_up(net, model, state)
    whole = net if net.cut is None else net.cut.whole
    timeline = timeline_of(whole, log).require_one_item()
    state = state_at_end(timeline, model)
    if net.cut is None:
        return timeline.net, state
    if timeline.net is not whole:  # those who were removed stay so, whatever the log says of them
        removed = whole.labels.ids.filter(~net.cut.kept)
        net = cut_out(timeline.net, timeline.net.labels.find(removed))
    return net, moved(state, net.labels)


def state_at_end(timeline: Timeline, model: Model) -> State:
    """Of a log of one item, whose adopters are active as far as the log can tell."""
    events = timeline.activations
    order = np.argsort(events.node)
    nodes = events.node[order]
    states = np.full(len(nodes), model.seed_state)
    recovers = isinstance(model, Compartmental) and model.own_rates[model.seed_state].any()
    # A round has no length on the log's clock, and a compartment model's rates are not per second.
    is_off_clock = model.in_rounds or (
        isinstance(model, Compartmental) and _lacks_unit(timeline, model)
    )
    since = events.time[order] - timeline.start
    time = timeline.duration
    dial = Dial() if is_off_clock and not timeline.net.is_dated else log_dial(timeline)
    if is_off_clock and not recovers:
        since = np.zeros(len(nodes))
        time = 0.0
        dial = dial.later(timeline.duration)
    records = Records.entering(model, nodes, states, since)
    labels = timeline.net.labels
    state = State(labels, model.states, model.in_rounds, records, time, leg=1, dial=dial)
    if not recovers:
        return state
    assert isinstance(model, Compartmental)
    _require_drawable(timeline, model)
    rows = np.searchsorted(nodes, timeline.events.node)
    np.maximum.at(records.since, rows, timeline.events.time - timeline.start)
    return replace(state, is_outdated=True)


def _lacks_unit(timeline: Timeline, model: Compartmental) -> bool:
    """Whether the log has dates, and nothing says that the model's rates are per second."""
    return timeline.clock.in_seconds and not (model.is_dated or timeline.net.is_dated)


def _require_drawable(timeline: Timeline, model: Compartmental) -> None:
    """Who is still infectious follows from the time since each event, if nothing else is hidden."""
    ask = "Give each node's state with initial= (--initial), such as {'I': [...], 'R': [...]}."
    if model.in_rounds and timeline.net.is_dated:
        raise InputError(
            f"The log does not say who is still infectious after so many rounds. {ask}"
        )
    if _lacks_unit(timeline, model):
        raise InputError(
            "The log does not say who is still infectious, and its dates do not say in which unit "
            f"the model's rates are. {ask} Or give the rates with a unit, such as '0.2/d'."
        )
    is_caught = model.contact_rates[:, 0].any(axis=0)
    is_latent = is_caught & ~model.is_active & model.leads_to[:, model.is_active].any(axis=1)
    if is_latent.any():
        latent = model.states[int(is_latent.argmax())]
        raise InputError(f"The log does not say who is in {latent!r}, on the way to it. {ask}")


def _from_table(net: Network, model: Model, initial: Any) -> State:
    if isinstance(initial, Mapping) and all(map(is_several, initial.values())):
        pairs = [(str(node), str(state)) for state, nodes in initial.items() for node in nodes]
        initial = pl.DataFrame(pairs, {"node": pl.String, "state": pl.String}, orient="row")
    given = NodeValues.of(initial, "initial", "state")
    names = given.values.cast(pl.String)
    given.refuse(~names.is_in(model.states), f"must use the states {listing(model.states, 30)}")
    nodes = net.labels.require(given.ids, "node in initial") if len(names) else NOBODY
    states = names.cast(pl.Enum(model.states)).to_physical().to_numpy()
    rows = np.argsort(nodes)
    rows = rows[states[rows] != 0]
    return fresh_state(net.labels, model, nodes[rows], states[rows])


def _refuse_clashes(start: State, model: Model, seeds: Ints) -> None:
    records = start.records
    if not len(records.node):
        return
    is_other = (records.state != 0) & (records.state != model.seed_state)
    clashes = np.flatnonzero(is_other & np.isin(records.node, seeds))
    if len(clashes):
        node = start.labels.name(records.node[clashes])[0]
        raise InputError(
            f"initial must agree with seeds, which start in {model.active[0]!r}, but node "
            f"{node!r} has {model.states[records.state[clashes[0]]]!r}."
        )
