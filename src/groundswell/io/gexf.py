"""GEXF, the format of Gephi, in any of its versions."""

import re
from xml.etree.ElementTree import Element

from groundswell.io.file import File, Format
from groundswell.io.gexf_saved import is_saved, read_saved
from groundswell.io.graph_files import (
    Attributes,
    Edge,
    Graph,
    refuse_dates,
    table_of,
    with_default_weights,
)
from groundswell.io.parsers import parsing, xml_of
from groundswell.tables.table import Table

_NUMBERS = {"integer": int, "long": int, "short": int, "float": float, "double": float}
_OF_TIME = {"start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals"}


def _recognises(file: File) -> bool:
    return bool(re.match(r"(?s)\s*(<.*?)?<(\w+:)?gexf\b", file.opening))


def _read(file: File) -> Table:
    with parsing(file, "GEXF"):
        root = xml_of(file)
        if is_saved(root):
            return read_saved(file, root)
        (graph,) = root.findall("graph")
        parts = (part for edge in graph.iter("edge") for part in edge.iter())
        if any(_OF_TIME & part.attrib.keys() for part in parts):
            refuse_dates(file.name, file.shape)
        of_nodes = _declared(graph, "node")
        of_edges = _declared(graph, "edge")
        nodes = {node.attrib["id"]: _attributes(node, of_nodes) for node in graph.iter("node")}
        default = graph.get("defaultedgetype", "undirected")
        edges = [
            Edge(
                edge.attrib["source"],
                edge.attrib["target"],
                edge.get("type", default) == "directed",
                _attributes(edge, of_edges),
            )
            for edge in graph.iter("edge")
        ]
    with_default_weights(edges)
    return table_of(file, Graph(nodes, edges, default == "directed"))


def _declared(graph: Element, owner: str) -> dict[str, Element]:
    attributes = graph.iterfind(f"attributes[@class='{owner}']/attribute")
    return {attribute.attrib["id"]: attribute for attribute in attributes}


def _attributes(element: Element, declared: dict[str, Element]) -> Attributes:
    attributes: Attributes = {
        key: element.get(key) for key in ("label", "kind") if element.get(key)
    }
    if element.get("weight"):
        attributes["weight"] = float(element.attrib["weight"])
    texts = {key: each.findtext("default") for key, each in declared.items()}
    for value in element.iterfind("attvalues/attvalue"):
        texts[value.get("for") or value.attrib["id"]] = value.get("value")
    for key, text in texts.items():
        about = declared.get(key)
        if text and about is not None:
            read = _NUMBERS.get(about.get("type", ""), str)
            name = about.get("title", key)
            attributes["weight" if key == "weight" else name] = read(text)
        elif text and key == "weight":  # Gephi does not declare a weight that changes
            attributes["weight"] = float(text)
    return attributes


FORMAT = Format("GEXF", _recognises, _read, ("encoding",), has_columns=False)
