"""What a second core gives."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import groundswell as gs
from benchmarks.harness import graphs, heading, row, span, timed, top_seeds


def main():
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
    compare("IC 1/in-degree, threads", cascade, 8000, *threads)
    compare("IC 0.2, threads", gs.IndependentCascade(0.2), 4000, *threads)
    compare("SIR, threads", gs.SIR(0.3, 1), 80, *threads)
    spawn = get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as one, ProcessPoolExecutor(2, spawn) as two:
        compare(
            "IC 1/in-degree, process pool", cascade, 20_000, {"executor": one}, {"executor": two}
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
            "IC 1/in-degree, Dask workers", cascade, 20_000, {"executor": one}, {"executor": two}
        )
    return all(agreed)
