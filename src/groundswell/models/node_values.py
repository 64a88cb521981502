"""One value per node, from a mapping or a frame."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from groundswell.data.labels import Labels
from groundswell.data.network import Network, prepared
from groundswell.errors import InputError, listing
from groundswell.runtime.arrays import Flags, Floats, plain
from groundswell.tables.cells import numbers_of
from groundswell.tables.frames import as_table, is_frame, is_pandas_series
from groundswell.tables.roles.nodes import node_values
from groundswell.tables.table import Table, first_true


def is_per_node(value: object) -> bool:
    return isinstance(value, Mapping | NodeValues) or is_frame(value) or is_pandas_series(value)


@dataclass(frozen=True, eq=False)
class NodeValues:
    """A copy of the user's table, so that later changes to theirs cannot alter a model."""

    name: str
    ids: pl.Series
    values: pl.Series

    @classmethod
    def of(cls, given: Any, name: str, *likely: str, gaps_allowed: bool = False) -> "NodeValues":
        """`likely` are names that mark the values among several columns."""
        if isinstance(given, NodeValues):
            return given
        if not is_per_node(given):
            raise InputError(f"{name} must map nodes to values, or be a frame with a node column.")
        if not is_frame(given):
            given = {"node": list(given.keys()), "value": [value for _, value in given.items()]}
        pairs = node_values(as_table(given, name), None, None, name, *likely)
        pairs = pairs.unique(maintain_order=True)
        found = cls(name, pairs["node"], pairs["value"])
        found.refuse(found.ids.is_duplicated(), "must give each node one value")
        values = found.values.fill_nan(None) if found.values.dtype.is_float() else found.values
        if gaps_allowed:
            return replace(found, values=values)
        found.refuse(values.is_null(), "must not have gaps")
        return found

    def refuse(self, bad: pl.Series, rule: str) -> None:
        if bad.any():
            row = first_true(bad)
            raise InputError(
                f"{self.name} {rule}, but node {self.ids[row]!r} has {self.values[row]!r}."
            )

    def as_numbers(self, high: float = np.inf) -> "NodeValues":
        """With values that are numbers from 0 to `high`."""
        cells = _with_fractions_divided(self.values).to_frame("value")
        table = Table(cells, self.name, place=lambda row: f"node {self.ids[row]!r}")
        found = replace(self, values=numbers_of(table, "value").cast(pl.Float64))
        rule = "must not be negative" if high == np.inf else f"must lie between 0 and {high:g}"
        found.refuse((found.values < 0) | (found.values > high), rule)
        return found

    def aligned(self, labels: Labels) -> pl.Series:
        """The values in the order of `labels`, and null for a node that has none."""
        indices = labels.find_loosely(self.ids)
        is_known = indices >= 0
        rows = np.full(len(labels), -1)
        rows[indices[is_known]] = np.flatnonzero(is_known)
        return self.values.gather(pl.Series(rows).replace(-1, None))

    def require_all(self, labels: Labels) -> None:
        """Each node needs a value. The table may cover more."""
        self._refuse_gaps(labels, self.aligned(labels).is_null().to_numpy())

    def _refuse_gaps(self, labels: Labels, is_missing: Flags) -> None:
        if is_missing.any():
            raise InputError(
                f"{self.name} has no value for {is_missing.sum():,} of the nodes: "
                f"{listing(labels.ids.filter(is_missing))}. Give every node one."
            )

    def numbers(self, net: Network) -> Floats:
        """The number of each node. Networks that are cut from one share the work of matching."""
        whole = net if net.cut is None else net.cut.whole
        numbers = prepared(whole, self, lambda: plain(self.aligned(whole.labels), np.float64))
        if net.cut is not None:
            numbers = numbers[net.cut.node_places]
        self._refuse_gaps(net.labels, np.isnan(numbers))
        return numbers

    def __repr__(self) -> str:
        return f"<{len(self.ids):,} nodes>"


def _with_fractions_divided(values: pl.Series) -> pl.Series:
    """Fractions come as text, such as "1/3"."""
    if values.dtype != pl.String or not values.str.contains(r"^\d+/\d+$").any():
        return values
    parts = values.str.split_exact("/", 1).struct.unnest()
    numerators, denominators = parts.cast(pl.Float64, strict=False)
    return (numerators / denominators.fill_null(1)).fill_null(np.inf)
