"""The lines and records of a text, one at a time, for a look at its top."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple

from groundswell.errors import InputError, listing
from groundswell.tables.text.decoding import MAX_LINE

SAMPLE_LINES = 120  # enough to see past titles, and to tell what each column holds


class Record(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]


def lines_of(text: bytes) -> Iterator[str]:
    return (line.decode().rstrip("\n") for line in io.BytesIO(text))


def records_of(text: bytes, separator: str, name: str) -> Iterator[Record]:
    """The rows that are not blank."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    lines = (line.decode() for line in io.BytesIO(text))
    reader = csv.reader(lines, delimiter=separator, strict=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{name}, line {line}: a quoted cell does not end where it should. Close the quote, "
            'and write a quote inside a cell as "".'
        ) from None


def too_wide(name: str, record: Record, width: int) -> InputError:
    return InputError(
        f"{name}, line {record.line}: {len(record.cells)} cells where the table has {width} "
        f"columns: {listing(record.cells)}. Put quotes around a cell that holds the separator. If "
        "each line lists a person's neighbours, pass shape='adjacency-list' (--shape)."
    )
