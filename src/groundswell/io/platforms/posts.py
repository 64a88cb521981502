"""What all platforms share: a row for each post, read as a stream and then tidied as a whole."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from groundswell.errors import InputError
from groundswell.io.file import File
from groundswell.io.json_text import batches, is_json
from groundswell.runtime.memory import require_memory
from groundswell.tables.cells import integers_if_all
from groundswell.tables.dates import DATES, with_format
from groundswell.tables.roles.event_roles import DETAILS
from groundswell.tables.roles.parents import rows_of
from groundswell.tables.table import Stated, Table, always, stacked
from groundswell.tables.times import times_of

Columns: TypeAlias = Mapping[str, Sequence[Any]]

ISO_TIME = "%Y-%m-%dT%H:%M:%S%.fZ"
_TYPES: dict[str, Any] = {  # all other fields are text
    "audience": pl.Int64,
    "is_embedded": pl.Boolean,
    "seconds": pl.Float64,
    "microseconds": pl.Int64,
}
_ROLES = ("node", "time", "parent", *DETAILS)
_KEPT = ("kind", "thread", "hashtags")
_ROWS_A_FRAME = 2**11  # so few that their text is still in the processor's cache
_COPIES = 1.5  # of the rows, that tidying and sorting them take in addition


class Platform(NamedTuple):
    """`shaped` gives `post`, `node`, `time` and `kind`, and what it can of the other columns.

    A row `is_embedded` if the file has that post only because another one refers to it. Rows
    with no `kind` are no events.
    """

    name: str
    recognises: Callable[[File], bool]
    fields: Callable[[File], Table]  # only those that are needed
    shaped: Callable[[Table], pl.DataFrame]  # from the fields of all files
    further: tuple[str, ...] = ()  # columns of its own, for `where` and `item`


def json_with(*signs: str) -> Callable[[File], bool]:
    """The test for JSON whose opening holds all of these patterns."""
    return lambda file: is_json(file) and all(re.search(sign, file.opening) for sign in signs)


def streaming(record: Any, gather: Callable[[list[Any]], Columns]) -> Callable[[File], Table]:
    """The reader that decodes values as the type `record`, and gathers their fields."""
    return lambda file: joined(_frames(batches(file, record, gather)), file)


def _frames(parts: Iterable[Columns]) -> Iterator[pl.DataFrame]:
    """Making a frame has a cost of its own, so each takes many parts."""
    held: dict[str, list[Any]] = {}
    for part in parts:
        for name, values in part.items():
            held.setdefault(name, []).extend(values)
        if len(held["post"]) >= _ROWS_A_FRAME:
            yield _framed(held)
            held = {name: [] for name in held}
    yield _framed(held)


def _framed(columns: Columns) -> pl.DataFrame:
    return pl.DataFrame(
        pl.Series(name, values, _TYPES.get(name, pl.String), strict=False)
        for name, values in columns.items()
    )


def joined(frames: Iterable[pl.DataFrame], file: File) -> Table:
    held = []
    size = 0.0
    for frame in frames:
        held.append(frame)
        size += frame.estimated_size()
        require_memory(_COPIES * size, f"Reading on in {file.name}")
    columns = pl.concat(held, rechunk=False).get_columns()
    held.clear()
    for index in range(len(columns)):  # one by one, so that only one is ever held twice
        columns[index] = columns[index].rechunk()
    return Table(pl.DataFrame(columns), file.name)


def require_all(is_sound: Iterable[object], what: str) -> None:
    if not all(is_sound):
        raise ValueError(f"this is neither {what} nor a notice of the platform. Remove it.")


def tags(words: Iterable[str]) -> str | None:
    return " ".join(words) or None


def joined_tags(of_each_post: list[Any], field: str) -> list[str | None]:
    """As `tags` for many posts, whose tags are records with the word in `field`."""
    word = attrgetter(field)
    return [" ".join(map(word, records)) if records else None for records in of_each_post]


def kind_and_parent(rows: pl.DataFrame) -> pl.DataFrame:
    """With `kind`, `parent_post` and `parent`, from columns such as `reply` and `reply_to`.

    A repost of a reply is a repost, and a reply that quotes is a reply.
    """
    kinds = [kind for kind in ("repost", "reply", "quote") if kind in rows.columns]
    kind = pl.coalesce(
        *(pl.when(pl.col(each).is_not_null()).then(pl.lit(each)) for each in kinds), pl.lit("post")
    )
    rows = rows.with_columns(kind=kind, parent_post=pl.coalesce(kinds)).drop(kinds)
    named = [each for each in kinds if f"{each}_to" in rows.columns]
    authors = [pl.when(kind=each).then(f"{each}_to") for each in named]
    parent = pl.coalesce(*authors, pl.lit(None, pl.String))
    return rows.with_columns(parent=parent).drop(f"{each}_to" for each in named)


def dates(table: Table, column: str, pattern: str = ISO_TIME) -> pl.Series:
    """`pattern` is the platform's own spelling. Tools that pass its data on may have others."""
    text = table.frame[column]
    usual = with_format(text, pattern)
    if usual.count() == text.count():
        return usual
    times = times_of(_by_post(table), column)
    return times if times.dtype == DATES else times_of(_by_post(table), column, "unix")


