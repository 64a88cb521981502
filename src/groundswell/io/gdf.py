"""GDF, the format of GUESS, which Gephi and Netvizz write."""

import csv
import re
from typing import Any

from groundswell.errors import InputError
from groundswell.io.file import File, Format
from groundswell.io.graph_files import Attributes, Edge, Graph, table_of, with_default_weights
from groundswell.io.parsers import parsing
from groundswell.tables.table import Table

_NUMBERS = {"INT": int, "INTEGER": int, "BIGINT": int, "FLOAT": float, "DOUBLE": float}
_OWN = ("label", "directed", "weight")  # columns that the format itself defines
_SINGLY_QUOTED = re.compile(r"""^[^"]*?(^|,) *['][^']*[']""")


def _recognises(file: File) -> bool:
    return bool(re.match(r"(?i)\s*nodedef>", file.opening))


def _read(file: File) -> Table:
    _, *sections = re.split(r"(?im)^\s*(?:node|edge)def>", file.text.decode())
    if len(sections) != 2:
        raise InputError(f"{file.name} needs one line with nodedef> and one with edgedef>.")
    with parsing(file, "GDF"):
        nodes = {ids[0]: values for ids, values in _rows(sections[0], 1)}
        # Without a word on direction, the edges are arrows whose meaning the caller must give.
        edges = [
            Edge(ids[0], ids[1], values.pop("directed", "true").lower() == "true", values)
            for ids, values in _rows(sections[1], 2)
        ]
    with_default_weights(edges)
    return table_of(file, Graph(nodes, edges, is_directed=False))


def _rows(section: str, n_ids: int) -> list[tuple[list[str], Attributes]]:
    """Each row's ids, and its other cells by the names and types in the first line."""
    header, *lines = section.split("\n")
    columns = [[*column.split(), ""] for column in header.split(",")][n_ids:]
    readers: list[Any] = [_NUMBERS.get(kind.upper(), str) for _, kind, *_ in columns]
    titles = [name.lower() if name.lower() in _OWN else name for name, *_ in columns]
    rows = []
    for line in filter(str.strip, lines):
        quote = "'" if _SINGLY_QUOTED.search(line) else '"'
        cells = [
            cell.strip()
            for cell in next(csv.reader([line], quotechar=quote, skipinitialspace=True))
        ]
        given = zip(titles, readers, cells[n_ids:], strict=False)
        rows.append((cells[:n_ids], {title: read(cell) for title, read, cell in given if cell}))
    return rows


FORMAT = Format("GDF", _recognises, _read, ("encoding",), has_columns=False)
