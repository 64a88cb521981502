"""The cells of a sheet that hold an error, or a number too long to have kept its digits.

The library that reads workbooks gives the first as blanks, and the second as if they were exact.
"""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree

import polars as pl

_CELL = re.compile(
    rb"<(?:\w+:)?c ([^>]*[^/])>(?:<(?:\w+:)?f[^>]*(?:/>|>[^<]*</(?:\w+:)?f>))?<(?:\w+:)?v>"
    rb"(#[^<]*|\d{16,}(?:\.0)?|[\d.]+[eE]\+?(?:1[5-9]|[2-9]\d))<"
)
_MAY_BE_DAMAGED = re.compile(rb"v>(?:#|\d{16}|[\d.]+[eE])")
_SCHEMA = {"column": pl.String, "row": pl.Int64, "text": pl.String}


def column_letters(index: int) -> str:
    """A, B, ... Z, AA and so on, from 0."""
    earlier, last = divmod(index, 26)
    return (column_letters(earlier - 1) if earlier else "") + chr(ord("A") + last)


def damaged_cells(book: bytes, sheet: str) -> pl.DataFrame:
    """The `column`, `row` and `text` of each. Only workbooks made of XML show them."""
    xml = _xml_of(book, sheet)
    cells = []
    for attributes, value in _CELL.findall(xml) if _MAY_BE_DAMAGED.search(xml) else ():
        place = re.search(rb'\br="([A-Z]+)(\d+)"', attributes)
        kind = re.search(rb'\bt="(\w+)"', attributes)
        if place and (kind is None or kind[1] in (b"n", b"e")):
            text = value.decode() if value.startswith(b"#") else f"{float(value):.16e}"
            cells.append((place[1].decode(), int(place[2]), text))
    return pl.DataFrame(cells, _SCHEMA, orient="row")


def _xml_of(book: bytes, sheet: str) -> bytes:
    if not book.startswith(b"PK"):
        return b""
    archive = zipfile.ZipFile(io.BytesIO(book))
    if "xl/workbook.xml" not in archive.namelist():
        return b""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    entry = next(each for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return archive.read(posixpath.join("/xl", target).lstrip("/"))
