"""Compressed rows from other compressed rows, in one pass where sorting would take many."""

import numpy as np

from groundswell.runtime.arrays import Ints, signed
from groundswell.runtime.kernel import filling
from groundswell.runtime.prefetch_kernels import prefetch
from groundswell.runtime.signal_kernels import check_signals_at

_AHEAD = 16  # arcs, for which memory is already being fetched


@filling
def transpose(offsets: Ints, heads: Ints, places: Ints, tails: Ints) -> None:
    """Fill `tails`. `places` says where each node's row of them starts, and is used up."""
    for node in range(len(offsets) - 1):
        check_signals_at(node)
        for arc in range(signed(offsets[node]), signed(offsets[node + 1])):
            if arc + 2 * _AHEAD < len(heads):
                prefetch(places, heads[np.uint64(arc + 2 * _AHEAD)])
                prefetch(tails, places[heads[np.uint64(arc + _AHEAD)]])
            head = heads[np.uint64(arc)]
            tails[places[head]] = node
            places[head] += 1


@filling
def merge_rows(
    one: tuple[Ints, Ints], other: tuple[Ints, Ints], offsets: Ints, heads: Ints
) -> None:
    """Fill each row with the heads of both, in order and once each. Both are offsets and heads."""
    filled = 0
    for node in range(len(offsets) - 1):
        check_signals_at(node)
        left = signed(one[0][node])
        left_end = signed(one[0][node + 1])
        right = signed(other[0][node])
        right_end = signed(other[0][node + 1])
        while left < left_end and right < right_end:
            first = one[1][np.uint64(left)]
            second = other[1][np.uint64(right)]
            heads[np.uint64(filled)] = first if first < second else second
            filled += 1
            left += first <= second
            right += second <= first
        for at in range(left, left_end):
            heads[np.uint64(filled)] = one[1][np.uint64(at)]
            filled += 1
        for at in range(right, right_end):
            heads[np.uint64(filled)] = other[1][np.uint64(at)]
            filled += 1
        offsets[node + 1] = filled
