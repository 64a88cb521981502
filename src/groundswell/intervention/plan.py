"""A choice of seeds or blocks, measured on fresh runs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from groundswell.data.columns import name_column
from groundswell.hints import Id
from groundswell.intervention.candidates import BASELINES, baselines
from groundswell.intervention.purse import Limit, Purse
from groundswell.intervention.trials import Trial
from groundswell.results.base import Result
from groundswell.results.estimates import Estimate, mean_of
from groundswell.results.figures import plans as figures
from groundswell.results.provenance import Provenance
from groundswell.results.words import plans as words
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import key_for
from groundswell.simulation.state import NOBODY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SECONDS = 0.2  # for measuring one choice
_FEWEST_RUNS = 100
_MOST_RUNS = 50_000
_MEASUREMENTS_A_TABLE = 6  # a table of many choices may take as long as this many
_CURVE_POINTS = 6


class Choice(NamedTuple):
    nodes: Ints
    method: str
    gains: Callable[[Workers], Floats] | None = None  # of each node, if the method can measure them
    ratio: float | None = None  # certified


class Plan(Result):
    """The result of `choose_seeds` and `choose_blocks`.

    Its gains are measured when first asked for, on runs that played no part in the choice. For
    blocks, a gain is a reduction. With `values`, spreads and gains are in their unit.

    Attributes
    ----------
    nodes : list of ids
        In the order of choice.
    frame : polars.DataFrame
        Each `node` and any `name`, with the `gain` that it adds to those before it, and the
        `total_gain` over doing nothing. With a budget, also its `cost` and what is `spent` so far.
    method : str
        How they were chosen.
    ratio : float or None
        The share of the best possible gain that is certified, with 99% confidence, if any is.
    """

    headline = ("nodes", "spread", "gain", "ratio", "method", "comparison")

    def __init__(
        self,
        trial: Trial,
        choice: Choice,
        candidates: Ints,
        limit: Limit,
        threads: int | None,
        origin: Provenance,
    ) -> None:
        self._trial = trial
        self._choice = choice
        self._candidates = candidates
        self._limit = limit
        self._threads = threads
        self._rng = origin["rng"] or 0
        self.nodes: list[Id] = trial.setup.net.labels.name(choice.nodes).to_list()
        self.method = choice.method
        self.ratio = choice.ratio
        self.provenance = origin

    @cached_property
    def _runs(self) -> int:
        return self._trial.affordable_runs(self._choice.nodes, _SECONDS, _FEWEST_RUNS, _MOST_RUNS)

    def _sizes(self, choices: list[Ints], runs: int) -> Ints:
        key = key_for(self._rng, "fresh")
        return self._trial.compare(choices, key, runs, Workers(self._threads))

    @cached_property
    def _with_and_without(self) -> Ints:
        return self._sizes([self._choice.nodes, NOBODY], self._runs)

    def _gain_of(self, sizes: Ints) -> Estimate:
        _, nothing = self._with_and_without
        return mean_of(self._trial.sign * (sizes - nothing))

    @property
    def spread(self) -> float:
        """The mean size with the chosen nodes."""
        chosen, _ = self._with_and_without
        return float(chosen.mean())

    @property
    def gain(self) -> Estimate:
        """How much better that is than doing nothing."""
        chosen, _ = self._with_and_without
        return self._gain_of(chosen)

    def _changes(self, choices: list[Ints]) -> Floats:
        """Each choice's mean size minus that of doing nothing, over the same runs."""
        runs = int(np.clip(_MEASUREMENTS_A_TABLE * self._runs // len(choices), 2, self._runs))
        means = self._sizes([NOBODY, *choices], runs).mean(axis=1)
        return np.asarray(means[1:] - means[0])

    @cached_property
    def frame(self) -> pl.DataFrame:
        if self._choice.gains is not None:
            gains = self._choice.gains(Workers(self._threads))
        else:
            beginnings = [self._choice.nodes[: count + 1] for count in range(len(self.nodes))]
            gains = np.diff(self._trial.sign * self._changes(beginnings), prepend=0)
        names = name_column(self._trial.setup.net.names, self._choice.nodes)
        columns = {"node": self.nodes, **names, "gain": gains, "total_gain": np.cumsum(gains)}
        if isinstance(self._limit, Purse):
            costs = self._limit.costs[self._choice.nodes]
            columns |= {"cost": costs, "spent": np.cumsum(costs)}
        return pl.DataFrame(columns)

    @cached_property
    def _baselines(self) -> dict[str, Ints]:
        return baselines(self._trial.setup.net, self._candidates, self._limit, self._rng)

    @cached_property
    def comparison(self) -> pl.DataFrame:
        """By `choice`, the baselines among them: the `spread`, and the `gain` with its interval."""
        chosen, nothing = self._with_and_without
        by_rule = self._sizes(list(self._baselines.values()), self._runs)
        sizes = {"chosen": chosen, **dict(zip(BASELINES, by_rule, strict=True)), "nothing": nothing}
        rows = [(name, float(each.mean()), *self._gain_of(each)) for name, each in sizes.items()]
        return pl.DataFrame(rows, ["choice", "spread", "gain", "low", "high"], orient="row")

    @cached_property
    def curves(self) -> pl.DataFrame:
        """The `spread` against `k`, and against what is `spent` of a budget, for each `choice`."""
        choices = {"chosen": self._choice.nodes} | self._baselines
        denser_at_first = np.linspace(0, 1, _CURVE_POINTS + 1)[1:] ** 1.5
        points = [
            (name, int(count))
            for name, nodes in choices.items()
            for count in np.unique(np.ceil(len(nodes) * denser_at_first))
        ]
        _, nothing = self._with_and_without
        base = float(nothing.mean())
        spreads = base + self._changes([choices[name][:count] for name, count in points])
        rows = [(name, 0, base) for name in choices]
        rows += [(*point, spread) for point, spread in zip(points, spreads.tolist(), strict=True)]
        frame = pl.DataFrame(rows, ["choice", "k", "spread"], orient="row")
        if isinstance(self._limit, Purse):
            spent = [self._limit.costs[choices[name][:count]].sum() for name, count, _ in rows]
            frame = frame.with_columns(spent=pl.Series(spent))
        return frame.sort("choice", "k")

    @property
    def facts(self) -> words.PlanFacts:
        """Everything that the summary says, as values."""
        rules = self.comparison.filter(pl.col("choice").is_in(BASELINES))
        best = rules.sort("gain", maintain_order=True).row(-1, named=True)
        spending = None
        if isinstance(self._limit, Purse):
            spending = (float(self._limit.costs[self._choice.nodes].sum()), self._limit.budget)
        return words.PlanFacts(
            blocks=self._trial.blocks,
            nodes=self.nodes,
            gain=self.gain,
            spread=self.spread,
            best_rule=best["choice"],
            best_rule_gain=best["gain"],
            method=self.method,
            ratio=self.ratio,
            spending=spending,
            has_values=self._trial.worth is not None,
        )

    def summary(self) -> str:
        return words.summary(self.facts)

    def plot(self, ax: Axes | None = None) -> Axes:
        has_values = self._trial.worth is not None
        return figures.spreads(ax, self.curves, self._trial.blocks, has_values)
