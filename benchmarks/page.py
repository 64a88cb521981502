"""Running each group in a process of its own, and putting its tables into docs/performance.md."""

import os
import platform
import queue
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

from benchmarks.kernel_cache import ROOT

PAGE = ROOT / "docs" / "performance.md"
_PACKAGES = (
    "groundswell numba numpy polars scipy cynetdiff pynetim EoN epiworldpy networkit rustworkx "
    "ndlib pandas"
)
_ON_ALL_CORES = "cores"
_writing = threading.Lock()


def _put(name, text):
    """Between the page's comments with this name, if it has them."""
    place = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.S)
    with _writing:
        PAGE.write_text(
            place.sub(lambda found: f"{found[1]}\n{text.strip()}\n\n{found[2]}", PAGE.read_text())
        )


def _run(group, write):
    began = time.monotonic()
    command = [sys.executable, "-m", "benchmarks", group]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    print(f"{done.stdout}\n{group} took {time.monotonic() - began:.0f} s.", flush=True)
    if write and done.stdout:
        _put(group, done.stdout)
    return done.returncode == 0


def run_apart(groups, jobs, write):
    """Gives whether each group agreed with its peers."""
    if write:
        versions = ", ".join(f"{name} {metadata.version(name)}" for name in _PACKAGES.split())
        _put("versions", f"Python {platform.python_version()}, {versions}.")
    cores = queue.SimpleQueue()
    for core in sorted(os.sched_getaffinity(0)):
        cores.put(core)

    def take_a_core():  # for this thread, and so for the processes that it starts
        os.sched_setaffinity(0, {cores.get_nowait()})

    with ThreadPoolExecutor(jobs, initializer=take_a_core) as pool:
        pending = [pool.submit(_run, group, write) for group in groups if group != _ON_ALL_CORES]
    agreed = [each.result() for each in pending]
    return agreed + [_run(group, write) for group in groups if group == _ON_ALL_CORES]
