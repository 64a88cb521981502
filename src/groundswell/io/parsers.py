"""Other libraries' parsers, with their failures as messages for the user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from xml.etree import ElementTree

import polars as pl

from groundswell.errors import InputError
from groundswell.io.file import File
from groundswell.tables.layouts import recognised
from groundswell.tables.table import Table
from groundswell.tables.text.extras import require_rows, without_blank_rows


@contextmanager
def parsing(file: File, kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (Exception, pl.exceptions.PanicException) as error:  # parsers raise all kinds
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"{file.name} is not a sound {kind} file ({reason}). Export it again."
        ) from None


def typed_table(
    file: File,
    kind: str,
    parse: Callable[[], pl.DataFrame],
    place: Callable[[int], str] | None = None,
) -> Table:
    """From a format whose cells have types of their own."""
    with parsing(file, kind):
        table = Table(parse(), file.name)
    table = without_blank_rows(table if place is None else replace(table, place=place))
    require_rows(table)
    return recognised(table)


def xml_of(file: File) -> ElementTree.Element:
    """The root, with no namespace on any tag: each version of a format has another."""
    parser = ElementTree.XMLParser(encoding=file.options.get("encoding"))
    root = ElementTree.fromstring(file.data.lstrip(b" \t\r\n"), parser)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
