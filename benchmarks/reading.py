"""The platforms' exports at 2 GB, against a loop over `json.loads` that keeps nothing."""

import json
import resource
import sys
import tempfile
from pathlib import Path

import groundswell as gs
from benchmarks.exports import PLATFORMS, write_export
from benchmarks.harness import heading, row, span, timed
from benchmarks.scaling import child

SIZE = 2 * 10**9


def _plain_loop(path):
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)


def _compare(platform, path):
    """In a process of its own, so that the peak of memory is that of this file."""
    ours, n_events = timed(lambda: len(gs.read_events(path)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    theirs, _ = timed(lambda: _plain_loop(path))
    ratio = f"{theirs / ours:.2f}×"
    row(platform, f"{n_events:,}", span(ours), f"{peak / 1e9:.2f} GB", span(theirs), ratio)


def main():
    columns = ("Platform", "Events", "Groundswell", "Peak memory", "`json.loads` alone", "Ratio")
    heading("Exports of 2 GB", *columns)
    with tempfile.TemporaryDirectory() as folder:
        for platform, record_of in PLATFORMS.items():
            path = write_export(Path(folder, "export.jsonl"), record_of, SIZE)
            child(folder, "-m", "benchmarks.reading", platform, str(path))
    return True


if __name__ == "__main__":
    _compare(sys.argv[1], Path(sys.argv[2]))
