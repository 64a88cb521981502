"""Formats that are known but not read, each with the way to one that is."""

import re

from groundswell.errors import InputError
from groundswell.io.file import File

_KINDS = (  # how the file begins, what it is, and what to do
    (
        r"window\.YTD\.",
        "part of a Twitter/X account's own archive",
        "It holds one person's posts and does not name their author. Collect everyone's posts "
        "through the API, or make a table with the columns node and time.",
    ),
    (
        r'(\[\s*)?\{\s*"kind": ?"Listing"',
        "a Listing of Reddit's API",
        "Write the 'data' of each post and comment on a line of its own, as the dumps have them.",
    ),
    (
        r'(?s)\{(?:(?!\}\s*\n\{).)*?"elements": ?(\{\s*"(nodes|edges)"|\[\s*\{\s*"(data|group)")',
        "Cytoscape's JSON",
        "Export the network as GraphML, or its edge table as CSV.",
    ),
    (
        r'(?i)((//|#).*\n\s*)*(strict\s+)?(di)?graph(\s+("[^"\n]*"|\w+))?\s*\{',
        "a graph in Graphviz's DOT language",
        "Convert it to GML with Graphviz's gv2gml, or list its edges in a CSV file.",
    ),
    (
        r"(?i)dl[\s,]+(n|nr|nc|nm|format)\s*=",
        "in UCINET's DL format",
        "Export it as a Pajek file, or as a matrix in a spreadsheet.",
    ),
)
_TOP = 4000  # characters that show it


def refuse_unread(file: File) -> None:
    top = file.opening[:_TOP].lstrip()
    for beginning, kind, advice in _KINDS:
        if re.match(beginning, top):
            raise InputError(f"{file.name} is {kind}, which Groundswell does not read. {advice}")
