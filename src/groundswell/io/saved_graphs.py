"""A graph file that Groundswell wrote: its ids are the nodes' own, and every attribute is kept."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from groundswell.io.file import File
from groundswell.io.graph_files import Attributes, Graph, table_of
from groundswell.tables import marks
from groundswell.tables.table import Table

# By the name of a type. Any other is text.
READERS: dict[str, Callable[[str], Any]] = {
    "int": int,
    "long": int,
    "float": float,
    "double": float,
    "boolean": lambda text: text.strip().lower() in ("true", "1"),
}


def as_saved(
    file: File,
    graph: Graph,
    ids_type: str | None,
    node_types: Mapping[str, str],
    edge_types: Mapping[str, str],
) -> Table:
    """The types go by the titles of the attributes."""
    bare = Graph(
        {node: {} for node in graph.nodes},
        [edge._replace(attributes={}) for edge in graph.edges],
        graph.is_directed,
    )
    ids = pl.Series(list(graph.nodes), dtype=pl.String) if ids_type == "string" else None
    table = table_of(replace(file, asked=()), bare, ids)
    assert table.stated.nodes is not None
    of_nodes = _typed(file, list(graph.nodes.values()), node_types)
    of_edges = _typed(file, [edge.attributes for edge in graph.edges], edge_types)
    columns = [column.name for column in of_edges]
    roles = {role: role if role in columns else None for role in ("weight", "layer")}
    return (
        table.with_columns(*of_edges)
        .with_roles(**roles)
        .stating(
            direction="influences" if graph.is_directed else "undirected",
            nodes=table.stated.nodes.with_columns(of_nodes),
            kept=tuple(name for name in columns if name not in roles),
            typed=frozenset(["source", "target", *columns]),
        )
    )


def _typed(file: File, rows: list[Attributes], types: Mapping[str, str]) -> list[pl.Series]:
    columns = [
        pl.Series(name, [row.get(name) for row in rows], marks.TYPES[kind])
        for name, kind in types.items()
    ]
    return marks.unmarked(Table(pl.DataFrame(columns), file.name)).frame.get_columns()
