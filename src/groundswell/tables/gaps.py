"""Ids that may stand for nobody, such as `NA` and `-1`."""

from collections.abc import Collection, Iterable
from typing import Any

import polars as pl

from groundswell.errors import InputError
from groundswell.tables.frames import as_list
from groundswell.tables.names import BLANKS
from groundswell.tables.table import Table, always, first_true

Blank = Collection[object] | None  # what the caller says stands for a gap; None leaves it open

_WORDS = BLANKS | {"none", "unknown", "Unknown", "missing", "undefined", "[deleted]", "?", "-", "."}
_CODES = frozenset({"-1", "-9", "-99", "-999", "-9999"})
GAPS = _WORDS | _CODES


def words_of(blank: Blank) -> list[str]:
    return [] if blank is None else [str(word) for word in as_list(blank)]


def as_settled(table: Table, blank: Blank) -> Table:
    """If nothing stands for a gap, every id means what it says."""
    return table if blank is None or words_of(blank) else table.stating(is_literal=always)


def is_settled(blank: Blank, found: Iterable[str]) -> bool:
    """Whether the caller has said which of the ids that were `found` are gaps."""
    words = set(words_of(blank))
    return blank is not None and (not words or bool(words & (GAPS | set(found))))


def gaps_among(ids: pl.Series) -> list[str]:
    """Those that could be gaps. Among other negative numbers, -1 is only one more."""
    if ids.dtype.is_integer():
        smallest: Any = ids.min() or 0
        if smallest >= 0:
            return []
        ids = ids.filter(ids < 0).unique().cast(pl.String)
    found = set(ids.filter(ids.is_in(GAPS)).unique())
    if found & _CODES and (ids.str.contains(r"^-\d+$") & ~ids.is_in(_CODES)).any():
        found -= _CODES
    return sorted(found)


def is_among(cells: pl.Series, texts: Collection[str]) -> pl.Series:
    """Whether each cell is one of `texts`, as it would be typed."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        return cells.is_null() & cells.is_not_null()
    if cells.dtype.is_float():
        numbers = pl.Series(list(texts), dtype=pl.String).cast(cells.dtype, strict=False)
        return cells.is_in(numbers.implode()).fill_null(False)
    if cells.dtype == pl.Boolean:
        texts = [text.lower() for text in texts]
    # pandas writes whole numbers with a decimal point as soon as their column has a blank.
    as_floats = [f"{text}.0" for text in texts if text.lstrip("-").isdecimal()]
    return cells.cast(pl.String).is_in([*texts, *as_floats]).fill_null(False)


def is_gap(cells: pl.Series, words: Collection[str]) -> pl.Series:
    """An empty word stands for the empty cells."""
    return is_among(cells, words) | (cells.is_null() & ("" in words))


def blanked(table: Table, columns: Iterable[str], words: Collection[str]) -> Table:
    """With nulls in place of `words`."""
    for column in columns if words else ():
        cells = table.frame[column]
        is_word = is_among(cells, words)
        if is_word.any():
            table = table.with_columns(pl.when(~is_word).then(cells).alias(column))
    return table


def person_or_gap(table: Table, columns: Iterable[pl.Series], word: str) -> InputError:
    """The question about an id that is in one of `columns`."""
    holder = next(ids for ids in columns if is_among(ids, [word]).any())
    return table.fault(
        first_true(is_among(holder, [word])),
        f"{word!r} in {holder.name!r} could be a person or a gap. If it stands for nobody, pass "
        f"blank=[{word!r}] (--blank={word}). If it is a person, pass blank=[] (--no-blank).",
        holder.name,
    )
