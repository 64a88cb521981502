"""Which column of a table of events plays which role."""

import re
from collections.abc import Collection, Mapping

import polars as pl

from groundswell.errors import InputError, listing
from groundswell.hints import Column
from groundswell.tables import gaps, names
from groundswell.tables.calendars import UNIX_SECONDS, with_joined_dates
from groundswell.tables.cells import as_head_counts, try_numbers
from groundswell.tables.names import simplified
from groundswell.tables.roles.relations import with_joined_parents
from groundswell.tables.table import Table
from groundswell.tables.text.header import is_date

ROLES = ("node", "time", "item", "parent")
DETAILS = ("post", "parent_post", "name", "parent_name", "audience")  # roles that a log can lack

_SAMPLE = 5000  # rows that show what a column holds
_FEW_ROWS = 20  # so few may all differ by chance
_RENAMING = 1.2  # names for each account; more, and the two columns are not of the same people
_ABOUT_A_PERSON = re.compile(r"(user|author|account|owner|creator).*(id|name|handle)$|_by$|user$")


def find_roles(
    table: Table, given: Mapping[str, Column | bool | None]
) -> tuple[Table, dict[str, str]]:
    """The column of each role that has one, and the table that they are in.

    `given` holds what the caller said for each role: a column, False for none, or None.
    """
    said = {
        role: None if at is False else table.column(role if at is True else at, role)
        for role, at in given.items()
        if at is not None
    }
    overruled = {
        role: None for role, column in table.stated.roles.items() if column in said.values()
    }
    if "parent" in said:
        overruled |= {"parent_post": None, "parent_name": None}
    overruled = {role: None for role in overruled if role in table.stated.roles}
    table = table.with_roles(**overruled | said)
    if table.has_header:
        table = with_joined_parents(with_joined_dates(table))
    found = dict(table.stated.roles)
    for role, find in _FINDERS.items():
        if role not in found:
            found[role] = find(table, found)
    if len(table.others(())) == 2:
        found |= _by_position(table, found)
    for role in ("node", "time"):
        if found[role] is None:
            raise table.missing(role)
    columns = {role: column for role, column in found.items() if column is not None}
    _require_apart(table, columns)
    return table, columns


Found = Mapping[str, str | None]


def _require_apart(table: Table, columns: dict[str, str]) -> None:
    """A name may be the node's own id, and an item may be a post."""
    parts = [columns[role] for role in ROLES if role in columns]
    if len(set(parts)) < len(parts):
        raise InputError(f"One column cannot play two parts, as in {columns}. {table.describe()}")


def _time(table: Table, found: Found) -> str | None:
    return table.find_time(None, found.values())


def _item(table: Table, found: Found) -> str | None:
    columns = table.named(names.ITEM, found.values())
    return table.only("item", table.named({"item"}, found.values()) or _ids_before_names(columns))


def _parent(table: Table, found: Found) -> str | None:
    taken = found.values()
    columns = table.named({"parent"}, taken) or table.named(names.PARENT, taken)
    return table.only("parent", _ids_before_names(columns))


def _parent_post(table: Table, found: Found) -> str | None:
    if "parent" in table.stated.roles and found["parent"] is None:  # parents were declined
        return None
    columns = table.named(names.PARENT_POST, found.values())
    if len(columns) > 1 and found["parent"] is not None:
        return None
    return table.only("parent", columns)


def _ids_before_names(columns: list[str]) -> list[str]:
    """Of `cascade_id` and `cascade_name`, the id."""
    ids = [column for column in columns if _is_id(column)]
    others = [simplified(column) for column in columns if column not in ids]
    return ids if len(ids) == 1 and all(other.endswith("name") for other in others) else columns


def _is_id(column: str) -> bool:
    return simplified(column).endswith(("id", "id_str"))


def _node(table: Table, found: Found) -> str | None:
    taken = found.values()
    people = table.named(names.NODE, taken)
    bare_ids = table.named({"id"}, taken)
    if not people and bare_ids:
        return _bare_id_as_node(table, bare_ids[0], taken)
    if bare_ids and not _holds_posts(table, bare_ids[0], {**found, "node": people[0]}):
        people += bare_ids
    people = people or table.named(names.LESSER_NODE, taken)
    ids = [column for column in people if _is_id(column)]
    others = [column for column in people if column not in ids]
    if len(ids) == 1 and all(_go_together(table, ids[0], other) for other in others):
        return ids[0]
    return table.only("node", people)


