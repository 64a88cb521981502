"""The jobs of `benchmarks.sides`. They use only public names, so any revision can run them."""

import os
import subprocess
import sys
import tempfile
from functools import lru_cache
from pathlib import Path

import numpy as np

import groundswell as gs
from benchmarks.remote import serve

MODELS = {
    "SIR": lambda beta: gs.SIR(beta, 1),
    "SEIR": lambda beta: gs.SEIR(beta, 1, 1),
    "discrete SIR": lambda p: gs.SIR.discrete(p_infect=p, p_recover=0.3),
    "IC": gs.IndependentCascade,
    "LT": gs.LinearThreshold,
}


@lru_cache(1)
def _network(name):
    with np.load(f"{name}.npz") as saved:
        nodes = range(int(saved["n"]))
        direction = str(saved["direction"])
        return gs.Network.from_edges(*saved["ends"], direction=direction, nodes=nodes)


def _model(words):
    kind, *parameters = words
    return MODELS[kind](*parameters)


def _mean_and_error(sizes):
    return float(np.mean(sizes)), float(np.std(sizes, ddof=1) / len(sizes) ** 0.5)


def single_runs(graph, model, seeds, runs):
    net = _network(graph)
    model = _model(model)
    return lambda: _mean_and_error(
        [gs.simulate(net, model, seeds=seeds, rng=rng).size for rng in range(runs)]
    )


def ensemble(graph, model, seeds, runs):
    net = _network(graph)
    model = _model(model)
    return lambda: _mean_and_error(
        gs.ensemble(net, model, seeds=seeds, runs=runs, rng=1, threads=1).sizes
    )


def seeds(graph, model, k, repeats):
    net = _network(graph)
    model = _model(model)
    gs.choose_seeds(net, model, k=1, max_memory=1e6, rng=0, threads=1)  # compiles, and prepares
    return lambda: [gs.choose_seeds(net, model, k=k, rng=rng, threads=1).nodes for rng in repeats]


def _command(*words, **environment):
    """From start to exit, on one core."""
    core = {min(os.sched_getaffinity(0))}
    subprocess.run(
        [sys.executable, "-m", "groundswell", *words],
        env=os.environ | environment,
        preexec_fn=lambda: os.sched_setaffinity(0, core),
        capture_output=True,
        check=True,
    )


def report(nodes):
    files = ["--network", f"net{nodes}.csv", "--events", f"log{nodes}.csv"]
    return lambda: _command("report", *files, "--rng", "1", "-o", "report.html")


def demo(is_cold):
    def run():
        with tempfile.TemporaryDirectory() as folder:
            empty_cache = {"NUMBA_CACHE_DIR": folder} if is_cold else {}
            _command("demo", "-o", str(Path(folder, "demo")), **empty_cache)

    return run


if __name__ == "__main__":
    serve(single_runs, ensemble, seeds, report, demo)
