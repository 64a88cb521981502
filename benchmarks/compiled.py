"""Discrete epidemics and cores against graph-tool, which is C++ and which pip cannot install.

GRAPH_TOOL_PYTHON names an interpreter that has it. The default is that of Debian's package.
"""

import os
import tempfile
from functools import partial
from pathlib import Path

import groundswell as gs
from benchmarks.harness import Race, graphs, random_seeds, run_races, save_network
from benchmarks.kernel_cache import ROOT
from benchmarks.remote import Remote

P_INFECT = 0.1
P_RECOVER = 0.3
SIS_ROUNDS = 30
_TOLERANCE = 0.1  # between two single runs


def _close(ours, theirs):
    return abs(ours - theirs) <= _TOLERANCE * ours


def _races(name, net, peer):
    seeds = random_seeds(net, net.n_nodes // 100)
    sir = gs.SIR.discrete(p_infect=P_INFECT, p_recover=P_RECOVER)
    sis = gs.SIS.discrete(p_infect=P_INFECT, p_recover=P_RECOVER)
    rounds = int(gs.simulate(net, sir, seeds=seeds, rng=1).counts["time"].max())

    def theirs(kind, rounds):
        job = ("epidemic", name, kind, P_INFECT, P_RECOVER, seeds, rounds)
        return {"graph-tool": partial(peer.time, *job)}

    yield Race(
        f"{name}, discrete SIR",
        lambda: gs.simulate(net, sir, seeds=seeds, rng=1).size,
        theirs("SIR", rounds),
        _close,
        5,
    )
    yield Race(
        f"{name}, discrete SIS",
        lambda: gs.simulate(net, sis, seeds=seeds, until=SIS_ROUNDS, rng=1).counts["I"][-1],
        theirs("SIS", SIS_ROUNDS),
        _close,
        3,
    )
    yield Race(
        f"{name}, core numbers",
        # A copy has kept nothing from the last try.
        lambda: gs.core_numbers(gs.Network(net.labels, net.arcs, False)).frame["core"].sum(),
        {"graph-tool": partial(peer.time, "cores", name)},
        target=3,
    )


def races(peer, folder):
    for name, make in list(graphs().items())[:4]:
        net = make()
        save_network(net, Path(folder, f"{name}.npz"))
        yield from _races(name, net, peer)


def main():
    python = os.environ.get("GRAPH_TOOL_PYTHON", "/usr/bin/python3")
    with (
        tempfile.TemporaryDirectory() as folder,
        Remote(python, "benchmarks.graph_tool_jobs", folder, PYTHONPATH=str(ROOT)) as peer,
    ):
        title = f"One run from 1% of the nodes, against graph-tool {peer.time('version').answer}"
        return run_races(title, races(peer, folder))[1]
