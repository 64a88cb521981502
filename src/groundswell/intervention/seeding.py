"""Whom to seed."""

from groundswell.data.network import Network
from groundswell.errors import InputError, check_positive
from groundswell.hints import Duration, Executor, Nodes, Rng
from groundswell.intervention import reach
from groundswell.intervention.candidates import eligible
from groundswell.intervention.plan import Choice, Plan
from groundswell.intervention.search import or_better_baseline, search
from groundswell.intervention.trials import Trial
from groundswell.models.base import Model
from groundswell.models.cascades import IndependentCascade, LinearThreshold
from groundswell.results.provenance import provenance, snapshot
from groundswell.results.words import plans as words
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng
from groundswell.simulation.starts import Initial, for_provenance, set_up


def choose_seeds(
    net: Network,
    model: Model,
    *,
    k: int,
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
    k : int
        How many to choose.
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
        Its frame has `node`, `gain` and `total_gain`.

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
        candidates=candidates,
        exclude=exclude,
        seeds=seeds,
        initial=for_provenance(initial),
        until=until,
    )
    setup = set_up(net, model, [] if seeds is None else seeds, initial, until)
    allowed = eligible(setup, k, candidates, exclude)
    trial = Trial(setup, blocks=False)
    workers = Workers(threads, executor)
    if isinstance(model, IndependentCascade | LinearThreshold) and not setup.start.time:
        limit = None if max_memory is None else check_positive("max_memory", max_memory)
        choice = reach.select(setup, model, allowed, int(k), limit, rng, workers)
    elif max_memory is not None:
        raise InputError(
            "max_memory applies only to new runs of IndependentCascade and LinearThreshold."
        )
    else:
        choice = Choice(search(trial, allowed, int(k), rng, workers), words.BY_SEARCH)
        choice = or_better_baseline(trial, choice, allowed, rng, workers)
    return Plan(trial, choice, allowed, workers.threads, origin)
