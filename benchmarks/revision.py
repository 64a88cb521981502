"""This source against a git revision, each in a process of its own, taking turns."""

import math
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import groundswell as gs
from benchmarks.harness import (
    OPTIONS,
    best_of,
    graphs,
    heading,
    is_wanted,
    random_seeds,
    ratio_text,
    row,
    save_network,
    save_study,
    span,
    target_text,
    top_seeds,
)
from benchmarks.kernel_cache import ROOT
from benchmarks.remote import Remote

_TOLERANCE = 4.5  # standard errors, for a table of some hundred rows
_LEAST_SPREAD = 0.995
_CHOICES = 3  # of seeds, each with another `rng`: one alone is noisy in time and in spread
_NEAR_TIES = ("Erdős–Rényi", "small world")  # one choice takes the release half a minute
_SPREAD_RUNS = 10_000
_CASCADE_SECONDS = 0.03  # for one try of a cascade row
_CASCADES = [("IC", "1/in-degree"), ("IC", 0.01), ("IC", 0.2), ("LT",)]
_CONTACTS = 3  # the rate of infection times the mean degree
_STUDY_SIZES = (10_000, 100_000, 1_000_000)


def _same_mean(ours, theirs):
    error = math.hypot(ours[1], theirs[1])
    return abs(ours[0] - theirs[0]) <= _TOLERANCE * error + 1e-4 * ours[0], ""


@dataclass
class Case:
    """`job` gives a job of `revision_jobs` and its arguments; it is called only if the row is run.

    `agree` gives whether two answers match, and a remark.
    """

    name: str
    job: Callable
    target: float | None = None
    agree: Callable = _same_mean
    units: int = 1
    warm_up: Callable | None = None  # a smaller job that compiles the same kernels
    most_seconds: float | None = None

    def run(self, ours, theirs):
        job = self.job()
        for side in (ours, theirs):
            side.time(*(self.warm_up() if self.warm_up else job))
        now, then = best_of([partial(side.time, *job) for side in (ours, theirs)])
        ratio = then.seconds / now.seconds
        same, remark = self.agree(now.answer, then.answer)
        target = target_text(ratio, self.target)
        if self.most_seconds:
            target = span(self.most_seconds) + " (missed)" * (now.seconds > self.most_seconds)
        times = [span(side.seconds / self.units) for side in (now, then)]
        row(self.name, *times, ratio_text(ratio), target, remark or ("yes" if same else "NO"))
        return same


class _Graph:
    """A test graph, made and saved for both sides when a row first needs it."""

    def __init__(self, name, make, folder):
        self.name = name
        self._make = make
        self._path = Path(folder, f"{name}.npz")
        self._net = None

    @property
    def net(self):
        if self._net is None:
            self._net = self._make()
            save_network(self._net, self._path)
        return self._net


