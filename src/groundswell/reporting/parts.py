"""What a section of the report holds."""

from __future__ import annotations

import base64
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import polars as pl

from groundswell.results.figures.saving import for_a_page, new_axes
from groundswell.results.figures.style import reworded
from groundswell.results.player import Player
from groundswell.results.words.answers import Answer

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CELLS = 16_000  # of a table that the page lists whole
_FIRST_ROWS = 1000  # of a longer one; a million would make the page too heavy to send


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    reading: str  # a line on how to read it
    draw: Callable[[Axes | None], Axes]

    @cached_property
    def source(self) -> str:
        image = for_a_page(self.draw(new_axes()))
        return "data:image/svg+xml;base64," + base64.b64encode(image).decode()


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    title: str
    frame: pl.DataFrame
    about: str = ""  # what its columns mean
    is_open: bool = False  # otherwise it is folded within its section
    people: tuple[str, ...] = ("node", "starter", "parent")  # columns of ids
    hidden: tuple[str, ...] = ()  # columns that only its files have
    rows_in_page: int | None = None  # by default, as many as keep the page light
    group: str | None = None  # a column to filter by
    stories: list[dict[str, Any]] | None = None  # what each row opens to

    @property
    def cells(self) -> int:
        return self.frame.height * self.frame.width

    @property
    def listed(self) -> pl.DataFrame:
        """The rows that the page shows, sorts and filters."""
        affordable = self.frame.height if self.cells <= _MOST_CELLS else _FIRST_ROWS
        return self.frame.head(self.rows_in_page or affordable)


@dataclass
class Section:
    findings: list[str] = field(default_factory=list)  # these stay in view when the rest folds
    text: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    method: str = ""
    player: Player | None = None
    answer: Answer | None = None  # to one of the first screen's questions
    is_open: bool = False
    obstacle: str = ""  # why there is no such section, and what would bring it

    def reworded(self, reword: Callable[[str], str]) -> Section:
        """With other words in its sentences, and on its figures' axes."""
        figures = [replace(each, draw=partial(_drawn, each.draw, reword)) for each in self.figures]
        findings = list(map(reword, self.findings))
        return replace(self, findings=findings, text=list(map(reword, self.text)), figures=figures)


def _drawn(
    draw: Callable[[Axes | None], Axes], reword: Callable[[str], str], ax: Axes | None
) -> Axes:
    return reworded(draw(ax), reword)
