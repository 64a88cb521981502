"""Several events side by side."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from groundswell.data.network import Network
from groundswell.errors import InputError
from groundswell.hints import Executor, Id, Rng
from groundswell.results.base import Result
from groundswell.results.figures import superstar as figures
from groundswell.results.provenance import provenance
from groundswell.results.words import superstar as words
from groundswell.runtime.streams import settle_rng
from groundswell.superstar.fitting import SuperstarFit, fit_superstar

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def compare_superstars(
    events: Mapping[Any, Network],
    *,
    superstar: Id | None = None,
    level: float = 0.95,
    runs: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> SuperstarTable:
    """Fit the superstar model to several graphs, and set them in one table.

    Parameters
    ----------
    events : mapping of name to Network
        The retweet graph of each event.
    superstar, level, runs, rng, threads, executor : optional
        As in `fit_superstar`.

    Returns
    -------
    SuperstarTable
        Its frame has `event`, `superstar`, `n`, `edges`, `degree`, `runner_up`, `p`, `low`, `high`,
        `error_superstar`, `error_attachment`, `closer` and `p_value`.

    Examples
    --------
    >>> trees = {"small": gs.superstar_tree(50, 1), "large": gs.superstar_tree(500, 1)}
    >>> gs.compare_superstars(trees).frame.select("event", "n", "p").rows()
    [('small', 50, 1.0), ('large', 500, 1.0)]
    """
    if not isinstance(events, Mapping) or not events:
        raise InputError("compare_superstars needs a mapping from names to networks.")
    rng = settle_rng(rng)
    fits = {}
    for name, net in events.items():
        try:
            fits[str(name)] = fit_superstar(
                net,
                superstar=superstar,
                level=level,
                runs=runs,
                rng=rng,
                threads=threads,
                executor=executor,
            )
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return SuperstarTable(fits, rng)


def _row(event: str, fit: SuperstarFit) -> dict[str, object]:
    low, high = fit.interval
    return {
        "event": event,
        "superstar": str(fit.superstar),
        "n": fit.n,
        "edges": fit.n_edges,
        "degree": fit.degree,
        "runner_up": fit.runner_up,
        "p": fit.p,
        "low": low,
        "high": high,
        "error_superstar": fit.errors["superstar"][0],
        "error_attachment": fit.errors["attachment"][0],
        "closer": fit.closer,
        "p_value": fit.p_value,
    }


class SuperstarTable(Result):
    """The result of `compare_superstars`.

    Attributes
    ----------
    frame : polars.DataFrame
        One row an event, with the errors at degree 1 of the laws of a tree.
    fits : dict of str to SuperstarFit
        Each fit in full.
    """

    def __init__(self, fits: dict[str, SuperstarFit], rng: int) -> None:
        self.fits = fits
        self.frame = pl.DataFrame([_row(event, fit) for event, fit in fits.items()])
        self.provenance = provenance("compare_superstars", rng, events=list(fits))

    def summary(self) -> str:
        return words.several({event: fit.facts for event, fit in self.fits.items()})

    def plot(self, ax: Axes | None = None) -> Axes:
        if len(self.fits) > 1:
            return figures.largest_degrees(ax, self.frame)
        (only,) = self.fits.values()
        return only.plot(ax)

    @property
    def errors(self) -> pl.DataFrame:
        """By `event` and `degree`, the relative errors of the laws that each fit's figures use."""
        tables = [
            fit.nearest_laws.errors.select(pl.lit(event).alias("event"), pl.all())
            for event, fit in self.fits.items()
        ]
        return pl.concat(tables)

    def plot_errors(self, ax: Axes | None = None) -> Axes:
        """Draw the relative errors of both laws at degrees 1 to 4, for every event in order.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return figures.errors_by_event(ax, self.errors)
