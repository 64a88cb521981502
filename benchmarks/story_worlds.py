"""Planted truths for comparing items, influence, sources and lockstep.

The simulators here share no code with the library's.
"""

import heapq
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import polars as pl
from scipy import sparse, stats
from scipy.sparse import csgraph

import groundswell as gs

DAY = 86_400


def shares(seed, count=40_000, ring=0, fresh=False, tastes=1, early_birds=False):
    """A log of unequal accounts and bursty items, and the accounts of a ring that acts six times.

    The ring pushes items of its own if `fresh`. With `tastes`, accounts keep to one of so many
    topics. With `early_birds`, each account has a pace of its own.
    """
    random = np.random.default_rng(seed)
    n_accounts = count // 8
    n_items = count // 20
    activity = random.lognormal(0, 1.2, n_accounts)
    popularity = random.lognormal(0, 1.5, n_items)
    nodes = random.choice(n_accounts, count, p=activity / activity.sum())
    items = random.choice(n_items, count, p=popularity / popularity.sum())
    nodes = nodes - nodes % tastes + items % tastes
    births = random.uniform(0, 30 * DAY, n_items + 6)
    waits = random.lognormal(7.5, 1.5, count)
    if early_birds:
        waits = random.exponential(3600, count) * random.lognormal(0, 1.5, count)[nodes]
    frame = pl.DataFrame({"node": nodes, "time": births[items] + waits, "item": items})

    members = random.choice(n_accounts, ring, replace=False)
    pushed = n_items + np.arange(6) if fresh else random.choice(n_items, 6, replace=False)
    moments = births[pushed] + random.lognormal(7.5, 1.5, 6)
    planted = {
        "node": np.tile(members, 6),
        "time": moments.repeat(ring) + random.uniform(0, 50, 6 * ring),
        "item": pushed.repeat(ring),
    }
    frame = frame.filter(~(pl.col("node").is_in(members) & pl.col("item").is_in(pushed)))
    log = gs.EventLog.from_frame(pl.concat([frame, pl.DataFrame(planted, frame.schema)]))
    return log, sorted(members.tolist())


def outbreak(adjacency, size, random, origins=1, chance=1.0, in_rounds=False):
    """The first `size` cases in order of time, their times, and the origins."""
    arcs = adjacency.tocoo()
    while True:
        is_live = random.random(arcs.nnz) < chance
        delays = random.exponential(size=is_live.sum())
        if in_rounds:
            delays = 1 + delays / 1000
        live = sparse.csr_array((delays, (arcs.row[is_live], arcs.col[is_live])), arcs.shape)
        sources = random.choice(arcs.shape[0], origins, replace=False)
        by_source = csgraph.dijkstra(live, indices=sources)
        firsts = np.argsort(by_source, axis=1)[:, : size // origins]
        if np.isfinite(np.take_along_axis(by_source, firsts, axis=1)).all():
            times = by_source.min(axis=0)
            cases = np.unique(firsts)
            cases = cases[np.argsort(times[cases])]
            return cases, times[cases], sources


def jordan_rank(adjacency, cases, source):
    """By the farthest case within the cases' own network. Ties get their mean rank."""
    steps = csgraph.shortest_path(adjacency[cases][:, cases], unweighted=True)
    return stats.rankdata(steps.max(axis=1))[cases == source][0]


def planted_chances(net, seed, spread):
    """A directed network whose chances differ by `spread` between tails, with R about 0.8."""
    random = np.random.default_rng(seed)
    arcs = net.to_scipy().tocoo()
    strengths = random.lognormal(0, spread, net.n_nodes)
    strengths /= strengths.mean()
    degrees = np.bincount(arcs.row, minlength=net.n_nodes)
    chances = (0.8 * strengths[arcs.row] / degrees[arcs.col].mean()).clip(max=0.9)
    return sparse.csr_array((chances, (arcs.row, arcs.col)), arcs.shape), strengths


def cascades_over(chances, seed, items, starters):
    """Independent cascades from random starters, who come at any of ten rounds."""
    random = np.random.default_rng(seed)
    rows = []
    for item in range(items):
        queue = [
            (random.integers(10), node, -1) for node in random.choice(chances.shape[0], starters)
        ]
        heapq.heapify(queue)
        active = set()
        while queue:
            time, node, parent = heapq.heappop(queue)
            if node in active:
                continue
            active.add(node)
            rows.append((item, node, time, None if parent < 0 else parent))
            own = slice(*chances.indptr[node : node + 2])
            for other in chances.indices[own][
                random.random(own.stop - own.start) < chances.data[own]
            ]:
                heapq.heappush(queue, (time + 1, other, node))
    return pl.DataFrame(
        rows, dict.fromkeys(["item", "node", "time", "parent"], pl.Int64), orient="row"
    )


def seeds_on(weighted, k):
    return gs.choose_seeds(weighted, gs.IndependentCascade("weight"), k=k, rng=1).nodes


def seeding_score(seeds, chances):
    """Their true spread, over that of as many seeds chosen from the true chances."""
    model = gs.IndependentCascade("weight")
    arcs = chances.tocoo()
    truth = gs.Network.from_edges(
        arcs.row, arcs.col, weights=arcs.data, direction="influences", nodes=range(arcs.shape[0])
    )
    choices = (seeds, seeds_on(truth, len(seeds)))
    ours, best = (gs.ensemble(truth, model, seeds=each, runs=4000, rng=2).mean for each in choices)
    return ours / best


@dataclass
class BudgetCase:
    net: gs.Network
    options: dict
    live: np.ndarray  # by world: a matrix of the arcs that are live
    chances: np.ndarray  # of each world
    best: float = 0


def budget_case(seed, blocks, n=11, random_arcs=10):
    """A network so small that every choice and every outcome of its coins can be listed."""
    random = np.random.default_rng(seed)
    pairs = [(int(random.integers(node)), node) for node in range(1, n)]
    pairs += [
        (int(one), int(other)) for one, other in random.integers(n, size=(n, 2)) if one != other
    ]
    tails, heads = random.permutation(sorted(set(pairs))).T
    weights = np.ones(len(tails))
    weights[:random_arcs] = random.uniform(0.1, 0.7, random_arcs)
    coins = np.array(list(product([0, 1], repeat=random_arcs)))
    live = np.zeros((len(coins), n, n), bool)
    live[:, tails, heads] = np.pad(
        coins, ((0, 0), (0, len(tails) - random_arcs)), constant_values=1
    )
    chances = np.where(coins, weights[:random_arcs], 1 - weights[:random_arcs]).prod(axis=1)

    costs = random.integers(1, 7, n) + np.bincount(tails, minlength=n)
    options = {"costs": dict(enumerate(costs.tolist())), "budget": 10}
    options |= {"seeds": [0]} if blocks else {}
    net = gs.Network.from_edges(tails, heads, weights=weights, direction="influences")
    case = BudgetCase(net, options, live, chances)
    choices = (list(each) for k in range(1, n) for each in combinations(range(blocks, n), k))
    case.best = max(exact_worth(case, each) for each in choices if costs[each].sum() <= 10)
    return case


def exact_worth(case, chosen):
    def spread(seeds, blocked):
        reached = np.zeros(case.live.shape[:2], bool)
        reached[:, seeds] = True
        for _ in range(case.live.shape[1]):
            reached |= (reached[:, :, None] & case.live).any(axis=1)
            reached[:, blocked] = False
        return case.chances @ reached.sum(axis=1)

    return spread([0], []) - spread([0], chosen) if "seeds" in case.options else spread(chosen, [])
