"""Two-mode tables, of people and what they attend or share, and their projection onto people."""

from dataclasses import replace

import numpy as np
import polars as pl

from groundswell.data.arcs import check_size
from groundswell.data.columns import NO_COLUMNS
from groundswell.data.labels import number_ids
from groundswell.errors import InputError, listing
from groundswell.tables.cells import alike
from groundswell.tables.roles.edges import EdgeColumns


def require_sides_apart(edges: EdgeColumns) -> None:
    """A person and a thing with the same id would become one node."""
    if edges.table.stated.sides is None:
        return
    people, things = alike(*edges.table.stated.sides)
    both = people.filter(people.is_in(things.implode())).unique(maintain_order=True)
    if len(both):
        raise InputError(
            f"{edges.table.name} is bipartite, and its two sides use the same ids, such as "
            f"{listing(both, 3)}. Pass project=True (--project) to link those on the first side "
            "who share something, or give each side its own ids."
        )


def projected(edges: EdgeColumns) -> EdgeColumns:
    """People are linked if they share a thing, with the number that they share as the weight."""
    from scipy.sparse import csr_array, triu

    if edges.spells is not None:
        raise InputError("A projection has no dates. Leave them out, with since=False.")
    if edges.kept.width or (
        edges.direction not in (None, "undirected") and edges.reason == "as asked"
    ):
        raise InputError(
            "A projection is undirected, and has no layers or kept columns. Leave direction= and "
            "keep= out, and pass layer=False if there are layers."
        )
    people, (who, _) = number_ids([edges.first, _everyone(edges)])
    things, (what,) = number_ids([edges.second])
    edges.ask_about_gaps(pl.concat(alike(people.ids, things.ids)))
    members = csr_array((np.ones(len(who), bool), (who, what)), (len(people), len(things)))
    members = members.astype(np.int32)
    sizes = members.sum(axis=0).astype(float)
    check_size(len(people), min(float(sizes @ sizes), float(len(people)) ** 2))
    shared = triu(members @ members.T, k=1).tocoo()
    first, second = shared.coords
    listed = [table for table in edges.nodes if table is not edges.table.stated.nodes]
    note = f"projected onto {edges.first.name!r}, and weighted by what each pair has in common"
    return replace(
        edges,
        table=edges.table.noting(note),
        first=people.name(first, edges.first.name),
        second=people.name(second, edges.second.name),
        weights=pl.Series("weight", shared.data, pl.Float64),
        kept=NO_COLUMNS,
        nodes=[people.ids.to_frame(), *listed],
        direction="undirected",
        reason="as a projection",
    )


def _everyone(edges: EdgeColumns) -> pl.Series:
    """The people that the input lists, even if they share nothing."""
    stated = edges.table.stated
    if stated.sides is not None:
        return stated.sides[0]
    if stated.nodes is None:
        return edges.first.clear()
    nodes, things = alike(stated.nodes["node"], edges.second.unique())
    return nodes.filter(~nodes.is_in(things.implode()))
