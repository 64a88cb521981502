"""The user's node ids, and the dense indices that kernels use in their place."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from groundswell.errors import InputError, listing
from groundswell.hints import Nodes
from groundswell.runtime.arrays import Ints, plain, starts_of_runs
from groundswell.tables.cells import integers_in
from groundswell.tables.frames import as_table, is_frame, is_several
from groundswell.tables.gaps import GAPS
from groundswell.tables.handles import respelled, rewritten
from groundswell.tables.roles.nodes import as_ids

MAX_NODES = 500_000_000
_SMALL = 200_000  # ids; below this, loading a kernel takes longer than doing without
_FEW = 1 / 64  # up to this share of the labels, searching for ids beats a join


class Labels:
    """Distinct ids in ascending order, so that no result depends on the order of input rows."""

    def __init__(self, ids: pl.Series | int) -> None:
        """From sorted ids, or from a count for the ids 0, 1, 2 and so on."""
        if isinstance(ids, int):
            self._count = ids
            self._are_positions = True
        else:
            self._count = len(ids)
            self._are_positions = _counts_from_zero(ids)
            self.ids = ids.alias("node").rechunk()
        if self._count > MAX_NODES:
            raise InputError(f"{self._count:,} nodes are more than the limit of {MAX_NODES:,}.")

    @cached_property
    def ids(self) -> pl.Series:
        return pl.int_range(self._count, eager=True).alias("node")

    def __len__(self) -> int:
        return self._count

    @property
    def could_hold_gaps(self) -> bool:
        """Whether some id may be one such as `NA` or -1."""
        return not self._are_positions and bool((self.find(pl.Series(sorted(GAPS))) >= 0).any())

    def name(self, indices: Ints, column: str = "node") -> pl.Series:
        """The ids at `indices`, and null where an index is negative."""
        positions = pl.Series(column, indices)
        if len(indices) and indices.min() < 0:
            positions = positions.set(positions < 0, None)
        if self._are_positions:
            return positions.cast(pl.Int64)
        return self.ids.gather(positions).alias(column)

    def find(self, ids: pl.Series) -> Ints:
        """The index of each id, matched on its text form, and -1 where there is none."""
        are_integers = self._are_positions or self.ids.dtype == pl.Int64
        if are_integers and ids.dtype != pl.Int64:
            ids = integers_in(ids.cast(pl.String))
        if self._are_positions:
            found = (ids.fill_null(-1) if ids.has_nulls() else ids).to_numpy()
            return np.where((found >= 0) & (found < len(self)), found, -1).astype(np.int32)
        ids = ids.cast(self.ids.dtype)
        if len(ids) < _FEW * len(self) and are_integers and not ids.has_nulls():
            own = self.ids.to_numpy()
            places = np.searchsorted(own, ids.to_numpy()).clip(max=len(own) - 1)
            return np.where(own[places] == ids.to_numpy(), places, -1).astype(np.int32)
        if len(ids) < _FEW * len(self):
            nearest = self.ids.search_sorted(ids, "left").clip(upper_bound=len(self) - 1)
            is_found = (self.ids.gather(nearest) == ids).fill_null(False).to_numpy()
            return np.where(is_found, nearest.cast(pl.Int32).to_numpy(), np.int32(-1))
        known = self.ids.to_frame().with_row_index()
        joined = ids.to_frame("node").join(known, on="node", how="left", maintain_order="left")
        return plain(joined["index"].cast(pl.Int32).fill_null(-1), np.int32)

    def find_loosely(self, ids: pl.Series) -> Ints:
        """As `find`, but ids also match when only their case or a leading @ differs."""
        found = self.find(ids)
        if (found < 0).any():
            found = self.find(rewritten(ids, respelled(ids, self.ids)))
        return found

    def require(self, nodes: Nodes, role: str) -> Ints:
        """The indices of ids that the user typed. One id may stand without a list."""
        ids = as_ids(_listed(nodes, role), role)
        found = self.find_loosely(ids)
        is_unknown = found < 0
        if not is_unknown.any():
            return found
        # A tuple is a list of ids, unless it is one id, such as a cell of a grid.
        if isinstance(nodes, tuple) and self.find(pl.Series([str(nodes)]))[0] >= 0:
            return self.require([nodes], role)
        unknown = ids.filter(is_unknown).unique(maintain_order=True)
        raise InputError(
            f"Unknown {role}: {listing(unknown)}. Use ids as they stand in the network, such as "
            f"{listing(self.ids, 3)}."
        )


def _counts_from_zero(ids: pl.Series) -> bool:
    return ids.dtype == pl.Int64 and len(ids) > 0 and ids[0] == 0 and ids[-1] == len(ids) - 1


def _listed(nodes: Any, role: str) -> Any:
    if isinstance(nodes, Mapping):
        raise InputError(f"Give each {role} in a list, not in a mapping.")
    if is_frame(nodes):
        table = as_table(nodes)
        return table.frame[table.column(0 if table.frame.width == 1 else "node", role)]
    if isinstance(nodes, np.ndarray) and not nodes.ndim:
        return [nodes.item()]
    return nodes if is_several(nodes) else [nodes]


def number_ids(columns: Sequence[pl.Series]) -> tuple[Labels, list[Ints]]:
    """The labels of all ids in `columns`, and each column as indices."""
    filled = [column for column in columns if len(column)]
    if any(column.dtype == pl.String for column in filled):
        ids, indices = _number_text(pl.concat([column.cast(pl.String) for column in columns]))
    else:
        extremes: list[Any] = [end for column in filled for end in (column.min(), column.max())]
        dense_below = min(2 * sum(map(len, columns)) + _SMALL, MAX_NODES)
        if extremes and min(extremes) >= 0 and max(extremes) < dense_below:
            return _number_dense(columns, max(extremes) + 1)
        integers = pl.concat([column.cast(pl.Int64) for column in columns])
        ids, indices = _number_by(integers, pl.Series.to_numpy)
    ends = np.cumsum([len(column) for column in columns])
    return Labels(ids), np.split(indices, ends[:-1])


def _number_dense(columns: Sequence[pl.Series], span: int) -> tuple[Labels, list[Ints]]:
    """Small whole numbers need no hashing: a table as long as their range does it."""
    values = [column.cast(pl.Int32).to_numpy() for column in columns]
    is_present = np.zeros(span, bool)
    for array in values:
        is_present[array] = True
    if is_present.all():
        return Labels(span), values
    index = np.cumsum(is_present, dtype=np.int32) - 1
    labels = Labels(pl.Series(np.flatnonzero(is_present)))
    return labels, [index.take(array) for array in values]


def _hashes(text: pl.Series, seed: int) -> Ints:
    return text.hash(seed).to_numpy().view(np.int64)


def _number_text(text: pl.Series) -> tuple[pl.Series, Ints]:
    seed = 0
    while True:
        ids, indices = _number_by(text, partial(_hashes, seed=seed))
        # Two ids that share one hash will not share a second.
        if (_hashes(ids, seed + 1).take(indices) == _hashes(text, seed + 1)).all():
            return ids, indices
        seed += 2


def _number_by(ids: pl.Series, keys_of: Callable[[pl.Series], Ints]) -> tuple[pl.Series, Ints]:
    """The distinct ids in order and the index of each, given one 64-bit key per distinct id."""
    keys = keys_of(ids)
    if len(keys) < _SMALL:
        by_key = np.argsort(keys)
        is_first = starts_of_runs(keys[by_key])
        numbers = np.empty(len(keys), np.int32)
        numbers[by_key] = np.cumsum(is_first) - 1
        examples = by_key[is_first]
    else:
        from groundswell.data.label_kernels import number_keys

        numbers, examples = number_keys(plain(keys, np.int64))
    # Sorting text is far quicker than finding its order, so the keys carry the order back.
    distinct = ids.gather(examples).sort()
    rank = np.empty(len(examples), np.int32)
    rank[np.argsort(keys[examples])] = np.argsort(keys_of(distinct))
    return distinct, rank.take(numbers)
