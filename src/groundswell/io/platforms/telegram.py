"""The JSON export of Telegram Desktop, of one chat or of a whole account."""

from __future__ import annotations

from typing import Any

import polars as pl
from msgspec import UNSET, Struct, UnsetType, field

from groundswell.io.platforms.posts import (
    Columns,
    Platform,
    dates,
    json_with,
    require_all,
    streaming,
    tags,
)
from groundswell.tables.roles.parents import rows_of
from groundswell.tables.table import Table
from groundswell.tables.times import times_of

_DELETED = "Deleted Account"


class _Entity(Struct, gc=False):
    type: str = ""
    text: str = ""


class _Message(Struct, gc=False):
    id: int
    type: str = "message"
    date: str | None = None  # in the zone of whoever exported it
    date_unixtime: str | int | None = None
    sender: str | None = field(default=None, name="from")
    from_id: str | int | None = None
    forwarded_from: str | UnsetType | None = UNSET  # None if that account is deleted
    forwarded_from_id: str | int | None = None
    reply_to_message_id: int | None = None
    reply_to_peer_id: str | int | None = None
    text: str | list[str | _Entity] = ""
    text_entities: list[_Entity] | None = None


class _Chats(Struct, gc=False):
    chats: list[_Chat] = field(name="list")


class _Chat(Struct, gc=False):
    """Or an account, which holds chats."""

    id: int | str | None = None
    name: str | None = None
    messages: list[_Message] | None = None
    chats: _Chats | None = None
    left_chats: _Chats | None = None


def _hashtags(message: _Message) -> str | None:
    parts = message.text if isinstance(message.text, list) else message.text_entities or ()
    entities = [part for part in parts if isinstance(part, _Entity)]
    return tags([each.text.lstrip("#") for each in entities if each.type == "hashtag"])


def _gather(records: list[_Chat]) -> Columns:
    require_all(
        [each.messages is not None or each.chats or each.left_chats for each in records], "a chat"
    )
    lists = [each for record in records for each in (record.chats, record.left_chats) if each]
    chats = records + [chat for each in lists for chat in each.chats]
    homes = [chat for chat in chats for _ in chat.messages or ()]
    messages: list[Any] = [message for chat in chats for message in chat.messages or ()]
    require_all([each.date_unixtime or each.date for each in messages], "a message with a date")
    return {
        "post": [message.id for message in messages],
        "chat_id": [chat.id or chat.name or "" for chat in homes],
        "chat": [chat.name for chat in homes],
        "type": [message.type for message in messages],
        "seconds": [message.date_unixtime for message in messages],
        "local": [None if message.date_unixtime else message.date for message in messages],
        "node": [message.from_id for message in messages],
        "name": [message.sender for message in messages],
        "origin": [
            None if each.forwarded_from is UNSET else each.forwarded_from or _DELETED
            for each in messages
        ],
        "origin_id": [message.forwarded_from_id for message in messages],
        "reply": [message.reply_to_message_id for message in messages],
        "reply_chat": [message.reply_to_peer_id for message in messages],
        "hashtags": list(map(_hashtags, messages)),
    }


def _shaped(fields: Table) -> pl.DataFrame:
    rows = _with_posts(fields.frame)
    time = times_of(fields, "seconds", "unix").fill_null(
        dates(fields, "local", "%Y-%m-%dT%H:%M:%S")
    )
    name = pl.col("name").replace(_DELETED, None)
    rows = rows.with_columns(time=time, node=pl.coalesce("node", name, "deleted:" + pl.col("post")))

    # Joins, pins and new topics are no events, so an answer to one starts afresh.
    is_service = pl.col("type") != "message"
    services = rows.filter(is_service)["post"]
    is_forward = pl.col("origin").is_not_null()
    is_reply = ~is_forward & ~pl.col("reply").is_in(services.implode()).fill_null(True)
    kind = pl.when(is_forward).then(pl.lit("repost")).when(is_reply).then(pl.lit("reply"))
    return rows.with_columns(
        kind=pl.when(~is_service).then(kind.otherwise(pl.lit("post"))),
        parent_post=pl.when(is_reply).then("reply"),
        parent=_origins(rows),
        parent_name=pl.col("origin").replace(_DELETED, None),
    )


def _with_posts(rows: pl.DataFrame) -> pl.DataFrame:
    """Each chat numbers its messages from 1, so among several they need the chat's id too."""
    other_chat = pl.col("reply_chat").str.strip_chars_start("abcdefghijklmnopqrstuvwxyz")
    if rows["chat_id"].n_unique() == 1:
        elsewhere = pl.when(other_chat != pl.col("chat_id")).then(
            other_chat + "/" + pl.col("reply")
        )
        return rows.with_columns(reply=pl.coalesce(elsewhere, "reply"))
    return rows.with_columns(
        post=pl.col("chat_id") + "/" + pl.col("post"),
        reply=pl.coalesce(other_chat, "chat_id") + "/" + pl.col("reply"),
    )


def _origins(rows: pl.DataFrame) -> pl.Series:
    """Whom each message was forwarded from. Older exports give only a name."""
    known = [rows.select("name", "node"), rows.select(name="origin", node="origin_id")]
    senders = pl.concat(known).drop_nulls().unique().filter(pl.col("name").is_unique())
    names = rows["origin"].replace(_DELETED, None)
    by_name = senders["node"].gather(rows_of(names, senders["name"]))
    return rows["origin_id"].fill_null(by_name).fill_null(names)


_SIGNS = (
    r'"messages": ?\[|"(personal_information|chats|contacts)": ?\{',
    '"(from_id|actor_id|date_unixtime|about)"',
)
PLATFORM = Platform("Telegram", json_with(*_SIGNS), streaming(_Chat, _gather), _shaped, ("chat",))
