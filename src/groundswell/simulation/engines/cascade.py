"""The engine of independent cascade and linear threshold."""

import contextlib
import math
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

import numpy as np

from groundswell.data.network import Network, prepared
from groundswell.errors import InputError
from groundswell.models.cascades import Cascade, IndependentCascade, chances_of, rule_of
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.lane_kernels import CERTAIN, LANES
from groundswell.runtime.scratch import Scratch
from groundswell.simulation.engines.base import Effort, Engine, Tally
from groundswell.simulation.engines.cascade_kernels import (
    LiveArcs,
    Start,
    Work,
    new_work,
    run_cascades,
    share_out,
)
from groundswell.simulation.engines.word_kernels import WORD, WordWork, new_words, run_words
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import NOBODY, moved
from groundswell.simulation.trace import Trace

_SKIPS_BELOW = 0.02  # under this chance, jumping to the next live arc beats flipping every coin
_LONGEST_GAP = 1e17  # arcs, which still fit in a 64-bit integer
_WORDS_FROM = 0.12  # the share of the nodes that a run must reach, for 64 at once to pay
_PILOT_RUNS = (1, 15)  # one large run settles it, and otherwise some more are tried
_PILOT_KEY = np.uint64(0)
_NO_FLOORS = np.empty(0, np.uint32)


def _live_arcs(net: Network, model: Cascade) -> LiveArcs:
    """A network that was cut from another has that one's arcs, so that each keeps its draw."""
    whole = net if net.cut is None else net.cut.whole
    if not isinstance(rule_of(model), str):  # then a removal changes nobody's chance
        net = whole

    def prepare() -> LiveArcs:
        chances = chances_of(net, model)
        if net is not whole and net.cut is not None:
            on_whole = np.zeros(len(whole.arcs.heads))
            on_whole[net.cut.arc_places] = chances
            chances = on_whole
        return _with_chances(whole, model, chances)

    return prepared(net, model, prepare)


def _padded(values: Floats | Ints, scale: int = 1) -> Ints:
    padded = np.zeros(len(values) + LANES, np.uint32)
    np.multiply(values, scale, out=padded[: len(values)], casting="unsafe")
    return padded


def _with_chances(net: Network, model: Cascade, chances: Floats) -> LiveArcs:
    offsets, heads = net.arcs.unsigned
    if isinstance(model, IndependentCascade):
        mean_gap = 0.0
        if not isinstance(model.p, str) and 0 < model.p < _SKIPS_BELOW:
            mean_gap = min(-1 / math.log1p(-float(model.p)), _LONGEST_GAP)
        is_even = not isinstance(model.p, str) and len(heads) >= LANES
        return LiveArcs(offsets, heads, _padded(chances, CERTAIN), _NO_FLOORS, mean_gap, is_even)
    floors = np.zeros(len(heads) + LANES, np.uint32)
    widths = np.zeros(len(heads) + LANES, np.uint32)
    share_out(heads, chances, net.n_nodes, floors, widths)
    return LiveArcs(offsets, _padded(heads), widths, floors, 0.0, is_even=False)


class CascadeEngine(Engine):
    """`arcs` and `start` go by the nodes' places before any were removed."""

    effort = Effort()

    def __init__(self, setup: Setup, model: Cascade) -> None:
        super().__init__(setup)
        self._model = model
        self.arcs = _live_arcs(setup.net, model)
        self._words: Scratch[WordWork] = Scratch()  # too large to keep with the network
        starters = setup.starters
        has_tried = starters.since < setup.start.time
        self._spent = starters.node[has_tried]
        closed = self.places_of(self._spent)
        if setup.net.cut is not None:
            closed = np.append(closed, np.flatnonzero(~setup.net.cut.kept)).astype(np.int32)
        self.start = Start(self.places_of(starters.node[~has_tried]), closed, setup.rounds)

    def places_of(self, nodes: Ints) -> Ints:
        return nodes if self.setup.net.cut is None else self.setup.node_places[nodes]

    def _nodes_at(self, places: Ints) -> Ints:
        if self.setup.net.cut is not None:
            places = np.searchsorted(self.setup.node_places, places)
        return places.astype(np.int32)

    def trace(self, key: np.uint64, run: int) -> Trace:
        sizes = np.empty(1, np.int64)
        seeds = len(self.start.seeds)
        with self._lent_work() as work:
            n_rounds = run_cascades(self.arcs, self.start, work, key, run, sizes, NOBODY)
            by_round = np.diff(work.round_ends[:n_rounds], prepend=seeds)
            nodes = self._nodes_at(work.queue[seeds : sizes[0]])
            parents = np.searchsorted(self.arcs.offsets, work.via[seeds : sizes[0]], "right") - 1
        rounds = np.repeat(np.arange(1, n_rounds + 1), by_round)
        return Trace.of_adoptions(nodes, rounds, self._nodes_at(parents))

    def _lent_work(self) -> AbstractContextManager[Work]:
        net = self.setup.net
        scratch: Scratch[Work] = prepared(net if net.cut is None else net.cut.whole, Work, Scratch)
        return scratch.lend(partial(new_work, self.arcs))

    def _run(self, key: np.uint64, first: int, sizes: Ints, hits: Ints) -> None:
        with self._lent_work() as work:
            run_cascades(self.arcs, self.start, work, key, first, sizes, hits)

    def plan_for_many(self) -> None:
        """Choose words if a fixed pilot finds large cascades. Words know nothing of rounds."""
        setup = self.setup
        if len(self.arcs.floors) or setup.until < math.inf or setup.times is not None:
            return
        pilot = self
        if setup.net.cut is not None:  # only the same kernel gives the same draws
            whole = setup.net.cut.whole
            start = moved(setup.start, whole.labels, setup.node_places)
            with contextlib.suppress(InputError):  # a removed edge may have had no valid weight
                pilot = CascadeEngine(replace(setup, net=whole, start=start), self._model)
        for runs in _PILOT_RUNS:
            sizes = np.empty(runs, np.int64)
            pilot._run(_PILOT_KEY, runs, sizes, NOBODY)
            if sizes.mean() >= _WORDS_FROM * setup.n_places:
                self.step = WORD
                return

    def tally(self, key: np.uint64, first: int, count: int) -> Tally:
        setup = self.setup
        if setup.times is not None:
            return super().tally(key, first, count)
        tally = Tally.empty(setup, count)
        hits = tally.hits if setup.net.cut is None else np.zeros(setup.n_places, np.int32)
        if self.step == WORD:
            with self._words.lend(partial(new_words, self.arcs)) as words:
                run_words(self.arcs, self.start, words, key, first, tally.sizes, hits)
        else:
            self._run(key, first, tally.sizes, hits)
        if setup.net.cut is not None:
            tally.hits[:] = hits[setup.node_places]
        if len(self._spent):
            tally.sizes[:] += len(self._spent)
            tally.hits[self._spent] = count
        return tally
