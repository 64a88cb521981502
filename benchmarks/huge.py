"""100,000,000 arcs and 10,000,000 events, from files to results."""

import resource
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks.harness import heading, row, span, timed
from benchmarks.scaling import child
from benchmarks.settings import sizes

NODES = 10 * sizes()[-1]
PARTS = 10


def _write(folder):
    random = np.random.default_rng(1)
    with Path(folder, "net.csv").open("wb") as stream:
        for part in range(PARTS):
            popular = (NODES * random.random(NODES) ** 2).astype(int)
            pl.DataFrame(
                {"follower": random.integers(NODES, size=NODES), "followee": popular}
            ).write_csv(stream, include_header=not part)
    times = np.datetime64("2024-01-01") + random.integers(10**10, size=NODES).astype(
        "timedelta64[ms]"
    )
    pl.DataFrame({"user": random.integers(NODES, size=NODES), "time": times}).write_csv(
        Path(folder, "log.csv")
    )


def _steps():
    def step(name, function):
        seconds, result = timed(function)
        row(
            name,
            span(seconds),
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB",
        )
        return result

    net = step("read_network", lambda: gs.read_network("net.csv"))
    log = step("read_events", lambda: gs.read_events("log.csv"))
    step("core_numbers", lambda: gs.core_numbers(net).frame.height)
    step("activation_thresholds", lambda: gs.activation_thresholds(net, log).frame.height)
    step("cascades", lambda: gs.cascades(net, log).frame.height)
    step("exposure_curve", lambda: gs.exposure_curve(net, log).stickiness)
    step(
        "ensemble, 128 runs",
        lambda: gs.ensemble(net, gs.IndependentCascade(0.2), seeds=range(20), runs=128).mean,
    )


def main():
    heading(f"{PARTS * NODES:,} arcs and {NODES:,} events", "Step", "Time", "Peak memory so far")
    with tempfile.TemporaryDirectory() as folder:
        _write(folder)
        child(folder, "-m", "benchmarks.huge")
    return True


if __name__ == "__main__":
    _steps()