def _epidemics(graph, is_large):
    def job(name, kind, runs):
        net = graph.net
        beta = _CONTACTS / net.arcs.degrees.mean()
        model = (kind, beta / 3 if kind == "discrete SIR" else beta)
        return name, graph.name, model, random_seeds(net, net.n_nodes // 100), runs

    few = 6 if is_large else 40
    many = 64 if is_large else 512
    for title, name, kind, runs, target in [
        ("one SIR run", "single_runs", "SIR", few, 1.5),
        ("one discrete SIR run", "single_runs", "discrete SIR", few, 1.7),
        ("SIR ensemble", "ensemble", "SIR", many, 6),
        ("SEIR ensemble", "ensemble", "SEIR", many, 6),
    ]:
        yield Case(
            f"{graph.name}, {title}",
            partial(job, name, kind, runs),
            target,
            units=runs,
            warm_up=partial(job, name, kind, 2),
        )


def _cascades(graph, ours):
    def job(model, pick):
        start = ("ensemble", graph.name, model, pick(graph.net))
        ours.time(*start, 128)
        pilot = ours.time(*start, 1024).seconds / 1024
        return *start, 64 * math.ceil(_CASCADE_SECONDS / pilot / 64)

    for model in _CASCADES:
        for chosen, pick in (("top", top_seeds), ("random", random_seeds)):
            name = f"{graph.name}, {' '.join(map(str, model))}, {chosen} seeds"
            yield Case(name, partial(job, model, pick), 1)


def _seeding(graph, is_large):
    def job(model, choices):
        return "seeds", graph.name, model, min(50, graph.net.n_nodes), list(range(choices))

    def agree(model, ours, theirs):
        def spread(choices):
            runs = {"runs": _SPREAD_RUNS, "rng": 99, "threads": 1}
            return np.mean([gs.ensemble(graph.net, model, seeds=s, **runs).mean for s in choices])

        share = spread(ours) / spread(theirs)
        is_enough = share >= _LEAST_SPREAD
        return is_enough, f"{share:.2%} of the spread" + " (missed)" * (not is_enough)

    has_ties = graph.name in _NEAR_TIES
    choices = 1 if has_ties else _CHOICES
    for words, model in [
        (("IC", "1/in-degree"), gs.IndependentCascade("1/in-degree")),
        (("LT",), gs.LinearThreshold()),
    ][: 1 if has_ties else 2]:
        yield Case(
            f"{graph.name}, 50 seeds, {words[0]}",
            partial(job, words, choices),
            2 if is_large else 5,
            partial(agree, model),
            units=choices,
            warm_up=partial(job, words, 0),
        )


def _waits(folder):
    def report(nodes):
        save_study(nodes, folder)
        return "report", nodes

    def not_compared(ours, theirs):
        return True, "–"

    small = partial(report, 1000)
    for nodes in _STUDY_SIZES:
        yield Case(f"report, {nodes:,} nodes", partial(report, nodes), 2, not_compared, 1, small)
    yield Case("demo, warm", lambda: ("demo", False), agree=not_compared, most_seconds=6)
    yield Case("demo, cold", lambda: ("demo", True), None, not_compared, 1, small, most_seconds=20)


def _unpacked(revision):
    """The revision's folder. It is kept, since its compiled kernels are tied to the place."""
    git = ["git", "-C", ROOT]
    commit = subprocess.check_output([*git, "rev-parse", f"{revision}^{{commit}}"], text=True)
    place = ROOT / ".numba_cache" / commit.strip()
    if not place.exists():
        with tempfile.TemporaryFile() as archive:
            subprocess.run([*git, "archive", commit.strip(), "src"], stdout=archive, check=True)
            archive.seek(0)
            with tarfile.open(fileobj=archive) as source:
                source.extractall(place, filter="data")
    return place


def _side(folder, source, kernels):
    path = os.pathsep.join(map(str, [source, ROOT]))
    environment = {"PYTHONPATH": path, "NUMBA_CACHE_DIR": str(kernels)}
    return Remote(sys.executable, "benchmarks.revision_jobs", folder, **environment)


def main():
    old = _unpacked(OPTIONS.revision)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        ours = stack.enter_context(_side(folder, ROOT / "src", os.environ["NUMBA_CACHE_DIR"]))
        theirs = stack.enter_context(_side(folder, old / "src", old / "kernels"))
        every = [_Graph(name, make, folder) for name, make in graphs().items()]
        sized = [(graph, at < 3) for at, graph in enumerate(every)]
        tables = {
            "Epidemics from 1% of the nodes, time per run": [
                case for each in sized for case in _epidemics(*each)
            ],
            "Cascades from 20 seeds, time per ensemble": [
                case for graph in every for case in _cascades(graph, ours)
            ],
            "Seeds": [case for each in sized for case in _seeding(*each)],
            "Commands, from start to exit": list(_waits(folder)),
        }
        agreed = []
        for title, cases in tables.items():
            if wanted := [case for case in cases if is_wanted(case.name)]:
                columns = ["Now", OPTIONS.revision, "Ratio", "Target", "Same answer"]
                heading(f"{title}, against {OPTIONS.revision}", "Job", *columns)
                agreed += [case.run(ours, theirs) for case in wanted]
    return all(agreed)
