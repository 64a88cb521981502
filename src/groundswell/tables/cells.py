"""Cells as ids and as numbers."""

import re
from typing import Any

import polars as pl

from groundswell.tables.names import BLANKS
from groundswell.tables.table import Table, first_true

# What a spreadsheet would run. A leading apostrophe makes it text; see `writing.defused`.
FORMULA = r"'*[=+\-@\t\r]"
_EXACT_BELOW = 2**53  # whole numbers in a 64-bit float
_EXACT_BELOW_IN_32_BITS = 2**24
_FIRST_LOOK = 20  # cells; if these are not all integers, the rest need not be tried
_SCIENTIFIC = r"^\d(\.\d+[eE]\+?|(,\d+)?[eE]\+)\d\d$"
_POINTS_AS_THOUSANDS = r"^[-+]?(\d{1,3}|[1-9]\d{0,2}(\.\d{3})+)$"
_DECIMAL_COMMA = r"^[-+]?\d*,\d+([eE][-+]?\d+)?$"
_COMMA_AS_THOUSANDS = r"^[-+]?[1-9]\d{0,2},\d{3}$"
_IN_THOUSANDS = r"^[1-9]\d{0,2}([,.'\s]\d{3})+$"
SPREADSHEET_ERROR = r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|CALC!|ERROR!)"
_SPREADSHEET_DIGITS = 15  # it writes zeros for any more
_SURELY_ZEROED_FROM = 6  # long ids; that so many end in zeros by chance is one in a million
_ROUNDED = (
    "the id {} has already been rounded, because it was stored as a floating-point number. "
    "Export the ids again as text or as whole numbers."
)


def tidied(rows: pl.LazyFrame, text: bytes, separator: str = "") -> pl.LazyFrame:
    """Text cells without padding or guarding apostrophes, and blank cells as nulls.

    A step is skipped when `text`, the whole file, lacks the character that calls for it.
    """
    cells = pl.col(pl.String)
    spaces = [mark for mark in (b" ", b"\t", b"\xc2") if mark != separator.encode()]
    if b'"' in text or any(mark in text for mark in spaces):
        stripped = cells.str.strip_chars()
        rows = rows.with_columns(pl.when(stripped != "").then(stripped).name.keep())
    if b"'" in text:
        rows = rows.with_columns(unguarded(cells))
    return rows


def unguarded(text: pl.Expr) -> pl.Expr:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return text.str.replace(f"^'({FORMULA})", "${1}")


def unguarded_name(name: str) -> str:
    return re.sub(f"^'({FORMULA})", r"\1", name)


