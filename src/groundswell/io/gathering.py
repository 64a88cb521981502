"""From the paths that the user names to one table of edges or of events."""

from collections.abc import Iterable

from groundswell.data.events import EventLog, links_of
from groundswell.errors import InputError, listing
from groundswell.hints import Column, FilePath
from groundswell.io.edge_lists import as_described, without_counts
from groundswell.io.file import FileOptions
from groundswell.io.formats import NETWORKS, TABLES, format_of, open_file, platform_of, read_table
from groundswell.io.platforms.posts import Platform, events_of
from groundswell.io.streams import paths_in
from groundswell.tables.frames import as_list
from groundswell.tables.roles import edges
from groundswell.tables.saved import as_saved_log, as_saved_network
from groundswell.tables.table import Table, stacked


def table_of_edges(path: FilePath, asked: edges.Asked, options: FileOptions) -> Table:
    columns = [asked.source, asked.target, asked.weight, asked.layer, *as_list(asked.keep)]
    columns += asked.dating.columns
    names_ends = asked.source is not None or asked.target is not None
    with open_file(path, columns, options, asked.shape) as file:
        platform = None if names_ends else platform_of(file)
        if platform is not None:
            events = events_of(platform, [platform.fields(file)])
            return links_of(EventLog.from_frame(events.stating(start=None)))
        kind = format_of(file, NETWORKS)
        has_other_shape = asked.shape not in (None, "edges")
        if not kind.has_columns and (names_ends or type(asked.weight) is int or has_other_shape):
            raise InputError(
                f"{file.name} is {kind.name}, which has no columns. Leave their options out."
            )
        table = kind.read(file)
    if kind not in TABLES:
        return table
    may_have_counts = options.get("header") is None and asked.shape in (None, "edges", "contacts")
    if may_have_counts and not table.has_header:
        table = without_counts(table)
    return as_saved_network(table) or as_described(table, asked.shape)


def table_of_people(path: FilePath, node: Column | None, options: FileOptions) -> Table:
    try:
        return read_table(path, [node], options)
    except InputError as error:
        if not any(f"{option}=" in str(error) for option in FileOptions.__annotations__):
            raise
        raise InputError(
            f"{error} The file in nodes= takes such options in nodes_options={{...}}, and has the "
            "flags --nodes-header, --no-nodes-header and --nodes-sheet to itself."
        ) from None


def table_of_events(
    paths: FilePath | Iterable[FilePath],
    columns: list[object],
    is_plain: bool,
    options: FileOptions,
) -> Table:
    """`is_plain` says that the caller names the columns, even if the files are a platform's."""
    tables = []
    platforms: list[Platform | None] = []
    for path in paths_in(paths):
        with open_file(path, columns, options) as file:
            platform = None if is_plain else platform_of(file)
            platforms.append(platform)
            read = format_of(file, TABLES).read if platform is None else platform.fields
            tables.append(read(file))
    if len(set(platforms)) > 1:
        kinds = {platform.name if platform else "a plain table" for platform in platforms}
        raise InputError(
            f"The files are of different kinds: {listing(sorted(kinds))}. Read them apart."
        )
    if platforms[0] is None:
        return stacked([as_saved_log(table) for table in tables])
    return events_of(platforms[0], tables)
