"""How often `explain` and `forecast` are right, on logs whose truth is planted.

The logs come from a plain simulator in this file, which shares no code with the library's.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from scipy import spatial

import groundswell as gs
from benchmarks.harness import heading, row
from benchmarks.kernel_cache import use_fresh_kernel_cache
from groundswell.data.network import from_pairs

N, END, HORIZON, TICK = 2000, 10.0, 3.0, 0.02


def _network(index, random):
    """One of four kinds in turn, the last of them directed."""
    if index % 4 == 0:
        return gs.erdos_renyi(N, mean_degree=8, rng=random)
    if index % 4 == 1:
        return gs.preferential_attachment(N, m=4, rng=random)
    if index % 4 == 2:
        return gs.planted_communities(N, communities=10, degree_in=6, degree_out=2, rng=random)
    followers = np.repeat(np.arange(N), random.geometric(1 / 8, N))
    return gs.Network.from_edges(
        followers, random.integers(N, size=len(followers)), direction="follows", nodes=range(N)
    )


def _bursts(random, count):
    centres, heights = random.uniform(0, END + HORIZON, (2, count))
    return lambda time: np.exp(-(((time - centres) / 0.25) ** 2)) @ (0.05 + heights / 50)


def _case(name, index, random):
    """A network, and the hazard of each node from the time, its exposure and its degree."""
    net = _network(index, random)
    if name in ("simple", "simple, fading", "simple, in ten steps"):
        rate = 0.12 if "fading" in name else 0.035
        return net, lambda time, active, degree: 0.012 + rate * active
    if name == "fractional":
        return net, lambda time, active, degree: 0.012 + 0.35 * active / degree
    if name == "threshold":
        share = random.uniform(0.2, 0.4)
        return net, lambda time, active, degree: 0.025 + 0.25 * (active / degree >= share)
    if name == "global bursts":
        bursts = _bursts(random, 4)
        return net, lambda time, active, degree: 0.02 + bursts(time)
    if name == "well-connected adopt readily":
        power = random.uniform(0.5, 1.2)
        return net, lambda time, active, degree: 0.05 * (degree / 8) ** power
    if name == "readiness varies smoothly over a map":
        places = random.random((N, 2))
        pairs = spatial.KDTree(places).query_pairs(0.038, output_type="ndarray").T
        rates = 0.03 * np.exp(np.sin(random.uniform(6, 14) * places + random.random(2)).sum(axis=1))
        return from_pairs(N, *pairs), lambda time, active, degree: rates
    count, outside = random.choice([5, 10, 20, 40]), random.choice([0.5, 1, 2])
    net = gs.planted_communities(
        N, communities=count, degree_in=8 - outside, degree_out=outside, rng=random
    )
    peaks, width = (
        np.repeat(random.uniform(0, END + HORIZON, count), N // count),
        random.uniform(0.5, 2),
    )
    return (
        net,
        lambda time, active, degree: 0.005 + 0.6 / width * np.exp(-(((time - peaks) / width) ** 2)),
    )


def planted_log(name, index):
    """The network, the log up to `END`, and the number of adopters at the horizon."""
    random = np.random.default_rng([index, *name.encode()])
    net, hazard = _case(name, index, random)
    heard, degree = net.to_scipy().T.tocsr(), net.degrees()["k_in"].to_numpy().clip(1)
    tick = 1.0 if "steps" in name else TICK
    kept = np.exp(-tick) if "fading" in name else 1
    times, active = np.full(N, np.inf), np.zeros(N)
    for time in np.arange(round((END + HORIZON) / tick)) * tick:
        new = (times == np.inf) & (random.exponential(size=N) < hazard(time, active, degree) * tick)
        times[new] = time + (tick if "steps" in name else tick * random.random(new.sum()))
        active = active * kept + heard @ new
    seen = np.flatnonzero(times <= END)
    log = gs.EventLog.from_frame({"node": seen, "time": times[seen]}, start=0, end=END)
    return net, log, np.isfinite(times).sum()


CASES = {
    "simple": "simple",
    "fractional": "fractional",
    "threshold": "threshold",
    "simple, fading": "simple",
    "simple, in ten steps": "simple",
    "global bursts": "spontaneous",
    "communities adopt at different times": "spontaneous",
    "well-connected adopt readily": "spontaneous",
    "readiness varies smoothly over a map": "spontaneous",
}


def trial(name, index):
    """Whether the verdict is the planted one, and whether the 90% interval holds the outcome."""
    net, log, outcome = planted_log(name, index)
    predicted = gs.forecast(net, log, horizon=HORIZON, runs=300, rng=index, threads=1)
    low, high = predicted.frame.select("low", "high").row(-1)
    return predicted.explanation.verdict == CASES[name], low <= outcome <= high


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=40, help="per case")
    parser.add_argument("--first", type=int, default=1000, help="lower numbers were tuned on")
    options = parser.parse_args()
    use_fresh_kernel_cache()
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
    heading(
        f"{options.logs} logs of {N:,} nodes per case",
        "Case",
        "Truth",
        "Verdict right",
        "90% interval covers",
    )
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name, truth in CASES.items():
            indices = range(options.first, options.first + options.logs)
            right, covered = np.mean(list(pool.map(partial(trial, name), indices)), axis=0)
            row(name, truth, f"{right:.1%}", f"{covered:.1%}")


if __name__ == "__main__":
    main()
