"""The rate of adopting unprompted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from groundswell.data.network import Network
from groundswell.errors import check_number
from groundswell.models.node_values import NodeValues
from groundswell.runtime.arrays import Floats, Ints

LONG_AGO = -1e300  # the entry of someone who was always there


class Entries(NamedTuple):
    """Nobody adopts before their entry, and their background depends on the time since."""

    times: NodeValues
    waits: Floats  # where each band of the time since entry begins; the last never ends
    factors: Floats  # by band


@dataclass(frozen=True, eq=False)
class Background:
    """`rates[group, period]` times the node's own factor.

    Period i begins at `starts[i]`, and the last one never ends.
    """

    starts: Floats
    rates: Floats
    groups: NodeValues | None = None
    factors: NodeValues | None = None
    entries: Entries | None = None

    @classmethod
    def of(cls, given: "float | Mapping[float, float] | Background") -> "Background":
        if isinstance(given, Background):
            return given
        steps: dict[float, float] = {0: 0.0}
        steps.update(given if isinstance(given, Mapping) else {0: given})
        starts = sorted(check_number("A time in background", start) for start in steps)
        rates = [check_number("background", steps[start]) for start in starts]
        return cls(np.array(starts), np.array([rates]))

    def groups_on(self, net: Network) -> Ints:
        if self.groups is None:
            return np.zeros(net.n_nodes, np.int32)
        return self.groups.numbers(net).astype(np.int32)

    def factors_on(self, net: Network) -> Floats:
        return np.ones(net.n_nodes) if self.factors is None else self.factors.numbers(net)

    def __repr__(self) -> str:
        if self.rates.size == 1:
            return f"{self.rates.item():.4g}"
        groups, periods = self.rates.shape
        return f"<{groups} × {periods} rates>"
