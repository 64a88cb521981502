"""Which two columns of a table are the ends of its edges."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.errors import InputError
from groundswell.hints import Column
from groundswell.tables import names
from groundswell.tables.calendars import UNIX_SECONDS
from groundswell.tables.names import simplified
from groundswell.tables.table import Direction, Shape, Table
from groundswell.tables.text.header import is_date, is_number

SAMPLE = 5000  # rows that show whether a column holds ids
_SHARED = 0.3  # of the ids of two columns; with so many in common, both hold the same people
_ENOUGH_ROWS = 20  # for it to mean something that a column rises
_BRACKETS = {"[": "]", "(": ")", "{": "}"}


class Ends(NamedTuple):
    first: str
    second: str
    says_follows: bool = False  # whether their names say that the first follows the second
    note: str = ""  # for the audit, if nothing but their position says so


def named_ends(
    table: Table, source: Column | None, target: Column | None
) -> tuple[str | None, str | None]:
    """Those that the caller, the format or the header names."""
    given = [table.column(column, "an end") for column in (source, target) if column is not None]
    if not given and "source" not in table.stated.roles:
        pair = _named_pair(table)
        if pair is not None:
            return pair
    first = table.find("source", source, (names.SOURCE | names.FOLLOWER).__contains__, given)
    second = table.find("target", target, (names.TARGET | names.FOLLOWED).__contains__, given)
    return first, second


def _named_pair(table: Table) -> tuple[str, str] | None:
    """Such as `Vertex 1` and `Vertex 2`, beside which a lone `Source` means something else."""
    if table.named({"source"}) and table.named({"target"}):
        return None
    for pair in names.PAIRS:
        first, second = (table.named({name}) for name in pair)
        goes_on = table.named({pair[1].replace("2", "3")}, second)
        if len(first) == len(second) == 1 and not goes_on:
            return first[0], second[0]
    return None


def find_ends(
    table: Table,
    source: Column | None,
    target: Column | None,
    spoken_for: Collection[str],
    direction: Direction | None,
    shape: Shape | None,
) -> Ends:
    """`spoken_for` holds the columns that the caller gave other roles."""
    if table.frame.width < 2:
        raise InputError(
            f"{table.name} has one column, and an edge needs two ids. If the separator is an "
            f"unusual one, give it with separator= (--separator). {table.describe()}"
        )
    first, second = named_ends(table, source, target)
    note = ""
    if first is None or second is None:
        first, second, _, note = _by_position(table, first, second, spoken_for, shape)
    if first == second:
        raise InputError(f"source and target are both the column {first!r}. They must differ.")
    names_follower = simplified(first) in names.FOLLOWER
    names_followed = simplified(second) in names.FOLLOWED
    # In "followee,follower" the first column does influence the second.
    is_given = source is not None or target is not None
    if (names_follower or names_followed) and not is_given and direction == "influences":
        first, second = sorted((first, second), key=table.frame.columns.index)
    return Ends(first, second, names_follower and names_followed, note)


def _by_position(
    table: Table,
    first: str | None,
    second: str | None,
    spoken_for: Collection[str],
    shape: Shape | None,
) -> Ends:
    columns = table.frame.columns[1:] if _has_row_numbers(table) else table.frame.columns
    is_open = first is None and second is None and shape is None
    if shape == "contacts" or (is_open and _holds_contacts(table, columns)):
        if len(columns) < 3:
            raise InputError(f"Contacts need a time and two people. {table.describe()}")
        return Ends(columns[1], columns[2], note="read as contacts: time, person, person")
    one, other, *rest = columns
    free = [name for name in (one, other) if name not in (first, second)]
    if len(free) != [first, second].count(None) or any(map(_has_another_meaning, free)):
        raise table.missing("source" if first is None else "target")
    with_roles = [*spoken_for, *table.named(names.WEIGHT | names.LAYER)]
    further = [name for name in rest if name not in with_roles]
    if shape is None and not table.stated.is_literal():
        _refuse_other_shapes(table, one, other, further)
    note = "nothing names the ends, so they are the first two columns" if further else ""
    return Ends(first or free[0], second or free[-1], note=note)


def _has_row_numbers(table: Table) -> bool:
    if not table.has_header or table.frame.width <= 2:
        return False
    column = table.frame.to_series()
    return simplified(column.name) in names.ROW_NUMBER and column.is_unique().all()


def _has_another_meaning(name: str) -> bool:
    header = simplified(name)
    return (
        header in names.WEIGHT or names.is_time(header) or (names.is_step(header) and header != "t")
    )


def text_sample(table: Table, column: str, rows: int = SAMPLE) -> pl.Series:
    """The first cells as text, or blanks if they cannot be ids."""
    cells = table.frame[column].head(rows)
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        return pl.Series(column, [None] * len(cells), pl.String)
    return cells.cast(pl.String).str.strip_suffix(".0")


def _ids_in(table: Table, column: str) -> set[str]:
    return set(text_sample(table, column).drop_nulls().unique())


def _shared(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


def _holds_contacts(table: Table, columns: list[str]) -> bool:
    """Whether the first three columns are clearly a time, a person and a person."""
    if len(columns) < 3 or simplified(columns[2]) in names.WEIGHT | names.LAYER:
        return False
    header = simplified(columns[0])
    cells = text_sample(table, columns[0], _ENOUGH_ROWS).drop_nulls()
    are_dates = len(cells) > 0 and all(map(is_date, cells))
    if names.is_time(header) or names.is_step(header) or are_dates:
        in_common = _ids_in(table, columns[1]) & _ids_in(table, columns[2])
        return len(columns) == 3 or bool(in_common)
    if not _rises(table, columns[0]) or not _are_same_people(table, *columns[:3]):
        return False
    times = table.frame[columns[0]].head(SAMPLE).cast(pl.Float64)
    steps = np.diff(times.to_numpy())
    is_ticking = len(times) >= _ENOUGH_ROWS and np.gcd.reduce(steps.astype(np.int64)) > 1
    return bool(is_ticking or times.is_between(*UNIX_SECONDS).all())


def _rises(table: Table, column: str) -> bool:
    numbers = text_sample(table, column).cast(pl.Float64, strict=False)
    is_finite = numbers.is_finite().fill_null(False).all()
    return bool(is_finite and numbers.is_sorted() and numbers.n_unique() > 1)


def _are_same_people(table: Table, one: str, other: str, third: str) -> bool:
    """Whether the second and third columns look more like a pair than the first two do."""
    seconds = text_sample(table, other)
    if (seconds == text_sample(table, third)).any():
        return False
    later = _shared(_ids_in(table, other), _ids_in(table, third))
    earlier = _shared(_ids_in(table, one), _ids_in(table, other))
    meet_themselves = len(seconds) >= _ENOUGH_ROWS and (text_sample(table, one) == seconds).any()
    return later > 2 * earlier or (later >= _SHARED and meet_themselves)


def _refuse_other_shapes(table: Table, one: str, other: str, further: list[str]) -> None:
    doubt = _doubt(table, one, other, further)
    if doubt:
        raise InputError(
            f"{table.name} looks like {doubt}. If its first two columns are the ends of edges, "
            "pass shape='edges' (--shape edges), or name others with source= and target= "
            f"(--source, --target). {table.describe()}"
        )


def _doubt(table: Table, one: str, other: str, further: list[str]) -> str:
    """What else the table could be, if its first two columns are unlikely to be edges."""
    if _is_cut_from_brackets(text_sample(table, one, _ENOUGH_ROWS).drop_nulls()):
        return "lists or tuples that were cut at their commas, so that ids would keep a bracket"
    if not further:
        return ""
    third = further[0]
    firsts = _ids_in(table, one)
    seconds = _ids_in(table, other)
    thirds = _ids_in(table, third)
    if len(seconds) == 1 and not any(map(str.isalnum, "".join(seconds))):
        return "it has an arrow or a dash between the ends"
    if len(further) > 1 and _are_marks(table, other) and _are_marks(table, third):
        return "a matrix, which shape='matrix' reads if it has nothing but labels and cells"
    may_be_pairs = _shared(seconds, thirds) >= _SHARED or not firsts & seconds
    is_long = table.frame.height >= _ENOUGH_ROWS
    may_be_times = _rises(table, one) or (
        is_long and _shared(firsts, seconds) < _SHARED < _shared(seconds, thirds)
    )
    if may_be_pairs and may_be_times and _are_same_people(table, one, other, third):
        return "contacts of time, person, person, which shape='contacts' reads"
    are_words = bool(thirds) and not any(map(is_number, thirds))
    if (len(thirds) < 2 and not are_words) or 2 * len(thirds & (firsts | seconds)) < len(thirds):
        return ""
    has_gaps = text_sample(table, third).has_nulls()
    if (are_words and firsts & seconds) or (has_gaps and not table.has_header):
        return "it has several edges in a row, which shape='adjacency-list' reads"
    if len(firsts) == min(table.frame.height, SAMPLE) and has_gaps:
        return "a survey with a column for each nomination, which shape='adjacency-list' reads"
    return "" if firsts & seconds else "it has its ids in other columns"


def _are_marks(table: Table, column: str) -> bool:
    """Whether a column is mostly zeros, as those of a matrix are, or only zeros and ones."""
    cells = text_sample(table, column).fill_null("0")
    return bool(2 * (cells == "0").sum() >= len(cells) > 2 or set(cells.unique()) == {"0", "1"})


def _is_cut_from_brackets(cells: pl.Series) -> bool:
    def is_open(cell: str) -> bool:
        return any((left in cell) != (right in cell) for left, right in _BRACKETS.items())

    return len(cells) > 0 and all(map(is_open, cells))
