"""Node-link JSON, as NetworkX and Graphology write it and D3 reads it."""

import re
from typing import Any

from msgspec import Struct

from groundswell.errors import InputError
from groundswell.io.file import File, Format
from groundswell.io.graph_files import Attributes, Edge, Graph, table_of
from groundswell.io.json_text import values_in
from groundswell.io.parsers import parsing
from groundswell.tables.table import Table


class _Options(Struct):
    type: str = "mixed"


class _Document(Struct):
    nodes: list[Attributes]
    links: list[Attributes] | None = None
    edges: list[Attributes] | None = None
    directed: bool = True  # where it does not say, the caller must say what an arrow means
    options: _Options | None = None  # Graphology's


def _recognises(file: File) -> bool:
    lists = r'"(nodes|links|edges)": ?\[\s*(\{|\])'
    is_one_object = file.opening.lstrip().startswith("{") and not re.search(
        r"\}\s*\n\{", file.opening
    )
    return is_one_object and bool(re.search(lists, file.opening))


def _read(file: File) -> Table:
    document, *more = values_in(file, _Document)
    links = document.edges if document.links is None else document.links
    if more or links is None:
        raise InputError(f"{file.name}, line 1: node-link JSON is one object with nodes and links.")
    with parsing(file, "node-link JSON"):
        key = _id_key(document.nodes, links)
        ids = [_as_id(node[key]) if key else index for index, node in enumerate(document.nodes)]
        is_directed = document.directed and (document.options or _Options()).type != "undirected"
        edges = [_edge(link, is_directed) for link in links]
        nodes = dict(zip(ids, map(_flattened, document.nodes), strict=True))
    labels = () if key else ("label", "name", "id")
    return table_of(file, Graph(nodes, edges, is_directed, labels))


def _edge(link: Attributes, is_directed: bool) -> Edge:
    source = _as_id(link.pop("source"))
    target = _as_id(link.pop("target"))
    has_arrow = is_directed and link.get("undirected") is not True
    return Edge(source, target, has_arrow, _flattened(link))


def _flattened(values: Attributes) -> Attributes:
    """Graphology keeps all but the ids under `attributes`."""
    if not isinstance(values.get("attributes"), dict):
        return values
    inner: Attributes = values.pop("attributes")
    return inner | values


def _id_key(nodes: list[Attributes], links: list[Attributes]) -> str | None:
    """The attribute by which links name nodes, or None if they give places in the list."""
    ends = {_as_id(link[end]) for link in links for end in ("source", "target")}
    keys = [key for key in ("id", "key", "name") if all(key in node for node in nodes)]
    for key in keys:
        if ends <= {_as_id(node[key]) for node in nodes}:
            return key
    are_places = ends <= set(range(len(nodes)))
    return None if are_places or not keys else keys[0]


def _as_id(value: Any) -> Any:
    """D3 puts the node itself in place of its id, and NetworkX writes a tuple as a list."""
    if isinstance(value, dict):
        return value["id"]
    return tuple(value) if isinstance(value, list) else value


FORMAT = Format("node-link JSON", _recognises, _read, ("encoding",), has_columns=False)
