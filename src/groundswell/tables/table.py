"""A frame that remembers where it came from, so that errors can point at a line."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

from groundswell.errors import InputError, listing
from groundswell.hints import Column
from groundswell.tables.names import is_onset, is_step, is_time, simplified

Direction: TypeAlias = Literal["follows", "influences", "undirected"]
Shape: TypeAlias = Literal["edges", "contacts", "dyads", "adjacency-list", "matrix", "two-mode"]


def always() -> bool:
    return True


def _never() -> bool:
    return False


@dataclass(frozen=True)
class Stated:
    """What a format or an object says about its table, so that the caller need not."""

    roles: Mapping[str, str | None] = field(default_factory=dict)  # the column of each, or none
    direction: Direction | None = None
    nodes: pl.DataFrame | None = None  # `node` and attributes, of those who may have no edges
    kept: tuple[str, ...] = ()  # further columns that belong to the data
    typed: frozenset[str] = frozenset()  # columns whose values are to be taken just as they are
    # Whether ids mean what they say, so that `NA` or `total` is a person. It may take time to tell.
    is_literal: Callable[[], bool] = _never
    joined: tuple[str, ...] = ()  # columns that were made into one, and have no other role
    sides: tuple[pl.Series, pl.Series] | None = None  # of a two-mode table: people, then things
    start: Any = None  # of the period of observation
    end: Any = None


def _by_row_number(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame
    name: str = "the table"
    has_header: bool = True
    comments: tuple[str, ...] = ()  # the lines above the data
    notes: tuple[str, ...] = ()  # what the reader did that the user should know
    is_text: bool = False  # whether cells had no types of their own
    place: Callable[[int], str] = field(default=_by_row_number)
    may_have_marks: bool = True  # false when no cell holds any of . # +
    points_may_group: bool = False  # whether 1.200 could mean 1200
    stated: Stated = Stated()
    letters: Mapping[str, str] = field(default_factory=dict)  # of a workbook's columns
    remark: str = ""  # for a message about a column that is missing

    def fault(self, row: int, problem: str, column: str = "") -> InputError:
        place = self.place(row)
        if column in self.letters:
            place += f", cell {self.letters[column]}{place.removeprefix('row ')}"
        return InputError(f"{self.name}, {place}: {problem}")

    def refuse(self, bad: pl.Series, cells: pl.Series, problem: str) -> None:
        """Raise at the first row where `bad` holds. `{}` in `problem` stands for its cell."""
        if bad.any():
            row = first_true(bad)
            cell = cells[row]
            if cells.dtype.is_temporal():
                cell = str(cell).removesuffix("+00:00").removesuffix(" 00:00:00")
            raise self.fault(row, problem.replace("{}", listing([cell])), cells.name)

    def where(self, wanted: pl.Series) -> "Table":
        """The rows that are `wanted`, which still know their places."""
        wanted = wanted.fill_null(False)
        if wanted.all():
            return self
        old_place = self.place

        def place(row: int) -> str:
            return old_place(wanted.arg_true()[row])

        return replace(self, frame=self.frame.filter(wanted), place=place)

    def noting(self, note: str) -> "Table":
        return replace(self, notes=(*self.notes, note))

    def stating(self, **facts: Any) -> "Table":
        return replace(self, stated=replace(self.stated, **facts))

    def with_roles(self, **roles: str | None) -> "Table":
        return self.stating(roles={**self.stated.roles, **roles})

    def with_frame(self, frame: pl.DataFrame) -> "Table":
        """With other columns for the same rows."""
        return replace(self, frame=frame)

    def with_columns(self, *columns: pl.Series | pl.Expr) -> "Table":
        return self.with_frame(self.frame.with_columns(*columns))

    def at(self, rows: pl.Series) -> "Table":
        """These rows, in this order and as often as they are named. They know their places."""
        old_place = self.place
        frame = self.frame.select(pl.all().gather(rows))
        return replace(self, frame=frame, place=lambda row: old_place(rows[row]))

    def named(self, known: Collection[str], taken: Collection[str | None] = ()) -> list[str]:
        """The columns whose simplified names are `known`, apart from the `taken`."""
        return [name for name in self.others(taken) if simplified(name) in known]

    def column(self, given: Column, role: str) -> str:
        """The column that the caller gave by name or by position."""
        names = self.frame.columns
        if isinstance(given, str):
            if given in names:
                return given
            alike = [name for name in names if simplified(name) == simplified(given)]
            if len(alike) == 1:
                return alike[0]
            if given.isdecimal():
                given = int(given)
        if isinstance(given, int | np.integer) and 0 <= given < len(names):
            return names[given]
        raise InputError(f"{self.name} has no column {given!r} for {role}. {self.describe()}")

    def find(
        self,
        role: str,
        given: Column | None,
        fits: Callable[[str], bool],
        taken: Collection[str | None] = (),
    ) -> str | None:
        """The column given or stated for `role`, or else the only one whose name `fits`."""
        if given is not None:
            return self.column(given, role)
        if role in self.stated.roles:
            return self.stated.roles[role]
        return self.only(role, [name for name in self.others(taken) if fits(simplified(name))])

    def only(self, role: str, found: list[str]) -> str | None:
        """The one column that was `found` for `role`, if any was."""
        if len(found) > 1:
            raise InputError(
                f"{self.name} has several columns that could be the {role}: {listing(found)}. "
                f"Choose one with {role}= (--{role.replace('_', '-')}). {self.describe()}"
            )
        return found[0] if found else None

    def find_time(self, given: Column | None, taken: Collection[str | None]) -> str | None:
        """Of a line list's dates, that of birth is not the event's, and none beats onset."""
        named = self.find("time", given, lambda name: is_time(name) and "birth" not in name, taken)
        if named is None:
            return self.find("time", None, is_step, taken)
        header = simplified(named)
        is_settled = given is not None or "time" in self.stated.roles or header == "time"
        if is_settled or self.frame.width == 2:
            return named
        is_rival = is_step if "death" in header else is_onset
        rivals = [name for name in self.others([*taken, named]) if is_rival(simplified(name))]
        return self.only("time", [*rivals, named])

    def others(self, taken: Collection[str | None]) -> list[str]:
        """The columns that are not `taken`."""
        spent = {*taken, *self.stated.joined}
        return [name for name in self.frame.columns if name not in spent]

    def missing(self, role: str) -> InputError:
        return InputError(
            f"{self.name} has no column that is clearly the {role}. Name it with {role}= "
            f"(--{role}). {self.describe()}"
        )

    def describe(self) -> str:
        if self.has_header:
            return f"Its columns are {listing(self.frame.columns, 30)}.{self.remark}"
        first_row = self.frame.row(0) if self.frame.height else ()
        return (
            f"It has no header, so give columns by position, from 0 to {self.frame.width - 1}. "
            f"Its first row is {listing(first_row)}."
        )


def first_true(flags: pl.Series) -> int:
    return int(flags.arg_true()[0])


def stacked(tables: list[Table]) -> Table:
    """Tables with the same columns as one, whose rows still know their files."""
    first, *others = tables
    if not others:
        return first
    for table in others:
        if set(table.frame.columns) != set(first.frame.columns):
            raise InputError(
                f"{first.name} and {table.name} have different columns. {first.describe()} "
                f"{table.describe()} Give them the same, or read them one by one."
            )
    starts = np.cumsum([0, *(table.frame.height for table in tables)])
    places = [(table.name, table.place) for table in tables]

    def place(row: int) -> str:
        index = int(np.searchsorted(starts, row, "right")) - 1
        name, own_place = places[index]
        return f"{own_place(int(row - starts[index]))} of {name}"

    checks = [table.stated.is_literal for table in tables]
    whole = Table(
        pl.concat(_alike([table.frame for table in tables]), how="diagonal_relaxed"),
        f"{len(tables):,} files",
        has_header=first.has_header,
        notes=tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        is_text=any(table.is_text for table in tables),
        place=place,
        points_may_group=any(table.points_may_group for table in tables),
        stated=first.stated,
    )
    return whole.stating(
        typed=frozenset().union(*(table.stated.typed for table in tables)),
        is_literal=lambda: all(check() for check in checks),
        start=None,
        end=None,
    )


def _alike(frames: list[pl.DataFrame]) -> list[pl.DataFrame]:
    """With text for a column that holds dates in some frames and something else in others."""
    mixed = []
    for name in frames[0].columns:
        kinds = {frame.schema[name] for frame in frames if frame[name].count()}
        if len(kinds) > 1 and any(kind.is_temporal() for kind in kinds):
            mixed.append(name)
    return [frame.with_columns(pl.selectors.by_name(mixed).cast(pl.String)) for frame in frames]
