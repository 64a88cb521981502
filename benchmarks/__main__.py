"""Time Groundswell beside its peers and an earlier revision, and print Markdown tables.

Run it on an idle machine.
"""

import argparse
import importlib
import os
import sys

from benchmarks import page
from benchmarks.kernel_cache import use_fresh_kernel_cache
from benchmarks.settings import CPU_TIME, REVISION, ROWS, SIZES

# The longest first, so that two cores finish at about the same time.
USUAL = [
    *("waits", "scaling", "revision", "cascades", "commands", "epidemics"),
    *("huge", "structure", "seeding", "compiled", "timed", "overheads", "cores"),
]
ON_REQUEST = ["reading", "switching"]
_THREAD_LIMITS = (
    "POLARS_MAX_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "RAYON_NUM_THREADS",
)


def _options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    groups = f"{', '.join(USUAL)}; and only on request: {', '.join(ON_REQUEST)}"
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=groups)
    parser.add_argument("--rows", help="only rows in whose name this pattern is found")
    parser.add_argument("--revision", help="to compare with; by default the last release")
    parser.add_argument("--sizes", help="three numbers of nodes, such as 1000,2000,4000")
    parser.add_argument("--cpu", action="store_true", help="time by the processor, not the clock")
    parser.add_argument("--write", action="store_true", help="into docs/performance.md")
    parser.add_argument("--jobs", type=int, default=1, help="groups at a time, a core for each")
    options = parser.parse_args()
    if unknown := set(options.groups) - {*USUAL, *ON_REQUEST}:
        parser.error(f"no such group: {', '.join(unknown)}")
    if options.write and (options.rows or options.sizes):
        parser.error("the page holds whole tables, so --write takes no --rows or --sizes")
    return options


def main():
    options = _options()
    groups = options.groups or USUAL
    use_fresh_kernel_cache()
    given = {
        ROWS: options.rows,
        REVISION: options.revision,
        SIZES: options.sizes,
        CPU_TIME: "1" * options.cpu,
    }
    os.environ.update({name: value for name, value in given.items() if value})
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    if options.write or options.jobs > 1:
        agreed = page.run_apart(groups, options.jobs, options.write)
    else:
        agreed = [importlib.import_module(f"benchmarks.{group}").main() for group in groups]
    sys.exit(0 if all(agreed) else "Some groups failed, or their answers differ.")


if __name__ == "__main__":
    main()
