"""What the counts leave open: for each quantity, the values that they do not rule out."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from groundswell.inference.curves.problem import CurveProblem, joined, slopes_at
from groundswell.inference.curves.reach import least_r0
from groundswell.inference.curves.surprises import weigh
from groundswell.runtime.arrays import Floats

_PUSHES = 12
_STEPS = (5, 20)  # of a descent: a point that is well inside after the first needs no more
_FIRST_STRIDE = 0.1
_GROWTH = 2.5  # of a stride, from one push to the next
_FARTHEST = math.log(100)  # a derived quantity that can be pushed so far has no limit
_NEAR = 0.03  # of an interval's half-width: how closely its end is found
_MARGIN = 0.1  # of a bracket, by which a probe keeps clear of its ends
_STIFFNESS = 30  # standard deviations for missing the target by a stride
_SHORTEST_STRIDE = 1e-4  # for that purpose
_PINNED = 1e3  # the stiffness of a quantity that cannot move at all
_AT_BOUND = 0.1
_ROOM = 0.5  # of the allowance, that is left beyond the curve that is shown

_Quantity: TypeAlias = Callable[[Floats], Floats]  # by point, on the scale of the search


class _Probe(NamedTuple):
    point: Floats
    value: float
    distance: float  # from the best fit, where 1 is the end of the interval


class Profile:
    """95% profile intervals: each quantity is pushed both ways, while the others adjust."""

    def __init__(self, problem: CurveProblem, shown: Floats) -> None:
        self._problem = problem
        self._unknowns = problem.unknowns
        self._residuals, self._best = weigh(problem, shown)
        self._least_cost = self._residuals.cost(self._best)
        self._allowance = self._residuals.allowance(self._best)
        self._shown = shown
        self._names = [*problem.template.derived, *self._unknowns.names]
        self._good = [(self._best, 0.0)]  # points that were not ruled out, with their excess
        self._found: dict[str, tuple[float, float]] = {}

    def range(self, name: str) -> tuple[float, float]:
        """Of an unknown or a derived quantity. It reaches 0 or infinity if nothing stops it."""
        # Each search builds on those before it, so their order must not depend on the caller.
        for due in self._names[len(self._found) : self._names.index(name) + 1]:
            is_unknown = due in self._unknowns.names
            self._found[due] = self._of_unknown(due) if is_unknown else self._of_derived(due)
        return self._found[name]

    def allows(self, name: str, value: float) -> bool:
        """Whether an unknown may have this value, on the scale of the search."""
        quantity = partial(_column, self._unknowns.names.index(name))
        _, excess = self._held(quantity, self._best, value, _FIRST_STRIDE)
        return excess <= self._allowance

    def _of_unknown(self, name: str) -> tuple[float, float]:
        unknowns = self._unknowns
        at = unknowns.names.index(name)
        lowest = unknowns.lower[at] + _AT_BOUND
        highest = unknowns.upper[at] - _AT_BOUND
        ends = np.array(self._ends(partial(_column, at), lowest, highest))
        low, high = unknowns.values(ends[:, None])[:, at].clip(max=unknowns.ceilings[at])
        return float(low), float(high)

    def _of_derived(self, name: str) -> tuple[float, float]:
        quantity = partial(self._unknowns.log_derived, name)
        middle = quantity(self._best[None])[0]
        low, high = self._ends(quantity, min(middle, 0) - _FARTHEST, max(middle, 0) + _FARTHEST)
        least = math.exp(low)
        if name == "r0":
            lowest = self._outermost(quantity, -1, math.inf).point
            least = least_r0(self._problem, self._shown, lowest, least)
        return least, math.exp(high)

    def _ends(self, quantity: _Quantity, lowest: float, highest: float) -> tuple[float, float]:
        # The curve that is shown was fitted in another way. The more the two ways disagree, the
        # less either can be trusted.
        value = quantity(self._shown[None])[0]
        _, excess = self._held(quantity, self._shown, value, _FIRST_STRIDE)
        allowance = max(self._allowance, excess + _ROOM * self._allowance)
        return self._end(quantity, -1, lowest, allowance), self._end(
            quantity, 1, highest, allowance
        )

    def _end(self, quantity: _Quantity, sign: int, farthest: float, allowance: float) -> float:
        inside = self._outermost(quantity, sign, allowance)
        outside = None
        stride = max(_FIRST_STRIDE, abs(inside.value - quantity(self._best[None])[0]))
        for _ in range(_PUSHES):
            room = sign * (farthest - inside.value)
            if room <= 0:
                return sign * math.inf
            if outside is None:
                target = inside.value + sign * min(stride, room + _AT_BOUND / 2)
                stride *= _GROWTH
            else:
                target = _crossing(inside, outside, _MARGIN)
            point, excess = self._held(quantity, inside.point, target, abs(target - inside.value))
            probe = _Probe(point, quantity(point[None])[0], math.sqrt(excess / allowance))
            if abs(probe.distance - 1) < _NEAR:
                return _crossing(inside, probe) if probe.distance > 1 else probe.value
            if probe.distance > 1:
                outside = probe
            elif sign * (probe.value - inside.value) > 0:
                inside = probe
                self._good.append((point, excess))
        return inside.value if outside is None else _crossing(inside, outside)

    def _outermost(self, quantity: _Quantity, sign: int, allowance: float) -> _Probe:
        """Of the points known to fit well."""
        points, excesses = zip(*(good for good in self._good if good[1] < allowance), strict=True)
        values = quantity(np.array(points))
        at = (sign * values).argmax()
        return _Probe(points[at], values[at], math.sqrt(excesses[at] / allowance))

    def _held(
        self, quantity: _Quantity, start: Floats, target: float, stride: float
    ) -> tuple[Floats, float]:
        """The best point at which `quantity` is `target`, and how much more it costs."""
        stiffness = _STIFFNESS / min(max(stride, _SHORTEST_STRIDE), 1)
        # Rates that make no difference are kept from growing, since fast ones are slow to solve.
        extra = joined(lambda points: stiffness * (quantity(points) - target), self._unknowns.haste)
        point = start
        for steps in _STEPS:
            point = self._residuals.descend(point, extra, steps)
            excess = self._residuals.cost(point) - self._least_cost
            has_arrived = abs(quantity(point[None])[0] - target) * stiffness < 1
            if has_arrived and excess < _ROOM * self._allowance:
                return point, max(excess, 0)
        handicap = self._pliancy(quantity, self._best) - self._pliancy(quantity, point)
        return point, max(excess - max(handicap, 0), 0)

    def _pliancy(self, quantity: _Quantity, point: Floats) -> float:
        """How much of the noise the other unknowns can absorb: Cox and Reid's adjustment.

        Without it, a high R₀ wins too often, since its curve can be bent to chance most freely.
        """
        pinned = joined(self._residuals, lambda points: _PINNED * quantity(points))
        slopes = slopes_at(pinned, point)
        return float(np.linalg.slogdet(slopes.T @ slopes + np.eye(len(point)))[1])


def _column(at: int, points: Floats) -> Floats:
    return points[:, at]


def _crossing(inside: _Probe, outside: _Probe, margin: float = 0) -> float:
    """Where the distance would be 1, if it grew evenly. `margin` keeps it clear of both."""
    part = (1 - inside.distance) / (outside.distance - inside.distance)
    return inside.value + min(max(part, margin), 1 - margin) * (outside.value - inside.value)
