"""Mastodon's statuses, from timelines, searches, contexts and the streaming API."""

from __future__ import annotations

from typing import Any

import polars as pl
from msgspec import Struct, json

from groundswell.errors import InputError, listing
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


class _Account(Struct, gc=False):
    id: str | int
    acct: str | None = None
    username: str | None = None
    followers_count: int | None = None


class _Tag(Struct, gc=False):
    name: str


class _Quote(Struct, gc=False):
    quoted_status: _Status | None = None
    quoted_status_id: str | int | None = None


class _Status(Struct, gc=False):
    id: str | int | None = None
    created_at: str | None = None
    account: _Account | None = None
    reblog: _Status | None = None
    quote: _Quote | None = None
    in_reply_to_id: str | int | None = None
    in_reply_to_account_id: str | int | None = None
    mentions: tuple[_Account, ...] = ()
    tags: tuple[_Tag, ...] = ()


class _Record(_Status, gc=False):
    """A status, or what holds some."""

    statuses: list[_Status] | None = None
    ancestors: list[_Status] | None = None
    descendants: list[_Status] | None = None
    event: str | None = None
    payload: str | _Status | None = None
    type: str | None = None  # of a notification, such as a favourite
    error: str | None = None


def _held_by(record: _Record) -> list[_Status]:
    if record.event == "update" and record.payload:
        payload = record.payload
        return [json.decode(payload, type=_Status) if isinstance(payload, str) else payload]
    lists = (record.statuses, record.ancestors, record.descendants)
    is_notice = record.event or record.type or record.error
    require_all([is_notice or any(each is not None for each in lists)], "a status")
    return [status for each in lists for status in each or ()]


def _addressee(status: _Status) -> str | None:
    named = (each.acct for each in status.mentions if each.id == status.in_reply_to_account_id)
    return next(named, None)


def _quoted_id(quote: _Quote) -> str | int | None:
    return quote.quoted_status.id if quote.quoted_status else quote.quoted_status_id


def _gather(records: list[_Record]) -> Columns:
    own: list[Any] = [record for record in records if record.account and not record.type]
    own += [
        status for each in records if not each.account or each.type for status in _held_by(each)
    ]
    statuses = own + [status.reblog for status in own if status.reblog]
    statuses += [
        each.quote.quoted_status for each in statuses if each.quote and each.quote.quoted_status
    ]
    require_all(
        [each.id and each.account and each.created_at for each in statuses], "a whole status"
    )
    return {
        "post": [status.id for status in statuses],
        "node": [status.account.id for status in statuses],
        "time": [status.created_at for status in statuses],
        "name": [status.account.acct or status.account.username for status in statuses],
        "audience": [status.account.followers_count for status in statuses],
        "repost": [status.reblog and status.reblog.id for status in statuses],
        "reply": [status.in_reply_to_id for status in statuses],
        "reply_to": [status.in_reply_to_account_id for status in statuses],
        "parent_name": [_addressee(each) if each.in_reply_to_id else None for each in statuses],
        "quote": [status.quote and _quoted_id(status.quote) for status in statuses],
        "hashtags": joined_tags([status.tags for status in statuses], "name"),
        "is_embedded": [False] * len(own) + [True] * (len(statuses) - len(own)),
    }


def _shaped(fields: Table) -> pl.DataFrame:
    accounts = fields.frame.select("node", "name").drop_nulls().unique()
    shared = accounts.filter(pl.col("node").is_duplicated()).sort("node", "name")
    if shared.height:
        raise InputError(
            f"In {fields.name}, {listing(shared['name'].head(2))} have the same account id. Each "
            "server has ids of its own, so read what was fetched from one server at a time."
        )
    rows = kind_and_parent(fields.frame.with_columns(dates(fields, "time")))
    audience = pl.when(pl.col("audience") >= 0).then("audience")  # -1 where it is hidden
    return rows.with_columns(audience, parent_name=pl.when(kind="reply").then("parent_name"))


_SIGNS = (r'"account\\?": ?\{', r'"(acct|reblog)\\?"', r'"created_at\\?"')
PLATFORM = Platform("Mastodon", json_with(*_SIGNS), streaming(_Record, _gather), _shaped)
