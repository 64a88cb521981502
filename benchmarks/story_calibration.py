"""How often comparisons of items, influence, budgets, sources and lockstep are right.

The parts on real data need the folder `shared` beside the repository.
"""

import argparse
import time
import warnings
from unittest import mock

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks import story_worlds as worlds
from benchmarks.harness import DATA, heading, row
from benchmarks.kernel_cache import use_fresh_kernel_cache
from groundswell.intervention import races

FIRST = 1000  # lower seeds were tuned on
GRAPHS = ("CA-GrQc.txt", "facebook_combined.txt", "NetHEPT.txt")
OUTBREAKS = {  # options of the simulator, and the shares that are seen and timed
    "SI": ({}, 1, 0),
    "SI, 30% unseen": ({}, 0.7, 0),
    "SI, a tenth timed": ({}, 1, 0.1),
    "SI, with dates of onset": ({}, 1, 1),
    "IC at 0.3": ({"chance": 0.3, "in_rounds": True}, 1, 0),
}


def graph(name):
    """On the nodes 0 to n - 1."""
    net = gs.read_network(DATA / "graphs" / name, direction="undirected", weight=False)
    return gs.Network.from_scipy(net.to_scipy(), direction="undirected")


def comparisons(count):
    log = gs.read_events(DATA / "twitter16" / "posts.csv.gz", keep=["label"])
    real = gs.compare_items(log, by="label").frame
    claims = 0
    for seed in range(FIRST, FIRST + 5 * count):
        labels = dict(zip(real["item"], real["label"].shuffle(seed), strict=True))
        claims += gs.compare_items(log, by=labels).differences["clear"].any()
    heading("twitter16 with its labels shuffled", "Shuffles", "With any difference")
    row(5 * count, claims)


def influence(_count):
    columns = ("Graph", "Influence", "Finding", "Singled out", "Seeds reach", "Top degree")
    heading("Items of 20 starters each, with no parents", *columns, "Ranks hold")
    for name in GRAPHS:
        net = graph(name)
        for kind, spread, items in (("unequal", 1, 1000), ("unequal", 1, 300), ("equal", 0, 300)):
            label = f"{kind}, {items:,} items"
            chances, strengths = worlds.planted_chances(net, FIRST, spread)
            posts = worlds.cascades_over(chances, FIRST, items, starters=20).drop("parent")
            found = gs.influence(net, gs.EventLog.from_frame(posts), rng=FIRST)
            frame = found.frame.sort("node")
            by_degree = net.degrees().sort("k_out", "node")["node"].tail(20).to_list()
            choices = (worlds.seeds_on(found.network, 20), by_degree)
            scores = [f"{worlds.seeding_score(seeds, chances):.1%}" for seeds in choices]
            ranks = pl.Series(strengths).rank(descending=True)
            holds = ranks.is_between(frame["best_rank"], frame["worst_rank"]).mean()
            held = "" if holds is None else f"{holds:.0%}"
            row(name, label, found.finding, frame["stands_out"].sum(), *scores, held)
        dealt = posts.with_columns(pl.col("time").shuffle(FIRST).over("item"))
        found = gs.influence(net, gs.EventLog.from_frame(dealt), rng=FIRST)
        row(name, "none, 300 items", found.finding, found.frame["stands_out"].sum(), "", "", "")


def budgets(count):
    heading("Budgets on 11 nodes, as shares of the exact optimum", "Choice", "Mean", "Least")
    for blocks in (False, True):
        choose = gs.choose_blocks if blocks else gs.choose_seeds
        cases = [worlds.budget_case(FIRST + index, blocks) for index in range(count)]
        for method, most in (("by default", races._MOST_ENUMERATED), ("as on large graphs", 0)):
            with mock.patch.object(races, "_MOST_ENUMERATED", most):
                model = gs.IndependentCascade("weight")
                plans = [choose(case.net, model, **case.options, rng=FIRST) for case in cases]
            pairs = zip(cases, plans, strict=True)
            shares = [worlds.exact_worth(case, plan.nodes) / case.best for case, plan in pairs]
            row(f"{choose.__name__}, {method}", f"{np.mean(shares):.1%}", f"{min(shares):.1%}")


def _search(net, adjacency, kind, random):
    options, seen, timed = OUTBREAKS[kind]
    size = round(np.exp(random.uniform(np.log(60), np.log(500))))
    cases, times, (source,) = worlds.outbreak(adjacency, size, random, **options)
    if timed == 1:
        times = times + random.gamma(4, times.std() / 4, size)
    known = pl.DataFrame({"node": cases, "time": times}).filter(random.random(size) < seen)
    is_timed = pl.Series(random.random(known.height) < timed)
    log = gs.EventLog.from_frame(known.with_columns(pl.when(is_timed).then("time").name.keep()))
    began = time.process_time()
    found = gs.find_source(net, log if timed else known["node"], rng=random, threads=1)
    seconds = time.process_time() - began
    place = found.frame["node"].index_of(source)
    rank = found.frame.height if place is None else place + 1
    jordan = worlds.jordan_rank(adjacency, cases, source) if seen == 1 else np.nan
    return rank, jordan, source in found.likely, found.several, seconds


def sources(count):
    columns = ("Graph", "Outbreaks", "Mean rank", "Jordan centre", "90% set holds", "Says several")
    heading("Outbreaks of 60 to 500 cases", *columns, "Slowest")
    for name in GRAPHS:
        net = graph(name)
        adjacency = net.to_scipy()
        random = np.random.default_rng(FIRST)
        for kind in OUTBREAKS:
            runs = count if kind == "SI" else count // 4
            found = np.array([_search(net, adjacency, kind, random) for _ in range(runs)])
            rank, jordan, held, several, _ = found.mean(axis=0)
            ranks = (f"{rank:.0f}", "" if np.isnan(jordan) else f"{jordan:.0f}")
            slowest = f"{found[:, -1].max():.1f} s"
            row(name, f"{runs} {kind}", *ranks, f"{held:.0%}", f"{several:.0%}", slowest)
        pairs = [worlds.outbreak(adjacency, 120, random, origins=2)[0] for _ in range(count // 4)]
        several = np.mean([gs.find_source(net, cases, rng=random).several for cases in pairs])
        row(name, f"{len(pairs)} with two origins", "", "", "", f"{several:.0%}", "")


def lockstep(count):
    heading(f"{count} logs of 40,000 shares", "World", "Ring found whole", "No ring, none found")
    kinds = {
        "plain": {},
        "the ring has its own items": {"fresh": True},
        "20 tastes": {"tastes": 20},
        "early birds": {"early_birds": True},
    }
    for name, world in kinds.items():
        whole = 0
        quiet = 0
        for seed in range(FIRST, FIRST + count):
            log, ring = worlds.shares(seed, ring=8, **world)
            whole += ring in gs.lockstep(log, window=60).groups["nodes"].to_list()
            quiet += gs.lockstep(worlds.shares(seed, **world)[0], window=60).frame.is_empty()
        row(name, f"{whole / count:.0%}", f"{quiet / count:.0%}")


SIMULATED = {"budgets": budgets, "lockstep": lockstep}
PARTS = SIMULATED | {"comparisons": comparisons, "influence": influence, "sources": sources}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--count", type=int, default=40, help="of trials in a row of a table")
    options = parser.parse_args()
    use_fresh_kernel_cache()
    warnings.simplefilter("ignore", gs.DataWarning)
    for part in options.parts or (PARTS if DATA.exists() else SIMULATED):
        PARTS[part](options.count)


if __name__ == "__main__":
    main()