def _bare_id_as_node(table: Table, column: str, taken: Collection[str | None]) -> str:
    """A column called `id` holds the people, unless the rows look like posts."""
    others = table.others([column, *taken])
    signs = [name for name in others if _ABOUT_A_PERSON.search(simplified(name))]
    signs += table.named(names.TEXT | {"poster", "sender", "from"}, taken)
    if signs and table.frame[column].is_unique().all():
        raise InputError(
            f"In {table.name}, {column!r} could hold the ids of people or of posts, as there is "
            f"also {listing(signs)}. Name the column of people with node= (--node). "
            f"{table.describe()}"
        )
    return column


def _go_together(table: Table, ids: str, other: str) -> bool:
    """Whether two columns are about the same people."""
    pairs = _text_sample(table, ids, other).drop_nulls().unique()
    return pairs.height <= _RENAMING * min(column.n_unique() for column in pairs)


def _text_sample(table: Table, *columns: str) -> pl.DataFrame:
    sample = [table.frame[column].head(_SAMPLE) for column in columns]
    return pl.DataFrame([_as_text(cells) for cells in sample])


def _as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        return pl.Series(cells.name, [None] * len(cells), pl.String)
    return cells.cast(pl.String).str.strip_suffix(".0")


def _post(table: Table, found: Found) -> str | None:
    taken = found.values()
    columns = table.named(names.POST, taken) or table.named({"id_str"}, taken)
    posts = [
        each for each in columns or table.named({"id"}, taken) if _holds_posts(table, each, found)
    ]
    return posts[0] if len(posts) == 1 else None


def _holds_posts(table: Table, column: str, found: Found) -> bool:
    """Whether each value stands for one event, though its row may be there twice."""
    cells = table.frame[column]
    if cells.dtype.is_nested() or cells.dtype == pl.Object or not cells.count():
        return False
    if cells.drop_nulls().is_unique().all():
        return True
    keys = [column, *filter(None, [found.get("item")])]
    events = [*keys, *filter(None, [found.get("node"), found.get("time")])]
    rows = table.frame.select(pl.selectors.by_name(events)).filter(cells.is_not_null())
    is_plain = not any(kind.is_nested() or kind == pl.Object for kind in rows.dtypes)
    return is_plain and rows.n_unique(keys) == rows.n_unique()


def _name(table: Table, found: Found) -> str | None:
    node = found["node"]
    if node is None:
        return None
    for known in (names.HANDLE, names.NODE, names.NAME):
        for column in table.named(known, found.values()):
            if not _is_id(column) and _names_them(table, node, column):
                return column
    return None


def _names_them(table: Table, node: str, column: str) -> bool:
    is_text = table.frame[column].dtype in (pl.String, pl.Categorical, pl.Enum)
    pairs = _text_sample(table, node, column).drop_nulls().unique()
    return is_text and 0 < pairs.height <= _RENAMING * pairs[node].n_unique()


def _parent_name(table: Table, found: Found) -> str | None:
    if found["parent"] is None or found["name"] is None:
        return None
    columns = table.named(names.PARENT_PERSON | {"parent_name"}, found.values())
    return columns[0] if len(columns) == 1 and not _is_id(columns[0]) else None


def _audience(table: Table, found: Found) -> str | None:
    columns = table.named(names.AUDIENCE, found.values())
    if len(columns) != 1 or table.frame[columns[0]].dtype.is_nested():
        return None
    cells = as_head_counts(table.frame[columns[0]])
    counts = cells.cast(pl.Float64, strict=False)
    are_counts = counts.count() == cells.count() and (counts.is_finite() & (counts >= 0)).all()
    return columns[0] if are_counts and table.frame.width > 2 else None


