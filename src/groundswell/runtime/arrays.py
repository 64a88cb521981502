"""The array types that kernels take, and the memory that they may use."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from groundswell.errors import InputError

Ints: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[Any]
Words: TypeAlias = NDArray[np.uint64]
Bits: TypeAlias = Any  # one 64-bit word inside a kernel

# In a kernel, arithmetic that mixes unsigned and signed numbers goes wrong. This makes one signed.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]

# Requests this small are granted without asking the system.
_TRIFLE = 2**27


def plain(values: Any, dtype: DTypeLike) -> NDArray[Any]:
    """A writable, contiguous array. Any other kind would make a kernel compile a second time."""
    return np.require(np.asarray(values), dtype, ["C", "W"])


def offsets_of(counts: Ints, dtype: DTypeLike = np.int64) -> Ints:
    """Where each of consecutive groups starts, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, dtype)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def sum_by(groups: Ints, values: Any, size: int = 0) -> Floats:
    """The sum of `values` in each group."""
    return np.asarray(np.bincount(groups, values, size), np.float64)


def starts_of_runs(ordered: NDArray[Any]) -> Flags:
    """True at the first of each run of equal values."""
    first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def free_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


def require_memory(size: float, purpose: str) -> None:
    """Refuse an allocation of `size` bytes that the machine cannot hold."""
    if size > _TRIFLE and size > (free := free_memory()):
        raise InputError(
            f"{purpose} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            "free. Ask for less, or use a larger machine."
        )
