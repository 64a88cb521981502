"""GraphML. It is read here, because NetworkX refuses mixed graphs and skips most nested ones."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from groundswell.errors import InputError
from groundswell.io.file import File, Format
from groundswell.io.graph_files import Attributes, Edge, Graph, table_of
from groundswell.io.parsers import parsing, xml_of
from groundswell.io.saved_graphs import READERS, as_saved
from groundswell.tables.graphml import DIRECTION_ATTRIBUTE, IDS_ATTRIBUTE
from groundswell.tables.table import Table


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
            ids_type = own.get(IDS_ATTRIBUTE)
            return as_saved(file, graph, ids_type, _types(keys, "node"), _types(keys, "edge"))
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
        if key.kind not in READERS:
            attributes[key.name] = text
        elif text.strip():
            attributes[key.name] = READERS[key.kind](text)
    return attributes


def _types(keys: dict[str, _Key], owner: str) -> dict[str, str]:
    return {key.name: key.kind for key in keys.values() if key.owner == owner}


FORMAT = Format("GraphML", _recognises, _read, ("encoding",), has_columns=False)
