"""Pajek. It is read here, because NetworkX merges nodes that share a label and skips edge lists."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from groundswell.errors import InputError
from groundswell.io.file import File, Format, choose_sheet
from groundswell.io.graph_files import (
    Attributes,
    Edge,
    Graph,
    check_declared,
    refuse_dates,
    table_of,
    with_default_weights,
)
from groundswell.io.parsers import parsing
from groundswell.tables.table import Table
from groundswell.tables.text.header import is_number

_BESIDE_NETWORKS = ("partition", "vector", "permutation", "cluster", "hierarchy")  # in a project
_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_INTERVALS = re.compile(r"\[[\d*]")


class _Section(NamedTuple):
    kind: str
    words: list[str]  # the rest of its first line
    rows: list[list[str]]


class _Size(NamedTuple):
    vertices: int
    first_mode: int  # how many of them are the rows of a two-mode network, or 0


def _recognises(file: File) -> bool:
    kinds = "|".join(("network", *_BESIDE_NETWORKS))
    return bool(re.match(rf"(?i)(\s*(%|\*({kinds}))[^\n\r]*)*\s*\*vertices", file.opening))


def _read(file: File) -> Table:
    with parsing(file, "Pajek"):
        networks = _networks(file.text.decode())
        chosen = choose_sheet(file, list(networks), "networks")
        vertices, *sections = networks[chosen]
        size = _Size(int(vertices.words[0]), int(vertices.words[1]) if vertices.words[1:] else 0)
        check_declared(file, size.vertices)
        nodes: dict[int, Attributes] = {vertex: {} for vertex in range(1, size.vertices + 1)}
        nodes |= {int(row[0]): {"label": row[1]} for row in vertices.rows if len(row) > 1}
        edges = [edge for section in sections for edge in _edges(section, size)]
    if any(_INTERVALS.match(row[-1]) for section in sections for row in section.rows):
        refuse_dates(file.name, file.shape)
    if any(not 0 < end <= size.vertices for edge in edges for end in edge[:2]):
        raise InputError(
            f"{file.name} has edges to vertices beyond the {size.vertices:,} that it declares."
        )
    with_default_weights(edges)
    table = table_of(file, Graph(nodes, edges, is_directed=False))
    if not size.first_mode or table.stated.nodes is None:
        return table
    ids = table.stated.nodes["node"]
    return table.stating(sides=(ids[: size.first_mode], ids[size.first_mode :]))


def _networks(text: str) -> dict[str, list[_Section]]:
    """The sections of each network by its name. A project holds partitions and vectors too."""
    networks: dict[str, list[_Section]] = {}
    current = networks.setdefault("", [])
    for section in _sections(text):
        if section.kind == "network":
            current = networks.setdefault(" ".join(section.words) or str(len(networks)), [])
        elif section.kind in _BESIDE_NETWORKS:
            current = []
        elif section.kind in _LINKS or (section.kind == "vertices" and not current):
            current.append(section)
        else:
            raise ValueError(f"*{section.kind} is out of place")
    return {name: sections for name, sections in networks.items() if sections}


def _sections(text: str) -> Iterator[_Section]:
    for section in re.split(r"(?m)^\s*\*", text)[1:]:
        title, *lines = (line for line in section.splitlines() if line.strip()[:1] not in ("", "%"))
        kind, *words = _words(title)
        yield _Section(kind.lower(), words, [_words(line) for line in lines])


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', line)]


def _edges(section: _Section, size: _Size) -> Iterator[Edge]:
    """A section such as `*Arcs :2 "advice"` is a layer."""
    is_relation = bool(section.words) and section.words[0].startswith(":")
    layer = {"layer": section.words[-1].lstrip(":")} if is_relation else {}
    is_directed = not section.kind.startswith("edges")
    if section.kind == "matrix" and size.first_mode:
        is_directed = False
    for source, target, weight in _links(section, size):
        if size.first_mode and not is_directed:
            source, target = sorted((source, target))
        yield Edge(
            source, target, is_directed, layer | ({} if weight is None else {"weight": weight})
        )


def _links(section: _Section, size: _Size) -> Iterator[tuple[int, int, float | None]]:
    if section.kind == "matrix":
        yield from _entries([float(cell) for row in section.rows for cell in row], size)
        return
    for row in section.rows:
        if section.kind.endswith("list"):
            yield from ((int(row[0]), abs(int(other)), None) for other in row[1:])
        else:
            has_weight = len(row) > 2 and is_number(row[2])  # and not a colour or the like
            yield int(row[0]), int(row[1]), float(row[2]) if has_weight else None


def _entries(cells: list[float], size: _Size) -> Iterator[tuple[int, int, float | None]]:
    """In a two-mode matrix, the columns are the vertices that follow those of the rows."""
    n_rows = size.first_mode or size.vertices
    n_columns = size.vertices - size.first_mode
    if len(cells) != n_rows * n_columns:
        raise ValueError(f"its matrix has {len(cells):,} cells, and not {n_rows} by {n_columns}")
    for index, value in enumerate(cells):
        row, column = divmod(index, n_columns)
        if value:
            yield row + 1, size.first_mode + column + 1, None if value == 1 else value


FORMAT = Format("Pajek", _recognises, _read, ("encoding", "sheet"), has_columns=False)
