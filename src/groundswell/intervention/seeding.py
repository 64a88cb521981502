"""Whom to seed."""

from functools import partial

from groundswell.data.network import Network
from groundswell.errors import InputError, check_positive
from groundswell.hints import Duration, Executor, Nodes, PerNode, Rng
from groundswell.intervention.candidates import eligible, worth_of
from groundswell.intervention.plan import Choice, Plan
from groundswell.intervention.purse import Limit, Purse
from groundswell.intervention.races import winner
from groundswell.intervention.reach import select
from groundswell.intervention.reach_budgets import rough_within, select_within
from groundswell.intervention.sampling import Sampling
from groundswell.intervention.search import by_search
from groundswell.intervention.spending import by_enumeration
from groundswell.intervention.trials import Trial
from groundswell.measure.generations import onward_degree
from groundswell.models.base import Model
from groundswell.models.cascades import Cascade, IndependentCascade, LinearThreshold
from groundswell.results.provenance import provenance, snapshot
from groundswell.results.words import plans as words
from groundswell.runtime.arrays import Ints
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng
from groundswell.simulation.starts import Initial, for_provenance, set_up

_STAND_INS = (0.5, 1.0, 2.0)  # times the chance at which a cascade just keeps going


def choose_seeds(
    net: Network,
    model: Model,
    *,
    k: int | None = None,
    costs: PerNode | None = None,
    budget: float | None = None,
    values: PerNode | None = None,
    candidates: Nodes | None = None,
    exclude: Nodes | None = None,
    seeds: Nodes | None = None,
    initial: "Initial | None" = None,
    until: Duration | None = None,
    max_memory: float | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Plan:
    """Choose the further seeds that spread it most.

    For IC and LT this samples until the quality has levelled off, and certifies how good the choice
    is. For other models, and to continue an earlier run, it searches by simulation.

    Parameters
    ----------
    net, model
        As in `simulate`.
    k : int, optional
        How many to choose.
    costs : mapping or frame, optional
        What each candidate costs.
    budget : float, optional
        With `costs`, and in place of `k`: how much may be spent.
    values : mapping or frame, optional
        What it is worth to reach each node, if not 1. Whoever is left out is worth nothing.
    candidates, exclude : list of ids, optional
        Choose only among these, and never among those.
    seeds : list of ids, optional
        Those already committed.
    initial, until : optional
        As in `simulate`.
    max_memory : float, optional
        The bytes that sampling may use. By default 400 MB or 10 kB a node, whichever is more, and
        at most half of what is free.
    rng, threads, executor : optional
        As in `ensemble`.

    Returns
    -------
    Plan
        Its frame has `node`, `gain` and `total_gain`, and with a budget `cost` and `spent`.

    References
    ----------
    Tang, Tang, Xiao and Yuan (2018). Online processing algorithms for influence maximization.

    Examples
    --------
    >>> plan = gs.choose_seeds(gs.tree_network(5, 1), gs.IndependentCascade(p=0.5), k=1, rng=1)
    >>> plan.nodes, round(plan.spread, 1)
    ([0], 3.5)
    """
    seeds = snapshot(seeds)
    candidates = snapshot(candidates)
    exclude = snapshot(exclude)
    rng = settle_rng(rng)
    origin = provenance(
        "choose_seeds",
        rng,
        model=model,
        k=k,
        budget=budget,
        costs=None if costs is None else "given",
        values=None if values is None else "given",
        candidates=candidates,
        exclude=exclude,
        seeds=seeds,
        initial=for_provenance(initial),
        until=until,
    )
    setup = set_up(net, model, [] if seeds is None else seeds, initial, until)
    allowed, limit = eligible(setup, candidates, exclude, k, costs, budget)
    trial = Trial(setup, blocks=False, worth=worth_of(setup.net, values))
    workers = Workers(threads, executor)
    is_plain = not setup.start.time and not net.is_dated
    if isinstance(model, IndependentCascade | LinearThreshold) and is_plain:
        memory = None if max_memory is None else check_positive("max_memory", max_memory)
        method = partial(_by_sampling, trial, model, allowed, limit, memory, rng, workers)
    elif max_memory is not None:
        raise InputError(
            "max_memory applies only to new runs of IndependentCascade and LinearThreshold, on a "
            "network without dates."
        )
    else:
        method = partial(_by_simulation, trial, allowed, limit, rng, workers)
    choice = by_enumeration(trial, limit, allowed, rng, workers) or method()
    return Plan(trial, choice, allowed, limit, workers.threads, origin)


def _by_simulation(
    trial: Trial, candidates: Ints, limit: Limit, rng: int, workers: Workers
) -> Choice:
    """Many cheap nodes are hard to tell apart by runs, so cascades propose whole choices too."""
    choice = by_search(trial, candidates, limit, rng, workers)
    if not isinstance(limit, Purse) or not trial.setup.net.n_edges:
        return choice
    critical = 1 / max(onward_degree(trial.setup.net), 1)
    cascades = [IndependentCascade(min(critical * factor, 1)) for factor in _STAND_INS]
    proposed = [
        rough_within(Sampling(trial, each, None, rng, workers), limit, candidates)
        for each in cascades
    ]
    best = winner(trial, [choice.nodes, *proposed], rng, workers)
    return choice if best is choice.nodes else Choice(best, words.BY_SEARCH)


def _by_sampling(
    trial: Trial,
    model: Cascade,
    candidates: Ints,
    limit: Limit,
    max_memory: float | None,
    rng: int,
    workers: Workers,
) -> Choice:
    sampling = Sampling(trial, model, max_memory, rng, workers)
    if isinstance(limit, Purse):
        return select_within(sampling, limit, candidates)
    return select(sampling, candidates, limit)
