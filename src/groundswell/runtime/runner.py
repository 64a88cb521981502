"""One runner for all repeated work: it hands short blocks to threads or to an executor."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from groundswell.errors import InputError, check_count
from groundswell.runtime.executors import Job, Submit, shipped, timed
from groundswell.runtime.progress import progress

T = TypeVar("T")

# Short blocks give progress and a prompt Ctrl-C; much shorter ones would cost more than they do.
_LONGEST_SECONDS, _SHORTEST_SECONDS = 0.1, 0.005
_MOST_GROWTH = 32


@dataclass(frozen=True)
class Workers:
    """Where blocks run: on `threads` threads (all cores by default), or on an `executor`."""

    threads: int | None = None
    executor: Any = None

    def __post_init__(self) -> None:
        if self.threads is not None:
            check_count("threads", self.threads, 1, 4096)
        if self.executor is not None and self.threads is not None:
            raise InputError("Give threads or executor, not both: an executor has its own workers.")
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise InputError("executor must be a Dask client or a concurrent.futures.Executor.")

    def run(self, job: Job[T], total: int, label: str, step: int = 1) -> Iterator[T]:
        """The results of `job(first, count)` over consecutive blocks of 0..total, in order.

        Blocks start at multiples of `step`. Their length follows the clock, so a job must give
        results that add up the same way however the range is cut.
        """
        with progress(label, total) as show:
            pace = _Pace(total, step)
            threads = int(self.threads or _cores())
            # Small jobs end here, before a pool is worth starting.
            while self.executor is None and pace.left and (threads == 1 or pace.is_warming):
                first, count = pace.take(1)
                result, seconds = timed(job, first, count)
                pace.learn(count, seconds)
                show(first + count)
                yield result
            if not pace.left:
                return
            pool = _threaded(job, threads) if self.executor is None else shipped(job, self.executor)
            with pool as (submit, width):
                pending: deque[tuple[int, int, Callable[[], tuple[T, float]]]] = deque()
                while pace.left or pending:
                    while pace.left and len(pending) < 2 * width:
                        first, count = pace.take(2 * width)
                        pending.append((first, count, submit(first, count)))
                    first, count, wait = pending.popleft()
                    result, seconds = wait()
                    pace.learn(count, seconds)
                    show(first + count)
                    yield result

    def map(self, function: Callable[[int], T], total: int, label: str) -> list[T]:
        """`function(i)` for every i below `total`."""
        return [item for block in self.run(_Each(function), total, label) for item in block]


@dataclass(frozen=True)
class _Each:
    function: Callable[[int], Any]

    def __call__(self, first: int, count: int) -> list[Any]:
        return [self.function(index) for index in range(first, first + count)]


class _Pace:
    """Cuts a range into blocks that take about the same, short time."""

    def __init__(self, total: int, step: int) -> None:
        self.total, self.step, self.left = total, step, total
        self.last_count, self.per_second = 0, 0.0
        self.began = time.perf_counter()

    @property
    def is_warming(self) -> bool:
        return time.perf_counter() - self.began < _SHORTEST_SECONDS

    def learn(self, count: int, seconds: float) -> None:
        self.last_count, self.per_second = count, count / max(seconds, 1e-9)

    def take(self, shares: int) -> tuple[int, int]:
        # Blocks shrink towards the end, so that all workers finish together.
        fair = max(self.left / shares, self.per_second * _SHORTEST_SECONDS)
        wanted = min(fair, self.per_second * _LONGEST_SECONDS, self.last_count * _MOST_GROWTH)
        count = min(self.left, max(1, -(-int(wanted) // self.step)) * self.step)
        self.left -= count
        return self.total - self.left - count, count


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _threaded(job: Job[T], threads: int) -> Iterator[tuple[Submit[T], int]]:
    pool = ThreadPoolExecutor(threads)
    try:
        yield (lambda first, count: pool.submit(timed, job, first, count).result), threads
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
