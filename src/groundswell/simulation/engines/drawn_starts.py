"""Runs whose start is a matter of chance: a random seed, or who in a log is still infectious."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from groundswell.models.compartments import Compartmental
from groundswell.runtime.arrays import Ints
from groundswell.runtime.streams import generator_for, key_for
from groundswell.simulation.engines.base import PYTHON_CALL, Effort, Engine
from groundswell.simulation.engines.courses import courses_of
from groundswell.simulation.engines.start_kernels import seeds_of_run
from groundswell.simulation.engines.wait_kernels import go_on_alone
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import State
from groundswell.simulation.trace import Trace


def with_start_drawn(setup: Setup, key: np.uint64, run: int) -> Setup:
    if setup.start.is_outdated:
        setup = replace(setup, start=_brought_up_to_date(setup, key_for(int(key), "past", run)))
    if setup.n_random_seeds:
        places = (setup.node_places, setup.n_places)
        seeds = seeds_of_run(*places, key, run, setup.start.by_node, setup.n_random_seeds)
        setup = replace(setup, n_random_seeds=0).seeded(seeds)
    if setup.has_random_seed:
        random = generator_for(int(key), "start", run)
        setup = replace(setup, has_random_seed=False).seeded(_random_seed(setup, random))
    return setup


def _random_seed(setup: Setup, random: np.random.Generator) -> Ints:
    """A run that would start at a removed node does not start at all."""
    place = random.integers(setup.n_places, size=1)
    return place if setup.net.cut is None else np.flatnonzero(setup.node_places == place)


def _brought_up_to_date(setup: Setup, key: np.uint64) -> State:
    """Each node has gone on by itself since it was last seen, by the model's own transitions."""
    model = setup.model
    assert isinstance(model, Compartmental)
    start = setup.start
    states = start.records.state.copy()
    since = start.records.since.copy()
    go_on_alone(courses_of(model), key, states, since, float(start.time))
    records = start.records._replace(state=states, since=since)
    return replace(start, records=records, is_outdated=False)


class DrawnStartEngine(Engine):
    effort = Effort(per_arc=5, per_node=0.2, per_run=PYTHON_CALL)

    def __init__(self, setup: Setup, engine_for: Callable[[Setup], Engine]) -> None:
        super().__init__(setup)
        self._engine_for = engine_for

    def trace(self, key: np.uint64, run: int) -> Trace:
        return self.played(key, run)[1]

    def played(self, key: np.uint64, run: int) -> tuple[Setup, Trace]:
        return self._engine_for(with_start_drawn(self.setup, key, run)).played(key, run)
