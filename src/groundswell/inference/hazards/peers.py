"""The peer term, apart from its size: which exposures count, and how each acts over time."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.data.arcs import Arcs
from groundswell.data.layers import arcs_of_layer
from groundswell.data.neighbourhoods import degree_steps
from groundswell.data.network import Network, prepared
from groundswell.inference.hazards.cohort import Cohort
from groundswell.inference.hazards.dated_kernels import dated_exposure
from groundswell.inference.hazards.peer_kernels import Exposed, Terms, ages_for, peer_exposure
from groundswell.measure.histories import histories
from groundswell.measure.spell_kernels import Stretches
from groundswell.models.adoption import Mechanism, Response, response_of
from groundswell.models.course_kernels import Course, course_of
from groundswell.models.layer_rates import layer_members
from groundswell.models.response_kernels import rule_for
from groundswell.runtime.arrays import Floats, Ints, sum_by


@dataclass(frozen=True)
class PeerKernel:
    mechanism: Mechanism
    threshold: float | None = None
    count: int | None = None
    mean: float | None = None  # of the age at which an exposure acts; None if it lasts
    shape: float = 1.0  # of the Weibull law of that age
    layers: tuple[float, ...] = ()  # the weight of each, if they differ

    @property
    def is_additive(self) -> bool:
        return self.mechanism in ("simple", "fractional")

    @property
    def fade(self) -> float | None:
        return self.mean if self.shape == 1 else None

    @property
    def delay(self) -> float | None:
        return self.mean if self.shape > 1 else None

    @property
    def n_tuned(self) -> int:
        """How many of its values were chosen to suit the data."""
        values = (self.threshold, self.count, self.mean, self.delay)
        return sum(value is not None for value in values)

    @property
    def course(self) -> Course:
        return course_of(self.mean, self.shape)

    def response(self, degrees: Ints) -> Response:
        return response_of(degrees, self.mechanism, self.threshold, self.count)


NO_PEERS = PeerKernel("spontaneous")
_NO_STRETCHES = Stretches(*(np.empty(0, kind) for kind in (np.int64, float, np.int32, np.int32)))


class Exposure(NamedTuple):
    """A kernel's values on one log. This is all that the likelihood knows of peers."""

    at_adoption: Floats  # by explained adoption
    by_node: Floats  # summed over the node's time at risk


class Along:
    """A cohort's exposures along some arcs of a network."""

    def __init__(self, cohort: Cohort, net: Network, arcs: Arcs) -> None:
        self._net = net
        self._explained = cohort.explained
        end = float(cohort.timeline.end)
        past = histories(arcs, cohort.events, end, with_sources=True)
        self._past = past
        self.exposed = Exposed(
            by_item=past.by_item,
            node=past.node,
            activation=past.activation,
            starts=past.starts,
            since=past.exposed,
            sources=past.sources,
            opens=past.opens,
            closes=past.closes,
            times=cohort.events.time,
            origins=cohort.origins,
            entry=np.empty(0) if cohort.bands is None else cohort.bands.entry,
            end=end,
            step=float(cohort.step),
        )

    @cached_property
    def stretches(self) -> Stretches:
        return self._past.stretches(degree_steps(self._net))

    @cached_property
    def _degrees(self) -> Ints:
        """By record, so that a kernel reads them in order."""
        return self._net.in_degrees.take(self.exposed.node).astype(np.uint32)

    def _without_dates(self, kernel: PeerKernel) -> tuple[Floats, Floats]:
        exposed = self.exposed
        most = int(self._degrees.max(initial=0))
        by_degree = kernel.response(np.arange(most + 1))
        to_the_end, at_activation = np.empty((2, len(exposed.times)))
        terms = Terms(at_activation, np.empty(len(exposed.node)))
        given = (exposed, self._past.activations.offsets, by_degree, self._degrees, kernel.course)
        peer_exposure(*given, ages_for(most), to_the_end, terms)
        return at_activation, sum_by(exposed.node, terms.by_record, self._net.n_nodes)

    def felt(self, kernel: PeerKernel) -> Exposure:
        net = self._net
        if net.is_dated:
            stretches = _NO_STRETCHES if kernel.mechanism == "simple" else self.stretches
            rule = rule_for(kernel.mechanism, kernel.threshold, kernel.count)
            found = dated_exposure(self.exposed, stretches, rule, kernel.course, net.n_nodes)
        else:
            found = self._without_dates(kernel)
        at_activation, by_node = found
        return Exposure(at_activation[self._explained], by_node)


class Peers:
    """A cohort's exposures along the arcs of a network, or along `some` of them."""

    def __init__(self, cohort: Cohort, net: Network, some: Arcs | None = None) -> None:
        self.net = net
        self._cohort = cohort
        self.along = Along(cohort, net, net.arcs if some is None else some)
        self.exposed = self.along.exposed

    def exposure(self, kernel: PeerKernel) -> Exposure:
        if kernel == NO_PEERS:
            return Exposure(np.zeros(len(self._cohort.adopters)), np.zeros(self.net.n_nodes))
        if not kernel.layers:
            return self.along.felt(kernel)
        at_adoption, by_node = self.by_layer(kernel)
        return Exposure(kernel.layers @ at_adoption, kernel.layers @ by_node)

    def by_layer(self, kernel: PeerKernel) -> Exposure:
        """With a row for each layer, and without their weights."""
        rows = [layer.felt(kernel) for layer in self._layers]
        return Exposure(*map(np.array, zip(*rows, strict=True)))

    @cached_property
    def _layers(self) -> list[Along]:
        net = self.net
        layers = prepared(net, "layer arcs", lambda: _arcs_by_layer(net))
        return [Along(self._cohort, net, arcs) for arcs in layers]


def _arcs_by_layer(net: Network) -> list[Arcs]:
    """In the order of `layer_members`, each with its own dates."""
    return [
        arcs_of_layer(net.arcs, name).dates_only
        if net.is_dated and name is not None
        else net.arcs.dates_only.where(members)
        for name, members in layer_members(net).items()
    ]
