"""Timing jobs in another interpreter: one with an older Groundswell, or a peer that pip lacks.

This file is imported on both sides, so it needs only the standard library.
"""

import json
import os
import subprocess
import sys
import time
from typing import Any, NamedTuple

from benchmarks.settings import CPU_TIME


class Timed(NamedTuple):
    seconds: float
    answer: Any


def now():
    if not os.environ.get(CPU_TIME):
        return time.perf_counter()
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def timed(function):
    began = now()
    answer = function()
    return answer if isinstance(answer, Timed) else Timed(now() - began, answer)


class Remote:
    """A process that runs `module`, which calls `serve`. Use it in a `with` statement."""

    def __init__(self, python, module, folder, **environment):
        self._process = subprocess.Popen(
            [python, "-m", module],
            cwd=folder,
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.__exit__(*error)

    def time(self, job, *arguments):
        print(json.dumps([job, arguments]), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            raise RuntimeError(f"{job} failed in the other process.")
        return Timed(*json.loads(reply))


def serve(*jobs):
    """Each job prepares itself from its arguments, and gives the function that is timed."""
    by_name = {job.__name__: job for job in jobs}
    for line in sys.stdin:
        name, arguments = json.loads(line)
        print(json.dumps(timed(by_name[name](*arguments))), flush=True)
