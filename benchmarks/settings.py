"""The command line's options, as variables of the environment, which reach every child process."""

import os

ROWS = "BENCHMARK_ROWS"
REVISION = "BENCHMARK_REVISION"
SIZES = "BENCHMARK_SIZES"
CPU_TIME = "BENCHMARK_CPU_TIME"


def revision():
    return os.environ.get(REVISION, "5b4fbf6")


def sizes():
    return [int(size) for size in os.environ.get(SIZES, "10000,100000,1000000").split(",")]
