"""Compartment models: states, and the transitions between them."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from groundswell.data.network import Network, check_network
from groundswell.errors import InputError, check_choice
from groundswell.hints import Distribution, Duration, PerNode
from groundswell.models.base import Model
from groundswell.models.mixing import edge_factor, offspring
from groundswell.models.node_values import NodeValues
from groundswell.models.rates import ByLayer, Rate
from groundswell.models.transitions import (
    Pace,
    Transition,
    check_probabilities,
    check_waits,
    infectious_states,
    pace_of,
    parse_transition,
    units_of,
)
from groundswell.models.waits import After, Length, Profile, profile_of, shown
from groundswell.runtime.arrays import Flags, Floats
from groundswell.tables.durations import UNITS
from groundswell.tables.frames import as_list

_MOST_STATES = 100  # the kernels hold a table of their cube


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Compartmental(Model):
    """What all compartment models share."""

    weighted: bool = False
    susceptibility: PerNode | NodeValues | None = None
    infectiousness: Mapping[Duration, float] | Distribution | After | None = None
    well_mixed: bool = False

    def __post_init__(self) -> None:
        check_choice("weighted", self.weighted, (False, True))
        check_choice("well_mixed", self.well_mixed, (False, True))
        if self.well_mixed and (self.in_rounds or self.weighted or self.susceptibility is not None):
            raise InputError(
                "A well-mixed model has rates, and no weights or susceptibility. Take "
                "model.per_edge(net) first."
            )
        if self.susceptibility is not None:
            factors = NodeValues.of(self.susceptibility, "susceptibility").as_numbers()
            object.__setattr__(self, "susceptibility", factors)

    def _check_times(self) -> None:
        """Once the declaration can be read."""
        check_waits(self.transitions, self.waits)
        if self.profile is not None and self.in_rounds:
            raise InputError("infectiousness needs a model with rates, in continuous time.")
        if self.well_mixed:
            require_plain(self, "A well-mixed model")

    @property
    def declaration(self) -> Mapping[str, Any]:
        """The rate or probability of each transition, as `Compartments` takes them."""
        raise NotImplementedError

    @property
    def derived(self) -> dict[str, float]:
        """Quantities that follow from the rates, such as R₀."""
        return {}

    @property
    def settings(self) -> dict[str, object]:
        settings = super().settings
        if not self.well_mixed:
            del settings["well_mixed"]
        return settings

    @cached_property
    def transitions(self) -> tuple[Transition, ...]:
        """The declaration, as tuples of `before`, `contact`, `after` and `value`."""
        return tuple(map(parse_transition, self.declaration, self._paces))

    @cached_property
    def _paces(self) -> tuple[Pace, ...]:
        rules = self.declaration.items()
        return tuple(pace_of(rule, value, self.in_rounds) for rule, value in rules)

    @cached_property
    def waits(self) -> dict[int, After]:
        """The durations, by position among the `transitions`."""
        return {at: pace for at, pace in enumerate(self._paces) if isinstance(pace, After)}

    @cached_property
    def layer_rates(self) -> dict[int, ByLayer]:
        """The rates that differ by layer, by position among the `transitions`."""
        return {at: pace for at, pace in enumerate(self._paces) if isinstance(pace, ByLayer)}

    @cached_property
    def profile(self) -> Profile | None:
        """`infectiousness` as a table."""
        return None if self.infectiousness is None else profile_of(self.infectiousness)

    @property
    def is_plain(self) -> bool:
        """Whether every change has one rate, which always holds."""
        return not (self.waits or self.layer_rates or self.profile)

    @cached_property
    def units(self) -> set[bool]:
        """Holds True if some of its rates and times have a unit, and False if some have none."""
        units = {has_unit for pace in self._paces for has_unit in units_of(pace)}
        if self.profile is None:
            return units
        if isinstance(self.infectiousness, Mapping):
            return {*units, self.profile.has_unit}
        # Under a density, a contact rate is a number of contacts.
        own = [
            pace
            for rule, pace in zip(self.transitions, self._paces, strict=True)
            if not rule.contact
        ]
        return {self.profile.has_unit, *(unit for pace in own for unit in units_of(pace))}

    @property
    def has_brief_bare_stay(self) -> bool:
        """Whether a plain number, taken as seconds, would end a state within the hour."""
        return any(
            rule.contact is None and False in units_of(pace) and rule.value > 1 / UNITS["hour"]
            for rule, pace in zip(self.transitions, self._paces, strict=True)
        )

    @property
    def is_dated(self) -> bool:
        return True in self.units

    @cached_property
    def own_rates(self) -> Floats:
        """Of the changes that happen by themselves, by state and new state."""
        index = self.states.index
        rates = np.zeros((len(self.states),) * 2)
        for before, contact, after, value in self.transitions:
            if contact is None:
                rates[index(before), index(after)] += value
        return rates

    @cached_property
    def contact_rates(self) -> Floats:
        """Of the changes by contact, by the contact's state, the state and the new state."""
        index = self.states.index
        rates = np.zeros((len(self.states),) * 3)
        for before, contact, after, value in self.transitions:
            if contact is not None:
                rates[index(contact), index(before), index(after)] += value
        return rates

    @cached_property
    def leads_to(self) -> Flags:
        """Whether a node can get from one state to another, in one or more transitions."""
        leads: Flags = self.own_rates + self.contact_rates.sum(axis=0) > 0
        for middle in range(len(leads)):
            leads |= leads[:, [middle]] & leads[middle]
        return leads

    @property
    def settles(self) -> bool:
        return not self.leads_to.diagonal().any()

    @property
    def adopts_once(self) -> bool:
        return len(self.states) == 2 and not self.leads_to[1, 0]

    def per_edge(self, net: Network) -> Self:
        """Turn the contact rates of a well-mixed population into rates along a network's edges.

        R₀ stays the same, as far as the degrees tell it. In a model without one, such as SI, the
        contact rates are divided by the mean degree.

        Parameters
        ----------
        net : Network
            The network to run on. Its weights play no part.

        Returns
        -------
        Compartments, SIR or the like

        Examples
        --------
        >>> fitted = gs.SIR(beta=1.5, delta=1, well_mixed=True)
        >>> round(fitted.per_edge(gs.watts_strogatz(99, neighbours=4, p=0)).beta, 6)
        1.0
        """
        if not self.well_mixed:
            raise InputError(f"The rates of {self!r} are per edge already.")
        return self._scaled(edge_factor(self, check_network(net)))

    def _scaled(self, factor: float) -> Self:
        """With its contact rates multiplied, and taken as per edge."""
        raise NotImplementedError

    def __repr__(self) -> str:
        in_order = sorted(fields(self), key=lambda field: bool(field.kw_only))
        values = {field: getattr(self, field.name) for field in in_order}
        given = [f"{f.name}={shown(each)}" for f, each in values.items() if each is not f.default]
        return f"{type(self).__name__}({', '.join(given)})"


