"""The engine of models such as SIR and SEIR, where every infection begins in the same state.

Whom a case reaches then does not depend on who passed it on, so the changes need not be made in
order. Each kernel here gives the runs of `PassageEngine`, only sooner.
"""

import math
from contextlib import AbstractContextManager
from functools import lru_cache, partial

import numpy as np

from groundswell.data.network import prepared
from groundswell.models.compartments import Compartmental
from groundswell.runtime.arrays import order_of_times
from groundswell.runtime.queue_kernels import SPARE, Queue
from groundswell.runtime.scratch import Scratch
from groundswell.simulation.engines.base import Tally
from groundswell.simulation.engines.dated_reach_kernels import Offers, run_dated_reaches
from groundswell.simulation.engines.passage import PassageEngine, infects_once
from groundswell.simulation.engines.reach_kernels import run_reaches
from groundswell.simulation.engines.wave_kernels import (
    LOGGED,
    Waves,
    new_waves,
    put_in_order,
    run_waves,
)
from groundswell.simulation.trace import Trace


@lru_cache(maxsize=32)
def _first_states(model: Compartmental) -> list[int]:
    """Those that an infection can begin with."""
    return np.flatnonzero(model.contact_rates.any(axis=(0, 1))).tolist()


def has_one_course(model: Compartmental) -> bool:
    return len(_first_states(model)) == 1 and infects_once(model)


class OneCourseEngine(PassageEngine):
    def trace(self, key: np.uint64, run: int) -> Trace:
        if self._variation is not None:
            return super().trace(key, run)
        with self._lent_waves() as work:
            given = (self._contacts, self._courses, self._start, work)
            if not run_waves(*given, key, run, Tally.for_a_trace()):
                return super().trace(key, run)
            order = order_of_times(work.log.time[: work.cursor[LOGGED]])
            trace = Trace.with_room(len(order))
            put_in_order(work.log, order, self._courses.in_rounds, trace)
        return trace

    def tally(self, key: np.uint64, first: int, count: int) -> Tally:
        setup = self.setup
        variation = self._variation
        if variation is not None and not (variation.has_only_dates and setup.times is None):
            return super().tally(key, first, count)
        tally = Tally.empty(setup, count)
        rules = (self._contacts, self._courses)
        done = count
        with self._lent_waves() as work:
            if variation is not None:
                given = (*rules, variation.ties, self._start, work.stays, self._offers())
                run_dated_reaches(*given, key, first, tally)
            elif setup.times is None and setup.until == math.inf:
                run_reaches(*rules, self._start, work.stays, work.batch, key, first, tally)
            else:
                done = run_waves(*rules, self._start, work, key, first, tally)
        if done < count:
            self._add_passages(key, first + done, tally.from_run(done))
        return tally

    def _lent_waves(self) -> AbstractContextManager[Waves]:
        shape = (len(self._model.states), *_first_states(self._model))
        scratch: Scratch[Waves] = prepared(self.setup.net, ("waves", *shape), Scratch)
        return scratch.lend(partial(new_waves, self._contacts.offsets, *shape))

    def _offers(self) -> Offers:
        n = self.setup.net.n_nodes
        room = self._most_found * np.count_nonzero(self._courses.fastest) + SPARE
        return Offers(
            np.full(n, np.inf), Queue(np.empty(room), np.empty(room, np.int32)), np.empty(n)
        )
