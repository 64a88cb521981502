"""Columns of yes and no, which say that some rows are no events or no edges."""

import math
import re
from collections.abc import Collection

import polars as pl

from groundswell.errors import InputError, listing
from groundswell.tables.names import simplified
from groundswell.tables.table import Table

_YES = ("1", "true", "t", "yes", "y", "event", "adopted")
_NO = ("0", "false", "f", "no", "n", "censored")
_OUTCOME = re.compile(
    r"((is|has|was|ever|right|event)_?)?"
    r"(event|status|outcome|observed|adopt(ed|er|ion)?|infected|converted|cens(or|ored|oring)?)"
    r"(_(flag|status|observed|occurred|indicator))?"
)
_TIE = re.compile(
    r"((is|has|are)_?)?"
    r"(tied?|edge|link(ed)?|connected|adjacent|friends?|friendship|knows|follows|nominated|exists)"
)
_SAMPLE = 1000
_FIRST_ROWS = 20_000  # most tables show in these that they have too many people for all pairs
_FEW_PEOPLE = 4  # fewer may list all of their pairs by chance


def _words(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        return pl.Series(cells.name, [None] * len(cells), pl.String)
    return cells.cast(pl.String).str.to_lowercase().str.strip_suffix(".0")


def _sample(cells: pl.Series) -> set[str]:
    spread = cells.gather_every(len(cells) // _SAMPLE + 1)
    return set(_words(spread).drop_nulls()) - {"na"}


def _is_flag(words: set[str]) -> bool:
    return words <= {*_YES, *_NO} and not words.isdisjoint(_NO)


def ask_about_outcomes(table: Table, times: pl.Series, taken: Collection[str]) -> None:
    """A table for survival analysis gives a time also to those who never adopted."""
    for column in table.others(taken):
        header = simplified(column)
        if not _OUTCOME.fullmatch(header):
            continue
        cells = table.frame[column].filter(times.is_not_null())
        words = _words(cells)
        found = set(words.drop_nulls().unique()) - {"na"}
        if not _is_flag(found) or found.isdisjoint(_YES):
            continue
        is_reversed = "cens" in header and "censored" not in found
        happened = cells.filter(words.is_in(_NO if is_reversed else _YES)).cast(pl.String)[0]
        raise InputError(
            f"{table.name} has the column {column!r}, which could say that some rows with a time "
            f"are no events. To leave those out, pass where={{{column!r}: {happened!r}}} "
            f"(--where {column}={happened}), and end= (--end) for when observation ended; or "
            "leave their times blank, which keeps them as people who never adopted. If every "
            f"row is an event, pass keep=[{column!r}] (--keep {column})."
        )


def ask_about_ties(table: Table, ends: tuple[str, str], taken: Collection[str]) -> None:
    """A table of dyads has a row also for the pairs that have no tie."""
    for column in _tie_columns(table, [*ends, *taken]):
        is_named = _TIE.fullmatch(simplified(column))
        if (is_named or _has_all_pairs(table, ends)) and not table.stated.is_literal():
            raise InputError(
                f"{table.name} has the column {column!r}, which could say that some pairs have no "
                "tie. To leave out the rows with 0 or no, pass shape='dyads' (--shape dyads). If "
                "every row is an edge, pass shape='edges'."
            )


def _tie_columns(table: Table, taken: Collection[str]) -> list[str]:
    """Those that are called so and hold a no, or else all that hold only yes and no."""
    samples = {column: _sample(table.frame[column]) for column in table.others(taken)}
    with_no = [column for column, words in samples.items() if not words.isdisjoint(_NO)]
    named = [column for column in with_no if _TIE.fullmatch(simplified(column))]
    return named or [each for each in with_no if _is_flag(samples[each]) and len(samples[each]) > 1]


def _has_all_pairs(table: Table, ends: tuple[str, str]) -> bool:
    seen = _words(table.frame[ends[1]].head(_FIRST_ROWS)).n_unique()
    if math.comb(seen, 2) > table.frame.height:
        return False
    n = pl.concat([_words(table.frame[end].unique()) for end in ends]).n_unique()
    sizes = (n * n, n * (n - 1), n * (n - 1) // 2, n * (n + 1) // 2)
    return n >= _FEW_PEOPLE and table.frame.height in sizes


def tied_rows(table: Table, ends: tuple[str, str], weight: str | None) -> pl.Series:
    """For a table of dyads. As in a matrix, 0, `NA` and nothing are no tie."""
    columns = [weight] if weight else _tie_columns(table, ends) or table.others(ends)
    if len(columns) != 1:
        raise InputError(
            f"Dyads need one column that says whether a pair has a tie, and {table.name} has "
            f"{listing(columns) or 'none'}. Name it with weight= (--weight), or call it 'tie'."
        )
    return ~_words(table.frame[columns[0]]).is_in([*_NO, "na"]).fill_null(True)
