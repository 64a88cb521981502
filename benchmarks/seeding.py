"""Choosing seeds, against PyNetIM's IMM."""

import groundswell as gs
from benchmarks.cascades import pynetim_graph
from benchmarks.harness import Race, graphs, run_races
from groundswell.models.cascades import chances_of

EPSILON = 0.1  # the usual setting in the literature, and the one that reaches its spread


def _race(name, net, kind, target):
    import pynetim

    model = gs.LinearThreshold() if kind == "LT" else gs.IndependentCascade("1/in-degree")
    graph = pynetim_graph(net, chances_of(net, model))

    def spread(seeds):
        return gs.ensemble(net, model, seeds=list(seeds), runs=5000, rng=2).mean

    return Race(
        f"{name}, {kind}",
        lambda: gs.choose_seeds(net, model, k=50, rng=1, threads=1).nodes,
        {"PyNetIM": lambda: pynetim.IMMAlgorithm(graph, kind, EPSILON, random_seed=1).run(50)},
        lambda ours, theirs: spread(ours) >= 0.99 * spread(theirs),
        target,
    )


def races():
    for name, make in graphs().items():
        if name == "preferential attachment":
            yield _race(name, make(), "IC", 100)
            yield _race(name, make(), "LT", None)
        elif name in ("facebook_combined", "CA-GrQc"):
            yield _race(name, make(), "IC", None)


def main():
    return run_races(
        "Choosing 50 seeds; the same answer is 99% of the peer's spread or more", races()
    )[1]
