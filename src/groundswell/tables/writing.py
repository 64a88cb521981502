"""Writing files: whole or not at all, and with text that stays text."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from groundswell.errors import InputError, listing
from groundswell.hints import FilePath
from groundswell.tables.cells import FORMULA
from groundswell.tables.guard import refuse_input_of_command, resolved

TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".parquet", ".jsonl")
UTC_FORMAT = "%Y-%m-%dT%H:%M:%S%.fZ"


def suffix_of(path: FilePath, known: tuple[str, ...]) -> str:
    for suffix in known:
        if str(path).lower().endswith(suffix):
            return suffix
    raise InputError(f"Cannot tell what to write to {path}. End it in one of {listing(known, 20)}.")


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """A draft beside `path`, which takes its place only once it is complete."""
    refuse_input_of_command(Path(path))
    final = resolved(Path(path))
    draft = final.with_name(f".{secrets.token_hex(6)}.part")
    try:
        draft.touch(exist_ok=False)
        if final.is_file():
            shutil.copymode(final, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(final)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        if draft.exists():
            draft.unlink()


def write_text(path: FilePath, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_table(path: FilePath, frame: pl.DataFrame) -> None:
    suffix = suffix_of(path, TABLE_SUFFIXES)
    with replacing(path) as draft, draft.open("wb") as stream:
        if suffix == ".parquet":
            frame.write_parquet(stream)
        elif suffix == ".jsonl":
            frame.write_ndjson(stream)
        else:
            write_delimited(stream, frame, suffix)


def write_delimited(stream: IO[bytes], frame: pl.DataFrame, suffix: str = ".csv") -> None:
    # Unquoted, a first cell that starts with # or % would look like a comment.
    is_marked = frame.to_series().cast(pl.String).str.contains("^[#%]").any()
    defused(frame).write_csv(
        stream,
        separator="\t" if suffix == ".tsv" else ",",
        quote_style="non_numeric" if is_marked else "necessary",
        datetime_format=UTC_FORMAT,
        compression="gzip" if suffix == ".csv.gz" else "uncompressed",
        check_extension=False,
    )


def defused(frame: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before text that a spreadsheet would run. The reader takes it off."""
    names = pl.select(_as_text(pl.lit(pl.Series(frame.columns)))).to_series()
    text = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    frame = frame.with_columns(_as_text(text).name.keep())
    return frame.rename(dict(zip(frame.columns, names, strict=True)))


def _as_text(cells: pl.Expr) -> pl.Expr:
    is_number = cells.str.contains(r"^[-+]?\d+(\.\d+)?$")
    with_apostrophe = cells.str.replace(f"^({FORMULA})", "'${1}")
    return pl.when(is_number).then(cells).otherwise(with_apostrophe)


def make_folder(path: FilePath) -> None:
    try:
        resolved(Path(path)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from None
