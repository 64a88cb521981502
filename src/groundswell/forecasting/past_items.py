"""Which past items a forecast may learn from, where they are cut, and what is known of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.forecasting.courses import Courses, audiences_of, running_sums
from groundswell.forecasting.rhythm import Rhythm
from groundswell.forecasting.snapshots import Snapshots
from groundswell.measure.forests import grow_forest
from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.tables.durations import DAY

_MOST_EXAMPLES = 3000  # more cost time, and hardly help
_MOST_CUTS = 8  # of one past item
_JITTER = 0.25  # in the logarithm of the age, so that an item's cuts differ
_MARKS = np.array([0.5, 0.75, 1.0])  # the shares of its adopters by which an item is recognised
_SHARES_OF_AGE = np.array([1 / 16, 1 / 2, 0.8, 1.0])  # up to which the traits are summed


@dataclass(frozen=True, eq=False)
class Items:
    """A log's items, with what only other items can put to use."""

    timeline: Timeline
    courses: Courses
    rhythm: Rhythm

    @cached_property
    def traits(self) -> dict[str, Floats]:
        """Running sums over each item's adopters."""
        firsts = self.timeline.without_repeats()
        values: dict[str, Floats] = {}
        audiences = audiences_of(firsts)
        if audiences is not None:
            values["audience"] = audiences
            values["log audience"] = np.log(audiences)
        if firsts.log.has_parents:
            forest = grow_forest(firsts, None)
            depths = forest.depth[: len(firsts.events)]
            links = pl.Series(forest.links[: len(firsts.events)])
            values["depth"] = depths.astype(float)
            values["passed on"] = (depths > 1).astype(float)
            values["parents"] = links.is_first_distinct().to_numpy().astype(float)
        return {name: running_sums(firsts.events, each) for name, each in values.items()}

    def features(self, snapshots: Snapshots, other: Items) -> Floats:
        """By snapshot: its age, its time of day, and the traits that `other` has too."""
        moments = snapshots.moments(_SHARES_OF_AGE)
        counts = self.courses.totals_at(snapshots.items, moments)
        columns = [np.log(snapshots.ages)[:, None], np.log1p(_parts(counts))]
        for name in sorted(self.traits.keys() & other.traits.keys()):
            sums = self.courses.look_up(self.traits[name], snapshots.items, moments)
            columns.append(np.log((_parts(sums) + 0.1) / (_parts(counts) + 1)))
        if self.courses.clock.in_seconds and other.courses.clock.in_seconds:
            angles = 2 * np.pi * (snapshots.cuts + self.clock_origin) / DAY
            columns.append(np.column_stack([np.cos(angles), np.sin(angles)]))
        return np.hstack(columns)

    @property
    def clock_origin(self) -> float:
        """What to add to a moment, to compare it with those of another log."""
        clock = self.courses.clock
        return clock.origin / 1e6 if clock.has_dates else float(clock.origin)

    def observed_for(self, items: Ints) -> Floats:
        return self.courses.last_cut - self.courses.births[items]

    def adoptions(self) -> pl.DataFrame:
        events = self.timeline.activations
        items = events.items()
        ids = self.timeline.items
        return pl.DataFrame(
            {
                "index": items,
                "id": "" if ids is None else ids.cast(pl.String).gather(items),
                "node": self.timeline.net.labels.ids.cast(pl.String).gather(events.node),
                "time": events.time + self.clock_origin,
                "age": events.time - events.time[events.offsets[items]],
            }
        )


def _parts(sums: Floats) -> Floats:
    """The opening, the whole, the last half and the last fifth."""
    opening, half, most, whole = sums.T
    return np.column_stack([opening, whole, whole - half, whole - most]).clip(0)


def are_in_both(past: Items, present: Items, wanted: Ints) -> Flags:
    """By past item: whether it is one of the `wanted` present ones.

    An id alone does not tell, since two exports may both count from 1, and a log may have none. So
    items are known by a few of their adoptions, with the same person at the same time or age.
    """
    offsets = present.timeline.activations.offsets
    places = offsets[:-1, None] + np.ceil(np.diff(offsets)[:, None] * _MARKS).astype(int) - 1
    marks = present.adoptions()[np.unique(places[wanted])]
    adoptions = past.adoptions().filter(pl.col("node").is_in(marks["node"].implode()))
    is_shared = np.zeros(len(past.courses), bool)
    for key in ("time", "age"):
        named = adoptions.join(marks, on=["id", "node", key], how="semi")
        is_shared[named["index"].to_numpy()] = True
        matches = adoptions.join(marks.filter(pl.col("age") > 0), on=["node", key])
        pairs = matches.group_by("index", "index_right").len()
        is_shared[pairs.filter(pl.col("len") == len(_MARKS))["index"].to_numpy()] = True
    return is_shared


def cut_alike(
    past: Items, usable: Ints, ages: Floats, horizon: float, random: np.random.Generator
) -> Snapshots:
    """Past items at about the given ages, wherever they were then observed for `horizon` more."""
    cuts_each = int(np.clip(_MOST_EXAMPLES // len(usable), 1, _MOST_CUTS))
    items = np.repeat(usable, cuts_each)
    ordered = np.sort(ages)
    oldest = past.observed_for(items) - horizon
    n_possible = np.searchsorted(ordered, oldest + 1e-9 * horizon, "right")
    chosen = ordered[(random.random(len(items)) * n_possible).astype(int)]
    is_extra = np.arange(len(items)) % cuts_each > 0
    chosen = np.minimum(chosen * np.exp(is_extra * random.normal(0, _JITTER, len(items))), oldest)
    courses = past.courses
    cuts = courses.births[items] + courses.whole_steps(chosen).clip(courses.step)
    snapshots = Snapshots(courses, items, cuts, np.full(len(items), horizon), past.rhythm)
    rows = np.flatnonzero((n_possible > 0) & (courses.step <= oldest))
    return snapshots.take(np.sort(random.permutation(rows)[:_MOST_EXAMPLES]))
