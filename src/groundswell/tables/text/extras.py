"""The rows of a typed or printed table that are no data: blanks, repeated headers and footers."""

from dataclasses import replace

import polars as pl

from groundswell.errors import InputError, listing
from groundswell.tables.table import Table
from groundswell.tables.text.header import unnamed

_TOTALS = ("total", "totals", "sum", "grand total")


def without_extras(table: Table, titles: list[str], first_row_is_unsure: bool) -> Table:
    """`titles` stood above the data. An unsure first row is data only if its ids occur again."""
    if titles:
        table = table.noting(f"skipped above the data: {listing(titles)}")
    table = _without_blank_margin(without_blank_rows(table))
    if table.frame.width >= 2 and table.frame.dtypes[0] == pl.String:
        table = _without_repeated_header(table)
        table = _without_footer(table)
    require_rows(table)
    if first_row_is_unsure and not table.has_header:
        _require_recurring_id(table)
    return table


def without_blank_rows(table: Table) -> Table:
    if not table.frame.width or not all(column.has_nulls() for column in table.frame):
        return table
    is_filled = pl.any_horizontal(pl.all().is_not_null())
    return table.where(table.frame.select(is_filled).to_series())


def _without_blank_margin(table: Table) -> Table:
    """A separator at the end of every line makes a column with no name and no cells."""
    frame = table.frame
    while table.has_header and frame.width > 2:
        last = frame.to_series(-1)
        if last.name != unnamed(frame.width)[-1] or last.count():
            break
        frame = frame.drop(last.name)
    return table.with_frame(frame)


def require_rows(table: Table) -> None:
    if table.frame.is_empty():
        raise InputError(f"{table.name} has no rows of data. Check that the export finished.")


def _without_repeated_header(table: Table) -> Table:
    first = table.frame.to_series()
    if not table.has_header or not (first == first.name).any():
        return table
    matches = [column.cast(pl.String) == column.name for column in table.frame]
    is_header = table.frame.select(pl.all_horizontal(matches)).to_series().fill_null(False)
    if not is_header.any() or table.stated.is_literal():
        return table
    return table.where(~is_header).noting("skipped a repeated header")


def _without_footer(table: Table) -> Table:
    if table.frame.height <= 2:
        return table
    first = table.frame.to_series()
    last, *rest = table.frame.row(-1)
    if str(last).lower().rstrip(":") in _TOTALS and (first == last).sum() == 1:
        if table.stated.is_literal():
            return table.noting(f"the last row, {last!r}, is taken as data")
        raise table.fault(
            table.frame.height - 1,
            f"{last!r} looks like a total. Remove the row, or move it up if it is data.",
        )
    is_lone_phrase = set(rest) == {None} and " " in last
    if is_lone_phrase and first.str.contains(" ", literal=True).sum() == 1:
        if table.stated.is_literal():
            return table
        table = replace(table, frame=table.frame.head(-1))
        return table.noting(f"skipped below the data: {listing([last])}")
    return table


def _require_recurring_id(table: Table) -> None:
    cells = table.frame.select(pl.all().cast(pl.String))
    first = [cell for cell in cells.row(0) if cell is not None]
    if not any((column.slice(1) == cell).any() for column in cells for cell in first):
        raise InputError(
            f"{table.name} starts with {listing(first)}, which could be a header or data. Say "
            "which with header=True or header=False (--header or --no-header)."
        )
