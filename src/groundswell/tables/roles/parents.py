"""Whom, and which post, each event came from."""

import warnings
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from groundswell.errors import DataWarning, InputError
from groundswell.tables import gaps, names
from groundswell.tables.cells import alike, ids_of
from groundswell.tables.roles.relations import is_joined
from groundswell.tables.roles.strangers import as_people, is_saved
from groundswell.tables.table import Table

_CLEARLY_MORE = 2  # times as many matches under one reading as under the other
_AGAINST_THE_CLOCK = 0.05  # of the links; more, and they were matched by accident
_REDDIT_KIND = "^t[13]_"
_SAMPLE = 200

Columns = dict[str, pl.Series]


class Parents(NamedTuple):
    columns: Columns  # `parent`, any `parent_post`, and the columns that took their types
    notes: list[str]


def parent_columns(
    table: Table, roles: Mapping[str, str], clean: Columns, blank: gaps.Blank, unfiltered: Table
) -> Parents:
    """`clean` holds `node` and `time`, and any `post`. A parent post may have been filtered out."""
    notes: list[str] = []
    named = {
        role: _without_gaps(table, roles[role], clean, blank, notes)
        for role in ("parent", "parent_post")
        if role in roles
    }
    is_resolved = len(named) == 2 and all(_is_exact(table, roles[role]) for role in named)
    posts = clean
    if "post" in clean and not is_resolved and unfiltered.frame.height != table.frame.height:
        posts = {role: ids_of(unfiltered, roles[role], blank_ok=True) for role in ("node", "post")}
    last = list(named)[-1]
    bare_ids = None if _is_exact(table, roles[last]) else _without_kinds(named[last], posts)
    if bare_ids is not None and not is_saved(table):
        del named[last]
        named["parent_post"] = bare_ids
        notes.append(f"{roles[last]!r} holds Reddit's ids of posts")
    if "parent_post" not in named and _holds_posts(table, named["parent"], clean, posts):
        named = {"parent_post": named["parent"]}
        notes.append(f"{roles['parent']!r} holds the ids of posts")
    if "post" not in clean and "parent" not in named:
        raise table.missing("post")

    found: Columns = {}
    nodes = clean["node"]
    parents = named.get("parent", nodes.clear(len(nodes)))
    if "parent" in named and not _is_exact(table, roles["parent"]):
        parents, matches = as_people(table, roles, parents, nodes, unfiltered)
        notes += matches
    if "parent_post" in named and "post" in clean:
        found["post"], found["parent_post"] = alike(clean["post"], named["parent_post"])
        if not is_resolved:
            authors, parents = alike(_authors(named["parent_post"], posts), parents)
            parents = authors.fill_null(parents)
            _tell_of_lost_links(table, named["parent_post"], parents, notes)
    found["node"], found["parent"] = alike(nodes, parents)
    return Parents(found, notes)


def _is_exact(table: Table, column: str) -> bool:
    return column in table.stated.typed


def _without_gaps(
    table: Table, column: str, clean: Columns, blank: gaps.Blank, notes: list[str]
) -> pl.Series:
    table = gaps.blanked(table, [column], gaps.words_of(blank))
    cells = table.frame[column]
    if _is_exact(table, column):
        return ids_of(table, column, blank_ok=True)
    if cells.dtype == pl.String and (blank is None or gaps.words_of(blank)):
        # R and databases write a word for "no parent". Unless someone has that name, it is a blank.
        words = set(cells.filter(cells.is_in(names.BLANKS)).unique()) - _gaps_in_use(clean)
        if words and not _has_own_blanks(table, cells):
            table = gaps.blanked(table, [column], words)
            notes.append(f"{', '.join(sorted(words))} in {column!r} taken as no parent")
    parents = ids_of(table, column, blank_ok=True)
    doubts = doubtful_parents(parents, clean)
    if doubts and not gaps.is_settled(blank, doubts) and not _has_own_blanks(table, parents):
        raise gaps.person_or_gap(table, [parents], doubts[0])
    return parents


def _has_own_blanks(table: Table, parents: pl.Series) -> bool:
    """Whether this is a saved log that shows how it writes "no parent"."""
    return parents.has_nulls() and table.stated.is_literal()


def _gaps_in_use(clean: Columns) -> set[str]:
    return {
        word for role in ("node", "post") if role in clean for word in gaps.gaps_among(clean[role])
    }


