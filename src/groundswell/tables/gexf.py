"""Writing GEXF 1.3, the format of Gephi, with every column as an attribute of its own type."""

from typing import NamedTuple

import polars as pl

from groundswell.hints import FilePath
from groundswell.tables import marks
from groundswell.tables.dates import DATES
from groundswell.tables.writing import replacing
from groundswell.tables.xml_text import attribute, declared, escaped, joined, write_lines

CREATOR = "Groundswell"  # in its files, arrows point the way things spread
IDS_KEYWORD = "ids:"  # and then their type. Gephi's own whole-number ids are too short.
SPELL = {"since": "start", "until": "end"}  # our columns, and GEXF's words for them
TIME_FORMATS: dict[str, pl.DataType] = {
    "integer": pl.Int64(),
    "double": pl.Float64(),
    "dateTime": DATES,
}
_TOP = """<?xml version="1.0" encoding="utf-8"?>
<gexf xmlns="http://gexf.net/1.3" version="1.3">
<meta>
<creator>{creator}</creator>
<keywords>{keywords}</keywords>
<description>Things spread from source to target.</description>
</meta>
<graph defaultedgetype="{arrows}" idtype="string" {mode}>
{attributes}<nodes>
"""


class Growth(NamedTuple):
    """When each node and each edge appears, to stay. Null is from the beginning."""

    nodes: pl.Series
    edges: pl.Series


def save_gexf(
    path: FilePath,
    edges: pl.DataFrame,
    nodes: pl.DataFrame,
    directed: bool,
    dated: bool = False,
    growth: Growth | None = None,
    labels: pl.Series | None = None,
) -> None:
    """If `dated`, each row of `edges` is a spell from `since` to `until`.

    Gephi shows a node by its label, which is its `name` or its id unless `labels` are given.
    """
    mode = 'mode="static"'
    spells = None
    if dated:
        mode = _dynamic(edges["since"].dtype)
        edges, spells = _with_spells_gathered(edges)
    node_tag = _of_node(nodes, labels)
    edge_tag = _of_edge(edges)
    if growth is not None:
        mode = _dynamic(growth.nodes.dtype)
        node_tag.append(attribute("start", growth.nodes))
        edge_tag.append(attribute("start", growth.edges))
    of_nodes = nodes.get_columns()[1:]
    of_edges = [column for column in edges.get_columns()[2:] if column.name != "weight"]
    top = _TOP.format(
        creator=CREATOR,
        keywords=IDS_KEYWORD + marks.type_name(nodes.to_series()),
        arrows="directed" if directed else "undirected",
        mode=mode,
        attributes=_declarations("node", of_nodes) + _declarations("edge", of_edges),
    )
    node_parts = ["<node", *node_tag, ">", *_values(of_nodes), "</node>"]
    edge_parts = ["<edge", *edge_tag, ">", *_values(of_edges)]
    edge_parts += ["</edge>"] if spells is None else ["<spells>", spells, "</spells></edge>"]
    with replacing(path) as draft, draft.open("wb") as stream:
        stream.write(top.encode())
        write_lines(stream, joined(node_parts, nodes.height))
        stream.write(b"</nodes>\n<edges>\n")
        write_lines(stream, joined(edge_parts, edges.height))
        stream.write(b"</edges>\n</graph>\n</gexf>\n")


def _dynamic(times: pl.DataType) -> str:
    name = next(name for name, kind in TIME_FORMATS.items() if kind == times)
    return f'mode="dynamic" timerepresentation="interval" timeformat="{name}"'


def _with_spells_gathered(edges: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """One row for those that differ only in their spell, and all the spells of each."""
    ends = [attribute(word, edges[column]) for column, word in SPELL.items()]
    spells = joined(["<spell", *ends, "/>"], edges.height)
    rows = pl.DataFrame({"edge": edges.drop(SPELL).to_struct(), "spell": spells})
    gathered = rows.group_by("edge", maintain_order=True).agg(pl.col("spell").str.join())
    return gathered["edge"].struct.unnest(), gathered["spell"]


def _of_node(nodes: pl.DataFrame, labels: pl.Series | None) -> list[pl.Series]:
    ids = nodes.to_series()
    if labels is None:
        labels = nodes.get_column("name", default=ids)
    shown = marks.as_text(labels).fill_null(ids.cast(pl.String))
    return [attribute("id", ids), attribute("label", shown)]


def _of_edge(edges: pl.DataFrame) -> list[pl.Series]:
    numbers = pl.int_range(edges.height, eager=True)
    own = [name for name in ("source", "target", "weight") if name in edges.columns]
    parts = [attribute("id", numbers), *(attribute(name, edges[name]) for name in own)]
    return [*parts, attribute("kind", _kinds(edges))]


def _kinds(edges: pl.DataFrame) -> pl.Series:
    """The edges of one pair must differ in kind: by their layer, and else by a number."""
    layer = pl.col("layer").cast(pl.String) if "layer" in edges.columns else pl.lit(None, pl.String)
    keys = edges.select("source", "target", kind=layer)
    repeat = pl.int_range(1, pl.len() + 1).over(keys.columns)
    numbered = pl.concat_str("kind", pl.format("({})", repeat), separator=" ", ignore_nulls=True)
    return keys.select(pl.when(repeat > 1).then(numbered).otherwise("kind")).to_series()


def _declarations(owner: str, columns: list[pl.Series]) -> str:
    lines = [
        f'<attribute id="{number}" title="{title}" type="{kind}"/>\n'
        for number, (title, kind) in enumerate(map(declared, columns))
    ]
    return f'<attributes class="{owner}">\n{"".join(lines)}</attributes>\n' if lines else ""


def _values(columns: list[pl.Series]) -> list[str | pl.Series]:
    values = [
        f'<attvalue for="{number}" value="' + escaped(column) + '"/>'
        for number, column in enumerate(columns)
    ]
    return ["<attvalues>", *values, "</attvalues>"] if values else []
