"""A log as chances to pass things on: along a network, or from its parents alone."""

from abc import ABC, abstractmethod

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs
from groundswell.data.timeline import Timeline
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
from groundswell.runtime.arrays import Flags, Floats, Ints, offsets_of, plain, sum_by
from groundswell.runtime.memory import require_memory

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

    @abstractmethod
    def exposures(self, items: Flags, rates: Floats) -> tuple[Floats, Floats]:
        """Over some items: each link's exposure, and each activation's expected offspring."""

    @abstractmethod
    def chances(self, rates: Floats) -> Arcs:
        """The arcs, each weighing the chance that an adopter passes an item on along it."""


class AlongNetwork(Contacts):
    def __init__(self, likelihood: Likelihood, peers: Peers, fit: HazardFit) -> None:
        cohort = likelihood.cohort
        timeline = cohort.timeline
        events = cohort.events
        self._arcs = timeline.net.arcs.bare()
        self.tails = self._arcs.tails()
        self.heads = self._arcs.heads
        self.node = events.node
        self.item = events.items()
        self.rate = fit.rate
        parents = np.full(len(events), -1, np.int32)
        if timeline.log.has_parents:
            parents = timeline.without_repeats().parents
        log = Log(events.node, events.time, events.offsets, float(cohort.step))
        course = fit.kernel.course
        self._sweep = Sweep(
            self._arcs.offsets, self.heads, log, parents, course, float(timeline.end)
        )
        # A lasting influence acts for as long as adopters were usually followed.
        followed = float(np.mean(timeline.end - events.time))
        self._whole = course.mean if course.mean < np.inf else followed
        backgrounds = np.full(len(events), np.nan)
        backgrounds[cohort.explained] = _own_backgrounds(likelihood, peers, fit)
        self.touches = self._touches(parents, backgrounds)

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
        self.tails = np.arange(self._n_nodes)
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
