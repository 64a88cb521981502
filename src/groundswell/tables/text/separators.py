"""Which character parts the cells."""

import re
from itertools import islice

from groundswell.errors import InputError
from groundswell.tables.names import is_known, simplified
from groundswell.tables.text.comments import SURE_COMMENT
from groundswell.tables.text.header import is_number
from groundswell.tables.text.lines import SAMPLE_LINES, lines_of

_CANDIDATES = ",;\t|"
SPELLED_OUT = {"\\t": "\t", "tab": "\t", "space": " "}
_DATE = re.compile(r"\d[-/:]\d|\b(19|20)\d\d,")
_DETECTOR_LINES = 40  # enough for CleverCSV, which is slow
_DETECTOR_WIDTH = 1000  # characters of each


def settle_separator(text: bytes, given: str | None) -> tuple[bytes, str]:
    """The text without Excel's line that names the separator, and the separator."""
    hint = re.match(rb'"?sep=(.)"?\n', text)
    if hint:
        given = given or hint[1].decode()
        text = text[hint.end() - 1 :]  # the empty line keeps the others' numbers
    separator = SPELLED_OUT.get(given, given) if given else _detect(text)
    if len(separator.encode()) != 1 or separator in '"\n':
        raise InputError(f"separator must be one character, such as ',' or ';', not {separator!r}.")
    return text, separator


def _detect(text: bytes) -> str:
    lines = (line for line in lines_of(text) if line.strip() and not SURE_COMMENT.match(line))
    sample = list(islice(lines, SAMPLE_LINES))
    if not sample:
        return " "
    for mark in _CANDIDATES:
        cells = [simplified(cell.strip('" ')) for cell in sample[0].split(mark)]
        if len(cells) > 1 and all(map(is_known, cells[:2])) and mark in sample[-1]:
            return mark
    half = len(sample) / 2
    has_comma_header = "," in sample[0] and not _is_spaced(sample[0])
    if sum(map(_is_spaced, sample)) > half and not has_comma_header:
        return " "
    common = [mark for mark in _CANDIDATES if sum(mark in line for line in sample) >= half]
    if len(common) > 1:
        return _most_consistent(sample, common)
    if common:
        return common[0]
    if sum(" " in line.strip() for line in sample) > half:
        return " "
    return next((mark for mark in _CANDIDATES if mark in sample[0]), " ")


def _most_consistent(sample: list[str], candidates: list[str]) -> str:
    import clevercsv

    # Titles are at the top, so the end of the sample shows the data best.
    data = "\n".join(line[:_DETECTOR_WIDTH] for line in sample[-_DETECTOR_LINES:])
    dialect = clevercsv.Detector().detect(data, delimiters=candidates)
    if dialect and dialect.delimiter:
        return str(dialect.delimiter)
    return candidates[-1]


def _is_spaced(line: str) -> bool:
    """Whether spaces part the cells, although a tab or a decimal comma is there too."""
    cells = line.split()
    leading = cells[:-1]
    if not leading or not is_number(cells[-1]):
        return False
    if any(mark in cell for cell in leading for mark in ",;|"):
        return False
    if all(map(is_number, cells)):
        return any(" " in part.strip() for part in line.split("\t"))
    return len(leading) > 1 and "\t" not in line and not _DATE.search(line)
