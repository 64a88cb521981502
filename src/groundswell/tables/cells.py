"""Cells as ids and as numbers."""

import polars as pl

from groundswell.errors import InputError
from groundswell.tables.table import Table

# What a spreadsheet would run. A leading apostrophe makes it text; see `writing.defused`.
FORMULA = r"'*[=+\-@\t\r]"
_EXACT_BELOW = 2**53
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
        rows = rows.with_columns(cells.str.replace(f"^'({FORMULA})", "${1}"))
    return rows


def plain_integers(text: pl.Expr) -> pl.Expr:
    """The 64-bit integers that are written just as they would be printed; other cells are null."""
    number = text.cast(pl.Int64, strict=False)
    padded = text.str.starts_with("0") & (text.str.len_bytes() > 1)
    return pl.when(~(padded | text.str.starts_with("+") | text.str.starts_with("-0"))).then(number)


def integers_in(text: pl.Series) -> pl.Series:
    return text.to_frame("text").select(plain_integers(pl.col("text")).alias(text.name)).to_series()


def ids_of(table: Table, column: str, *, blank_ok: bool = False, widen: bool = True) -> pl.Series:
    """A column as ids: 64-bit integers or text, never by way of a float.

    Without `widen`, 32-bit integers stay as they are.
    """
    ids = table.frame[column]
    if ids.dtype.is_float():
        ids = ids.fill_nan(None)
        exact_below = _EXACT_BELOW if ids.dtype == pl.Float64 else 2**24
        table.refuse(ids.abs() >= exact_below, ids, _ROUNDED)
        ids = ids.cast(pl.Int64 if (ids == ids.floor()).all() else pl.String)
    elif ids.dtype.is_integer() or ids.null_count() == len(ids):
        narrow = ids if ids.dtype == pl.Int32 and not widen else ids.cast(pl.Int64, strict=False)
        ids = narrow if narrow.null_count() == ids.null_count() else ids.cast(pl.String)
    elif ids.dtype.is_nested() or ids.dtype in (pl.Object, pl.Binary):
        raise InputError(f"{table.name}: {column!r} must hold one plain id per row.")
    else:
        ids = _text_ids(table, ids.cast(pl.String))
    if not blank_ok:
        table.refuse(
            ids.is_null(), ids, f"the id in {column!r} is blank. Fill it in or remove the row."
        )
    return ids


def _text_ids(table: Table, ids: pl.Series) -> pl.Series:
    if (ids.str.len_bytes() == 0).any():
        ids = ids.replace("", None)
    if table.may_have_marks and ids.str.contains("[.#+]").any():
        table.refuse(ids.str.contains(r"^\d(\.\d+[eE]\+?|(,\d+)?[eE]\+)\d\d$"), ids, _ROUNDED)
        ids = _as_meant(table, ids) if table.is_text else ids
    if table.is_text and integers_in(ids.drop_nulls().head(20)).null_count() == 0:
        integers = integers_in(ids)
        return integers if integers.null_count() == ids.null_count() else ids
    return ids


def _as_meant(table: Table, ids: pl.Series) -> pl.Series:
    # pandas writes whole numbers this way as soon as their column has a blank.
    if ids.str.contains(r"^-?(0|[1-9]\d*)\.0$").all():
        table.refuse(ids.cast(pl.Float64).abs() >= _EXACT_BELOW, ids, _ROUNDED)
        return ids.str.strip_suffix(".0")
    if ids.str.contains(r"^-?\d+(\.0)?$").all():
        table.refuse(
            ids.str.ends_with(".0"),
            ids,
            "the id {} has a decimal point, unlike others. Write them all alike.",
        )
    if not (remarks := ids.str.contains(" # ", literal=True)).all():
        table.refuse(remarks, ids, "{} seems to end in a comment. Give it a line of its own.")
    return ids


def try_numbers(table: Table, cells: pl.Series) -> pl.Series:
    """Numbers, with decimal points or decimal commas. Cells that are not numbers are null."""
    if cells.dtype.is_numeric() or cells.dtype in (pl.Null, pl.Boolean):
        whole = cells.dtype.is_integer() and cells.dtype not in (pl.UInt64, pl.Int128)
        return cells.cast(pl.Int64) if whole else cells.cast(pl.Float64).fill_nan(None)
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        raise InputError(f"{table.name}: {cells.name!r} must hold one plain value per row.")
    text = cells.cast(pl.String)
    integers = text.cast(pl.Int64, strict=False)
    if integers.null_count() == text.null_count():
        return integers
    if (
        table.points_may_group
        and text.str.contains(r"^[-+]?(\d{1,3}|[1-9]\d{0,2}(\.\d{3})+)$").all()
    ):
        problem = (
            "the point in {} could mark decimals or thousands. Write thousands without it, or "
            "decimals with a fourth digit."
        )
        table.refuse(text.str.contains(".", literal=True), text, problem)
    commas = text.str.contains(r"^[-+]?\d*,\d+([eE][-+]?\d+)?$")
    if commas.any():
        thousands = text.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$")
        if (thousands == commas).all() or text.str.contains(".", literal=True).any():
            table.refuse(
                commas,
                text,
                "the comma in {} could mark decimals or thousands. Write numbers with a decimal "
                "point and no thousands separator.",
            )
        text = text.str.replace(",", ".", literal=True)
    return text.cast(pl.Float64, strict=False).fill_nan(None)


def numbers_of(table: Table, column: str) -> pl.Series:
    """A column as finite numbers, with blanks as nulls."""
    cells = table.frame[column]
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    numbers = try_numbers(table, cells)
    unreadable = cells.is_not_null() & ~numbers.is_finite().fill_null(False)
    table.refuse(unreadable, cells, f"{{}} in {column!r} is not a finite number. Correct the cell.")
    return numbers
