"""NetworkX's own edge list, whose lines end in a dictionary."""

import re
from dataclasses import replace

import polars as pl

from groundswell.io.file import File, Format
from groundswell.tables.table import Table

_FIRST_EDGE = re.compile(r"(#[^\n]*\n|\s)*\S+ \S+ \{(?:'[^\n]*)?\}[ \r]*(?:\n|\Z)")


def _read(file: File) -> Table:
    lines = pl.read_lines(file.text, name="text")["text"].str.strip_chars()
    table = Table(lines.to_frame(), file.name, is_text=True, place=lambda row: f"line {row + 1}")
    is_comment = lines.str.starts_with("#") & ~lines.str.contains(r"^#\S+ \S+ \{.*\}$")
    table = table.where((lines != "") & ~is_comment)
    lines = table.frame["text"]
    ends = lines.str.extract_groups(r"^(?<source>\S+) (?<target>\S+) \{.*\}$").struct.unnest()
    table.refuse(ends["source"].is_null(), lines, "{} is not two ids and a dictionary.")
    attributes = [_attribute(lines, key) for key in dict.fromkeys(["weight", "layer", *file.asked])]
    return replace(table, frame=ends.hstack([values for values in attributes if values.count()]))


def _attribute(lines: pl.Series, key: str) -> pl.Series:
    values = lines.str.extract(rf"'{re.escape(key)}': (?:np\.\w+\()?('[^']*'|[^,}})]+)")
    return values.str.strip_chars("'").alias(key)


FORMAT = Format(
    "a NetworkX edge list", lambda file: bool(_FIRST_EDGE.match(file.opening)), _read, ("encoding",)
)
