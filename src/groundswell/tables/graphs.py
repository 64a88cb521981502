"""Other libraries' graphs and matrices as tables of edges, and back."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np
import polars as pl

from groundswell.errors import InputError, listing
from groundswell.hints import Column
from groundswell.tables import names
from groundswell.tables.cells import integers_if_all
from groundswell.tables.frames import as_list, as_series, as_table
from groundswell.tables.roles.kept import values_of
from groundswell.tables.roles.nodes import as_ids
from groundswell.tables.table import Stated, Table, always

if TYPE_CHECKING:
    import networkx as nx

_ENDS = ("source", "target")
_WITH_ROLES = names.WEIGHT | names.LAYER | {"since", "until"}  # used without being asked for


@runtime_checkable
class IGraph(Protocol):
    """An `igraph.Graph`. Groundswell accepts one without depending on igraph."""

    def get_edgelist(self) -> list[tuple[int, int]]: ...

    def is_directed(self) -> bool: ...

    @property
    def vs(self) -> Any: ...

    @property
    def es(self) -> Any: ...


def attributes_asked(
    weight: Column | bool | None, layer: Column | bool | None, keep: Column | Iterable[Column]
) -> list[str]:
    """The names of the attributes that these options need."""
    asked = ["weight" if weight is True else weight, layer, *as_list(keep)]
    return [name for name in asked if isinstance(name, str)]


def wanted_attributes(
    asked: Collection[str], of_edges: Collection[Any], of_nodes: Collection[Any], name: str
) -> tuple[list[str], list[str]]:
    """The attributes of the edges and of the nodes that go into the table."""
    edge_names = sorted(key for key in of_edges if isinstance(key, str) and key not in _ENDS)
    known = {names.simplified(key) for key in edge_names}
    for key in asked:
        if names.simplified(key) not in known and key not in of_nodes:
            raise InputError(f"The edges of {name} have no {key!r}, only: {listing(edge_names)}.")
    needed = _WITH_ROLES | {names.simplified(key) for key in asked}
    for_edges = [key for key in edge_names if names.simplified(key) in needed]
    return for_edges, [key for key in asked if key in of_nodes]


def graph_table(
    nodes: dict[str, Any], ends: Any, columns: dict[str, Any], directed: bool, name: str
) -> Table:
    """`nodes` holds ids under "node", and attributes. `ends` are pairs of positions in those."""
    ids = as_ids(nodes["node"], "nodes")
    if ids.is_duplicated().any():
        twice = listing(ids.filter(ids.is_duplicated()).unique(maintain_order=True))
        raise InputError(
            f"Different nodes of {name} have the same id as text: {twice}. Rename them."
        )
    pairs = np.asarray(ends, np.int64).reshape(-1, 2)
    edges = {"source": ids.gather(pairs[:, 0]), "target": ids.gather(pairs[:, 1])}
    people = as_table(nodes | {"node": ids}, name)
    stated = Stated(
        roles={"source": "source", "target": "target"},
        direction=None if directed else "undirected",
        nodes=pl.DataFrame([values_of(people, column) for column in nodes]),
        kept=tuple(key for key in columns if names.simplified(key) not in _WITH_ROLES),
        is_literal=always,
    )
    return replace(as_table(edges | columns, name), stated=stated)


def unique_or(labels: Sequence[Any], fallback: Sequence[Any]) -> Sequence[Any]:
    """`labels`, if every node has one of its own."""
    texts = {str(label) for label in labels if label not in (None, "")}
    return labels if len(texts) == len(fallback) else fallback


def ids_from_text(ids: Iterable[object]) -> pl.Series:
    """The ids of a graph file, which are integers if they all look so."""
    return integers_if_all(pl.Series([str(node) for node in ids], dtype=pl.String))


def networkx_table(graph: "nx.Graph[Any]", asked: Collection[str]) -> Table:
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise InputError(f"Expected a NetworkX graph, not a {type(graph).__name__}.")
    position = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    people = [values for _, values in graph.nodes(data=True)]
    of_edges = {key for *_, values in edges for key in values}
    of_nodes = {key for values in people for key in values}
    for_edges, for_nodes = wanted_attributes(asked, of_edges, of_nodes, "the graph")
    nodes: dict[str, Any] = {"node": list(graph)}
    nodes |= {key: [values.get(key) for values in people] for key in for_nodes}
    ends = [(position[first], position[second]) for first, second, _ in edges]
    columns = {key: [values.get(key) for *_, values in edges] for key in for_edges}
    return graph_table(nodes, ends, columns, graph.is_directed(), "the graph")


def igraph_table(graph: IGraph, asked: Collection[str]) -> Table:
    if not isinstance(graph, IGraph):
        raise InputError(f"Expected an igraph graph, not a {type(graph).__name__}.")
    ids: Sequence[Any] = range(len(graph.vs))
    for attribute in ("label", "name"):
        if attribute in graph.vs.attributes():
            ids = unique_or(graph.vs[attribute], ids)
    for_edges, for_nodes = wanted_attributes(
        asked, graph.es.attributes(), graph.vs.attributes(), "the graph"
    )
    nodes = {"node": ids} | {key: graph.vs[key] for key in for_nodes}
    columns = {key: graph.es[key] for key in for_edges}
    return graph_table(nodes, graph.get_edgelist(), columns, graph.is_directed(), "the graph")


def square_size(matrix: Any) -> int:
    shape = np.shape(matrix)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"An adjacency matrix must be square, but its shape is {shape}.")
    return int(shape[0])


def matrix_table(matrix: Any, nodes: Any) -> Table:
    from scipy.sparse import coo_array

    size = square_size(matrix)
    ids = as_series(range(size) if nodes is None else nodes, "nodes")
    if len(ids) != size:
        raise InputError(f"nodes holds {len(ids):,} ids for a matrix of {size:,} rows.")
    entries: Any = coo_array(matrix, dtype=float, copy=True)
    entries.sum_duplicates()
    columns = {} if (entries.data == 1).all() else {"weight": entries.data}
    return graph_table({"node": ids}, np.column_stack(entries.coords), columns, True, "the matrix")


def to_networkx(nodes: pl.DataFrame, edges: pl.DataFrame, directed: bool) -> "nx.Graph[Any]":
    """A graph with the further columns of both frames as attributes."""
    import networkx as nx

    graph: Any = nx.DiGraph() if directed else nx.Graph()
    if edges.width > 2 and edges.n_unique(["source", "target"]) < edges.height:
        graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    graph.add_nodes_from(_with_attributes(nodes, 1) if nodes.width > 1 else nodes["node"].to_list())
    graph.add_edges_from(_with_attributes(edges, 2) if edges.width > 2 else edges.iter_rows())
    return graph  # type: ignore[no-any-return]


def _with_attributes(frame: pl.DataFrame, n_ids: int) -> Iterable[tuple[Any, ...]]:
    keys = frame.columns[n_ids:]
    for row in frame.iter_rows():
        values = zip(keys, row[n_ids:], strict=True)
        yield *row[:n_ids], {key: value for key, value in values if value is not None}
