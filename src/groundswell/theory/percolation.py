"""Outbreaks from random seeds on the very network, against which the formulas are checked."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.data.network import Network
from groundswell.models.mixing import outbreak_from
from groundswell.results.estimates import stderr_of
from groundswell.runtime.arrays import Ints
from groundswell.runtime.streams import key_for
from groundswell.theory.percolation_kernels import Periods, reach

_ARCS = 20_000_000  # that each of the two passes may visit: some tenths of a second
_MOST_RUNS = 10_000
_FEWEST_RUNS = 400  # which give a probability to within 0.05
_FEWEST_FINISHED = 3  # enough for a large network, whose outbreaks are much alike


class Sampled(NamedTuple):
    r0: float
    r0_stderr: float
    attack_rate: float
    attack_stderr: float
    probability: float
    runs: int


def _ratio(second: Ints, first: Ints) -> tuple[float, float]:
    """Of the sizes of two generations over all runs, with its standard error."""
    if not first.any():
        return 0.0, math.inf
    ratio = float(second.sum() / first.sum())
    least = 1 / first.sum()  # where there is no second generation, one case would make this much
    return ratio, max(stderr_of(second - ratio * first) / first.mean(), least)


def sample_outbreaks(net: Network, periods: Periods) -> Sampled:
    """Many runs go as far as it takes to tell an outbreak, and some of those to their end."""
    n = net.n_nodes
    arcs = max(len(net.arcs.heads), 1)
    cutoff = 1 + outbreak_from(n - 1)
    runs = int(np.clip(_ARCS / (arcs * cutoff / n), _FEWEST_RUNS, _MOST_RUNS))
    key = key_for(0, "outbreaks")
    totals = reach(net.arcs.offsets, net.arcs.heads, periods, key, np.arange(runs), cutoff)
    r0, r0_stderr = _ratio(totals[:, 1] - totals[:, 0], totals[:, 0] - 1)
    outbreaks = np.flatnonzero(totals[:, -1] >= cutoff)
    if not len(outbreaks):
        return Sampled(r0, r0_stderr, 0.0, 0.0, 0.0, runs)
    finished = outbreaks[: max(_ARCS // arcs, _FEWEST_FINISHED)].copy()
    shares = reach(net.arcs.offsets, net.arcs.heads, periods, key, finished, n)[:, -1] / n
    stderr = stderr_of(shares) if len(shares) > 1 else 0.0
    return Sampled(r0, r0_stderr, float(shares.mean()), stderr, len(outbreaks) / runs, runs)
