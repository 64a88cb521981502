"""Where the data starts: below titles, and below a header if there is one."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from groundswell.errors import InputError, listing
from groundswell.tables.cells import unguarded_name
from groundswell.tables.names import BLANKS, is_known, simplified

Row: TypeAlias = Sequence[str]

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_DATE = re.compile(
    rf"\d+[-/.]\d+([-/.T ].*)?|(\w{{3,9}},? )?(\d+\w*[- ])?({_MONTH})[a-z]*[-., ]+\d.*",
    re.IGNORECASE,
)
_MOST_TITLES = 30  # more rows than this above a table are hardly titles
_MOST_WIDE_TITLES = 3  # those that look like rows of the table
_WIDTH_SAMPLE = 50  # rows, from the end of the sample


@dataclass(frozen=True)
class Top:
    titles: int  # rows above the header, or above the data
    names: list[str] | None
    unsure: bool = False  # the first row is data only if one of its ids occurs again

    @property
    def n_rows(self) -> int:
        """The rows above the data."""
        return self.titles + (self.names is not None)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell)) and not is_number(cell)


def unnamed(width: int) -> list[str]:
    return [f"column_{index}" for index in range(width)]


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(_DATE.fullmatch(cell))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def find_top(rows: Sequence[Row], header: bool | None, expected: Collection[str]) -> Top:
    """Read the top of a table from its first rows, none of them blank.

    `expected` holds the column names that the caller asked for.
    """
    wanted = {simplified(name) for name in expected}
    titles = _count_titles(rows)
    if header is not False:
        index = _clear_header(rows, titles, wanted)
        if index is not None:
            return Top(index, _names(rows[index]))
    first = rows[titles]
    below = rows[titles + 1 :]
    if header is not None:
        return Top(titles, _names(first) if header else None)
    if _value_above_values(first, below):
        # pandas numbers the columns of a frame that has no names.
        counts_up = list(first) == [str(index) for index in range(len(first))]
        return Top(titles, None, unsure=counts_up and len(below) > 1)
    is_above_row_numbers = not first[0] and all(first[1:]) and _holds_values(below, 0)
    if is_above_row_numbers or _count_known(first, wanted) or _text_above_values(first, below):
        return Top(titles, _names(first))
    if _labels_the_rows(first, below):
        return Top(titles, _names(first))
    has_values = any(_holds_values(below, column) for column in range(len(first)))
    return Top(titles, None, unsure=not has_values)


def _labels_the_rows(row: Row, below: Sequence[Row]) -> bool:
    """Whether it is the top of a matrix, whose cells need not be numbers."""
    labels = {other[0] for other in below}
    cells = {cell for other in below for cell in other[1:]}
    return len(labels) > 1 and labels <= set(row[1:]) and not labels & cells


def _count_known(row: Row, wanted: Collection[str]) -> int:
    return sum(is_known(name) or name in wanted for name in map(simplified, row))


def _clear_header(rows: Sequence[Row], titles: int, wanted: Collection[str]) -> int | None:
    """Titles can be as wide as the table, but two known names side by side are no accident."""
    for index, row in enumerate(rows[:_MOST_TITLES]):
        if _count_known(row, wanted) < 2 or any(map(_is_value, row[:2])):
            continue
        is_near_the_top = index <= max(titles, _MOST_WIDE_TITLES)
        if is_near_the_top or _text_above_values(row, rows[index + 1 :]):
            return index
        break
    return None


def _count_titles(rows: Sequence[Row]) -> int:
    """Leading rows of text that are not as wide as the table, or that fill just one cell."""
    widths = Counter(map(len, reversed(rows[-_WIDTH_SAMPLE:])))
    width = widths.most_common(1)[0][0]
    for index, row in enumerate(rows[:_MOST_TITLES]):
        if all(is_number(cell) for cell in row if cell):
            return index
        is_lone = width > 1 and _filled(row) == 1 and (len(row) == 1 or " " in "".join(row))
        if is_lone:
            # A name with a blank time is a lone cell too, unless a header follows.
            next_full = next((later for later in rows[index:] if _filled(later) > 1), ())
            if any(map(_is_value, next_full)):
                is_title = len(row) == 1 and " " in row[0]
                return index + is_title
        elif len(row) == width or (len(row) < width and _filled(row) > 1):
            return index
        if len(row) > width and index + 1 < len(rows) and _is_value(row[0]):
            return index
    return 0


def _cells_in(rows: Sequence[Row], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column]]


def _holds_values(rows: Sequence[Row], column: int) -> bool:
    cells = _cells_in(rows, column)
    return 2 * sum(map(_is_value, cells)) > len(cells)


def _value_above_values(row: Row, below: Sequence[Row]) -> bool:
    columns = [column for column, cell in enumerate(row) if _is_value(cell)]
    return any(_holds_values(below, column) or not _cells_in(below, column) for column in columns)


def _text_above_values(row: Row, below: Sequence[Row]) -> bool:
    return any(
        cell
        and cell not in {*BLANKS, "#N/A"}
        and not _is_value(cell)
        and _holds_values(below, column)
        for column, cell in enumerate(row)
    )


def _names(row: Row) -> list[str]:
    names = [
        unguarded_name(cell) or spare for cell, spare in zip(row, unnamed(len(row)), strict=True)
    ]
    twice = [name for name, count in Counter(names).items() if count > 1]
    if any(is_known(simplified(name)) for name in twice):
        raise InputError(f"The header names {listing(twice)} more than once. Rename one column.")
    return [f"{name}_{at}" if name in names[:at] else name for at, name in enumerate(names)]
