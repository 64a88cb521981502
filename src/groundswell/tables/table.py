"""A frame that remembers where it came from, so that errors can point at a line."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from groundswell.errors import InputError, listing
from groundswell.tables.names import STEP, is_time

Column: TypeAlias = str | int


def simplified(name: object) -> str:
    """A column name as it is compared: case, padding and the style of its gaps do not matter."""
    return "_".join(str(name).lower().replace("-", " ").replace(".", " ").split())


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame
    name: str = "the table"
    has_header: bool = True
    comments: tuple[str, ...] = ()  # the lines above the data
    notes: tuple[str, ...] = ()  # what the reader did that the user should know
    is_text: bool = False  # whether cells had no types of their own
    place: Callable[[int], str] = field(default=lambda row: f"row {row + 1}")
    may_have_marks: bool = True  # false when no cell holds any of . # +
    points_may_group: bool = False  # whether 1.200 could mean 1200

    def fault(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.place(row)}: {problem}")

    def refuse(self, bad: pl.Series, cells: pl.Series, problem: str) -> None:
        """Raise at the first row where `bad` holds. `{}` in `problem` stands for its cell."""
        if bad.any():
            row = int(bad.arg_true()[0])
            raise self.fault(row, problem.replace("{}", listing([cells[row]])))

    def keep(self, wanted: pl.Series) -> "Table":
        wanted = wanted.fill_null(False)
        if wanted.all():
            return self
        place = self.place
        return replace(
            self, frame=self.frame.filter(wanted), place=lambda row: place(wanted.arg_true()[row])
        )

    def column(self, given: Column, role: str) -> str:
        """The column that the caller gave by name or by position."""
        names = self.frame.columns
        if isinstance(given, str):
            alike = [name for name in names if simplified(name) == simplified(given)]
            if given in names or len(alike) == 1:
                return given if given in names else alike[0]
            given = int(given) if given.isdecimal() else given
        if isinstance(given, int | np.integer) and 0 <= given < len(names):
            return names[given]
        raise InputError(f"{self.name} has no column {given!r} for {role}. {self.describe()}")

    def find(
        self,
        role: str,
        given: Column | None,
        fits: Callable[[str], bool],
        taken: Collection[Any] = (),
    ) -> str | None:
        """The column given for `role`, or else the only one whose name `fits`, if there is one."""
        if given is not None:
            return self.column(given, role)
        found = [n for n in self.frame.columns if n not in taken and fits(simplified(n))]
        if len(found) > 1:
            raise InputError(
                f"{self.name} has several columns that could be the {role}: {listing(found)}. "
                f"Choose one with {role}= (--{role}). {self.describe()}"
            )
        return found[0] if found else None

    def find_time(self, given: Column | None, taken: Collection[Any]) -> str | None:
        return self.find("time", given, is_time, taken) or self.find(
            "time", None, STEP.__contains__, taken
        )

    def missing(self, role: str) -> InputError:
        return InputError(
            f"{self.name} has no column that is clearly the {role}. Name it with {role}= "
            f"(--{role}). {self.describe()}"
        )

    def describe(self) -> str:
        if self.has_header:
            return f"Its columns are {listing(self.frame.columns, 30)}."
        return (
            f"It has no header, so give columns by position, from 0 to {self.frame.width - 1}. "
            f"Its first row is {listing(self.frame.row(0) if self.frame.height else ())}."
        )


def as_series(values: Any, name: str = "") -> pl.Series:
    """A Polars series from any sequence. Values of mixed or unusual types become their text."""
    if isinstance(values, pl.Series):
        return values.alias(name)
    if hasattr(values, "iloc"):  # pandas, whose blanks come in several kinds
        plain = isinstance(values.dtype, np.dtype) and values.dtype != object
        values = values.to_numpy() if plain else values.astype(object).to_numpy(na_value=None)
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype != object:
        coarse = values.dtype.kind == "M" and np.datetime_data(values.dtype)[0] != "ns"
        return pl.Series(name, values.astype("datetime64[us]") if coarse else values)
    if isinstance(values, range):
        return pl.Series(name, values, dtype=pl.Int64)
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise InputError(f"Expected a list of values for {name or 'this'}, not {values!r}.")
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in values]
    cells = [None if cell != cell else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) <= 1 and not any(issubclass(kind, tuple | list | dict) for kind in kinds):
        try:
            series = pl.Series(name, cells)
            if series.dtype != pl.Object:
                return series
        except (TypeError, OverflowError, pl.exceptions.PolarsError):
            pass
    if kinds == {int, float}:  # 7.0 beside 7 is 7, and a long whole number must keep its digits
        cells = [
            int(c) if isinstance(c, float) and c % 1 == 0 and abs(c) < 2**53 else c for c in cells
        ]
    return pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)


def as_table(frame: Any, name: str = "the frame") -> Table:
    """A table from a Polars or pandas frame, or from a mapping of columns."""
    if isinstance(frame, Table):
        return frame
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return Table(frame.lazy().collect(), name)
    if not isinstance(frame, Mapping) and not hasattr(frame, "columns"):
        raise InputError(f"Expected a Polars or pandas frame, not a {type(frame).__name__}.")
    if any(getattr(getattr(frame, "index", None), "names", ())):
        frame = frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    columns = [as_series(values, str(label)) for label, values in frame.items()]
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{column.name} has {len(column)}" for column in columns)
        raise InputError(f"The columns must be equally long, but {lengths}.")
    if len({column.name for column in columns}) < len(columns):
        raise InputError(f"{name} has two columns of the same name. Rename one.")
    return Table(pl.DataFrame(columns), name)
