"""GraphML. It is read here, because NetworkX refuses mixed graphs and skips most nested ones."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import polars as pl

from groundswell.errors import InputError
from groundswell.io.file import File, Format
from groundswell.io.graph_files import Attributes, Edge, Graph, table_of
from groundswell.io.parsers import parsing, xml_of
from groundswell.tables import marks
from groundswell.tables.graphml import DIRECTION_ATTRIBUTE, IDS_ATTRIBUTE
from groundswell.tables.table import Table

_READERS: dict[str, Callable[[str], Any]] = {
    "int": int,
    "long": int,
    "float": float,
    "double": float,
    "boolean": lambda text: text.strip().lower() in ("true", "1"),
}


class _Key(NamedTuple):
    name: str
    owner: str
    kind: str
    default: str | None


def _recognises(file: File) -> bool:
    return bool(re.match(r"(?s)\s*(<.*?)?<(\w+:)?graphml\b", file.opening))


def _read(file: File) -> Table:
    with parsing(file, "GraphML"):
        root = xml_of(file)
        tops = root.findall("graph")
        if len(tops) != 1 or root.find(".//hyperedge") is not None:
            raise InputError(f"{file.name} must hold one graph, without hyperedges. Export it so.")
        keys = {key.attrib["id"]: _key(key) for key in root.iter("key")}
        nodes = {node.attrib["id"]: _attributes(node, keys) for node in root.iter("node")}
        edges = [edge for graph in root.iter("graph") for edge in _edges(graph, keys)]
        graph = Graph(nodes, edges, tops[0].get("edgedefault") == "directed")
        own = _attributes(tops[0], keys)
        if DIRECTION_ATTRIBUTE in own:
            return _as_saved(file, graph, own, list(keys.values()))
    return table_of(file, graph)


def _key(key: Element) -> _Key:
    name = key.get("attr.name", key.attrib["id"])
    return _Key(
        name, key.get("for", "all"), key.get("attr.type", "string"), key.findtext("default")
    )


def _edges(graph: Element, keys: dict[str, _Key]) -> Iterator[Edge]:
    default = "true" if graph.get("edgedefault") == "directed" else "false"
    for edge in graph.findall("edge"):
        is_directed = edge.get("directed", default) in ("true", "1")
        yield Edge(
            edge.attrib["source"], edge.attrib["target"], is_directed, _attributes(edge, keys)
        )


def _attributes(element: Element, keys: dict[str, _Key]) -> Attributes:
    texts = {
        key: key.default
        for key in keys.values()
        if key.default and key.owner in (element.tag, "all")
    }
    attributes = {}
    for data in element.findall("data"):
        if not len(data):
            texts[keys[data.attrib["key"]]] = data.text or ""
        elif label := data.findtext(".//NodeLabel"):  # as yEd writes it
            attributes["label"] = label
    for key, text in texts.items():
        if key.kind not in _READERS:
            attributes[key.name] = text
        elif text.strip():
            attributes[key.name] = _READERS[key.kind](text)
    return attributes


def _as_saved(file: File, graph: Graph, own: Attributes, keys: list[_Key]) -> Table:
    """In a file that Groundswell wrote, the ids are the nodes' own and every attribute is kept."""
    bare = Graph(
        {node: {} for node in graph.nodes},
        [edge._replace(attributes={}) for edge in graph.edges],
        graph.is_directed,
    )
    ids = pl.Series(list(graph.nodes)) if own.get(IDS_ATTRIBUTE) == "string" else None
    table = table_of(replace(file, asked=()), bare, ids)
    assert table.stated.nodes is not None
    of_nodes = _typed(
        file, list(graph.nodes.values()), [key for key in keys if key.owner == "node"]
    )
    of_edges = _typed(
        file,
        [edge.attributes for edge in graph.edges],
        [key for key in keys if key.owner == "edge"],
    )
    columns = [column.name for column in of_edges]
    roles = {role: role if role in columns else None for role in ("weight", "layer")}
    return (
        table.with_columns(*of_edges)
        .with_roles(**roles)
        .stating(
            direction=own[DIRECTION_ATTRIBUTE],
            nodes=table.stated.nodes.with_columns(of_nodes),
            kept=tuple(name for name in columns if name not in roles),
            typed=frozenset(["source", "target", *columns]),
        )
    )


def _typed(file: File, rows: list[Attributes], keys: list[_Key]) -> list[pl.Series]:
    columns = [
        pl.Series(key.name, [row.get(key.name) for row in rows], marks.TYPES[key.kind])
        for key in keys
    ]
    return marks.unmarked(Table(pl.DataFrame(columns), file.name)).frame.get_columns()


FORMAT = Format("GraphML", _recognises, _read, ("encoding",), has_columns=False)
