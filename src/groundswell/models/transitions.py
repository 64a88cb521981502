"""The transitions of a compartment model, and what follows from their shape alone."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from groundswell.errors import InputError
from groundswell.models.rates import ByLayer, PerSecond, rate_of
from groundswell.models.waits import After, is_wait, wait_of

_INSTANT = 1e-100  # stands for a mean length of 0

_RULE = re.compile(
    r"\s*(?P<before>\w+)\s*(?:\+\s*(?P<contact>\w+)\s*)?(?:->|→)\s*(?P<after>\w+)\s*"
)


class Transition(NamedTuple):
    before: str
    contact: str | None  # the state of the neighbour who causes it
    after: str
    value: float  # of a wait, one over its mean; of rates by layer, the highest


Pace: TypeAlias = float | ByLayer | After


def pace_of(rule: str, value: object, as_probability: bool) -> Pace:
    """What was given for a transition, checked."""
    by_contact = "+" in str(rule)
    if is_wait(value) and (by_contact or as_probability):
        raise InputError(
            f"{rule!r} cannot take a duration, which is for a change that happens by itself and "
            "in continuous time. Give it a number."
        )
    if is_wait(value):
        return wait_of(value)
    if isinstance(value, Mapping) and not by_contact:
        raise InputError(f"{rule!r} happens by itself, so it has no rate for each layer.")
    kind = "probability" if as_probability else "rate"
    return rate_of(f"The {kind} of {rule!r}", value, as_probability)


def units_of(pace: Pace) -> list[bool]:
    """For each of its numbers that is not 0, whether it was given with a unit."""
    if isinstance(pace, After):
        return [pace.has_unit] if pace.mean else []
    rates = pace.values() if isinstance(pace, ByLayer) else [pace]
    return [isinstance(rate, PerSecond) for rate in rates if rate]


def parse_transition(rule: object, pace: Pace) -> Transition:
    found = _RULE.fullmatch(rule) if isinstance(rule, str) else None
    if not found or found["before"] == found["after"]:
        raise InputError(
            f"Cannot read the transition {rule!r}. Write 'I -> R' for a change that happens by "
            "itself, and 'S + I -> E' for an S who turns E on contact with an I."
        )
    if isinstance(pace, After):
        pace = (1 if pace.chance is None else pace.chance) / max(pace.mean, _INSTANT)
    value = max(pace.values()) if isinstance(pace, ByLayer) else pace
    return Transition(found["before"], found["contact"], found["after"], float(value))


def check_waits(transitions: Sequence[Transition], waits: Mapping[int, After]) -> None:
    for state in {transitions[at].before for at in waits}:
        own = [
            at for at, rule in enumerate(transitions) if rule.before == state and not rule.contact
        ]
        chances = [waits[at].chance for at in own if at in waits]
        given = [chance for chance in chances if chance is not None]
        has_rivals = len(given) < len(own)
        if sum(given) > 1 + 1e-9 or (not has_rivals and sum(given) < 1 - 1e-9):
            raise InputError(
                f"The chances of the changes from {state!r} must sum to 1, not {sum(given):g}."
            )
    instant = [transitions[at] for at, wait in waits.items() if not wait.mean]
    for _ in transitions:  # what is left once the dead ends are gone is a cycle
        instant = [rule for rule in instant if any(rule.after == on.before for on in instant)]
    if instant:
        raise InputError(
            f"From {instant[0].before!r}, changes that take no time go round for ever."
        )


def check_probabilities(transitions: Iterable[Transition]) -> None:
    totals: dict[str, float] = {}
    for before, contact, _, value in transitions:
        cause = f"{before} + {contact}" if contact else before
        totals[cause] = totals.get(cause, 0) + value
        if totals[cause] > 1 + 1e-9:
            raise InputError(f"The probabilities of the transitions from {cause!r} sum above 1.")


def infectious_states(transitions: Sequence[Transition], states: Sequence[str]) -> tuple[str, ...]:
    """The main one, and any other in which someone with the same infection passes it on.

    The main one is "I", or else the first that others catch something from. A rival contagion, such
    as SEIZ's scepticism, is not among them.
    """
    susceptible = states[0]
    contacts = [rule.contact for rule in transitions if rule.contact]
    main = "I" if "I" in states else next(iter(contacts), states[1])
    catches = [rule for rule in transitions if rule.contact and rule.before == susceptible]

    def course_from(starts: Iterable[str]) -> set[str]:
        """These states, and all that they lead to by themselves before the first comes again."""
        course = set(starts)
        for _ in states:  # no course is longer than that
            onward = (rule for rule in transitions if not rule.contact and rule.before in course)
            course |= {rule.after for rule in onward} - {susceptible}
        return course

    infectious = [main]
    for _ in states:  # each state that is found may lead to another
        caught = [rule.after for rule in catches if rule.contact in infectious]
        infected = course_from([*infectious, *caught])
        for rule in catches:
            source = str(rule.contact)
            has_it = source in infected or main in course_from([source])
            gives_it = not course_from([rule.after]).isdisjoint([*infectious, source])
            if has_it and gives_it and source not in (*infectious, susceptible):
                infectious.append(source)
    return tuple(infectious)