def require_plain(model: Compartmental, purpose: str) -> None:
    if not model.is_plain:
        raise InputError(
            f"{purpose} needs one plain rate for each change, and {model!r} has durations, layers "
            "or infectiousness. Simulate it with ensemble."
        )


def check_per_edge(model: Model) -> None:
    if isinstance(model, Compartmental) and model.well_mixed:
        raise InputError(
            f"{model!r} has the rates of a well-mixed population, as a fitted curve does. On every "
            "edge of a network they would be far too high. Use model.per_edge(net)."
        )


@dataclass(frozen=True, repr=False, eq=False)
class Compartments(Compartmental):
    """A compartment model that you declare.

    "I -> R" happens by itself. "S + I -> E" turns an S into an E, along each edge from an I.

    In a round, everyone acts on the states of the round before, and contacts go before changes that
    happen by themselves. One of several contacts is picked at random.

    Parameters
    ----------
    rates : mapping of str to float, optional
        The rate of each transition, in continuous time, perhaps with a unit: "0.5/d". One by
        contact may map each layer to its rate. One that happens by itself may have a duration
        instead: a SciPy distribution, a list of observed ones, a length such as "2d", or `After`.
    probabilities : mapping of str to float, optional
        In place of `rates`: the probability of each in a round.
    order : list of str, optional
        The states. Nodes start in the first, which by default is the first that is named.
    infectious : list of str, optional
        The states that count towards `size`. Seeds start in the first. By default they are "I", or
        else the first state that others catch something from, and every other state in which
        someone with that infection passes it on.
    weighted : bool, default False
        Whether a contact counts by its edge's weight. In rounds, that is as many tries.
    susceptibility : mapping or frame, optional
        For every node, a factor on the contacts that it receives.
    infectiousness : mapping or SciPy distribution, optional
        A factor on a case's contact rates, by the time since it left the first state: the factor
        from each time on, or a density.
    well_mixed : bool, default False
        Whether the contact rates are per person, as in a fitted curve, and not per edge. Such a
        model runs on a network only after `per_edge`.

    Examples
    --------
    >>> sirs = gs.Compartments({"S + I -> I": 0.5, "I -> R": 1, "R -> S": 0.1})
    >>> gs.simulate(gs.ring_network(9), sirs, seeds=[0], until=0).counts.rows()  # time, S, I, R
    [(0.0, 8, 1, 0)]
    """

    rates: Mapping[str, Rate | Length | After] | None = None
    _: KW_ONLY
    probabilities: Mapping[str, Rate] | None = None
    order: Sequence[str] | None = None
    infectious: Sequence[str] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        given = self.probabilities if self.rates is None else self.rates
        has_both = self.rates is not None and self.probabilities is not None
        if has_both or not isinstance(given, Mapping) or not given:
            raise InputError(
                "Compartments needs either rates= or probabilities=, such as "
                "{'S + I -> I': 0.3, 'I -> R': 1}."
            )
        object.__setattr__(self, "probabilities" if self.in_rounds else "rates", dict(given))
        self._check_states()
        self._check_times()
        if self.in_rounds:
            check_probabilities(self.transitions)

    def _check_states(self) -> None:
        states = self.states
        if len(set(states)) < len(states) or not 2 <= len(states) <= _MOST_STATES:
            raise InputError(f"A model needs from 2 to {_MOST_STATES} states, each named once.")
        if {"time", "node"} & set(states):
            raise InputError(
                "'time' and 'node' name columns of the results. Call the state something else."
            )
        for state in (*self._named, *self.active):
            check_choice("A state", state, states)
        if states[0] in self.active:
            raise InputError(
                f"Everyone starts in {states[0]!r}, so it cannot be infectious. List the states "
                "with order=, the susceptible one first."
            )

    @property
    def declaration(self) -> Mapping[str, Any]:
        return self.rates or self.probabilities or {}

    @cached_property
    def _named(self) -> tuple[str, ...]:
        named = [(rule.before, rule.after, rule.contact) for rule in self.transitions]
        return tuple(dict.fromkeys(state for states in named for state in states if state))

    @property
    def states(self) -> tuple[str, ...]:
        return self._named if self.order is None else tuple(self.order)

    @cached_property
    def active(self) -> tuple[str, ...]:
        if self.infectious:
            return tuple(as_list(self.infectious))
        return infectious_states(self.transitions, self.states)

    @property
    def derived(self) -> dict[str, float]:
        r0 = offspring(self)
        return {} if r0 is None else {"r0": r0}

    def _scaled(self, factor: float) -> Self:
        rates = {
            name: rule.value * factor if rule.contact else rule.value
            for name, rule in zip(self.declaration, self.transitions, strict=True)
        }
        return replace(self, rates=rates, well_mixed=False)

    @property
    def in_rounds(self) -> bool:
        return self.rates is None

    @property
    def needs_seeds(self) -> bool:
        first = self.states[0]
        return not any(rule.before == first and rule.contact is None for rule in self.transitions)
