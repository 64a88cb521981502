"""A log as chances to pass things on: along a network by times or parents, or by parents alone."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs, pack
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline
from groundswell.errors import InputError
from groundswell.inference.hazards.likelihood import HazardFit, Likelihood
from groundswell.inference.hazards.peers import Peers
from groundswell.inference.hazards.source_kernels import Log
from groundswell.inference.persons.contact_kernels import (
    UNKNOWN,
    UNPROMPTED,
    Sweep,
    Touches,
    exposures,
    find_touches,
)
from groundswell.measure.forests import grow_forest
from groundswell.models.course_kernels import course_of
from groundswell.runtime.arrays import Flags, Floats, Ints, group_of_each, offsets_of, plain, sum_by
from groundswell.runtime.memory import require_memory

_WITHIN_A_ROUND = 0.01  # the mean of a course that is over by the next
_HARDLY_EVER = 1e-6  # the background, for a parent who is no neighbour
_MOSTLY = 0.5
_BYTES_A_TOUCH = 20
_USUAL_TOUCHES = 0.25  # of the exposures, at most


class Contacts(ABC):
    """Rates are by link, which leads from one of `tails` to one of `heads`."""

    tails: Ints
    heads: Ints
    node: Ints  # by activation, as is the next
    item: Ints
    touches: Touches
    rate: float  # one for all links, to start from

    @cached_property
    def ends_of_touches(self) -> tuple[Ints, Ints]:
        """The tail and the head of each one's link."""
        links = self.touches.arc
        return self.tails[links].astype(np.intp), self.heads[links].astype(np.intp)

    @abstractmethod
    def exposures(self, items: Flags, rates: Floats) -> tuple[Floats, Floats]:
        """Over some items: each link's exposure, and each activation's expected offspring."""

    @abstractmethod
    def chances(self, rates: Floats) -> Arcs:
        """The arcs, each weighing the chance that an adopter passes an item on along it."""


class AlongNetwork(Contacts):
    """`backgrounds` are by activation, and `whole` is the course's integral."""

    def __init__(
        self, arcs: Arcs, sweep: Sweep, backgrounds: Floats, rate: float, whole: float
    ) -> None:
        self._arcs = arcs
        self._sweep = sweep
        self._whole = whole
        self.tails = arcs.tails()
        self.heads = arcs.heads
        self.node = sweep.log.node
        self.item = group_of_each(sweep.log.offsets)
        self.rate = rate
        self.touches = self._touches(sweep.parents, backgrounds)

    def _touches(self, parents: Ints, backgrounds: Floats) -> Touches:
        room = int(self._arcs.degrees[self.node].sum(dtype=np.int64))
        require_memory(_BYTES_A_TOUCH * _USUAL_TOUCHES * room, f"Following {room:,} exposures")
        adoption, *others = find_touches(self._sweep, room)
        order = np.argsort(adoption, kind="stable")
        adoption = adoption[order]
        source, arc, strength = (values[order] for values in others)
        known = np.where(parents >= 0, UNPROMPTED, UNKNOWN)
        from_parent = np.flatnonzero(self.node[source] == parents[adoption])
        known[adoption[from_parent]] = from_parent
        offsets = offsets_of(np.bincount(adoption, minlength=len(self.node)))
        return Touches(offsets, source, arc, strength, known, backgrounds, self._sweep.log.step)

    def exposures(self, items: Flags, rates: Floats) -> tuple[Floats, Floats]:
        return exposures(self._sweep, items, rates)

    def chances(self, rates: Floats) -> Arcs:
        return self._arcs.weighing(-np.expm1(-rates * self._whole))


def by_times(likelihood: Likelihood, peers: Peers, fit: HazardFit) -> AlongNetwork:
    cohort = likelihood.cohort
    events = cohort.events
    end = float(cohort.timeline.end)
    arcs = peers.net.arcs.bare()
    log = Log(events.node, events.time, events.offsets, float(cohort.step))
    course = fit.kernel.course
    sweep = Sweep(arcs.offsets, arcs.heads, log, np.full(len(events), -1, np.int32), course, end)
    backgrounds = np.full(len(events), np.nan)
    backgrounds[cohort.explained] = _own_backgrounds(likelihood, peers, fit)
    # A lasting influence acts for as long as adopters were usually followed.
    whole = course.mean if course.mean < np.inf else float(np.mean(end - events.time))
    return AlongNetwork(arcs, sweep, backgrounds, fit.rate, whole)


