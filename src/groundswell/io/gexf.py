"""GEXF, the format of Gephi, in any of its versions."""

import re
from xml.etree.ElementTree import Element

from groundswell.io.file import File, Format
from groundswell.io.gexf_saved import is_saved, read_saved
from groundswell.io.gexf_times import by_spell, has_dates, refuse_changing_weights
from groundswell.io.graph_files import Attributes, Edge, Graph, table_of, with_default_weights
from groundswell.io.parsers import parsing, xml_of
from groundswell.tables.table import Table

_NUMBERS = {"integer": int, "long": int, "short": int, "float": float, "double": float}


def _recognises(file: File) -> bool:
    return bool(re.match(r"(?s)\s*(<.*?)?<(\w+:)?gexf\b", file.opening))


def _read(file: File) -> Table:
    with parsing(file, "GEXF"):
        root = xml_of(file)
        if is_saved(root):
            return read_saved(file, root)
        (graph,) = root.findall("graph")
        elements = list(graph.iter("edge"))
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
            for edge in elements
        ]
    with_default_weights(edges)
    is_dated = file.shape != "edges" and has_dates(elements)
    if file.shape != "edges":
        refuse_changing_weights(elements, file.name)
    if is_dated:
        edges = by_spell(edges, elements)
    table = table_of(file, Graph(nodes, edges, default == "directed"))
    return table.with_roles(since="since", until="until") if is_dated else table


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
