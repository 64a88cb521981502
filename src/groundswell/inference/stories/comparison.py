"""A table of items, and whether some kinds spread differently."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.timeline import Events, Timeline, timeline_of
from groundswell.errors import check_choice
from groundswell.hints import Duration, PerNode
from groundswell.inference.linking import linker_for
from groundswell.inference.stories.differences import differences_of
from groundswell.inference.stories.labels import labels_of
from groundswell.inference.stories.table import SHAPES, SPEEDS, measure_items, settling_time
from groundswell.measure.delays import Linker
from groundswell.measure.forests import grow_forest
from groundswell.results.base import Result
from groundswell.results.figures import stories as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import stories as words
from groundswell.runtime.arrays import Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SETTLED = 0.99  # of its people, which an item has when it is no longer young
_NEARLY_WHOLE = 0.98  # of a group's people: with fewer by the common age, claims must name it
_MEASURES = ("size", *SHAPES, "lifetime", *SPEEDS)


def compare_items(
    log: EventLog,
    *,
    by: str | PerNode | None = None,
    net: Network | None = None,
    window: Duration | None = None,
) -> ItemComparison:
    """Measure how each item spread, and compare groups of items.

    Parameters
    ----------
    log : EventLog
        Who shared which item when.
    by : str, mapping or frame, optional
        A column of the log, or a mapping from items, that gives each item's group.
    net : Network, optional
        Who hears from whom. It links the events of a log without parents, as in `cascades`.
    window : number, timedelta or str, optional
        As in `cascades`.

    Returns
    -------
    ItemComparison
        Its frame has `item`, the `by` column, `size`, `depth`, `breadth`, `virality`,
        `direct_share`, `lifetime`, `time_to_10`, `time_to_100`, `time_to_1000`, `starter`, `start`,
        `cascades` and `young`.

    References
    ----------
    Vosoughi, Roy and Aral (2018). The spread of true and false news online.

    Juul and Ugander (2021). Comparing information diffusion mechanisms by matching on cascade size.

    Examples
    --------
    >>> rows = {"item": list("aaabb"), "node": [1, 2, 3, 1, 3], "time": [0, 1, 2, 0, 1]}
    >>> log = gs.EventLog.from_frame(rows | {"parent": [None, 1, 2, None, 1]})
    >>> gs.compare_items(log).frame.select("item", "size", "depth").rows()
    [('a', 3, 2), ('b', 2, 1)]
    """
    timeline = timeline_of(net, log).require_items("compare_items").require_adopters()
    labels = None if by is None else labels_of(timeline, by)
    has_links = net is not None or log.has_parents or window is not None
    linker = linker_for(timeline, window) if has_links else link_nothing
    origin = provenance(
        "compare_items", by=by if isinstance(by, str | None) else "given", window=window
    )
    return ItemComparison(timeline, linker, labels, origin)


def link_nothing(events: Events) -> Ints:
    return np.full(len(events), -1, np.int32)


class ItemComparison(Result):
    """The result of `compare_items`.

    Attributes
    ----------
    frame : polars.DataFrame
        One row an item. `size` counts distinct people, `depth` the links from a root, and `breadth`
        the most people at one depth. `virality` is the mean distance within the largest of its
        `cascades`, whose `starter` set off `direct_share` of all the others. These shapes are null
        with neither parents nor a network. Lengths of time are in the log's unit, or in seconds
        for dates. A `young` item may still grow a good deal.
    age : float
        Groups are compared on what their items had done by this age, and young items are left out.
    """

    headline = ("age", "differences")

    def __init__(
        self,
        timeline: Timeline,
        linker: Linker | None,
        labels: pl.Series | None,
        origin: Provenance,
    ) -> None:
        self.provenance = origin
        self._timeline = timeline
        self._linker = linker
        self._labels = labels
        self._items = self._measured(timeline)
        ages = timeline.end - self._items["start"].to_numpy()
        settled = settling_time(timeline, labels, _SETTLED)
        self._is_young = ages < min(settled, float(np.median(ages)))
        self.age = float(ages[~self._is_young].min())

    def _measured(self, timeline: Timeline) -> pl.DataFrame:
        items = measure_items(timeline, grow_forest(timeline, self._linker))
        if self._linker is not link_nothing:
            return items
        return items.with_columns(pl.when(False).then(pl.col(*SHAPES, "cascades")).name.keep())

    @cached_property
    def frame(self) -> pl.DataFrame:
        timeline = self._timeline
        items = self._items
        starters = items["starter"].to_numpy()
        measures = items.select(_MEASURES).to_dict()
        origins = {
            "starter": timeline.net.labels.name(starters),
            **timeline.name_column(starters),
            "start": timeline.clock.times(items["start"]),
            "cascades": items["cascades"],
            "young": self._is_young,
        }
        groups = {}
        if self._labels is not None:
            is_taken = self._labels.name in measures | origins
            groups["group" if is_taken else self._labels.name] = self._labels
        ids = timeline.item_column(items["item"].to_numpy())
        return pl.DataFrame(ids | groups | measures | origins)

    @cached_property
    def _compared(self) -> pl.DataFrame:
        """The labelled items that are old enough, as they stood at one age."""
        timeline = self._timeline
        events = timeline.events
        ages = events.time - self._items["start"].to_numpy()[events.items()]
        in_time = ages <= self.age + timeline.slack
        items = self._items
        if not in_time.all():
            columns = timeline.columns.filter(in_time)
            items = self._measured(replace(timeline, events=events.where(in_time), columns=columns))
        # Unknown starters are not one person.
        starter = pl.when(pl.col("starter") >= 0).then("starter").otherwise(-1 - pl.col("item"))
        labels = pl.lit("All items") if self._labels is None else self._labels
        items = items.with_columns(label=labels, starter=starter, whole_size=self._items["size"])
        return items.filter(~self._is_young).drop_nulls("label")

    @property
    def _telling_age(self) -> float | None:
        """`age`, if some group went on to grow noticeably."""
        part = (pl.col("size") / pl.col("whole_size")).mean()
        parts = self._compared.group_by("label").agg(part)["size"]
        return self.age if (parts < _NEARLY_WHOLE).any() else None

    def _uncompared(self) -> list[object]:
        if self._labels is None:
            return []
        compared = pl.concat([self.differences["first"], self.differences["second"]])
        labels = self._labels.drop_nulls().unique().sort()
        return labels.filter(~labels.is_in(compared.implode())).to_list()

    @cached_property
    def differences(self) -> pl.DataFrame:
        """For each `measure`, the `ratio` of the `first` group's geometric mean to the `second`'s.

        Rows that are `matched` compare items of the same size. All intervals from `low` to `high`
        hold together with 95% confidence, and a difference is `clear` if its interval leaves out 1.
        """
        return differences_of(self._compared, _MEASURES)

    @property
    def facts(self) -> words.StoryFacts:
        """What the summary says, as values."""
        return words.StoryFacts(
            items=self.frame,
            differences=None if self._labels is None else self.differences,
            unlabelled=0 if self._labels is None else self._labels.null_count(),
            uncompared=self._uncompared(),
            age=self._telling_age,
            has_shapes=self._linker is not link_nothing,
            are_links_inferred=self._linker not in (None, link_nothing),
            clock=self._timeline.clock,
        )

    def summary(self) -> str:
        return words.summary(self.facts)

    def plot(self, ax: Axes | None = None) -> Axes:
        return self.plot_tails("size", ax)

    def plot_tails(self, measure: str, ax: Axes | None = None) -> Axes:
        """Draw, for each group, the share of its items that reach each value.

        Parameters
        ----------
        measure : str
            A column of the frame, such as "depth".
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        check_choice("measure", measure, _MEASURES)
        return figures.tails(ax, self._compared, measure, self._telling_age, self._timeline.clock)
