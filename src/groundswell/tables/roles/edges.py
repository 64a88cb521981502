"""A table of edges as clean columns: the ends, the weight, and whatever else is kept."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeGuard, get_args

import polars as pl

from groundswell.errors import InputError, check_choice
from groundswell.hints import Column
from groundswell.tables import gaps, names
from groundswell.tables.cells import alike, ids_of, numbers_of
from groundswell.tables.frames import as_list
from groundswell.tables.handles import mentioned, respelled, rewritten
from groundswell.tables.roles import flags, matrices, nominations
from groundswell.tables.roles.ends import SAMPLE, Ends, find_ends, named_ends
from groundswell.tables.roles.kept import kept_columns
from groundswell.tables.roles.nodes import is_table, node_attributes
from groundswell.tables.roles.spells import (
    SINCE,
    UNTIL,
    Dating,
    RowSpells,
    find_dates,
    row_spells,
    with_dates_noted,
)
from groundswell.tables.table import Direction, Shape, Table, first_true

_ROLES = ("source", "target", "follower", "followee", "direction", "weight", "layer")
_RESERVED = (*_ROLES, SINCE, UNTIL)


class Asked(NamedTuple):
    """The options of `read_network`."""

    direction: Direction | None = None
    source: Column | None = None
    target: Column | None = None
    weight: Column | bool | None = None
    layer: Column | bool | None = None
    keep: Column | Iterable[Column] = ()
    shape: Shape | None = None
    blank: gaps.Blank = None
    nodes: Any = None
    node: Column | None = None
    dating: Dating = Dating()


@dataclass(frozen=True)
class EdgeColumns:
    """Row by row as they were given: self-loops and repeats are still there."""

    table: Table
    first: pl.Series
    second: pl.Series
    weights: pl.Series | None
    layer: str | None  # the column that the layers came from
    kept: pl.DataFrame  # with `layer` first, if there are layers
    nodes: list[pl.DataFrame]  # each with `node` and attributes
    direction: Direction | None  # None if nothing says it
    reason: str  # how the direction is known
    blank: gaps.Blank
    spells: RowSpells | None

    def ask_about_gaps(self, ids: pl.Series) -> None:
        """`ids` are the distinct ones, among which it is quick to look."""
        doubts = gaps.gaps_among(ids)
        if not doubts or gaps.is_settled(self.blank, doubts) or self.table.stated.is_literal():
            return
        ends = (self.first, self.second)
        for word in doubts:
            if any(gaps.is_among(end, [word]).any() for end in ends):
                raise gaps.person_or_gap(self.table, ends, word)

    @property
    def unused(self) -> tuple[str, ...]:
        used = [self.first.name, self.second.name, self.layer, *self.kept.columns]
        if self.weights is not None:
            used.append(self.weights.name)
        if self.spells is not None:
            used += self.spells.columns.names
        return tuple(self.table.others(used))

    def unclear_direction(self) -> InputError:
        row = first_true(self.first.cast(pl.String) != self.second.cast(pl.String))
        first = self.first[row]
        second = self.second[row]
        return InputError(
            f"{self.table.name} does not say which way things spread along its edges. Take the row "
            f"({first}, {second}), and pass direction= (--direction):\n"
            f"  'follows'     if {first} follows, names or retweets {second}, so it spreads from "
            f"{second} to {first}\n"
            f"  'influences'  if it spreads from {first} to {second}\n"
            f"  'undirected'  if it spreads both ways"
        )


def edge_columns(table: Table, asked: Asked) -> EdgeColumns:
    if asked.direction is not None:
        check_choice("direction", asked.direction, get_args(Direction))
    dates = find_dates(table, _with_contacts_dated(asked))
    if dates.names:
        ends = _ends_beside(dates.names, table, asked)
    else:
        table, ends = _one_row_an_edge(table, asked)
        table = with_dates_noted(table, asked.dating, [*ends[:2], *as_list(asked.keep)])
    table = gaps.as_settled(table, asked.blank)
    if ends.note:
        table = table.noting(ends.note)
    node_tables = [] if table.stated.nodes is None else [table.stated.nodes]
    if gaps.words_of(asked.blank):
        table, lone = _without_gaps(table, ends, gaps.words_of(asked.blank))
        node_tables += lone
    if asked.shape == "dyads":
        table, everyone = _tied_pairs(table, ends, asked.weight)
        node_tables += everyone
    table, node_tables = _with_mentions_matched(table, ends, node_tables)
    first = _end(table, ends.first)
    second = _end(table, ends.second)
    weight_column = _weight_column(table, asked.weight, ends)
    weights = None if weight_column is None else _weights(table, weight_column, first, second)

    of_nodes = {name for frame in node_tables for name in frame.columns}
    of_edges = [column for column in as_list(asked.keep) if column not in of_nodes]
    layer_column = _layer_column(table, asked.layer, (ends.first, ends.second, weight_column))
    used = (ends.first, ends.second, weight_column, layer_column, *dates.names)
    declined = [name for name in (SINCE, UNTIL) if name in table.stated.kept]
    kept = kept_columns(table, of_edges, [*used, *declined], _RESERVED)
    if layer_column is not None:
        kept.insert(0, ids_of(table, layer_column, blank_ok=True).alias("layer"))
    if asked.nodes is not None:
        people, table = _listed_people(table, asked, first, second)
        node_tables.append(people)
    elif asked.node is not None:
        raise InputError("node= names a column of the table in nodes= (--nodes). Give that too.")
    direction, reason = _direction(table, ends, asked.direction)
    return EdgeColumns(
        table,
        first,
        second,
        weights,
        layer_column,
        pl.DataFrame(kept),
        node_tables,
        direction,
        reason,
        asked.blank,
        row_spells(table, dates, asked.dating) if dates.names else None,
    )


def _with_contacts_dated(asked: Asked) -> Dating:
    """Contacts have their times in the first column."""
    dating = asked.dating
    if asked.shape == "contacts" and dating.duration is not None and dating.time is None:
        return dating._replace(time=0)
    return dating


def _ends_beside(dates: tuple[str, ...], table: Table, asked: Asked) -> Ends:
    """A table with dates has an edge in each row."""
    if asked.shape not in (None, "edges", "contacts", "dyads"):
        raise InputError(f"Only a table with an edge in each row has dates, and no {asked.shape}.")
    source, target, *options = (
        table.column(column, "that option") if _is_column(column, table) else None
        for column in (asked.source, asked.target, asked.weight, asked.layer, *as_list(asked.keep))
    )
    rest = table.with_frame(table.frame.drop(pl.selectors.by_name(dates)))
    return find_ends(rest, source, target, list(filter(None, options)), asked.direction, "edges")


def _one_row_an_edge(table: Table, asked: Asked) -> tuple[Table, Ends]:
    """The table with one edge in each row, whatever its shape, and the columns of the ends."""
    shape = asked.shape
    if shape is not None:
        check_choice("shape", shape, get_args(Shape))
    reshaped = _reshaped(table, asked)
    source, target = (asked.source, asked.target) if reshaped is None else (None, None)
    table = reshaped or table
    options = (asked.weight, asked.layer, *as_list(asked.keep))
    spoken_for = [table.column(at, "that option") for at in options if _is_column(at, table)]
    ends = find_ends(table, source, target, spoken_for, asked.direction, shape)
    if shape in (None, "adjacency-list") and reshaped is None:
        table = nominations.from_lists(table, ends.first, ends.second, shape is not None)
    if shape is None and reshaped is None and "source" not in table.stated.roles:
        flags.ask_about_ties(table, (ends.first, ends.second), [*spoken_for, *table.stated.kept])
    return table, ends


def _is_column(option: object, table: Table) -> TypeGuard[Column]:
    """Whether an option names a column, and not an attribute of the nodes or nothing at all."""
    of_nodes = () if table.stated.nodes is None else table.stated.nodes.columns
    return option is not None and not isinstance(option, bool) and option not in of_nodes


def _reshaped(table: Table, asked: Asked) -> Table | None:
    """A matrix or a survey as edges, or None if the table is neither."""
    shape = asked.shape
    if shape in ("matrix", "two-mode"):
        if asked.source is not None or asked.target is not None:
            raise InputError("A matrix has no columns of ends. Leave source= and target= out.")
        return matrices.as_edges(table, shape, asked.blank)
    if shape in ("edges", "contacts", "dyads") or table.frame.width < 3:
        return None
    first, second = named_ends(table, asked.source, asked.target)
    if second is not None and (first is not None or shape is not None):
        return None
    has_roles = _is_column(asked.weight, table) or _is_column(asked.layer, table)
    if shape is None and first is None and not (has_roles or table.named(names.LAYER)):
        matrix = matrices.as_edges(table, None, asked.blank)
        if matrix is not None:
            return matrix
    return nominations.from_columns(table, first, shape is not None, asked.blank)


def _without_gaps(table: Table, ends: Ends, words: list[str]) -> tuple[Table, list[pl.DataFrame]]:
    """The rows that have both ends, and the people who stand at the other end of a gap."""
    columns = (ends.first, ends.second)
    is_gap = [gaps.is_gap(table.frame[end], words) for end in columns]
    is_broken = is_gap[0] | is_gap[1]
    if not is_broken.any():
        return table, []
    lone = [
        ids_of(table.where(is_broken & ~gap), end).unique().to_frame("node")
        for gap, end in zip(is_gap, columns, strict=True)
    ]
    note = f"{is_broken.sum():,} of the rows left out for having a gap at one end"
    return table.where(~is_broken).noting(note), lone


def _tied_pairs(
    table: Table, ends: Ends, weight: Column | bool | None
) -> tuple[Table, list[pl.DataFrame]]:
    """The rows of a table of dyads that have a tie, and the people of all rows."""
    columns = (ends.first, ends.second)
    everyone = [_end(table, end).unique().to_frame("node") for end in columns]
    named = table.column(weight, "weight") if _is_column(weight, table) else None
    is_tied = flags.tied_rows(table, columns, named)
    note = f"{(~is_tied).sum():,} of the rows left out for having no tie"
    return table.where(is_tied).noting(note), everyone


def _with_mentions_matched(
    table: Table, ends: Ends, node_tables: list[pl.DataFrame]
) -> tuple[Table, list[pl.DataFrame]]:
    """With `@ann` as `ann`, where one end writes people with an @ and the other does not."""
    columns = [table.frame[ends.first], table.frame[ends.second]]
    if any(cells.dtype != pl.String for cells in columns):
        return table, node_tables
    marked = [cells for cells in columns if cells.head(SAMPLE).str.starts_with("@").any()]
    if len(marked) != 1 or table.stated.is_literal():
        return table, node_tables
    plain = [cells for cells in columns if cells is not marked[0]]
    plain += [frame["node"].cast(pl.String) for frame in node_tables]
    spellings = mentioned(marked[0], pl.concat(plain))
    if spellings.is_empty():
        return table, node_tables
    note = f"{spellings.height:,} of the people matched without regard to case or @"
    table = table.with_columns(*(rewritten(cells, spellings) for cells in columns)).noting(note)
    return table, [each.with_columns(rewritten(each["node"], spellings)) for each in node_tables]


def _end(table: Table, column: str) -> pl.Series:
    ids = ids_of(table, column, blank_ok=True, widen=False)
    if ids.has_nulls():
        problem = (
            f"the id in {column!r} is blank. Fill it in, or pass blank=[''] (--blank '') to read "
            "such a row as a person with no edge."
        )
        table.refuse(ids.is_null(), ids, problem)
    return ids


def _listed_people(
    table: Table, asked: Asked, first: pl.Series, second: pl.Series
) -> tuple[pl.DataFrame, Table]:
    """The table in `nodes`, with its ids spelled as the edges have them."""
    people = node_attributes(asked.nodes, asked.node, asked.blank)
    if not is_table(asked.nodes) or people["node"].dtype != pl.String:
        return people, table
    spellings = respelled(people["node"], pl.concat(alike(first.unique(), second.unique())))
    if spellings.is_empty():
        return people, table
    note = f"{spellings.height:,} of the nodes matched without regard to case or @"
    return people.with_columns(rewritten(people["node"], spellings)), table.noting(note)


def _direction(table: Table, ends: Ends, asked: Direction | None) -> tuple[Direction | None, str]:
    """`asked` says what an arrow means. It gives no arrows to edges that have none."""
    stated = table.stated.direction
    if stated == "undirected":
        return stated, "as the input says"
    if asked is not None:
        return asked, "as asked"
    if ends.says_follows:
        return "follows", "as the header says"
    if stated is not None:
        return stated, "as the input says"
    return None, ""


def _weight_column(table: Table, weight: Column | bool | None, ends: Ends) -> str | None:
    if weight is False:
        return None
    if weight is True:
        weight = table.stated.roles.get("weight") or "weight"
    return table.find("weight", weight, names.WEIGHT.__contains__, (ends.first, ends.second))


def _layer_column(
    table: Table, layer: Column | bool | None, taken: Collection[str | None]
) -> str | None:
    if layer is False:
        return None
    return table.find("layer", "layer" if layer is True else layer, names.LAYER.__contains__, taken)


def _weights(table: Table, column: str, first: pl.Series, second: pl.Series) -> pl.Series:
    weights = numbers_of(table, column).cast(pl.Float64)
    if weights.has_nulls():
        row = first_true(weights.is_null())
        raise table.fault(
            row,
            f"the edge from {first[row]!r} to {second[row]!r} has no weight. Fill it in, or "
            "leave weights out with weight=False (--no-weight).",
        )
    return weights
