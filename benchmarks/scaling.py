"""Every function and command at three sizes, each in a process of its own, with its peak memory."""

import os
import pickle
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks.harness import heading, made_up_study, row, span, timed

SIZES = (10_000, 100_000, 1_000_000)
IC, SEEDS = gs.IndependentCascade(0.12), list(range(20))


def _in_items(log):
    """Of a hundred events each."""
    items = pl.int_range(pl.len()).shuffle(1) // 100
    return gs.EventLog.from_frame(log.frame.with_columns(item=items))


def _first_cases(net):
    return gs.simulate(net, gs.SI(1), seeds=[0], rng=1).events.frame["node"].head(500)


# Each takes the network, the log, and the number of nodes.
FUNCTIONS = {
    "read_network": lambda net, log, n: gs.read_network(f"net{n}.csv"),
    "read_events": lambda net, log, n: gs.read_events(f"log{n}.csv").audit,
    "Network.save, mutual, without": lambda net, log, n: (
        net.save("out.csv"),
        net.mutual(),
        net.without(SEEDS),
    ),
    "all generators": lambda net, log, n: [
        gs.path_network(n),
        gs.ring_network(n),
        gs.grid_network(100, n // 100),
        gs.tree_network(n, 1),
        gs.erdos_renyi(n, mean_degree=4),
        gs.watts_strogatz(n, neighbours=4, p=0.1),
        gs.preferential_attachment(n, m=2),
        gs.configuration_network(np.full(n, 4)),
        gs.planted_communities(n, communities=10, degree_in=3, degree_out=1),
    ],
    "core_numbers, k_core, giant_component": lambda net, log, n: (
        gs.core_numbers(net).frame,
        gs.k_core(net, 5),
        gs.giant_component(net),
    ),
    "communities": lambda net, log, n: gs.communities(net),
    "activation_thresholds, 19 shuffles": lambda net, log, n: (
        gs.activation_thresholds(net, log, shuffles=19).null
    ),
    "cascades": lambda net, log, n: gs.cascades(net, log).sensitivity,
    "exposure_curve, adoption_curve": lambda net, log, n: (
        gs.exposure_curve(net, log),
        gs.adoption_curve(log).frame,
    ),
    "reproduction_number": lambda net, log, n: gs.reproduction_number(net, log),
    "simulate, SIR": lambda net, log, n: (
        gs.simulate(net, gs.SIR(0.3, 1), seeds=SEEDS, rng=1).events
    ),
    "ensemble, 256 runs": lambda net, log, n: gs.ensemble(net, IC, seeds=SEEDS, runs=256),
    "sweep, phase_diagram": lambda net, log, n: (
        gs.sweep(net, [IC, gs.LinearThreshold()], seeds=SEEDS, runs=64),
        gs.phase_diagram(net, seeds=SEEDS, steps=3),
    ),
    "why_stopped, critical_threshold": lambda net, log, n: (
        gs.why_stopped(gs.simulate(net, gs.Threshold(0.3), seeds=SEEDS)),
        gs.critical_threshold(net, seeds=SEEDS),
    ),
    "theory.outbreak, sis_threshold": lambda net, log, n: (
        gs.theory.outbreak(net, gs.SIR(1, 1)),
        gs.theory.sis_threshold(net),
    ),
    "superstar_tree, fit_superstar": lambda net, log, n: gs.fit_superstar(
        gs.superstar_tree(n, 0.3)
    ).summary(),
    "explain": lambda net, log, n: gs.explain(net, log, rng=1).summary(),
    "forecast, 100 runs": lambda net, log, n: gs.forecast(net, log, horizon=2, runs=100, rng=1),
    "fit_curve, forecast from curves": lambda net, log, n: (
        gs.fit_curve(log, "sir", rng=1),
        gs.forecast(None, log, horizon=2, rng=1),
    ),
    "compare_items": lambda net, log, n: gs.compare_items(_in_items(log), net=net).frame,
    "lockstep": lambda net, log, n: gs.lockstep(_in_items(log), window=0.01),
    "find_source, 500 cases": lambda net, log, n: gs.find_source(net, _first_cases(net), rng=1),
    "choose_seeds, k = 10": lambda net, log, n: gs.choose_seeds(
        net, gs.IndependentCascade("1/in-degree"), k=10, rng=1
    ),
    "choose_blocks, k = 5": lambda net, log, n: gs.choose_blocks(
        net, gs.IndependentCascade(0.05), seeds=SEEDS, k=5, rng=1
    ),
}

_NET, _BOTH, _START = (
    "--network net{n}.csv",
    "--network net{n}.csv --events log{n}.csv",
    "--seeds 0 1 2 3 4",
)
COMMANDS = [
    f"report {_BOTH}",
    f"explain {_BOTH}",
    "forecast --events log{n}.csv --horizon 2",
    "fit --events log{n}.csv --model sir",
    f"seeds {_NET} --model lt --k 10",
    f"block {_NET} --model ic --p 0.05 {_START} --k 5",
    f"simulate {_NET} --model sir --beta 0.3 --delta 1 {_START} --rng 1",
    f"sweep {_NET} --model ic --vary p=0:0.2:3 --runs 64 {_START}",
    f"phase {_NET} --steps 3 {_START}",
    f"cores {_NET}",
    "superstar net{n}.csv",
]


def _cell(seconds, kilobytes):
    return f"{span(seconds)}, {kilobytes / 1024:,.0f} MB"


def _measure(name):
    """Runs in the child. The first size runs twice, so that loading the kernels is not timed."""
    cells = []
    for n in (SIZES[0], *SIZES):
        net, log = pickle.loads(Path(f"study{n}").read_bytes())
        seconds = timed(lambda net=net, log=log, n=n: FUNCTIONS[name](net, log, n))[0]
        cells.append(_cell(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))
    row(name, *cells[1:])


def child(folder, *words, quiet=False):
    """The seconds and the peak kilobytes of a Python process."""
    hidden = subprocess.DEVNULL if quiet else None
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
    # A fresh interpreter starts it, since a child begins with the peak of its parent.
    starter = (
        "import resource as r, subprocess as s, sys; s.run(sys.argv[2:], check=True); "
        "open(sys.argv[1], 'w').write(str(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss))"
    )
    command = [sys.executable, "-c", starter, "peak", sys.executable, *words]
    seconds = timed(
        lambda: subprocess.run(
            command, cwd=folder, env=environment, stdout=hidden, stderr=hidden, check=True
        )
    )[0]
    return seconds, int(Path(folder, "peak").read_text())


def main():
    columns = [f"{n:,} nodes" for n in SIZES]
    with tempfile.TemporaryDirectory() as folder:
        for n in SIZES:
            net, log = made_up_study(n)
            net.save(f"{folder}/net{n}.csv")
            log.frame.with_columns(pl.col("time").round(7)).write_csv(f"{folder}/log{n}.csv")
            Path(folder, f"study{n}").write_bytes(pickle.dumps((net, log)))
        heading("Functions, with 10 arcs and 1 event a node", "Function", *columns)
        for name in FUNCTIONS:
            child(folder, "-m", "benchmarks.scaling", name)
        heading("Commands, from start to exit", "Command", *columns)
        for line in COMMANDS:
            runs = [
                child(folder, "-m", "groundswell", *shlex.split(line.format(n=n)), quiet=True)
                for n in (SIZES[0], *SIZES)
            ]
            row(line.split()[0], *(_cell(*run) for run in runs[1:]))
    return True


if __name__ == "__main__":
    _measure(sys.argv[1])
