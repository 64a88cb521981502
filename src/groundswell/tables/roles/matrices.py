"""Tables that are matrices, as tables of edges: from each row to the columns that it marks."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from groundswell.errors import InputError
from groundswell.tables import gaps, names
from groundswell.tables.cells import alike, ids_of, integers_if_all, numbers_of
from groundswell.tables.handles import respelled, rewritten
from groundswell.tables.roles.ends import text_sample
from groundswell.tables.table import Shape, Stated, Table, always
from groundswell.tables.text.header import is_number

_NO_TIE = names.BLANKS | {"-", ".", "?", "FALSE", "False", "false"}
_TIE = ("x", "X", "TRUE", "True", "true")
_ROWS_SHOWN = 300  # enough to tell what the cells hold
_SURELY_NO_EDGE_LIST = 4  # columns of a square of numbers
_SHARED_LABELS = 0.5  # of the rows or columns; with so many on both sides, all are one kind


class _Grid(NamedTuple):
    """A table as a matrix. Labels that the table lacks are None."""

    body: Table  # only the cells, and the column of row labels if there is one
    row_labels: str | None
    column_labels: list[str] | None

    @property
    def columns(self) -> list[str]:
        return self.body.others([self.row_labels])

    @property
    def is_square(self) -> bool:
        return len(self.columns) == self.body.frame.height


def as_edges(table: Table, shape: Shape | None, blank: gaps.Blank) -> Table | None:
    """None if the table is no matrix."""
    if shape is None and (table.frame.width < 3 or table.frame.height < 2):
        return None
    grid = _grid_of(table, is_asked=shape is not None)
    shape = shape or _shape_of(grid)
    if shape is None:
        return None
    return _ties(grid, shape == "two-mode", gaps.words_of(blank))


def _grid_of(table: Table, is_asked: bool) -> _Grid:
    first = table.frame.columns[0]
    if table.has_header:
        header = table.frame.columns
        if _values(table, first) is not None and _values(table, header[-1]) is None:
            return _Grid(table, header[-1], header[:-1])
        lacks_labels = table.frame.width == table.frame.height and _values(table, first) is not None
        if lacks_labels and not _same_labels(_labels(table, first), header[1:]):
            return _Grid(table, None, header)
        return _Grid(table, first, header[1:])
    top = [text_sample(table, column, 1)[0] for column in table.frame.columns]
    below = (
        table.at(pl.int_range(1, table.frame.height, eager=True))
        if _may_be_square(table, is_asked)
        else None
    )
    if below is not None:
        # Labels that are numbers look like a row of data.
        labels = _labels(below, first)
        if top[0] is None or (not is_number(top[0]) and top[1:] == labels):
            return _Grid(below, first, top[1:])
        if top[-1] is None and top[:-1] == labels:
            return _Grid(below, first, top[:-1])
    has_labels = _values(table, first) is None or table.frame.width == table.frame.height + 1
    return _Grid(table, first if has_labels else None, None)


def _may_be_square(table: Table, is_asked: bool) -> bool:
    has_empty_corner = table.frame[0, 0] is None
    return is_asked or has_empty_corner or table.frame.width == table.frame.height


def _labels(table: Table, column: str) -> list[str]:
    return text_sample(table, column, table.frame.width + _ROWS_SHOWN).to_list()


def _as_row_labels(columns: list[str], rows: list[str]) -> list[str]:
    """R puts an X before names that begin with a digit, and points in place of spaces.

    Where it has no names, its rows are 1, 2 and its columns V1, V2. People type either case.
    """
    if _are_positions(columns) and rows == [str(row + 1) for row in range(len(columns))]:
        return rows
    mended = {re.sub(r"\W", ".", re.sub(r"^(?=\d)", "X", row)): row for row in rows if row}
    known = set(rows)
    spelled = [name if name in known else mended.get(name, name) for name in columns]
    labels = pl.Series(spelled, dtype=pl.String)
    return rewritten(labels, respelled(labels, pl.Series(rows, dtype=pl.String))).to_list()


def _are_positions(columns: list[str]) -> bool:
    """Whether the labels are those that R makes up."""
    return any(columns == [f"{mark}{at + 1}" for at in range(len(columns))] for mark in "VX")


def _same_labels(rows: list[str], columns: list[str]) -> bool:
    shared = set(rows) & set(_as_row_labels(columns, rows))
    return len(shared) >= max(2, _SHARED_LABELS * min(len(rows), len(columns)))


def _as_numbers(cells: pl.Series, no_tie: Collection[str]) -> pl.Series:
    """Text, with a cross as 1 and a gap as null."""
    if cells.dtype != pl.String:
        return cells
    return cells.replace(list(_TIE), "1").set(cells.is_in(list(no_tie)).fill_null(False), None)


def _values(table: Table, column: str) -> pl.Series | None:
    """The first cells as numbers with 0 for a gap, or None if they are no numbers."""
    cells = _as_numbers(text_sample(table, column, _ROWS_SHOWN), _NO_TIE)
    numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_nested = table.frame[column].dtype.is_nested()
    return numbers.fill_null(0) if numbers.count() == cells.count() and not is_nested else None


def _shape_of(grid: _Grid) -> Shape | None:
    table = grid.body
    columns = [_values(table, column) for column in grid.columns]
    if len(columns) < 2 or any(values is None for values in columns):
        return None
    cells = pl.DataFrame(columns).to_numpy()
    are_flags = bool(np.isin(cells, (0, 1)).all())
    if grid.row_labels is None:
        return _shape_without_labels(grid, cells, are_flags)
    rows = _labels(table, grid.row_labels)
    if len(set(rows)) < len(rows):
        return None
    if grid.column_labels and _same_labels(rows, grid.column_labels):
        return "matrix"
    are_words = not any(is_number(row or "0") for row in rows)
    if grid.column_labels and grid.is_square and _may_be_one_mode(grid.column_labels, cells):
        raise _unclear(table)
    if grid.column_labels and are_flags and (are_words or len(columns) > 2):
        return "two-mode"
    if not grid.column_labels and grid.is_square and are_words and not cells.diagonal().any():
        return "matrix"
    is_sparse = len(columns) > 2 and 2 * np.count_nonzero(cells[:, :3]) <= cells[:, :3].size
    if is_sparse or (are_words and (are_flags or (cells[:, 0] == 0).sum() > 1)):
        raise _unclear(table)
    return None


def _may_be_one_mode(labels: list[str], cells: Any) -> bool:
    """For a square whose columns are not labelled as its rows are."""
    is_mutual = np.array_equal(cells, cells.T) and not cells.diagonal().any()
    return len(labels) >= _SURELY_NO_EDGE_LIST and (_are_positions(labels) or is_mutual)


def _shape_without_labels(grid: _Grid, cells: Any, are_flags: bool) -> Shape | None:
    table = grid.body
    if grid.is_square:
        is_hollow = not cells.diagonal().any()
        if are_flags or (is_hollow and len(cells) >= _SURELY_NO_EDGE_LIST):
            return "matrix"
        has_fractional_ends = (cells[:, :2] % 1).any()
        if is_hollow or has_fractional_ends or np.array_equal(cells, cells.T):
            raise _unclear(table)
        if len(cells) >= _SURELY_NO_EDGE_LIST and 2 * np.count_nonzero(cells) <= cells.size:
            raise _unclear(table)
    if are_flags and len(cells) > 2:
        raise _unclear(table)
    return None


def _unclear(table: Table) -> InputError:
    return InputError(
        f"{table.name} looks like an adjacency matrix. Say what it is with shape= (--shape): "
        "'matrix' if its rows and columns are the same people, 'two-mode' if the columns are "
        "things that people attend or share, 'adjacency-list' if each row is a person and then "
        "their neighbours, or 'edges' if its first two columns are the ends of edges. "
        f"{table.describe()}"
    )


def _ties(grid: _Grid, is_two_mode: bool, blanks: list[str]) -> Table:
    rows, columns = _ids(grid, is_two_mode)
    table = gaps.blanked(grid.body, grid.columns, blanks)
    parts = []
    for index, column in enumerate(grid.columns):
        cells = table.with_frame(_as_numbers(table.frame[column], _NO_TIE).to_frame())
        values = numbers_of(cells, column).cast(pl.Float64)
        marked = (values != 0).arg_true()
        part = pl.DataFrame({"row": marked, "weight": values.gather(marked)})
        parts.append(part.with_columns(column=pl.lit(index, pl.UInt32)))
    ties = pl.concat(parts)
    edges = pl.DataFrame(
        {"row": rows.gather(ties["row"]), "column": columns.gather(ties["column"])}
    )
    if (ties["weight"] != 1).any():
        edges = edges.with_columns(ties["weight"])
    stated = Stated(
        roles={"source": "row", "target": "column"},
        nodes=pl.concat(alike(rows, columns)).unique().to_frame("node"),
        is_literal=always,
        sides=(rows, columns) if is_two_mode else None,
    )
    notes = (*table.notes, f"read as a {'two-mode ' if is_two_mode else ''}matrix")
    return Table(edges, table.name, notes=notes, stated=stated)


def _ids(grid: _Grid, is_two_mode: bool) -> tuple[pl.Series, pl.Series]:
    """Of the rows and of the columns. Without labels, they are positions from 0."""
    table = grid.body
    height = table.frame.height
    rows = None if grid.row_labels is None else ids_of(table, grid.row_labels)
    if rows is not None:
        table.refuse(~rows.is_first_distinct(), rows, "{} labels two rows. Give each its own.")
    columns = None
    if grid.column_labels is not None:
        known = [] if rows is None or is_two_mode else rows.cast(pl.String).to_list()
        columns = integers_if_all(
            pl.Series(_as_row_labels(grid.column_labels, known), dtype=pl.String)
        )
        if columns.has_nulls() or columns.is_duplicated().any():
            raise InputError(f"Each column of the matrix in {table.name} needs a label of its own.")
    if is_two_mode:
        numbered = pl.Series([f"column_{index}" for index in range(len(grid.columns))])
        positions = pl.int_range(height, eager=True)
        return positions if rows is None else rows, numbered if columns is None else columns
    if rows is not None and columns is not None:
        if set(rows.cast(pl.String)) & set(columns.cast(pl.String)):
            return rows, columns
        if not _are_positions(grid.column_labels or []):
            raise InputError(
                f"No row of the matrix in {table.name} has the label of a column: {rows[0]!r} is "
                f"the first row, and {columns[0]!r} the first column. Label them alike, or pass "
                "shape='two-mode' (--shape two-mode) if the columns are things."
            )
    if not grid.is_square:
        raise InputError(
            f"The matrix in {table.name} has {height:,} rows and {len(grid.columns):,} columns. "
            "Label both, or pass shape='two-mode' (--shape two-mode)."
        )
    ids = next(
        each for each in (rows, columns, pl.int_range(height, eager=True)) if each is not None
    )
    return ids, ids
