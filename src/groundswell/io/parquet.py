"""Parquet."""

import polars as pl

from groundswell.io.file import File, Format
from groundswell.io.parsers import typed_table
from groundswell.tables.table import Table


def _read(file: File) -> Table:
    return typed_table(file, "Parquet", lambda: pl.read_parquet(file.data))


FORMAT = Format("Parquet", lambda file: file.head.startswith(b"PAR1"), _read)
