"""Writing GraphML, with every column as an attribute of its own type."""

import polars as pl

from groundswell.hints import FilePath
from groundswell.tables import marks
from groundswell.tables.writing import replacing
from groundswell.tables.xml_text import attribute, declared, escaped, joined, write_lines

# GraphML says whether edges have arrows, but not what they mean; this graph attribute does.
DIRECTION_ATTRIBUTE = "groundswell_direction"
IDS_ATTRIBUTE = "groundswell_ids"  # their type, since all ids are text in GraphML
_TOP = """<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="direction" for="graph" attr.name="{direction_attribute}" attr.type="string"/>
<key id="ids" for="graph" attr.name="{ids_attribute}" attr.type="string"/>
{keys}<graph edgedefault="{arrows}">
<data key="direction">{direction}</data>
<data key="ids">{ids}</data>
"""


def save_graphml(path: FilePath, edges: pl.DataFrame, nodes: pl.DataFrame, directed: bool) -> None:
    top = _TOP.format(
        direction_attribute=DIRECTION_ATTRIBUTE,
        ids_attribute=IDS_ATTRIBUTE,
        keys=_keys("node", nodes[:, 1:]) + _keys("edge", edges[:, 2:]),
        arrows="directed" if directed else "undirected",
        direction="influences" if directed else "undirected",
        ids=marks.type_name(nodes.to_series()),
    )
    elements = [_elements("node", nodes, ["id"]), _elements("edge", edges, ["source", "target"])]
    with replacing(path) as draft, draft.open("wb") as stream:
        stream.write(top.encode())
        for lines in elements:
            write_lines(stream, lines)
        stream.write(b"</graph>\n</graphml>\n")


def _keys(owner: str, attributes: pl.DataFrame) -> str:
    return "".join(
        f'<key id="{owner}{number}" for="{owner}" attr.name="{title}" attr.type="{kind}"/>\n'
        for number, (title, kind) in enumerate(map(declared, attributes))
    )


def _elements(tag: str, frame: pl.DataFrame, own: list[str]) -> pl.Series:
    """A line for each row. The first columns are the element's `own` attributes."""
    columns = frame.get_columns()
    ids = [attribute(name, ids) for name, ids in zip(own, columns, strict=False)]
    data = [
        f'<data key="{tag}{number}">' + escaped(values) + "</data>"
        for number, values in enumerate(columns[len(own) :])
    ]
    return joined([f"<{tag}", *ids, ">", *data, f"</{tag}>"], frame.height)
