"""Adoption as a hazard: a background rate plus a peer term.

This is the model that `explain` fits.
"""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np

from groundswell.data.labels import Labels
from groundswell.data.network import Network
from groundswell.data.node_values import NodeValues
from groundswell.errors import (
    InputError,
    check_choice,
    check_number,
    check_positive,
    check_probability,
)
from groundswell.models.base import Model
from groundswell.runtime.arrays import Floats, Ints, plain

Mechanism: TypeAlias = Literal["spontaneous", "simple", "fractional", "threshold"]
MECHANISMS: tuple[Mechanism, ...] = ("spontaneous", "simple", "fractional", "threshold")


@dataclass(frozen=True, eq=False)
class Background:
    """The rate of adopting unprompted: `rates[group, period]` times the node's own factor.

    Period i begins at `starts[i]`, and the last one never ends.
    """

    starts: Floats
    rates: Floats
    groups: NodeValues | None = None
    factors: NodeValues | None = None

    @classmethod
    def of(cls, given: Any) -> "Background":
        if isinstance(given, Background):
            return given
        steps = {0: 0.0} | (dict(given) if isinstance(given, Mapping) else {0: given})
        starts = sorted(check_number("A time in background", start) for start in steps)
        rates = [check_number("background", steps[start]) for start in starts]
        return cls(np.array(starts), np.array([rates]))

    @lru_cache(maxsize=2)  # noqa: B019
    def on(self, labels: Labels) -> tuple[Ints, Floats]:
        """Each node's group and factor."""
        if self.groups is None or self.factors is None:
            return np.zeros(len(labels), np.int32), np.ones(len(labels))
        return plain(self.groups.aligned(labels), np.int32), self.factors.numbers(labels)

    def __repr__(self) -> str:
        groups, periods = self.rates.shape
        return (
            f"{self.rates[0, 0]:.4g}" if self.rates.size == 1 else f"<{groups} × {periods} rates>"
        )


@dataclass(frozen=True, repr=False)
class Adoption(Model):
    """Each node adopts, once, at the rate `background` plus a peer term that `mechanism` sets.

    - "spontaneous": no peer term.
    - "simple": `rate` for each active neighbour.
    - "fractional": `rate` times the active share of its neighbours.
    - "threshold": `rate`, from the moment that this share reaches `threshold`.

    `background` is a rate, or `{time: rate}` for one that changes. With `fade`, each peer term
    decays with that mean lifetime. With `step`, adoptions take effect at multiples of it.

    >>> model = gs.Adoption("simple", rate=50)
    >>> gs.simulate(gs.path_network(4), model, seeds=[0], rng=1).size
    4
    """

    mechanism: Mechanism
    rate: float = 0.0
    _: KW_ONLY
    background: Any = 0.0
    threshold: float | None = None
    fade: float | None = None
    step: float | None = None
    # A fitted model remembers how long its log was observed, and whether its unit is the second.
    observed: float = field(default=math.inf, metadata={"fitted": True})
    in_seconds: bool = field(default=False, metadata={"fitted": True})

    def __post_init__(self) -> None:
        check_choice("mechanism", self.mechanism, MECHANISMS)
        check_number("rate", self.rate)
        object.__setattr__(self, "background", Background.of(self.background))
        if self.mechanism == "spontaneous" and (self.rate or self.fade is not None):
            raise InputError("The spontaneous mechanism has no peer term, so no rate and no fade.")
        if (self.mechanism == "threshold") != (self.threshold is not None):
            raise InputError("threshold= goes with the threshold mechanism, and only with that.")
        for name in ("threshold", "fade", "step"):
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))
        check_probability("threshold", self.threshold or 0)

    @property
    def in_rounds(self) -> bool:
        return False

    @property
    def settles(self) -> bool:
        return not self.background.rates[:, -1].any()

    @property
    def usual_until(self) -> float:
        return self.observed

    @property
    def needs_seeds(self) -> bool:
        return not self.background.rates.any()

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in ("rate", "threshold", "fade", "step")}
        given = "".join(f", {name}={value:.4g}" for name, value in values.items() if value)
        return f"Adoption({self.mechanism!r}{given}, background={self.background!r})"


def peer_terms(net: Network, mechanism: Mechanism, threshold: float | None) -> tuple[Floats, Ints]:
    """For each node, the weight of an exposure and the one exposure that counts (0 for all)."""
    degrees = np.maximum(net.in_degrees, 1)
    weights = 1 / degrees if mechanism == "fractional" else np.ones(net.n_nodes)
    tipping = np.ceil((threshold or 0) * degrees * (1 - 1e-12))
    return weights, tipping.astype(np.int32)
