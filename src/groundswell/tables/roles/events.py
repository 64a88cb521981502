"""A table of events as clean columns: who, when, on what, from whom, and whatever else is kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from groundswell.errors import InputError, listing
from groundswell.hints import Column
from groundswell.tables import gaps, lists, names
from groundswell.tables.cells import as_head_counts, ids_of, numbers_of, require_plain
from groundswell.tables.dates import DATES, read_dates
from groundswell.tables.frames import as_list
from groundswell.tables.placeholders import strays_in
from groundswell.tables.roles.event_roles import DETAILS, ROLES, ask_about_unused, find_roles
from groundswell.tables.roles.flags import ask_about_outcomes
from groundswell.tables.roles.kept import kept_columns
from groundswell.tables.roles.parents import Columns, parent_columns
from groundswell.tables.table import Table, first_true
from groundswell.tables.text.header import is_date
from groundswell.tables.times import times_of

_BETWEEN_HASHTAGS = r"\s,;|"


@dataclass(frozen=True)
class Reading:
    """Where a log's rows came from, for its audit."""

    name: str = "the log"
    filtered: int = 0  # rows that `where` left out
    unused_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    headers: tuple[tuple[str, str], ...] = ()  # each role, with the column that plays it


class Asked(NamedTuple):
    """The options of `read_events`."""

    roles: Mapping[str, Column | bool | None]
    keep: Column | Iterable[Column] = ()
    where: Mapping[Any, Any] | None = None
    time_format: str | None = None
    blank: gaps.Blank = None
    has_start: bool = False
    has_end: bool = False


def event_columns(table: Table, asked: Asked) -> tuple[pl.DataFrame, Reading]:
    keep = [table.column(column, "keep") for column in as_list(asked.keep)]
    filters = _filters(table, asked.where or {})
    unfiltered, columns = find_roles(table, asked.roles)
    table = _filtered(unfiltered, filters)
    filtered = unfiltered.frame.height - table.frame.height
    aside = [*keep, *table.stated.kept]
    ask_about_unused(table, columns, aside)
    table = _without_nobodies(table, columns["node"], asked.blank)
    if "item" in columns:
        table = _one_row_an_item(table, columns["item"])

    table = gaps.as_settled(table, asked.blank)
    clean = {"node": _people(table, columns["node"], asked.blank)}
    clean["time"] = _times(table, columns, asked)
    ask_about_outcomes(table, clean["time"], [*columns.values(), *filters, *aside])
    if "item" in columns:
        clean["item"] = _items(table, columns["item"], clean["time"])
    clean |= _details(table, columns, asked.blank)
    notes = []
    if "parent" in columns or "parent_post" in columns:
        parents = parent_columns(table, columns, clean, asked.blank, unfiltered)
        clean |= parents.columns
        notes += parents.notes
    in_use = [column for role, column in columns.items() if role in ROLES or role == column]
    kept = kept_columns(table, keep, in_use, ROLES + DETAILS)
    frame = pl.DataFrame({role: clean[role] for role in ROLES + DETAILS if role in clean})
    frame = frame.hstack(kept)
    if "post" in clean and columns["post"] not in table.stated.typed:
        frame = _each_post_once(table, frame, notes)

    notes += [f"{role}s from {columns[role]!r}" for role in _unnamed_roles(table, columns, asked)]
    unused = table.others([*columns.values(), *filters, *(column.name for column in kept)])
    headers = tuple(columns.items())
    return frame, Reading(table.name, filtered, tuple(unused), (*table.notes, *notes), headers)


def _unnamed_roles(table: Table, columns: Mapping[str, str], asked: Asked) -> list[str]:
    """Those that were found by another header than their own name."""
    found = [role for role in ("item", "parent", "post", "name", "audience") if role in columns]
    return [role for role in found if asked.roles.get(role) is None and columns[role] != role]


def _filters(table: Table, where: Mapping[Any, Any]) -> dict[str, list[str]]:
    """For each column that decides which rows are wanted, the values that it must have."""
    if not isinstance(where, Mapping):
        raise InputError(f"where must map columns to values, like {{'kind': 'RT'}}, not {where!r}.")
    return {
        table.column(column, "the filter"): [str(value) for value in as_list(wanted)]
        for column, wanted in where.items()
    }


def _filtered(table: Table, filters: Mapping[str, list[str]]) -> Table:
    for column, texts in filters.items():
        cells = table.frame[column]
        if _holds_lists(table, column):
            members = lists.as_lists(cells, _BETWEEN_HASHTAGS)
            tags = [text.lstrip("#").lower() for text in texts]
            tag = pl.element().cast(pl.String).str.strip_prefix("#").str.to_lowercase()
            matches = members.list.eval(tag.is_in(tags)).list.any()
            cells = members.explode().drop_nulls()
        else:
            require_plain(table, cells, "value")
            matches = gaps.is_among(cells, texts)
        if not matches.any():
            raise InputError(
                f"No row of {table.name} has {listing(texts)} in {column!r}. It holds "
                f"{listing(cells.unique(maintain_order=True))}."
            )
        table = table.where(matches)
    return table


def _holds_lists(table: Table, column: str) -> bool:
    cells = table.frame[column]
    if names.simplified(column) in names.HASHTAGS and cells.dtype == pl.String:
        return True
    is_exact = column in table.stated.typed
    return lists.are_bracketed(cells) and not is_exact and not table.stated.is_literal()


