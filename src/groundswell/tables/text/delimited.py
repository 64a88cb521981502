"""Delimited text to a table. The layout is decided from a sample."""

from collections import Counter
from collections.abc import Collection
from itertools import islice

import polars as pl

from groundswell.errors import InputError
from groundswell.tables.layouts import recognised
from groundswell.tables.table import Table
from groundswell.tables.text.comments import commented_header, without_comments
from groundswell.tables.text.decoding import check_lines
from groundswell.tables.text.extras import without_extras
from groundswell.tables.text.header import find_top, is_number, unnamed
from groundswell.tables.text.lines import SAMPLE_LINES, Record, records_of, too_wide
from groundswell.tables.text.parsing import Layout, parse_cells
from groundswell.tables.text.separators import settle_separator
from groundswell.tables.text.spacing import squeezed, unpadded

_MOST_COLUMNS = 10_000
_RARE_WIDTH = 5  # a width this many times rarer than the commonest is a fault, not the table's


def read_delimited(
    text: bytes,
    name: str,
    header: bool | None = None,
    separator: str | None = None,
    expected: Collection[str] = (),
) -> Table:
    """`text` is UTF-8, and `expected` holds the column names that the caller will ask for."""
    check_lines(text, name)
    text, separator = settle_separator(text, separator)
    text = squeezed(text) if separator == " " else unpadded(text, separator)
    text, comments = without_comments(text, separator, name)
    records = list(islice(records_of(text, separator, name), SAMPLE_LINES))
    if not records:
        raise InputError(f"{name} holds no rows, only comments or blank lines.")
    top = find_top([record.cells for record in records], header, expected)
    body = records[top.n_rows :]
    names = _with_row_numbers(top.names, body, name)
    width = len(names) if names else _usual_width(body)
    if width > _MOST_COLUMNS:
        raise InputError(f"{name} has more than {_MOST_COLUMNS:,} columns, which is the limit.")
    if names is None and header is None and comments:
        names = commented_header(comments[-1], separator, width)
    skipped = body[0].line - 1 if body else 0
    layout = Layout(separator, skipped, names or unnamed(width), [row.cells for row in body])
    frame = parse_cells(text, name, layout)

    def place(row: int) -> str:
        # Cells that span lines push later rows down.
        above = frame.head(row).select(pl.col(pl.String))
        breaks = sum(int(column.str.count_matches("\n").sum()) for column in above)
        return f"line {skipped + row + 1 + breaks}"

    table = Table(
        frame,
        name,
        has_header=names is not None,
        comments=tuple(comments),
        is_text=True,
        place=place,
        may_have_marks=b"." in text or b"#" in text or b"+" in text,
        points_may_group=separator == ";",
    )
    if skipped == 1 and _is_as_we_write(text, separator, frame):
        table = recognised(table)
    titles = [separator.join(row.cells).strip(separator) for row in records[: top.titles]]
    return without_extras(table, titles, top.unsure)


def _is_as_we_write(text: bytes, separator: str, frame: pl.DataFrame) -> bool:
    """With a plain header, quotes only where they are needed, and a whole last row."""
    if separator not in ",\t" or not text.endswith(b"\n"):
        return False
    if text.startswith(b'"') and not frame.to_series().cast(pl.String).str.contains("^[#%]").any():
        return False
    last_line = text[text.rfind(b"\n", 0, -1) + 1 :]
    return b'"' in last_line or last_line.count(separator.encode()) == frame.width - 1


def _with_row_numbers(names: list[str] | None, body: list[Record], name: str) -> list[str] | None:
    """R leaves the column of its row numbers, or of a matrix's labels, out of the header."""
    if not names or not body:
        return names
    if not all(len(row.cells) == len(names) + 1 and row.cells[-1] for row in body):
        return names
    if not all(is_number(row.cells[0]) or row.cells[0] in names for row in body):
        raise too_wide(name, body[0], len(names))
    return [*unnamed(1), *names]


def _usual_width(body: list[Record]) -> int:
    widths = Counter(len(row.cells) for row in body)
    commonest = max(widths.values())
    return max(width for width, count in widths.items() if _RARE_WIDTH * count >= commonest)
