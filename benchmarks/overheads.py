"""What a small job costs."""

import subprocess
import sys

import numpy as np

import groundswell as gs
from benchmarks.harness import heading, row, span, timed


def _best(function, repeats):
    function()
    return min(timed(function)[0] for _ in range(repeats))


def _python(*words):
    return lambda: subprocess.run([sys.executable, *words], capture_output=True, check=True)


def main():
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
    return True
