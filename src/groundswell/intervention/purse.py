"""What each node costs, and how much may be spent."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from groundswell.data.network import Network
from groundswell.errors import InputError, check_positive, listing
from groundswell.hints import PerNode
from groundswell.models.node_values import NodeValues
from groundswell.runtime.arrays import Flags, Floats, Ints, plain

_ROUNDING = 1e-9  # of the budget, so that 0.1 and 0.2 fit into 0.3


class Purse(NamedTuple):
    costs: Floats  # by node, and NaN for some that are no candidates
    budget: float

    @property
    def prices(self) -> Floats:
        """The costs, fit to divide by."""
        return np.fmax(self.costs, _ROUNDING * self.budget)

    def left_after(self, chosen: Ints | list[int]) -> float:
        return self.budget * (1 + _ROUNDING) - float(self.costs[chosen].sum())

    def affordable(self, candidates: Ints, chosen: Ints) -> Ints:
        is_open = (self.costs[candidates] <= self.left_after(chosen)) & ~np.isin(candidates, chosen)
        return np.asarray(candidates[is_open])

    def in_turn(self, nodes: Ints) -> Ints:
        """Each that can still be paid for."""
        taken = np.zeros(len(nodes), bool)
        left = self.left_after([])
        while len(open_ := np.flatnonzero(~taken & (self.costs[nodes] <= left))):
            spent = np.cumsum(self.costs[nodes[open_]])
            count = int(np.searchsorted(spent, left, "right"))
            taken[open_[:count]] = True
            left -= spent[count - 1]
        return np.asarray(nodes[taken])

    def full_choices(self, candidates: Ints) -> Iterator[Ints]:
        """Every choice to which no further candidate could be added."""
        costs = self.costs[candidates].tolist()
        to_come = np.append(np.cumsum(costs[::-1])[::-1], 0).tolist()

        def completions(chosen: list[int], at: int, left: float, passed: float) -> Iterator[Ints]:
            if left - to_come[at] >= passed:  # the cheapest that was passed over would still fit
                return
            if at == len(costs):
                yield candidates[chosen]
                return
            if costs[at] <= left:
                yield from completions([*chosen, at], at + 1, left - costs[at], passed)
            yield from completions(chosen, at + 1, left, min(passed, costs[at]))

        return completions([], 0, self.left_after([]), np.inf)


# The number of nodes to choose, or the money to choose them with
Limit: TypeAlias = int | Purse
# Adds nodes to a beginning for as long as it pays: among some candidates, by their gain per price
Filler: TypeAlias = Callable[[Ints, Ints, Floats], Ints]


def purse_of(net: Network, is_allowed: Flags, costs: PerNode | None, budget: float | None) -> Purse:
    if costs is None or budget is None:
        raise InputError("Give k, the number of nodes to choose, or both costs and budget.")
    budget = check_positive("budget", budget)
    given = NodeValues.of(costs, "costs", "cost", "price", gaps_allowed=True).as_numbers()
    numbers = plain(given.aligned(net.labels), np.float64)
    is_missing = is_allowed & np.isnan(numbers)
    if is_missing.any():
        raise InputError(
            f"costs has no value for {is_missing.sum():,} of the candidates: "
            f"{listing(net.nodes.filter(is_missing))}. Give each a cost, or name those who have "
            "one in candidates= (--candidates)."
        )
    purse = Purse(numbers, budget)
    if not (numbers[is_allowed] <= purse.left_after([])).any():
        raise InputError(f"A budget of {budget:,g} pays for none of the candidates.")
    return purse


def proposals(fill: Filler, purse: Purse, candidates: Ints, openings: Ints) -> list[Ints]:
    """By gain per price, by gain alone, and by gain per price after each of some `openings`.

    The first alone can spend so much on bargains that the one great node is out of reach.
    """
    nobody = candidates[:0]
    by_gain = fill(nobody, candidates, np.ones(len(purse.costs)))
    firsts = dict.fromkeys([*by_gain[:1], *openings])
    beginnings = [nobody, *(np.array([first], np.int32) for first in firsts)]
    return distinct([*(fill(each, candidates, purse.prices) for each in beginnings), by_gain])


def swaps(fill: Filler, purse: Purse, candidates: Ints, chosen: Ints, most: int) -> list[Ints]:
    """With each of the dearest of `chosen` given up in turn, and the money spent anew."""
    dearest = chosen[np.argsort(-purse.costs[chosen], kind="stable")[:most]]
    return [
        fill(chosen[chosen != node], candidates[candidates != node], purse.prices)
        for node in dearest
    ]


def distinct(choices: Iterable[Ints]) -> list[Ints]:
    found: dict[frozenset[int], Ints] = {}
    for choice in choices:
        if len(choice):
            found.setdefault(frozenset(choice.tolist()), choice)
    return list(found.values())


def stepwise(purse: Purse, best: Callable[[Ints, Ints, Floats], int]) -> Filler:
    """From a rule that picks one node, given those so far, the candidates and their prices."""

    def fill(chosen: Ints, candidates: Ints, prices: Floats) -> Ints:
        while len(options := purse.affordable(candidates, chosen)):
            chosen = np.append(chosen, best(chosen, options, prices)).astype(np.int32)
        return chosen

    return fill
