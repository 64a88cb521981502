"""Timing two ways to do one job, side by side, and printing the comparison."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks.remote import timed
from benchmarks.settings import ROWS
from groundswell.data.network import from_pairs

DATA = Path(__file__).parents[2] / "shared" / "data"
GENERATED = ("preferential attachment", "Erdős–Rényi", "small world")
_MOST_TRIES = 5
_PATIENCE_SECONDS = 1.5  # after so long on one row, no further turn begins


@dataclass
class Race:
    """Each side gives an answer, and `agree` says whether a peer's answer matches ours."""

    name: str
    ours: Callable
    peers: dict[str, Callable]
    agree: Callable = lambda ours, theirs: ours == theirs
    target: float | None = None
    units: Callable = lambda answer: 1  # what to divide a side's time by, if their work differs

    def run(self):
        self.ours()  # compiles, and prepares the network as the peers' constructors have
        ours, *others = best_of([self.ours, *self.peers.values()])
        peers = dict(zip(self.peers, others, strict=True))

        def per_unit(side):
            return side.seconds / self.units(side.answer)

        fastest = min(peers, key=lambda name: per_unit(peers[name]))
        ratio = per_unit(peers[fastest]) / per_unit(ours)
        same = all(self.agree(ours.answer, side.answer) for side in others)
        row(
            self.name,
            span(per_unit(ours)),
            fastest,
            span(per_unit(peers[fastest])),
            ratio_text(ratio),
            target_text(ratio, self.target),
            "yes" if same else "NO",
        )
        return ratio, same


def best_of(sides, patience=_PATIENCE_SECONDS):
    """Each side's quickest try. They take turns, and all get the same number of tries."""
    tries = [[] for _ in sides]
    spent = 0.0
    while len(tries[0]) < _MOST_TRIES and spent < patience:
        for side, own in zip(sides, tries, strict=True):
            own.append(timed(side))
            spent += own[-1].seconds
    return [min(own, key=lambda one: one.seconds) for own in tries]


def is_wanted(name):
    return re.search(os.environ.get(ROWS, ""), name) is not None


def ratio_text(ratio):
    return f"{ratio:.3g}×" if ratio < 1000 else f"{ratio:,.0f}×"


def target_text(ratio, target):
    return "" if target is None else f"{target:g}×" + " (missed)" * bool(ratio < target)


def span(seconds):
    unit, scale = next(
        (u, s)
        for u, s in (("s", 1), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9))
        if seconds * s >= 1 or u == "ns"
    )
    return (
        f"{seconds * scale:.3g} {unit}"
        if seconds * scale < 999.5
        else f"{seconds * scale:,.0f} {unit}"
    )


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


@cache
def shared(name):
    """A module of the shared folder."""
    sys.path.append(str(DATA.parent))
    return import_module(name)


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def run_races(title, races):
    """Print a table of races. Gives their ratios, and whether all answers agreed."""
    heading(
        title, "Job", "Groundswell", "Fastest peer", "Its time", "Ratio", "Target", "Same answer"
    )
    results = [race.run() for race in races if is_wanted(race.name)]
    return [ratio for ratio, _ in results], all(same for _, same in results)


def shuffled(net, rng=0):
    """The same network on the nodes 0 to n - 1, in an order that says nothing about it."""
    order = np.random.default_rng(rng).permutation(net.n_nodes)
    return from_pairs(net.n_nodes, order[net.arcs.tails()], order[net.arcs.heads])


def _nethept():
    ends = np.loadtxt(DATA / "graphs" / "NetHEPT.txt", int, skiprows=1, usecols=(0, 1))
    return gs.Network.from_edges(*ends.T, direction="influences")


def graphs(n=100_000):
    """The test graphs by name, each made when it is asked for."""
    made = {
        "preferential attachment": lambda: gs.preferential_attachment(n, m=5, rng=1),
        "Erdős–Rényi": lambda: gs.erdos_renyi(n, mean_degree=10, rng=1),
        "small world": lambda: gs.watts_strogatz(n, neighbours=10, p=0.1, rng=1),
    }
    for path in (DATA / "graphs" / "facebook_combined.txt", DATA / "graphs" / "CA-GrQc.txt"):
        if path.exists():
            made[path.stem] = lambda path=path: gs.read_network(path, direction="undirected")
    if (DATA / "graphs" / "NetHEPT.txt").exists():
        made["NetHEPT"] = _nethept
    return {name: lambda make=make: shuffled(make()) for name, make in made.items()}


def save_network(net, path):
    """For another interpreter. The nodes are 0 to n - 1."""
    ends = np.stack([net.arcs.tails(), net.arcs.heads])
    is_symmetric = np.array_equal(net.arcs.keys(), net.arcs_in.keys())
    if is_symmetric:
        ends = ends[:, ends[0] < ends[1]]
    direction = "undirected" if is_symmetric else "influences"
    np.savez(path, n=net.n_nodes, ends=ends, direction=direction)


def top_seeds(net, k=20):
    return np.argsort(-net.arcs.degrees, kind="stable")[:k].tolist()


def random_seeds(net, k=20):
    return np.random.default_rng(2).choice(net.n_nodes, k, replace=False).tolist()


def made_up_study(n):
    """A directed network with 10 arcs a node, and a log of n events in which half of them adopt."""
    random = np.random.default_rng(1)
    followed = random.permutation(n)[(n * random.random(10 * n) ** 2).astype(int)]
    net = gs.Network.from_edges(
        random.integers(n, size=10 * n), followed, direction="follows", nodes=range(n)
    )
    first = gs.simulate(
        net, gs.Adoption("simple", 0.04, background=0.01), until=10, rng=1
    ).events.frame.drop("parent")
    again = first.sample(n - first.height, with_replacement=True, seed=1)
    again = again.with_columns(
        time=pl.col("time") + (10 - pl.col("time")) * random.random(again.height)
    )
    return net, gs.EventLog.from_frame(pl.concat([first, again]))


def save_study(n, folder):
    """Write `made_up_study` to net{n}.csv and log{n}.csv, and give it."""
    net, log = made_up_study(n)
    edges = net.edges().select(follower="target", followee="source")
    edges.write_csv(Path(folder, f"net{n}.csv"))
    log.frame.with_columns(pl.col("time").round(7)).write_csv(Path(folder, f"log{n}.csv"))
    return net, log
