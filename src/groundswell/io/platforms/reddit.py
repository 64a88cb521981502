"""Reddit's submissions and comments, as Pushshift and Arctic Shift dump them."""

from __future__ import annotations

from typing import Any

import polars as pl
from msgspec import Struct

from groundswell.io.platforms.posts import (
    Columns,
    Platform,
    json_with,
    kind_and_parent,
    require_all,
    streaming,
)
from groundswell.tables.roles.parents import rows_of
from groundswell.tables.table import Table
from groundswell.tables.times import times_of

_DELETED = ("[deleted]", "[removed]", "")


class _Thing(Struct, gc=False):
    """A comment, which has a `parent_id`, or a submission, or a page of either."""

    id: str | None = None
    author: str | None = None
    author_fullname: str | None = None
    created_utc: float | str | None = None
    subreddit: str | None = None
    parent_id: str | None = None
    link_id: str | None = None
    crosspost_parent: str | None = None
    crosspost_parent_list: list[_Thing] | None = None
    data: list[_Thing] | None = None


def _gather(records: list[_Thing]) -> Columns:
    own: list[Any] = [record for record in records if record.data is None]
    own += [thing for record in records if record.data for thing in record.data]
    things = own + [
        each for thing in own if thing.crosspost_parent_list for each in thing.crosspost_parent_list
    ]
    ids = [thing.id for thing in things]
    times = [thing.created_utc for thing in things]
    require_all([None not in ids, None not in times], "a submission, a comment")
    return {
        "post": ids,
        "seconds": times,
        "name": [thing.author for thing in things],
        "account": [thing.author_fullname for thing in things],
        "reply": [thing.parent_id for thing in things],
        "repost": [thing.crosspost_parent for thing in things],
        "thread": [thing.link_id for thing in things],
        "subreddit": [thing.subreddit for thing in things],
        "is_embedded": [False] * len(own) + [True] * (len(things) - len(own)),
    }


def _shaped(fields: Table) -> pl.DataFrame:
    """Ids get the prefix of their kind, since a comment and a submission may have the same."""
    rows = fields.frame
    is_comment = pl.col("reply").is_not_null() | pl.col("thread").is_not_null()
    prefix = pl.when(is_comment).then(pl.lit("t1_")).otherwise(pl.lit("t3_"))
    post = prefix + pl.col("post").str.strip_prefix(prefix)
    rows = rows.with_columns(time=times_of(fields, "seconds", "unix"), post=post)
    is_deleted = pl.col("name").is_in(_DELETED).fill_null(True)
    node = pl.when(is_deleted).then("deleted:" + pl.col("post")).otherwise(_accounts(rows))
    rows = rows.with_columns(node=node, thread=pl.coalesce("thread", "post"))
    return kind_and_parent(rows)


def _accounts(rows: pl.DataFrame) -> pl.Series:
    """Older rows lack the account's id. A name never changes, so it stands in."""
    accounts = rows["account"]
    if accounts.has_nulls():
        known = rows.select("name", "account").drop_nulls()
        lacking = accounts.is_null().arg_true()
        found = known["account"].gather(rows_of(rows["name"].gather(lacking), known["name"]))
        accounts = accounts.scatter(lacking, found)
    return accounts.fill_null(rows["name"])


_SIGNS = ('"created_utc"', '"author"', '"id"', '"(subreddit|link_id|selftext|permalink|title)"')
PLATFORM = Platform(
    "Reddit", json_with(*_SIGNS), streaming(_Thing, _gather), _shaped, ("subreddit",)
)
