"""Time Groundswell beside its peers, and print Markdown tables. Run it on an idle machine."""

import argparse
import importlib
import os
import platform
import sys
from importlib import metadata

from benchmarks.kernel_cache import use_fresh_kernel_cache
from benchmarks.remote import CPU_TIME

GROUPS = ["cascades", "epidemics", "seeding", "structure", "overheads", "scaling", "huge"]
GROUPS += ["reading", "switching", "revision", "compiled", "timed"]
PACKAGES = (
    "groundswell numba numpy polars cynetdiff pynetim EoN epiworldpy networkit rustworkx ndlib "
    "pandas scipy"
)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of: {', '.join(GROUPS)}")
    parser.add_argument("--rows", default="", help="only rows whose name this pattern is found in")
    parser.add_argument("--revision", help="to compare with; by default the last release")
    parser.add_argument("--cpu", action="store_true", help="time by the processor, not the clock")
    options = parser.parse_args()
    groups = options.groups or GROUPS
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    use_fresh_kernel_cache()
    for variable in (
        "POLARS_MAX_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "RAYON_NUM_THREADS",
    ):
        os.environ[variable] = "1"
    if options.cpu:
        os.environ[CPU_TIME] = "1"
    from benchmarks.harness import OPTIONS  # only now, since libraries read those variables once

    OPTIONS.rows = options.rows
    OPTIONS.revision = options.revision or OPTIONS.revision
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES.split())
    print(f"Python {platform.python_version()}, {versions}.")
    agreed = [importlib.import_module(f"benchmarks.{group}").main() for group in groups]
    sys.exit(0 if all(agreed) else "Some answers differ from the peers'.")


if __name__ == "__main__":
    main()
