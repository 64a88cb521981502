"""A model and its start, from flags."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

import groundswell as gs
from groundswell.cli import time_flags
from groundswell.cli.typed import (
    declared,
    flags,
    ids,
    node_values,
    number_or_truth,
)
from groundswell.errors import InputError, check_choice, check_count, listing

_PER_NODE = ("fraction", "count", "susceptibility")


@Parameter(name="*", group=Group("Model", sort_key=4))
@dataclass(frozen=True, kw_only=True)
class ModelFlags:
    model: str | None = None
    """ic, lt, threshold, coordination, bilingual, si, sis, sir, seir, seiz, compartments or
    adoption."""
    p: str | None = None
    """ic: a probability, weight or 1/in-degree. seiz: the share who believe at once."""
    weights: Literal["1/in-degree", "weight"] | None = None
    """lt: where the weights come from."""
    fraction: str | None = None
    """threshold: the share of neighbours to exceed, such as 1/3, or a file with one per node."""
    count: str | None = None
    """threshold, adoption: the number of neighbours to reach. threshold: or a file of them."""
    a: str | None = None
    """coordination, bilingual: the payoff of A."""
    b: str | None = None
    """coordination, bilingual: the payoff of B. seiz: the contact rate with sceptics."""
    c: str | None = None
    """bilingual: the cost of playing both."""
    ties: Literal["stay", "switch"] | None = None
    """What an indifferent node does. By default it stays."""
    weighted: bool | None = None
    """Count neighbours, or contacts, by the weights of their edges."""
    beta: str | None = None
    """The rate of infection along one edge: 0.3, 0.3/d, or by layer household=0.3,class=0.01."""
    sigma: str | None = None
    """seir: the rate of turning infectious."""
    delta: Annotated[str | None, Parameter(alias="--gamma")] = None
    """The rate of recovery."""
    duration: str | None = None
    """In its place, the infectious period: 5, 5d, observed ones such as 3,4,8, or a distribution
    of SciPy's such as "gamma(4, scale=0.5)", perhaps followed by a unit."""
    latent: str | None = None
    """seir: in place of --sigma, the time until turning infectious, written likewise."""
    infectiousness: str | None = None
    """A factor by the time since infection: from each time on, as in 0=0.2,2=1, or a density."""
    rho: str | None = None
    """seiz: the contact rate between the exposed and believers."""
    epsilon: str | None = None
    """seiz: the rate at which the exposed come to believe by themselves."""
    l: str | None = None
    """seiz: the share who turn sceptic at once."""
    p_infect: str | None = None
    """In place of --beta, to run in rounds: the probability per edge and round."""
    p_recover: str | None = None
    """In place of --delta."""
    p_onset: str | None = None
    """In place of --sigma or --epsilon."""
    p_doubt: str | None = None
    """seiz: in place of --b."""
    p_persuade: str | None = None
    """seiz: in place of --rho."""
    susceptibility: str | None = None
    """A file with a factor per node on its contact rates."""
    rates: list[str] | None = None
    """compartments: such as "S + I -> I: 0.3" "I -> R: 1". A duration is written as in
    "E -> I: after 2d", and one branch of several as in "E -> A: after 2d chance=0.4"."""
    probabilities: list[str] | None = None
    """compartments: the same, per round."""
    mechanism: Literal["spontaneous", "simple", "fractional", "threshold", "count"] | None = None
    """adoption: the kind of peer term."""
    rate: str | None = None
    """adoption: the size of the peer term, or one for each layer: household=0.3,class=0.01."""
    background: str | None = None
    """adoption: the rate of adopting unprompted."""
    threshold: str | None = None
    """adoption: the share at which the threshold mechanism sets in."""
    fade: str | None = None
    """adoption: the mean lifetime of influence."""
    delay: str | None = None
    """adoption: in place of --fade, the mean age at which influence acts."""
    delay_shape: str | None = None
    """adoption: above 1; a higher one makes the delay more punctual."""
    immune: str | None = None
    """adoption: the share who never adopt."""

    def build(self, **varied: Any) -> gs.Model:
        from groundswell.models.epidemics import PER_ROUND, Epidemic

        name, kind = _model_class(self.model)
        typed = {flag: word for flag, word in asdict(self).items() if word is not None}
        del typed["model"]
        if typed.keys() & varied.keys():
            both = flags(sorted(typed.keys() & varied.keys()))
            raise InputError(f"{both} is both fixed and varied. Leave one out.")
        given = {flag: _value(flag, word) for flag, word in typed.items()} | varied

        maker: Callable[..., gs.Model] = kind
        label = f"The {name} model"
        parameters = inspect.signature(kind).parameters.values()
        is_needed = {each.name: each.default is each.empty for each in parameters}
        if issubclass(kind, Epidemic) and not given.keys().isdisjoint(PER_ROUND.values()):
            maker = kind.discrete
            label += " in rounds"
            own = [PER_ROUND.get(flag, flag) for flag in kind.RATES + kind.SHARES]
            is_needed = dict.fromkeys(own, True) | {"weighted": False, "susceptibility": False}
        extra = sorted(given.keys() - is_needed.keys())
        if extra:
            taken = flags(flag for flag in is_needed if flag in asdict(self))
            raise InputError(f"{label} has no {flags(extra)}. It takes {taken}.")
        missing = [flag for flag, needed in is_needed.items() if needed and flag not in given]
        if missing:
            raise InputError(f"The {name} model needs {flags(missing)}.")
        return maker(**given)


