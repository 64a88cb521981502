"""Matrix Market, in its coordinate form."""

import re

import polars as pl

from groundswell.errors import InputError
from groundswell.io.file import File, Format
from groundswell.io.graph_files import check_declared
from groundswell.tables.cells import numbers_of
from groundswell.tables.table import Table, always
from groundswell.tables.text.delimited import read_delimited

_TOP = re.compile(
    rb"(?P<banner>[^\n]*)\s+(?:%[^\n]*\s+)*(?P<rows>\d+)\s+(?P<columns>\d+)[ \t]+(?P<entries>\d+)"
)


def _recognises(file: File) -> bool:
    return file.opening.lower().startswith("%%matrixmarket")


def _read(file: File) -> Table:
    top = _TOP.match(file.text)
    banner = top["banner"].decode().lower().split() if top else []
    is_real = "coordinate" in banner and "complex" not in banner
    if not top or not is_real:
        raise InputError(f"{file.name} must hold a real matrix in Matrix Market's coordinate form.")
    sizes = (int(top["rows"]), int(top["columns"]))
    entries = int(top["entries"])
    check_declared(file, max(sizes))
    empty_lines = b"\n" * file.text.count(b"\n", 0, top.end())  # they keep the others' numbers
    table = read_delimited(empty_lines + file.text[top.end() :], file.name, False, " ")
    if table.frame.height != entries:
        raise InputError(
            f"{file.name} declares {entries:,} entries but holds {table.frame.height:,}. Fetch it "
            "again."
        )
    for ends, size in zip(table.frame, sizes, strict=False):
        is_inside = ends.cast(pl.Int64, strict=False).is_between(1, size).fill_null(False)
        table.refuse(~is_inside, ends, f"{{}} is not a node from 1 to {size:,}.")
    roles = dict(zip(("source", "target", "weight"), table.frame.columns, strict=False))
    if "pattern" in banner:
        roles.pop("weight", None)
    if "skew-symmetric" in banner:
        table = _with_negated_half(table)
    rows, columns = (pl.int_range(1, size + 1, eager=True) for size in sizes)
    return table.stating(
        roles=roles,
        direction="undirected" if {"symmetric", "hermitian"} & set(banner) else None,
        nodes=rows.to_frame("node"),
        is_literal=always,
        sides=None if len(rows) == len(columns) else (rows, columns),
    )


def _with_negated_half(table: Table) -> Table:
    row, column, value = table.frame.columns[:3]
    half = table.frame.select(row, column, numbers_of(table, value))
    other = half.select(pl.col(column).alias(row), pl.col(row).alias(column), -pl.col(value))
    return table.with_frame(pl.concat([half, other]))


FORMAT = Format("Matrix Market", _recognises, _read)
