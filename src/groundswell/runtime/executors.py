"""Getting a job, with its network, to the workers of an executor once."""

import contextlib
import os
import pickle
import shutil
import tempfile
import threading
import time
import warnings
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

from groundswell.hints import Executor

_WAIT_SECONDS = 0.1
_MOST_HELD = 2  # jobs in one worker: the present one, and the one that alternates with it
_held: dict[str, Any] = {}  # in a worker: the latest jobs, by name


class Timed(NamedTuple):
    result: Any
    seconds: float


Wait: TypeAlias = Callable[[], Timed]


@runtime_checkable
class DaskClient(Executor, Protocol):
    def scatter(self, data: Any, **options: Any) -> Any: ...

    def wait_for_workers(self, count: int) -> None: ...

    def nthreads(self) -> dict[str, int]: ...


def timed(job: Callable[..., Any], *arguments: Any) -> Timed:
    began = time.perf_counter()
    result = job(*arguments)
    return Timed(result, time.perf_counter() - began)


def _result_of(future: Any) -> Any:
    """Polars' handler of Ctrl-C lets a wait go on, so this one looks up now and again."""
    is_done = threading.Event()
    future.add_done_callback(lambda _: is_done.set())
    while not (future.done() or is_done.wait(_WAIT_SECONDS)):
        pass
    return future.result()


def _work(name: str, pickled: bytes | None, *arguments: Any) -> Timed | None:
    """Runs in a worker. None says that the job is neither here nor in a file that it can see."""
    job = _held.get(name)
    if job is None:
        if pickled is None and not Path(name).exists():
            return None
        job = pickle.loads(pickled or Path(name).read_bytes())
        _held[name] = job
        for old in list(_held)[:-_MOST_HELD]:
            _held.pop(old, None)
    return timed(job, *arguments)


class SentJob(ABC):
    """A job that an executor's workers can get at, so that a block need only name it."""

    def __init__(self, job: Callable[..., Any], executor: Executor) -> None:
        self.job = job
        self.executor = executor
        # The standard pools have no public way to tell their size.
        self.n_workers: int = getattr(executor, "_max_workers", None) or os.cpu_count() or 1

    @abstractmethod
    def _start(self, *arguments: Any) -> Wait: ...

    def submit(self, *arguments: Any) -> Wait:
        """Start a block. One that is lost with its workers is computed here, to the same result."""
        wait: Wait | None = None
        with contextlib.suppress(BrokenExecutor, CancelledError):
            wait = self._start(*arguments)

        def collect() -> Timed:
            with contextlib.suppress(BrokenExecutor, CancelledError):
                if wait is not None:
                    return wait()
            warnings.warn("The executor lost its workers; finishing in this process.", stacklevel=1)
            return timed(self.job, *arguments)

        return collect


class _InThreads(SentJob):
    def _start(self, *arguments: Any) -> Wait:
        return partial(_result_of, self.executor.submit(timed, self.job, *arguments))


class _Named(SentJob):
    """A job that workers keep under a name: the path of a file that lasts as long as the job."""

    def __init__(self, job: Callable[..., Any], executor: Executor) -> None:
        super().__init__(job, executor)
        folder = tempfile.mkdtemp(prefix="groundswell-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._name = str(Path(folder, "job"))


class _OnDask(_Named):
    def __init__(self, job: Callable[..., Any], client: DaskClient) -> None:
        super().__init__(job, client)
        client.wait_for_workers(1)
        self.n_workers = max(1, sum(client.nthreads().values()))
        (self._scattered,) = client.scatter([pickle.dumps(job)], broadcast=True, hash=False)

    def _start(self, *arguments: Any) -> Wait:
        future = self.executor.submit(_work, self._name, self._scattered, *arguments, pure=False)
        return partial(_result_of, future)


class _InPool(_Named):
    """Workers read the job from its file. Those on other machines are sent the content."""

    def __init__(self, job: Callable[..., Any], executor: Executor) -> None:
        super().__init__(job, executor)
        Path(self._name).write_bytes(pickle.dumps(job))
        self._copies_sent = 0

    def _ask(self, pickled: bytes | None, arguments: tuple[Any, ...]) -> Any:
        return self.executor.submit(_work, self._name, pickled, *arguments)

    def _start(self, *arguments: Any) -> Wait:
        future = self._ask(None, arguments)
        sent_before = self._copies_sent

        def wait() -> Any:
            result = _result_of(future)
            if result is None and self._copies_sent > sent_before:  # the worker may have it by now
                result = _result_of(self._ask(None, arguments))
            if result is None:
                self._copies_sent += 1
                result = _result_of(self._ask(Path(self._name).read_bytes(), arguments))
            return result

        return wait


def send(job: Callable[..., Any], executor: Executor) -> SentJob:
    if isinstance(executor, ThreadPoolExecutor):
        return _InThreads(job, executor)
    if isinstance(executor, DaskClient):
        return _OnDask(job, executor)
    return _InPool(job, executor)
