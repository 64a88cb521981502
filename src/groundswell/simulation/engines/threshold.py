"""The engine of thresholds and of the coordination game."""

from dataclasses import replace
from typing import Any

import numpy as np

from groundswell.data.network import Network, prepared
from groundswell.models.decisions import Threshold
from groundswell.models.distributions import draw_from, is_distribution, quantiles_of, ranks_of
from groundswell.models.exact import Number, enough, exact, switches
from groundswell.models.node_values import NodeValues
from groundswell.models.weights import weights_of
from groundswell.runtime.arrays import Floats, Ints, sum_by
from groundswell.runtime.streams import generator_for
from groundswell.simulation.engines.base import PYTHON_CALL, Effort, Engine
from groundswell.simulation.engines.threshold_kernels import count_down
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import NOBODY, State
from groundswell.simulation.trace import Trace

RANK = "threshold"  # in a state's memory: where the node's drawn threshold lies in its distribution
_NEVER = 2**31 - 1
_TIE = 4 * float(np.finfo(float).eps)  # for a product of a float and a count
_WEIGHTED_TIE = 1e-10  # for a long sum of floats


def heard(net: Network, model: Threshold) -> Floats | Ints:
    """How many neighbours, or how much weight, each node hears from."""
    if model.weighted:
        return sum_by(net.arcs.heads, weights_of(net, "weighted=True"), net.n_nodes)
    return net.in_degrees


def needs(net: Network, model: Threshold, levels: Floats | Number) -> Floats | Ints:
    """What tips each node, given one fraction or count for all of them or one each."""
    totals = heard(net, model)
    by_count = model.count is not None
    switch = by_count or switches(model.ties)
    if not model.weighted and not by_count and np.ndim(levels) == 0:  # type: ignore[arg-type]
        return _needs_by_degree(totals, exact(levels), switch)
    amounts = np.asarray(levels, float) * (1 if by_count else totals)
    if model.weighted:
        margin = -_WEIGHTED_TIE * amounts if switch else _WEIGHTED_TIE * amounts + 1e-300
        return np.where(totals > 0, amounts + margin, np.inf)
    whole = np.ceil(amounts * (1 - _TIE)) if switch else np.floor(amounts * (1 + _TIE)) + 1
    return np.where(totals > 0, np.minimum(whole, _NEVER), _NEVER).astype(np.int32)


def _needs_by_degree(degrees: Ints, share: Any, switch: bool) -> Ints:
    """Exactly, with one division for each degree that occurs."""
    by_degree = np.full(int(degrees.max(initial=0)) + 1, _NEVER, np.int32)
    occurring = np.flatnonzero(np.bincount(degrees))
    occurring = occurring[occurring > 0]
    by_degree[occurring] = [enough(share, degree, switch) for degree in occurring.tolist()]
    return by_degree[degrees]


def _eager(missing: Floats | Ints) -> Ints:
    """The nodes that need nothing."""
    return np.flatnonzero(missing <= 0).astype(np.int32)


class CountdownEngine(Engine):
    """Each node counts down what it still needs, in neighbours or in their arcs' `weights`."""

    effort = Effort(per_arc=3, per_node=50, per_run=PYTHON_CALL)

    def __init__(self, setup: Setup, weights: Floats | None) -> None:
        super().__init__(setup)
        self._weights = weights

    def of_nodes(self, by_place: Floats) -> Floats:
        """Draws for the nodes that have not been removed."""
        return by_place if self.setup.net.cut is None else by_place[self.setup.node_places]

    def count_down(self, missing: Floats | Ints, eager: Ints = NOBODY) -> Trace:
        """`missing` is used up."""
        offsets, heads = self.setup.net.arcs.unsigned
        seeds = self.setup.starters.node
        if len(eager):
            eager = np.setdiff1d(eager, seeds)
        nodes, parents, rounds = count_down(
            offsets, heads, self._weights, missing, seeds, eager, self.setup.rounds
        )
        return Trace.of_adoptions(nodes, rounds, parents)


class ThresholdEngine(CountdownEngine):
    def __init__(self, setup: Setup, model: Threshold) -> None:
        super().__init__(setup, setup.net.arcs.weights if model.weighted else None)
        self.model = model
        self._is_drawn = is_distribution(model.level)
        self._kept: Floats | None = None  # what an earlier run drew, and NaN for newcomers
        if self._is_drawn and RANK in setup.start.memory:
            self._kept = quantiles_of(model.level, setup.start.memory[RANK])
        self.is_random = self._is_drawn and (self._kept is None or bool(np.isnan(self._kept).any()))

    def levels(self, key: np.uint64, run: int) -> Floats | Number:
        level = self.model.level
        if not self._is_drawn:
            return level.numbers(self.setup.net) if isinstance(level, NodeValues) else level
        random = generator_for(int(key), "thresholds", run)
        drawn = self.of_nodes(draw_from(level, self.setup.n_places, random))
        return drawn if self._kept is None else np.where(np.isnan(self._kept), drawn, self._kept)

    def trace(self, key: np.uint64, run: int) -> Trace:
        net = self.setup.net

        def prepare() -> tuple[Floats | Ints, Ints]:
            missing = needs(net, self.model, self.levels(key, run))
            return missing, _eager(missing)

        missing, eager = prepare() if self._is_drawn else prepared(net, self.model, prepare)
        return self.count_down(missing.copy(), eager)

    def state_after(self, trace: Trace, length: float, key: np.uint64) -> State:
        state = super().state_after(trace, length, key)
        if not self._is_drawn:
            return state
        ranks = ranks_of(self.model.level, np.asarray(self.levels(key, 0)))
        if RANK in state.memory:
            ranks = np.where(np.isnan(state.memory[RANK]), ranks, state.memory[RANK])
        return replace(state, memory={**state.memory, RANK: ranks})
