"""From a path to a stream of unpacked bytes."""

import bz2
import contextlib
import glob
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from groundswell.errors import InputError, listing
from groundswell.hints import FilePath
from groundswell.tables.guard import note_input

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

OPENING = 2**16  # bytes that can be looked at before any are read
_LARGEST_WINDOW = 31  # as a power of two; Reddit's dumps are packed with it
_BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)")
_ZSTANDARD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_PARTS_OF_WORKBOOKS = {"[Content_Types].xml", "mimetype"}
_BESIDE_THE_DATA = re.compile(r"(?i)\.|readme|licen[cs]e")
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)


class Stream(NamedTuple):
    content: io.BufferedReader
    stored: int  # bytes on disk, or 0 for a pipe
    is_packed: bool


def name_of(path: FilePath) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"Expected the path of a file, not a {type(path).__name__}. For data in memory, use "
            "Network.from_frame or EventLog.from_frame."
        )
    if str(path) == "-":
        return "standard input"
    return Path(path).name or str(path)


def paths_in(given: FilePath | Iterable[FilePath]) -> list[FilePath]:
    """Each file once, from paths and from patterns such as `posts/*.csv`."""
    named: Any = given if isinstance(given, list | tuple | set | Iterator) else [given]
    paths = [path for each in named for path in _matches(each)]
    if not paths:
        raise InputError("The list of files is empty. Name at least one.")
    return list({os.path.realpath(Path(path).expanduser()): path for path in paths}.values())


def _matches(path: FilePath) -> list[FilePath]:
    name_of(path)
    pattern = str(Path(path).expanduser())
    if glob.escape(pattern) == pattern or Path(pattern).exists():
        return [path]
    found = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207, as it may be absolute
    files: list[FilePath] = [each for each in found if Path(each).is_file()]
    if not files:
        raise InputError(f"No file matches {path}. Check the pattern.")
    return files


@contextlib.contextmanager
def opened(path: FilePath) -> Iterator[Stream]:
    """The content of a file, or of standard input for `-`. Damage shows as it is read."""
    name = name_of(path)
    with contextlib.ExitStack() as stack:
        try:
            raw, stored = _open(path, stack)
            content = _buffered(raw, stack)
            content.peek()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        try:
            unpacked = _unpacked(content, name)
            if unpacked is None:
                yield Stream(content, stored, is_packed=False)
            else:
                stack.enter_context(unpacked)
                yield Stream(_buffered(unpacked, stack), stored, is_packed=True)
        except _DAMAGE:
            raise InputError(f"{name} is truncated or damaged. Fetch it again.") from None


def _open(path: FilePath, stack: contextlib.ExitStack) -> tuple[Any, int]:
    """The file, and its size."""
    raw = sys.stdin.buffer
    if str(path) != "-":
        raw = stack.enter_context(Path(path).expanduser().open("rb"))
    try:
        status = os.fstat(raw.fileno())
    except io.UnsupportedOperation:  # a stream in memory is no file
        return raw, 0
    note_input(status)
    return raw, status.st_size


def _buffered(raw: Any, stack: contextlib.ExitStack) -> io.BufferedReader:
    reader = io.BufferedReader(raw, OPENING)
    stack.callback(reader.detach)  # or it would close standard input
    return reader


def _unpacked(content: io.BufferedReader, name: str) -> Any:
    """None if the content is not packed."""
    mark = content.peek()
    if mark.startswith(b"\x1f\x8b"):
        return gzip.open(content)
    if mark.startswith(b"\xfd7zXZ\0"):
        return lzma.open(content)
    if _BZIP2.match(mark):
        return bz2.open(content)
    if _ZSTANDARD.match(mark):
        options: Any = {zstd.DecompressionParameter.window_log_max: _LARGEST_WINDOW}
        return zstd.open(content, options=options)
    if mark.startswith(b"PK\x03\x04") and content.seekable():
        return _only_member(content, name)
    return None


def _only_member(content: io.BufferedReader, name: str) -> Any:
    """None for a workbook, which is a zip archive too."""
    archive = zipfile.ZipFile(content)
    if _PARTS_OF_WORKBOOKS & set(archive.namelist()):
        content.seek(0)
        return None
    files = [member for member in archive.namelist() if not member.endswith("/")]
    tables = [file for file in files if not _BESIDE_THE_DATA.match(PurePosixPath(file).name)]
    if len(tables) != 1:
        raise InputError(f"{name} holds {listing(files)}. Unpack it, and name the file to read.")
    try:
        return archive.open(tables[0])
    except RuntimeError:
        raise InputError(f"{name} is locked, or packed in a rare way. Unpack it first.") from None
