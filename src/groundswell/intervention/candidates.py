"""Who may be chosen, and whom one would choose without a model."""

import warnings
from dataclasses import replace

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.errors import DataWarning, InputError, check_count, listing
from groundswell.hints import Nodes, PerNode
from groundswell.intervention.purse import Limit, Purse, purse_of
from groundswell.models.node_values import NodeValues
from groundswell.results.words.numbers import counted
from groundswell.runtime.arrays import Flags, Floats, Ints, plain
from groundswell.runtime.streams import generator_for
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import NOBODY
from groundswell.structure.cores import cores_of

BASELINES = ("top degree", "top core", "random")


def eligible(
    setup: Setup,
    candidates: Nodes | None,
    exclude: Nodes | None,
    k: int | None,
    costs: PerNode | None,
    budget: float | None,
) -> tuple[Ints, Limit]:
    """The nodes that may be chosen, in order of degree, and how many of them.

    None that starts in a special state may.
    """
    labels = setup.net.labels
    is_allowed = np.full(len(labels), candidates is None)
    if candidates is not None:
        is_allowed[labels.require(candidates, "candidate")] = True
    if exclude is not None:
        is_allowed[labels.require(exclude, "node in exclude")] = False
    is_allowed[setup.starters.node] = False
    if k is None:
        purse = purse_of(setup.net, is_allowed, costs, budget)
        return purse.affordable(_by_degree(setup.net, is_allowed), NOBODY), purse
    if costs is not None or budget is not None:
        raise InputError("costs and budget take the place of k, so leave out one or the other.")
    available = int(is_allowed.sum())
    if check_count("k", k, 1) > available:
        raise InputError(
            f"k is {k:,}, but there are only {counted(available, 'candidate')} that are not seeds "
            "or excluded."
        )
    return _by_degree(setup.net, is_allowed), int(k)


def worth_of(net: Network, values: PerNode | None) -> Floats | None:
    """By node. Whoever has no value is worth nothing."""
    if values is None:
        return None
    given = NodeValues.of(values, "values", "value", "worth", gaps_allowed=True)
    if given.values.dtype == pl.Boolean:
        given = replace(given, values=given.values.cast(pl.Float64))
    worth = plain(given.as_numbers().aligned(net.labels).fill_null(0), np.float64)
    if not worth.any():
        raise InputError(
            f"values gives nobody in the network a value above 0. It has the ids "
            f"{listing(given.ids, 3)}, and the network {listing(net.nodes, 3)}."
        )
    strangers = given.ids.filter(net.labels.find_loosely(given.ids) < 0)
    if len(strangers):
        text = (
            f"{len(strangers):,} of the ids in values are not in the network: {listing(strangers)}."
        )
        warnings.warn(text, DataWarning, stacklevel=4)
    return worth


def _by_degree(net: Network, is_allowed: Flags) -> Ints:
    nodes = np.flatnonzero(is_allowed)
    # One key per node sorts far faster than a stable sort of their order would.
    keys = -net.arcs.degrees[nodes].astype(np.int64) << 32 | nodes
    return np.sort(keys).astype(np.int32)


def baselines(net: Network, candidates: Ints, limit: Limit, rng: int) -> dict[str, Ints]:
    """`candidates` are in order of degree."""
    count = len(candidates) if isinstance(limit, Purse) else limit
    by_core = candidates[np.argsort(-cores_of(net)[candidates], kind="stable")[:count]]
    at_random = generator_for(rng, "baseline").choice(candidates, count, replace=False)
    rules = dict(zip(BASELINES, (candidates[:count], by_core, at_random), strict=True))
    if isinstance(limit, Purse):
        return {name: limit.in_turn(nodes) for name, nodes in rules.items()}
    return rules
