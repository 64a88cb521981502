"""Epidemics, cascades and seeds, against a git revision."""

import math
from functools import partial
from pathlib import Path

import numpy as np

import groundswell as gs
from benchmarks.harness import (
    GENERATED,
    graphs,
    random_seeds,
    save_network,
    top_seeds,
)
from benchmarks.sides import Case, both_sides, run_cases

_LEAST_SPREAD = 0.995
_CHOICES = 3  # of seeds, each with another `rng`: one alone is noisy in time and in spread
_NEAR_TIES = ("Erdős–Rényi", "small world")  # one choice takes the release half a minute
_SPREAD_RUNS = 10_000
_CASCADE_SECONDS = 0.03  # for one try of a cascade row
_LEVEL = 0.95  # the same code differs by so much from one process to the next
_CASCADES = [("IC", "1/in-degree"), ("IC", 0.01), ("IC", 0.2), ("LT",)]
_CONTACTS = 3  # the rate of infection times the mean degree


class _Graph:
    """A test graph, made and saved for both sides when a row first needs it."""

    def __init__(self, name, make, folder):
        self.name = name
        self.is_large = name in GENERATED
        self._make = make
        self._path = Path(folder, f"{name}.npz")
        self._net = None

    @property
    def net(self):
        if self._net is None:
            self._net = self._make()
            save_network(self._net, self._path)
        return self._net


def _epidemics(graph):
    def job(name, kind, runs):
        net = graph.net
        beta = _CONTACTS / net.arcs.degrees.mean()
        model = (kind, beta / 3 if kind == "discrete SIR" else beta)
        return name, graph.name, model, random_seeds(net, net.n_nodes // 100), runs

    few = 6 if graph.is_large else 40
    many = 64 if graph.is_large else 512
    for title, name, kind, runs, target in [
        ("one SIR run", "single_runs", "SIR", few, 1.5),
        ("one discrete SIR run", "single_runs", "discrete SIR", few, 1.7),
        ("SIR ensemble", "ensemble", "SIR", many, 6),
        ("SEIR ensemble", "ensemble", "SEIR", many, 6),
    ]:
        yield Case(
            f"{graph.name}, {title}",
            partial(job, name, kind, runs),
            target,
            units=runs,
            warm_up=partial(job, name, kind, 2),
        )


def _cascades(graph, ours):
    def job(model, pick):
        start = ("ensemble", graph.name, model, pick(graph.net))
        ours.time(*start, 128)
        pilot = ours.time(*start, 1024).seconds / 1024
        return *start, 64 * math.ceil(_CASCADE_SECONDS / pilot / 64)

    for model in _CASCADES:
        for chosen, pick in (("top", top_seeds), ("random", random_seeds)):
            name = f"{graph.name}, {' '.join(map(str, model))}, {chosen} seeds"
            yield Case(name, partial(job, model, pick), _LEVEL)


def _seeding(graph):
    def job(model, choices):
        return "seeds", graph.name, model, min(50, graph.net.n_nodes), list(range(choices))

    def agree(model, ours, theirs):
        def spread(choices):
            runs = {"runs": _SPREAD_RUNS, "rng": 99, "threads": 1}
            return np.mean([gs.ensemble(graph.net, model, seeds=s, **runs).mean for s in choices])

        share = spread(ours) / spread(theirs)
        is_enough = share >= _LEAST_SPREAD
        return is_enough, f"{share:.2%} of the spread" + " (missed)" * (not is_enough)

    has_ties = graph.name in _NEAR_TIES
    choices = 1 if has_ties else _CHOICES
    for words, model in [
        (("IC", "1/in-degree"), gs.IndependentCascade("1/in-degree")),
        (("LT",), gs.LinearThreshold()),
    ][: 1 if has_ties else 2]:
        yield Case(
            f"{graph.name}, 50 seeds, {words[0]}",
            partial(job, words, choices),
            2 if graph.is_large else 5,
            partial(agree, model),
            units=choices,
            warm_up=partial(job, words, 0),
        )


def main():
    with both_sides() as (folder, ours, theirs):
        every = [_Graph(name, make, folder) for name, make in graphs().items()]
        tables = {
            "Epidemics from 1% of the nodes, time per run": _epidemics,
            "Cascades from 20 seeds, time per ensemble": partial(_cascades, ours=ours),
            "Choosing seeds": _seeding,
        }
        agreed = [
            run_cases(title, [case for graph in every for case in cases(graph)], ours, theirs)
            for title, cases in tables.items()
        ]
    return all(agreed)