def _by_post(table: Table) -> Table:
    posts = table.frame["post"]
    return replace(table, place=lambda row: f"post {posts[row]}")


def events_of(platform: Platform, files: list[Table]) -> Table:
    """Each post once, with its thread. The list of `files` is emptied, to free their memory."""
    fields = stacked(files)
    files.clear()
    name = fields.name
    rows = platform.shaped(fields)
    del fields
    rows = _with_all_columns(rows.drop_nulls("kind"))
    if rows.is_empty():
        raise InputError(f"{name} is an export of {platform.name}, but it holds no posts.")
    problem = "its time cannot be read. Correct the record or remove it."
    _by_post(Table(rows, name)).refuse(rows["time"].is_null(), rows["time"], problem)
    rows = _with_inheritance(_each_once(_with_integer_ids(rows)))
    n_embedded = rows["is_embedded"].sum()
    notes = [f"an export of {platform.name}"]
    if n_embedded:
        notes.append(f"{n_embedded:,} of the posts known only from others that embed them")
    kept = (*_KEPT, *platform.further)
    columns = [*_ROLES, *kept]
    stated = Stated(
        roles={"item": None, **{role: role for role in _ROLES}},
        kept=kept,
        typed=frozenset(columns),
        is_literal=always,
        start=_start_of_collection(rows),
    )
    return _by_post(Table(rows.select(columns), name, notes=tuple(notes), stated=stated))


def _with_all_columns(rows: pl.DataFrame) -> pl.DataFrame:
    blanks = {name: pl.lit(None, _TYPES.get(name, pl.String)) for name in _ROLES + _KEPT}
    blanks["is_embedded"] = pl.lit(False)
    missing = {name: blank for name, blank in blanks.items() if name not in rows.columns}
    return rows.with_columns(**missing).with_columns(pl.col("hashtags").str.to_lowercase())


def _with_integer_ids(rows: pl.DataFrame) -> pl.DataFrame:
    for group in (("node", "parent"), ("post", "parent_post", "thread")):
        ids = [integers_if_all(rows[name]) for name in group]
        if all(column.dtype == pl.Int64 for column in ids):
            rows = rows.with_columns(ids)
    return rows


def _each_once(rows: pl.DataFrame) -> pl.DataFrame:
    """Of the copies of a post, its own record, or else the one with the largest audience."""
    if rows["post"].n_unique() == rows.height:
        return rows
    fullest_first = pl.arg_sort_by(
        "is_embedded", -pl.col("audience"), pl.col("parent").is_null(), nulls_last=True
    )
    order = rows.select(fullest_first).to_series()
    return rows[order.filter(rows["post"].gather(order).is_first_distinct()).sort()]


def _with_inheritance(rows: pl.DataFrame) -> pl.DataFrame:
    """With what parent posts say: their authors, the thread, and a repost's hashtags."""
    parents = rows_of(rows["parent_post"], rows["post"])
    follows = rows["kind"].is_in(["reply", "repost"])
    own = pl.int_range(rows.height, dtype=pl.UInt32, eager=True)
    top = parents.zip_with(follows & rows["thread"].is_null(), own).fill_null(own).to_numpy()
    for _ in range(rows.height.bit_length()):  # each round doubles the distance climbed
        higher = top[top]
        if np.array_equal(higher, top):
            break
        top = higher
    thread = pl.coalesce("thread", pl.when(follows).then("parent_post"), "post")
    inherited = pl.when(pl.col("kind") == "repost").then(pl.col("hashtags").gather(parents))
    return rows.with_columns(
        parent=rows["node"].gather(parents).fill_null(rows["parent"]),
        parent_name=rows["name"].gather(parents).fill_null(rows["parent_name"]),
        thread=thread.gather(top),
        hashtags=pl.coalesce(inherited, "hashtags"),
    )


def _start_of_collection(rows: pl.DataFrame) -> Any:
    """Old originals would stretch the period over a time in which nothing was collected."""
    times = rows["time"]
    collected = times.filter(~rows["is_embedded"])
    first: Any = collected.min()
    last: Any = collected.max()
    earliest: Any = times.min()
    return first if first is not None and first < last and first - earliest > last - first else None
