"""From clean columns of edges to labels and arcs: direction, self-loops and repeats."""

from typing import NamedTuple, get_args

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs, check_size, pack, unpack
from groundswell.data.columns import NO_COLUMNS, rows_moved, rows_where
from groundswell.data.labels import Labels, number_ids
from groundswell.data.merging import Combine, Pairs, WeightsDiffer, both_ways, is_symmetric, merged
from groundswell.errors import InputError, check_choice
from groundswell.results.audits import NetworkAudit
from groundswell.runtime.arrays import Ints, kept_in_place, plain
from groundswell.tables.roles.edges import EdgeColumns
from groundswell.tables.roles.spells import RowSpells


class Parts(NamedTuple):
    labels: Labels
    arcs: Arcs
    node_columns: pl.DataFrame
    audit: NetworkAudit


def build(edges: EdgeColumns, combine: Combine | None) -> Parts:
    name = edges.table.name
    if combine is not None:
        check_choice("combine", combine, get_args(Combine))
        if edges.weights is None:
            raise InputError(f"combine= merges weights, but {name} has none. Name their column.")
    labels, listed, spells, node_columns = _numbered(edges)
    rows = edges.table.frame.height
    self_loops = len(edges.first) - len(listed.keys)
    notes = edges.table.notes
    if spells is not None and (instants := np.count_nonzero(spells.since == spells.until)):
        notes += (f"{instants:,} of the rows end the moment they start, and so never hold",)
    try:
        if spells is None:
            arcs, repeats = _lasting(edges, len(labels), listed, combine)
        else:
            arcs, repeats = _dated(edges, len(labels), listed, spells, combine)
    except WeightsDiffer as clash:
        raise _unclear_weight(clash, labels, spells is not None) from None
    reason = edges.reason if edges.direction else "as every edge is listed both ways"
    audit = NetworkAudit(
        name=name,
        rows=rows,
        self_loops=self_loops,
        repeats=repeats,
        direction=edges.direction or "undirected",
        reason=reason,
        columns=(edges.first.name, edges.second.name),
        weight=None if edges.weights is None else edges.weights.name,
        layer=edges.layer,
        unused_columns=edges.unused,
        notes=notes,
        dates=() if spells is None else spells.columns.names,
    )
    return Parts(labels, arcs, node_columns, audit)


def _lasting(
    edges: EdgeColumns, n: int, listed: Pairs, combine: Combine | None
) -> tuple[Arcs, int]:
    """With the number of rows that were merged."""
    pairs = merged(listed, combine)
    repeats = len(listed.keys) - pairs.n_ties()
    if edges.direction is None and not is_symmetric(pairs):
        raise edges.unclear_direction()
    is_undirected = edges.direction in (None, "undirected")
    if is_undirected and (combine or (edges.direction and not is_symmetric(pairs))):
        pairs = both_ways(pairs, combine)
    return Arcs.from_keys(n, pairs.keys, pairs.columns), repeats


def _dated(
    edges: EdgeColumns, n: int, listed: Pairs, spells: RowSpells, combine: Combine | None
) -> tuple[Arcs, int]:
    from groundswell.data.dated_building import dated_arcs, is_listed_both_ways  # they compile

    if combine == "sum":
        raise InputError(
            "On a dated network a pair's weight holds in each of its spells, so a sum would count "
            "each contact many times. Use combine='mean', or weight=False (--no-weight)."
        )
    if edges.direction is None and not is_listed_both_ways(listed, spells):
        raise edges.unclear_direction()
    is_directed = edges.direction not in (None, "undirected")
    arcs = dated_arcs(n, listed, spells, is_directed, combine)
    assert arcs.timetables is not None
    return arcs, len(listed.keys) - len(arcs.timetables.since)


def _numbered(edges: EdgeColumns) -> tuple[Labels, Pairs, RowSpells | None, pl.DataFrame]:
    """The labels, the rows in the direction of spread without self-loops, and the attributes."""
    ids = [edges.first, edges.second, *(table["node"] for table in edges.nodes)]
    labels, (first, second, *places) = number_ids(ids)
    if not len(labels):
        raise InputError(f"{edges.table.name} has no nodes and no edges.")
    if labels.could_hold_gaps:
        edges.ask_about_gaps(labels.ids)
    check_size(len(labels), len(first))
    keys = pack(second, first) if edges.direction == "follows" else pack(first, second)
    weights = None if edges.weights is None else plain(edges.weights, np.float64)
    pairs = Pairs(keys, weights, edges.kept)
    spells = edges.spells
    is_proper = first != second
    if not is_proper.all():
        weights = None if weights is None else weights[is_proper]
        pairs = Pairs(kept_in_place(keys, is_proper), weights, rows_where(edges.kept, is_proper))
        if spells is not None:
            since, until = (kept_in_place(times, is_proper) for times in spells[:2])
            spells = spells._replace(since=since, until=until)
    return labels, pairs, spells, _attributes(edges.nodes, places, len(labels))


def _attributes(tables: list[pl.DataFrame], places: list[Ints], n: int) -> pl.DataFrame:
    columns: dict[str, pl.Series] = {}
    for table, indices in zip(tables, places, strict=True):
        columns |= rows_moved(table.drop("node"), indices, n).to_dict()
    return pl.DataFrame(columns) if columns else NO_COLUMNS


def _unclear_weight(clash: WeightsDiffer, labels: Labels, is_dated: bool) -> InputError:
    ways = "'mean', 'min' or 'max'" if is_dated else "'sum', 'mean', 'min' or 'max'"
    one, other = labels.name(np.concatenate(unpack(np.array([clash.key]))))
    return InputError(
        f"The edge between {one!r} and {other!r} is listed with different weights, "
        f"{clash.weights[0]:g} and {clash.weights[1]:g}. Say how to merge them with combine= "
        f"(--combine): {ways}."
    )
