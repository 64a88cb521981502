"""Reading the GEXF files that Groundswell wrote, with their ids and types as they were."""

from xml.etree.ElementTree import Element

from groundswell.io.file import File
from groundswell.io.graph_files import Attributes, Edge, Graph
from groundswell.io.saved_graphs import READERS, as_saved
from groundswell.tables.gexf import CREATOR, IDS_KEYWORD, SPELL
from groundswell.tables.table import Table

# By GEXF's format of times: the mark on a column's title, and the type of its cells
_TIMES = {"integer": ("", "long"), "double": ("", "double"), "dateTime": (":datetime", "string")}


def is_saved(root: Element) -> bool:
    return root.findtext("meta/creator") == CREATOR


def read_saved(file: File, root: Element) -> Table:
    (graph,) = root.findall("graph")
    is_directed = graph.get("defaultedgetype") == "directed"
    of_nodes = _declared(graph, "node")
    of_edges = _declared(graph, "edge")
    nodes = {node.attrib["id"]: _values(node, of_nodes) for node in graph.iter("node")}
    mark, time_type = _TIMES[graph.get("timeformat", "double")]
    edges = []
    for edge in graph.iter("edge"):
        values = _values(edge, of_edges)
        if "weight" in edge.attrib:
            values["weight"] = float(edge.attrib["weight"])
        ends = (edge.attrib["source"], edge.attrib["target"])
        for spell in edge.findall("spells/spell") or [edge]:
            edges.append(Edge(*ends, is_directed, values | _spell(spell, mark, time_type)))
    edge_types = dict(of_edges.values())
    if any("weight" in edge.attributes for edge in edges):
        edge_types = {"weight": "double"} | edge_types
    if graph.get("mode") == "dynamic":
        edge_types |= {column + mark: time_type for column in SPELL}
    ids_type = root.findtext("meta/keywords", "").removeprefix(IDS_KEYWORD)
    node_types = dict(of_nodes.values())
    return as_saved(file, Graph(nodes, edges, is_directed), ids_type, node_types, edge_types)


def _declared(graph: Element, owner: str) -> dict[str, tuple[str, str]]:
    """The title and the type of each attribute."""
    attributes = graph.iterfind(f"attributes[@class='{owner}']/attribute")
    return {each.attrib["id"]: (each.attrib["title"], each.attrib["type"]) for each in attributes}


def _values(element: Element, declared: dict[str, tuple[str, str]]) -> Attributes:
    values = {}
    for value in element.iter("attvalue"):
        title, kind = declared[value.attrib["for"]]
        values[title] = READERS.get(kind, str)(value.attrib["value"])
    return values


def _spell(spell: Element, mark: str, kind: str) -> Attributes:
    read = READERS.get(kind, str)
    given = {column: spell.get(word) for column, word in SPELL.items()}
    return {column + mark: read(text) for column, text in given.items() if text}
