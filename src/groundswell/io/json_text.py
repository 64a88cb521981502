"""JSON as a stream of records, with the line of any fault. msgspec parses."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from groundswell.errors import InputError
from groundswell.io.file import File

T = TypeVar("T")

_OPENING = re.compile(r'\s*(?://[^\n]*\s*)*(\{\s*["}]|\[\s*[\[{\]])')
_PLAIN = re.compile(rb"(\xef\xbb\xbf)?\s*[\[{][^\0]")  # in UTF-8, with nothing around it
_WHOLE_LINE = re.compile(rb"\s*[\[{][^\n]*[\]}][ \t\r]*(\n|\Z)")
# An indented document that ends in one long array, which can be cut between its elements
_LONG_ARRAY = re.compile(
    rb'(\s*\[|\s*\{[^\[\]{}]*"id": [^\[\]{}]*"messages": \[)\r?(\n[ \t]+\{|\n\{")'
)
# Text that was cut off inside an emoji keeps half of it.
_HALF_A_PAIR = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_FAULTS = (ValueError, RecursionError, msgspec.MsgspecError)


class _Piece(NamedTuple):
    text: bytes  # one or more whole values
    line: int  # the first one's, from 1


def is_json(file: File) -> bool:
    return bool(_OPENING.match(file.opening))


def batches(file: File, record: Any, convert: Callable[[list[Any]], T]) -> Iterator[T]:
    """What `convert` makes of the records in each piece of the file.

    They may stand one after another or in arrays. `convert` raises ValueError for a bad one.
    """
    is_plain = _PLAIN.match(file.head) and not file.options.get("encoding")
    texts = file.pieces() if is_plain else iter([file.text])
    first = next(texts).removeprefix(codecs.BOM_UTF8)
    texts = chain([first], texts)
    if not _WHOLE_LINE.match(first):
        texts = _whole_values(file, texts, first)
    return _converted(file.name, texts, record, convert)


def values_in(file: File, record: Any = Any) -> list[Any]:
    """All records of a file that is held whole."""
    return next(_converted(file.name, [file.text], record, list))


def _converted(
    name: str, texts: Iterable[bytes], record: Any, convert: Callable[[list[Any]], T]
) -> Iterator[T]:
    decoder = msgspec.json.Decoder(Any if record is Any else record | list[record], strict=False)

    def read(text: bytes) -> T:
        values = decoder.decode_lines(text)
        if list in set(map(type, values)):
            values = list(
                chain.from_iterable(each if type(each) is list else [each] for each in values)
            )
        return convert(values)

    line = 1
    for text in texts:
        try:
            yield read(text)
        except _FAULTS:
            yield _read_mended(name, _Piece(text, line), read)
        line += int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def _read_mended(name: str, piece: _Piece, read: Callable[[bytes], T]) -> T:
    text = _HALF_A_PAIR.sub(lambda found: found[1] or rb"\ufffd", piece.text)
    try:
        return read(text)
    except _FAULTS as error:
        raise _located(name, piece._replace(text=text), error, read) from None


def _located(
    name: str, piece: _Piece, error: Exception, read: Callable[[bytes], Any]
) -> InputError:
    lines = piece.text.split(b"\n")
    if not _is_indented(lines):
        for offset, line in enumerate(lines):
            try:
                read(line)
            except _FAULTS as own_error:
                return _fault(name, piece.line + offset, own_error)
    byte = re.search(r"\(byte (\d+)\)", str(error))
    end = int(byte[1]) if byte else len(piece.text.rstrip()) * ("truncated" in str(error))
    return _fault(name, piece.line + piece.text.count(b"\n", 0, end), error)


def _is_indented(lines: list[bytes]) -> bool:
    """Whether values span lines, so that the first line only opens one."""
    filled = (line for line in lines if line.strip())
    opens = next(filled, b"").rstrip().endswith((b"[", b"{"))
    return opens or next(filled, b"").startswith((b" ", b"\t"))


def _fault(name: str, line: int, error: Exception) -> InputError:
    reason = re.sub(r" \(byte \d+\)|JSON is malformed: ", "", str(error))
    if "truncated" in reason:
        problem = "the JSON breaks off. Fetch the file again, or remove its unfinished part."
    elif type(error) is ValueError:
        problem = reason
    elif isinstance(error, msgspec.ValidationError):
        problem = f"the record is not as its format has it ({reason}). Correct or remove it."
    else:
        problem = f"the JSON is damaged ({reason}). Correct the line or remove it."
    return InputError(f"{name}, line {line}: {problem}")


def _whole_values(file: File, texts: Iterable[bytes], first: bytes) -> Iterator[bytes]:
    """Indented JSON, cut where a line begins a record. Each piece keeps its lines."""
    array = _LONG_ARRAY.match(first)
    boundary = array[2] if array else b"\n{"
    opener = array[1].replace(b"\n", b" ") if array else b""
    closer = b"" if not array else b"]" if opener.strip() == b"[" else b"]}"
    held: list[bytes] = []
    for text in texts:
        before, found, after = text.rpartition(boundary)
        if found:
            yield b"".join([*held, before]).removesuffix(b"\r").removesuffix(b",") + closer
            held = [opener, found, after]
        else:
            held.append(text)
            file.check_size(sum(map(len, held)))
    yield b"".join(held)
