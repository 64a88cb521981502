"""Excel workbooks, old and new, with those of NodeXL."""

import logging
from typing import Any

import polars as pl

from groundswell.errors import InputError
from groundswell.io.file import File, Format, choose_sheet
from groundswell.io.workbook_damage import column_letters, damaged_cells
from groundswell.tables.cells import ids_of, tidied
from groundswell.tables.table import Table
from groundswell.tables.text.extras import without_extras
from groundswell.tables.text.header import find_top, unnamed
from groundswell.tables.text.lines import Record

_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAMPLE_ROWS = 200  # enough to see past titles, and to tell what each column holds
_NODEXL = {"Edges", "Vertices"}


def _read(file: File) -> Table:
    import fastexcel

    logging.getLogger("fastexcel").setLevel(logging.ERROR)  # it remarks on every empty column
    try:
        book = fastexcel.read_excel(file.data)
        sheets: list[str] = book.sheet_names
        is_nodexl = set(sheets) >= _NODEXL
        likely = ["Edges"] if is_nodexl else [sheet for sheet in sheets if _is_used(book, sheet)]
        sheet = choose_sheet(file, sheets, "sheets", likely)
        table = _read_sheet(file, book, sheet)
        if is_nodexl and sheet == "Edges":
            return _with_vertices(_with_edge_weights(table), book)
        return table
    except (fastexcel.FastExcelError, pl.exceptions.PanicException):
        raise InputError(
            f"{file.name} is not a workbook that can be read. If it is a zip archive, unpack it "
            "first."
        ) from None


def _is_used(book: Any, sheet: str) -> bool:
    return bool(book.load_sheet(sheet, header_row=None, n_rows=1).width)


def _as_text(book: Any, sheet: str) -> pl.DataFrame:
    grid: pl.DataFrame = book.load_sheet(
        sheet, header_row=None, skip_rows=0, dtypes="string"
    ).to_polars()
    return grid


def _read_sheet(file: File, book: Any, sheet: str) -> Table:
    grid = _as_text(book, sheet)
    records = _first_records(grid)
    if not records:
        raise InputError(f"{file.name} has no rows of data in sheet {sheet!r}.")
    top = find_top([record.cells for record in records], file.options.get("header"), file.asked)
    first_line = records[top.titles].line
    skipped = first_line - 1 if top.names is None else first_line
    # Read again for the types: only they show that a long id was stored as a number.
    typed = book.load_sheet(sheet, header_row=None, skip_rows=skipped, schema_sample_rows=None)
    frame = typed.to_polars()
    frame.columns = (top.names or unnamed(grid.width))[: frame.width]
    places = [column_letters(column.absolute_index) for column in typed.selected_columns]
    letters = dict(zip(frame.columns, places, strict=True))
    frame = _with_damage(frame, letters, skipped, damaged_cells(file.data, sheet))
    table = Table(
        tidied(frame.lazy(), b" '").collect(),
        file.name,
        has_header=top.names is not None,
        is_text=True,
        place=lambda row: f"row {skipped + row + 1}",
        letters=letters,
    )
    titles = [" ".join(record.cells).strip() for record in records[: top.titles]]
    return without_extras(table, titles, top.unsure)


def _with_damage(
    frame: pl.DataFrame, letters: dict[str, str], skipped: int, damage: pl.DataFrame
) -> pl.DataFrame:
    """With each damaged cell as a CSV file would show it, to be refused if it is used."""
    below = damage.filter(pl.col("row").is_between(skipped + 1, skipped + frame.height))
    for name, letter in letters.items():
        cells = below.filter(column=letter)
        if cells.height:
            text = frame[name].cast(pl.String)
            if frame[name].dtype.is_float():
                text = text.str.strip_suffix(".0")
            frame = frame.with_columns(text.scatter(cells["row"] - skipped - 1, cells["text"]))
    return frame


def _first_records(grid: pl.DataFrame) -> list[Record]:
    """Without blank rows and comments."""
    records = []
    for line, row in enumerate(grid.head(_SAMPLE_ROWS).iter_rows(), start=1):
        cells = [(cell or "").strip() for cell in row]
        if any(cells) and not cells[0].startswith(("# ", "% ")):
            records.append(Record(line, cells))
    return records


def _with_edge_weights(edges: Table) -> Table:
    """NodeXL adds the column when it merges repeated edges."""
    filled = [column for column in edges.named({"edge_weight"}) if edges.frame[column].count()]
    return edges.with_roles(weight=filled[0]) if filled and not edges.named({"weight"}) else edges


def _with_vertices(edges: Table, book: Any) -> Table:
    """NodeXL lists everyone under the title `Vertex`, also those who have no edges."""
    grid = _as_text(book, "Vertices")
    if not grid.width or "Vertex" not in grid.to_series():
        return edges
    cells = grid.to_series().str.strip_chars()
    people = cells.slice(cells.to_list().index("Vertex") + 1).drop_nulls().to_frame("node")
    return edges.stating(nodes=ids_of(Table(people, edges.name, is_text=True), "node").to_frame())


FORMAT = Format("a workbook", lambda file: file.head.startswith(_MARKS), _read, ("header", "sheet"))
