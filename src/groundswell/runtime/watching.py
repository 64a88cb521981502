"""Every public function and method shows progress and stops at Ctrl-C, with no code of its own."""

import sys
from collections.abc import Callable
from functools import cached_property, wraps
from types import FunctionType
from typing import Any, TypeVar

from groundswell.runtime.progress import progress, terminal

Class = TypeVar("Class", bound=type)


def _is_interrupt(error: SystemError) -> bool:
    """Numba wraps a Ctrl-C that is handled while a kernel hands back several arrays."""
    cause: BaseException | None = error
    while isinstance(cause, SystemError):
        cause = cause.__cause__
    return isinstance(cause, KeyboardInterrupt)


def _watched(function: Callable[..., Any], label: str) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            if not terminal.is_there:
                return function(*arguments, **options)
            with progress(label):
                return function(*arguments, **options)
        except SystemError as error:
            if _is_interrupt(error):
                raise KeyboardInterrupt from None
            raise

    return call


def watching_functions(package: str, find: Callable[[str], Any]) -> Callable[[str], Any]:
    """The `__getattr__` of a `package`, from one that would `find` its names unwatched."""

    def find_watched(name: str) -> Any:
        found = find(name)
        if isinstance(found, FunctionType):
            found = _watched(found, name)
            found.__module__ = package  # where pickle will look for it
            setattr(sys.modules[package], name, found)
        return found

    return find_watched


def watching_methods(kind: Class) -> Class:
    """Watch the public methods of a class, and whatever it computes on first use."""
    label = kind.__name__
    for name, member in list(vars(kind).items()):
        if isinstance(member, cached_property):
            member.func = _watched(member.func, label)
        elif name.startswith("_"):
            continue
        elif isinstance(member, FunctionType):
            setattr(kind, name, _watched(member, f"{label}.{name}"))
        elif isinstance(member, classmethod):
            setattr(kind, name, classmethod(_watched(member.__func__, f"{label}.{name}")))
    return kind
