"""Progress on standard error, for long work on a terminal.

A thread of its own draws it, so it also moves while one long kernel runs, or compiles.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 1.0  # shorter work would only make a bar flicker
_TICK_SECONDS = 0.1


@dataclass(eq=False)
class _Task:
    label: str
    total: int | None
    done: int = 0

    def show(self, done: int) -> None:
        self.done = done


class _Terminal:
    """It shows the tasks of one thread: the first to begin any."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.command_began: float | None = None
        self._lock = threading.RLock()
        self._tasks: list[_Task] = []
        self._owner = 0
        self._began = 0.0
        self._is_drawing = False
        self._bar: Progress | None = None

    @property
    def is_there(self) -> bool:
        return bool(self._tasks) or (sys.stderr is not None and sys.stderr.isatty())

    def begin(self, task: _Task) -> None:
        with self._lock:
            if not self._tasks:
                self._owner = threading.get_ident()
                self._began = self.command_began or time.monotonic()
            if self._owner == threading.get_ident():
                self._tasks.append(task)
            if not self._is_drawing:
                self._is_drawing = True
                threading.Thread(target=self._keep_drawing, daemon=True).start()

    def end(self, task: _Task) -> None:
        with self._lock:
            if task in self._tasks:
                # An error may leave a generator suspended, with its task still open.
                del self._tasks[self._tasks.index(task) :]
            if not self._tasks and self._bar is not None:
                bar = self._bar
                self._bar = None
                bar.stop()

    def _keep_drawing(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                if not self._tasks:
                    self._is_drawing = False
                    return
                if time.monotonic() - self._began > _QUIET_SECONDS:
                    self._draw()

    def _draw(self) -> None:
        """The outermost task that has a total, after the name of the call that it belongs to."""
        call = self._tasks[0]
        counted = next((task for task in self._tasks if task.total is not None), call)
        label = call.label if counted is call else f"{call.label}: {counted.label}"
        if self._bar is None:
            self._bar = _started_bar()
        (line,) = self._bar.tasks
        line.description = label
        line.total = counted.total
        line.completed = counted.done
        line.start_time = self._began
        self._bar.refresh()


def _started_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    bar = Progress(
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        get_time=time.monotonic,
    )
    bar.add_task("", total=None)
    bar.start()
    return bar


terminal = _Terminal()
if hasattr(os, "register_at_fork"):  # a forked process has the lock, but not the thread
    os.register_at_fork(after_in_child=terminal.reset)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the amount done so far. With no total, time alone is shown."""
    task = _Task(label, total)
    if not terminal.is_there:
        yield task.show
        return
    try:
        terminal.begin(task)
        yield task.show
    finally:
        terminal.end(task)
