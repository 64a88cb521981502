"""Simulated outbreaks like the user's, whose sources are known."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.data.network import Network
from groundswell.inference.origins.clues import Cases, Look, Outbreak, Scatter
from groundswell.inference.origins.outbreak_kernels import Law, Rows, spread
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.streams import generator_for

_NEARBY = 0.6  # of the sources are drawn among the real cases, and the rest anywhere
_ALL_SEEN = 0.6  # of the outbreaks, unless the user knows; the others lose up to `_MOST_UNSEEN`
_MOST_UNSEEN = 0.6
_CERTAIN = 0.4  # of the outbreaks have contacts that succeed sooner or later
_PUNCTUAL = 0.3  # of the others go almost in rounds
_NOISE_IN_ROUNDS = 0.05
_EXACT_TIMES = 0.4  # of the outbreaks; the others' are blurred by up to their own spread
_TRIES = 100  # at an outbreak that reaches the size
_HARDER = 1.02  # the factor on the chance after each that dies out


class Rehearsal(NamedTuple):
    cases: Cases
    source: int
    look: Look


class Lesson(NamedTuple):
    """The suspects of one rehearsal."""

    clues: Floats
    offsets: Floats  # the logarithm of each one's chance of being drawn as a source
    source: int  # its row, or -1 if it is no suspect
    scatter: Scatter


@dataclass(frozen=True, eq=False)
class Stage:
    net: Network
    real: Cases
    seen: float | None
    reachable: int  # the size of the network's part that holds the real cases
    rng: int

    @cached_property
    def _source_chances(self) -> Floats:
        chances = np.full(self.net.n_nodes, (1 - _NEARBY) / self.net.n_nodes)
        chances[self.real.nodes] += _NEARBY / len(self.real.nodes)
        return chances

    @cached_property
    def _least_chance(self) -> float:
        """That at which a case near the real ones has about one successor."""
        return 1 / max(float(self.net.arcs.degrees[self.real.nodes].mean()), 1)

    def rehearse(self, index: int) -> Rehearsal | None:
        random = generator_for(self.rng, "rehearsal", index)
        seen = self.seen
        if seen is None:
            seen = 1 - (random.random() > _ALL_SEEN) * random.uniform(0, _MOST_UNSEEN)
        count = len(self.real.nodes)
        found = self._outbreak(min(math.ceil(count / seen), self.reachable), random)
        if found is None:
            return None
        nodes, times = found
        kept = random.permutation(len(nodes))[:count]
        cases = Cases(nodes[kept], self._as_recorded(times[kept], random))
        return Rehearsal(cases, int(nodes[0]), Outbreak(self.net, cases).look)

    def _as_recorded(self, times: Floats, random: np.random.Generator) -> Floats:
        """The real times, dealt out in the order of these. So gaps and ties are as in the log."""
        blur = (random.random() > _EXACT_TIMES) * random.random() * times.std()
        timed = np.flatnonzero(~np.isnan(self.real.times))
        order = np.argsort(times[timed] + random.normal(0, blur, len(timed)))
        recorded = np.full(len(times), np.nan)
        recorded[timed[order]] = np.sort(self.real.times[timed])
        return recorded

    def _outbreak(self, size: int, random: np.random.Generator) -> tuple[Ints, Floats] | None:
        arcs = Rows(self.net.arcs.offsets, self.net.arcs.heads)
        law = Law(1.0, 1.0)
        if random.random() > _CERTAIN:
            noise = _NOISE_IN_ROUNDS if random.random() < _PUNCTUAL else random.uniform(0.3, 1)
            law = Law(self._least_chance ** random.random(), noise)
        for _ in range(_TRIES):
            is_nearby = random.random() < _NEARBY
            source = (
                random.choice(self.real.nodes)
                if is_nearby
                else random.integers(len(arcs.offsets) - 1)
            )
            key = random.integers(2**64, dtype=np.uint64)
            nodes, times = spread(arcs, int(source), size, law, key)
            if len(nodes) == size:
                return nodes, times
            law = Law(min(law.chance * _HARDER, 1.0), law.noise)
        return None

    def lesson(self, rehearsal: Rehearsal) -> Lesson:
        outbreak = Outbreak(self.net, rehearsal.cases)
        suspects = outbreak.suspects
        rows = np.flatnonzero(suspects == rehearsal.source)
        offsets = np.log(self._source_chances[suspects])
        source = int(rows[0]) if len(rows) else -1
        return Lesson(outbreak.clues(), offsets, source, outbreak.scatter)


def most_alike(rehearsals: list[Rehearsal], real: Look, count: int) -> list[Rehearsal]:
    """They are chosen by what one can see of them, so they are no guide to who the source is."""
    looks = np.array([each.look for each in rehearsals])
    gaps = (looks - np.array(real)) / (looks.std(axis=0) + 1e-9)
    nearest = np.argsort((gaps**2).sum(axis=1), kind="stable")[:count]
    return [rehearsals[index] for index in np.sort(nearest)]
