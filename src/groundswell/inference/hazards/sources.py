"""Who probably passed it to whom, and how long that took."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from groundswell.data.network import Network
from groundswell.data.timeline import Events
from groundswell.inference.hazards.likelihood import FINE, HazardFit, Likelihood
from groundswell.inference.hazards.peers import PeerKernel, Peers
from groundswell.inference.hazards.source_kernels import Heard, Log, find_sources
from groundswell.models.layer_rates import layer_members, rates_by_arc
from groundswell.results.estimates import Estimate, Z
from groundswell.runtime.arrays import Floats, Ints, sum_by

_PROBE = 1.08  # the ratio of the mean delays at which the likelihood's curvature is taken
_RARE = 0.005  # of the delays, at either end: a neighbour so early or so late is no source
_NO_LUCK = np.empty(0)
_LAW_ERROR = 0.02  # of the mean, for a law of delays that is not quite Weibull's


class Sources(NamedTuple):
    """For each adoption that a neighbour may have set off. Events are places in the activations."""

    event: Ints
    source: Ints  # the likeliest
    probability: Floats


def _sources(
    net: Network, events: Events, kernel: PeerKernel, step: float, luck: Floats = _NO_LUCK
) -> tuple[Ints, Floats]:
    weights = np.empty(0)
    if kernel.layers:
        by_arc = rates_by_arc(net, dict(zip(layer_members(net), kernel.layers, strict=True)))
        weights = by_arc[np.argsort(net.arcs.heads, kind="stable")]
    heard = Heard(net.arcs_in.offsets, net.arcs_in.heads, weights, kernel.response(net).tipping)
    log = Log(events.node, events.time, events.offsets, float(step))
    return find_sources(heard, log, kernel.course, luck)


@dataclass(frozen=True)
class Delays:
    """Links an event to its likeliest source under a delayed kernel, unless that delay is rare."""

    net: Network
    kernel: PeerKernel
    step: float

    @property
    def mean(self) -> float:
        """A source in a coarse log came half a step before its time, on average."""
        return self.kernel.course.mean + self.step / 2

    def __call__(self, events: Events) -> Ints:
        links, _ = _sources(self.net, events, self.kernel, self.step)
        course = self.kernel.course
        shortest, longest = course.scale * (-np.log([1 - _RARE, _RARE])) ** (1 / course.shape)
        lags = events.time - events.time[links]
        is_usual = (lags >= shortest) & (lags <= longest + self.step)
        return np.where(is_usual, links, np.int32(-1))


def drawn_sources(
    likelihood: Likelihood, peers: Peers, fit: HazardFit, upheld: float, random: np.random.Generator
) -> Ints:
    """One history that the fit allows: each activation's source, or -1 if it was unprompted.

    Only the part `upheld` of what the fit puts down to peers is taken for real.
    """
    cohort = likelihood.cohort
    luck = random.random(len(cohort.events))
    links, _ = _sources(peers.net, cohort.events, fit.kernel, cohort.step, luck)
    prompted = fit.rate * peers.exposure(fit.kernel).at_adoption
    chances = np.zeros(len(links))
    chances[cohort.explained] = upheld * prompted / (likelihood.backgrounds(fit) + prompted)
    return np.where(random.random(len(links)) < chances, links, np.int32(-1))


def likeliest_sources(likelihood: Likelihood, peers: Peers, fit: HazardFit) -> Sources:
    cohort = likelihood.cohort
    kernel = fit.kernel
    links, strengths = _sources(peers.net, cohort.events, kernel, cohort.step)
    response = kernel.response(peers.net)
    explained = np.flatnonzero(cohort.explained)
    hazards = likelihood.backgrounds(fit) + fit.rate * peers.exposure(kernel).at_adoption
    chances = fit.rate * strengths[explained] * response.weights[cohort.adopters] / hazards
    is_known = (links[explained] >= 0) & (chances > 0)
    return Sources(explained[is_known], links[explained][is_known], chances[is_known].clip(max=1))


def mean_delay(likelihood: Likelihood, peers: Peers, fit: HazardFit, found: Sources) -> Estimate:
    """Of a delayed fit. A source in a coarse log came half a step before its time, on average."""
    mean = fit.kernel.mean or 0.0
    scores = []
    for ratio in (1 / _PROBE, 1, _PROBE):
        probe = replace(fit, kernel=replace(fit.kernel, mean=mean * ratio))
        scores.append(likelihood.refit(probe, peers.exposure(probe.kernel), FINE).score)
    curvature = max(2 * scores[1] - scores[0] - scores[2], 1e-2) / math.log(_PROBE) ** 2
    variance = 1 / curvature + _shared_variance(likelihood, found) / mean**2 + _LAW_ERROR**2
    ratio = math.exp(Z * math.sqrt(variance))
    half_step = likelihood.cohort.step / 2
    return Estimate(mean + half_step, mean / ratio + half_step, mean * ratio + half_step)


def _shared_variance(likelihood: Likelihood, found: Sources) -> float:
    """What the mean's variance gains because those whom one source sets off share its timing."""
    times = likelihood.cohort.events.time
    lags = times[found.event] - times[found.source]
    weights = found.probability / found.probability.sum()
    pulls = weights * (lags - weights @ lags)
    by_source = sum_by(found.source, pulls)
    return max(float(by_source @ by_source - pulls @ pulls), 0.0)
