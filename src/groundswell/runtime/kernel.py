"""The decorators that compile hot loops. Numba's options are set here and nowhere else."""

import contextlib
import gc
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_UNCOUNTED = _OPTIONS | {"_nrt": False}
_INNER_OPTIONS = _UNCOUNTED | {"no_cpython_wrapper": True}


def _kept_on_disk(compiled: Any) -> Any:
    # With no writable folder at all, compiling in every process beats failing.
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls, and keep the machine code on disk."""
    return cast(Function, _kept_on_disk(numba.njit(function, **_OPTIONS)))


def filling(function: Function) -> Function:
    """As `kernel`, for one that makes no array and only fills those that it is given.

    It counts no references, so it compiles sooner and its slices cost nothing.
    """
    return cast(Function, _kept_on_disk(numba.njit(function, **_UNCOUNTED)))


def inline(function: Function) -> Function:
    """Compile a function that only kernels call.

    It may not allocate, so it counts no references.
    """
    return cast(Function, numba.njit(function, forceinline=True, **_INNER_OPTIONS))


def shared(function: Function) -> Function:
    """As `inline`, for a long function with several callers, which then compile one copy of it."""
    return cast(Function, numba.njit(function, **_INNER_OPTIONS))


class _Compiling(event.Listener):  # type: ignore[misc]
    """Explains the pause, once, and shortens it: collecting garbage would take an eighth of it."""

    has_said = False
    paused_for: Any = None  # the outermost kernel, since one compilation leads to others

    def on_start(self, compilation: Any) -> None:
        compiled = compilation.data["dispatcher"]
        if not str(compiled.py_func.__module__).startswith("groundswell."):
            return
        if not self.has_said:
            self.has_said = True
            logging.getLogger("groundswell").warning(
                "Groundswell is compiling for this machine. Later runs skip this step."
            )
        if gc.isenabled():
            self.paused_for = compiled
            gc.disable()

    def on_end(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] is self.paused_for:
            self.paused_for = None
            gc.enable()


event.register("numba:compile", _Compiling())
