"""Every mechanism fitted to one log."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.data.timeline import Timeline
from groundswell.inference.hazards.cohort import cohort_of
from groundswell.inference.hazards.draws import ModelDraws
from groundswell.inference.hazards.factors import Factor, degree_factor
from groundswell.inference.hazards.layers import with_layers
from groundswell.inference.hazards.likelihood import ROUGH, HazardFit, Likelihood
from groundswell.inference.hazards.peers import PeerKernel, Peers
from groundswell.inference.hazards.search import KernelSearch
from groundswell.inference.hazards.validation import (
    CrossValidation,
    Gain,
    cross_validate,
    draw_folds,
    gain,
)
from groundswell.measure.steps import evenly_stepped
from groundswell.models.adoption import MECHANISMS, Mechanism
from groundswell.models.layer_rates import layer_members
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.runner import Workers
from groundswell.structure.communities import communities_of
from groundswell.structure.components import by_size

THIN_BELOW = 20  # adoptions
_MOST_LAYERS = 12  # with more, each would have too few adoptions for a rate of its own
_REFINEMENT_GAIN = 3.0  # in held-out log-likelihood, before a fade or a delay is claimed
_HOPELESS = 100.0
_FAR_BETTER = 10.0


class Circumstances(NamedTuple):
    """What the user knows beside the network and the log, by node."""

    groups: Ints | None = None
    entry: Floats | None = None
    factors: Sequence[Factor] = ()


class _Trial(NamedTuple):
    plain: CrossValidation
    best: CrossValidation
    tried: list[HazardFit]


class Mechanisms:
    def __init__(
        self, timeline: Timeline, known: Circumstances, rng: int, workers: Workers
    ) -> None:
        self._known = known
        communities = _detected(timeline) if known.groups is None else by_size(known.groups)
        cohort = cohort_of(evenly_stepped(timeline), communities, known.entry)
        self.likelihood = Likelihood(cohort, [degree_factor(timeline.net), *known.factors])
        self.peers = Peers(cohort, timeline.net)
        self._has_layers = 1 < len(layer_members(timeline.net)) <= _MOST_LAYERS
        self._folds = draw_folds(self.likelihood, rng)
        trials = workers.map(self._try, len(MECHANISMS), "Fitting mechanisms")
        self._trials = dict(zip(MECHANISMS, trials, strict=True))
        self.fits = {name: trial.best for name, trial in self._trials.items()}

    def _try(self, index: int) -> _Trial:
        search = KernelSearch(self.likelihood, self.peers, MECHANISMS[index])
        finalists = search.finalists()
        if MECHANISMS[index] != "spontaneous":  # no held-out test would save one so far behind
            least = max(fit.score for fit in finalists) - _HOPELESS
            finalists = [fit for fit in finalists if fit.score > least]
        plain, *refined = map(self._validated, finalists)
        best = plain
        for other in refined:
            # A share who never adopt is the modest reading of what a fade would explain too.
            is_modest = other.fit.immune and other.merit > best.merit
            if is_modest or gain(other, best).is_clear(_REFINEMENT_GAIN):
                best = other
        return _Trial(plain, best, list(search.tried.values()))

    def _validated(self, rough: HazardFit) -> CrossValidation:
        if self._has_layers and rough.kernel.is_additive:
            rough = with_layers(self.likelihood, self.peers, rough)
        return cross_validate(self.likelihood, self.peers, rough, self._folds)

    @property
    def without_peers(self) -> CrossValidation:
        """The rival of every peer term. It may have a share who never adopt, as they may."""
        return self.fits["spontaneous"]

    @property
    def background_alone(self) -> CrossValidation:
        """Without peers, such a share cannot be told from a background that dies away."""
        return self._trials["spontaneous"].plain

    @cached_property
    def best_peer(self) -> CrossValidation:
        return max((self.fits[name] for name in MECHANISMS[1:]), key=lambda one: one.merit)

    @cached_property
    def gain(self) -> Gain:
        """Of the best peer term over none."""
        return gain(self.best_peer, self.without_peers)

    @property
    def is_thin(self) -> bool:
        return len(self.likelihood.cohort.adopters) < THIN_BELOW

    @cached_property
    def fits_better_reversed(self) -> bool:
        if not self.peers.net.directed or self.is_thin:
            return False
        net = self.peers.net.reversed()
        # The background follows the reversed degrees, or popularity would pass for influence.
        likelihood = Likelihood(self.likelihood.cohort, [degree_factor(net), *self._known.factors])
        peers = Peers(likelihood.cohort, net)
        none = KernelSearch(likelihood, peers, "spontaneous").lasting
        kernels = {replace(scored.fit.kernel, layers=()) for scored in self.fits.values()}
        kernels |= {PeerKernel("simple"), PeerKernel("fractional")}
        fits = [
            likelihood.fit(each, peers.exposure(each), none, ROUGH)
            for each in sorted(kernels, key=str)
        ]
        rough = max(fits, key=lambda fit: fit.score)
        to_beat = max(gain(self.best_peer, self.background_alone).value, 0)
        if rough.score - none.score < to_beat + _FAR_BETTER:
            return False
        with_peers = cross_validate(likelihood, peers, rough, self._folds)
        without = cross_validate(likelihood, peers, none, self._folds)
        theirs = gain(with_peers, without)
        return Gain(theirs.value - to_beat, theirs.stderr).is_clear(_FAR_BETTER)

    def draws(self, mechanism: Mechanism, horizon: float, count: int, rng: int) -> ModelDraws:
        """Models of the future of a log of one item."""
        trial = self._trials[mechanism]
        fit = trial.plain.fit if mechanism == "spontaneous" else trial.best.fit
        return ModelDraws(self.likelihood, self.peers, fit, trial.tried, horizon, count, rng)


def _detected(timeline: Timeline) -> Ints:
    if (timeline.activations.time > timeline.start).sum() < THIN_BELOW:
        return np.zeros(timeline.net.n_nodes, np.int32)
    return communities_of(timeline.net)
