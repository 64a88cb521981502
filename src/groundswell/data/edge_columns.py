"""Which two columns of a table are the ends of its edges."""

import polars as pl

from groundswell.errors import InputError
from groundswell.tables import names
from groundswell.tables.table import Column, Table, simplified

_SAMPLE = 5000


def end_columns(
    table: Table,
    first: Column | None,
    second: Column | None,
    weight: Column | None,
    direction: str | None,
) -> tuple[str, str, bool]:
    """The two columns of ids, and whether their names say that the first follows the second."""
    columns = table.frame.columns
    if len(columns) < 2:
        raise InputError(
            f"{table.name} has one column, and an edge needs two ids. If the separator is an "
            f"unusual one, give it with separator= (--separator). {table.describe()}"
        )
    given = [table.column(column, "an end") for column in (first, second) if column is not None]
    source = table.find("source", first, (names.SOURCE | names.FOLLOWER).__contains__, given)
    target = table.find("target", second, (names.TARGET | names.FOLLOWED).__contains__, given)
    if source is None or target is None:
        source, target = _by_position(table, source, target, weight)
    if source == target:
        raise InputError(f"source and target are both the column {source!r}. They must differ.")
    says = simplified(source) in names.FOLLOWER, simplified(target) in names.FOLLOWED
    # In "followee,follower" the first column does influence the second.
    if any(says) and not given and direction == "influences":
        source, target = sorted((source, target), key=columns.index)
    return source, target, all(says)


def _by_position(
    table: Table, source: str | None, target: str | None, weight: Column | None
) -> tuple[str, str]:
    columns = table.frame.columns
    numbered = table.has_header and len(columns) > 2 and simplified(columns[0]) in names.ROW_NUMBER
    numbered = numbered and table.frame[columns[0]].is_unique().all()
    one, other, *rest = columns[int(numbered) :]
    free = [name for name in (one, other) if name not in (source, target)]
    if len(free) != (source is None) + (target is None) or any(
        simplified(name) in names.WEIGHT or names.is_time(simplified(name)) for name in free
    ):
        raise table.missing("source" if source is None else "target")
    weights = None if weight is None or isinstance(weight, bool) else table.column(weight, "weight")
    if doubt := _doubt(
        table,
        one,
        other,
        [name for name in rest if name != weights and simplified(name) != "weight"],
    ):
        raise InputError(
            f"{table.name} looks like {doubt}. If two of its columns are the ends of edges, name "
            f"them with source= and target= (--source, --target). {table.describe()}"
        )
    return source or free[0], target or free[-1]


def _doubt(table: Table, one: str, other: str, rest: list[str]) -> str:
    """What else the table could be, if its first two columns are unlikely to be edges."""
    if not rest:
        return ""
    sample = table.frame.head(_SAMPLE).select(
        pl.col(pl.String, pl.Int32, pl.Int64, pl.Float64).cast(pl.String)
    )
    if not {one, other, rest[0]} <= set(sample.columns):
        return ""
    firsts, seconds, thirds = (set(sample[name].drop_nulls()) for name in (one, other, rest[0]))
    square = table.frame.width - table.frame.height in (0, 1)
    if (
        square
        and (len(rest) > 2 or seconds | thirds <= {"0", "1", "0.0", "1.0"})
        and not table.frame.null_count().max_horizontal().item()
    ):
        numbers = sample[:, 1:].select(pl.all().cast(pl.Float64, strict=False).is_not_null().all())
        if all(numbers.row(0)):
            return "an adjacency matrix, which Network.from_scipy takes"
    are_ids = len(thirds) > 1 and 2 * len(thirds & (firsts | seconds)) >= len(thirds)
    if are_ids and not table.has_header and sample[rest[0]].has_nulls():
        return "an adjacency list, with several edges on a line"
    return "it has its ids in other columns" if are_ids and not firsts & seconds else ""
