"""Blocks for IC and LT: the node that saves most, k times over, and then each reconsidered.

After Xie et al. 2023.
"""

from dataclasses import dataclass

import numpy as np

from groundswell.intervention.dominator_kernels import Scene, sum_savings
from groundswell.intervention.purse import Limit, Purse, stepwise
from groundswell.intervention.spending import FILLS, by_filling
from groundswell.intervention.trials import Trial
from groundswell.runtime.arrays import Floats, Ints, flags_at
from groundswell.runtime.progress import progress
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import key_for
from groundswell.simulation.engines.cascade import CascadeEngine
from groundswell.simulation.engines.cascade_kernels import LiveArcs
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import NOBODY

_BUDGET = 4e8  # nodes and arcs visited over all steps, which take about a second
_FEWEST_RUNS = 16
_MOST_RUNS = 200_000
_PILOT_RUNS = 16
_PILOT_RUNS_AT_RANDOM = 256  # most of those die at once
_RUN_COST = 30  # in arcs visited
_NODE_COST = 5
_MOST_WORTH = 2**16


@dataclass(frozen=True, eq=False)
class _Savings:
    arcs: LiveArcs
    scene: Scene
    closed: Ints

    def __call__(self, blocked: Ints, key: np.uint64, first: int, count: int) -> tuple[Ints, int]:
        closed = np.append(self.closed, blocked).astype(np.int32)
        return sum_savings(self.arcs, self.scene, closed, key, first, count)


class _Dominators:
    def __init__(
        self, trial: Trial, engine: CascadeEngine, steps: int, rng: int, workers: Workers
    ) -> None:
        setup = trial.setup
        self._engine = engine
        self._rng = rng
        self._workers = workers
        self._turn = 0
        worth = np.empty(0, np.int64)
        if trial.worth is not None:  # in whole numbers, which add up alike in any order
            worth = np.zeros(setup.n_places, np.int64)
            places = engine.places_of(np.arange(setup.net.n_nodes))
            worth[places] = np.ceil(trial.worth / trial.worth.max() * _MOST_WORTH)
        scene = Scene(engine.start.seeds, setup.has_random_seed, worth)
        self._job = _Savings(engine.arcs, scene, engine.start.closed)
        self._runs = _affordable_runs(setup, self._job, steps)

    def best(self, blocked: Ints | list[int], candidates: Ints, prices: Floats | None) -> int:
        blocked_places = self._engine.places_of(np.array(blocked, np.int32))
        key = key_for(self._rng, "dominators", self._turn)
        self._turn += 1
        savings = np.zeros(self._engine.setup.n_places, np.int64)
        for saved, _ in self._workers.run(self._job, self._runs, "Sampling", blocked_places, key):
            savings += saved
        savings[blocked_places] = -1
        own = savings[self._engine.places_of(candidates)]
        return int(candidates[(own if prices is None else own / prices[candidates]).argmax()])


def choose_by_dominators(
    trial: Trial, engine: CascadeEngine, candidates: Ints, limit: Limit, rng: int, workers: Workers
) -> Ints:
    fence = _fence(trial.setup, candidates)
    if isinstance(limit, Purse):
        steps = FILLS * len(limit.in_turn(candidates[np.argsort(limit.costs[candidates])])) // 2
        fill = stepwise(limit, _Dominators(trial, engine, steps, rng, workers).best)
        return by_filling(trial, fill, limit, candidates, fence, rng, workers)
    dominators = _Dominators(trial, engine, 2 * limit, rng, workers)
    return _choose(dominators, candidates, limit, fence.tolist() if len(fence) <= limit else [])


def _choose(dominators: _Dominators, candidates: Ints, k: int, fence: list[int]) -> Ints:
    chosen = list(fence)
    with progress("Choosing blocks", 2 * k) as show:
        while len(chosen) < k:
            chosen.append(dominators.best(chosen, candidates, None))
            show(len(chosen))
        if not fence:
            for at in range(k - 1):
                chosen[at] = dominators.best(chosen[:at] + chosen[at + 1 :], candidates, None)
                show(k + at + 1)
    return np.array(chosen, np.int32)


def _affordable_runs(setup: Setup, job: _Savings, steps: int) -> int:
    pilot_runs = _PILOT_RUNS_AT_RANDOM if job.scene.at_random else _PILOT_RUNS
    _, reached = job(NOBODY, np.uint64(0), 0, pilot_runs)
    mean_degree = len(setup.net.arcs.heads) / setup.net.n_nodes
    cost = _RUN_COST + reached / pilot_runs * (_NODE_COST + mean_degree)
    return int(np.clip(_BUDGET / (steps * cost), _FEWEST_RUNS, _MOST_RUNS))


def _fence(setup: Setup, candidates: Ints) -> Ints:
    """The blocks that cut the seeds off altogether, if any do. No single step need lead there."""
    net = setup.net
    is_starter = flags_at(setup.starters.node, net.n_nodes)
    is_next = flags_at(net.arcs.heads[net.arcs.of_tails(is_starter)], net.n_nodes) & ~is_starter
    fence: Ints = candidates[is_next[candidates]]
    return fence if len(fence) == np.count_nonzero(is_next) else NOBODY
