"""The engine of all other compartment models: those with a way back, or with rival contagions."""

import math
from collections.abc import Iterator

import numpy as np

from groundswell.data.network import prepared
from groundswell.errors import InputError
from groundswell.models.compartments import Compartmental
from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.lane_kernels import LANES
from groundswell.runtime.memory import require_memory
from groundswell.simulation.engines.base import Effort, Engine, Tally
from groundswell.simulation.engines.contacts import NO_FLOATS, contact_key, contact_weights
from groundswell.simulation.engines.continuous_kernels import BATCH, DRAWS_A_STEP, PUSH_ABOVE
from groundswell.simulation.engines.courses import only_outcomes
from groundswell.simulation.engines.epidemic_kernels import CHUNK, Start, run_epidemics, sum_weights
from groundswell.simulation.engines.epidemic_state_kernels import (
    N_CLOCKS,
    N_CURSORS,
    ROW,
    Contacts,
    Log,
    Rules,
    Work,
)
from groundswell.simulation.setup import Setup
from groundswell.simulation.trace import Trace

_MOST_CLASSES = 250  # their numbers must fit in a byte
_LISTS = 3  # that the discrete kernel keeps in place of classes
_PLACINGS = 8  # of the classes' bounds, among which the least wasteful is chosen
_SAMPLED_NODES = 500
_BYTES_A_CHANGE = 64
_ROOM_FOR_ROUNDING = 1.001  # in sums of weights
_SMALLEST_RATE = 1e-200  # its inverse must leave room for products


def _contacts(setup: Setup, model: Compartmental) -> Contacts:
    net = setup.net
    arcs = net.arcs
    back = net.arcs_in
    arc_places = setup.arc_places
    weights = contact_weights(net, model)
    running = NO_FLOATS
    heaviest = NO_FLOATS
    in_weights = NO_FLOATS
    if len(weights):
        can_pass = weights > 0
        arcs = arcs.weighing(weights).where(can_pass)
        back = arcs.reversed()
        arc_places = arc_places[can_pass] if len(arc_places) else np.flatnonzero(can_pass)
        weights = weights[can_pass]
        running, heaviest = sum_weights(arcs.offsets, weights)
        in_weights = NO_FLOATS if back.weights is None else back.weights
    offsets, heads = arcs.unsigned
    in_offsets, in_tails = back.unsigned
    return Contacts(
        offsets=offsets,
        heads=heads,
        weights=weights,
        running=running,
        heaviest=heaviest,
        in_offsets=in_offsets,
        in_tails=in_tails,
        in_weights=in_weights,
        node_places=setup.node_places,
        arc_places=arc_places.astype(np.int32, copy=False),
    )


def _rules(net: Contacts, model: Compartmental) -> Rules:
    leaving = model.own_rates.sum(axis=1)
    catching = model.contact_rates.sum(axis=2)
    if model.in_rounds:
        catching = catching.clip(max=1)
        pushers = np.empty(0, np.int64)
        bounds = np.ones(_LISTS)
    else:
        may_push = catching.max(axis=1) * _heaviest(net) > PUSH_ABOVE * leaving
        pushers = np.flatnonzero(may_push)
        bounds = _class_bounds(net, leaving, catching, may_push)
    is_or_leads_to = model.leads_to | np.eye(len(model.states), dtype=bool)
    return Rules(
        own=model.own_rates,
        leaving=leaving,
        contact=model.contact_rates,
        catching=catching,
        fastest=catching.max(axis=1),
        can_matter=(catching > 0) @ is_or_leads_to.T,
        pushers=pushers,
        pushed=catching[pushers].T.copy(),
        only_own=only_outcomes(model.own_rates),
        only_contact=only_outcomes(model.contact_rates),
        inverses=np.append(0, 1 / bounds[1:]),
        bounds=bounds,
        is_active=model.is_active,
        discrete=model.in_rounds,
    )


def _heaviest(net: Contacts) -> float:
    return float(net.weights.max()) * _ROOM_FOR_ROUNDING if len(net.weights) else 1.0


def _range_of_rates(
    net: Contacts, leaving: Floats, catching: Floats, may_push: Flags
) -> tuple[float, float]:
    """The smallest and the largest rate that a node can have, apart from 0."""
    # A pushed rate can be as small as one edge's. Any other includes the node's rate of leaving.
    lightest = net.weights.min() if len(net.weights) else 1.0
    pushed = catching[may_push] * lightest
    smallest = min([*leaving[leaving > 0], *pushed[pushed > 0]], default=1)
    most_followers = int(np.diff(net.offsets).max(initial=0))
    most_sources = int(np.diff(net.in_offsets).max(initial=0))
    by_contact = 2 * catching.max() * _heaviest(net) * max(most_followers, most_sources)
    largest = max(leaving.max() + by_contact, smallest)
    if not smallest > _SMALLEST_RATE or not largest < smallest * 2.0**_MOST_CLASSES:
        raise InputError(
            f"Rates times weights run from {smallest:g} to {largest:g}, which is too wide a range. "
            "Set the negligible ones to 0."
        )
    return smallest, largest