def _model_class(word: str | None) -> tuple[str, type[gs.Model]]:
    classes: dict[str, type[gs.Model]] = {
        "ic": gs.IndependentCascade,
        "lt": gs.LinearThreshold,
        "threshold": gs.Threshold,
        "coordination": gs.Coordination,
        "bilingual": gs.Bilingual,
        "si": gs.SI,
        "sis": gs.SIS,
        "sir": gs.SIR,
        "seir": gs.SEIR,
        "seiz": gs.SEIZ,
        "compartments": gs.Compartments,
        "adoption": gs.Adoption,
    }
    if word is None:
        raise InputError(f"Choose a model with --model: {listing(classes, 20)}.")
    name = word.lower().replace("-", "").replace("_", "")
    name = {"independentcascade": "ic", "linearthreshold": "lt"}.get(name, name)
    check_choice("--model", name, classes)
    return name, classes[name]


def _value(flag: str, word: str | bool | list[str]) -> Any:
    if isinstance(word, list):
        return declared(word, read=time_flags.pace)
    if isinstance(word, bool):
        return word
    if flag in ("duration", "latent"):
        return time_flags.length(word)
    if flag == "infectiousness":
        return time_flags.infectiousness(word)
    if flag in ("rate", "beta", "p_infect", "sigma", "delta"):
        return time_flags.pace(word)
    value = number_or_truth(word)
    names_file = isinstance(value, str) and not re.fullmatch(r"[\d.,%]+", value)
    return node_values(word) if flag in _PER_NODE and names_file else value


@Parameter(name="*", group=Group("Start and end", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class Start:
    seeds: list[str] | None = None
    """The first adopters, by id."""
    top_seeds: int | None = None
    """Take this many nodes with the most followers as seeds."""
    initial: str | None = None
    """A file of nodes and their starting states."""
    until: str | None = None
    """The time, or the round, at which to stop."""

    def options(self, net: gs.Network) -> dict[str, Any]:
        seeds: Any = ids(self.seeds, net)
        if self.top_seeds is not None:
            if seeds is not None:
                raise InputError("Give --seeds or --top-seeds, not both.")
            check_count("--top-seeds", self.top_seeds, 0, net.n_nodes)
            ranked = net.degrees().sort("k_out", descending=True, maintain_order=True)
            seeds = ranked["node"].head(self.top_seeds).to_list()
        return {
            "seeds": seeds,
            "initial": node_values(self.initial),
            "until": None if self.until is None else number_or_truth(self.until),
        }
