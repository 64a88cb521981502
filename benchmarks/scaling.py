"""Every function at three sizes, each in a process of its own, with its peak memory."""

import gc
import os
import pickle
import resource
import signal
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks.harness import best_of, heading, is_wanted, row, save_study, span
from benchmarks.kernel_cache import ROOT
from benchmarks.remote import now, timed
from benchmarks.settings import sizes

SIZES = sizes()
_WARM_UP = 30_000  # nodes: enough to load every kernel, also those that small networks do without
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
    "influence": lambda net, log, n: gs.influence(net, _in_items(log)).frame,
    "lockstep": lambda net, log, n: gs.lockstep(_in_items(log), window=0.01),
    "find_source, 500 cases": lambda net, log, n: gs.find_source(net, _first_cases(net), rng=1),
    "choose_seeds, k = 10": lambda net, log, n: gs.choose_seeds(
        net, gs.IndependentCascade("1/in-degree"), k=10, rng=1
    ),
    "choose_blocks, k = 5": lambda net, log, n: gs.choose_blocks(
        net, gs.IndependentCascade(0.05), seeds=SEEDS, k=5, rng=1
    ),
}

_PROBE_SECONDS = 0.05
_PATIENCE_SECONDS = 12  # after so long on one function, its sizes are not tried again
_MOST_GROWTH = 15  # of the time, for ten times the input


class _SignalProbe:
    """Sends signals all the time. The longest wait for the handler is what Ctrl-C could take."""

    def __enter__(self):
        self.longest = 0.0
        self._last = now()
        signal.signal(signal.SIGALRM, self._note)
        signal.setitimer(signal.ITIMER_REAL, _PROBE_SECONDS, _PROBE_SECONDS)
        return self

    def _note(self, *_):
        self.longest = max(self.longest, now() - self._last)
        self._last = now()

    def __exit__(self, *error):
        signal.setitimer(signal.ITIMER_REAL, 0)


def cells(seconds, kilobytes):
    """From the times at all sizes, and the peak memory at the largest."""
    growth = seconds[-1] / seconds[-2]
    missed = " (missed)" * (growth > _MOST_GROWTH)
    return *map(span, seconds), f"{growth:.1f}×{missed}", f"{kilobytes / 1024:,.0f} MB"


def _time_once(name, n):
    gc.collect()  # or the last try's network would count towards the peak
    net, log = pickle.loads(Path(f"study{n}").read_bytes())
    with _SignalProbe() as probe:
        return timed(lambda: FUNCTIONS[name](net, log, n))._replace(answer=probe)


def _measure(name):
    """Runs in the child."""
    _time_once(name, _WARM_UP)
    best = best_of([partial(_time_once, name, n) for n in SIZES], _PATIENCE_SECONDS)
    seconds, probes = zip(*best, strict=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    row(name, *cells(seconds, peak), span(max(probes[-1].longest, _PROBE_SECONDS)))


def child(folder, *words, quiet=False):
    """The seconds and the peak kilobytes of a Python process."""
    hidden = subprocess.DEVNULL if quiet else None
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [ROOT / "src", ROOT]))}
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


COLUMNS = [*(f"{n:,} nodes" for n in SIZES), "Last step", "Peak memory"]


def save_studies(folder):
    for n in (_WARM_UP, *SIZES):
        Path(folder, f"study{n}").write_bytes(pickle.dumps(save_study(n, folder)))


def main():
    with tempfile.TemporaryDirectory() as folder:
        save_studies(folder)
        title = "Functions, with 10 arcs and 1 event a node"
        heading(title, "Function", *COLUMNS, "Longest wait for Ctrl-C")
        for name in filter(is_wanted, FUNCTIONS):
            child(folder, "-m", "benchmarks.scaling", name)
    return True


if __name__ == "__main__":
    _measure(sys.argv[1])
