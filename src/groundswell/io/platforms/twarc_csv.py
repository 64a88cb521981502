"""The CSV files that twarc makes from tweets of the API v2."""

import codecs
import re
from collections.abc import Iterator

import polars as pl

from groundswell.errors import InputError
from groundswell.io.file import File
from groundswell.io.parsers import parsing
from groundswell.io.platforms import twitter_v2
from groundswell.io.platforms.posts import Platform, joined
from groundswell.tables.cells import ids_of
from groundswell.tables.table import Table
from groundswell.tables.text.extras import without_blank_rows

_IDS = {
    "post": "id",
    "node": "author_id",
    "thread": "conversation_id",
    "repost": "referenced_tweets.retweeted.id",
    "reply": "referenced_tweets.replied_to.id",
    "quote": "referenced_tweets.quoted.id",
    "repost_to": "retweeted_user_id",
    "reply_to": "in_reply_to_user_id",
    "quote_to": "quoted_user_id",
}
_OTHERS = {
    "time": "created_at",
    "name": "author.username",
    "audience": "author.public_metrics.followers_count",
    "hashtags": "entities.hashtags",
    "versions": "edit_history_tweet_ids",
    "repost_name": "retweeted_username",
    "reply_name": "in_reply_to_username",
    "quote_name": "quoted_username",
}
_BATCH = 2**23  # bytes that are parsed at once
_NEEDED = {"id", "author_id", "created_at"}


def _header(file: File) -> list[str]:
    return [name.strip('"\r') for name in file.opening.partition("\n")[0].split(",")]


def _recognises(file: File) -> bool:
    header = _header(file)
    is_twarcs = any(re.match(r"(referenced_tweets|author|__twarc)\.", name) for name in header)
    return is_twarcs and set(header) >= _NEEDED and b"\0" not in file.head


def _fields(file: File) -> Table:
    return joined(_batches(file), file)


def _batches(file: File) -> Iterator[pl.DataFrame]:
    header = b""
    held = bytearray()
    line = 1
    for piece in file.pieces():
        if not header:
            header, _, piece = piece.removeprefix(codecs.BOM_UTF8).partition(b"\n")
        held += piece
        file.check_size(len(held))
        if len(held) >= _BATCH and _ends_between_rows(held):
            yield _batch(file, header + b"\n" + held, line)
            line += held.count(b"\n")
            held.clear()
    if not _ends_between_rows(held):
        last = line + held.rstrip().count(b"\n") + 1
        raise InputError(
            f"{file.name}, line {last}: a quoted cell never ends. Fetch the file again."
        )
    yield _batch(file, header + b"\n" + held, line)


def _ends_between_rows(text: bytearray) -> bool:
    return text.count(b'"') % 2 == 0


def _batch(file: File, text: bytes, line: int) -> pl.DataFrame:
    """`line` is the one above the first row."""
    wanted = _IDS | _OTHERS
    present = [name for name in wanted.values() if name in _header(file)]
    with parsing(file, "twarc CSV"):
        cells = pl.read_csv(text, columns=present, infer_schema=False, encoding="utf8-lossy")
    cells = cells.with_columns(pl.all().str.strip_chars().replace("", None))
    blanks = {name: pl.lit(None, pl.String) for name in wanted.values() if name not in present}
    table = Table(
        cells.with_columns(**blanks),
        file.name,
        is_text=True,
        place=lambda row: f"line {line + row + 1}",
    )
    table = without_blank_rows(table)
    times = table.frame["created_at"]
    table.refuse(
        times.is_null(), times, "the tweet has no created_at. Correct the row or remove it."
    )
    ids = [
        ids_of(table, name, blank_ok=name not in _NEEDED).cast(pl.String) for name in _IDS.values()
    ]
    rows = table.frame.with_columns(ids).select(
        **{role: pl.col(name) for role, name in wanted.items()}
    )
    versions = pl.col("versions").str.extract_all(r"\d+")
    return rows.with_columns(
        pl.when(versions.list.len() > 1).then(versions.list.join(" ")),
        pl.col("audience").cast(pl.Float64, strict=False).cast(pl.Int64, strict=False),
        _hashtags(pl.col("hashtags")),
    )


def _hashtags(cells: pl.Expr) -> pl.Expr:
    """A cell is JSON: a list of "#tag", or of objects that have a `tag`."""
    quoted = cells.str.extract_all(r'"#[^"]+"|"tag": "[^"]+"').list.join(",")
    words = pl.format("[{}]", quoted.str.replace_all('#|"tag": ', "")).str.json_decode(
        pl.List(pl.String)
    )
    return words.list.join(" ").replace("", None).alias("hashtags")


def _shaped(fields: Table) -> pl.DataFrame:
    rows = twitter_v2.shaped(fields.with_columns(pl.lit(None, pl.String).alias("parent_name")))
    names = [pl.when(kind=kind).then(f"{kind}_name") for kind in ("repost", "reply", "quote")]
    return rows.with_columns(parent_name=pl.coalesce(names))


PLATFORM = Platform("Twitter's API v2, as twarc's CSV", _recognises, _fields, _shaped)
