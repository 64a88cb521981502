"""Adoption as a hazard: a background rate plus a peer term. This is what `explain` fits."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from groundswell.data.labels import MAX_NODES
from groundswell.errors import (
    InputError,
    check_choice,
    check_count,
    check_number,
    check_positive,
    check_probability,
)
from groundswell.hints import Id
from groundswell.models.background import Background
from groundswell.models.base import Model
from groundswell.models.rates import has_rate_unit, one_rate
from groundswell.runtime.arrays import Floats, Ints
from groundswell.tables.durations import seconds_in

NEARLY = 1 - 1e-12  # 0.3 of 10 is 3, whatever the rounding
Mechanism: TypeAlias = Literal["spontaneous", "simple", "fractional", "threshold", "count"]
MECHANISMS: tuple[Mechanism, ...] = ("spontaneous", "simple", "fractional", "threshold", "count")
USUAL_DELAY_SHAPE = 3.0  # the delays' standard deviation is then about a third of their mean
_MOST_DELAY_SHAPE = 1000  # sharper delays would overflow


@dataclass(frozen=True, repr=False, eq=False)
class Adoption(Model):
    """Each node adopts, once, at a background rate plus a peer term. `explain` fits this model.

    Parameters
    ----------
    mechanism : {"spontaneous", "simple", "fractional", "threshold", "count"}
        The peer term: none; `rate` for each active neighbour; `rate` times the active share of
        neighbours; `rate` from the moment that this share reaches `threshold`; or from the moment
        that their number reaches `count`.
    rate : float or mapping of layer to float, default 0
        The size of the peer term. The simple and the fractional mechanism may have one for each
        layer of the network.
    background : float or mapping of time to float, default 0
        The rate of adopting unprompted, or from each time on.
    threshold : float, optional
        The share for the threshold mechanism.
    count : int, optional
        The number for the count mechanism.
    fade : float, optional
        The mean lifetime with which each peer term decays.
    delay : float, optional
        In place of `fade`: each peer term rises and falls, with this mean age. As with a fade, it
        adds up to `rate` times that mean.
    delay_shape : float, default 3
        The shape of the delay's Weibull law, above 1. A higher one is more punctual.
    immune : float, default 0
        The share who never adopt. Each run draws who they are.
    step : float, optional
        Adoptions take effect at multiples of this.
    observed : float, optional
        In a fitted model, the length of its log. A run with no `until` lasts as long.
    in_seconds : bool, default False
        Whether its unit of time is the second. It is if the rates and lengths above are given with
        units, such as "0.1/d" and "2h".

    References
    ----------
    Strang and Tuma (1993). Spatial and temporal heterogeneity in diffusion.

    Examples
    --------
    >>> model = gs.Adoption("simple", rate=50)
    >>> gs.simulate(gs.path_network(4), model, seeds=[0], rng=1).size
    4
    """

    mechanism: Mechanism
    rate: float | Mapping[Id | None, float] = 0.0
    _: KW_ONLY
    background: float | Mapping[float, float] | Background = 0.0
    threshold: float | None = None
    count: int | None = None
    fade: float | None = None
    delay: float | None = None
    delay_shape: float = USUAL_DELAY_SHAPE
    immune: float = 0.0
    step: float | None = None
    observed: float = math.inf
    in_seconds: bool = False

    def __post_init__(self) -> None:
        check_choice("mechanism", self.mechanism, MECHANISMS)
        self._read_units()
        self._check_rate()
        check_probability("immune", self.immune)
        object.__setattr__(self, "background", Background.of(self.background))
        for name, value in self._options.items():
            if value is not None:
                check_positive(name, value)
        self._check_response()
        self._check_course()

    def _read_units(self) -> None:
        """Rates such as "0.1/d" and lengths such as "2h" become numbers, in seconds."""
        units = set()
        for name in ("rate", "background", "fade", "delay", "step"):
            given = getattr(self, name)
            number = one_rate(name, given) if has_rate_unit(given) else None
            if name not in ("rate", "background"):
                number = seconds_in(given)
            if number is not None:
                object.__setattr__(self, name, float(number))
            if given:
                units.add(number is not None)
        if len(units) > 1:
            raise InputError("Give all of Adoption's rates and times a unit, or none of them.")
        if True in units:
            object.__setattr__(self, "in_seconds", True)

    def _check_rate(self) -> None:
        if not isinstance(self.rate, Mapping):
            check_number("rate", self.rate)
            return
        if self.mechanism not in ("simple", "fractional"):
            raise InputError("Only the simple and the fractional mechanism take a rate by layer.")
        rates = {name: check_number(f"rate[{name!r}]", rate) for name, rate in self.rate.items()}
        object.__setattr__(self, "rate", rates)

    def _check_response(self) -> None:
        for name, value in (("threshold", self.threshold), ("count", self.count)):
            if (self.mechanism == name) != (value is not None):
                raise InputError(f"{name}= goes with the {name} mechanism, and only with that.")
        if self.threshold is not None:
            check_probability("threshold", self.threshold)
        if self.count is not None:
            check_count("count", self.count, 1)

    def _check_course(self) -> None:
        if self.mechanism == "spontaneous" and (self.rate or self.fade or self.delay):
            raise InputError(
                "The spontaneous mechanism has no peer term, so no rate, fade or delay."
            )
        if self.fade and self.delay:
            raise InputError("Give fade or delay, not both: a delayed term fades by itself.")
        if not 1 < check_number("delay_shape", self.delay_shape) <= _MOST_DELAY_SHAPE:
            raise InputError(f"delay_shape must lie above 1, and at most at {_MOST_DELAY_SHAPE:,}.")

    @property
    def _options(self) -> dict[str, float | None]:
        return {
            "threshold": self.threshold,
            "count": self.count,
            "fade": self.fade,
            "delay": self.delay,
            "step": self.step,
        }

    @property
    def unprompted(self) -> Background:
        """The background in one form, however it was given."""
        return Background.of(self.background)

    @property
    def in_rounds(self) -> bool:
        return False

    @property
    def is_dated(self) -> bool:
        return self.in_seconds

    @property
    def settles(self) -> bool:
        return not self.unprompted.rates[:, -1].any()

    @property
    def adopts_once(self) -> bool:
        return True

    @property
    def usual_until(self) -> float:
        return self.observed

    @property
    def needs_seeds(self) -> bool:
        return not self.unprompted.rates.any()

    @property
    def settings(self) -> dict[str, object]:
        left_out = {"observed", "in_seconds"}
        if not self.delay:
            left_out.add("delay_shape")
        return {name: value for name, value in super().settings.items() if name not in left_out}

    def __repr__(self) -> str:
        shape = self.delay and self.delay_shape
        values = {"rate": self.rate, **self._options, "delay_shape": shape, "immune": self.immune}
        given = "".join(f", {name}={_short(value)}" for name, value in values.items() if value)
        return f"Adoption({self.mechanism!r}{given}, background={self.background!r})"


def _short(value: float | Mapping[Id | None, float]) -> str:
    if isinstance(value, Mapping):
        return repr({name: float(_short(rate)) for name, rate in value.items()})
    return f"{float(value):.4g}"


class Response(NamedTuple):
    """How each node responds to its neighbours."""

    weights: Floats  # of one exposure
    tipping: Ints  # the one exposure that counts, or 0 if all do


def response_of(
    in_degrees: Ints, mechanism: Mechanism, threshold: float | None, count: int | None
) -> Response:
    degrees = np.maximum(in_degrees, 1)
    weights = 1 / degrees if mechanism == "fractional" else np.ones(len(degrees))
    if threshold is None:
        return Response(weights, np.full(len(degrees), min(count or 0, MAX_NODES), np.int32))
    return Response(weights, np.ceil(threshold * degrees * NEARLY).astype(np.int32))
