"""One self-contained HTML page from a network, a log, or both."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network, check_network
from groundswell.errors import InputError
from groundswell.hints import Duration, Executor, FilePath, Frame, PerNode, Rng
from groundswell.inference.covariates import covariates_of, entry_by_node, groups_by_node
from groundswell.reporting.contents import contents
from groundswell.reporting.sections import Figure, Section
from groundswell.reporting.study import Compute, Study
from groundswell.results.figures.saving import FIGURE_SUFFIXES, new_axes, save_figure
from groundswell.results.pages import framed, render
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.serialising import to_json
from groundswell.results.words.numbers import figure
from groundswell.runtime.progress import progress
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng
from groundswell.runtime.watching import watching_methods
from groundswell.tables.guard import refuse_inputs
from groundswell.tables.writing import make_folder, suffix_of, write_table, write_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Ids and column names can be of any length; the page must not be.
_LONGEST_TEXT = 2000
_LONGEST_CELL = 80


def report(
    net: Network | None = None,
    log: EventLog | None = None,
    *,
    window: Duration | None = None,
    groups: PerNode | None = None,
    covariates: Frame | Sequence[str] | None = None,
    entry: PerNode | None = None,
    title: str = "How it spread",
    note: str = "",
    command: str = "",
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Report:
    """Run every analysis that the inputs allow, and put the findings first.

    Parameters
    ----------
    net : Network, optional
        Who hears from whom.
    log : EventLog, optional
        Who did it when. One of the two is needed.
    window : number, str or timedelta, optional
        As in `cascades`.
    groups, covariates, entry : mapping or frame, optional
        As in `explain`.
    title, note : str, optional
        The page's title, and a line under it.
    command : str, optional
        Shown as the way to get the page again.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    threads, executor : optional
        Where the work is done, as in `ensemble`.

    Returns
    -------
    Report
        Its frame has `section` and `finding`.

    Examples
    --------
    >>> net = gs.preferential_attachment(60, m=2, rng=1)
    >>> log = gs.simulate(net, gs.IndependentCascade(p=0.6), seeds=[0], rng=1).events
    >>> gs.report(net, log, rng=1).save("report.html")
    """
    if net is None and log is None:
        raise InputError("A report needs a network (--network), a log (--events), or both.")
    compute = Compute(rng=settle_rng(rng), threads=threads, executor=executor)
    study = Study(net, log, window, groups, covariates, entry, compute)
    _check(study)
    match = None if log is None else study.timeline.match
    warning = str(match) if match and match.is_poor else ""
    are_given = {name: value is not None for name, value in study.known.items()}
    origin = provenance("report", study.rng, window=window, **are_given)
    return Report(_sections(study), title, note, warning, command, origin)


def _check(study: Study) -> None:
    """Faults in the inputs stop the report. Only thin data is left for a section to explain."""
    Workers(study.compute["threads"], study.compute["executor"])
    if study.net is not None:
        check_network(study.net)
    if study.log is not None:
        study.timeline.require_adopters()
    for name, value in {"window": study.window, **study.known}.items():
        if value is not None and (study.net is None or study.log is None):
            raise InputError(f"{name} applies only when there is both a network and a log.")
    if study.net is not None and study.log is not None:
        groups_by_node(study.groups, study.net, study.timeline)
        covariates_of(study.covariates, study.timeline)
        entry_by_node(study.entry, study.timeline)
    if study.window is not None:
        study.timeline.clock.duration(study.window, "window")


def _sections(study: Study) -> dict[str, Section]:
    sections = {}
    entries = contents(study)
    with progress("Writing the report", len(entries)) as show:
        for done, entry in enumerate(entries, start=1):
            try:
                section = entry.build(study)
            except InputError as error:
                section = Section(obstacle=str(error))
            if section is not None:
                sections[entry.heading] = section
            show(done)
    return sections


@watching_methods
class Report:
    """The result of `report`. It shows itself in a notebook.

    Attributes
    ----------
    findings : list of str
        The opening sentences.
    tables : dict of str to polars.DataFrame
        The numbers behind the page.
    title, warning : str
        The page's title, and what it says at the top if the log's ids fit the network poorly.
    provenance : dict
        What it takes to get the report again.
    """

    def __init__(
        self,
        sections: dict[str, Section],
        title: str,
        note: str,
        warning: str,
        command: str,
        origin: Provenance,
    ) -> None:
        self.title = title
        self.warning = warning
        self.provenance = origin
        self._sections = sections
        self._note = note
        self._command = command
        self.findings: list[str] = []
        self.tables: dict[str, pl.DataFrame] = {}
        self.figures: dict[str, Figure] = {}
        for section in sections.values():
            self.findings += section.findings
            self.tables |= section.tables
            self.figures |= {shown.name: shown for shown in section.figures}

    @cached_property
    def html(self) -> str:
        """The whole page."""
        sections = [
            (_anchor(heading), heading, _trimmed(section))
            for heading, section in self._sections.items()
        ]
        return render(
            "groundswell.reporting",
            "report.html",
            report=self,
            sections=sections,
            note=self._note,
            command=self._command,
            cell=_cell,
        )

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
        """Draw the first figure.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return next(iter(self.figures.values())).draw(ax)

    def summary(self) -> str:
        """List the findings.

        Returns
        -------
        str
            A line for each.
        """
        return "\n".join(f"- {finding}" for finding in self.findings)

    def to_json(self) -> str:
        """Give the findings, the warning and the provenance as JSON.

        Returns
        -------
        str
            One JSON object.
        """
        content = {
            "findings": self.findings,
            "warning": self.warning,
            "provenance": self.provenance,
        }
        return to_json(content)

    def __repr__(self) -> str:
        return f"<Report: {self.title}, {len(self.findings)} findings, {len(self.tables)} tables>"

    def _repr_html_(self) -> str:
        return framed(self.html, self.title)


def _anchor(heading: str) -> str:
    return re.sub(r"\W+", "-", heading.lower()).strip("-")


def _trimmed(section: Section) -> Section:
    findings = [line[:_LONGEST_TEXT] for line in section.findings]
    text = [line[:_LONGEST_TEXT] for line in section.text]
    return replace(section, findings=findings, text=text)


def _cell(value: object, column: pl.Series) -> str:
    if value is None:
        return "–"
    if isinstance(value, int) and column.name != "node":
        return f"{value:,}"
    return figure(value) if isinstance(value, float) else str(value)[:_LONGEST_CELL]
