"""This source and a git revision, each in a process of its own, taking turns."""

import math
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from benchmarks.harness import (
    best_of,
    heading,
    is_wanted,
    ratio_text,
    row,
    span,
    target_text,
)
from benchmarks.kernel_cache import ROOT
from benchmarks.remote import Remote
from benchmarks.settings import revision

_TOLERANCE = 4.5  # standard errors, for a table of some hundred rows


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
    is_warmed: bool = True
    most_seconds: float | None = None

    def run(self, ours, theirs):
        job = self.job()
        for side in (ours, theirs) if self.is_warmed else ():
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


def _unpacked(name):
    """The revision's folder. It is kept, since its compiled kernels are tied to the place."""
    git = ["git", "-C", ROOT]
    commit = subprocess.check_output([*git, "rev-parse", f"{name}^{{commit}}"], text=True)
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


@contextmanager
def both_sides():
    """Gives a folder that they share, our side, and the revision's."""
    old = _unpacked(revision())
    with (
        tempfile.TemporaryDirectory() as folder,
        _side(folder, ROOT / "src", os.environ["NUMBA_CACHE_DIR"]) as ours,
        _side(folder, old / "src", old / "kernels") as theirs,
    ):
        yield folder, ours, theirs


def run_cases(title, cases, ours, theirs):
    """Print a table. Gives whether all answers agreed."""
    wanted = [case for case in cases if is_wanted(case.name)]
    if wanted:
        heading(title, "Job", "Now", revision(), "Ratio", "Target", "Same answer")
    agreed = [case.run(ours, theirs) for case in wanted]
    return all(agreed)
