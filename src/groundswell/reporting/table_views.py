"""A table as the page holds it: text to show, and ranks to sort by."""

from typing import NamedTuple

import polars as pl
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from groundswell.reporting.columns import Column, column_of
from groundswell.reporting.handles import Handles
from groundswell.reporting.parts import Table
from groundswell.tables.clock import Clock

_PAGE = 10  # rows in view at a time
_NAMES = ("name", "first_name", "second_name")  # shown in the place of their ids


class TableView(NamedTuple):
    columns: list[Column]
    first_rows: list[tuple[str, ...]]  # which show without any script
    held: int  # the rows in the page
    total: int
    groups: list[str]  # to filter by
    group: int | None  # the column of those
    has_people: bool
    data: Markup  # as JSON, for the page's script


def table_view(table: Table, handles: Handles, clock: Clock) -> TableView:
    held = table.listed
    shown = held.drop({*table.hidden, *_NAMES} - {table.group}, strict=False)
    shown = shown.select(each for each in shown if each.count() or shown.is_empty())
    people = [name for name in table.people if name in shown.columns]
    ranks = [_ranks(each) for each in shown.with_columns(_by_name(shown, people, handles))]
    texts = [name for name in shown.columns if name in (*people, "item", table.group)]
    shown = shown.with_columns(pl.col(texts).cast(pl.String))
    shown = shown.with_columns(handles.of(held[name]) for name in people)
    columns = [column_of(each, clock) for each in shown]

    group = shown.get_column_index(table.group) if table.group in shown.columns else None
    script = {
        "cells": [column.cells for column in columns],
        "ranks": ranks,
        "people": [shown.get_column_index(name) for name in people],
        "group": group,
        "page": _PAGE,
        "unlisted": table.frame.height - held.height,
        "stories": table.stories,
    }
    return TableView(
        columns=columns,
        first_rows=list(zip(*(column.cells[:_PAGE] for column in columns), strict=True)),
        held=held.height,
        total=table.frame.height,
        groups=[] if group is None else sorted(set(columns[group].cells)),
        group=group,
        has_people=bool(people),
        data=htmlsafe_json_dumps(script, separators=(",", ":")),
    )


def _by_name(frame: pl.DataFrame, people: list[str], handles: Handles) -> list[pl.Series]:
    """Ids that are numbers sort as numbers, unless names stand in their place."""
    return [handles.of(frame[name]) for name in people if handles.has_names]


def _ranks(values: pl.Series) -> list[int | None]:
    if values.dtype == pl.String:
        values = values.str.to_lowercase()
    elif values.dtype.is_float():
        values = values.fill_nan(None)
    return values.rank("dense").to_list()
