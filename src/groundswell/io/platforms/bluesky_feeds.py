"""The feeds, searches and threads of Bluesky's API, as pages or as their single entries."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import polars as pl
from msgspec import Struct, field

from groundswell.io.platforms.bluesky_records import (
    POST,
    Record,
    Reference,
    record_fields,
    with_parents,
)
from groundswell.io.platforms.posts import (
    Columns,
    Platform,
    dates,
    json_with,
    require_all,
    streaming,
)
from groundswell.tables.table import Table

_ANY_ZONE = "%Y-%m-%dT%H:%M:%S%.f%#z"


class _Profile(Struct, gc=False, rename="camel"):
    did: str
    handle: str | None = None
    followers_count: int | None = None


class _Quoted(Struct, gc=False, rename="camel"):
    """The view of an embedded record, or what wraps it."""

    record: _Quoted | None = None
    uri: str | None = None
    author: _Profile | None = None
    value: Record | None = None
    indexed_at: str | None = None


class _Reason(Struct, gc=False, rename="camel"):
    by: _Profile | None = None  # a pinned post has a reason too
    uri: str | None = None
    indexed_at: str | None = None


class _View(Struct, gc=False, rename="camel"):
    """A post, or anything that holds posts: a page, an entry of a feed, a thread."""

    uri: str | None = None
    author: _Profile | None = None
    record: Record | None = None
    embed: _Quoted | None = None
    indexed_at: str | None = None
    feed: list[_View] | None = None
    posts: list[_View] | None = None
    thread: _View | None = None
    post: _View | None = None
    replies: list[_View] = field(default_factory=list)
    reason: _Reason | None = None
    reply: _View | None = None
    parent: _View | None = None
    root: _View | None = None
    error: str | None = None


def _own_posts(view: _View) -> Iterator[_View]:
    """Those that the feed was asked for. A repost is made from its entry."""
    if view.post and view.reason and view.reason.by:
        yield _repost(view.post, view.reason, view.reason.by)
    elif view.post or view.record:
        yield view.post or view
    for inner in (*(view.feed or ()), *(view.posts or ()), *view.replies, view.thread, view.parent):
        if inner:
            yield from _own_posts(inner)


def _repost(original: _View, reason: _Reason, account: _Profile) -> _View:
    uri = reason.uri or f"{original.uri}#reposted-by={account.did}"  # older feeds give it none
    record = Record(subject=Reference(original.uri))
    return _View(uri, account, record, indexed_at=reason.indexed_at)


def _embedded_posts(view: _View) -> Iterator[_View]:
    """Every post in sight, with those that are reposted, replied to or quoted."""
    if view.record:
        yield view
    quoted = view.embed and view.embed.record and (view.embed.record.record or view.embed.record)
    if quoted and quoted.value and POST in (quoted.uri or ""):
        yield _View(quoted.uri, quoted.author, quoted.value, indexed_at=quoted.indexed_at)
    single = (view.thread, view.post, view.reply, view.parent, view.root)
    for inner in (*(view.feed or ()), *(view.posts or ()), *view.replies, *single):
        if inner:
            yield from _embedded_posts(inner)


def _gather(views: list[_View]) -> Columns:
    held = (
        (each.feed, each.posts, each.thread, each.post, each.record, each.error) for each in views
    )
    require_all((any(part is not None for part in parts) for parts in held), "a post")
    own: list[Any] = [post for view in views for post in _own_posts(view)]
    seen = {post.uri for post in own}
    posts = own + [post for view in views for post in _embedded_posts(view) if post.uri not in seen]
    require_all(
        [
            post.uri and post.author and post.record and (post.indexed_at or post.record.created_at)
            for post in posts
        ],
        "a post with an author and a time",
    )
    return {
        **record_fields([post.record for post in posts]),
        "post": [post.uri for post in posts],
        "node": [post.author.did for post in posts],
        "created": [post.record.created_at for post in posts],
        "indexed": [post.indexed_at for post in posts],
        "name": [post.author.handle for post in posts],
        "audience": [post.author.followers_count for post in posts],
        "is_embedded": [False] * len(own) + [True] * (len(posts) - len(own)),
    }


def _shaped(fields: Table) -> pl.DataFrame:
    """The time is the earlier of the two that a post has, by which Bluesky itself sorts."""
    indexed = dates(fields, "indexed")
    created = fields.frame["created"].str.to_datetime(_ANY_ZONE, time_unit="us", strict=False)
    times = pl.min_horizontal(created, indexed)
    name = pl.col("name").replace("handle.invalid", None)
    return with_parents(fields.frame.with_columns(name, time=times))


_SIGNS = (r'at://[^"]*/app\.bsky\.feed\.post/', r'"author": ?\{')
PLATFORM = Platform("Bluesky's API", json_with(*_SIGNS), streaming(_View, _gather), _shaped)
