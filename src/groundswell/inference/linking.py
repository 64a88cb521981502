"""The rule that links a log's events into cascades: its parents, its delays, or a window."""

import math

import numpy as np

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.hints import Duration
from groundswell.inference.covariates import entry_by_node
from groundswell.inference.evidence import PlaceboTest
from groundswell.inference.hazards.cohort import cohort_of
from groundswell.inference.hazards.likelihood import ROUGH, Likelihood
from groundswell.inference.hazards.peers import NO_PEERS, PeerKernel, Peers
from groundswell.inference.hazards.search import first_delayed, first_fades
from groundswell.inference.hazards.sources import Delays, mean_delay
from groundswell.inference.mechanisms import THIN_BELOW, Circumstances, Mechanisms
from groundswell.measure.delays import Linker, Window, choose_window
from groundswell.measure.forests import require_links
from groundswell.measure.shuffles import FIXED_RNG
from groundswell.measure.trees import Cascades
from groundswell.results.provenance import provenance
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import generator_for

_GLANCED_AT = 3000  # adoptions, which show any delay that matters
_HINT = 5.0  # in log-likelihood: the least that a rough delay must gain over no peer term
# Of the best immediate term's gain. Classmates who fall ill together flatter that one.
_NEAR = 0.95


def cascades(net: Network | None, log: EventLog, *, window: Duration | None = None) -> Cascades:
    """Link the events of a log into trees.

    With no `window`, the log's parents link them. If it has none and people follow their neighbours
    after a delay, by the fit of `explain`, each event links to its likeliest source.

    Parameters
    ----------
    net : Network or None
        Who hears from whom. A log with parents needs none.
    log : EventLog
        Who did it when.
    window : number, timedelta or str, optional
        An event links to the latest one by a neighbour less than this much earlier. With neither
        parents nor a delay, it is the round duration just above three quarters of those gaps.

    Returns
    -------
    Cascades
        Its frame has `starter`, `time`, `size`, `reach`, `depth`, `virality`, `core` and any
        `item`.

    References
    ----------
    González-Bailón, Borge-Holthoefer, Rivero and Moreno (2011). The dynamics of protest
    recruitment through an online network.

    Examples
    --------
    >>> log = gs.EventLog.from_frame({"node": [0, 1, 2], "time": [0, 1, 9]})
    >>> found = gs.cascades(gs.path_network(3), log, window=5)
    >>> found.frame.select("starter", "size", "reach").rows()
    [(0, 2, 3), (2, 1, 2)]
    """
    timeline = timeline_of(net, log).require_adopters()
    linker = linker_for(timeline, window)
    delay = linker.mean if isinstance(linker, Delays) else None
    return Cascades(timeline, linker, delay, provenance("cascades", window=window))


def linker_for(timeline: Timeline, window: Duration | None) -> Linker | None:
    """None stands for the log's parents."""
    by_parents = timeline.log.has_parents and window is None
    require_links(timeline, by_parents)
    if by_parents:
        return None
    delays = _delays_of(timeline) if window is None else None
    return delays or Window(timeline, choose_window(timeline, window))


def _delays_of(timeline: Timeline) -> Delays | None:
    if len(timeline.activations) < THIN_BELOW or not _hints_at_delay(timeline):
        return None
    known = Circumstances(entry=entry_by_node(None, timeline))
    mechanisms = Mechanisms(timeline, known, FIXED_RNG, Workers())
    fit = mechanisms.best_peer.fit
    if not fit.kernel.delay or not PlaceboTest(mechanisms, FIXED_RNG, None).timing_matters:
        return None
    likelihood = mechanisms.likelihood
    mean = mean_delay(likelihood, mechanisms.peers, fit).value
    return Delays(timeline.net, fit.kernel, likelihood.cohort.step, mean)


def _hints_at_delay(timeline: Timeline) -> bool:
    """A few rough fits to a sample of the people, which spare most logs the whole search."""
    net = timeline.net
    cohort = cohort_of(timeline, np.zeros(net.n_nodes, np.int32))
    simple = PeerKernel("simple")
    delayed = first_delayed(cohort, simple)
    immediate = [simple, *(PeerKernel("simple", mean=fade) for fade in first_fades(cohort))]

    luck = generator_for(FIXED_RNG, "glance").random(net.n_nodes)
    is_sampled = luck * len(cohort.adopters) < _GLANCED_AT
    peers = Peers(cohort, net, net.arcs.dates_only.where(is_sampled[net.arcs.heads]))
    likelihood = Likelihood(cohort, [])
    sample = likelihood.sample(is_sampled.astype(float))

    def best_score(kernels: list[PeerKernel]) -> float:
        fits = [likelihood.fit(each, peers.exposure(each), None, ROUGH, sample) for each in kernels]
        return max((fit.score for fit in fits), default=-math.inf)

    floor = best_score([NO_PEERS])
    gain = best_score(delayed) - floor
    return gain > _HINT and gain > _NEAR * (best_score(immediate) - floor)
