"""The tables in which networks and logs are saved, and what they say when they are read again.

A table with further columns begins in a fixed way, so that those come back with no option: a log
with `node,time,item,parent`, and a network with its two ends and `direction`.
"""

from dataclasses import replace

import polars as pl

from groundswell.errors import InputError
from groundswell.hints import FilePath
from groundswell.tables import marks
from groundswell.tables.calendars import format_of_numbers
from groundswell.tables.cells import alike, ids_of
from groundswell.tables.layouts import ENDS
from groundswell.tables.placeholders import strays_in
from groundswell.tables.roles.event_roles import DETAILS, ROLES, suggests_role
from groundswell.tables.roles.kept import values_of
from groundswell.tables.roles.parents import doubtful_parents
from groundswell.tables.table import Direction, Table
from groundswell.tables.writing import TABLE_SUFFIXES, suffix_of, write_table

_PERIOD = ("log:start", "log:end")
_ID_COLUMNS = ("node", "item", "parent", "post", "parent_post")


def has_further_columns(log: pl.DataFrame) -> bool:
    return not set(log.columns) <= set(ROLES)


def save_log(path: FilePath, frame: pl.DataFrame, period: pl.Series | None) -> None:
    """`period` holds the start and the end of observation, if they are to be written."""
    suffix = suffix_of(path, TABLE_SUFFIXES)
    in_doubt = _columns_in_doubt(frame)
    for column in frame:
        if column.name != "time" and marks.is_lost(column, suffix, column.name in _ID_COLUMNS):
            in_doubt.add(column.name)
    if has_further_columns(frame):
        in_doubt.update(
            role for role in ("item", "parent") if role in frame.columns and not frame[role].count()
        )
        absent = {role: pl.lit(None, pl.String) for role in ROLES if role not in frame.columns}
        frame = frame.with_columns(**absent).select(*ROLES, pl.exclude(ROLES))
    elif "parent" in frame.columns and not frame["parent"].count():
        in_doubt.discard("parent")
    if period is not None:
        ends = [period.slice(at, 1).extend_constant(None, frame.height - 1) for at in (0, 1)]
        frame = frame.hstack([end.alias(name) for end, name in zip(ends, _PERIOD, strict=True)])
        in_doubt.update(_PERIOD)
    write_table(path, marks.marked(frame, in_doubt, suffix))


def _columns_in_doubt(frame: pl.DataFrame) -> set[str]:
    """Those that a reader would ask about, or take for something else, whatever the format."""
    in_doubt = set()
    times = frame["time"]
    has_strays = any(stray is not None for stray in strays_in(times))
    if has_strays or _look_like_dates(times) or (len(times) and not times.count()):
        in_doubt.add("time")
    if "parent" in frame.columns:
        may_be_posts = "post" in frame.columns and "parent_post" not in frame.columns
        if may_be_posts or _may_be_gaps(frame, "parent"):
            in_doubt.add("parent")
    if "parent_post" in frame.columns and _may_be_gaps(frame, "parent_post"):
        in_doubt.add("parent_post")
    if any(suggests_role(name) for name in frame.columns if name not in ROLES + DETAILS):
        in_doubt.add("node")
    return in_doubt


def _look_like_dates(times: pl.Series) -> bool:
    try:
        return times.dtype.is_numeric() and bool(format_of_numbers(Table(times.to_frame()), times))
    except InputError:
        return True


def _may_be_gaps(frame: pl.DataFrame, column: str) -> bool:
    known: dict[str, pl.Series] = {
        role: frame[role] for role in ("node", "post") if role in frame.columns
    }
    return bool(doubtful_parents(frame[column], known))


def as_saved_log(table: Table) -> Table:
    """With what its layout says, if this is a log that was saved with further columns."""
    columns = tuple(table.frame.columns)
    further = [name for name in columns[len(ROLES) :] if name not in _PERIOD]
    if columns[: len(ROLES)] != ROLES or not further:
        return table
    blanks = [role for role in ("item", "parent") if not table.frame[role].count()]
    absent = [role for role in blanks if role not in table.stated.typed]
    present = {role: role for role in ROLES + DETAILS if role in columns and role not in absent}
    # Only Groundswell writes types, and it calls each role by its own name.
    roles = (dict.fromkeys(ROLES + DETAILS) if table.stated.typed else {}) | present
    if set(_PERIOD) <= set(columns):
        start, end = (table.frame[name].min() for name in _PERIOD)
        table = table.stating(start=start, end=end)
    table = table.with_frame(table.frame.drop(*absent, *_PERIOD, strict=False))
    return table.stating(roles=roles, kept=tuple(further))


def save_edge_list(path: FilePath, arcs: pl.DataFrame, nodes: pl.DataFrame, directed: bool) -> None:
    """`arcs` has `source`, `target` and further columns, and lists an undirected edge both ways."""
    suffix = suffix_of(path, TABLE_SUFFIXES)
    direction: Direction = "follows" if directed else "undirected"
    first, second = ENDS[direction]
    ends = {first: "target", second: "source"} if directed else {first: "source", second: "target"}
    columns = [arcs[old].alias(new) for new, old in ends.items()]
    further = arcs.drop("source", "target")
    if nodes.width > 1 or set(further.columns) - {"weight"}:
        columns.append(pl.repeat(direction, arcs.height, eager=True).alias("direction"))
    frame = pl.DataFrame([*columns, *further])
    if nodes.width > 1:
        for end in (first, second):
            titles = {name: f"{end}:{name}" for name in nodes.columns} | {"node": end}
            frame = frame.join(nodes.rename(titles), on=end, how="left", maintain_order="left")
    holds_ids = (first, second, "layer")
    lost = [
        column.name
        for column in frame
        if column.name != "weight" and marks.is_lost(column, suffix, column.name in holds_ids)
    ]
    dates = [name for name in ("since", "until") if name in frame.columns]
    lost += [name for name in dates if _look_like_dates(frame[name])]
    write_table(path, marks.marked(frame, lost, suffix))


def as_saved_network(table: Table) -> Table | None:
    """With what its layout says, or None unless it was saved with further columns."""
    columns = table.frame.columns
    for direction, ends in ENDS.items():
        if columns[:3] != [*ends, "direction"] or table.frame["direction"].dtype != pl.String:
            continue
        if (table.frame["direction"] == direction).all():
            return _with_stated_columns(table, direction)
    return None


def _with_stated_columns(table: Table, direction: Direction) -> Table:
    first, second = ENDS[direction]
    columns = table.frame.columns
    of_nodes = [name for name in columns if name.startswith((f"{first}:", f"{second}:"))]
    nodes = _attributes_of_ends(table, first, second) if of_nodes else None
    frame = table.frame.drop(pl.selectors.by_name("direction", *of_nodes))
    roles = {role: role if role in columns else None for role in ("weight", "layer")}
    return replace(table, frame=frame).stating(
        roles={"source": first, "target": second, **roles},
        direction=direction,
        nodes=nodes,
        kept=tuple(name for name in frame.columns[2:] if name not in roles),
    )


def _attributes_of_ends(table: Table, first: str, second: str) -> pl.DataFrame:
    parts = []
    for end, ids in zip(
        (first, second), alike(ids_of(table, first), ids_of(table, second)), strict=True
    ):
        own = [name for name in table.frame.columns if name.startswith(f"{end}:")]
        attributes = [values_of(table, name).alias(name.partition(":")[2]) for name in own]
        parts.append(pl.DataFrame([ids.alias("node"), *attributes]))
    return pl.concat(parts, how="diagonal_relaxed").unique("node", maintain_order=True)
