"""Offspring by generation, and the reproduction number from degrees."""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.data.timeline import Events, Timeline
from groundswell.measure.forests import Forest
from groundswell.measure.histories import histories
from groundswell.results.estimates import Z
from groundswell.runtime.arrays import Floats, Ints, sum_by, sums_from_the_end

_REFINEMENTS = 15  # of the delays and the rates in turn, by when both have settled
_MOST_DELAYS = 500  # points of the delays' distribution
# The offspring in the last quarter of the longest follow-up, of which an even flow gives 0.25
_STILL_COMING = 0.1
_SLOWEST_DECAY = 0.75  # from one such quarter to the next, for the reckoning of what is unseen


def share_of_followers(timeline: Timeline) -> float:
    """The mean share of an adopter's followers who adopted later."""
    events = timeline.events
    # Against the arcs and with time turned around, exposures are the followers who adopt later.
    order = np.lexsort((-events.time, events.items()))
    backwards = Events(events.node[order], -events.time[order], events.offsets)
    followers = timeline.net.arcs.degrees[backwards.node]
    if not followers.any() or timeline.net.is_dated:  # then nobody has one number of followers
        return math.nan
    past = histories(timeline.net.arcs_in, backwards)
    later = past.levels[past.adopters]
    return float(np.mean(later[followers > 0] / followers[followers > 0]))


def onward_degree(net: Network) -> float:
    """The mean number of followers of someone who is found along an arc."""
    k_in = net.in_degrees.astype(float)
    return float(k_in @ net.arcs.degrees / k_in.sum()) if net.n_edges else math.nan


class _Completeness(NamedTuple):
    by_case: Floats  # the share of its offspring that had time to appear before the end
    unseen: float  # offspring beyond the longest follow-up, as a part of the rest; may be infinite


def _completeness(
    delays: Floats, followed: Floats, generation: Ints, offspring: Floats
) -> _Completeness:
    """From the law of the delays, which is fitted together with each generation's rate.

    Long delays show only under cases that were followed for long, so each delay is weighed against
    the cases that could have shown it.
    """
    grid = np.unique(np.quantile(delays, np.linspace(0, 1, _MOST_DELAYS), method="lower"))
    seen = np.bincount(np.searchsorted(grid, delays), minlength=len(grid))
    reach = np.searchsorted(grid, followed, "right")
    rates = np.ones(len(offspring))
    for _ in range(_REFINEMENTS):
        could_show = sums_from_the_end(sum_by(reach, rates[generation], len(grid) + 1))[1:]
        density = np.divide(seen, could_show, out=np.zeros(len(grid)), where=could_show > 0)
        shares = np.append(0, np.cumsum(density))
        shares /= max(shares[-1], 1e-300)
        rates = offspring / sum_by(generation, shares[reach]).clip(1e-300)
    quarters = np.searchsorted(grid, followed.max() * np.array([0.5, 0.75, 1]), "right")
    return _Completeness(shares[reach], _unseen(*np.diff(shares[quarters])))


def _unseen(third_quarter: float, last_quarter: float) -> float:
    if last_quarter > _STILL_COMING:
        return math.inf
    decay = min(last_quarter / max(third_quarter, 1e-300), _SLOWEST_DECAY)
    return last_quarter * decay / (1 - decay)


def by_generation(timeline: Timeline, forest: Forest) -> pl.DataFrame:
    """If the log is too short to show the delays die away, there is only `low`."""
    times = timeline.events.time
    # A root that is only implied is known through its offspring alone, so it is no fair case.
    links = forest.links[: len(times)]
    generation = forest.depth[: len(times)]
    children = np.flatnonzero((links >= 0) & (links < len(times)))
    own_offspring = np.bincount(links[children], minlength=len(times))
    cases = np.bincount(generation)
    offspring = sum_by(generation, own_offspring)

    followed = timeline.end - times + timeline.slack
    delays = times[children] - times[links[children]]
    delays = delays[delays >= 0]  # a link against the clock is a fact, but no delay
    if len(delays):
        completeness, unseen = _completeness(delays, followed, generation, offspring)
    else:
        completeness = (followed > timeline.slack).astype(float)
        unseen = math.inf
    complete_cases = sum_by(generation, completeness)
    with np.errstate(invalid="ignore", divide="ignore"):
        r = np.where(complete_cases > 0, offspring / complete_cases, np.nan)
        scatter = sum_by(generation, (own_offspring - r[generation] * completeness) ** 2)
        margin = Z * np.sqrt(np.maximum(scatter, offspring + 1)) / complete_cases
    columns = {
        "generation": np.arange(len(cases)),
        "cases": cases,
        "complete_cases": complete_cases,
        "offspring": offspring.astype(np.int64),
        "r": r,
        "low": (r - margin).clip(0),
        "high": (r + margin) * (1 + unseen),
    }
    frame = pl.DataFrame(columns, nan_to_null=True).filter(cases > 0)
    return frame if unseen < math.inf else without_estimates(frame, "r", "high")


def without_estimates(generations: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return generations.with_columns(pl.lit(None, pl.Float64).alias(name) for name in columns)
