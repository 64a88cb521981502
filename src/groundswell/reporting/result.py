"""A report as its user sees it, and the ways out of it."""

from __future__ import annotations

from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from groundswell.hints import FilePath
from groundswell.reporting.columns import units_of
from groundswell.reporting.first_screen import anchor, openings
from groundswell.reporting.handles import Handles
from groundswell.reporting.parts import Figure, Section
from groundswell.reporting.table_files import listed_file, whole_files
from groundswell.reporting.table_views import table_view
from groundswell.results.figures.saving import FIGURE_SUFFIXES, new_axes, save_figure
from groundswell.results.pages import framed, render
from groundswell.results.provenance import Provenance
from groundswell.results.serialising import to_json
from groundswell.results.words.answers import FIRM
from groundswell.runtime.watching import watching_methods
from groundswell.tables.clock import Clock
from groundswell.tables.guard import refuse_inputs
from groundswell.tables.workbook import Sheet, write_workbook
from groundswell.tables.writing import make_folder, suffix_of, write_table, write_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LONGEST_TEXT = 3000  # characters; labels can be of any length, and a paragraph must not be
_HEAVIEST_PAGE = (
    8_000_000  # characters, up to which long tables' files are added; more is hard to send
)


class Cover(NamedTuple):
    """What the page says besides its sections."""

    title: str
    notes: list[str]
    warning: str
    command: str  # that repeats it, if it came from one
    call: str  # likewise, in Python


@watching_methods
class Report:
    """The result of `report`. It shows itself in a notebook.

    Attributes
    ----------
    answers : polars.DataFrame
        The first screen: each `question`, its `answer`, the `strength` of the evidence, and the
        `section` that holds it.
    findings : list of str
        The sentences that open the sections.
    missing : dict of str to str
        For each section that is not there, why not and what would bring it.
    tables : dict of str to polars.DataFrame
        The numbers behind the page, in full.
    key : polars.DataFrame or None
        With pseudonyms: the `kind`, `id` and `name` behind each `pseudonym`. Keep it to yourself.
    title, warning : str
        The page's title, and what it says at the top if the log's ids fit the network poorly.
    provenance : dict
        What it takes to get the report again.
    """

    def __init__(
        self,
        sections: dict[str, Section],
        cover: Cover,
        handles: Handles,
        clock: Clock,
        key: pl.DataFrame | None,
        origin: Provenance,
    ) -> None:
        self.title = cover.title
        self.warning = cover.warning
        self.key = key
        self.provenance = origin
        self._cover = cover
        self._handles = handles
        self._clock = clock
        self._openings = openings(sections)
        self._sections = {name: each for name, each in sections.items() if not each.obstacle}
        self.missing = {name: each.obstacle for name, each in sections.items() if each.obstacle}
        rows = [(question, *answer, section) for question, answer, section in self._openings]
        self.answers = pl.DataFrame(
            rows, ["question", "answer", "strength", "section"], orient="row"
        )
        self.findings: list[str] = []
        self.tables: dict[str, pl.DataFrame] = {}
        self.figures: dict[str, Figure] = {}
        for section in self._sections.values():
            self.findings += section.findings
            self.tables |= {table.name: table.frame for table in section.tables}
            self.figures |= {shown.name: shown for shown in section.figures}

    @cached_property
    def html(self) -> str:
        """The whole page."""
        by_obstacle: dict[str, list[str]] = {}
        for heading, obstacle in self.missing.items():
            by_obstacle.setdefault(obstacle, []).append(heading)
        tables = [table for section in self._sections.values() for table in section.tables]
        listed = {table.name: listed_file(table) for table in tables}
        page_with = partial(
            render,
            "groundswell.reporting",
            "report.html",
            cover=self._cover,
            openings=self._openings,
            firm=FIRM,
            longest=_LONGEST_TEXT,
            sections=self._sections,
            missing=by_obstacle,
            has_pseudonyms=self.key is not None,
            version=self.provenance["version"],
            anchor=anchor,
            view_of=cache(lambda table: table_view(table, self._handles, self._clock)),
        )
        page = page_with(files=listed)
        whole = whole_files(tables, listed, _HEAVIEST_PAGE - len(page))
        return page_with(files=listed | whole) if whole else page

    @property
    def frame(self) -> pl.DataFrame:
        """Each `finding`, with its `section`."""
        rows = [
            (heading, finding)
            for heading, section in self._sections.items()
            for finding in section.findings
        ]
        return pl.DataFrame(rows, {"section": pl.String, "finding": pl.String}, orient="row")

    def save(self, path: FilePath) -> None:
        """Write the page. It works offline and makes no request.

        Parameters
        ----------
        path : str or path
            A file that ends in `.html`.
        """
        suffix_of(path, (".html", ".htm"))
        write_text(path, self.html)

    def save_tables(self, folder: FilePath) -> None:
        """Write each of `tables` as a CSV file.

        Parameters
        ----------
        folder : str or path
            It is made if need be.
        """
        files = {Path(folder, f"{name}.csv"): frame for name, frame in self.tables.items()}
        refuse_inputs(files)
        make_folder(folder)
        for path, frame in files.items():
            write_table(path, frame)

    def save_workbook(self, path: FilePath) -> None:
        """Write all of `tables` as one workbook, after a sheet that says what each is.

        Parameters
        ----------
        path : str or path
            A file that ends in `.xlsx`.
        """
        suffix_of(path, (".xlsx",))
        sheets = []
        for section in self._sections.values():
            for table in section.tables:
                about = f"{table.title}. {table.about} {units_of(table.frame, self._clock)}"
                ids = (*table.people, "item")
                sheets.append(Sheet(table.name, table.frame, " ".join(about.split()), ids))
        write_workbook(path, sheets)

    def save_figures(self, folder: FilePath, suffix: str = ".pdf") -> None:
        """Write each figure to a file of its own.

        Parameters
        ----------
        folder : str or path
            It is made if need be.
        suffix : {".pdf", ".svg", ".png"}, default ".pdf"
            The format.
        """
        suffix = suffix_of(f".{suffix.lstrip('.')}", FIGURE_SUFFIXES)
        files = {Path(folder, name + suffix): shown for name, shown in self.figures.items()}
        refuse_inputs(files)
        make_folder(folder)
        for path, shown in files.items():
            save_figure(shown.draw(new_axes()), path)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the running total or, without a log, the cores.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        first = self.figures.get("adoption") or next(iter(self.figures.values()))
        return first.draw(ax)

    def summary(self) -> str:
        """Give the four answers of the first screen.

        Returns
        -------
        str
            A line for each.
        """
        return "\n".join(
            f"- {question} ({answer.strength}): {answer.sentence}"
            for question, answer, _ in self._openings
        )

    def to_json(self) -> str:
        """Give the answers, the findings, what is missing, the warning and the provenance as JSON.

        Returns
        -------
        str
            One JSON object.
        """
        content = {
            "answers": self.answers,
            "findings": self.findings,
            "missing": self.missing,
            "warning": self.warning,
            "provenance": self.provenance,
        }
        return to_json(content)

    def __repr__(self) -> str:
        return f"<Report: {self.title}, {len(self.findings)} findings, {len(self.tables)} tables>"

    def _repr_html_(self) -> str:
        return framed(self.html, self.title)
