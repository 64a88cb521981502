"""Further columns that the user keeps, under their own names.

They hold whole numbers, floats, flags, text, days or moments in UTC, which every format can store.
"""

import re
from collections.abc import Collection, Iterable

import polars as pl

from groundswell.errors import InputError
from groundswell.hints import Column
from groundswell.tables.cells import integers_if_all, require_plain, try_numbers
from groundswell.tables.dates import with_format
from groundswell.tables.names import BLANKS
from groundswell.tables.table import Table
from groundswell.tables.times import times_of

_NUMBER = r"^-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]?\d+)?$"  # longer ones would lose digits
_DAY = r"^\d{4}-\d\d-\d\d$"
_UTC_TIME = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00)$"
_SAVED_PREFIXES = ("source:", "target:", "follower:", "followee:", "layer:", "log:", "dates:")
_PATTERN = re.compile(r"(?s)\*|\^.*\$")  # Polars takes such a name for many columns
_EXACT_DIGITS = 15  # of a decimal number in a float


def kept_columns(
    table: Table, keep: Iterable[Column], used: Collection[str | None], reserved: Collection[str]
) -> list[pl.Series]:
    """Those that the caller or the file keeps, apart from the `used`, which have a role."""
    asked = [table.column(column, "keep") for column in keep]
    names = [name for name in dict.fromkeys([*table.stated.kept, *asked]) if name not in used]
    for name in names:
        is_ours = name.startswith(_SAVED_PREFIXES) and name not in table.stated.kept
        if name in reserved or is_ours or _PATTERN.fullmatch(name):
            raise InputError(
                f"The column {name!r} cannot be kept under that name, which has a meaning here. "
                "Rename it."
            )
    return [values_of(table, name) for name in names]


def values_of(table: Table, column: str) -> pl.Series:
    """A column with the type that its values have, where the file could not say it."""
    cells = table.frame[column]
    require_plain(table, cells, "value")
    if cells.dtype in (pl.Datetime, pl.Duration):
        return times_of(table, column)
    if cells.dtype.is_numeric():
        return _widened(cells)
    if cells.dtype in (pl.Boolean, pl.Date):
        return cells
    if table.is_text and cells.dtype == pl.String and column not in table.stated.typed:
        return inferred(table, cells)
    return cells.cast(pl.String)


def _widened(numbers: pl.Series) -> pl.Series:
    """As 64-bit numbers, or as text if those would lose digits."""
    if numbers.dtype.is_float():
        return numbers.cast(pl.Float64).fill_nan(None)
    if numbers.dtype.is_integer():
        wide = numbers.cast(pl.Int64, strict=False)
        return wide if wide.count() == numbers.count() else numbers.cast(pl.String)
    text = numbers.cast(pl.String)
    digits = text.str.replace_all(r"\D", "").str.strip_chars("0").str.len_bytes()
    return text.cast(pl.Float64) if (digits <= _EXACT_DIGITS).all() else text


def inferred(table: Table, text: pl.Series) -> pl.Series:
    """Text as flags, numbers or dates, if all of it is that and no two values become one."""
    if not text.count():
        return text
    if text.is_in(["true", "false"]).all():
        return text == "true"
    given = text.set(text.is_in(BLANKS).fill_null(False), None)
    if given.count() and given.str.contains(_NUMBER).all():
        return _as_numbers(table, given)
    integers = integers_if_all(text)
    return _as_dates(text) if integers.dtype == pl.String else integers


def _as_numbers(table: Table, text: pl.Series) -> pl.Series:
    try:
        numbers = try_numbers(table, text)
    except InputError:  # it is in doubt what the commas mean, and text loses nothing
        return text
    spellings = text.str.replace(r"[.,]0+$", "").n_unique()
    return numbers if numbers.n_unique() == spellings else text


def _as_dates(text: pl.Series) -> pl.Series:
    dates = text
    if text.str.contains(_DAY).all():
        dates = text.str.to_date("%Y-%m-%d", strict=False)
    elif text.str.contains(_UTC_TIME).all():
        dates = with_format(text, "%Y-%m-%dT%H:%M:%S%.f%#z")
    return dates if dates.count() == text.count() else text
