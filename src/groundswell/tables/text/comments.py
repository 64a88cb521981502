"""Telling comments from rows that begin with # or %."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from groundswell.errors import InputError, listing
from groundswell.tables.cells import SPREADSHEET_ERROR
from groundswell.tables.names import is_known, simplified
from groundswell.tables.text.header import is_number
from groundswell.tables.text.lines import SAMPLE_LINES, lines_of

SURE_COMMENT = re.compile(r"[#%]([#%\s]|$)")
_SURE_COMMENT_LINE = rb"\n *([#%](?:[#% \t][^\n]*)?(?=\n|\Z))"
_MARKED_LINE = rb"\n *([#%][^\n]*)"


class _Rows(NamedTuple):
    """What the lines that are not surely comments look like."""

    width: int
    begin_with_hashtags: bool
    begin_with_numbers: bool


def _look_at_rows(text: bytes, separator: str) -> _Rows:
    sample = islice(lines_of(text), 10 * SAMPLE_LINES)
    lines = [line for line in sample if line.strip() and not SURE_COMMENT.match(line)]
    rows = [line.split(separator) for line in lines]
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0] if rows else 0
    tagged = sum(row[0].startswith("#") and len(row) == width for row in rows)
    numbered = sum(is_number(row[0].strip()) for row in rows)
    return _Rows(width, tagged > 1 and 2 * tagged >= len(rows), 2 * numbered > len(rows))


def _could_be_a_row(line: str, separator: str, rows: _Rows, at_top: bool) -> bool:
    cells = line.lstrip("#%").split(separator)
    if SURE_COMMENT.match(line) or rows.begin_with_numbers:
        return False
    is_header = at_top and any(is_known(simplified(cell)) for cell in cells)
    return len(cells) == rows.width and rows.width > 1 and not is_header


def without_comments(text: bytes, separator: str, name: str) -> tuple[bytes, list[str]]:
    """The text with its comment lines emptied, and the comments above the data."""
    if b"#" not in text and b"%" not in text:
        return text, []
    rows = _look_at_rows(text, separator)
    pattern = _SURE_COMMENT_LINE if rows.begin_with_hashtags else _MARKED_LINE
    pieces = []
    top_comments = []
    copied_up_to = 0
    counted_up_to = 0
    quotes = 0
    at_top = True
    for found in re.finditer(pattern, b"\n" + text):
        start = found.start()
        quotes += text.count(b'"', counted_up_to, start)
        counted_up_to = start
        if quotes % 2:  # inside a quoted cell
            continue
        line = found[1].decode()
        if re.match(SPREADSHEET_ERROR, line):  # a damaged row, which must not vanish
            continue
        at_top = at_top and not text[copied_up_to:start].strip()
        if _could_be_a_row(line, separator, rows, at_top):
            number = text.count(b"\n", 0, start) + 1
            raise InputError(
                f"{name}, line {number}: {listing([line])} could be a comment or a row. Put a "
                f"space after the {line[0]} of a comment, or quotes around the first cell of a row."
            )
        if at_top:
            top_comments.append(line)
        pieces.append(memoryview(text)[copied_up_to:start])
        copied_up_to = found.end() - 1
        counted_up_to = copied_up_to
    if not pieces:
        return text, top_comments
    pieces.append(memoryview(text)[copied_up_to:])
    return b"".join(pieces), top_comments


def commented_header(comment: str, separator: str, width: int) -> list[str] | None:
    """The names in a comment that is really the header."""
    cells = [cell.strip() for cell in comment.lstrip("#% ").split(separator)]
    known = sum(is_known(simplified(cell)) for cell in cells)
    if known >= 2 and len(set(cells)) == len(cells) == width:
        return cells
    return None
