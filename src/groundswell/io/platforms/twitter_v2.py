"""Tweets of the API v2 of Twitter and X: its pages and streams, and twarc's flattened lines."""

from __future__ import annotations

from typing import Any

import polars as pl
from msgspec import Raw, Struct, field

from groundswell.io.platforms.posts import (
    Columns,
    Platform,
    dates,
    joined_tags,
    json_with,
    kind_and_parent,
    require_all,
    streaming,
)
from groundswell.tables.table import Table

_KINDS = {"retweeted": "repost", "replied_to": "reply", "quoted": "quote"}


class _Metrics(Struct, gc=False, frozen=True):
    followers_count: int | None = None


class _User(Struct, gc=False, frozen=True):
    id: str | int | None = None
    username: str | None = None
    public_metrics: _Metrics = _Metrics()


class _Hashtag(Struct, gc=False):
    tag: str


class _Entities(Struct, gc=False):
    hashtags: tuple[_Hashtag, ...] = ()


class _Tweet(Struct, gc=False):
    """Or a reference to one, which holds the whole tweet once twarc has flattened it."""

    id: str | int | None = None
    type: str | None = None
    author_id: str | int | None = None
    author: _User | None = None
    created_at: str | None = None
    conversation_id: str | int | None = None
    in_reply_to_user_id: str | int | None = None
    in_reply_to_user: _User | None = None
    referenced_tweets: tuple[_Tweet, ...] | None = None
    entities: _Entities | None = None
    edit_history_tweet_ids: tuple[str | int, ...] | None = None


class _Includes(Struct, gc=False):
    users: list[_User] = field(default_factory=list)
    tweets: list[_Tweet] = field(default_factory=list)


class _Record(_Tweet, gc=False):
    """A tweet, or a response with any number of them."""

    data: list[_Tweet] | _Tweet | None = None
    includes: _Includes | None = None
    meta: Raw = Raw()
    errors: Raw = Raw()
    title: str | None = None  # of a problem, such as a rate limit


_NOBODY = _User()


def _gather(records: list[_Record]) -> Columns:
    own: list[Any] = []
    embedded: list[Any] = []
    users: dict[Any, _User] = {}
    for record in records:
        if record.id is not None:
            own.append(record)
            embedded += record.referenced_tweets or ()
        elif record.data is not None:
            own += record.data if isinstance(record.data, list) else [record.data]
        else:
            require_all([record.meta or record.errors or record.title], "a tweet")
        if record.includes:
            embedded += record.includes.tweets
            users |= {user.id: user for user in record.includes.users}
    if not all(
        tweet.id and tweet.created_at and (tweet.author_id or tweet.author) for tweet in own
    ):
        raise ValueError("a tweet lacks its id, author_id or created_at. Ask the API for those.")
    tweets = own + [tweet for tweet in embedded if tweet.created_at and tweet.author_id]
    authors = [tweet.author or users.get(tweet.author_id, _NOBODY) for tweet in tweets]
    addressed = [tweet.in_reply_to_user or users.get(tweet.in_reply_to_user_id) for tweet in tweets]
    return _references(tweets) | {
        "post": [tweet.id for tweet in tweets],
        "node": [tweet.author_id or tweet.author.id for tweet in tweets],
        "time": [tweet.created_at for tweet in tweets],
        "name": [author.username for author in authors],
        "audience": [author.public_metrics.followers_count for author in authors],
        "reply_to": [tweet.in_reply_to_user_id for tweet in tweets],
        "parent_name": [user and user.username for user in addressed],
        "thread": [tweet.conversation_id for tweet in tweets],
        "hashtags": joined_tags(
            [each.entities and each.entities.hashtags for each in tweets], "tag"
        ),
        "versions": [
            " ".join(map(str, ids))
            if (ids := tweet.edit_history_tweet_ids) and len(ids) > 1
            else None
            for tweet in tweets
        ],
        "is_embedded": [False] * len(own) + [True] * (len(tweets) - len(own)),
    }


def _references(tweets: list[_Tweet]) -> dict[str, list[Any]]:
    """For each kind of reference, the tweet that each refers to."""
    referred: dict[Any, list[Any]] = {kind: [None] * len(tweets) for kind in _KINDS}
    for row, tweet in enumerate(tweets):
        for reference in tweet.referenced_tweets or ():
            if reference.type in referred:
                referred[reference.type][row] = reference.id
    return {_KINDS[kind]: ids for kind, ids in referred.items()}


def _without_edits(rows: pl.DataFrame) -> pl.DataFrame:
    """Each edit has an id of its own. All become copies of the first version."""
    versions = rows["versions"].drop_nulls().str.split(" ")
    rows = rows.drop("versions")
    if versions.is_empty():
        return rows
    edits = pl.DataFrame({"edit": versions, "first": versions.list.first()})
    edits = edits.explode("edit").unique("edit")
    ids = pl.col("post", "parent_post", "thread").replace(edits["edit"], edits["first"])
    return rows.with_columns(ids).with_columns(pl.col("time").min().over("post"))


def shaped(fields: Table) -> pl.DataFrame:
    rows = _without_edits(kind_and_parent(fields.frame.with_columns(dates(fields, "time"))))
    # The platform makes a retweet a conversation of its own.
    return rows.with_columns(
        thread=pl.when(pl.col("kind") != "repost").then("thread"),
        parent_name=pl.when(kind="reply").then("parent_name"),
    )


_OWN_FIELDS = "referenced_tweets|edit_history_tweet_ids|public_metrics|conversation_id|__twarc"
_SIGNS = (
    '"id"',
    '"(author_id|edit_history_tweet_ids)"',
    rf'"({_OWN_FIELDS})"|"(data|author)": ?[\[{{]',
)
PLATFORM = Platform("Twitter's API v2", json_with(*_SIGNS), streaming(_Record, _gather), shaped)
