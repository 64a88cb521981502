"""What a small job costs, and what a second core gives."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import groundswell as gs
from benchmarks.harness import graphs, heading, row, span, timed, top_seeds


def _best(function, repeats):
    function()
    return min(timed(function)[0] for _ in range(repeats))


def _python(*words, **environment):
    return lambda: subprocess.run(
        [sys.executable, *words], capture_output=True, check=True, env=os.environ | environment
    )


def _small_jobs():
    heading("Small jobs", "Job", "Time", "Yardstick")
    net, array = gs.erdos_renyi(10**6, mean_degree=10, rng=1), np.empty(10**6)
    fill = _best(lambda: array.fill(1), 200)
    for model in (
        gs.IndependentCascade(0.05),
        gs.LinearThreshold(),
        gs.Threshold(0.3),
        gs.Bilingual(2, 1, 1),
        gs.SIR(0.05, 1),
    ):
        seconds = _best(lambda model=model: gs.simulate(net, model, seeds=[7], rng=1).size, 50)
        row(
            f"One small {type(model).__name__} run on 1,000,000 nodes",
            span(seconds),
            f"{seconds / fill:.1f} fills of as many floats",
        )
    imports = _best(_python("-c", "import numpy, polars"), 5)
    row(
        "groundswell --help",
        span(_best(_python("-m", "groundswell", "--help"), 5)),
        f"importing NumPy and Polars takes {span(imports)}",
    )
    with tempfile.TemporaryDirectory() as folder:
        demo = _python("-m", "groundswell", "demo", "-o", folder, NUMBA_CACHE_DIR=folder)
        row(
            "groundswell demo, compiling",
            span(timed(demo)[0]),
            f"compiled, it takes {span(timed(demo)[0])}",
        )


def _two_cores():
    from distributed import Client, LocalCluster

    heading("Two cores against one", "Job", "One", "Two", "Ratio", "Same answer")
    net, agreed = graphs()["preferential attachment"](), []

    def compare(name, model, runs, one, two):
        def job(where, runs=runs):
            return lambda: (
                gs.ensemble(net, model, seeds=top_seeds(net), runs=runs, rng=1, **where).sizes
            )

        agreed.append(
            (job(one, runs // 20)() == job(two, runs // 20)()).all()
        )  # this also warms the workers
        times = np.min([[timed(job(where))[0] for where in (one, two)] for _ in range(2)], axis=0)
        row(name, *map(span, times), f"{times[0] / times[1]:.2f}×", "yes" if agreed[-1] else "NO")

    cascade, threads = gs.IndependentCascade("1/in-degree"), ({"threads": 1}, {"threads": 2})
    compare("IC 1/in-degree, threads", cascade, 20_000, *threads)
    compare("IC 0.2, threads", gs.IndependentCascade(0.2), 10_000, *threads)
    compare("SIR, threads", gs.SIR(0.3, 1), 80, *threads)
    spawn = get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as one, ProcessPoolExecutor(2, spawn) as two:
        compare(
            "IC 1/in-degree, process pool", cascade, 120_000, {"executor": one}, {"executor": two}
        )
    local = {
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "silence_logs": 50,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=1, **local) as small,
        LocalCluster(n_workers=2, **local) as large,
        Client(small) as one,
        Client(large) as two,
    ):
        compare(
            "IC 1/in-degree, Dask workers", cascade, 120_000, {"executor": one}, {"executor": two}
        )
    return all(agreed)


def main():
    _small_jobs()
    return _two_cores()
