"""The commands at three sizes, from start to exit. The report is in `benchmarks.waits`."""

import shlex
import tempfile

from benchmarks.harness import heading, is_wanted, row, save_study
from benchmarks.scaling import COLUMNS, SIZES, cells, child

_NET = "--network net{n}.csv"
_START = "--seeds 0 1 2 3 4"
COMMANDS = [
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


def main():
    with tempfile.TemporaryDirectory() as folder:
        for n in SIZES:
            save_study(n, folder)
        heading("Commands, from start to exit", "Command", *COLUMNS)
        for line in filter(is_wanted, COMMANDS):
            _, *runs = [
                child(folder, "-m", "groundswell", *shlex.split(line.format(n=n)), quiet=True)
                for n in (SIZES[0], *SIZES)
            ]
            seconds, peaks = zip(*runs, strict=True)
            row(line.split()[0], *cells(seconds, peaks[-1]))
    return True
