"""How many others each adopter brings in."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.hints import Rng
from groundswell.inference.explanation import Explanation, explain
from groundswell.inference.hazards.sources import drawn_sources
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


def _drawn_generations(timeline: Timeline, why: Explanation) -> pl.DataFrame:
    mechanisms = why.mechanisms
    share = why.share
    fit = mechanisms.best_peer.fit
    random = generator_for(why.provenance["rng"] or 0, "sources")
    upheld = share.value / max(fit.share, 1e-300)
    links = drawn_sources(mechanisms.likelihood, mechanisms.peers, fit, upheld, random)
    frame = by_generation(timeline, grow_forest(timeline, lambda _: links))
    if why.evidence != "clear":
        return without_estimates(frame, "r", "low", "high")
    # Beside the noise of counting, it is in doubt how much was passed on at all.
    r = pl.col("r")
    below = _in_quadrature(r - pl.col("low"), r * (1 - share.low / share.value))
    above = _in_quadrature(pl.col("high") - r, r * (share.high / share.value - 1))
    return frame.with_columns(low=(r - below).clip(0).fill_null(pl.col("low")), high=r + above)


def _in_quadrature(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    return (one**2 + other**2).sqrt()


class Reproduction(Result):
    """The result of `reproduction_number`.

    Attributes
    ----------
    frame : polars.DataFrame
        By `generation`: the `cases` and their `offspring`, and the offspring per case, `r`, with
        its 95% interval. `complete_cases` counts each case by how much of its offspring could
        appear before the log ends.
    obstacle : {"no influence", "too short"} or None
        Why `r` is null throughout: the log has neither parents nor clear evidence of influence, or
        it ends before the delays have died away. In the second case `low` still holds.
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
            self.obstacle = "no influence" if why and why.evidence != "clear" else "too short"
        self.q = share_of_followers(timeline)
        self.r0 = self.q * onward_degree(timeline.net)
        self.r0_corrected = self.r0 if timeline.net.directed else self.r0 - self.q

    def summary(self) -> str:
        return words.summary(self.frame, self.obstacle, self._is_inferred)

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.by_generation(ax, self.frame)
