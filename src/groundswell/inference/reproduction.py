"""How many others each adopter brings in."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.hints import Rng
from groundswell.inference.explanation import Explanation, explain
from groundswell.inference.hazards.sources import Pasts
from groundswell.measure.forests import grow_forest, require_links
from groundswell.measure.generations import (
    by_generation,
    onward_degree,
    share_of_followers,
    without_estimates,
)
from groundswell.measure.shuffles import FIXED_RNG
from groundswell.results.base import Result
from groundswell.results.figures import reproduction as figures
from groundswell.results.provenance import provenance
from groundswell.results.words import reproduction as words
from groundswell.results.words.reproduction import Obstacle
from groundswell.runtime.streams import generator_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def reproduction_number(
    net: Network | None, log: EventLog, *, rng: Rng = FIXED_RNG
) -> Reproduction:
    """Estimate how many others each adopter brings in.

    Adopters are linked to their parents if the log has those. Otherwise a neighbour who adopts
    later may be a coincidence, so links are drawn from the fit of `explain`, net of its placebo.

    Parameters
    ----------
    net : Network or None
        Who hears from whom. A log with parents needs none.
    log : EventLog
        Who did it when.
    rng : int or numpy.random.Generator, default 0
        The source of randomness, for a log without parents.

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
    if net is None or log.has_parents:
        return Reproduction(timeline, None)
    return Reproduction(timeline, explain(net, log, rng=rng))


def _obstacle(why: Explanation) -> Obstacle | None:
    if why.evidence != "clear":
        return "no influence"
    return "missing links" if why.facts.background_rises or why.facts.is_too_coarse else None


def _drawn_generations(timeline: Timeline, why: Explanation) -> pl.DataFrame:
    """The interval spans the histories at either end of the share's."""
    mechanisms = why.mechanisms
    random = generator_for(why.provenance["rng"] or 0, "sources")
    pasts = Pasts(mechanisms.likelihood, mechanisms.peers, mechanisms.best_peer.fit, random)

    def generations(share: float) -> pl.DataFrame:
        return by_generation(timeline, grow_forest(timeline, lambda _: pasts.links(share)))

    frames = [generations(share) for share in why.share]
    high = pl.when(pl.col("high").null_count() == 0).then(pl.col("high").max())
    ends = pl.concat(frames).group_by("generation").agg(pl.col("low").min(), high)
    frame = frames[0].drop("low", "high").join(ends, on="generation", maintain_order="left")
    frame = frame.with_columns(pl.when(pl.col("high").is_not_null()).then("r").name.keep())
    if _obstacle(why) == "no influence":
        return without_estimates(frame, "r", "low", "high")
    return without_estimates(frame, "r", "high") if _obstacle(why) else frame


class Reproduction(Result):
    """The result of `reproduction_number`.

    Attributes
    ----------
    frame : polars.DataFrame
        By `generation`: the `cases` and their `offspring`, and the offspring per case, `r`, with
        its 95% interval. `complete_cases` counts each case by how much of its offspring could
        appear before the log ends.
    obstacle : {"no influence", "missing links", "too short"} or None
        Why `r` is null throughout. A log without parents may have no clear evidence of influence,
        or signs that much is passed on unseen. Any log may end before the delays have died away.
        In the last two cases `low` still holds.
    q : float
        With a network, the mean share of an adopter's followers who adopted later.
    r0, r0_corrected : float
        q⟨d²⟩/⟨d⟩, and the same without the edge that a case came by. These textbook formulas count
        every coincidence as passed on, and are for comparing with papers that use them.
    match : Match or None
        How well the log's ids fit the network.
    """

    headline = ("obstacle", "q", "r0", "r0_corrected", "match")

    def __init__(self, timeline: Timeline, why: Explanation | None) -> None:
        timeline = timeline.without_repeats()
        self.match = timeline.match
        self._is_inferred = why is not None
        if why is None:
            self.provenance = provenance("reproduction_number")
            self.frame = by_generation(timeline, grow_forest(timeline, None))
        else:
            self.provenance = provenance("reproduction_number", why.provenance["rng"])
            self.frame = _drawn_generations(timeline, why)
        self.obstacle: Obstacle | None = None
        if not self.frame["r"].count():
            self.obstacle = (why and _obstacle(why)) or "too short"
        self.q = share_of_followers(timeline)
        self.r0 = self.q * onward_degree(timeline.net)
        self.r0_corrected = self.r0 if timeline.net.directed else self.r0 - self.q

    def summary(self) -> str:
        return words.summary(self.frame, self.obstacle, self._is_inferred)

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.by_generation(ax, self.frame)