def by_generations(timeline: Timeline) -> AlongNetwork:
    """Parents are facts whatever the clock says, so each generation is one round of a cascade."""
    timeline = timeline.without_repeats()
    forest = grow_forest(timeline, None)
    items = timeline.events.items()
    items = np.append(items, items[forest.implied_by])
    named = np.flatnonzero(forest.node >= 0)
    order = named[np.lexsort((forest.depth[named], items[named]))]
    parents = np.where(forest.links >= 0, forest.node[forest.links], np.int32(-1))[order]
    offsets = offsets_of(np.bincount(items[order], minlength=timeline.events.n_items))
    log = Log(forest.node[order], forest.depth[order].astype(float), offsets, 1.0)
    _require_arcs(timeline.net, parents[parents >= 0], log.node[parents >= 0])

    arcs = timeline.net.arcs.bare()
    course = course_of(_WITHIN_A_ROUND)
    sweep = Sweep(arcs.offsets, arcs.heads, log, parents, course, float(log.time.max()) + 1)
    backgrounds = np.where(parents >= 0, _HARDLY_EVER, np.nan)
    rate = np.count_nonzero(parents >= 0) / max(arcs.degrees[log.node].sum(), 1)
    return AlongNetwork(arcs, sweep, backgrounds, rate / course.mean, course.mean)


def _require_arcs(net: Network, parents: Ints, children: Ints) -> None:
    keys = net.arcs.keys()
    along = np.isin(pack(parents, children), keys).sum()
    if along >= _MOSTLY * len(parents):
        return
    against = np.isin(pack(children, parents), keys).sum()
    cure = "Leave the network out, or read the log with parent=False (--no-parent)."
    if against > along:
        cure = f"{against:,} run against them, so check the direction."
    raise InputError(
        f"Only {along:,} of the log's {len(parents):,} links to a parent lie along the network's "
        f"edges. {cure}"
    )


def _own_backgrounds(likelihood: Likelihood, peers: Peers, fit: HazardFit) -> Floats:
    """At each adoption, with a factor for how busy its adopter is on the other items.

    Without it, whoever is followed by the busy would seem to have influence.
    """
    cohort = likelihood.cohort
    exposure = peers.exposure(fit.kernel)
    backgrounds = likelihood.backgrounds(fit)
    unprompted = backgrounds / (backgrounds + fit.rate * exposure.at_adoption + 1e-300)
    counts = sum_by(cohort.adopters, unprompted, cohort.n_nodes)
    expected = (likelihood.lived(fit, exposure) - fit.rate * exposure.by_node).clip(0)
    beyond_noise = ((counts - expected) ** 2 - counts).sum()
    variance = max(beyond_noise, 0) / max(expected @ expected, 1e-300)
    elsewhere = counts[cohort.adopters] - unprompted
    own: Floats = (
        backgrounds * (1 + variance * elsewhere) / (1 + variance * expected[cohort.adopters])
    )
    return own


class FromParents(Contacts):
    """Who else could have heard is unknown, so each person has one link, to the world at large."""

    def __init__(self, timeline: Timeline) -> None:
        timeline = timeline.without_repeats()
        forest = grow_forest(timeline, None)
        self._n_nodes = timeline.net.n_nodes
        items = timeline.events.items()
        is_named = forest.node >= 0
        places = np.cumsum(is_named) - 1
        self.node = forest.node[is_named]
        self.item = np.append(items, items[forest.implied_by])[is_named]
        self.tails = np.arange(self._n_nodes, dtype=np.int32)
        self.heads = np.zeros(self._n_nodes, np.int32)

        links = forest.links[is_named]
        has_source = (links >= 0) & is_named[links]
        sources = plain(places[links[has_source]], np.int32)
        offsets = offsets_of(has_source)
        self.touches = Touches(
            offsets=offsets,
            source=sources,
            arc=self.node[sources],
            strength=np.ones(len(sources)),
            known=np.where(has_source, offsets[:-1], UNKNOWN),
            background=np.where(has_source, 0, np.nan),
            step=0.0,
        )
        self._children = self.node[has_source]
        self.rate = len(sources) / len(self.node)

    def exposures(self, items: Flags, rates: Floats) -> tuple[Floats, Floats]:
        counted = items[self.item]
        return sum_by(self.node, counted, self._n_nodes), counted * rates[self.node]

    def chances(self, rates: Floats) -> Arcs:
        """A person's rate is shared among those who have come from them, by how often."""
        pairs = pl.DataFrame({"tail": self.touches.arc, "head": self._children})
        counts = pairs.group_by("tail", "head").len()
        tails = counts["tail"].to_numpy()
        shares = counts.select(pl.col("len") / pl.col("len").sum().over("tail")).to_series()
        weights = (shares * rates[tails]).clip(0, 1).to_frame("weight")
        return Arcs.between(self._n_nodes, tails, counts["head"].to_numpy(), weights)
