"""The peer term, apart from its size: which exposures count, and how each acts over time."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.data.arcs import Arcs
from groundswell.data.network import Network
from groundswell.inference.hazards.cohort import Cohort
from groundswell.inference.hazards.peer_kernels import Exposed, peer_exposure
from groundswell.measure.histories import histories
from groundswell.models.adoption import Mechanism, Response, response_of
from groundswell.models.course_kernels import Course, course_of
from groundswell.models.layer_rates import layer_members
from groundswell.runtime.arrays import Floats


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

    def response(self, net: Network) -> Response:
        return response_of(net, self.mechanism, self.threshold, self.count)


NO_PEERS = PeerKernel("spontaneous")


class Exposure(NamedTuple):
    """A kernel's values on one log. This is all that the likelihood knows of peers."""

    at_adoption: Floats  # by explained adoption
    by_node: Floats  # summed over the node's time at risk


class Peers:
    """A cohort's exposures along the arcs of a network, or along `some` of them."""

    def __init__(self, cohort: Cohort, net: Network, some: Arcs | None = None) -> None:
        self.net = net
        self._cohort = cohort
        self.exposed = self._along(net.arcs if some is None else some)

    def exposure(self, kernel: PeerKernel) -> Exposure:
        if kernel == NO_PEERS:
            return Exposure(np.zeros(len(self._cohort.adopters)), np.zeros(self.net.n_nodes))
        if not kernel.layers:
            return self._felt(self.exposed, kernel)
        at_adoption, by_node = self.by_layer(kernel)
        return Exposure(kernel.layers @ at_adoption, kernel.layers @ by_node)

    def by_layer(self, kernel: PeerKernel) -> Exposure:
        """With a row for each layer, and without their weights."""
        rows = [self._felt(exposed, kernel) for exposed in self._layers]
        return Exposure(*map(np.array, zip(*rows, strict=True)))

    @cached_property
    def _layers(self) -> list[Exposed]:
        arcs = self.net.arcs.bare()
        return [self._along(arcs.where(members)) for members in layer_members(self.net).values()]

    def _felt(self, exposed: Exposed, kernel: PeerKernel) -> Exposure:
        at_activation, by_node = peer_exposure(exposed, kernel.response(self.net), kernel.course)
        return Exposure(at_activation[self._cohort.explained], by_node)

    def _along(self, arcs: Arcs) -> Exposed:
        cohort = self._cohort
        past = histories(arcs, cohort.events)
        return Exposed(
            by_item=past.by_item,
            node=past.node,
            activation=past.activation,
            starts=past.starts,
            since=past.exposed,
            times=cohort.events.time,
            origins=cohort.origins,
            entry=np.empty(0) if cohort.bands is None else cohort.bands.entry,
            end=float(cohort.timeline.end),
            step=float(cohort.step),
        )
