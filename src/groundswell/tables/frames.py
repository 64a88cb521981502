"""Frames, mappings and sequences in memory, as tables and columns."""

import contextlib
import sys
from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard

import numpy as np
import polars as pl

from groundswell.errors import InputError
from groundswell.hints import Frame, PandasFrame, PandasSeries
from groundswell.tables.table import Table

_EXACT_BELOW = 2**53  # whole numbers in a float


def is_pandas_frame(value: object) -> TypeGuard[PandasFrame]:
    pandas = sys.modules.get("pandas")  # whoever has such a frame has imported it
    return pandas is not None and isinstance(value, pandas.DataFrame)


def is_pandas_series(value: object) -> TypeGuard[PandasSeries]:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series)


def is_frame(value: object) -> bool:
    return isinstance(value, pl.DataFrame | pl.LazyFrame) or is_pandas_frame(value)


def is_several(value: object) -> TypeGuard[Iterable[Any]]:
    """Whether this holds values, and is not one value such as a piece of text."""
    return isinstance(value, Iterable) and not isinstance(value, str)


def as_list(value: object) -> list[Any]:
    """One value may stand without a list."""
    return list(value) if is_several(value) else [value]


def as_series(values: Any, name: str = "") -> pl.Series:
    """A Polars series from any sequence. Values of mixed or unusual types become their text."""
    if isinstance(values, pl.Series):
        return values.alias(name)
    if isinstance(values, range):
        return pl.Series(name, values, dtype=pl.Int64)
    if is_pandas_series(values):
        values = _pandas_values(values)
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype != object:
        if values.dtype.kind == "M" and np.datetime_data(values.dtype)[0] != "ns":
            values = values.astype("datetime64[us]")  # Polars has no coarser unit for most
        return pl.Series(name, values)
    if not is_several(values):
        raise InputError(f"Expected a list of values for {name or 'this'}, not {values!r}.")
    return _from_cells(values, name)


def _pandas_values(series: Any) -> Any:
    if isinstance(series.dtype, np.dtype) and series.dtype != object:
        return series.to_numpy()
    return series.astype(object).to_numpy(na_value=None)  # its blanks come in several kinds


def _from_cells(values: Iterable[Any], name: str) -> pl.Series:
    cells = list(values)
    kinds = set(map(type, cells))
    if not kinds <= {int, str}:
        cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
        cells = [None if cell != cell else cell for cell in cells]  # only NaN differs from itself
        kinds = set(map(type, cells)) - {type(None)}
    are_nested = any(issubclass(kind, tuple | list | dict) for kind in kinds)
    if len(kinds) <= 1 and not are_nested:
        with contextlib.suppress(TypeError, OverflowError, pl.exceptions.PolarsError):
            series = pl.Series(name, cells)
            if series.dtype != pl.Object:
                return series
    if kinds == {int, float}:  # 7.0 beside 7 is 7, and a long whole number must keep its digits
        cells = [int(cell) if _is_whole_float(cell) else cell for cell in cells]
    return pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)


def _is_whole_float(cell: object) -> bool:
    return isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT_BELOW


def as_table(frame: Frame | Table, name: str = "the frame") -> Table:
    """A table from a Polars or pandas frame, or from a mapping of columns."""
    if isinstance(frame, Table):
        return frame
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return Table(frame.lazy().collect(), name)
    if is_pandas_frame(frame):
        labelled = _with_named_index(frame).items()
    elif isinstance(frame, Mapping):
        labelled = frame.items()
    else:
        raise InputError(f"Expected a Polars or pandas frame, not a {type(frame).__name__}.")
    columns = [as_series(values, str(label)) for label, values in labelled]
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{column.name} has {len(column)}" for column in columns)
        raise InputError(f"The columns must be equally long, but {lengths}.")
    if len({column.name for column in columns}) < len(columns):
        raise InputError(f"{name} has two columns of the same name. Rename one.")
    return Table(pl.DataFrame(columns), name)


def _with_named_index(frame: Any) -> Any:
    """An index that has a name is data, unless a column already holds it."""
    if not any(frame.index.names):
        return frame
    return frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
