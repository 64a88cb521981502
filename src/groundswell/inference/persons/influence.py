"""Who has influence?"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network, check_network, require_lasting
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.hints import Rng
from groundswell.inference.explanation import Explanation, explain
from groundswell.inference.hazards.likelihood import FINE
from groundswell.inference.persons.contacts import (
    AlongNetwork,
    Contacts,
    FromParents,
    by_generations,
    by_times,
)
from groundswell.inference.persons.ranks import person_table
from groundswell.inference.persons.strengths import Appeal, Learning, Sample, appeal_of
from groundswell.measure.forests import require_links
from groundswell.results.base import Result
from groundswell.results.estimates import Estimate, Z
from groundswell.results.figures import influence as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import influence as words
from groundswell.runtime.arrays import sum_by
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import generator_for, settle_rng

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def influence(
    net: Network | None, log: EventLog, *, rng: Rng = None, threads: int | None = None
) -> Influence:
    """Learn from many items how strongly each person passes things on, and takes them up.

    People differ only as far as that predicts items held out of the fit. Without parents, peers
    must first matter at all, by the test of `explain`.

    Parameters
    ----------
    net : Network or None
        Who hears from whom. A log with parents needs none.
    log : EventLog
        Who shared which item when.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    threads : int, optional
        All cores by default.

    Returns
    -------
    Influence
        Its frame has `node`, `items`, `influence`, `low`, `high`, `rank`, `best_rank`,
        `worst_rank`, `stands_out`, `readiness`, `readiness_low`, `readiness_high` and `passes_on`.

    References
    ----------
    Aral and Walker (2012). Identifying influential and susceptible members of social networks.

    Examples
    --------
    >>> import polars as pl
    >>> rows = [(node, 1, item, "ann") for item in range(9) for node in "bcdefgh"]
    >>> log = pl.DataFrame(rows, ["node", "time", "item", "parent"], orient="row")
    >>> found = gs.influence(None, gs.EventLog.from_frame(log), rng=1)
    >>> found.frame.filter("stands_out")["node"].to_list()
    ['ann']
    """
    timeline = timeline_of(net, log).require_items("influence").require_adopters()
    require_lasting(timeline.net, "influence")
    require_links(timeline, by_parents=log.has_parents)
    rng = settle_rng(rng)
    origin = provenance("influence", rng)
    if log.has_parents:
        contacts = FromParents(timeline) if net is None else by_generations(timeline)
        return Influence(timeline, contacts, None, Workers(threads), origin)
    why = explain(check_network(net), log, rng=rng, threads=threads)
    return Influence(timeline, along_network(why), why, Workers(threads), origin)


def _upheld(why: Explanation) -> float:
    return why.share.value / max(why.share.value + why.placebo_share, 1e-300)


def along_network(why: Explanation) -> AlongNetwork:
    """With the course over time of the better of the two terms that add up over neighbours."""
    mechanisms = why.mechanisms
    additive = (mechanisms.fits["simple"], mechanisms.fits["fractional"])
    best = max(additive, key=lambda scored: scored.merit).fit
    kernel = replace(best.kernel, mechanism="simple", layers=())
    fit = mechanisms.likelihood.fit(kernel, mechanisms.peers.exposure(kernel), best, FINE)
    return by_times(mechanisms.likelihood, mechanisms.peers, fit)


class Influence(Result):
    """The result of `influence`.

    Attributes
    ----------
    frame : polars.DataFrame
        One row a `node`, the strongest first. `influence` multiplies the rate at which each
        follower takes an item from them, and `readiness` that at which they take one from anybody;
        1 is usual. Both have 95% intervals, and so has the `rank`. Someone `stands_out` if, over
        several items, their interval lies above 1.
        `passes_on` is the number of followers whom they set off, given that
        nobody else does. From parents alone followers are unknown, so `influence` is per item.
    gain : Estimate
        In log-likelihood on held-out items, over one rate for all.
    finding : {"influence differs", "readiness differs", "all alike", "no influence"}
        What the log shows. Only the first ranks anybody, and the last makes every chance 0.
    """

    headline = ("finding", "gain")

    def __init__(
        self,
        timeline: Timeline,
        contacts: Contacts,
        why: Explanation | None,
        workers: Workers,
        origin: Provenance,
    ) -> None:
        self.provenance = origin
        self._timeline = timeline
        self._contacts = contacts
        self._upheld = 1.0 if why is None else _upheld(why)
        self._is_too_coarse = why is not None and why.facts.is_too_coarse
        self._appeal = Appeal(1.0, 0.0)
        self._rng = origin["rng"] or 0
        n_nodes = timeline.net.n_nodes
        self.finding: words.Finding = "no influence"
        self.gain = Estimate(0.0, 0.0, 0.0)
        if not self._upheld or not contacts.rate:
            self._sample = Sample(contacts, np.ones(timeline.events.n_items, bool), n_nodes)
            self._strengths = self._sample.alike
            return
        learning = Learning(contacts, n_nodes, self._rng, workers)
        self._sample = learning.everything
        self._strengths = learning.strengths
        self._appeal = appeal_of(self._sample, self._strengths)
        value, stderr = learning.gain
        self.gain = Estimate(value, value - Z * stderr, value + Z * stderr)
        shapes = self._strengths.shapes
        self.finding = "readiness differs" if shapes.readiness < math.inf else "all alike"
        if shapes.influence < math.inf:
            self.finding = "influence differs"

    @cached_property
    def network(self) -> Network:
        """Weighted by each arc's chance for an average item, for `IndependentCascade("weight")`."""
        net = self._timeline.net
        rates = self._strengths.rates(self._contacts)
        arcs = self._contacts.chances(self._upheld * self._appeal.mean * rates)
        return Network(net.labels, arcs, directed=True, node_columns=net.node_columns)

    @cached_property
    def frame(self) -> pl.DataFrame:
        net = self._timeline.net
        arcs = self.network.arcs
        nodes = np.arange(net.n_nodes)
        ids = pl.DataFrame({"node": net.labels.name(nodes), **self._timeline.name_column(nodes)})
        table = person_table(self._sample, self._strengths, generator_for(self._rng, "ranks"))
        table = ids.hstack(table).with_columns(
            passes_on=sum_by(arcs.tails(), arcs.weights, net.n_nodes)
        )
        return table.sort("influence", "passes_on", descending=True, maintain_order=True)

    def summary(self) -> str:
        has_network = self._timeline.match is not None
        text = words.summary(self.finding, self.gain, self.frame, has_network)
        return " ".join([text, *words.cautions(self._appeal.variation, self._is_too_coarse)])

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.strongest(ax, self.frame)
