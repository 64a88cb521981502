"""Compartment models: states, and the transitions between them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from groundswell.data.node_values import NodeValues
from groundswell.errors import InputError, check_choice, check_number, check_probability
from groundswell.models.base import Model
from groundswell.runtime.arrays import Flags

_TRANSITION = re.compile(r"\s*(\w+)\s*(?:\+\s*(\w+)\s*)?(?:->|→)\s*(\w+)\s*")
_MOST_STATES = 100


class Transition(NamedTuple):
    before: str
    contact: str | None  # the state of the neighbour who causes it
    after: str
    value: float


def _parse(rule: Any, value: Any, as_probability: bool) -> Transition:
    found = _TRANSITION.fullmatch(rule) if isinstance(rule, str) else None
    if not found or found[1] == found[3]:
        raise InputError(
            f"Cannot read the transition {rule!r}. Write 'I -> R' for a change that happens by "
            "itself, and 'S + I -> E' for an S who turns E on contact with an I."
        )
    check = check_probability if as_probability else check_number
    kind = "probability" if as_probability else "rate"
    return Transition(found[1], found[2], found[3], check(f"The {kind} of {rule!r}", value))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Compartmental(Model):
    """What all compartment models share. Contacts count by edge weight if `weighted`, and by the
    receiving node's `susceptibility`, a mapping or frame with a factor for every node."""

    weighted: bool = False
    susceptibility: Any = None

    def __post_init__(self) -> None:
        check_choice("weighted", self.weighted, (False, True))
        if self.susceptibility is not None:
            factors = NodeValues.of(self.susceptibility, "susceptibility").as_numbers()
            object.__setattr__(self, "susceptibility", factors)

    def declaration(self) -> Mapping[str, float]:
        raise NotImplementedError

    @cached_property
    def transitions(self) -> tuple[Transition, ...]:
        return tuple(
            _parse(rule, value, self.in_rounds) for rule, value in self.declaration().items()
        )

    @cached_property
    def leads_to(self) -> Flags:
        """Whether a node can get from one state to another, in one or more transitions."""
        index = self.states.index
        leads = np.zeros((len(self.states),) * 2, bool)
        for before, _, after, value in self.transitions:
            leads[index(before), index(after)] |= value > 0
        for middle in range(len(leads)):
            leads |= leads[:, [middle]] & leads[middle]
        return leads

    @property
    def settles(self) -> bool:
        return not self.leads_to.diagonal().any()

    def __repr__(self) -> str:
        given = [(field, getattr(self, field.name)) for field in fields(self)]
        given.sort(key=lambda pair: bool(pair[0].kw_only))
        shown = [f"{field.name}={value!r}" for field, value in given if value is not field.default]
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False, eq=False)
class Compartments(Compartmental):
    """A model that you declare, with `rates` in continuous time or with `probabilities` per round.

    "I -> R" happens by itself. "S + I -> E" turns an S into an E, along each edge from an I. Nodes
    start in the first state that is named, unless `order` lists the states. `infectious` are those
    that count towards `size`, and seeds start in the first; by default that is "I", or else the
    first state that others catch something from.

    In a round, everyone acts on the states of the round before, and contacts go before changes that
    happen by themselves. One of several contacts is picked at random. A weight counts as that many
    contacts.

    >>> sirs = gs.Compartments({"S + I -> I": 0.5, "I -> R": 1, "R -> S": 0.1})
    >>> gs.simulate(gs.ring_network(9), sirs, seeds=[0], until=0).counts.rows()  # time, S, I, R
    [(0.0, 8, 1, 0)]
    """

    rates: Mapping[str, float] | None = None
    _: KW_ONLY
    probabilities: Mapping[str, float] | None = None
    order: Sequence[str] | None = None
    infectious: Sequence[str] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        given = self.probabilities if self.rates is None else self.rates
        if (
            not isinstance(given, Mapping)
            or not given
            or None not in (self.rates, self.probabilities)
        ):
            raise InputError(
                "Compartments needs either rates= or probabilities=, such as "
                "{'S + I -> I': 0.3, 'I -> R': 1}."
            )
        object.__setattr__(
            self, "rates" if self.probabilities is None else "probabilities", dict(given)
        )
        if not 2 <= len(set(self.states)) == len(self.states) <= _MOST_STATES:
            raise InputError(f"A model needs from 2 to {_MOST_STATES} states, each named once.")
        if {"time", "node"} & set(self.states):
            raise InputError(
                "'time' and 'node' name columns of the results. Call the state something else."
            )
        for state in (*self._named, *self.active):
            check_choice("A state", state, self.states)
        if self.states[0] in self.active:
            raise InputError(
                f"Everyone starts in {self.states[0]!r}, so it cannot be infectious. List the "
                "states with order=, the susceptible one first."
            )
        totals: dict[tuple[str, str | None], float] = {}
        for before, contact, _, value in self.transitions if self.in_rounds else ():
            totals[before, contact] = totals.get((before, contact), 0) + value
            if totals[before, contact] > 1 + 1e-9:
                rule = before + (f" + {contact}" if contact else "")
                raise InputError(f"The probabilities of the transitions from {rule!r} sum above 1.")

    def declaration(self) -> Mapping[str, float]:
        return self.rates or self.probabilities or {}

    @cached_property
    def _named(self) -> tuple[str, ...]:
        named = (
            state for t in self.transitions for state in (t.before, t.after, t.contact) if state
        )
        return tuple(dict.fromkeys(named))

    @property
    def states(self) -> tuple[str, ...]:
        return self._named if self.order is None else tuple(self.order)

    @cached_property
    def active(self) -> tuple[str, ...]:
        if self.infectious:
            return (
                (self.infectious,) if isinstance(self.infectious, str) else tuple(self.infectious)
            )
        contacts = [t.contact for t in self.transitions if t.contact] or [self.states[1]]
        return ("I",) if "I" in self.states else (contacts[0],)

    @property
    def in_rounds(self) -> bool:
        return self.rates is None

    @property
    def needs_seeds(self) -> bool:
        return not any(t.before == self.states[0] and t.contact is None for t in self.transitions)


