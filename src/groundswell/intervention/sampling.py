"""How many reverse-reachable sets a choice needs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from groundswell.data.network import prepared
from groundswell.intervention.coverage import Coverage, covered_in
from groundswell.intervention.reach_kernels import GROUP
from groundswell.intervention.reach_sets import Sample, Sampler, sources_of
from groundswell.intervention.trials import Trial
from groundswell.models.cascades import Cascade
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.memory import free_memory, require_memory
from groundswell.runtime.runner import Workers
from groundswell.simulation.state import NOBODY

GROWTH = 1.4  # from one size of a sample to the next
MOST_SIZES = 60  # that growth passes through before any memory ends
_PILOT_SETS = 4 * GROUP
_FEWEST_SETS = 2048
_FEWEST_ENTRIES = 100_000  # fewer take no less time
_FEWEST_ENTRIES_FOR_GAINS = 2_000_000
_BYTES_PER_ENTRY = 16  # members, their lanes and the index, with room for the check beside them
_SETS_AN_ENTRY = 4  # that take as much memory
_BYTES_PER_PLACE = 5  # in the room for one group
# Among near ties the samples would grow without end, to settle a choice that hardly matters.
_BYTES_PER_NODE = 10_000
_BYTES_FOR_ANY_NETWORK = 400_000_000


@dataclass(frozen=True, eq=False)
class FreshGains:
    """Call it for each chosen node's gain, on sets that played no part in the choice."""

    sampler: Sampler
    committed: Ints
    chosen: Ints
    n_sets: float
    total_value: float
    rng: int

    def __call__(self, workers: Workers) -> Floats:
        sample = Sample(self.sampler, self.committed, self.rng, "gains")
        sample.grow_to(self.n_sets, workers)
        return covered_in(sample, self.chosen) / sample.n_sets * self.total_value


class Sampling:
    """Samples for one question. A set starts at a node that is drawn by its worth."""

    def __init__(
        self, trial: Trial, model: Cascade, max_memory: float | None, rng: int, workers: Workers
    ) -> None:
        net = trial.setup.net
        require_memory(_BYTES_PER_PLACE * GROUP * net.n_nodes, "Sampling on this network")
        sources = prepared(net, ("sources", model), lambda: sources_of(net, model))
        sources = sources._replace(rounds=trial.setup.rounds)
        self.total_value = float(net.n_nodes)
        if trial.worth is not None:
            running = np.append(0, np.cumsum(trial.worth))
            self.total_value = float(running[-1])
            sources = sources._replace(worth=running / self.total_value)
        self._sampler = Sampler(sources)
        self._most_entries = (max_memory or _usual_memory(net.n_nodes)) / _BYTES_PER_ENTRY
        self._committed = trial.setup.starters.node
        self._rng = rng
        self.workers = workers
        self.pilot = self.sample("pilot")
        is_roomy = _PILOT_SETS * net.n_nodes < self._most_entries
        self.pilot.grow_to(_PILOT_SETS if is_roomy else GROUP, workers)

    def sample(self, purpose: str, fixed: Ints = NOBODY) -> Sample:
        return Sample(self._sampler, np.append(self._committed, fixed), self._rng, purpose)

    def _sets_holding(self, entries: float) -> float:
        """By the pilot, and within the memory."""
        per_set = 1 + self.pilot.n_entries / self.pilot.n_sets
        return max(min(entries, self._most_entries / 2) / per_set, GROUP)

    @property
    def first_size(self) -> float:
        fewest = min(_FEWEST_SETS, self._sets_holding(np.inf))
        return max(fewest, self._sets_holding(_FEWEST_ENTRIES))

    def growing(self, sample: Sample) -> Iterator[int]:
        """Grow it step by step. The sizes are fixed beforehand, so a bound can hold at them all."""
        size = self.first_size
        while True:
            sample.grow_to(size, self.workers)
            yield sample.n_sets
            size = max(size * GROWTH, size + GROUP)

    def is_full(self, sample: Sample) -> bool:
        """Whether another step would take too much memory."""
        return GROWTH * (sample.n_stored + sample.n_sets / _SETS_AN_ENTRY) > self._most_entries

    def fresh_gains(self, chosen: Ints, n_sets: int) -> FreshGains:
        wanted = max(n_sets, self._sets_holding(_FEWEST_ENTRIES_FOR_GAINS))
        n_sets = int(min(wanted, self._sets_holding(np.inf)))
        return FreshGains(
            self._sampler, self._committed, chosen, n_sets, self.total_value, self._rng
        )


def regret(coverage: Coverage, one: Ints, other: Ints) -> int:
    """How much better each half's own choice does there than the other half's, in sets."""
    on_one = coverage.covered(one, 0) - coverage.covered(other, 0)
    on_other = coverage.covered(other, 1) - coverage.covered(one, 1)
    return on_one + on_other


def _usual_memory(n_nodes: int) -> float:
    """The number of sets that a choice needs grows with the number of nodes."""
    return min(max(_BYTES_FOR_ANY_NETWORK, _BYTES_PER_NODE * n_nodes), free_memory() / 2)
