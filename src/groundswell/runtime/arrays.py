"""The array types that kernels take, and small steps that many computations share."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Ints: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[Any]
Words: TypeAlias = NDArray[np.uint64]
Bits: TypeAlias = Any  # one 64-bit word inside a kernel

# In a kernel, arithmetic that mixes unsigned and signed numbers goes wrong. This makes one signed.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
# An unsigned index need not be checked for a sign.
unsigned: Callable[[Any], int] = np.uint32  # type: ignore[assignment]


def plain(values: Any, dtype: DTypeLike) -> NDArray[Any]:
    """A writable, contiguous array. Any other kind would make a kernel compile a second time."""
    return np.require(np.asarray(values), dtype, ["C", "W"])


def kept_in_place(values: NDArray[Any], kept: Flags) -> NDArray[Any]:
    """`values[kept]`, in the memory of `values`, which is used up."""
    count = np.count_nonzero(kept)
    values[:count] = values[kept]
    return values[:count]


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


def flags_at(positions: Ints, size: int) -> Flags:
    """True at `positions`, and false elsewhere."""
    flags = np.zeros(size, bool)
    flags[positions] = True
    return flags


def group_of_each(offsets: Ints) -> Ints:
    """For each member of consecutive groups, the number of its group."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def sums_from_the_end(values: NDArray[Any]) -> NDArray[Any]:
    """The sum of each value and all that follow it."""
    return values[::-1].cumsum()[::-1]


def order_of_times(times: Floats) -> Ints:
    """A stable `argsort` of numbers that are not negative, several times as fast.

    The last digits make way for the position, since NumPy sorts values far faster than positions.
    """
    last_digits = (1 << len(times).bit_length()) - 1
    keys = times.view(np.int64) & ~last_digits
    keys |= np.arange(len(times))
    keys.sort()
    keys &= last_digits
    nearly = times.take(keys)
    if (nearly[1:] < nearly[:-1]).any():
        return keys.take(nearly.argsort(kind="stable"))
    return keys


def dense_ranks(keys: Ints) -> Ints:
    """For whole numbers from 0: the place of each among the distinct ones."""
    if keys.max(initial=0) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)[1].astype(np.int32)
    ranks: Ints = np.cumsum(np.bincount(keys) > 0, dtype=np.int32) - 1  # counting beats sorting
    return ranks[keys]
