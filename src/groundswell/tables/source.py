"""From a path to bytes, and from bytes to UTF-8 text, within the stated limits."""

import gzip
import io
import os
import re
import sys
import zlib
from pathlib import Path
from typing import TypeAlias

from groundswell.errors import InputError

Source: TypeAlias = "str | os.PathLike[str]"

MAX_BYTES = 8 * 2**30
MAX_LINE = 2**24
_MAX_INFLATION = 200  # tables shrink some 3 to 30 times; far more is a bomb or a broken file
_INFLATION_FROM = 2**28
_SAMPLE = 2**16
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251"]
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")


def name_of(path: Source) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"Expected the path of a file, not a {type(path).__name__}. For data in memory, use "
            "Network.from_frame or EventLog.from_frame."
        )
    return "standard input" if str(path) == "-" else Path(path).name or str(path)


def read_bytes(path: Source) -> bytes:
    """The content of a file, or of standard input for `-`, unpacked if it is gzip."""
    name = name_of(path)
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read()
        else:
            _check_size(Path(path).expanduser().stat().st_size, name)
            data = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    data = _unpack(data, name) if data.startswith(b"\x1f\x8b") else data
    if not data or data.isspace():
        raise InputError(f"{name} is empty. Check that the export or download finished.")
    return data


def _check_size(size: int, name: str) -> None:
    import psutil

    # Parsing holds the text, its columns and their copies at once.
    limit = min(MAX_BYTES, psutil.virtual_memory().available // 3) if size > _SAMPLE else size
    if size > limit:
        raise InputError(
            f"{name} holds more than {limit / 1e9:.1f} GB, the limit for one file on this machine. "
            "Keep only the rows and columns that you need."
        )


def _unpack(packed: bytes, name: str) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(packed)) as stream:
            while piece := stream.read(2**24):
                unpacked.write(piece)
                _check_size(unpacked.tell(), name)
                if unpacked.tell() > max(_INFLATION_FROM, _MAX_INFLATION * len(packed)):
                    raise InputError(
                        f"{name} unpacks to more than {_MAX_INFLATION} times its size, which is "
                        "the limit. If you trust it, unpack it first."
                    )
    except (EOFError, OSError, zlib.error):
        raise InputError(f"{name} is a truncated or damaged gzip file. Fetch it again.") from None
    return unpacked.getvalue()


def as_utf8(data: bytes, name: str, encoding: str | None = None) -> tuple[bytes, str]:
    """The text as UTF-8 with plain line feeds, and the encoding that it came in."""
    if encoding is None and data.isascii() and b"\0" not in data[:_SAMPLE]:
        encoding = "ascii"
    else:
        encoding = encoding or _detect_encoding(data)
        try:
            data = data.decode(encoding or "").removeprefix("\ufeff").encode()
        except (LookupError, UnicodeError):
            raise InputError(
                f"{name} cannot be read as {encoding or 'any kind of'} text. Save it as CSV in "
                "UTF-8, or name its encoding with encoding= (--encoding)."
            ) from None
    if b"\0" in data:
        raise InputError(f"{name} is not a text file: it holds NUL bytes. Save it as CSV.")
    if b"\r" in data:
        lone = data.count(b"\r") != data.count(b"\r\n")
        data = (
            data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if lone
            else data.translate(None, b"\r")
        )
    _check_lines(data, name)
    return data.removesuffix(b"\x1a"), str(encoding)


def _detect_encoding(data: bytes) -> str | None:
    import chardet

    # Plain ASCII says nothing about the encoding, so the sample starts where something does.
    telling = None if b"\0" in data[:_SAMPLE] else _BEYOND_ASCII.search(data)
    start = max(0, telling.start() - 64) if telling else 0
    return chardet.detect(data[start : start + _SAMPLE], include_encodings=_ENCODINGS)["encoding"]


def _check_lines(data: bytes, name: str) -> None:
    start = 0
    while len(data) - start > MAX_LINE:
        start = data.rfind(b"\n", start, start + MAX_LINE) + 1
        if not start:
            raise InputError(
                f"{name} has a line of more than {MAX_LINE // 2**20} MB, which is the limit. "
                "A table needs one row per line."
            )