@dataclass(frozen=True, repr=False, eq=False)
class Named(Compartmental):
    """A well-known model. Its class is named after its states."""

    # Each rate's name when it is a probability per round
    PER_ROUND: ClassVar[dict[str, str]] = {
        "beta": "p_infect",
        "delta": "p_recover",
        "sigma": "p_onset",
        "epsilon": "p_onset",
        "b": "p_doubt",
        "rho": "p_persuade",
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.parameters():
            (check_number if name in self.PER_ROUND else check_probability)(
                name, getattr(self, name)
            )

    @classmethod
    def parameters(cls) -> list[str]:
        return [field.name for field in fields(cls) if not field.kw_only]

    @classmethod
    def discrete(
        cls, *, weighted: bool = False, susceptibility: Any = None, **chances: float
    ) -> Compartments:
        """The same model in rounds, with probabilities in place of rates.

        They are `p_infect` for beta, `p_recover` for delta, `p_onset` for sigma or epsilon,
        `p_doubt` for b, and `p_persuade` for rho.

        >>> gs.SIR.discrete(p_infect=0.3, p_recover=0.5).probabilities
        {'S + I -> I': 0.3, 'I -> R': 0.5}
        """
        names = [cls.PER_ROUND.get(name, name) for name in cls.parameters()]
        if set(chances) != set(names):
            raise InputError(f"Discrete {cls.__name__} takes the probabilities {', '.join(names)}.")
        model = cls(*(check_probability(name, chances[name]) for name in names))
        options = {"order": model.states, "weighted": weighted, "susceptibility": susceptibility}
        return Compartments(probabilities=model.declaration(), **options)

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(type(self).__name__))

    @property
    def active(self) -> tuple[str, ...]:
        return ("I",)

    @property
    def in_rounds(self) -> bool:
        return False
