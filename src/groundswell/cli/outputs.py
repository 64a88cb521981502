"""Results to the terminal and to files."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

import groundswell as gs
from groundswell.errors import InputError
from groundswell.tables.guard import reserve_output

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

OUTPUT = Group("Output", sort_key=6)
FileToWrite = Annotated[Path | None, Parameter(group=OUTPUT)]
_MOST_ROWS = 20
_PIPED_WIDTH = 200  # characters, so that no cell is folded


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Output:
    output: Annotated[list[Path] | None, Parameter(alias="-o", consume_multiple=False)] = None
    """Write a table (.csv, .parquet), a figure (.png, .svg, .pdf) or .json. May be repeated."""
    json: bool = False
    """Print the result as JSON, for scripts."""

    def check(self, *more_suffixes: str) -> None:
        for path in self.output or ():
            check_output(path, (*gs.Result.suffixes, *more_suffixes))

    def give(
        self,
        result: gs.Result,
        *read: gs.Network | gs.EventLog | None,
        table: pl.DataFrame | None = None,
        written: pl.DataFrame | None = None,
    ) -> None:
        """Write the files, and print the result with the audits of what was `read`.

        `table` is printed, and `written` goes to files of tables, in place of the result's frame.
        """
        from groundswell.tables.writing import TABLE_SUFFIXES, write_table

        for path in self.output or ():
            if written is not None and str(path).lower().endswith(TABLE_SUFFIXES):
                write_table(path, written)
            else:
                result.save(path)
        tell(source.audit for source in read if source is not None)
        if self.json:
            print(result.to_json())
        else:
            print(printable(result.summary()))
            print_table(result.frame if table is None else table)
            if result.provenance["rng"] is not None:
                tell([f"--rng {result.provenance['rng']} gives this result again."])
        tell(f"Wrote {path}" for path in self.output or ())


def check_output(path: Path | None, suffixes: tuple[str, ...]) -> None:
    """Refuse now what would otherwise fail after the work is done."""
    from groundswell.tables.writing import suffix_of

    if path is None:
        return
    suffix_of(path, suffixes)
    path = path.expanduser()
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    reserve_output(path)


def check_pictures(*paths: Path | None) -> None:
    from groundswell.results.figures.saving import FIGURE_SUFFIXES

    for path in paths:
        check_output(path, FIGURE_SUFFIXES)


def check_table(path: Path | None) -> None:
    from groundswell.tables.writing import TABLE_SUFFIXES

    check_output(path, TABLE_SUFFIXES)


def write(table: Callable[[], pl.DataFrame], path: Path | None) -> None:
    from groundswell.tables.writing import write_table

    if path is not None:
        write_table(path, table())
        tell([f"Wrote {path}"])


def draw(plot: Callable[[], Axes], path: Path | None) -> None:
    if path is not None:
        gs.save_figure(plot(), path)
        tell([f"Wrote {path}"])


def printable(text: object) -> str:
    """Without the control characters by which an id could take over the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(text))


def tell(lines: Iterable[object]) -> None:
    """Remarks go to standard error, so that standard output holds the result alone."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def print_values(values: dict[str, object], as_json: bool) -> None:
    from groundswell.results.serialising import to_json

    lines = (f"{name}: {_cell(value)}" for name, value in values.items())
    print(to_json(values) if as_json else "\n".join(lines))


def print_table(frame: pl.DataFrame) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name, kind in frame.schema.items():
        table.add_column(
            Text(name), justify="right" if kind.is_numeric() else "left", overflow="fold"
        )
    for row in frame.head(_MOST_ROWS).iter_rows():
        table.add_row(*(Text(_cell(value)) for value in row))
    print()
    Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH).print(table)
    if frame.height > _MOST_ROWS:
        print(f" ... and {frame.height - _MOST_ROWS:,} more rows. Write them all with -o FILE.csv.")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return "" if value is None else printable(value)
