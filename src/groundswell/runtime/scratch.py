"""Working memory that is used again: the first touch of a page can cost as much as the work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Scratch(Generic[T]):
    """It holds as many copies as were ever in use at once, and none of them travels to a worker."""

    def __init__(self) -> None:
        self._idle: list[T] = []

    @contextmanager
    def lend(self, make: Callable[[], T]) -> Iterator[T]:
        """A copy that an error has left in any state is not taken back."""
        try:
            work = self._idle.pop()
        except IndexError:
            work = make()
        yield work
        self._idle.append(work)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scratch, ()
