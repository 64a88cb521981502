"""How often `explain` and the report's other findings are right, where our model is wrong.

It needs the folder `shared` beside the repository, with the data sets and `worlds.py`.
"""

import argparse
import os
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks.harness import DATA, heading, row, shared
from benchmarks.kernel_cache import use_fresh_kernel_cache
from groundswell.inference.reproduction import Reproduction
from groundswell.reporting.study import Compute, Study

UNAIDED = " (unaided)"  # marks a world whose entries or trait are withheld
AIDED = ("growing", "joiners", "trait")
TRAIT_RATIO = np.exp(1.2)
DELAY = 1.05  # in `delayed_ic`: a mean of 1, and half of an infectious time of 0.1
NEAREST = {  # for worlds whose mechanism is not on our list
    "mixed_thresholds": {"fractional", "threshold"},
    "unequal": {"simple"},
    "mixture": {"threshold", "simple"},
}
FINDINGS = ("Thresholds", "Bursts", "Exposure", "Cores")


def study_of(name, index):
    """The case, and the report's view of it. The graphs take turns."""
    graphs = shared("worlds").GRAPHS
    case = shared("worlds").make(name.removesuffix(UNAIDED), graphs[index % len(graphs)], index)
    net, log = shared("worlds").as_groundswell(case)
    entry = None
    covariates = None
    if name in ("growing", "joiners"):
        entry = dict(enumerate(case.world.entry))
    if name == "trait":
        trait = np.log(case.world.ready / 0.03) / np.log(TRAIT_RATIO)
        covariates = pl.DataFrame({"trait": trait}).with_row_index("node")
    compute = Compute(rng=index, threads=1, executor=None)
    return case, Study(net, log, None, None, covariates, entry, compute)


def holds(estimate, truth):
    return estimate is not None and estimate.low <= truth <= estimate.high


def without_influence(name, index):
    _, study = study_of(name, index)
    standings = (
        study.thresholds.standing,
        study.thresholds.burst_standing,
        gs.exposure_curve(*study.both).standing,
        study.cascades.core_standing,
    )
    found = {"peers": study.has_peers}
    for finding, standing in zip(FINDINGS, standings, strict=True):
        found[f"{finding} alone"] = standing in ("above", "below")
        found[finding] = study.confirm(standing) in ("above", "below")
    found["Reproduction"] = Reproduction(study.timeline, study.explanation).obstacle is None
    found["Delays in cascades"] = study.cascades.delay is not None
    if name == "trait":
        ratio = gs.Estimate(*study.explanation.coefficients.row(0)[1:])
        found["ratio"] = holds(ratio, TRAIT_RATIO)
    return found


def with_influence(name, index):
    case, study = study_of(name, index)
    why = study.explanation
    if not study.has_peers:
        return {"peers": False}
    is_named = why.verdict == ("count" if name == "count2" else "simple")
    if name in NEAREST:
        is_named = why.verdict in NEAREST[name] or bool(why.misfits)
    return {
        "peers": True,
        "named": is_named,
        "misfit": bool(why.misfits),
        "share": holds(why.share, case.share),
        "width": why.share.high - why.share.low,
        "delay": holds(why.delay, DELAY) if name == "delayed_ic" else None,
    }


def real_study(name):
    edges, direction, events, item = {
        "ciao": ("trust.csv", "follows", "ratings.csv.gz", "product"),
        "christianity": ("edges.csv.gz", "undirected", "answers.csv.gz", None),
        "sydney-siege": ("follows.csv", "follows", "posts.csv", "thread"),
    }[name]
    net = gs.read_network(DATA / name / edges, direction=direction)
    return net, gs.read_events(DATA / name / events, item=item)


def with_times_shuffled(name, index):
    net, log = real_study(name)
    frame = log.frame.select("node", "time", "item")
    order = np.random.default_rng(index).permutation(frame.height)
    times = frame[order].sort("item", maintain_order=True)["time"]
    dealt = frame.sort("item", maintain_order=True).with_columns(times)
    why = gs.explain(net, gs.EventLog.from_frame(dealt), rng=index, threads=1)
    return why.evidence == "clear"


def share(frame, column):
    known = frame.get_column(column, default=pl.Series(dtype=bool)).drop_nulls()
    return f"{known.mean():.0%}" if len(known) else ""


def run_worlds(pool, trial, names, indices):
    for name in names:
        yield name, pl.from_dicts(list(pool.map(partial(trial, name), indices)), strict=False)


def report_nulls(pool, indices):
    heading(f"No influence, {len(indices)} logs each", "World", "Peer verdict", "Ratio holds")
    frames = {}
    names = [*shared("worlds").NULL, *(name + UNAIDED for name in AIDED)]
    for name, frame in run_worlds(pool, without_influence, names, indices):
        row(name, share(frame, "peers"), share(frame, "ratio"))
        frames[name] = frame
    every = pl.concat([frames[name] for name in shared("worlds").NULL], how="diagonal")
    judged = [frames[name] for name in shared("worlds").NULL if name != "outings"]
    judged = pl.concat(judged, how="diagonal")
    row("all but outings and the unaided", f"{judged['peers'].mean():.1%}", "")

    heading("False claims, outings included", "Finding", "In the report", "Against shuffles alone")
    for finding in (*FINDINGS, "Reproduction", "Delays in cascades"):
        row(finding, share(every, finding), share(every, f"{finding} alone"))


def report_influence(pool, indices):
    columns = ("World", "Found", "Named", "Misfit", "Share holds", "Delay holds", "Share's width")
    heading(f"Influence, {len(indices)} logs each", *columns)

    def show(name, frame):
        shares = [share(frame, each) for each in ("peers", "named", "misfit", "share", "delay")]
        row(name, *shares, f"{frame['width'].mean():.2f}")

    frames = []
    for name, frame in run_worlds(pool, with_influence, shared("worlds").INFLUENCE, indices):
        show(name, frame)
        frames.append(frame)
    show("all", pl.concat(frames, how="diagonal_relaxed"))


def report_shuffled(pool, indices):
    heading("Real logs, with times shuffled within items", "Data", "Peer verdicts")
    for name in ("sydney-siege", "christianity", "ciao"):
        verdicts = list(pool.map(partial(with_times_shuffled, name), indices[:20]))
        row(name, f"{sum(verdicts)} of {len(verdicts)}")


PARTS = {"nulls": report_nulls, "influence": report_influence, "shuffled": report_shuffled}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--logs", type=int, default=40, help="per world")
    parser.add_argument("--first", type=int, default=1000, help="lower numbers were tuned on")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    if not DATA.exists():
        print("Skipped the worlds and the real logs: there is no folder shared beside this one.")
        return
    use_fresh_kernel_cache()
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
    indices = range(options.first, options.first + options.logs)
    quieten = partial(warnings.simplefilter, "ignore", gs.DataWarning)
    with ProcessPoolExecutor(options.workers, get_context("spawn"), quieten) as pool:
        for part in options.parts or PARTS:
            PARTS[part](pool, indices)


if __name__ == "__main__":
    main()
