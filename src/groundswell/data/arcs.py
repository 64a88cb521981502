"""Arcs in compressed rows, built by sorting one 64-bit key per arc."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from groundswell.data.columns import (
    LAYER,
    NO_COLUMNS,
    TIMETABLE,
    one_row_a_listing,
    rows_at,
    rows_where,
)
from groundswell.data.labels import MAX_NODES
from groundswell.data.timetables import Timetables
from groundswell.errors import InputError
from groundswell.hints import Id
from groundswell.runtime.arrays import Flags, Floats, Ints, group_of_each, offsets_of, plain
from groundswell.runtime.memory import require_memory
from groundswell.tables.clock import Clock

if TYPE_CHECKING:
    from groundswell.data.timetable_kernels import Spells

MAX_ARCS = 2**31 - 2**8  # with room for the padding that kernels read
_BYTES_PER_NODE = 16  # while a network is built
_BYTES_PER_ARC = 24
_SEARCH_FROM = 8  # arcs a node, from which searching for the rows beats counting them
_FEW_GO = 1 / 8  # up to this share of the arcs, counting those that go is quicker


@dataclass(frozen=True, eq=False)
class Arcs:
    """The arcs out of node u end at `heads[offsets[u]:offsets[u + 1]]`, in ascending order."""

    offsets: Ints
    heads: Ints
    columns: pl.DataFrame = field(default_factory=lambda: NO_COLUMNS)
    timetables: Timetables | None = None  # those that the column `TIMETABLE` refers to

    @classmethod
    def from_keys(cls, n: int, keys: Ints, columns: pl.DataFrame = NO_COLUMNS) -> "Arcs":
        """From sorted, distinct keys."""
        tails, heads = unpack(keys)
        if len(keys) > _SEARCH_FROM * n:
            offsets = np.searchsorted(keys, np.arange(n + 1) << 32).astype(np.int32)
        else:
            offsets = offsets_of(np.bincount(tails, minlength=n), np.int32)
        return cls(offsets, np.ascontiguousarray(heads), columns)

    @classmethod
    def between(cls, n: int, tails: Ints, heads: Ints, columns: pl.DataFrame) -> "Arcs":
        """From distinct arcs in any order."""
        keys = pack(tails, heads)
        if not columns.width:
            keys.sort()
            return cls.from_keys(n, keys)
        order = np.argsort(keys)
        return cls.from_keys(n, keys[order], rows_at(columns, order))

    @property
    def n_nodes(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def degrees(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def weights(self) -> Floats | None:
        if "weight" not in self.columns.columns:
            return None
        return plain(self.columns["weight"], np.float64)

    @cached_property
    def layer_names(self) -> tuple[Id, ...]:
        if LAYER not in self.columns.columns:
            return ()
        names = one_row_a_listing(self.columns.select(LAYER))[LAYER]
        return tuple(names.drop_nulls().unique().sort())

    @property
    def unsigned(self) -> tuple[Ints, Ints]:
        """The offsets and heads for kernels, which need not check unsigned indices for a sign."""
        return self.offsets.view(np.uint32), self.heads.view(np.uint32)

    def tails(self) -> Ints:
        return group_of_each(self.offsets)

    def of_tails(self, values: Any) -> Any:
        """For each arc, the value of the node that it leaves."""
        return np.repeat(values, self.degrees)

    def keys(self) -> Ints:
        return pack(self.tails(), self.heads)

    def bare(self) -> "Arcs":
        """Without any columns."""
        return Arcs(self.offsets, self.heads) if self.columns.width else self

    def dated_by(self, timetables: Timetables | None) -> "Arcs":
        return self if timetables is self.timetables else replace(self, timetables=timetables)

    @cached_property
    def dates_only(self) -> "Arcs":
        """With no column but any dates, and one timetable for all the listings of an arc."""
        timetables = self.timetables
        if timetables is None:
            return Arcs(self.offsets, self.heads)
        numbers = self.columns[TIMETABLE]
        if numbers.dtype == pl.List:
            arcs = np.arange(len(numbers), dtype=np.int32)
            groups = arcs.repeat(numbers.list.len().to_numpy())
            timetables = timetables.united(numbers.explode().drop_nulls().to_numpy(), groups)
            numbers = pl.Series(TIMETABLE, arcs)
        return Arcs(self.offsets, self.heads, numbers.to_frame(), timetables)

    @cached_property
    def spells(self) -> "Spells":
        """When each arc holds, for kernels."""
        united = self.dates_only
        if united.timetables is None:
            none = np.empty(0, np.int32)
            return Timetables(none, np.empty(0), np.empty(0), Clock()).of(none)
        return united.timetables.of(united.columns[TIMETABLE].to_numpy())

    def weighing(self, weights: Floats) -> "Arcs":
        """With these weights as the only column."""
        return Arcs(self.offsets, self.heads, pl.DataFrame({"weight": weights}))

    def reversed(self) -> "Arcs":
        turned = Arcs.between(self.n_nodes, self.heads, self.tails(), self.columns)
        return turned.dated_by(self.timetables)

    def where(self, kept: Flags) -> "Arcs":
        if len(kept) - np.count_nonzero(kept) < _FEW_GO * len(kept):
            gone_before = np.searchsorted(np.flatnonzero(~kept), self.offsets)
            offsets = (self.offsets - gone_before).astype(np.int32)
        else:
            offsets = offsets_of(kept, np.int32)[self.offsets]
        return Arcs(offsets, self.heads[kept], rows_where(self.columns, kept), self.timetables)

    def joins(self, nodes: Flags) -> Flags:
        """For each arc, whether both of its ends are among `nodes`."""
        joined: Flags = self.of_tails(nodes) & nodes[self.heads]
        return joined

    def inside(self, parts: Ints) -> "Arcs":
        """The arcs whose ends lie in the same part, without columns."""
        return self.bare().where(self.of_tails(parts) == parts[self.heads])

    def pattern(self) -> Any:
        """The adjacency matrix, without weights. It shares the arcs' memory."""
        return self.bare().to_scipy(copy=False)

    def to_scipy(self, copy: bool = True) -> Any:
        from scipy.sparse import csr_array

        values = np.ones(len(self.heads)) if self.weights is None else self.weights
        shape = (self.n_nodes, self.n_nodes)
        return csr_array((values, self.heads, self.offsets), shape, copy=copy)


def check_size(nodes: float, arcs: float) -> None:
    """Refuse a network that cannot be held, before any of it is built."""
    if nodes > MAX_NODES:
        raise InputError(f"{nodes:,.0f} nodes are more than the limit of {MAX_NODES:,}.")
    if arcs > MAX_ARCS:
        raise InputError(f"{arcs:,.0f} arcs are more than the limit of {MAX_ARCS:,}.")
    size = _BYTES_PER_NODE * nodes + _BYTES_PER_ARC * arcs
    require_memory(size, f"A network of {nodes:,.0f} nodes and {arcs:,.0f} arcs")


def pack(tails: Ints, heads: Ints) -> Ints:
    """Keys that sort arcs by tail, then by head."""
    keys = np.empty(len(tails), "<i8")
    high_halves, low_halves = unpack(keys)
    high_halves[:] = tails
    low_halves[:] = heads
    return keys


def unpack(keys: Ints) -> tuple[Ints, Ints]:
    """Views of the tails and the heads."""
    halves = keys.view("<i4")
    return halves[1::2], halves[::2]


def flipped(keys: Ints) -> Ints:
    tails, heads = unpack(keys)
    return pack(heads, tails)
