"""One runner for all repeated work: it hands short blocks to threads or to an executor."""

import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, Generic, NamedTuple, TypeVar

from groundswell.errors import InputError, check_count
from groundswell.hints import Executor
from groundswell.runtime.executors import SentJob, Timed, Wait, send, timed
from groundswell.runtime.progress import progress
from groundswell.runtime.threads import StoppablePool

T = TypeVar("T")

_BLOCK_SECONDS = 0.1  # short enough for progress and a prompt Ctrl-C
_BLOCK_SECONDS_AWAY = 0.5  # on an executor, a block costs more and Ctrl-C does not wait for it
_SHORTEST_SECONDS = 0.005  # a shorter block would cost more than it does
_MOST_GROWTH = 32  # from one block to the next, in case the first was unusually quick
_QUEUED = 3  # blocks per worker, so that none has to wait
_MOST_THREADS = 4096  # more must be a mistake


class _Block(NamedTuple):
    first: int
    size: int


class Workers:
    """Where blocks run: on `threads` threads (all cores by default), or on an `executor`."""

    def __init__(self, threads: int | None = None, executor: Executor | None = None) -> None:
        if executor is not None and threads is not None:
            raise InputError("Give threads or executor, not both: an executor has its own workers.")
        if executor is not None and not isinstance(executor, Executor):
            raise InputError("executor must be a Dask client or a concurrent.futures.Executor.")
        if threads is not None:
            threads = check_count("threads", threads, 1, _MOST_THREADS)
        self.threads = threads
        self.executor = executor
        self._sent: SentJob | None = None

    def run(
        self,
        job: Callable[..., T],
        total: int,
        label: str,
        *details: Any,
        step: int = 1,
        longest: int | None = None,
    ) -> Iterator[T]:
        """The results of `job(*details, first, count)` over blocks of 0..total, in order.

        Blocks start at multiples of `step`. Their length follows the clock, so a job's results must
        add up the same way however the range is cut. A job travels to an executor once, also over
        several calls; `details` travel with each block.
        """
        seconds = _BLOCK_SECONDS if self.executor is None else _BLOCK_SECONDS_AWAY
        pace = _Pace(total, step, longest or total, seconds)
        with progress(label, total) as show:
            for block, outcome in self._outcomes(job, details, pace):
                pace.learn(block, outcome.seconds)
                show(block.first + block.size)
                yield outcome.result

    def map(self, function: Callable[[int], T], total: int, label: str) -> list[T]:
        """`function(i)` for every i below `total`."""
        blocks = self.run(partial(_each, function), total, label)
        return [item for block in blocks for item in block]

    def _outcomes(
        self, job: Callable[..., Any], details: tuple[Any, ...], pace: "_Pace"
    ) -> Iterator[tuple[_Block, Timed]]:
        threads = self.threads or _cores()
        # Small jobs end here, before a pool is worth starting.
        while self.executor is None and pace.left and (threads == 1 or pace.is_warming):
            block = pace.take(shares=1)
            yield block, timed(job, *details, *block)
        if not pace.left:
            return
        with self._sending(job, threads) as sent:
            places = _QUEUED * sent.n_workers
            pending: deque[tuple[_Block, Wait]] = deque()
            while pace.left or pending:
                while pace.left and len(pending) < places:
                    block = pace.take(shares=places)
                    pending.append((block, sent.submit(*details, *block)))
                block, wait = pending.popleft()
                yield block, wait()

    @contextmanager
    def _sending(self, job: Callable[..., Any], threads: int) -> Iterator[SentJob]:
        if self.executor is not None:
            if self._sent is None or self._sent.job != job:
                self._sent = send(job, self.executor)
            yield self._sent
            return
        pool = StoppablePool(threads)
        try:
            yield send(job, pool)
        finally:
            pool.stop()


class Later(Generic[T]):
    """`Workers.map`, put off until a result is asked for its `values`.

    An executor may have closed by then, and cannot be pickled, so with one the work is done now.
    """

    def __init__(
        self, function: Callable[[int], T], total: int, label: str, workers: Workers
    ) -> None:
        self.total = total
        self._function = function
        self._label = label
        self._threads = workers.threads
        if workers.executor is not None:
            self.values = workers.map(function, total, label)

    @cached_property
    def values(self) -> list[T]:
        return Workers(self._threads).map(self._function, self.total, self._label)


def _each(function: Callable[[int], T], first: int, count: int) -> list[T]:
    return [function(index) for index in range(first, first + count)]


class _Pace:
    """Cuts a range into blocks that each take about `seconds`."""

    def __init__(self, total: int, step: int, longest: int, seconds: float) -> None:
        self.left = total
        self._total = total
        self._step = step
        self._longest = longest
        self._seconds = seconds
        self._last_size = 0
        self._per_second = 0.0
        self._began = time.perf_counter()

    @property
    def is_warming(self) -> bool:
        return time.perf_counter() - self._began < _SHORTEST_SECONDS

    def learn(self, block: _Block, seconds: float) -> None:
        self._last_size = block.size
        self._per_second = block.size / max(seconds, 1e-9)

    def take(self, shares: int) -> _Block:
        # Blocks shrink towards the end, so that all workers finish together.
        fair = max(self.left / shares, self._per_second * _SHORTEST_SECONDS)
        wanted = min(fair, self._per_second * self._seconds, self._last_size * _MOST_GROWTH)
        steps = max(1, math.ceil(wanted / self._step))
        block = _Block(self._total - self.left, min(self.left, self._longest, steps * self._step))
        self.left -= block.size
        return block


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
