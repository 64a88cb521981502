"""Parents who are nobody's id: handles, other spellings, words such as `imported`, and lists."""

from collections.abc import Mapping

import polars as pl

from groundswell.tables import gaps, names
from groundswell.tables.cells import ids_of, integers_if_all
from groundswell.tables.handles import bare, respelled, rewritten
from groundswell.tables.table import Table, first_true

_NOBODY = (
    r"(?i)^(import(ed|ation)?|index|primary|seed|community|external|outside|abroad|overseas"
    r"|travel(-related)?|sporadic|environment(al)?|zoonotic|other|unlinked|untraced|unclear|unk"
    r"|unknown|none|missing|not[ _](known|applicable|available))([ _](case|source))?$"
)
_MEMBER = r"""[^\s,;|/&+\[\](){}'"]+"""


def as_people(
    table: Table, roles: Mapping[str, str], parents: pl.Series, nodes: pl.Series, whole: Table
) -> tuple[pl.Series, list[str]]:
    """The parents as their own rows have them, and notes. `whole` has the rows filtered out too."""
    aliases = [roles["name"]] if roles.get("name", roles["node"]) != roles["node"] else []
    aliases += table.named(names.NODE, roles.values())
    if is_saved(table):
        return parents, []
    if parents.dtype != pl.String and (parents.dtype == nodes.dtype or not aliases):
        return parents, []
    text = parents.cast(pl.String)
    people = nodes.cast(pl.String)
    is_known = text.is_in(people.implode())
    if is_known.all():
        return parents, []
    for alias in aliases:
        found = _by_alias(table, text, _owners(whole, roles["node"], alias), int(is_known.sum()))
        if found is not None:
            return found, [f"parents matched to people by {alias!r}"]
    if parents.dtype != pl.String or table.stated.is_literal():
        return parents, []
    spellings = respelled(parents, nodes)
    strangers = parents.filter(~is_known & ~parents.is_in(spellings["old"].implode())).unique()
    _refuse_lists(table, parents, strangers, people)
    is_word = strangers.str.contains(_NOBODY)
    if nodes.dtype.is_integer() and is_known.any():
        is_word |= ~strangers.str.contains(r"\d")
    if is_word.any():
        raise gaps.person_or_gap(table, [parents], strangers.filter(is_word).sort()[0])
    if spellings.is_empty():
        return parents, []
    note = f"{spellings.height:,} of the parents matched without regard to case or @"
    return rewritten(parents, spellings), [note]


def is_saved(table: Table) -> bool:
    """Whether this is a log that we wrote with further columns, whose parents are as meant."""
    return bool(table.stated.kept) and table.stated.is_literal()


def _owners(table: Table, node: str, alias: str) -> pl.DataFrame:
    """Each `handle` with the `node` that it belongs to."""
    cells = table.frame[alias]
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        return pl.DataFrame(schema={"handle": pl.String, "node": pl.String})
    nodes = ids_of(table, node, blank_ok=True).cast(pl.String)
    owners = pl.DataFrame({"handle": cells.cast(pl.String), "node": nodes}).drop_nulls().unique()
    return owners.with_columns(bare(owners["handle"])).unique()


def _by_alias(
    table: Table, parents: pl.Series, owners: pl.DataFrame, n_known: int
) -> pl.Series | None:
    """None unless more of the parents are handles than are ids."""
    handles = bare(parents)
    is_handle = handles.is_in(owners["handle"].implode())
    if is_handle.sum() <= n_known:
        return None
    is_shared = owners["handle"].is_duplicated()
    is_unclear = handles.is_in(owners["handle"].filter(is_shared).implode())
    problem = (
        "the parent {} is the name of several people. Give parents by their ids, or name the "
        "column that they refer to with node= (--node)."
    )
    table.refuse(is_unclear, parents, problem)
    owners = owners.filter(~is_shared)
    found = handles.replace_strict(owners["handle"], owners["node"], default=None)
    found = found.fill_null(parents)
    return integers_if_all(found)


def _refuse_lists(
    table: Table, parents: pl.Series, strangers: pl.Series, people: pl.Series
) -> None:
    members = strangers.str.extract_all(_MEMBER)
    if not (members.list.len() > 1).any():
        return
    n_people = members.list.eval(pl.element().is_in(people.unique().implode())).list.sum()
    several = strangers.filter(n_people > 1)
    if len(several):
        row = first_true(parents.is_in(several.implode()))
        cell = parents[row]
        raise table.fault(
            row,
            f"{cell!r} names several parents, and an event has one. Keep the likeliest, or pass "
            f"blank=[{cell!r}] (--blank) to leave it unknown. If it is one person, pass blank=[] "
            "(--no-blank).",
            parents.name,
        )
