"""The records of Bluesky's posts and reposts, which its stream and its feeds both carry."""

from __future__ import annotations

from typing import Any

import polars as pl
from msgspec import Struct, field

from groundswell.io.platforms.posts import Columns, kind_and_parent, tags

POST = "app.bsky.feed.post"


class Reference(Struct, gc=False):
    uri: str | None = None
    record: Reference | None = None  # a quote that comes with media is one level deeper


class _Reply(Struct, gc=False):
    parent: Reference | None = None
    root: Reference | None = None


class _Feature(Struct, gc=False):
    tag: str | None = None


class _Facet(Struct, gc=False):
    features: tuple[_Feature, ...] = ()


class Record(Struct, gc=False):
    created_at: str | None = field(default=None, name="createdAt")
    subject: Reference | str | None = None  # of a repost
    reply: _Reply | None = None
    embed: Reference | None = None
    facets: tuple[_Facet, ...] | None = None
    tags: tuple[str, ...] | None = None


def _quoted(embed: Reference) -> str | None:
    """Lists and feeds can be embedded too."""
    quoted = embed.record and (embed.record.record or embed.record)
    return quoted.uri if quoted and quoted.uri and POST in quoted.uri else None


def _hashtags(record: Record) -> str | None:
    features = [feature for facet in record.facets or () for feature in facet.features]
    return tags([*(each.tag for each in features if each.tag), *(record.tags or ())])


def record_fields(records: list[Any]) -> Columns:
    replies = [record.reply for record in records]
    return {
        "repost": [record.subject and getattr(record.subject, "uri", None) for record in records],
        "reply": [reply and reply.parent and reply.parent.uri for reply in replies],
        "thread": [reply and reply.root and reply.root.uri for reply in replies],
        "quote": [record.embed and _quoted(record.embed) for record in records],
        "hashtags": [_hashtags(each) if each.facets or each.tags else None for each in records],
    }


def with_parents(rows: pl.DataFrame) -> pl.DataFrame:
    """A post's address, `at://account/collection/key`, names its author."""
    account = pl.col("parent_post").str.slice(len("at://"))
    author = account.str.slice(0, account.str.find("/", literal=True))
    return kind_and_parent(rows).with_columns(parent=author)
