"""Types in the header of a saved table, as in `version:string`, where its cells would mislead.

The names of the types are those that GraphML and Neo4j's CSV files use.
"""

import re
from collections.abc import Collection

import polars as pl

from groundswell.errors import InputError
from groundswell.tables.cells import require_plain
from groundswell.tables.dates import DATES
from groundswell.tables.roles.kept import inferred
from groundswell.tables.table import Table
from groundswell.tables.writing import UTC_FORMAT

TYPES: dict[str, pl.DataType] = {
    "string": pl.String(),
    "long": pl.Int64(),
    "double": pl.Float64(),
    "boolean": pl.Boolean(),
    "date": pl.Date(),
    "datetime": DATES,
}
MARK = f":({'|'.join(TYPES)})"
_MARKED = re.compile(f"(?s)(.*){MARK}")
_UNTIDY = (
    r"^$|^[\s\ufeff]|\s$|[\r\x00\x1a]"  # what the reader of ordinary text would tidy or refuse
)
_TRUTHS = {"true": True, "false": False, "1": True, "0": False}
_LIKE_A_NUMBER = r"^-?\d+(\.0)?$"


def type_name(column: pl.Series) -> str:
    return next(name for name, kind in TYPES.items() if column.dtype == kind)


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype == DATES:
        return column.dt.to_string(UTC_FORMAT)
    return column.cast(pl.String)


def is_lost(column: pl.Series, suffix: str, holds_ids: bool) -> bool:
    """Whether the column would read back as something else from a file of this kind."""
    if _MARKED.fullmatch(column.name):
        return True
    if suffix == ".parquet":
        return False
    if suffix == ".graphml":
        return column.dtype.is_temporal()
    if not column.count():
        return True
    if suffix == ".jsonl":
        return column.dtype.is_temporal() or _has_infinity(column)
    if re.search(_UNTIDY, column.name):
        return True
    if column.dtype == pl.String and column.str.contains(_UNTIDY).any():
        return True
    if holds_ids:
        return column.dtype == pl.String and bool(column.str.contains(_LIKE_A_NUMBER).all())
    back = inferred(Table(pl.DataFrame()), as_text(column))
    return back.dtype != column.dtype or not back.equals(column)


def _has_infinity(column: pl.Series) -> bool:
    return column.dtype.is_float() and bool(column.is_infinite().any())


def marked(frame: pl.DataFrame, columns: Collection[str], suffix: str) -> pl.DataFrame:
    """With the types of `columns` in their names."""

    def with_mark(column: pl.Series) -> pl.Series:
        name = f"{column.name}:{type_name(column)}"
        needs_text = suffix == ".jsonl" and _has_infinity(column)  # JSON has no such number
        return (as_text(column) if needs_text else column).alias(name)

    return pl.DataFrame([with_mark(each) if each.name in columns else each for each in frame])


def without_mark(name: str) -> str:
    found = _MARKED.fullmatch(name)
    return found[1] if found else name


def unmarked(table: Table) -> Table:
    """With the marks taken off the names, and their columns as those types."""
    columns = []
    typed = set()
    for cells in table.frame:
        found = _MARKED.fullmatch(cells.name)
        columns.append(as_type(table, cells, found[2]).alias(found[1]) if found else cells)
        if found:
            typed.add(found[1])
    if len({column.name for column in columns}) < len(columns):
        raise InputError(f"{table.name} has two columns of the same name. Rename one.")
    return table.with_frame(pl.DataFrame(columns)).stating(typed=frozenset(typed))


def as_type(table: Table, cells: pl.Series, name: str) -> pl.Series:
    kind = TYPES[name]
    if cells.dtype == kind:
        return cells
    require_plain(table, cells, "value")
    text = cells.cast(pl.String)
    if kind == pl.Boolean:
        values = text.str.to_lowercase().replace_strict(_TRUTHS, default=None, return_dtype=kind)
    elif kind == pl.Date:
        values = text.str.to_date("%Y-%m-%d", strict=False)
    elif kind == DATES:
        values = text.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", time_unit="us", strict=False)
    else:
        values = text.cast(kind, strict=False)
    problem = f"{{}} in {cells.name!r} is not of the type {name}. Correct the cell."
    table.refuse(values.is_null() & text.is_not_null(), cells, problem)
    return values
