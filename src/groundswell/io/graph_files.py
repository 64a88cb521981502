"""The nodes and edges that a graph file lists, as a table of edges."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import polars as pl

from groundswell.errors import InputError
from groundswell.io.file import File
from groundswell.tables import names
from groundswell.tables.graphs import graph_table, ids_from_text, unique_or, wanted_attributes
from groundswell.tables.table import Shape, Table

Attributes = dict[str, Any]

_MOST_UNLISTED = 10**7  # nodes that a file may declare without a word about them


class Edge(NamedTuple):
    source: Any
    target: Any
    is_directed: bool
    attributes: Attributes


class Graph(NamedTuple):
    nodes: dict[Any, Attributes]  # by the file's own id
    edges: list[Edge]
    is_directed: bool  # in case there are no edges
    labels: tuple[str, ...] = ("name", "label")  # attributes that are better ids; the last is best


def table_of(file: File, graph: Graph, ids: pl.Series | None = None) -> Table:
    """An undirected edge among directed ones runs both ways."""
    nodes = dict(graph.nodes)
    edges = graph.edges
    for edge in edges:
        nodes.setdefault(edge.source, {})
        nodes.setdefault(edge.target, {})
    is_directed = any(edge.is_directed for edge in edges) if edges else graph.is_directed
    if is_directed:
        two_way = (edge for edge in edges if not edge.is_directed)
        edges = edges + [edge._replace(source=edge.target, target=edge.source) for edge in two_way]
    people = list(nodes.values())
    of_edges = [edge.attributes for edge in edges]
    weight = _weight_by_another_name(of_edges, file.asked)
    asked = [*file.asked, *filter(None, [weight])]
    for_edges, for_nodes = wanted_attributes(asked, _keys(of_edges), _keys(people), file.name)
    if ids is None or len(ids) < len(nodes):
        ids = _ids(nodes, graph.labels)
    position = {node: index for index, node in enumerate(nodes)}
    ends = [(position[edge.source], position[edge.target]) for edge in edges]
    node_columns = {"node": ids} | _columns(people, for_nodes)
    table = graph_table(node_columns, ends, _columns(of_edges, for_edges), is_directed, file.name)
    if weight is None:
        return table
    return table.with_roles(weight=weight).stating(kept=tuple(set(table.stated.kept) - {weight}))


def _keys(attributes: Iterable[Attributes]) -> list[str]:
    return list(dict.fromkeys(key for values in attributes for key in values))


def _columns(attributes: Sequence[Attributes], keys: Iterable[str]) -> dict[str, list[Any]]:
    return {key: [values.get(key) for values in attributes] for key in keys}


def _ids(nodes: dict[Any, Attributes], labels: Iterable[str]) -> pl.Series:
    ids: Sequence[Any] = list(nodes)
    for attribute in labels:
        ids = unique_or([values.get(attribute) for values in nodes.values()], ids)
    return ids_from_text(ids)


def _weight_by_another_name(edges: list[Attributes], asked: Sequence[str]) -> str | None:
    """Newman's GML files, and D3's and igraph's after them, call the weight `value`."""
    has_weight = any(names.simplified(key) in names.WEIGHT for key in _keys(edges))
    are_numbers = all(type(values.get("value")) in (int, float) for values in edges)
    return "value" if edges and are_numbers and not has_weight and "value" not in asked else None


def with_default_weights(edges: list[Edge], key: str = "weight") -> None:
    """Where some edges have a weight, those without one weigh 1, as the formats say."""
    if any(key in edge.attributes for edge in edges):
        for edge in edges:
            edge.attributes.setdefault(key, 1.0)


def refuse_dates(name: str, shape: Shape | None) -> None:
    """For a file whose edges come and go."""
    if shape != "edges":
        raise InputError(
            f"{name} is a dynamic network: its edges hold only at certain times. To read "
            "every edge as lasting, pass shape='edges' (--shape edges)."
        )


def check_declared(file: File, n_nodes: int) -> None:
    """Refuse a header that promises far more nodes than the file could say anything about."""
    if n_nodes > max(_MOST_UNLISTED, len(file.data)):
        raise InputError(
            f"{file.name} declares {n_nodes:,} nodes in {len(file.data):,} bytes. The limit is "
            f"{_MOST_UNLISTED:,}, or one a byte. Correct the header, or remove it."
        )
