"""What each row of the table of stories opens to: its curve, its tree and its forecast."""

from typing import Any

import numpy as np
import polars as pl

from groundswell.forecasting.result import Forecast
from groundswell.measure.sketches import sketches
from groundswell.reporting.study import Study
from groundswell.results.words import story as words
from groundswell.results.words.numbers import mention
from groundswell.results.words.times import moment, unit_for
from groundswell.runtime.arrays import Floats, Ints

View = dict[str, Any]

_CURVE_POINTS = 30
_BULK = 0.9  # of an item's people
_LONG_TAIL = 5  # times as long as those took; the stragglers would then flatten the curve
_ALL_DOTS = 100_000  # of all trees together, which keeps the page light
_MOST_DOTS = 80  # of one
_MOST_NAMED = 20  # of those; more names would only cover each other
_LONGEST_NAME = 30


def story_views(study: Study, stories: pl.DataFrame, predicted: Forecast | None) -> list[View]:
    """`stories` are rows of the items' table, each with its `place` in the timeline."""
    places = stories["place"].to_numpy().astype(np.int64)
    trees = _trees(study, places) if study.has_links else {}
    futures = {} if predicted is None else _futures(study, predicted)
    events = study.timeline.activations
    views = []
    for row in stories.iter_rows(named=True):
        place = row["place"]
        times = events.time[events.offsets[place] : events.offsets[place + 1]]
        first, last = (moment(study.timeline.clock, time) for time in times[[0, -1]])
        view: View = {
            "title": mention(row["item"], "Item"),
            "about": words.about(row["size"], len(times), first, last),
            "curve": _curve(study, times),
            "tree": trees.get(place),
            "forecast": futures.get(row["item"]),
        }
        if view["tree"]:
            view["tree"]["caption"] = words.tree(
                starter=view["tree"]["names"][0],
                cascades=row["cascades"],
                drawn=len(view["tree"]["links"]),
                events=view["tree"]["branches"][0],
                is_inferred=study.linker is not None,
            )
        views.append(view)
    return views


def _rounded(values: Floats) -> list[float]:
    return [float(f"{value:.3g}") for value in values]


def _curve(study: Study, times: Floats) -> View:
    ages = times - times[0]
    bulk = ages[int(_BULK * (len(ages) - 1))]
    shown = ages[ages <= bulk] if ages[-1] > _LONG_TAIL * bulk > 0 else ages
    by_count = shown[np.linspace(0, len(shown) - 1, _CURVE_POINTS).astype(int)]
    moments = np.unique(by_count)
    unit, length = unit_for(study.timeline.clock, moments[-1] / 2)
    return {
        "across": f"{unit.capitalize()}s since its first event",
        "x": _rounded(moments / length),
        "y": np.searchsorted(ages, moments, "right").tolist(),
        "isWhole": len(moments) == len(np.unique(shown)),  # so that it can be drawn in steps
        "caption": words.curve(len(shown), len(ages)),
    }


def _trees(study: Study, places: Ints) -> dict[int, View]:
    """Only a starter, or someone who was passed on, is named."""
    most = min(_MOST_DOTS, _ALL_DOTS // len(places))
    dots = sketches(study.timeline, study.cascades.forest, places, most)
    ids = study.timeline.net.labels.name(dots["node"].to_numpy())
    name = pl.lit(study.handles.of(ids).str.head(_LONGEST_NAME))
    is_named = (pl.col("branch") > 1) | (pl.col("link") < 0)
    is_named &= pl.int_range(pl.len()).over("item") < _MOST_NAMED
    dots = dots.with_columns(name=pl.when(is_named).then(name).fill_null(""))
    trees = dots.group_by("item").agg(
        links="link", branches="branch", folded="folded", names="name"
    )
    return {tree.pop("item"): tree for tree in trees.iter_rows(named=True)}


def _futures(study: Study, predicted: Forecast) -> dict[Any, View]:
    clock = study.timeline.clock
    ahead = predicted.moments - predicted.moments[0]
    unit, length = unit_for(clock, ahead[-1] / 2)
    shared = {"across": f"{unit.capitalize()}s after the log ends", "x": _rounded(ahead / length)}
    when = moment(clock, predicted.moments[-1])
    gains = pl.col("median", "low", "high") - pl.col("median").first()
    failed = predicted.ranking.filter("failed")["item"].to_list()
    futures = {}
    for item, median, low, high in predicted.frame.group_by("item").agg(gains).iter_rows():
        has_failed = study.outlook.has_failed or item in failed
        caption = words.forecast(median[-1], low[-1], high[-1], when, has_failed)
        futures[item] = shared | {"y": median, "low": low, "high": high, "caption": caption}
    return futures
