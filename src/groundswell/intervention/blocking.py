"""Whom to block."""

import math
from dataclasses import replace

import numpy as np

from groundswell.data.network import Network, subset
from groundswell.hints import Duration, Executor, Nodes, PerNode, Rng
from groundswell.intervention.candidates import eligible, worth_of
from groundswell.intervention.dominators import choose_by_dominators
from groundswell.intervention.plan import Choice, Plan
from groundswell.intervention.purse import Limit
from groundswell.intervention.search import by_search, or_better_baseline
from groundswell.intervention.spending import by_enumeration
from groundswell.intervention.trials import Trial
from groundswell.models.base import Model
from groundswell.models.cascades import IndependentCascade, LinearThreshold, rule_of
from groundswell.results.provenance import provenance, snapshot
from groundswell.results.words import plans as words
from groundswell.runtime.arrays import Ints
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng
from groundswell.simulation.engines.cascade import CascadeEngine
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.setup import Setup
from groundswell.simulation.starts import Initial, for_provenance, set_up

_ALL_TRIED_UP_TO = 32  # candidates, which is as many as the search looks at


def choose_blocks(
    net: Network,
    model: Model,
    *,
    k: int | None = None,
    costs: PerNode | None = None,
    budget: float | None = None,
    values: PerNode | None = None,
    seeds: Nodes | None = None,
    initial: "Initial | None" = None,
    candidates: Nodes | None = None,
    exclude: Nodes | None = None,
    until: Duration | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Plan:
    """Choose the nodes whose removal, as by `Network.without`, most reduces the spread.

    Parameters
    ----------
    net, model
        As in `simulate`.
    k : int, optional
        How many to choose.
    costs, budget, values : optional
        As in `choose_seeds`.
    seeds, initial, until : optional
        As in `simulate`. Those who are active at the start cannot be blocked. With no start at
        all, each run begins at one random node.
    candidates, exclude : list of ids, optional
        Choose only among these, and never among those.
    rng, threads, executor : optional
        As in `ensemble`.

    Returns
    -------
    Plan
        Its frame has `node`, `gain` and `total_gain`, and with a budget `cost` and `spent`.

    References
    ----------
    Xie, Zhang, Wang, Lin and Zhang (2023). Minimizing the influence of misinformation via vertex
    blocking.

    Examples
    --------
    >>> net = gs.path_network(6)
    >>> gs.choose_blocks(net, gs.IndependentCascade(p=0.9), seeds=[1], k=1, rng=1).nodes
    [2]
    """
    seeds = snapshot(seeds)
    candidates = snapshot(candidates)
    exclude = snapshot(exclude)
    rng = settle_rng(rng)
    origin = provenance(
        "choose_blocks",
        rng,
        model=model,
        k=k,
        budget=budget,
        costs=None if costs is None else "given",
        values=None if values is None else "given",
        seeds=seeds,
        initial=for_provenance(initial),
        candidates=candidates,
        exclude=exclude,
        until=until,
    )
    setup = set_up(net, model, [] if seeds is None else seeds, initial, until)
    if seeds is None and initial is None and model.needs_seeds:
        # The seed is drawn from the network as it stands, and not as it was before any removal.
        uncut = subset(net, np.ones(net.n_nodes, bool)) if net.cut else net
        setup = replace(set_up(uncut, model, [], None, until), has_random_seed=True)
    allowed, limit = eligible(setup, candidates, exclude, k, costs, budget)
    trial = Trial(setup, blocks=True, worth=worth_of(setup.net, values))
    workers = Workers(threads, executor)
    choice = by_enumeration(trial, limit, allowed, rng, workers)
    choice = choice or _step_by_step(trial, allowed, limit, rng, workers)
    return Plan(trial, choice, allowed, limit, workers.threads, origin)


def _step_by_step(
    trial: Trial, candidates: Ints, limit: Limit, rng: int, workers: Workers
) -> Choice:
    engine = _engine_with_dominators(trial.setup, candidates)
    if engine is None:
        return by_search(trial, candidates, limit, rng, workers)
    nodes = choose_by_dominators(trial, engine, candidates, limit, rng, workers)
    choice = Choice(nodes, words.BY_DOMINATORS)
    return or_better_baseline(trial, choice, candidates, limit, rng, workers)


def _engine_with_dominators(setup: Setup, candidates: Ints) -> CascadeEngine | None:
    """Dominators know nothing of rounds, nor that a removal raises its neighbours' 1/in-degree.

    The second matters little, except on a network small enough to try every node.
    """
    model = setup.model
    if not isinstance(model, IndependentCascade | LinearThreshold) or setup.until < math.inf:
        return None
    if rule_of(model) == "1/in-degree" and len(candidates) <= _ALL_TRIED_UP_TO:
        return None
    engine = engine_for(replace(setup, has_random_seed=False))
    return engine if isinstance(engine, CascadeEngine) else None
