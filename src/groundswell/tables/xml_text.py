"""Whole columns as pieces of XML, in which any text stays text."""

from collections.abc import Iterable
from typing import BinaryIO

import polars as pl

from groundswell.errors import InputError
from groundswell.tables import marks

_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_ESCAPES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\t": "&#9;",
    "\n": "&#10;",
    "\r": "&#13;",
}


def escaped(values: pl.Series) -> pl.Series:
    text = marks.as_text(values)
    if values.dtype.is_float():
        return text.str.replace("inf", "Infinity")  # the types of GraphML and GEXF are Java's
    if text.str.contains(_NOT_IN_XML).any():
        raise InputError(
            "GraphML and GEXF cannot hold text with control characters. Write Parquet or CSV."
        )
    return text.str.replace_many(_ESCAPES)


def attribute(name: str, values: pl.Series) -> pl.Series:
    """Null where the value is, so that it is left out."""
    return f' {name}="' + escaped(values) + '"'


def declared(values: pl.Series) -> tuple[str, str]:
    """A column's title and type. One that the formats lack is text, with its type in the title."""
    kind = marks.type_name(values)
    name = values.name
    if marks.is_lost(values, ".graphml", holds_ids=False):
        name = f"{name}:{kind}"
        kind = "string"
    return escaped(pl.Series([name]))[0], kind


def joined(parts: Iterable[str | pl.Series], height: int) -> pl.Series:
    """A line for each row."""
    line = pl.concat_str([pl.lit(part) for part in parts], ignore_nulls=True)
    return pl.select(line).to_series().head(height)


def write_lines(stream: BinaryIO, lines: pl.Series) -> None:
    lines.to_frame().write_csv(stream, include_header=False, quote_style="never")
