"""The group that each item belongs to."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, cast

import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.errors import InputError, listing
from groundswell.hints import PerNode
from groundswell.tables.frames import as_table, is_frame, is_pandas_series

_MOST_GROUPS = 12
_NO_LABELS = ("node", "time", "item", "parent", "post", "parent_post")


def labels_of(timeline: Timeline, by: str | PerNode) -> pl.Series:
    """By item, and null where there is none."""
    assert timeline.items is not None
    if isinstance(by, str):
        labels = _from_column(timeline, by)
    else:
        given = {str(item): label for item, label in _pairs(by) if not _is_nan(label)}
        labels = pl.Series("group", [given.get(str(item)) for item in timeline.items], strict=False)
    if labels.dtype == pl.String:
        labels = labels.replace("", None)
    distinct = labels.drop_nulls().unique().sort()
    if not 1 < len(distinct) <= _MOST_GROUPS:
        raise InputError(
            f"by must sort the items into 2 to {_MOST_GROUPS} groups, but gives them "
            f"{len(distinct):,} labels{f': {listing(distinct, 3)}' if len(distinct) else ''}."
        )
    return labels


def _is_nan(label: object) -> bool:
    return isinstance(label, float) and math.isnan(label)


def _pairs(by: Any) -> Iterable[tuple[Any, Any]]:
    if is_pandas_series(by):
        by = cast(Any, by).dropna().to_dict()
    if isinstance(by, Mapping):
        return by.items()
    frame = as_table(by, "by").frame if is_frame(by) else pl.DataFrame()
    if frame.width != 2 or "item" not in frame.columns:
        raise InputError(
            "by must name a column of the log, map items to labels, or be a frame with the column "
            "item and one other."
        )
    return frame.select("item", pl.exclude("item")).rows()


def _from_column(timeline: Timeline, name: str) -> pl.Series:
    assert timeline.items is not None
    kept = [column for column in timeline.columns.columns if column not in _NO_LABELS]
    if name not in kept:
        raise InputError(
            f"by must map items to labels, or name a column of the log, which has "
            f"{listing(kept) or 'none to spare'}. To have {name!r}, read it with keep=[{name!r}]."
        )
    rows = pl.DataFrame({"item": timeline.events.items(), "label": timeline.columns[name]})
    found = rows.group_by("item").agg(pl.col("label").drop_nulls().unique().sort()).sort("item")
    mixed = found.filter(pl.col("label").list.len() > 1)
    if mixed.height:
        item, labels = mixed.row(0)
        raise InputError(
            f"Each item needs one {name!r}, but item {timeline.items[item]!r} has "
            f"{listing(labels, 3)}."
        )
    return found["label"].list.first().alias(name)
