"""Durations, dated contacts and interventions: what each costs beside a plain run."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy import stats

import groundswell as gs
from benchmarks.harness import (
    DATA,
    Race,
    best_of,
    graphs,
    heading,
    random_seeds,
    ratio_text,
    row,
    run_races,
    span,
)

BETA = 0.3
SCHOOL = DATA / "primary-school" / "contacts.tsv.gz"
# In a process of its own, whose peak memory is then that of this job.
CONTACTS = """
import sys, time, groundswell as gs
from pathlib import Path
for path in sys.argv[1:]:
    began = time.perf_counter()
    net = gs.read_network(path, direction="undirected", time="t", duration=20)
    read = time.perf_counter()
    gs.simulate(net, gs.SIR(0.005, 2e-7), seeds=gs.RandomSeeds(share=0.01), rng=1)
    ran = time.perf_counter()
peak = next(line for line in Path("/proc/self/status").open() if line.startswith("VmHWM"))
print(read - began, ran - read, int(peak.split()[1]) * 1024)
"""


def _gamma():
    return gs.SIR(BETA, duration=stats.gamma(4, scale=0.25))


def _against_eon(net, seeds):
    import EoN

    graph = net.to_networkx()
    random = np.random.default_rng(1)

    def delays(_, neighbours):
        waits = random.exponential(1 / BETA, len(neighbours))
        return dict(zip(neighbours, waits, strict=True)), random.gamma(4, 0.25)

    def theirs():
        found = EoN.fast_nonMarkov_SIR(
            graph, trans_and_rec_time_fxn=delays, initial_infecteds=seeds
        )
        return found[3][-1]

    return Race(
        "preferential attachment, SIR with gamma durations",
        lambda: gs.simulate(net, _gamma(), seeds=seeds, rng=1).size,
        {"EoN": theirs},
        lambda ours, theirs: abs(ours - theirs) <= 0.05 * ours,
        100,
    )


def _beside_plain(net, seeds):
    heading("One SIR run on 100,000 nodes, with more in it", "With", "Time", "Against plain")
    moments = 0.06 * np.arange(100)  # most of the epidemic
    scales = [gs.Scale(0.95, at=at, until=at + 0.05) for at in moments.tolist()]
    moves = [gs.Move("S", "R", at=at, count=20) for at in moments.tolist()]
    plain = gs.SIR(BETA, 1)
    cases = {
        "gamma durations": (_gamma(), None),
        "100 scales": (plain, scales),
        "100 moves": (plain, moves),
        "50 of each": (plain, scales[::2] + moves[1::2]),
        "a triggered scale": (plain, [gs.Scale(0.95, at=gs.When("I", above=0.1), lasting=1)]),
    }
    for name, (model, interventions) in cases.items():

        def run(model=model, interventions=interventions):
            return gs.simulate(net, model, seeds=seeds, interventions=interventions, rng=1)

        run()
        own, usual = best_of([run, lambda: run(plain, None)])
        row(name, span(own.seconds), ratio_text(own.seconds / usual.seconds))


def _contacts_file(folder, count, partners):
    random = np.random.default_rng(1)
    n = count // 100
    first = random.integers(n, size=count)
    second = (first + random.integers(1, partners or n, size=count)) % n
    times = 20 * np.sort(random.integers(10**6, size=count))
    path = Path(folder, f"{count}.parquet")
    pl.DataFrame({"t": times, "i": first, "j": second}).write_parquet(path)
    return str(path)


def _on_contacts():
    heading("SIR on dated contacts", "Contacts", "Reading", "A run", "Peak memory")
    if SCHOOL.exists():
        net = gs.read_network(SCHOOL, direction="undirected", time=0, duration=20)
        options = {"seeds": gs.RandomSeeds(count=1), "runs": 1000, "rng": 1, "threads": 1}
        gs.ensemble(net, gs.SIR(0.001, 1 / 86_400), **options)
        (many,) = best_of([lambda: gs.ensemble(net, gs.SIR(0.001, 1 / 86_400), **options)])
        row("primary-school, in an ensemble", "", span(many.seconds / 1000), "")
    for name, partners in (("10 to a pair", 11), ("hardly any pair twice", None)):
        with tempfile.TemporaryDirectory() as folder:
            warming = _contacts_file(folder, 10**4, partners)
            for count in (10**6, 10**7):
                command = [sys.executable, "-c", CONTACTS, warming]
                printed = subprocess.check_output(
                    [*command, _contacts_file(folder, count, partners)]
                )
                read, ran, peak = map(float, printed.split())
                row(f"{count:,}, {name}", span(read), span(ran), f"{peak / 1e9:.2f} GB")


def main():
    net = graphs()["preferential attachment"]()
    seeds = random_seeds(net, 1000)
    _, agreed = run_races("Durations that are not exponential", [_against_eon(net, seeds)])
    _beside_plain(net, seeds)
    _on_contacts()
    return agreed
