"""Durations and interventions as they are typed."""

from __future__ import annotations

import ast
import re
import shlex
from dataclasses import dataclass
from typing import Any

from cyclopts import Group, Parameter

import groundswell as gs
from groundswell.cli.typed import ids, listed, number, number_or_truth, pairs
from groundswell.errors import InputError, check_choice

_DISTRIBUTION = re.compile(r"\s*(?P<call>\w+\s*\(.*\))\s*(?P<unit>[a-z]*)\s*")
_TRIGGER = re.compile(r"(?P<state>\w+)(?P<sign>[<>])(?P<level>.+)")
_TIMING = ("at", "until", "lasting", "every", "nodes", "where")
_OPTIONS = {"scale": (*_TIMING, "layer"), "move": (*_TIMING, "count", "share", "by")}
_EXAMPLES = "'scale 0 at=10d layer=school' or 'move S R at=1d every=1d count=500 by=degree'"


def length(text: str) -> Any:
    """A number, 2d, a sample such as 2,3,5, or gamma(4, scale=0.5)d; perhaps with chance=0.4."""
    text, has_chance, chance = text.partition("chance=")
    options = {"chance": number(chance)} if has_chance else {}
    found = _DISTRIBUTION.fullmatch(text)
    if found:
        value = _distribution(found["call"])
        options |= {"unit": found["unit"]} if found["unit"] else {}
    else:
        values = [number(word) for word in listed([text.strip()])]
        value = values[0] if len(values) == 1 else values
    return gs.After(value, **options) if options else value


def _distribution(call: str) -> Any:
    from scipy import stats

    try:
        tree: Any = ast.parse(call, mode="eval").body
        family = getattr(stats, tree.func.id)
        if isinstance(family, stats.rv_continuous | stats.rv_discrete):
            values = [+ast.literal_eval(value) for value in tree.args]
            options = {each.arg: +ast.literal_eval(each.value) for each in tree.keywords}
            return family(*values, **options)
    except (SyntaxError, ValueError, TypeError, AttributeError):
        pass
    raise InputError(
        f"Cannot read the distribution {call!r}. Write one of SciPy's with plain numbers, such as "
        "gamma(4, scale=0.5)."
    )


def pace(text: str) -> Any:
    """What follows a transition: a rate, one for each layer, or "after" and a length."""
    text = text.strip()
    if text.startswith("after ") or "(" in text:
        value = length(text.removeprefix("after "))
        return value if isinstance(value, gs.After) else gs.After(value)
    if "=" in text:
        by_layer = pairs(listed([text]), "A rate by layer", "household=0.3,class=0.01")
        return {layer.strip(): number(rate) for layer, rate in by_layer}
    return number_or_truth(text)


def infectiousness(text: str) -> Any:
    """A distribution, or the factor from each time on: 0=0.2,2=1,5=0.1."""
    if "(" in text:
        return length(text)
    steps = pairs(listed([text]), "--infectiousness", "0=0.2,2=1,5=0.1")
    return {number(age): number(factor) for age, factor in steps}


def intervention(text: str, net: gs.Network) -> gs.Scale | gs.Move:
    try:
        kind, *words = shlex.split(text)
    except ValueError:
        raise InputError(f"Cannot read the intervention {text!r}. Write {_EXAMPLES}.") from None
    kind = kind.lower()
    plain = [word for word in words if "=" not in word]
    if len(plain) != {"scale": 1, "move": 2}.get(kind):
        raise InputError(f"Cannot read the intervention {text!r}. Write {_EXAMPLES}, in quotes.")
    options: dict[str, Any] = {}
    for name, value in (word.split("=", 1) for word in words if "=" in word):
        check_choice(f"An option of {kind}", name, _OPTIONS[kind])
        own = "nodes" if name == "where" else name
        if own in options:
            raise InputError(f"{text!r} gives {own} twice. List several with commas.")
        options[own] = _option(name, value, net)
    return gs.Scale(number(plain[0]), **options) if kind == "scale" else gs.Move(*plain, **options)


def _option(name: str, value: str, net: gs.Network) -> Any:
    if name == "nodes":
        return ids([value], net)
    if name == "where":
        return _having(value, net)
    if name in ("layer", "by"):
        return value if name == "by" or value in net.layers else listed([value])
    found = _TRIGGER.fullmatch(value)
    if found and name in ("at", "until"):
        side = "above" if found["sign"] == ">" else "below"
        return gs.When(found["state"], **{side: number(found["level"])})
    return number(value)


def _having(condition: str, net: gs.Network) -> list[Any]:
    """The nodes with ATTRIBUTE:VALUE,VALUE."""
    name, _, values = condition.partition(":")
    check_choice("The attribute in where", name, net.attributes.columns[1:])
    own = net.attributes[name].cast(str)
    for value in listed([values]) or [""]:
        check_choice(f"A value of {name!r}", value, own.drop_nulls().unique().sort())
    return net.nodes.filter(own.is_in(listed([values])).fill_null(False)).to_list()


@Parameter(name="*", group=Group("Interventions and dates", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class Conditions:
    intervene: list[str] | None = None
    """Such as "scale 0 at=10d until=24d layer=school" or "move S R at=1d every=1d count=500
    by=degree". Both also take lasting=, nodes=1,2 or where=ATTRIBUTE:VALUE, a move takes share=,
    and a time may be a trigger such as I>100."""
    random_seeds: str | None = None
    """Draw this many seeds afresh in each run, or below 1 this share of the nodes."""
    step: str | None = None
    """On a dated network, the length of a round."""
    repeat: int | None = None
    """Play a dated network's contacts this many times in a row."""
    repeat_every: str | None = None
    """The time from one start of those to the next, such as 7d."""

    def lengthened(self, net: gs.Network) -> gs.Network:
        if self.repeat is None and self.repeat_every is not None:
            raise InputError("--repeat-every goes with --repeat.")
        return net if self.repeat is None else net.repeated(self.repeat, every=self.repeat_every)

    def options(self, net: gs.Network, start: dict[str, Any]) -> dict[str, Any]:
        """Added to those of the `start`."""
        interventions = [intervention(text, net) for text in self.intervene or ()]
        options = start | {"interventions": interventions or None}
        options["step"] = None if self.step is None else number(self.step)
        if self.random_seeds is not None:
            if start["seeds"] is not None:
                raise InputError("Give --random-seeds or other seeds, not both.")
            amount = number(self.random_seeds)
            is_share = not isinstance(amount, str) and 0 < amount < 1
            options["seeds"] = gs.RandomSeeds(**{"share" if is_share else "count": amount})
        return options
