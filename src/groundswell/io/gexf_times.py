"""When the edges of a dynamic GEXF file hold."""

import re
from xml.etree.ElementTree import Element

from groundswell.errors import InputError
from groundswell.io.graph_files import Edge

_OF_TIME = {"start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals"}
_ENDLESS = ("", "Infinity", "-Infinity")

_Spell = tuple[str | None, str | None]


def has_dates(edges: list[Element]) -> bool:
    parts = (part for edge in edges for part in (edge, *edge.iterfind("spells/spell")))
    return any(_OF_TIME & part.attrib.keys() for part in parts)


def refuse_changing_weights(edges: list[Element], name: str) -> None:
    for edge in edges:
        if len({each.get("value") for each in edge.iterfind(".//attvalue[@for='weight']")}) > 1:
            raise InputError(
                f"{name} is a dynamic network whose weights change, and an edge has one weight. "
                "To read every edge as lasting, with its last weight, pass shape='edges' "
                "(--shape edges)."
            )


def by_spell(edges: list[Edge], elements: list[Element]) -> list[Edge]:
    """Each edge once for every spell. One that names no time always holds."""
    return [
        edge._replace(attributes=edge.attributes | {"since": since, "until": until})
        for edge, element in zip(edges, elements, strict=True)
        for since, until in _spells(element)
    ]


def _spells(edge: Element) -> list[_Spell]:
    parts = edge.findall("spells/spell") or [edge]
    return [(_time(since), _time(until)) for part in parts for since, until in _named_by(part)]


def _named_by(part: Element) -> list[_Spell]:
    if "intervals" in part.attrib:  # as in <[1, 2]; [4, 5]>
        return re.findall(r"[\[(]([^,]*),([^\])]*)[\])]", part.attrib["intervals"])
    moments = re.findall(r"[^<>\[\],\s]+", part.get("timestamps") or part.get("timestamp") or "")
    if moments:
        return [(moment, moment) for moment in moments]
    return [(part.get("start") or part.get("startopen"), part.get("end") or part.get("endopen"))]


def _time(text: str | None) -> str | None:
    return None if text is None or text.strip() in _ENDLESS else text.strip()
