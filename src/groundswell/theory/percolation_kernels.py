"""How far an infection gets from random seeds, with no regard to when."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Floats, Ints
from groundswell.runtime.draw_kernels import below, draw, first_above, uniform
from groundswell.runtime.kernel import kernel
from groundswell.runtime.prefetch_kernels import prefetch_heads
from groundswell.runtime.signal_kernels import check_signals_at


class Periods(NamedTuple):
    """By length of the infectious period."""

    chances: Floats  # of infecting a neighbour
    running: Floats  # the probability of that length or a shorter one


@kernel
def reach(offsets: Ints, heads: Ints, periods: Periods, key: Bits, runs: Ints, most: int) -> Ints:
    """For each of `runs`, the cases up to generation 1, up to generation 2, and in all.

    After generation 2, a run stops once it has `most` cases. It is the same run whatever `most` is.
    """
    n = len(offsets) - 1
    totals = np.zeros((len(runs), 3), np.int64)
    is_case = np.zeros(n, np.bool_)
    cases = np.empty(n, np.int32)
    for row, run in enumerate(runs):
        own_key = draw(key, run)
        cases[0] = below(own_key, 0, n)
        is_case[cases[0]] = True
        size = 1
        done = 0
        while done < size and (size < most or done < totals[row, 0] or done == 0):
            check_signals_at(done)
            prefetch_heads(offsets, heads, cases[:size], done, is_case)
            node = cases[done]
            drawn = uniform(own_key, 1 + node)
            period = first_above(periods.running, 0, len(periods.running) - 1, drawn)
            for arc in range(offsets[node], offsets[node + 1]):
                head = heads[arc]
                if not is_case[head] and uniform(own_key, 1 + n + arc) < periods.chances[period]:
                    is_case[head] = True
                    cases[size] = head
                    size += 1
            if done == 0:
                totals[row, 0] = size
            if done < totals[row, 0]:
                totals[row, 1] = size
            done += 1
        totals[row, 2] = size
        for at in range(size):
            is_case[cases[at]] = False
    return totals
