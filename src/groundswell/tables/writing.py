"""Writing files: whole or not at all, and with text that stays text."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from groundswell.errors import InputError, listing
from groundswell.tables.cells import FORMULA
from groundswell.tables.source import Source

TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".parquet", ".jsonl")


def suffix_of(path: Source, known: tuple[str, ...]) -> str:
    for suffix in known:
        if str(path).lower().endswith(suffix):
            return suffix
    raise InputError(f"Cannot tell what to write to {path}. End it in one of {listing(known, 20)}.")


@contextmanager
def replacing(path: Source) -> Iterator[Path]:
    """A draft beside `path`, which takes its place only once it is complete."""
    final = Path(path).expanduser().resolve()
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


def write_text(path: Source, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_table(path: Source, frame: pl.DataFrame) -> None:
    suffix = suffix_of(path, TABLE_SUFFIXES)
    with replacing(path) as draft, draft.open("wb") as stream:
        if suffix == ".parquet":
            frame.write_parquet(stream)
        elif suffix == ".jsonl":
            frame.write_ndjson(stream)
        else:
            # Unquoted, a first cell that starts with # or % would look like a comment.
            marked = frame.select(pl.first().cast(pl.String).str.contains("^[#%]").any()).item()
            defused(frame).write_csv(
                stream,
                separator="\t" if suffix == ".tsv" else ",",
                quote_style="non_numeric" if marked else "necessary",
                datetime_format="%Y-%m-%dT%H:%M:%S%.fZ",
                compression="gzip" if suffix == ".csv.gz" else "uncompressed",
                check_extension=False,
            )


def defused(frame: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before text that a spreadsheet would run.

    The reader takes it off again.
    """

    def guard(text: pl.Expr) -> pl.Expr:
        number = text.str.contains(r"^[-+]?\d+(\.\d+)?$")
        return pl.when(number).then(text).otherwise(text.str.replace(f"^({FORMULA})", "'${1}"))

    names = pl.select(guard(pl.lit(pl.Series(frame.columns)))).to_series()
    text = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    frame = frame.with_columns(guard(text).name.keep())
    return frame.rename(dict(zip(frame.columns, names, strict=True)))


def make_folder(path: Source) -> None:
    try:
        Path(path).expanduser().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from None
