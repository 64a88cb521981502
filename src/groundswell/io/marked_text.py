"""CSV and TSV that Groundswell saved with types in the header. Nothing in them is tidied."""

import csv
import io
import re

import polars as pl

from groundswell.io.file import File, Format
from groundswell.io.parsers import parsing
from groundswell.tables.cells import unguarded, unguarded_name
from groundswell.tables.layouts import begins_as_saved, recognised
from groundswell.tables.marks import without_mark
from groundswell.tables.table import Table


def _separator(file: File) -> str:
    found = re.match(rb'"?(?:node|source|follower)(?::\w+)?"?([,\t])', file.head)
    return found[1].decode() if found else ""


def _recognises(file: File) -> bool:
    if not _separator(file):
        return False
    lines = io.StringIO(file.head.decode(errors="replace").replace("\0", " "), newline="")
    header = next(csv.reader(lines, delimiter=_separator(file)))
    return begins_as_saved(header) and any(without_mark(name) != name for name in header)


def _read(file: File) -> Table:
    with parsing(file, "CSV"):
        cells = pl.read_csv(
            file.data, separator=_separator(file), infer_schema=False, has_header=False
        )
        names = [unguarded_name(name or "") for name in cells.row(0)]
        frame = cells.slice(1).select(unguarded(pl.all()))
        frame.columns = names
    return recognised(Table(frame, file.name, is_text=True))


FORMAT = Format("a saved table", _recognises, _read)
