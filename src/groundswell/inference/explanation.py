"""Is it peer pressure, and of what kind?"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network, check_network
from groundswell.data.timeline import timeline_of
from groundswell.errors import InputError
from groundswell.hints import Frame, PerNode, Rng
from groundswell.inference import explanation_tables as tables
from groundswell.inference.covariates import (
    Covariates,
    covariates_of,
    entry_by_node,
    groups_by_node,
)
from groundswell.inference.evidence import PlaceboTest
from groundswell.inference.hazards.fitted_model import backgrounds_of, busiest_item, model_of
from groundswell.inference.hazards.sources import Sources, likeliest_sources, mean_delay
from groundswell.inference.hazards.validation import gain
from groundswell.inference.mechanisms import Circumstances, Mechanisms
from groundswell.inference.scrutiny import Scrutiny, rise_of_background
from groundswell.models.adoption import MECHANISMS, Adoption
from groundswell.results.base import Result
from groundswell.results.estimates import Estimate
from groundswell.results.figures import explanation as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import explanation as words
from groundswell.results.words.explanation import Evidence, ExplanationFacts, Misfit
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEW_NON_ADOPTERS = 0.05
_MUCH_UNSEEN = 0.1  # of the adoptions
_UNNOTICED = 4.0  # over the root of the adoptions: about two standard errors of a fitted share
_BENEFIT = 0.5  # standard deviations: only a shortfall beyond these is put down to the placebo
_OWN_PERIOD = 0.2  # the correlation from which people's other items tell when they adopt


def explain(
    net: Network,
    log: EventLog,
    *,
    covariates: Frame | Sequence[str] | None = None,
    entry: PerNode | None = None,
    groups: PerNode | None = None,
    rng: Rng = None,
    threads: int | None = None,
) -> Explanation:
    """Fit the hazard of adopting as a background plus a peer term, for each of five mechanisms.

    The background varies with time, community, degree and the covariates. The verdict is
    "spontaneous" unless a peer term clearly predicts better for people held out, and also beats
    the same fit on logs whose times are shuffled.

    Parameters
    ----------
    net : Network
        Who hears from whom. If it has layers, each gets a peer rate of its own.
    log : EventLog
        Who did it when.
    covariates : frame or list of str, optional
        A frame with a `node` column, or the names of attributes of the network's nodes. Columns of
        text are categories. People with a gap stay in, with a factor of their own.
    entry : mapping or frame, optional
        The time from which each node is at risk, if not from the start. The background then also
        varies with the time since. On a dated network, by default, that of each node's first edge.
    groups : mapping or frame, optional
        Each node's community, or any attribute. By default, communities are detected.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    threads : int, optional
        All cores by default.

    Returns
    -------
    Explanation
        Its frame has `mechanism`, `score`, `gain`, `stderr`, `rate`, `threshold`, `count`, `fade`,
        `delay`, `immune` and `share`.

    References
    ----------
    Strang and Tuma (1993). Spatial and temporal heterogeneity in diffusion.

    Anagnostopoulos, Kumar and Mahdian (2008). Influence and correlation in social networks.

    Examples
    --------
    >>> net = gs.erdos_renyi(2000, mean_degree=6, rng=1)
    >>> planted = gs.Adoption("threshold", 1, threshold=0.3, background=0.03)
    >>> why = gs.explain(net, gs.simulate(net, planted, until=6, rng=1).events, rng=1)
    >>> why.verdict, why.evidence
    ('threshold', 'clear')
    """
    timeline = timeline_of(check_network(net), log).require_adopters()
    rng = settle_rng(rng)
    traits = covariates_of(covariates, timeline)
    known = Circumstances(
        groups=groups_by_node(groups, net, timeline),
        entry=entry_by_node(entry, timeline),
        factors=traits.factors,
    )
    mechanisms = Mechanisms(timeline, known, rng, Workers(threads))
    given = {"covariates": covariates, "entry": entry, "groups": groups}
    marks = {name: None if value is None else "given" for name, value in given.items()}
    return Explanation(mechanisms, traits, threads, provenance("explain", rng, **marks))


class Explanation(Result):
    """The result of `explain`.

    Attributes
    ----------
    verdict : str
        The mechanism: "spontaneous", "simple", "fractional", "threshold" or "count".
    evidence : {"clear", "unclear", "none"}
        How strong the case for peer influence is. Only a clear one gets a peer verdict.
    rivals : list of str
        The mechanisms that fit about as well.
    frame : polars.DataFrame
        Each mechanism's held-out log-likelihood (`score`), its `gain` over no peer term with a
        standard error, its parameters, and its `share` before any placebo is taken off.
    gaps : dict
        For each covariate that has gaps, the number of people without a value.
    match : Match
        How well the log's ids fit the network.
    """

    headline = (
        "verdict",
        "evidence",
        "share",
        "placebo_share",
        "delay",
        "rivals",
        "misfits",
        "cautions",
        "coefficients",
        "layers",
        "gaps",
        "match",
    )

    def __init__(
        self, mechanisms: Mechanisms, traits: Covariates, threads: int | None, origin: Provenance
    ) -> None:
        self.mechanisms = mechanisms
        self.provenance = origin
        self._traits = traits
        self._threads = threads
        self._rng = origin["rng"] or 0
        self._likelihood = mechanisms.likelihood
        self._timeline = self._likelihood.cohort.timeline
        self.match = self._timeline.match
        self.gaps = traits.gaps
        self.frame = tables.by_mechanism(mechanisms)

        self._test = PlaceboTest(mechanisms, self._rng, threads)
        self._has_peers = self._test.finds_peers
        doubted: Evidence = "unclear" if self._test.doubt else "none"
        self.evidence: Evidence = "clear" if self._has_peers else doubted
        self._chosen = mechanisms.best_peer if self._has_peers else mechanisms.background_alone
        self._fit = self._chosen.fit
        self.verdict = self._fit.kernel.mechanism
        others = [name for name in MECHANISMS[1:] if self._has_peers and name != self.verdict]
        self.rivals = [
            name for name in others if not gain(self._chosen, mechanisms.fits[name]).is_clear()
        ]

    @cached_property
    def model(self) -> Adoption:
        """The fit, ready for `simulate` and `ensemble`. Its time 0 is the log's start.

        With many items, its background is that of the busiest kind.
        """
        if not self._timeline.duration:
            raise InputError(
                "All events are at one moment, so there are no rates to fit. Give start or end."
            )
        items = [busiest_item(self._likelihood)]
        (background,) = backgrounds_of(self._likelihood, self._fit, items)
        return model_of(self._likelihood, self._fit, background)

    @cached_property
    def _scrutiny(self) -> Scrutiny:
        test = self._test
        return Scrutiny(
            self._likelihood, self._fit, test.contrast, test.count, self._rng, self._threads
        )

    @cached_property
    def _rise(self) -> float:
        return rise_of_background(self._likelihood, self._fit) if self._has_peers else 0.0

    def _net_share(self, benefit: float) -> float:
        claimed = self._fit.share
        upheld = self._scrutiny.upheld(benefit) * self._test.upheld(benefit)
        return max(claimed * upheld, claimed - self._test.placebo_share)

    @cached_property
    def placebo_share(self) -> float:
        """The part of the adoptions that the best peer term claims and a placebo accounts for."""
        if self._has_peers:
            return self._fit.share - self._net_share(_BENEFIT)
        if self.mechanisms.is_thin:
            return 0.0
        return min(self.mechanisms.best_peer.fit.share, self._test.placebo_share)

    @cached_property
    def share(self) -> Estimate:
        """The part of the adoptions that is associated with peers, net of `placebo_share`.

        Without clear evidence it is 0, and its interval reaches as high as the data allows.
        """
        if self.mechanisms.is_thin:
            return Estimate(0.0, 0.0, 1.0)
        claimed = self.mechanisms.best_peer.jackknife(lambda fit: fit.share)
        if not self._has_peers:
            # A fit that stops at 0 in every fold shows the jackknife no doubt.
            unnoticed = _UNNOTICED / math.sqrt(len(self._likelihood.cohort.adopters))
            return Estimate(0.0, 0.0, min(max(claimed.high, unnoticed), 1.0))
        low = self._net_share(-_BENEFIT) - (claimed.value - claimed.low)
        high = claimed.high + (1 - claimed.high) * self._rise
        if self.misfits:  # a mix of mechanisms may set off whom any one of them claims
            unclaimed = [1 - scored.fit.share for scored in self.mechanisms.fits.values()]
            high = max(high, 1 - min(unclaimed) + claimed.high - claimed.value)
        high += self._scrutiny.within_steps
        return Estimate(self._net_share(_BENEFIT), max(low, 0), min(high, 1.0))

    @cached_property
    def misfits(self) -> list[Misfit]:
        """The ways in which the log differs from logs that are simulated from `model`."""
        return [] if self.mechanisms.is_thin else self._scrutiny.misfits

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        """For each `term` of the covariates, the `ratio` of the background with its interval.

        A number's ratio is per unit. A category's, named as in `village=B`, is to the commonest.
        """
        return tables.coefficients(self._likelihood, self._chosen, self._traits.terms)

    @cached_property
    def layers(self) -> pl.DataFrame | None:
        """In a network with layers, each `layer` with its peer `rate`, from `low` to `high`.

        They are those of the verdict if it is simple or fractional, and otherwise the simple fit's.
        """
        fit = self._fit if self._fit.kernel.layers else self.mechanisms.fits["simple"].fit
        return tables.by_layer(self.mechanisms, fit) if fit.kernel.layers else None

    @cached_property
    def _sources(self) -> Sources:
        return likeliest_sources(self._likelihood, self.mechanisms.peers, self._fit)

    @cached_property
    def parents(self) -> pl.DataFrame:
        """Each adopting `node` with its likeliest `parent`, and the `probability` of that.

        Someone whom no neighbour can have set off has no row. Without a peer verdict, nobody has.
        """
        return tables.parents(self._timeline, self._sources)

    @cached_property
    def delay(self) -> Estimate | None:
        """The mean time from a source to those it sets off, or None if influence is immediate."""
        if not self._fit.kernel.delay:
            return None
        return mean_delay(self._likelihood, self.mechanisms.peers, self._fit)

    @property
    def placebos(self) -> pl.DataFrame:
        """The best peer term's `gain` and `share` on the real `log` and on each kind of placebo."""
        return tables.by_placebo(self._test)

    @cached_property
    def facts(self) -> ExplanationFacts:
        """What the summary says, as values."""
        timeline = self._timeline
        cohort = self._likelihood.cohort
        kernel = self._fit.kernel
        possible = timeline.net.n_nodes * timeline.events.n_items
        may_have_joined = timeline.events.n_items > 1 and cohort.bands is None
        too_early = ~cohort.explained & (cohort.events.time > cohort.origins[cohort.events.items()])
        return ExplanationFacts(
            verdict=self.verdict,
            doubt=self._test.doubt,
            adoptions=len(cohort.adopters),
            share=self.share,
            placebo_share=self.placebo_share if self.evidence != "none" else 0.0,
            threshold=kernel.threshold,
            count=kernel.count,
            fade=kernel.fade,
            step=cohort.step,
            delay=self.delay,
            immune=self._fit.immune,
            rivals=self.rivals,
            misfits=self.misfits if self._has_peers else [],
            background_rises=self._rise > 0,
            is_too_coarse=self._has_peers and self._scrutiny.within_steps > _MUCH_UNSEEN,
            fits_better_reversed=self.mechanisms.fits_better_reversed,
            lacks_non_adopters=len(cohort.events) > (1 - _FEW_NON_ADOPTERS) * possible,
            has_own_periods=may_have_joined
            and self.mechanisms.gain.is_clear()
            and self._test.expectation.by_own_period > _OWN_PERIOD,
            before_entry=int(np.count_nonzero(too_early)),
            gaps=self.gaps,
            coefficients=self.coefficients,
            clock=timeline.clock,
        )

    @property
    def cautions(self) -> list[str]:
        """Signs that the inputs are not what the fit takes them for."""
        return words.cautions(self.facts)

    def summary(self) -> str:
        return words.summary(self.facts, self.match)

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.gains(ax, self.frame, self.verdict)

    def plot_placebos(self, ax: Axes | None = None) -> Axes:
        """Draw the best peer term's gain on the real log, beside that on the placebos.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return figures.placebos(ax, self.placebos)
