"""GML."""

import re
from typing import Any

from groundswell.io.file import File, Format
from groundswell.io.graph_files import Edge, Graph, table_of
from groundswell.io.parsers import parsing
from groundswell.tables.table import Table

_BARE_EXPONENT = re.compile(r'("[^"]*")|(?<=\s)([-+]?\d+)(?=[eE][-+]?\d+\b)')


def _recognises(file: File) -> bool:
    return bool(re.match(r"(\s*(#|Creator|Version)[^\n\r]*)*\s*graph\s*\[", file.opening))


def _read(file: File) -> Table:
    import networkx as nx

    # NetworkX refuses repeated edges unless the file says that it has them, and reads 1e-05 as 1.
    text = re.sub(r"graph\s*\[", "graph [ multigraph 1", file.text.decode(), count=1)
    text = _BARE_EXPONENT.sub(lambda found: found[1] or f"{found[2]}.0", text)
    by_id: Any = None  # labels need not be unique
    with parsing(file, "GML"):
        graph = nx.parse_gml(text, label=by_id)
    is_directed = graph.is_directed()
    edges = [
        Edge(source, target, is_directed, values)
        for source, target, values in graph.edges(data=True)
    ]
    return table_of(file, Graph(dict(graph.nodes(data=True)), edges, is_directed))


FORMAT = Format("GML", _recognises, _read, ("encoding",), has_columns=False)
