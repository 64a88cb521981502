"""A setup's interventions as the tables of the kernels."""

import math
from dataclasses import replace

import numpy as np

from groundswell.data.layers import layer_names, layer_number
from groundswell.data.network import Network
from groundswell.errors import InputError, check_choice
from groundswell.models.interventions import Intervention, Move, Scale, When
from groundswell.runtime.arrays import Floats, Ints, offsets_of, plain
from groundswell.simulation.engines.agenda_kernels import Agenda, Moves, Windows
from groundswell.simulation.engines.scale_kernels import Scales, tabulate
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import NOBODY, Progress, State
from groundswell.simulation.timing import Timing, timing_of, windows_of
from groundswell.tables.frames import as_list

_NO_TRIGGER = (-1, math.inf, -math.inf)


class Schedule:
    """Times count from the start of the setup. Moves that can take nobody are left out."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        given = setup.interventions or ()
        self.scales = [each for each in given if isinstance(each, Scale)]
        self.moves = [each for each in given if isinstance(each, Move) and each.takes_some]
        self._all: list[Intervention] = [*self.scales, *self.moves]
        timings = [timing_of(setup, each) for each in self._all]
        spans = [windows_of(timing, setup.until) for timing in timings[: len(self.scales)]]
        spans += [np.array([[each.begin, each.end]]) for each in timings[len(self.scales) :]]
        self.owners = np.repeat(np.arange(len(spans)), [len(each) for each in spans])
        begins, ends = np.concatenate([np.empty((0, 2)), *spans]).T.copy()
        triggers = [[self._trigger(each.at), self._trigger(each.until)] for each in self._all]
        self.agenda = Agenda(
            planned=Windows(begins, ends, np.array([t.done for t in timings], int)[self.owners]),
            lasting=np.array([timing.lasting for timing in timings], float)[self.owners],
            triggers=np.array(triggers, float).reshape(-1, 2, 3)[self.owners],
            n_scaling=int(np.count_nonzero(self.owners < len(self.scales))),
            moves=self._moves(timings[len(self.scales) :]),
            in_rounds=setup.model.in_rounds,
        )
        self._scales = self._untabulated()

    def _trigger(self, when: object) -> tuple[float, float, float]:
        if not isinstance(when, When):
            return _NO_TRIGGER
        n = self._setup.net.n_nodes
        above, below = (
            default if level is None else level * (n if 0 < level < 1 else 1)
            for level, default in zip((when.above, when.below), _NO_TRIGGER[1:], strict=True)
        )
        return self._setup.model.states.index(when.state), above, below

    def _moves(self, timings: list[Timing]) -> Moves:
        index = self._setup.model.states.index
        moves = self.moves
        pools = [_pool(self._setup.net, move) for move in moves]
        # A pool that has lost all its nodes must not stand for everyone.
        counts = [
            0 if move.nodes and not len(pool) else -1 if move.count is None else move.count
            for move, pool in zip(moves, pools, strict=True)
        ]
        return Moves(
            before=np.array([index(move.before) for move in moves], int),
            after=np.array([index(move.after) for move in moves], int),
            counts=np.array(counts, int),
            shares=np.array([1 if move.share is None else move.share for move in moves], float),
            every=np.array([timing.every for timing in timings], float),
            is_ordered=np.array([move.by is not None for move in moves], bool),
            pool_offsets=offsets_of(np.array([len(pool) for pool in pools], int)),
            pools=np.concatenate([NOBODY, *pools], dtype=np.int32),
        )

    @property
    def names_layers(self) -> bool:
        return any(scale.layer is not None for scale in self.scales)

    def _untabulated(self) -> Scales:
        net = self._setup.net
        scales = self.scales
        layers = np.ones((len(scales), n_layers(net)), bool)
        for row, scale in zip(layers, scales, strict=True):
            if scale.layer is not None:
                row[:] = False
                row[[layer_number(net.arcs, name) for name in as_list(scale.layer)]] = True
        named = [NOBODY if each.nodes is None else _nodes(net, each) for each in scales]
        nodes = np.concatenate([NOBODY, *named])
        naming = np.repeat(np.arange(len(scales)), [len(each) for each in named])
        by_node = offsets_of(np.bincount(nodes, minlength=net.n_nodes)) if len(nodes) else naming
        return Scales(
            owners=self.owners[: self.agenda.n_scaling],
            factors=np.array([scale.factor for scale in scales], float),
            layers=layers,
            has_nodes=np.array([scale.nodes is not None for scale in scales], bool),
            node_offsets=by_node,
            of_nodes=naming[np.argsort(nodes, kind="stable")],
            edges=np.empty(0),
            is_on=np.empty((0, 0), bool),
            common=np.empty((0, 0)),
            totals=np.empty(0),
        )

    def fresh_windows(self) -> Windows:
        return Windows(*(column.copy() for column in self.agenda.planned))

    def fresh_scales(self, lag: float = 0.0) -> Scales:
        """As planned, but later by `lag`, in tables that a run may change."""
        n_periods = 2 * self.agenda.n_scaling + 1
        n_scales, width = self._scales.layers.shape
        scales = self._scales._replace(
            edges=np.empty(n_periods + 1),
            is_on=np.empty((n_periods, n_scales), bool),
            common=np.empty((n_periods, width)),
            totals=np.empty(n_periods),
        )
        tabulate(scales, self.agenda.planned.begins + lag, self.agenda.planned.ends + lag)
        return scales

    def most_factor(self) -> float:
        """A bound on what the scales together can do to a rate."""
        if any(each.is_triggered for each in self.scales):
            return math.prod(max(float(each.factor), 1) for each in self.scales)
        boosts = [max(float(each.factor), 1) for each in self.scales if each.nodes is not None]
        return float(self.fresh_scales().common.max()) * math.prod(boosts)

    def remembered(self, state: State, windows: Windows) -> State:
        """With how far each intervention has come, for a run that goes on from there."""
        began = self._setup.start.time
        firsts = np.searchsorted(self.owners, np.arange(len(self._all)))
        progress = {
            each: Progress(
                began + windows.begins[at], began + windows.ends[at], int(windows.done[at])
            )
            for each, at in zip(self._all, firsts, strict=True)
        }
        return replace(state, progress={**state.progress, **progress})


def n_layers(net: Network) -> int:
    """With one for the edges that are in none."""
    return len(layer_names(net.arcs)) + 1


def _nodes(net: Network, intervention: Intervention) -> Ints:
    """Without those that were removed from the network."""
    if not intervention.nodes:
        return NOBODY
    whole = net if net.cut is None else net.cut.whole
    named = as_list(intervention.nodes)
    places: Ints = np.unique(whole.labels.require(named, "node to intervene on"))
    if net.cut is None:
        return places
    return np.searchsorted(net.cut.node_places, places[net.cut.kept[places]])


def _pool(net: Network, move: Move) -> Ints:
    if move.by is None:
        return _nodes(net, move)
    nodes = np.arange(net.n_nodes) if move.nodes is None else _nodes(net, move)
    ordered: Ints = nodes[np.argsort(-_priorities(net, move.by)[nodes], kind="stable")]
    return ordered


def _priorities(net: Network, by: str) -> Floats:
    check_choice("by", by, ["degree", *net.node_columns.columns])
    if by not in net.node_columns.columns:
        return net.arcs.degrees.astype(float)
    values = net.node_columns[by]
    if not values.dtype.is_numeric():
        raise InputError(f"by={by!r} must name an attribute with numbers, to put nodes in order.")
    return plain(values.cast(float).fill_null(-np.inf), np.float64)
