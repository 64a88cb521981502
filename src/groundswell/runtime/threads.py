"""A pool of threads that an error, or Ctrl-C, does not leave at work."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any


class _Abandoned(BaseException):
    """Ends a block whose result nobody waits for."""


class StoppablePool(ThreadPoolExecutor):
    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        self._busy: set[int] = set()
        self._busy_lock = threading.Lock()

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        def noted() -> Any:
            with self._busy_lock:
                self._busy.add(threading.get_ident())
            try:
                return job(*arguments, **options)
            finally:
                with self._busy_lock:
                    self._busy.discard(threading.get_ident())

        return super().submit(noted)

    def stop(self) -> None:
        """Signals reach only the main thread, so the others are sent an error of their own.

        It is raised as soon as they are back from any kernel.
        """
        self.shutdown(wait=False, cancel_futures=True)
        with self._busy_lock:
            for thread in self._busy:
                error = ctypes.py_object(_Abandoned)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), error)