_FINDERS = {
    "time": _time,
    "item": _item,
    "parent": _parent,
    "parent_post": _parent_post,
    "node": _node,
    "post": _post,
    "name": _name,
    "parent_name": _parent_name,
    "audience": _audience,
}


def _by_position(table: Table, found: Found) -> dict[str, str | None]:
    """A table of just two columns holds the node and the time."""
    missing = [role for role in ("node", "time") if found[role] is None]
    free = table.others(found.values())
    if len(missing) == len(free) == 2 and _holds_moments(table, free[0]):
        if not _holds_moments(table, free[1]) and table.frame[free[0]].dtype.is_numeric():
            raise InputError(
                f"The first column of {table.name} could hold people or times. Name the two with "
                f"node= and time= (--node, --time). {table.describe()}"
            )
        if not _holds_moments(table, free[1]):
            free.reverse()
    return dict(zip(missing, free, strict=False))


def _holds_moments(table: Table, column: str) -> bool:
    """Whether it holds dates, or Unix seconds in rising order."""
    cells = table.frame[column].drop_nulls()
    if cells.dtype.is_numeric():
        is_unix = len(cells) > 1 and try_numbers(table, cells).is_between(*UNIX_SECONDS).all()
        return bool(is_unix and (cells.is_sorted() or column == table.frame.columns[1]))
    sample = _as_text(cells.head(20)).drop_nulls()
    return len(sample) > 0 and all(map(is_date, sample))


def ask_about_unused(table: Table, columns: Mapping[str, str], aside: Collection[str]) -> None:
    """Refuse to drop a column that may hold items or parents. Those set `aside` are not dropped."""
    taken = [*columns.values(), *aside]
    if "item" not in columns and "item" not in table.stated.roles:
        for column in table.named(names.MAYBE_ITEM, taken):
            if _holds_groups(table.frame[column]):
                raise _could_be(table, column, "item", "separate contagions")
    if {"parent", "parent_post"} & set(table.stated.roles):
        return
    known = [columns[role] for role in ("node", "post", "name") if role in columns]
    parents = [columns[role] for role in ("parent", "parent_post") if role in columns]
    for column in filter(names.may_be_parent, table.others(taken)):
        if not parents and any(_points_at(table, column, ids) for ids in known):
            raise _could_be(table, column, "parent", "say whom each event came from")
        if parents and _adds_links(table, column, parents, known):
            table.only("parent", [parents[0], column])


def _adds_links(table: Table, column: str, parents: list[str], known: list[str]) -> bool:
    """Whether it names other people or posts in rows that have no parent."""
    cells = _as_text(table.frame[column])
    for parent in parents:
        cells = cells.set(~gaps.is_gap(table.frame[parent], [*gaps.GAPS, ""]), None)
    for own in known:
        cells = cells.set((cells == _as_text(table.frame[own])).fill_null(False), None)
    return any(_points_at(table.with_columns(cells), column, ids) for ids in known)


def _holds_groups(cells: pl.Series) -> bool:
    """Whether there are several values. Those of which no two are alike only label their rows."""
    if cells.dtype == pl.List:
        cells = cells.explode()
    values = _as_text(cells).drop_nulls()
    is_label = len(values) > _FEW_ROWS and values.is_unique().all()
    return values.n_unique() > 1 and not is_label


def _points_at(table: Table, column: str, ids: str) -> bool:
    values = _as_text(table.frame[column]).drop_nulls().unique()
    if set(values.head(3)) <= {"0", "1"}:  # a flag
        return False
    known = _as_text(table.frame[ids]).str.to_lowercase()
    return bool(values.str.to_lowercase().str.strip_prefix("@").is_in(known.implode()).any())


def _could_be(table: Table, column: str, role: str, purpose: str) -> InputError:
    return InputError(
        f"{table.name} has the column {column!r}, which could {purpose}. Use it with "
        f"{role}={column!r} (--{role} {column}), or leave it aside with {role}=False (--no-{role})."
    )


def suggests_role(column: str) -> bool:
    """Whether a reader might give a role to a column of this name."""
    known = names.ITEM | names.PARENT | names.PARENT_POST | names.POST | names.NODE | names.NAME
    return simplified(column) in known | names.AUDIENCE | {"id", "id_str"}