def _class_bounds(net: Contacts, leaving: Floats, catching: Floats, may_push: Flags) -> Floats:
    """0, and then bounds that double until they cover every rate."""
    smallest, largest = _range_of_rates(net, leaving, catching, may_push)
    degrees = np.diff(net.offsets)
    sampled = degrees[:: len(degrees) // _SAMPLED_NODES + 1]
    strengths = sampled * (net.weights.mean() if len(net.weights) else 1.0)
    blind = np.where(may_push, 0, catching.max(axis=1))
    usual = (leaving + np.outer(strengths, blind)).ravel()
    shift = _least_wasteful_shift(np.log2(usual[usual > 0] / smallest))
    doublings = np.arange(math.log2(largest / smallest) + 1)
    return np.append(0, smallest * np.exp2(shift + doublings))


def _least_wasteful_shift(doublings: Floats) -> float:
    """A node costs steps at the bound of its class, and not at its own rate."""
    shifts = np.arange(_PLACINGS) / _PLACINGS
    bounds = np.exp2(np.ceil(doublings - shifts[:, None]) + shifts[:, None])
    return float(shifts[bounds.sum(axis=1).argmin()])


class EpidemicEngine(Engine):
    effort = Effort(per_arc=20)

    def __init__(self, setup: Setup, model: Compartmental) -> None:
        super().__init__(setup)
        net = setup.net
        key = ("contacts", contact_key(model))
        self._net = prepared(net, key, lambda: _contacts(setup, model))
        self._rules = prepared(net, model, lambda: _rules(self._net, model))
        starters = setup.starters
        nodes = starters.node
        states = starters.state
        if (
            self._rules.leaving[0] or self._rules.fastest[0]
        ):  # even those in the first state can act
            nodes = np.arange(net.n_nodes, dtype=np.int32)
            states = setup.start.by_node
        is_exposed = starters.infector >= 0
        self._start = Start(
            nodes=nodes.view(np.uint32),
            states=states,
            exposed=starters.node[is_exposed],
            infectors=starters.infector[is_exposed],
            active_so_far=setup.active_so_far,
            until=setup.until,
            grid=NO_FLOATS if setup.times is None else setup.times,
        )

    def _new_work(self) -> Work:
        n = self.setup.net.n_nodes
        n_classes = len(self._rules.bounds)
        n_nearby = len(self._net.heads) if self._rules.discrete else n
        return Work(
            states=np.zeros(n, np.uint8),
            infector=np.zeros(n, np.int32),
            marks=np.zeros(n, np.uint8),
            touched=np.empty(n + 1, np.uint32),
            classes=np.zeros(n, np.uint8),
            places=np.zeros(n, np.uint32),
            members=np.empty((n_classes, n + 1), np.uint32),
            sizes=np.zeros(n_classes, np.int64),
            pressure=np.zeros((n, len(self._rules.pushers))),
            nearby=np.empty(n_nearby + LANES, np.uint32),
            rows=np.zeros(n_nearby + 1, np.uint8),
            tails=np.empty(n_nearby + 1, np.uint32),
            draws=np.empty(DRAWS_A_STEP * BATCH),
            cursor=np.zeros(N_CURSORS, np.int64),
            clock=np.zeros(N_CLOCKS),
        )

    def _chunks(self, key: np.uint64, first: int, tally: Tally) -> Iterator[Log]:
        work = self._new_work()
        room = CHUNK + self.setup.net.n_nodes if self._rules.discrete else CHUNK
        log = Log(np.empty((room, 4), np.int32), np.empty(room))
        while work.cursor[ROW] < len(tally.sizes):
            count = run_epidemics(self._net, self._rules, self._start, work, key, first, tally, log)
            yield Log(log.changes[:count], log.times[:count])

    def trace(self, key: np.uint64, run: int) -> Trace:
        changes: list[Ints] = []
        times: list[Floats] = []
        for log in self._chunks(key, run, Tally.for_a_trace()):
            so_far = _BYTES_A_CHANGE * CHUNK * len(changes)
            require_memory(so_far, "Recording every change of so long a run")
            changes.append(log.changes.T.copy())
            times.append(log.times.copy())
        node, before, after, parent = changes[0] if len(changes) == 1 else np.hstack(changes)
        return Trace(node, np.concatenate(times), before, after, parent)

    def tally(self, key: np.uint64, first: int, count: int) -> Tally:
        tally = Tally.empty(self.setup, count)
        for _ in self._chunks(key, first, tally):
            pass
        tally.counts[:] = tally.counts.cumsum(axis=1) + self.setup.starting_counts()
        return tally
