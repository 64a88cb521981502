"""What SNAP, KONECT, Gephi and others add to a plain table of edges."""

import re
from typing import Any

import polars as pl

from groundswell.io.graph_files import refuse_dates
from groundswell.tables.cells import ids_of
from groundswell.tables.names import simplified
from groundswell.tables.roles.ends import find_ends
from groundswell.tables.table import Shape, Table

_MOST_COUNT_LINES = 2
_WEIGHTED = re.compile("(multi)?(pos)?weighted|(multi)?signed")  # KONECT's kinds
_SURELY_COUNTS_FROM = 20  # rows; in a smaller file an edge can match the counts by chance


def without_counts(table: Table) -> Table:
    """Without the one or two first lines that give the numbers of nodes and edges."""
    frame = table.frame
    if frame.width < 2:
        return table
    for n_lines in range(min(_MOST_COUNT_LINES, frame.height - 1), 0, -1):
        lines = [
            [str(cell) for cell in row if cell is not None] for row in frame.head(n_lines).rows()
        ]
        counts = [cell for line in lines for cell in line]
        if not all(map(str.isdecimal, counts)):
            continue
        rest = frame.slice(n_lines)
        width = sum(cell is not None for cell in rest.row(0))
        is_narrower = all(len(line) < width for line in lines)
        if not _are_counts([[int(cell) for cell in line] for line in lines], rest, width):
            continue
        text = " ".join(counts)
        if n_lines == 1 and not is_narrower and rest.height < _SURELY_COUNTS_FROM:
            raise table.fault(
                0,
                f"{text!r} could be an edge, or the numbers of nodes and edges. Pass header=False "
                "(--no-header) if it is an edge, and header=True (--header) if not.",
            )
        is_later = pl.int_range(frame.height, eager=True) >= n_lines
        table = table.where(is_later).noting(f"skipped the counts above the data: {text!r}")
        return table.with_frame(
            table.frame.select(column for column in table.frame if column.count())
        )
    return table


def _are_counts(lines: list[list[int]], rows: pl.DataFrame, width: int) -> bool:
    """A lone number is no edge. A longer line must match the rows, or repeat the other's counts."""
    are_two_edges = all(len(line) == width for line in lines) and lines[0] != lines[-1]
    if are_two_edges or not all(line[0] for line in lines):
        return False
    matching = [line for line in lines if _match_the_rows(line, rows, len(line) < width)]
    if len(lines) == 1 or len(matching) == len(lines):
        return bool(matching)
    known = {count for line in matching for count in line}
    is_sure = any(len(line) > 1 for line in matching)
    return is_sure and all(set(line) <= known for line in lines)


def _match_the_rows(counts: list[int], rows: pl.DataFrame, is_narrower: bool) -> bool:
    if is_narrower and len(counts) == 1:
        return True
    if counts[-1] != rows.height:
        return False
    ids = pl.concat([rows[:, 0].cast(pl.String), rows[:, 1].cast(pl.String)])
    if is_narrower:
        return counts[0] >= ids.n_unique()
    largest: Any = ids.cast(pl.Int64, strict=False).max() or 0
    return counts[0] in (ids.n_unique(), largest, largest + 1)


def as_described(table: Table, shape: Shape | None) -> Table:
    """With what SNAP's and KONECT's comments, or Gephi's `Type` column, say about the edges."""
    opening = table.comments[0].lower() if table.comments else ""
    konect = re.match(r"%\s*(sym|asym|bip)\s+(\w+)", opening)
    if konect:
        return _as_konect(table, symmetry=konect[1], weights=konect[2], shape=shape)
    if re.match(r"#\s*undirected graph", opening):
        return _undirected(table)
    for column in table.frame.select(pl.col(pl.String)):
        if simplified(column.name) == "type":
            return _as_gephi(table, column.str.to_lowercase().fill_null(""))
    return table


def _undirected(table: Table) -> Table:
    return table.stating(direction="undirected")


def _as_konect(table: Table, symmetry: str, weights: str, shape: Shape | None) -> Table:
    if weights == "dynamic":  # its rows add edges and remove them
        refuse_dates(table.name, shape)
    if table.frame.width < 2:
        return table
    first, second, *further = table.frame.columns
    table = table.with_roles(source=first, target=second)
    if _WEIGHTED.fullmatch(weights) and further:
        table = table.with_roles(weight=further[0])
    if symmetry == "bip":
        table = table.stating(sides=(ids_of(table, first), ids_of(table, second)))
    return table if symmetry == "asym" else _undirected(table)


def _as_gephi(table: Table, kinds: pl.Series) -> Table:
    """A mix of directed and undirected edges becomes directed ones only."""
    is_undirected = kinds == "undirected"
    if is_undirected.all():
        return _undirected(table)
    if not is_undirected.any() or not (kinds == "directed").any():
        return table
    source, target, *_ = find_ends(table, None, None, (), None, "edges")
    back = table.frame.filter(is_undirected).rename({source: target, target: source})
    frame = pl.concat([table.frame, back.select(table.frame.columns)], how="vertical_relaxed")
    return table.with_frame(frame).noting("undirected rows count both ways")
