"""Many tables as one workbook, in which text stays text."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from groundswell.hints import FilePath
from groundswell.tables.writing import replacing

_MOST_ROWS = 2**20 - 1  # of a sheet, under its header
_EXACT_BELOW = 10**15  # a spreadsheet rounds longer numbers
_FIRST_YEAR = 1901  # a spreadsheet has no dates before 1900, and takes that for a leap year
_NARROWEST = 12  # characters
_DATE_WIDTH = 20
_ABOUT_WIDTH = 120


class Sheet(NamedTuple):
    name: str
    frame: pl.DataFrame
    about: str
    ids: tuple[str, ...] = ()  # columns that are text, even if they look like numbers


def write_workbook(path: FilePath, sheets: Sequence[Sheet]) -> None:
    """The first sheet lists the others. A table that is too long for one goes on in the next."""
    import xlsxwriter

    parts = [part for sheet in sheets for part in _parts(sheet)]
    rows = [(part.name, part.frame.height, part.about) for part in parts]
    contents = pl.DataFrame(rows, ["sheet", "rows", "about"], orient="row")
    options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    options_of_dates = {"default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with replacing(path) as draft, xlsxwriter.Workbook(draft, options | options_of_dates) as book:
        bold = book.add_format({"bold": True})
        for sheet in [Sheet("contents", contents, ""), *parts]:
            _fill(book.add_worksheet(sheet.name), sheet, bold)
        book.worksheets()[0].set_column(0, 0, 2 * _NARROWEST)
        book.worksheets()[0].set_column(2, 2, _ABOUT_WIDTH)


def _parts(sheet: Sheet) -> list[Sheet]:
    starts = range(0, max(sheet.frame.height, 1), _MOST_ROWS)
    return [
        sheet._replace(
            name=sheet.name + f" ({number})" * (number > 1),
            frame=sheet.frame.slice(start, _MOST_ROWS),
        )
        for number, start in enumerate(starts, start=1)
    ]


def _fill(worksheet: Any, sheet: Sheet, bold: Any) -> None:
    frame = sheet.frame.with_columns(pl.col(set(sheet.ids) & set(sheet.frame.columns)).cast(str))
    worksheet.freeze_panes(1, 0)
    for column, (name, kind) in enumerate(frame.schema.items()):
        width = _DATE_WIDTH if kind.is_temporal() else max(len(name) + 2, _NARROWEST)
        worksheet.set_column(column, column, width)
        _write_text(worksheet, 0, column, name, bold)
    for row, values in enumerate(frame.iter_rows(), start=1):
        for column, value in enumerate(values):
            if value is not None:
                _write(worksheet, row, column, value)


def _write(worksheet: Any, row: int, column: int, value: object) -> None:
    """Never by the library's own guess, which makes formulas and links out of text."""
    if isinstance(value, bool):
        worksheet.write_boolean(row, column, value)
    elif isinstance(value, float) and math.isnan(value):
        return
    elif isinstance(value, int | float) and abs(value) < _EXACT_BELOW:
        worksheet.write_number(row, column, value)
    elif isinstance(value, datetime) and value.year >= _FIRST_YEAR:
        worksheet.write_datetime(row, column, value)
    elif isinstance(value, datetime):
        _write_text(worksheet, row, column, f"{value:%Y-%m-%d %H:%M:%S}")
    else:
        _write_text(worksheet, row, column, str(value))


def _write_text(worksheet: Any, row: int, column: int, text: str, *look: Any) -> None:
    # XlsxWriter takes text between these tags for its own markup, and would not escape it.
    if text.startswith("<r>") and text.endswith("</r>"):
        worksheet.write_rich_string(row, column, text[0], text[1], text[2:], *look)
    else:
        worksheet.write_string(row, column, text, *look)
