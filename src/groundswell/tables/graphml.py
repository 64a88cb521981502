"""Writing GraphML, with every column as an attribute of its own type."""

import polars as pl

from groundswell.errors import InputError
from groundswell.hints import FilePath
from groundswell.tables import marks
from groundswell.tables.writing import replacing

# GraphML says whether edges have arrows, but not what they mean; this graph attribute does.
DIRECTION_ATTRIBUTE = "groundswell_direction"
IDS_ATTRIBUTE = "groundswell_ids"  # their type, since all ids are text in GraphML
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_ESCAPES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\t": "&#9;",
    "\n": "&#10;",
    "\r": "&#13;",
}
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
            lines.write_csv(stream, include_header=False, quote_style="never")
        stream.write(b"</graph>\n</graphml>\n")


def _escaped(values: pl.Series) -> pl.Series:
    text = marks.as_text(values)
    if values.dtype.is_float():
        return text.str.replace("inf", "Infinity")  # its types are Java's
    if text.str.contains(_NOT_IN_XML).any():
        raise InputError("GraphML cannot hold text with control characters. Write Parquet or CSV.")
    return text.str.replace_many(_ESCAPES)


def _keys(owner: str, attributes: pl.DataFrame) -> str:
    lines = []
    for number, values in enumerate(attributes):
        kind = marks.type_name(values)
        name = values.name
        if marks.is_lost(values, ".graphml", holds_ids=False):
            name = f"{name}:{kind}"
            kind = "string"
        (title,) = _escaped(pl.Series([name]))
        lines.append(
            f'<key id="{owner}{number}" for="{owner}" attr.name="{title}" attr.type="{kind}"/>\n'
        )
    return "".join(lines)


def _elements(tag: str, frame: pl.DataFrame, own: list[str]) -> pl.DataFrame:
    """A line for each row. The first columns are the element's `own` attributes."""
    columns = frame.get_columns()
    ids = [f' {name}="' + _escaped(ids) + '"' for name, ids in zip(own, columns, strict=False)]
    data = [
        f'<data key="{tag}{number}">' + _escaped(values) + "</data>"
        for number, values in enumerate(columns[len(own) :])
    ]
    parts = [pl.lit(f"<{tag}"), *ids, pl.lit(">"), *data, pl.lit(f"</{tag}>")]
    return pl.select(pl.concat_str(parts, ignore_nulls=True)).head(frame.height)
