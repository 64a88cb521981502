"""The reproduction number, from degrees and from generations."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.timeline import Events, Timeline, timeline_of
from groundswell.measure.forests import grow_forest, require_links
from groundswell.measure.histories import histories
from groundswell.results.base import Result
from groundswell.results.estimates import Z
from groundswell.results.figures import reproduction as figures
from groundswell.results.provenance import provenance
from groundswell.results.words import reproduction as words
from groundswell.runtime.arrays import Floats, Ints, sum_by, sums_from_the_end

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_REFINEMENTS = 15  # of the delays and the rates in turn, by when both have settled
_MOST_DELAYS = 500  # points of the delays' distribution


def reproduction_number(net: Network | None, log: EventLog) -> Reproduction:
    """Estimate how many others each adopter brings in.

    Adopters are linked to their parents if the log has those, and otherwise to the neighbour who
    adopted last before them.

    Parameters
    ----------
    net : Network or None
        Who hears from whom. A log with parents needs none.
    log : EventLog
        Who did it when.

    Returns
    -------
    Reproduction
        Its frame has `generation`, `cases`, `complete_cases`, `offspring`, `r`, `low` and `high`.

    References
    ----------
    Cha, Mislove, Adams and Gummadi (2008). Characterizing social cascades in Flickr.

    Examples
    --------
    >>> run = gs.simulate(gs.tree_network(3, 3), gs.IndependentCascade(p=1), seeds=[0])
    >>> gs.reproduction_number(None, run.events).frame["r"].to_list()
    [3.0, 2.0, 2.0, None]
    """
    timeline = timeline_of(net, log).require_adopters()
    require_links(timeline, by_parents=log.has_parents)
    return Reproduction(timeline.without_repeats())


def _share_of_followers(timeline: Timeline) -> float:
    """The mean share of an adopter's followers who adopted later."""
    events = timeline.events
    # Against the arcs and with time turned around, exposures are the followers who adopt later.
    order = np.lexsort((-events.time, events.items()))
    backwards = Events(events.node[order], -events.time[order], events.offsets)
    followers = timeline.net.arcs.degrees[backwards.node]
    if not followers.any():
        return math.nan
    past = histories(timeline.net.arcs_in, backwards)
    later = past.levels[past.adopters]
    return float(np.mean(later[followers > 0] / followers[followers > 0]))


def _onward_degree(net: Network) -> float:
    """The mean number of followers of someone who is found along an arc."""
    k_in = net.in_degrees.astype(float)
    return float(k_in @ net.arcs.degrees / k_in.sum()) if net.n_edges else math.nan


def _completeness(delays: Floats, followed: Floats, generation: Ints, offspring: Floats) -> Floats:
    """For each case, the share of its offspring that had time to appear before the end.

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
        complete: Floats = shares[reach] / max(shares[-1], 1e-300)
        rates = offspring / sum_by(generation, complete).clip(1e-300)
    return complete


def _by_generation(timeline: Timeline) -> pl.DataFrame:
    forest = grow_forest(timeline, None if timeline.log.has_parents else math.inf)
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
        completeness = _completeness(delays, followed, generation, offspring)
    else:
        completeness = (followed > timeline.slack).astype(float)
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
        "high": r + margin,
    }
    return pl.DataFrame(columns, nan_to_null=True).filter(cases > 0)


class Reproduction(Result):
    """The result of `reproduction_number`.

    Attributes
    ----------
    frame : polars.DataFrame
        By `generation`: the `cases` and their `offspring`, and the offspring per case, `r`, with
        its 95% interval. `complete_cases` counts each case by how much of its offspring could
        appear before the log ends.
    q : float
        With a network, the mean share of an adopter's followers who adopted later.
    r0, r0_corrected : float
        q⟨d²⟩/⟨d⟩, and the same without the edge that a case came by.
    match : Match or None
        How well the log's ids fit the network.
    """

    headline = ("q", "r0", "r0_corrected", "match")

    def __init__(self, timeline: Timeline) -> None:
        self.match = timeline.match
        self.provenance = provenance("reproduction_number")
        self.frame = _by_generation(timeline)
        self.q = _share_of_followers(timeline)
        self.r0 = self.q * _onward_degree(timeline.net)
        self.r0_corrected = self.r0 if timeline.net.directed else self.r0 - self.q

    def summary(self) -> str:
        return words.summary(self.frame, self.q, self.r0_corrected)

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.by_generation(ax, self.frame)
