"""A file that is being read, within the stated limits, and what a format must do with it."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypedDict

from groundswell.errors import InputError, listing
from groundswell.hints import Column
from groundswell.io.streams import OPENING, Stream
from groundswell.runtime.memory import free_memory
from groundswell.tables.table import Shape, Table
from groundswell.tables.text.decoding import MAX_LINE, as_utf8, unfenced

MAX_BYTES = 8 * 2**30
_MAX_INFLATION = 200  # tables shrink some 3 to 30 times; far more is a bomb or a broken file
_INFLATION_FROM = 2**28  # bytes; a smaller bomb does no harm
_COPIES = 3  # parsing holds the text, its columns and their copies at once
_PIECE = 2**18  # bytes; a piece and what is made of it stay in the processor's cache


class FileOptions(TypedDict, total=False):
    """How a file is laid out, for when that cannot be told from the file itself."""

    header: bool | None
    separator: str | None
    encoding: str | None
    sheet: Column | None


@dataclass(frozen=True)
class File:
    """Its content can be taken once: whole, as `data` or `text`, or else in `pieces`."""

    name: str
    stream: Stream
    options: FileOptions
    asked: tuple[str, ...] = ()  # the names of the columns that the caller will ask for
    shape: Shape | None = None

    @cached_property
    def head(self) -> bytes:
        """The first bytes, which hold the marks of any format."""
        return self.stream.content.peek()

    @cached_property
    def opening(self) -> str:
        """The first lines, as far as they are ASCII in any encoding."""
        text = self.head.replace(b"\0", b"").decode("ascii", "ignore").encode()
        return unfenced(text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")).decode()

    @cached_property
    def data(self) -> bytes:
        content, stored, is_packed = self.stream
        if stored and not is_packed:
            self.check_size(stored)
            return content.read(stored)
        whole = io.BytesIO()
        while piece := content.read(_PIECE):
            whole.write(piece)
            self._check_inflation(whole.tell())
            self.check_size(whole.tell())
        return whole.getvalue()

    def pieces(self) -> Iterator[bytes]:
        """The content in pieces of whole lines. There is no limit on their sum."""
        content = self.stream.content
        size = 0
        while piece := content.read(_PIECE):
            parts = [piece]
            while not parts[-1].endswith(b"\n") and (rest := content.readline(MAX_LINE)):
                parts.append(rest)
                if len(parts) > 2:
                    self._check_inflation(size + sum(map(len, parts)))
                    self.check_size(sum(map(len, parts)))
            piece = b"".join(parts)
            size += len(piece)
            self._check_inflation(size)
            yield piece

    @cached_property
    def _most_bytes(self) -> int:
        return min(MAX_BYTES, free_memory() // _COPIES)

    def check_size(self, size: int) -> None:
        """Refuse to hold so many bytes at once."""
        if size > OPENING and size > self._most_bytes:
            raise InputError(
                f"{self.name} holds more than {self._most_bytes / 1e9:.1f} GB, the limit for one "
                "file with the memory that is free. Keep only the rows and columns that you need."
            )

    def _check_inflation(self, size: int) -> None:
        stored = self.stream.stored
        if stored and size > max(_INFLATION_FROM, _MAX_INFLATION * stored):
            raise InputError(
                f"{self.name} unpacks to more than {_MAX_INFLATION} times its size, which is the "
                "limit. If you trust it, unpack it first."
            )

    @cached_property
    def _decoded(self) -> tuple[bytes, str]:
        text, encoding = as_utf8(self.data, self.name, self.options.get("encoding"))
        return unfenced(text), encoding

    @property
    def text(self) -> bytes:
        """The content as UTF-8 with plain line feeds."""
        return self._decoded[0]

    def with_encoding_noted(self, table: Table) -> Table:
        encoding = self._decoded[1]
        if encoding.lower().startswith(("ascii", "utf")):
            return table
        return table.noting(f"read as {encoding} text")


class Format(NamedTuple):
    name: str
    recognises: Callable[[File], bool]  # by the content, never by the file's name
    read: Callable[[File], Table]
    options: tuple[str, ...] = ()  # those of `FileOptions` that apply
    has_columns: bool = True  # false where the format itself says what the ends are


def choose_sheet(file: File, sheets: list[str], kind: str, likely: list[str] | None = None) -> str:
    """The one that the caller names, or else the only one that is `likely`, by default of all."""
    sheet = file.options.get("sheet")
    likely = sheets if likely is None else likely
    if sheet is None and len(likely) <= 1:
        return (likely or sheets)[0]
    if sheet in sheets:
        return str(sheet)
    if str(sheet).isdecimal() and int(str(sheet)) < len(sheets):
        return sheets[int(str(sheet))]
    raise InputError(
        f"{file.name} has the {kind} {listing(sheets)}. Choose one with sheet= (--sheet)."
    )
