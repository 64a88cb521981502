"""JSON with one flat object a row: as JSON Lines, or as an array."""

import io
import json
import re
from dataclasses import replace
from itertools import islice
from typing import Any

import polars as pl

from groundswell.errors import InputError
from groundswell.io.file import File, Format
from groundswell.io.json_text import is_json, values_in
from groundswell.io.parsers import typed_table
from groundswell.tables.table import Table
from groundswell.tables.text.decoding import MAX_LINE

_KNOWN = (
    "Groundswell reads JSON with one flat object a row, node-link JSON, and the exports of "
    "Twitter/X, Bluesky, Mastodon, Reddit and Telegram."
)


def _read(file: File) -> Table:
    text = file.text
    is_array = text.lstrip().startswith(b"[")

    def parse() -> pl.DataFrame:
        try:
            read = pl.read_json if is_array else pl.read_ndjson
            return _in_written_order(read(text, infer_schema_length=None), text)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, TypeError, ValueError):
            values_in(file, dict[str, Any])  # which says where the damage is, if there is any
            raise _unknown(file) from None

    def line_of(row: int) -> str:
        filled = (number for number, line in enumerate(io.BytesIO(text), 1) if line.strip())
        return f"line {next(islice(filled, row, None), 1)}"

    if not re.match(rb'\s*(\[\s*)?\{\s*"', text):
        values_in(file)
        raise _unknown(file)
    table = typed_table(file, "JSON", parse, None if is_array else line_of)
    remark = f" From line {_first_line(file)} on, it is JSON of no known platform. {_KNOWN}"
    return file.with_encoding_noted(replace(table, remark=remark))


def _in_written_order(frame: pl.DataFrame, text: bytes) -> pl.DataFrame:
    """Polars shuffles the keys of an object that has many. The first row has them in order."""
    opening = text[text.index(b"{") : MAX_LINE].decode(errors="ignore")
    first, _ = json.JSONDecoder().raw_decode(opening)
    return frame[list(dict.fromkeys([*first, *frame.columns]))]


def _first_line(file: File) -> int:
    return file.opening[: -len(file.opening.lstrip())].count("\n") + 1


def _unknown(file: File) -> InputError:
    return InputError(
        f"{file.name}, line {_first_line(file)}: this JSON is of no kind that is known. {_KNOWN}"
    )


FORMAT = Format("JSON", is_json, _read, ("encoding",))
