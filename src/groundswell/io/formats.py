"""Every format that can be read. The first that recognises a file reads it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from groundswell.errors import InputError
from groundswell.hints import FilePath
from groundswell.io import (
    adjacency_lists,
    delimited,
    gdf,
    gexf,
    gml,
    graphml,
    json_tables,
    marked_text,
    matrix_market,
    networkx_lists,
    node_link,
    pajek,
    parquet,
    rumour_trees,
    workbooks,
)
from groundswell.io.file import File, FileOptions, Format
from groundswell.io.json_text import is_json
from groundswell.io.platforms import (
    bluesky_feeds,
    jetstream,
    mastodon,
    reddit,
    telegram,
    twarc_csv,
    twitter_v1,
    twitter_v2,
)
from groundswell.io.platforms.posts import Platform
from groundswell.io.streams import name_of, opened
from groundswell.io.unread import refuse_unread
from groundswell.tables.table import Shape, Table

PLATFORMS = (
    jetstream.PLATFORM,
    bluesky_feeds.PLATFORM,
    mastodon.PLATFORM,
    twitter_v1.PLATFORM,
    twitter_v2.PLATFORM,
    twarc_csv.PLATFORM,
    telegram.PLATFORM,
    reddit.PLATFORM,
)
_TYPED = (parquet.FORMAT, workbooks.FORMAT, marked_text.FORMAT)
TABLES = (*_TYPED, rumour_trees.EVENTS, json_tables.FORMAT, delimited.FORMAT)
NETWORKS = (
    *_TYPED,
    graphml.FORMAT,
    gexf.FORMAT,
    gml.FORMAT,
    gdf.FORMAT,
    pajek.FORMAT,
    matrix_market.FORMAT,
    networkx_lists.FORMAT,
    node_link.FORMAT,
    rumour_trees.EDGES,
    json_tables.FORMAT,
    adjacency_lists.FORMAT,
    delimited.FORMAT,
)


@contextmanager
def open_file(
    path: FilePath, asked: Iterable[object], options: FileOptions, shape: Shape | None = None
) -> Iterator[File]:
    """`asked` holds what the caller gave for columns: names, positions or nothing."""
    names = [column for column in asked if isinstance(column, str) and not column.isdecimal()]
    with opened(path) as stream:
        file = File(name_of(path), stream, options, tuple(names), shape)
        if not file.head or (file.head.isspace() and file.data.isspace()):
            raise InputError(f"{file.name} is empty. Check that the export or download finished.")
        refuse_unread(file)
        yield file


def format_of(file: File, formats: Iterable[Format]) -> Format:
    found = next(candidate for candidate in formats if candidate.recognises(file))
    _check_options(file, found.name, found.options)
    return found


def platform_of(file: File) -> Platform | None:
    found = next((platform for platform in PLATFORMS if platform.recognises(file)), None)
    if found is not None:
        _check_options(file, f"an export of {found.name}", ("encoding",) if is_json(file) else ())
    return found


def _check_options(file: File, kind: str, applying: tuple[str, ...]) -> None:
    """Refuse those that mean nothing for this kind of file."""
    for option, value in file.options.items():
        if option not in FileOptions.__annotations__:
            raise InputError(f"There is no option called {option!r}.")
        if value is not None and option not in applying:
            raise InputError(
                f"{option}= does not apply to {file.name}, which is {kind}. Leave it out."
            )


def read_table(path: FilePath, asked: Iterable[object], options: FileOptions) -> Table:
    with open_file(path, asked, options) as file:
        return format_of(file, TABLES).read(file)
