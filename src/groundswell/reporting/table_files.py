"""The CSV file that a page holds of each table: whole if there is room, or named as a part."""

import base64
import io
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from groundswell.reporting.parts import Table
from groundswell.tables.writing import write_delimited

_BEST_PACKING = 8  # times smaller than plain text; a table that needs more is not even tried


class TableFile(NamedTuple):
    name: str
    address: str
    rows: int


def listed_file(table: Table) -> TableFile:
    """Of the rows that the page lists."""
    rows = table.listed
    total = table.frame.height
    part = f"-first-{rows.height}-of-{total}-rows" if rows.height < total else ""
    address = _address("text/csv;charset=utf-8", rows, ".csv")
    return TableFile(f"{table.name}{part}.csv", address, rows.height)


def whole_files(
    tables: Iterable[Table], listed: dict[str, TableFile], room: int
) -> dict[str, TableFile]:
    """Gzipped, for as many of the tables that are listed in part as fit in `room` characters."""
    files = {}
    for table in sorted(tables, key=lambda table: table.cells):
        part = listed[table.name]
        total = table.frame.height
        if part.rows == total or len(part.address) * total / part.rows > room * _BEST_PACKING:
            continue
        address = _address("application/gzip", table.frame, ".csv.gz")
        if len(address) <= room:
            room -= len(address)
            files[table.name] = TableFile(f"{table.name}.csv.gz", address, total)
    return files


def _address(kind: str, frame: pl.DataFrame, suffix: str) -> str:
    content = io.BytesIO()
    write_delimited(content, frame, suffix)
    return f"data:{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
