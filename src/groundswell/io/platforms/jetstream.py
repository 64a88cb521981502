"""Bluesky's Jetstream. Times are the stream's own, since clients may date a post as they like."""

from __future__ import annotations

from typing import Any

import polars as pl
from msgspec import Raw, Struct, json

from groundswell.io.platforms.bluesky_records import POST, Record, record_fields, with_parents
from groundswell.io.platforms.posts import Columns, Platform, json_with, streaming
from groundswell.tables.dates import DATES
from groundswell.tables.roles.parents import rows_of
from groundswell.tables.table import Table

_EVENTS = (POST, "app.bsky.feed.repost")
_RECORD = json.Decoder(Record)
_NO_RECORD = Record()


class _Commit(Struct, gc=False):
    operation: str | None = None
    collection: str | None = None
    rkey: str | None = None
    record: Raw = Raw(b"{}")  # other applications' records may have any fields


class _Identity(Struct, gc=False):
    handle: str | None = None


class _Event(Struct, gc=False):
    did: str
    time_us: int
    commit: _Commit | None = None
    identity: _Identity | None = None


def _gather(events: list[Any]) -> Columns:
    """Rows for posts and reposts, then rows without a `post` for the handles that are announced."""
    posts = [
        event
        for event in events
        if (commit := event.commit)
        and commit.collection in _EVENTS
        and commit.operation == "create"
    ]
    named = [event for event in events if event.identity and event.identity.handle]
    records = [_RECORD.decode(post.commit.record) for post in posts] + [_NO_RECORD] * len(named)
    uris = [f"at://{post.did}/{post.commit.collection}/{post.commit.rkey}" for post in posts]
    return {
        **record_fields(records),
        "post": [*uris, *[None] * len(named)],
        "node": [event.did for event in posts + named],
        "microseconds": [event.time_us for event in posts + named],
        "name": [None] * len(posts) + [event.identity.handle for event in named],
    }


def _shaped(fields: Table) -> pl.DataFrame:
    rows = fields.frame.with_columns(time=pl.col("microseconds").cast(DATES))
    handles = rows.select("node", "time", "name").filter(pl.col("name") != "handle.invalid")
    handles = handles.sort("time", "name", descending=True)
    rows = with_parents(rows.drop("name", "microseconds").drop_nulls("post"))
    if handles.is_empty():
        return rows
    return rows.with_columns(
        name=handles["name"].gather(rows_of(rows["node"], handles["node"])),
        parent_name=handles["name"].gather(rows_of(rows["parent"], handles["node"])),
    )


PLATFORM = Platform(
    "Bluesky's Jetstream", json_with('"did"', '"time_us"'), streaming(_Event, _gather), _shaped
)
