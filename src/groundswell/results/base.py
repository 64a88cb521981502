"""What every result has in common."""

from __future__ import annotations

import html
from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import polars as pl

from groundswell.hints import FilePath
from groundswell.results.figures.saving import FIGURE_SUFFIXES, new_axes, save_figure
from groundswell.results.provenance import Provenance
from groundswell.results.serialising import to_json
from groundswell.runtime.watching import watching_methods
from groundswell.tables.writing import TABLE_SUFFIXES, suffix_of, write_table, write_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@watching_methods
class Result(ABC):
    """A table, a figure and some sentences. Every result pickles, and outlives its workers.

    Attributes
    ----------
    frame : polars.DataFrame
        The main table.
    provenance : dict
        The `function`, `parameters`, `rng` and `version` that give this result again.

    Examples
    --------
    >>> result = gs.core_numbers(gs.ring_network(5))
    >>> result.summary()
    'The innermost core is the 2-core, with 5 of 5 nodes.'
    >>> result.save("cores.csv")
    """

    provenance: Provenance
    headline: ClassVar[tuple[str, ...]] = ()  # the attributes that scripts want beside the frame
    suffixes: ClassVar[tuple[str, ...]] = (*TABLE_SUFFIXES, *FIGURE_SUFFIXES, ".json")

    if TYPE_CHECKING:  # some results set it at once, and others on first use

        @cached_property
        def frame(self) -> pl.DataFrame: ...

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        watching_methods(cls)

    @abstractmethod
    def summary(self) -> str:
        """Say the result in plain words.

        Returns
        -------
        str
            A few sentences.
        """

    @abstractmethod
    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the main figure.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """

    def to_json(self) -> str:
        """Give the main values, the summary, the frame and the provenance as JSON.

        Returns
        -------
        str
            One JSON object.
        """
        content = {name: getattr(self, name) for name in self.headline}
        content["summary"] = self.summary()
        content["frame"] = self.frame
        content["provenance"] = self.provenance
        return to_json(content)

    def save(self, path: FilePath) -> None:
        """Write the table, the figure or JSON.

        Parameters
        ----------
        path : str or path
            Its extension decides: `.csv`, `.tsv`, `.csv.gz`, `.parquet` or `.jsonl` for the table,
            `.png`, `.svg` or `.pdf` for the figure, or `.json`.
        """
        suffix = suffix_of(path, self.suffixes)
        if suffix in FIGURE_SUFFIXES:
            save_figure(self.plot(new_axes()), path)
        elif suffix == ".json":
            write_text(path, self.to_json())
        else:
            write_table(path, self.frame)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary()}>"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.summary())}</p>{self.frame._repr_html_()}"
