"""How much more the counts scatter than Poisson counts do.

Each measure is of bends: how far R lies from the middle between its values before and after. A
steady trend adds nothing to a bend.
"""

import math
from typing import NamedTuple

import numpy as np

from groundswell.results.estimates import Z, student
from groundswell.runtime.arrays import Flags, Floats, Ints

_BEND = np.array([-0.5, 1, -0.5])
_ENOUGH_CASES = 5  # in a window, for it to say something about the scatter
_FEWEST_WINDOWS = 5  # of bends; in fewer, the lower quartile is mostly chance
_CALM = 0.25  # the share of the windows in which R is taken to have no sudden change
_CALM_SQUARE = 0.1015  # that quantile of the square of a standard normal variable
_RECENT_STEPS = 42  # scatter changes with the level of the counts, so older steps are left out
_FEWEST_BENDS = 3
_BENDS_A_FREEDOM = 2  # neighbouring bends share their counts


class Cases(NamedTuple):
    """By step, or by window."""

    counts: Floats
    infectors: Floats  # the earlier cases, weighted by the serial interval
    is_usable: Flags

    def triples(self, lag: int) -> Ints:
        middles = np.arange(lag, len(self.counts) - lag)
        triples: Ints = middles[:, None] + np.array([-lag, 0, lag])
        return triples[self.is_usable[triples].all(axis=1)]

    def summed(self, length: int) -> "Cases":
        ones = np.ones(length)
        counts, infectors, usable = (np.convolve(part, ones, "valid") for part in self)
        return Cases(counts, infectors, usable == length)


def dispersion_of(steps: Cases, windows: Cases, window: int) -> float:
    """The larger of the scatter in the latest steps and that over longer times, or NaN."""
    usable = np.flatnonzero(steps.is_usable)
    if not len(usable):
        return math.nan
    recent = slice(max(usable[-1] + 1 - max(_RECENT_STEPS, window), 0), usable[-1] + 1)
    steps = Cases(steps.counts[recent], steps.infectors[recent], steps.is_usable[recent])
    quick = _between_blocks(steps, 1, window)
    slow = _between_windows(windows, window)
    if math.isnan(slow):
        # Superspreading raises several steps in a row, so its scatter grows with a block's length.
        # What it gains from a step to half a window, it is taken to gain again. More
        # than if a window's steps all moved together must be a change of R.
        half = _between_blocks(steps, max(window // 2, 1), window)
        least = max(quick, 1)
        slow = min(half * max(half / least, 1), window * least)
    return float(np.maximum(np.fmax(quick, slow), 1))


def _between_windows(windows: Cases, window: int) -> float:
    """From the lower quartile of the bends, which sudden changes hardly move."""
    is_usable = windows.is_usable & (windows.counts >= _ENOUGH_CASES)
    triples = windows._replace(is_usable=is_usable).triples(window)
    if len(triples) < _FEWEST_WINDOWS * window:
        return math.nan
    ratios = windows.counts[triples] / windows.infectors[triples]
    variances = (ratios / windows.infectors[triples]) @ _BEND**2
    return float(np.quantile((ratios @ _BEND) ** 2 / variances, _CALM)) / _CALM_SQUARE


def _between_blocks(steps: Cases, length: int, window: int) -> float:
    """A weekly rhythm bends neighbours, and a change of R bends blocks that are a window apart.

    Neither is noise in a window's sum, so the smaller of the two measures is taken.
    """
    blocks = steps.summed(length)
    return float(np.fmin(_mean_bend(blocks, length), _mean_bend(blocks, window)))


def _mean_bend(blocks: Cases, lag: int) -> float:
    """It is raised where bends are few, as Student's t widens an interval."""
    triples = blocks.triples(lag)
    triples = triples[blocks.counts[triples].any(axis=1)]
    if len(triples) < _FEWEST_BENDS:
        return math.nan
    counts = blocks.counts[triples]
    infectors = blocks.infectors[triples]
    weights = infectors.sum(axis=1)
    variances = counts.sum(axis=1) / weights * (1 / infectors @ _BEND**2)
    squares = (counts / infectors @ _BEND) ** 2 / variances
    freedom = math.ceil(weights.sum() ** 2 / (weights @ weights) / _BENDS_A_FREEDOM)
    widening = student(0, 1, freedom).high / Z
    return float(np.average(squares, weights=weights)) * widening**2
