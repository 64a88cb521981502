"""Timing two ways to do one job, side by side, and printing the comparison."""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl

import groundswell as gs
from groundswell.data.network import from_pairs

DATA = Path(__file__).parents[2] / "shared" / "data"
_REPEATS, _PATIENCE_SECONDS = 5, 1.5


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
        sides = {"": self.ours, **self.peers}
        best, spent, answers = dict.fromkeys(sides, math.inf), dict.fromkeys(sides, 0.0), {}
        for _ in range(_REPEATS):
            for name, side in sides.items():
                if spent[name] < _PATIENCE_SECONDS:
                    seconds, answers[name] = timed(side)
                    spent[name] += seconds
                    best[name] = min(best[name], seconds / self.units(answers[name]))
        peer = min(self.peers, key=best.get)
        ratio = best[peer] / best[""]
        same = all(self.agree(answers[""], answers[name]) for name in self.peers)
        target = (
            ""
            if self.target is None
            else f"{self.target:g}×{'' if ratio >= self.target else ' (missed)'}"
        )
        row(
            self.name,
            span(best[""]),
            peer,
            span(best[peer]),
            f"{ratio:.3g}×" if ratio < 1000 else f"{ratio:,.0f}×",
            target,
            "yes" if same else "NO",
        )
        return ratio, same


def timed(function):
    began = time.perf_counter()
    answer = function()
    return time.perf_counter() - began, answer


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
    results = [race.run() for race in races]
    return [ratio for ratio, _ in results], all(same for _, same in results)


def shuffled(net, rng=0):
    """The same network on the nodes 0 to n - 1, in an order that says nothing about it."""
    order = np.random.default_rng(rng).permutation(net.n_nodes)
    return from_pairs(net.n_nodes, order[net.arcs.tails()], order[net.arcs.heads])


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
    return {name: lambda make=make: shuffled(make()) for name, make in made.items()}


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