def _one_row_an_item(table: Table, column: str) -> Table:
    """A post with two hashtags is an event of each, and one with none is left out."""
    if not _holds_lists(table, column):
        return table
    members = lists.as_lists(table.frame[column], _BETWEEN_HASHTAGS)
    if members.dtype != pl.List(pl.Struct):
        members = members.list.unique(maintain_order=True)
    table, is_empty = lists.one_row_a_member(table, members)
    if table.frame.is_empty():
        raise InputError(f"No row of {table.name} has anything in {column!r}. Leave item= out.")
    if is_empty.any():
        return table.noting(f"{is_empty.sum():,} of the rows left out for having no {column!r}")
    return table


def _without_nobodies(table: Table, column: str, blank: gaps.Blank) -> Table:
    """A time of 0 may stand for "never" in a log that also has a person 0."""
    words = [word for word in gaps.words_of(blank) if not word.isdecimal()]
    if not words:
        return table
    is_nobody = gaps.is_gap(table.frame[column], words)
    if not is_nobody.any():
        return table
    note = f"{is_nobody.sum():,} of the rows left out for having no person"
    return table.where(~is_nobody).noting(note)


def _people(table: Table, column: str, blank: gaps.Blank) -> pl.Series:
    nodes = ids_of(table, column)
    if column in table.stated.typed:
        return nodes
    doubts = gaps.gaps_among(nodes)
    if doubts and not gaps.is_settled(blank, doubts) and not table.stated.is_literal():
        raise gaps.person_or_gap(table, [nodes], doubts[0])
    return nodes


def _times(table: Table, columns: Mapping[str, str], asked: Asked) -> pl.Series:
    column = columns["time"]
    words = gaps.words_of(asked.blank)
    nevers = [word for word in words if not _is_time_of_a_parent(table, columns, word)]
    times = times_of(gaps.blanked(table, [column], nevers), column, asked.time_format)
    if times.dtype == DATES:
        times = _without_dates(times, [word for word in words if is_date(word)])
    if column not in table.stated.typed and (asked.blank is None or words):
        _refuse_strays(table, times, asked)
    return times


def _is_time_of_a_parent(table: Table, columns: Mapping[str, str], word: str) -> bool:
    """A 0 that stands for "no parent" is still a time, if those who have it passed the thing on."""
    if "parent" not in columns or not word.isdecimal():
        return False
    nodes, times, parents = (table.frame[columns[role]] for role in ("node", "time", "parent"))
    if not gaps.is_among(parents, [word]).any():
        return False
    people = nodes.filter(gaps.is_among(times, [word])).cast(pl.String).drop_nulls()
    return bool(gaps.is_among(parents, people.to_list()).any())


def _without_dates(times: pl.Series, words: list[str]) -> pl.Series:
    """The dates that stand for none, however they are spelled. A day stands for all of it."""
    for word in words:
        cell = pl.Series("blank", [word])
        try:
            (date,) = read_dates(Table(cell.to_frame()), cell)
        except InputError:  # in the file's own spelling, and so already matched as text
            continue
        if date is not None:
            compared = times if ":" in word else times.dt.truncate("1d")
            times = times.set((compared == date).fill_null(False), None)
    return times


def _refuse_strays(table: Table, times: pl.Series, asked: Asked) -> None:
    early, late = strays_in(times)
    for stray, option, is_given in (
        (early, "start", asked.has_start),
        (late, "end", asked.has_end),
    ):
        if stray is None or is_given or (times.dtype == DATES and table.stated.is_literal()):
            continue
        row = first_true(times == stray)
        cell = str(table.frame[times.name][row])
        raise table.fault(
            row,
            f"the time {cell!r} lies far from all others. If it stands for 'never' or 'unknown', "
            f"pass blank=[{cell!r}] (--blank). If it is real, say when observation ran with "
            f"{option}= (--{option}).",
            times.name,
        )


def _items(table: Table, column: str, times: pl.Series) -> pl.Series:
    items = ids_of(table, column, blank_ok=True)
    problem = "the item is blank. Fill it in, remove the row, or pass item=False (--no-item)."
    table.refuse(items.is_null() & times.is_not_null(), items, problem)
    return items


def _details(table: Table, columns: Mapping[str, str], blank: gaps.Blank) -> Columns:
    """Those that need no other column."""
    details = {}
    if "post" in columns:
        details["post"] = ids_of(table, columns["post"], blank_ok=True)
    for role in {"name", "parent_name"} & set(columns):
        require_plain(table, table.frame[columns[role]], "name")
        details[role] = table.frame[columns[role]].cast(pl.String)
    if "audience" in columns:
        words = [word for word in gaps.words_of(blank) if word != "0"]
        given = table.with_columns(as_head_counts(table.frame[columns["audience"]]))
        given = gaps.blanked(given, [columns["audience"]], words)
        counts = numbers_of(given, columns["audience"])
        table.refuse(counts < 0, counts, "{} cannot be a number of followers. Correct the cell.")
        details["audience"] = counts
    return details


def _each_post_once(table: Table, frame: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Files that overlap list a post twice. Which row stays does not depend on their order."""
    keys = [role for role in ("item", "post") if role in frame.columns]
    is_again = frame.select(keys).is_duplicated() & frame["post"].is_not_null()
    if not is_again.any():
        return frame
    is_other = frame.select(pl.struct("node", "time").n_unique().over(keys) > 1).to_series()
    problem = (
        "the post {} is listed with different authors or times. If the column says what was "
        "shared, name it with item= (--item); to leave it aside, pass post=False (--no-post)."
    )
    table.refuse(is_again & is_other, frame["post"], problem)
    again = frame.filter(is_again).sort(pl.all(), nulls_last=True)
    once = again.unique(keys, keep="first", maintain_order=True)
    notes.append(f"{again.height - once.height:,} of the rows dropped for listing a post again")
    return pl.concat([frame.filter(~is_again), once])