def alike(one: pl.Series, other: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Two columns of ids as one type."""
    if one.dtype == other.dtype or not other.count():
        return one, other.cast(one.dtype)
    return one.cast(pl.String), other.cast(pl.String)


def plain_integers(text: pl.Expr) -> pl.Expr:
    """The 64-bit integers that are written just as they would be printed; other cells are null."""
    number = text.cast(pl.Int64, strict=False)
    padded = text.str.starts_with("0") & (text.str.len_bytes() > 1)
    oddly_signed = text.str.starts_with("+") | text.str.starts_with("-0")
    return pl.when(~(padded | oddly_signed)).then(number)


def integers_in(text: pl.Series) -> pl.Series:
    integers = text.to_frame("text").select(plain_integers(pl.col("text")))
    return integers.to_series().alias(text.name)


def require_plain(table: Table, cells: pl.Series, kind: str) -> None:
    """Refuse a column of lists, objects or bytes."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        row = first_true(cells.is_not_null()) if cells.count() else 0
        problem = f"{cells.name!r} must hold one plain {kind} per row. {table.describe()}"
        raise table.fault(row, problem)


def ids_of(table: Table, column: str, *, blank_ok: bool = False, widen: bool = True) -> pl.Series:
    """A column as ids: 64-bit integers or text, never by way of a float.

    Without `widen`, 32-bit integers stay as they are.
    """
    ids = table.frame[column]
    if ids.dtype == pl.String and (column in table.stated.typed or not table.is_text):
        ids = _text_ids(table, ids)
    elif ids.dtype.is_float():
        ids = _float_ids(table, ids.fill_nan(None))
    elif ids.dtype.is_integer() or ids.null_count() == len(ids):
        if widen or ids.dtype != pl.Int32:
            ids = _integer_ids(ids)
    else:
        require_plain(table, ids, "id")
        ids = _text_ids(table, ids.cast(pl.String))
    if ids.dtype == pl.Int64 and table.is_text and column not in table.stated.typed:
        _refuse_zeroed(table, ids)
    if not blank_ok:
        problem = f"the id in {column!r} is blank. Fill it in or remove the row."
        table.refuse(ids.is_null(), ids, problem)
    return ids


def _float_ids(table: Table, ids: pl.Series) -> pl.Series:
    exact_below = _EXACT_BELOW if ids.dtype == pl.Float64 else _EXACT_BELOW_IN_32_BITS
    table.refuse(ids.abs() >= exact_below, ids, _ROUNDED)
    are_whole = (ids == ids.floor()).all()
    return ids.cast(pl.Int64 if are_whole else pl.String)


def _integer_ids(ids: pl.Series) -> pl.Series:
    integers = ids.cast(pl.Int64, strict=False)
    return integers if integers.null_count() == ids.null_count() else ids.cast(pl.String)


def _refuse_zeroed(table: Table, ids: pl.Series) -> None:
    """Long ids that have passed through a spreadsheet all end in zeros."""
    shortest = 10**_SPREADSHEET_DIGITS
    largest: Any = ids.max() or 0
    if largest < shortest:
        return
    is_long = ids >= shortest
    long = ids.filter(is_long)
    if (long % 10 != 0).any() or long.n_unique() < _SURELY_ZEROED_FROM:
        return
    digits = long.cast(pl.String).str.strip_chars_end("0").str.len_bytes()
    if digits.max() == _SPREADSHEET_DIGITS and not table.stated.is_literal():
        table.refuse(is_long, ids, _ROUNDED)


def _text_ids(table: Table, ids: pl.Series) -> pl.Series:
    if ids.name in table.stated.typed:
        return ids
    if (ids.str.len_bytes() == 0).any():
        ids = ids.replace("", None)
    if table.may_have_marks and ids.str.contains("[.#+]").any():
        table.refuse(ids.str.contains(_SCIENTIFIC), ids, _ROUNDED)
        problem = "{} is a spreadsheet's error. Mend the cell, or name it with blank= (--blank)."
        _doubt(table, ids.str.contains(f"^{SPREADSHEET_ERROR}$"), ids, problem)
        if table.is_text:
            ids = _as_meant(table, ids)
    return integers_if_all(ids) if table.is_text else ids


def _doubt(table: Table, odd: pl.Series, ids: pl.Series, problem: str) -> None:
    """Refuse the `odd` ids, unless the table's ids mean what they say."""
    if odd.any() and not table.stated.is_literal():
        table.refuse(odd, ids, problem)


def integers_if_all(text: pl.Series) -> pl.Series:
    """As integers if that loses nothing, and otherwise as it is."""
    if integers_in(text.drop_nulls().head(_FIRST_LOOK)).has_nulls():
        return text
    integers = integers_in(text)
    return integers if integers.null_count() == text.null_count() else text


def _as_meant(table: Table, ids: pl.Series) -> pl.Series:
    # pandas writes whole numbers this way as soon as their column has a blank.
    if ids.str.contains(r"^-?(0|[1-9]\d*)\.0$").all():
        table.refuse(ids.cast(pl.Float64).abs() >= _EXACT_BELOW, ids, _ROUNDED)
        return ids.str.strip_suffix(".0")
    if ids.str.contains(r"^-?\d+(\.0)?$").all():
        problem = "the id {} has a decimal point, unlike others. Write them all alike."
        _doubt(table, ids.str.ends_with(".0"), ids, problem)
    has_remark = ids.str.contains(" # ", literal=True)
    if not has_remark.all():
        _doubt(table, has_remark, ids, "{} seems to end in a comment. Give it a line of its own.")
    return ids


def try_numbers(table: Table, cells: pl.Series) -> pl.Series:
    """Numbers, with decimal points or decimal commas. Cells that are not numbers are null."""
    if cells.dtype.is_integer() and cells.dtype not in (pl.UInt64, pl.Int128):
        return cells.cast(pl.Int64)
    if cells.dtype.is_numeric() or cells.dtype in (pl.Null, pl.Boolean):
        return cells.cast(pl.Float64).fill_nan(None)
    require_plain(table, cells, "value")
    text = cells.cast(pl.String)
    integers = text.cast(pl.Int64, strict=False)
    if integers.null_count() == text.null_count():
        return integers
    return _with_decimal_points(table, text).cast(pl.Float64, strict=False).fill_nan(None)


def _with_decimal_points(table: Table, text: pl.Series) -> pl.Series:
    if table.points_may_group and text.str.contains(_POINTS_AS_THOUSANDS).all():
        problem = (
            "the point in {} could mark decimals or thousands. Write thousands without it, or "
            "decimals with a fourth digit."
        )
        table.refuse(text.str.contains(".", literal=True), text, problem)
    has_comma = text.str.contains(_DECIMAL_COMMA)
    if not has_comma.any():
        return text
    may_all_group = (text.str.contains(_COMMA_AS_THOUSANDS) == has_comma).all()
    if may_all_group or text.str.contains(".", literal=True).any():
        problem = (
            "the comma in {} could mark decimals or thousands. Write numbers with a decimal "
            "point and no thousands separator."
        )
        table.refuse(has_comma, text, problem)
    return text.str.replace(",", ".", literal=True)


def as_head_counts(cells: pl.Series) -> pl.Series:
    """Without words for a gap, and without marks of thousands, as people come whole."""
    if cells.dtype != pl.String:
        return cells
    joined = cells.str.replace_all(r"\D", "")
    text = joined.zip_with(cells.str.contains(_IN_THOUSANDS).fill_null(False), cells)
    return text.set(text.is_in(BLANKS).fill_null(False), None)


def unreadable(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    """The cells that hold something, but gave no finite number."""
    is_given = cells.is_not_nan() if cells.dtype.is_float() else cells.is_not_null()
    return is_given & ~numbers.is_finite().fill_null(False)


def numbers_of(table: Table, column: str) -> pl.Series:
    """A column as finite numbers, with blanks as nulls."""
    cells = table.frame[column]
    numbers = try_numbers(table, cells)
    problem = f"{{}} in {column!r} is not a finite number. Correct the cell."
    table.refuse(unreadable(cells, numbers), cells, problem)
    return numbers
