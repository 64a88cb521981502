"""Getting a job, with its network, to the workers of an executor once."""

import os
import pickle
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Job: TypeAlias = Callable[[int, int], T]
# Starts a block, and gives the function that waits for its result and its seconds.
Submit: TypeAlias = Callable[[int, int], Callable[[], tuple[T, float]]]

_MOST_HELD = 2
_held: dict[str, Job[Any]] = {}  # in a worker: the latest jobs, by name


def timed(job: Job[T], first: int, count: int) -> tuple[T, float]:
    began = time.perf_counter()
    return job(first, count), time.perf_counter() - began


@contextmanager
def shipped(job: Job[T], executor: Any) -> Iterator[tuple[Submit[T], int]]:
    """How to submit blocks of `job` to `executor`, and how many workers it has."""
    width = getattr(executor, "_max_workers", None) or os.cpu_count() or 1
    if isinstance(executor, ThreadPoolExecutor):
        yield (lambda first, count: executor.submit(timed, job, first, count).result), width
        return
    with tempfile.TemporaryDirectory(prefix="groundswell-") as folder:
        name, parcel = str(Path(folder, "job")), pickle.dumps(job)
        if hasattr(executor, "scatter"):
            width = max(1, sum(executor.nthreads().values()))
            start = _on_dask(executor, name, parcel)
        else:
            start = _on_pool(executor, name, parcel)
        yield _surviving(start, job), width


def _work(name: str, parcel: bytes | None, first: int, count: int) -> Any:
    """Runs in a worker. None says that the job is neither here nor in a file that it can see."""
    job = _held.get(name)
    if job is None:
        if parcel is None and not Path(name).exists():
            return None
        job = _held[name] = pickle.loads(parcel or Path(name).read_bytes())
        for old in list(_held)[:-_MOST_HELD]:
            _held.pop(old, None)
    return timed(job, first, count)


def _on_dask(client: Any, name: str, parcel: bytes) -> Submit[Any]:
    (remote,) = client.scatter([parcel], broadcast=True, hash=False)
    return lambda first, count: client.submit(_work, name, remote, first, count, pure=False).result


def _on_pool(pool: Any, name: str, parcel: bytes) -> Submit[Any]:
    Path(name).write_bytes(parcel)

    def submit(first: int, count: int) -> Callable[[], Any]:
        future = pool.submit(_work, name, None, first, count)
        return lambda: future.result() or pool.submit(_work, name, parcel, first, count).result()

    return submit


def _surviving(start: Submit[T], job: Job[T]) -> Submit[T]:
    """Blocks that are lost with their workers are computed here, to the same result."""

    def here(first: int, count: int) -> tuple[T, float]:
        warnings.warn("The executor lost its workers; finishing in this process.", stacklevel=1)
        return timed(job, first, count)

    def submit(first: int, count: int) -> Callable[[], tuple[T, float]]:
        try:
            wait = start(first, count)
        except (BrokenExecutor, CancelledError):
            return lambda: here(first, count)

        def collect() -> tuple[T, float]:
            try:
                return wait()
            except (BrokenExecutor, CancelledError):
                return here(first, count)

        return collect

    return submit
