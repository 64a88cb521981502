"""Models in which a cascade runs along arcs that are live by chance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from groundswell.data.network import Network
from groundswell.errors import InputError, check_choice, check_probability
from groundswell.models.base import Model
from groundswell.runtime.arrays import Floats

_RULES = ("1/in-degree", "weight")
_ROUNDING = 1e-3  # published weights are often cut to a few decimals


def _one_over_in_degree(net: Network) -> Floats:
    shares: Floats = (1 / np.maximum(net.in_degrees, 1))[net.arcs.heads]
    return shares


@dataclass(frozen=True)
class IndependentCascade(Model):
    """A newly active node gets one try, with probability `p`, at each node that it can reach.

    `p` is a number, "weight" for each edge's own, or "1/in-degree" of the receiving node.

    >>> gs.simulate(gs.path_network(5), gs.IndependentCascade(p=1), seeds=[0]).size
    5
    """

    p: float | Literal["weight", "1/in-degree"]

    def __post_init__(self) -> None:
        if isinstance(self.p, str):
            check_choice("p, if it is not a number,", self.p, _RULES)
        else:
            check_probability("p", self.p)

    def probabilities(self, net: Network) -> Floats:
        """The chance that each arc is live."""
        if self.p == "1/in-degree":
            return _one_over_in_degree(net)
        if self.p == "weight":
            weights = net.weights('p="weight"')
            net.refuse_arcs(weights > 1, 'p="weight" needs weights between 0 and 1')
            return weights
        return np.broadcast_to(float(self.p), len(net.arcs.heads))


@dataclass(frozen=True)
class LinearThreshold(Model):
    """A node activates once the weights from its active neighbours reach its own threshold.

    Thresholds are uniform on [0, 1] and drawn afresh for each run. `weights` is "1/in-degree", or
    "weight" for each edge's own; those into one node must not sum above 1.

    >>> gs.simulate(gs.path_network(2), gs.LinearThreshold(), seeds=[0]).size
    2
    """

    weights: Literal["1/in-degree", "weight"] = "1/in-degree"

    def __post_init__(self) -> None:
        check_choice("weights", self.weights, _RULES)

    def probabilities(self, net: Network) -> Floats:
        """The chance that each arc is the one live arc into its head."""
        if self.weights == "1/in-degree":
            return _one_over_in_degree(net)
        weights = net.weights('weights="weight"')
        totals = np.bincount(net.arcs.heads, weights, net.n_nodes)
        worst = int(totals.argmax())
        if totals[worst] > 1 + _ROUNDING:
            raise InputError(
                f"The weights into node {net.nodes[worst]!r} sum to {totals[worst]:.6g}, and "
                'LinearThreshold allows at most 1. Scale them, or use weights="1/in-degree".'
            )
        shares: Floats = weights / np.maximum(totals, 1)[net.arcs.heads]
        return shares
