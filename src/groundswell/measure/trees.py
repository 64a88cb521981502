"""Cascades: the trees along which events set off other events."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.errors import InputError
from groundswell.hints import FilePath, Id
from groundswell.measure.delays import Linker, Window
from groundswell.measure.forests import Forest, grow_forest
from groundswell.measure.scenes import player_of_log
from groundswell.measure.starters import core_difference, large_from, shuffled_core_difference
from groundswell.measure.tree_graphs import save_trees
from groundswell.results.base import Result
from groundswell.results.estimates import Estimate, Standing, standing_of
from groundswell.results.figures import cascades as figures
from groundswell.results.figures.shells import shells
from groundswell.results.player import Player
from groundswell.results.provenance import Provenance
from groundswell.results.words import cascades as words
from groundswell.results.words.player import Links
from groundswell.runtime.arrays import Ints, sums_from_the_end
from groundswell.structure.cores import cores_of
from groundswell.structure.scenes import shells_of
from groundswell.tables.writing import suffix_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WINDOW_FACTOR = 4  # between the windows whose results are set side by side


class Cascades(Result):
    """The result of `cascades`.

    Attributes
    ----------
    frame : polars.DataFrame
        One row a cascade. `size` counts distinct authors, and `reach` adds everyone who hears from
        them. `virality` is the mean distance between two of its events, and null for a lone one.
        A link to oneself adds nothing to that or to `depth`. `core` is the starter's. A starter who
        is only named as a parent has a null `time`, and the author of a missing post may be null.
    window : float or None
        In the log's unit, and None if its parents or its delays link the events.
    delay : float or None
        The mean of the delays, if they link the events.
    match : Match or None
        How well the log's ids fit the network.
    """

    headline = (
        "window",
        "delay",
        "sensitivity",
        "large_from",
        "core_difference",
        "shuffled_core_difference",
        "core_standing",
        "match",
    )
    suffixes = (*Result.suffixes, ".gexf", ".html")

    def __init__(
        self, timeline: Timeline, linker: Linker | None, delay: float | None, origin: Provenance
    ) -> None:
        self.linker = linker
        self.window = linker.length if isinstance(linker, Window) else None
        self.delay = delay
        self.match = timeline.match
        self.provenance = origin
        self._timeline = timeline
        forest = grow_forest(timeline, linker, with_reach=self.match is not None)
        self._forest = forest
        event_times = timeline.clock.times(timeline.events.time)
        self._times = event_times.extend_constant(None, len(forest.implied_by))
        event_items = timeline.events.items()
        self._items = np.append(event_items, event_items[forest.implied_by])

        starters = forest.node[forest.roots]
        cores = pl.Series(cores_of(timeline.net)[starters], dtype=pl.Int64)
        self.frame = pl.DataFrame(
            {
                "starter": timeline.net.labels.name(starters),
                **timeline.name_column(starters),
                "time": self._times.gather(forest.roots),
                "size": forest.size,
                "reach": forest.reach,
                "depth": forest.deepest,
                "virality": pl.Series(forest.virality, nan_to_null=True),
                "core": cores.set(pl.Series(starters < 0), None),
                **timeline.item_column(self._items[forest.roots]),
            }
        )
        if self.match is None:
            unknown = pl.lit(None, pl.Int64)
            self.frame = self.frame.with_columns(reach=unknown, core=unknown)

    @property
    def forest(self) -> Forest:
        """The same trees as arrays."""
        return self._forest

    @cached_property
    def trees(self) -> pl.DataFrame:
        """One row an event: `cascade` (its row in `frame`), `node`, `time`, `parent` and more."""
        forest = self._forest
        labels = self._timeline.net.labels
        is_root = forest.links < 0
        links = pl.Series(forest.links).set(pl.Series(is_root), None)
        events = pl.DataFrame(
            {
                "cascade": forest.tree.astype(np.int64),
                "node": labels.name(forest.node),
                **self._timeline.name_column(forest.node),
                "time": self._times,
                "parent": labels.name(np.where(is_root, -1, forest.node[forest.links])),
                "parent_time": self._times.gather(links),
                "depth": forest.depth.astype(np.int64),
                **self._timeline.item_column(self._items),
            }
        )
        return events.sort("cascade", maintain_order=True)

    @property
    def distribution(self) -> pl.DataFrame:
        """For each `size`, the number of `cascades`, and the `share_at_least` as large."""
        return _distribution(self._forest.size)

    @cached_property
    def _sizes_by_window(self) -> dict[float | None, Ints]:
        if self.window is None:
            return {None: self._forest.size}
        shorter = self.window / _WINDOW_FACTOR
        longer = self.window * _WINDOW_FACTOR
        return {
            shorter: grow_forest(self._timeline, Window(self._timeline, shorter)).size,
            self.window: self._forest.size,
            longer: grow_forest(self._timeline, Window(self._timeline, longer)).size,
        }

    @property
    def sensitivity(self) -> pl.DataFrame | None:
        """The sizes at a quarter of the window, at the window, and at four times it."""
        if self.window is None:
            return None
        rows = [
            (window, len(sizes), sizes.mean(), sizes.max())
            for window, sizes in self._sizes_by_window.items()
        ]
        return pl.DataFrame(rows, ["window", "cascades", "mean_size", "largest"], orient="row")

    @cached_property
    def large_from(self) -> int:
        """The size from which a cascade is large: the top twentieth, and at least three people."""
        return large_from(self._forest)

    @cached_property
    def starters(self) -> pl.DataFrame:
        """Each `starter` once: their `core`, their largest `size`, and whether that is `large`."""
        names = {"name"} & set(self.frame.columns)
        by_starter = self.frame.drop_nulls("starter").group_by("starter", *names)
        starters = by_starter.agg(pl.col("core").first(), pl.col("size").max())
        return starters.sort("starter").with_columns(large=pl.col("size") >= self.large_from)

    @cached_property
    def core_difference(self) -> Estimate | None:
        """How much higher the mean core of large cascades' starters is than that of the others."""
        if self.match is None:
            return None
        return core_difference(self._forest, cores_of(self._timeline.net))

    @cached_property
    def shuffled_core_difference(self) -> Estimate | None:
        """The same with shuffled times, and its range. None if parents link the events."""
        if self.linker is None or self.core_difference is None:
            return None
        return shuffled_core_difference(self._timeline, self.linker)

    @property
    def core_standing(self) -> Standing:
        """Whether that difference is "above" or "below" chance, "as chance", or "cannot tell"."""
        if self.core_difference is None:
            return "cannot tell"
        if not self.core_difference.sign:
            return "as chance"
        side: Standing = "above" if self.core_difference.sign > 0 else "below"
        if self.shuffled_core_difference is None:
            return side
        against_null = standing_of(self.core_difference.value, self.shuffled_core_difference)
        return against_null if against_null in (side, "cannot tell") else "as chance"

    @property
    def facts(self) -> words.CascadeFacts:
        """What the summary says of links and cores, as values."""
        return words.CascadeFacts(
            window=self.window,
            is_derived=self.provenance["parameters"]["window"] is None,
            delay=self.delay,
            large_from=self.large_from,
            difference=self.core_difference,
            shuffled=self.shuffled_core_difference,
            standing=self.core_standing,
            clock=self._timeline.clock,
        )

    def summary(self) -> str:
        sentences = [words.sizes(self.distribution), words.links(self.facts)]
        if self.match is not None:
            sentences += [words.cores_of_starters(self.facts), str(self.match)]
        return " ".join(sentences)

    def plot(self, ax: Axes | None = None) -> Axes:
        by_window = {key: _distribution(sizes) for key, sizes in self._sizes_by_window.items()}
        return figures.sizes(ax, by_window, self.window, self._timeline.clock)

    def plot_cores(self, ax: Axes | None = None) -> Axes:
        """Draw where in the cores everyone sits, and where the starters do.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return figures.starters_by_core(ax, cores_of(self._timeline.net), self.starters)

    def plot_shells(self, ax: Axes | None = None) -> Axes:
        """Draw the network by its k-core shells, with the starters of large cascades on it.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        if self.match is None:
            raise InputError("The shells are those of a network. Give one (--network).")
        net = self._timeline.net
        large = self.starters.filter("large")
        sizes = np.zeros(net.n_nodes, np.int64)
        sizes[net.labels.find(large["starter"])] = large["size"]
        return shells(ax, shells_of(net, sizes))

    def save(self, path: FilePath) -> None:
        """Write the table, the figure, JSON, the trees or the player.

        Parameters
        ----------
        path : str or path
            As for any result; or a file that ends in `.gexf` for the trees, with their times and
            measures, for Gephi; or in `.html` for the player.
        """
        suffix = suffix_of(path, self.suffixes)
        if suffix == ".gexf":
            save_trees(path, self._timeline, self._forest, self.frame)
        elif suffix == ".html":
            self.player().save(path)
        else:
            super().save(path)

    def player(self, *, item: Id | None = None) -> Player:
        """Make an animation of who passed it to whom.

        Parameters
        ----------
        item : str or int, optional
            The only item to show. A small network is drawn whole, by default with its largest.

        Returns
        -------
        Player
            It shows itself in a notebook, and can be saved as a page.
        """
        links: Links = "named" if self.linker is None else "inferred"
        return player_of_log(self._timeline, self._forest, item, links)


def _distribution(sizes: Ints) -> pl.DataFrame:
    counts = np.bincount(sizes)
    present = np.flatnonzero(counts)
    at_least = sums_from_the_end(counts) / len(sizes)
    return pl.DataFrame(
        {"size": present, "cascades": counts[present], "share_at_least": at_least[present]}
    )
