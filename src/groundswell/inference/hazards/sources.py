"""Who probably passed it to whom, and how long that took."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from groundswell.data.neighbourhoods import arcs_by_head, in_degrees_at, spells_in
from groundswell.data.network import Network
from groundswell.data.timeline import Events
from groundswell.inference.hazards.likelihood import FINE, HazardFit, Likelihood
from groundswell.inference.hazards.peers import PeerKernel, Peers
from groundswell.inference.hazards.source_kernels import Found, Heard, Log, find_sources
from groundswell.models.adoption import Response
from groundswell.models.layer_rates import layer_members, rates_by_arc
from groundswell.results.estimates import Estimate, Z
from groundswell.runtime.arrays import Floats, Ints, flags_at, sum_by

_PROBE = 1.08  # the ratio of the mean delays at which the likelihood's curvature is taken
_RARE = 0.005  # of the delays, at either end: a neighbour so early or so late is no source
_NO_LUCK = np.empty(0)
_LAW_ERROR = 0.03  # of the mean, for a law of delays that is not quite Weibull's


class Sources(NamedTuple):
    """For each adoption that a neighbour may have set off. Events are places in the activations."""

    event: Ints
    source: Ints  # the likeliest
    probability: Floats


def _responses(net: Network, events: Events, kernel: PeerKernel) -> Response:
    """By event."""
    return kernel.response(in_degrees_at(net, events.node, np.nextafter(events.time, -np.inf)))


def _sources(
    net: Network, events: Events, kernel: PeerKernel, step: float, luck: Floats = _NO_LUCK
) -> Found:
    weights = np.empty(0)
    if kernel.layers:
        by_arc = rates_by_arc(net, dict(zip(layer_members(net), kernel.layers, strict=True)))
        weights = by_arc[arcs_by_head(net)]
    tipping = _responses(net, events, kernel).tipping
    heard = Heard(net.arcs_in.offsets, net.arcs_in.heads, weights, spells_in(net), tipping)
    log = Log(events.node, events.time, events.offsets, float(step))
    return find_sources(heard, log, kernel.course, luck)


@dataclass(frozen=True)
class Delays:
    """Links an event to its likeliest source under a delayed kernel, unless that delay is rare."""

    net: Network
    kernel: PeerKernel
    step: float
    mean: float  # of the delays that came about

    def __call__(self, events: Events) -> Ints:
        links = _sources(self.net, events, self.kernel, self.step).links
        course = self.kernel.course
        shortest, longest = course.scale * (-np.log([1 - _RARE, _RARE])) ** (1 / course.shape)
        shortest *= min(self.mean / course.mean, 1)  # a strong influence strikes before its peak
        lags = events.time - events.time[links]
        is_usual = (lags >= shortest) & (lags <= longest + self.step)
        return np.where(is_usual, links, np.int32(-1))


def _prompted(likelihood: Likelihood, peers: Peers, fit: HazardFit) -> Floats:
    """By activation: the chance that a peer set it off."""
    cohort = likelihood.cohort
    prompted = fit.rate * peers.exposure(fit.kernel).at_adoption
    chances = np.zeros(len(cohort.events))
    chances[cohort.explained] = prompted / (likelihood.backgrounds(fit) + prompted + 1e-300)
    return chances


class Pasts:
    """Histories that a fit allows. They share their luck, and differ in the peers' share."""

    def __init__(
        self, likelihood: Likelihood, peers: Peers, fit: HazardFit, random: np.random.Generator
    ) -> None:
        cohort = likelihood.cohort
        luck, self._luck = random.random((2, len(cohort.events)))
        self._links = _sources(peers.net, cohort.events, fit.kernel, cohort.step, luck).links
        self._chances = _prompted(likelihood, peers, fit)
        self._n_adoptions = len(cohort.adopters)

    def links(self, share: float) -> Ints:
        """Each activation's source, or -1. The odds of having one are scaled to give `share`."""
        chances = self._chances
        with np.errstate(divide="ignore", invalid="ignore"):
            needed = self._luck * (1 - chances) / (chances * (1 - self._luck))
        prompted = np.argsort(needed, kind="stable")[: round(share * self._n_adoptions)]
        is_prompted = flags_at(prompted, len(chances)) & (chances > 0)
        return np.where(is_prompted, self._links, np.int32(-1))


def likeliest_sources(likelihood: Likelihood, peers: Peers, fit: HazardFit) -> Sources:
    cohort = likelihood.cohort
    kernel = fit.kernel
    links, strengths, _ = _sources(peers.net, cohort.events, kernel, cohort.step)
    response = _responses(peers.net, cohort.events, kernel)
    explained = np.flatnonzero(cohort.explained)
    hazards = likelihood.backgrounds(fit) + fit.rate * peers.exposure(kernel).at_adoption
    chances = fit.rate * strengths[explained] * response.weights[explained] / hazards
    is_known = (links[explained] >= 0) & (chances > 0)
    return Sources(explained[is_known], links[explained][is_known], chances[is_known].clip(max=1))


def mean_delay(likelihood: Likelihood, peers: Peers, fit: HazardFit) -> Estimate:
    """Of a delayed fit: the mean time from a source to those whom it did set off.

    That is shorter than the kernel's own mean where the first of many chances already succeeds.
    """
    scores = []
    means = []
    for ratio in (1 / _PROBE, 1, _PROBE):
        probe = replace(fit, kernel=replace(fit.kernel, mean=fit.kernel.course.mean * ratio))
        probe = likelihood.refit(probe, peers.exposure(probe.kernel), FINE)
        scores.append(probe.score)
        means.append(_mean_lag(likelihood, peers, probe))
    mean, noise = means[1]
    curvature = max(2 * scores[1] - scores[0] - scores[2], 1e-4)
    response = math.log(means[2][0] / means[0][0]) / 2
    ratio = math.exp(Z * math.sqrt(response**2 / curvature + noise / mean**2 + _LAW_ERROR**2))
    return Estimate(mean, mean / ratio, mean * ratio)


def _mean_lag(likelihood: Likelihood, peers: Peers, fit: HazardFit) -> tuple[float, float]:
    """With its variance, in which those whom one source sets off share its timing."""
    cohort = likelihood.cohort
    found = _sources(peers.net, cohort.events, fit.kernel, cohort.step)
    weights = _prompted(likelihood, peers, fit) * (found.links >= 0)
    weights /= weights.sum()
    mean = float(weights @ found.lags)
    by_source = sum_by(found.links + 1, weights * (found.lags - mean))
    return mean, float(by_source @ by_source)