def doubtful_parents(parents: pl.Series, clean: Columns) -> list[str]:
    """Those such as -1 that have no row of their own, and so could mean "no parent"."""
    doubts = set(gaps.gaps_among(parents))
    if doubts:
        doubts -= _gaps_in_use(clean)
    if not parents.has_nulls() and _is_only_stranger(parents, clean, "0"):
        doubts.add("0")
    return sorted(doubts)


def _is_only_stranger(parents: pl.Series, clean: Columns, word: str) -> bool:
    if not (parents == (word if parents.dtype == pl.String else int(word))).any():
        return False
    strangers = parents.unique().cast(pl.String)
    for role in {"node", "post"} & set(clean):
        strangers = strangers.filter(~strangers.is_in(clean[role].cast(pl.String).implode()))
    return strangers.to_list() == [word]


def _without_kinds(parents: pl.Series, posts: Columns) -> pl.Series | None:
    """Reddit puts `t1_` or `t3_` before the id of a parent, but not before a post's own."""
    if "post" not in posts or parents.dtype != pl.String:
        return None
    sample = parents.drop_nulls().head(_SAMPLE)
    if sample.is_empty() or not sample.str.contains(_REDDIT_KIND).all():
        return None
    if posts["post"].cast(pl.String).str.contains(_REDDIT_KIND).any():
        return parents
    return parents.str.replace(_REDDIT_KIND, "")


def _tell_of_lost_links(
    table: Table, wanted: pl.Series, parents: pl.Series, notes: list[str]
) -> None:
    """Those to a post that is not in the table, where nothing else says who wrote it."""
    lost = wanted.filter(parents.is_null()).drop_nulls()
    if lost.is_empty():
        return
    notes.append(f"{len(lost):,} of the parent posts not among the rows")
    if len(lost) == wanted.count() and not is_saved(table):
        warnings.warn(
            f"No post in {wanted.name!r} of {table.name}, such as {lost[0]!r}, is among its rows, "
            "so none gives a parent. Add the posts that were answered, name the right column of "
            "ids with post= (--post), or pass parent=False (--no-parent).",
            DataWarning,
            stacklevel=2,
        )


def _holds_posts(table: Table, parents: pl.Series, clean: Columns, posts: Columns) -> bool:
    """Whether a column of parents names posts, and not people."""
    header = names.simplified(parents.name)
    if "post" not in clean or not parents.count() or _is_exact(table, parents.name):
        return False
    if is_joined(table, parents.name):
        return False
    if header in names.PARENT_PERSON | names.PARENT_POST:
        return header in names.PARENT_POST
    rows = pl.DataFrame({role: clean[role].cast(pl.String) for role in ("node", "post")})
    rows = rows.with_columns(time=clean["time"], parent=parents.cast(pl.String))
    of_posts = rows["parent"].is_in(posts["post"].cast(pl.String).implode()).sum()
    of_people = rows["parent"].is_in(posts["node"].cast(pl.String).implode()).sum()
    if not of_posts and (of_people or not header.endswith("id")):
        return False
    if of_posts and not of_people:
        return True
    originals = rows.select(parent="post", author="node", posted="time").unique("parent")
    links = rows.join(originals, on="parent")
    follows_clock = (links["posted"] > links["time"]).sum() <= _AGAINST_THE_CLOCK * links.height
    if (
        of_people and links.height == of_posts and (links["author"] == links["parent"]).all()
    ):  # both readings agree
        return False
    if of_posts >= _CLEARLY_MORE * of_people > 0 and follows_clock:
        return True
    if of_people >= _CLEARLY_MORE * of_posts > 0 or (
        of_people >= of_posts > 0 and not follows_clock
    ):
        return False
    raise InputError(
        f"In {table.name}, {parents.name!r} could hold the ids of people or of posts. If they are "
        f"posts, pass parent_post={parents.name!r} (--parent-post). If they are people, pass "
        "post=False (--no-post), or call the column 'parent_user'."
    )


def _authors(wanted: pl.Series, posts: Columns) -> pl.Series:
    ids, wanted = alike(posts["post"], wanted)
    return posts["node"].gather(rows_of(wanted, ids))


def rows_of(wanted: pl.Series, ids: pl.Series) -> pl.Series:
    """For each of `wanted`, the first row of `ids` that holds it, or null."""
    known = ids.to_frame("id").with_row_index("row").filter(pl.col("id").is_first_distinct())
    return wanted.to_frame("id").join(known, on="id", how="left", maintain_order="left")["row"]
