"""Text with a line for each node: its id, and then those of its neighbours."""

import re
from itertools import filterfalse, islice

import polars as pl

from groundswell.io.file import File, Format
from groundswell.io.streams import OPENING
from groundswell.tables.names import is_known, simplified
from groundswell.tables.table import Table
from groundswell.tables.text.header import is_number
from groundswell.tables.text.lines import SAMPLE_LINES
from groundswell.tables.text.separators import SPELLED_OUT

_COMMENT = r"^[#%]([#%\s/-]|$|.*\.py\b)"  # NetworkX begins with the command that wrote the file
_COLON = r"^([^\s:,;]+):([ \t]|$)"  # it may follow the first id
_SURELY_UNEVEN = 3  # different lengths of line


def _lines(file: File, count: int) -> list[str]:
    """The first ones, as far as they are ASCII."""
    lines = file.opening.splitlines()[: -1 if len(file.head) >= OPENING else None]
    filled = filter(None, map(str.strip, lines))
    return list(islice(filterfalse(re.compile(_COMMENT).match, filled), count))


def _separator(file: File) -> str:
    given = file.options.get("separator")
    if given:
        return SPELLED_OUT.get(given, given)
    sample = "".join(_lines(file, SAMPLE_LINES))
    return next((mark for mark in "\t;," if mark in sample), " ")


def _rows(file: File, count: int) -> list[list[str]]:
    separator = _separator(file)
    text = re.sub(f"(?m){_COLON}", rf"\1{separator}", "\n".join(_lines(file, count)))
    rows = (list(filter(None, map(str.strip, line.split(separator)))) for line in text.split("\n"))
    return list(filter(None, rows))


def _recognises(file: File) -> bool:
    if file.shape not in (None, "adjacency-list") or file.options.get("header") or file.asked:
        return False
    if re.search(r'["\[{`\x01-\x08]', file.opening):  # quotes and lists make it a table
        return False
    if any(is_known(simplified(cell)) for row in _rows(file, 1) for cell in row):
        return False
    rows = _rows(file, 10 * SAMPLE_LINES)
    if not rows:
        return False
    later = {cell for row in rows[1:] for cell in row}
    has_header = not later & set(rows[0]) and not all(map(is_number, rows[0]))
    if file.shape is not None:
        return not has_header or file.options.get("header") is False
    return not has_header and _is_clearly_a_list(rows)


def _is_clearly_a_list(rows: list[list[str]]) -> bool:
    """A table of edges has lines of one length, or of two if some weights are missing."""
    heads = {row[0] for row in rows}
    lengths = {len(row) for row in rows}
    if len(heads) < len(rows) or len(lengths) < 2:
        return False
    others = {cell for row in rows for cell in row[1:]}
    has_fractions = any(is_number(cell) and not cell.isdecimal() for cell in others)
    if has_fractions or not others & heads:
        return False
    if len({len(row) for row in rows[2:]}) >= _SURELY_UNEVEN:  # the first two may be counts
        return True
    may_lack_weights = lengths <= {2, 3} and all(map(is_number, others))
    is_ragged = len({len(row) for row in rows[1:]}) > 1 or len(rows[0]) > len(rows[1])
    return others <= heads and is_ragged and not may_lack_weights


def _read(file: File) -> Table:
    lines = pl.read_lines(file.text, name="text")["text"].str.strip_chars()
    table = Table(lines.to_frame(), file.name, is_text=True, place=lambda row: f"line {row + 1}")
    separator = _separator(file)
    table = table.where((lines.str.strip_chars(separator) != "") & ~lines.str.contains(_COMMENT))
    cells = table.frame["text"].str.replace(_COLON, f"${{1}}{separator}").str.split(separator)
    cells = cells.list.eval(pl.element().str.strip_chars()).list.filter(pl.element() != "")
    frame = pl.DataFrame({"node": cells.list.first(), "neighbours": cells.list.slice(1)})
    table = table.with_frame(frame).with_roles(source="node", target="neighbours")
    return file.with_encoding_noted(table)


FORMAT = Format("an adjacency list", _recognises, _read, ("header", "separator", "encoding"))
