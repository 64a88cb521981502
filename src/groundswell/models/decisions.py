"""Models in which people decide, by looking at their neighbours."""

import math
from dataclasses import KW_ONLY, dataclass, fields
from fractions import Fraction
from typing import Any, TypeAlias

from groundswell.errors import (
    InputError,
    check_choice,
    check_count,
    check_positive,
    check_probability,
)
from groundswell.hints import Distribution, PerNode
from groundswell.models.base import Model
from groundswell.models.distributions import check_support, is_distribution
from groundswell.models.exact import Number, Ties, exact, switches
from groundswell.models.node_values import NodeValues, is_per_node
from groundswell.models.waits import shown

Level: TypeAlias = Number | PerNode | NodeValues | Distribution

_MOST_STEPS = 500  # along each side of a grid of games


class _Game(Model):
    @property
    def states(self) -> tuple[str, ...]:
        return ("B", "A")


@dataclass(frozen=True)
class Threshold(_Game):
    """A node moves from B to A, for good, once enough of the nodes that it hears from have.

    A node that hears from nobody never moves.

    Parameters
    ----------
    fraction : float, mapping, frame or SciPy distribution, optional
        The share that must be exceeded: one for all, one for each node, or drawn for each run.
    count : the same, optional
        In place of `fraction`: at least this many.
    ties : {"stay", "switch"}, default "stay"
        With "switch", it is enough to reach the fraction.
    weighted : bool, default False
        Whether neighbours count by the weights of their edges.

    References
    ----------
    Granovetter (1978). Threshold models of collective behavior.

    Watts (2002). A simple model of global cascades on random networks.

    Examples
    --------
    >>> net = gs.path_network(4)
    >>> gs.simulate(net, gs.Threshold(fraction=0.5), seeds=[0]).size
    1
    >>> gs.simulate(net, gs.Threshold(fraction=0.5, ties="switch"), seeds=[0]).size
    4
    """

    fraction: "Level | None" = None
    _: KW_ONLY
    count: "Level | None" = None
    ties: Ties = "stay"
    weighted: bool = False

    def __post_init__(self) -> None:
        switches(self.ties)
        check_choice("weighted", self.weighted, (False, True))
        if (self.fraction is None) == (self.count is None):
            raise InputError("Threshold needs either fraction= or count=, and not both.")
        name = "fraction" if self.count is None else "count"
        most = 1 if self.count is None else math.inf
        if is_per_node(self.level):
            values = NodeValues.of(self.level, name, "threshold").as_numbers(most)
            if name == "count" and not self.weighted:
                values.refuse(values.values % 1 != 0, "must be a whole number")
            object.__setattr__(self, name, values)
        elif is_distribution(self.level):
            check_support(name, self.level, most)
        elif name == "fraction":
            check_probability(name, self.level)
        elif self.weighted:
            check_positive(name, self.level)
        else:
            check_count(name, self.level)

    @property
    def level(self) -> Any:
        """The fraction or the count, whichever was given."""
        return self.count if self.fraction is None else self.fraction

    def __repr__(self) -> str:
        given = [f"{field.name}={shown(getattr(self, field.name))}" for field in fields(self)]
        return f"Threshold({', '.join(given)})"


@dataclass(frozen=True)
class Coordination(_Game):
    """The game in which an edge pays when both of its ends play the same.

    A node moves to A once more than the share `q` of its neighbours have.

    Parameters
    ----------
    a, b : float or Fraction
        What an edge pays when both ends play A, and when both play B.
    ties, weighted : optional
        As in `Threshold`.

    References
    ----------
    Morris (2000). Contagion.

    Examples
    --------
    >>> gs.Coordination(a=3, b=2).q
    Fraction(2, 5)
    """

    a: Number
    b: Number
    _: KW_ONLY
    ties: Ties = "stay"
    weighted: bool = False

    def __post_init__(self) -> None:
        check_positive("a", self.a)
        check_positive("b", self.b)
        switches(self.ties)
        check_choice("weighted", self.weighted, (False, True))

    @property
    def q(self) -> Fraction:
        """The threshold b / (a + b), exactly."""
        return exact(self.b) / (exact(self.a) + exact(self.b))

    @property
    def as_threshold(self) -> Threshold:
        """The threshold model that behaves the same."""
        return Threshold(fraction=self.q, ties=self.ties, weighted=self.weighted)


@dataclass(frozen=True)
class Bilingual(Model):
    """The coordination game with a third choice, AB, that talks to everyone.

    All nodes play their best response at once, and seeds stay on A.

    Parameters
    ----------
    a, b : float or Fraction
        What an edge pays when both ends can speak A, and B.
    c : float or Fraction
        What a node pays, once, for playing AB.
    ties : {"stay", "switch"}, default "stay"
        A tie goes to the first of B, AB and A, or with "switch" to the last.

    References
    ----------
    Immorlica, Kleinberg, Mahdian and Wexler (2007). The role of compatibility in the diffusion of
    technologies through social networks.

    Examples
    --------
    >>> run = gs.simulate(gs.path_network(4), gs.Bilingual(3, 2, 1), seeds=[0])
    >>> run.frame["state"].to_list()
    ['A', 'AB', 'B', 'B']
    """

    a: Number
    b: Number
    c: Number
    _: KW_ONLY
    ties: Ties = "stay"

    def __post_init__(self) -> None:
        check_positive("a", self.a)
        check_positive("b", self.b)
        check_positive("c", self.c)
        switches(self.ties)

    @property
    def states(self) -> tuple[str, ...]:
        return ("B", "AB", "A")

    @property
    def active(self) -> tuple[str, ...]:
        return ("A", "AB")

    @property
    def payoff_terms(self) -> dict[str, list[Fraction]]:
        """By strategy: the pay for each neighbour on B, on AB and on A, and a constant."""
        a = exact(self.a)
        b = exact(self.b)
        c = exact(self.c)
        zero = Fraction(0)
        return {"B": [b, b, zero, zero], "AB": [b, max(a, b), a, -c], "A": [zero, a, a, zero]}


def bilingual_grid(
    a_max: Number, c_max: Number, b: Number, steps: int, ties: Ties
) -> list[Bilingual]:
    """The games at exact, even steps up to `a_max` and `c_max`, with `a` changing fastest."""
    check_positive("a_max", a_max)
    check_positive("c_max", c_max)
    steps = check_count("steps", steps, 2, _MOST_STEPS)
    payoffs = [exact(a_max) * step / steps for step in range(1, steps + 1)]
    costs = [exact(c_max) * step / steps for step in range(1, steps + 1)]
    return [Bilingual(a, b, c, ties=ties) for c in costs for a in payoffs]
