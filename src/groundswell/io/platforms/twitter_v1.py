"""Tweets of Twitter's API v1.1, from its streams, searches and timelines."""

from __future__ import annotations

from typing import Any

import polars as pl
from msgspec import Struct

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

_TIME = "%a %b %d %H:%M:%S %z %Y"


class _User(Struct, gc=False):
    id_str: str | None = None
    id: int | float | str | None = None  # tools that use floats have rounded it
    screen_name: str | None = None
    followers_count: int | None = None


class _Hashtag(Struct, gc=False):
    text: str


class _Entities(Struct, gc=False):
    hashtags: tuple[_Hashtag, ...] | None = None


class _Extended(Struct, gc=False):
    entities: _Entities | None = None


class _Tweet(Struct, gc=False):
    id_str: str | None = None
    id: int | float | str | None = None
    created_at: str | None = None
    user: _User | None = None
    entities: _Entities | None = None
    extended_tweet: _Extended | None = None
    retweeted_status: _Tweet | None = None
    quoted_status: _Tweet | None = None
    quoted_status_id_str: str | None = None
    in_reply_to_status_id_str: str | None = None
    in_reply_to_status_id: int | float | str | None = None
    in_reply_to_user_id_str: str | None = None
    in_reply_to_user_id: int | float | str | None = None
    in_reply_to_screen_name: str | None = None


class _Record(_Tweet, gc=False):
    """A tweet, a page of a search, or one of the stream's notices."""

    statuses: list[_Tweet] | None = None
    limit: Any = None
    delete: Any = None
    scrub_geo: Any = None
    status_withheld: Any = None
    user_withheld: Any = None
    disconnect: Any = None
    warning: Any = None
    info: Any = None
    errors: Any = None
    event: Any = None
    friends: Any = None


_NO_TWEETS = _Record.__struct_fields__[len(_Tweet.__struct_fields__) :]


def _exact(number: float | str | None) -> int | str | None:
    """An id for which the tweet has no text."""
    if isinstance(number, float):
        raise ValueError(f"the id {number} has already been rounded. Export the tweets again.")
    return number


def _gather(records: list[_Record]) -> Columns:
    own: list[Any] = [record for record in records if record.user]
    for other in (record for record in records if not record.user):
        require_all([any(getattr(other, key) is not None for key in _NO_TWEETS)], "a tweet")
        own += other.statuses or ()
    originals = [tweet.retweeted_status for tweet in own if tweet.retweeted_status]
    originals += [tweet.quoted_status for tweet in own + originals if tweet.quoted_status]
    tweets = own + [tweet for tweet in originals if tweet.user and tweet.created_at]
    require_all(
        [tweet.user and tweet.created_at for tweet in own], "a tweet with a user and a time"
    )
    reposted = [tweet.retweeted_status for tweet in tweets]
    quoted = [tweet.quoted_status for tweet in tweets]
    entities = [(tweet.extended_tweet or tweet).entities for tweet in tweets]
    columns = {
        "post": [tweet.id_str or _exact(tweet.id) for tweet in tweets],
        "node": [tweet.user.id_str or _exact(tweet.user.id) for tweet in tweets],
        "time": [tweet.created_at for tweet in tweets],
        "name": [tweet.user.screen_name for tweet in tweets],
        "audience": [tweet.user.followers_count for tweet in tweets],
        "repost": [each and (each.id_str or _exact(each.id)) for each in reposted],
        "reply": [
            each.in_reply_to_status_id_str
            or ((number := each.in_reply_to_status_id) and _exact(number))
            for each in tweets
        ],
        "reply_to": [
            each.in_reply_to_user_id_str
            or ((number := each.in_reply_to_user_id) and _exact(number))
            for each in tweets
        ],
        "parent_name": [tweet.in_reply_to_screen_name for tweet in tweets],
        "quote": [
            (each and (each.id_str or _exact(each.id))) or tweet.quoted_status_id_str
            for tweet, each in zip(tweets, quoted, strict=True)
        ],
        "hashtags": joined_tags([each and each.hashtags for each in entities], "text"),
        "is_embedded": [False] * len(own) + [True] * (len(tweets) - len(own)),
    }
    require_all([None not in columns["post"], None not in columns["node"]], "a tweet with ids")
    return columns


def _shaped(fields: Table) -> pl.DataFrame:
    rows = kind_and_parent(fields.frame.with_columns(dates(fields, "time", _TIME)))
    return rows.with_columns(parent_name=pl.when(kind="reply").then("parent_name"))


_SIGNS = (
    r'"(user|limit|delete)": ?\{',
    '"(id_str|screen_name|track)"',
    '"(created_at|timestamp_ms)"',
)
PLATFORM = Platform("Twitter's API v1.1", json_with(*_SIGNS), streaming(_Record, _gather), _shaped)
