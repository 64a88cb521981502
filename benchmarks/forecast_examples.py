"""Real and made-up items, each cut at many ages, with what came after."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks import forecast_simulations as simulations
from benchmarks.forecast_simulations import TICKS, log_uniform
from groundswell.data.timeline import timeline_of
from groundswell.forecasting.courses import Courses, courses_of_log
from groundswell.forecasting.snapshots import Snapshots
from groundswell.runtime.arrays import group_of_each, offsets_of
from groundswell.tables.clock import Clock

MINUTE = 60
HOUR = 3600
DAY = 86_400
OVER = 0.75  # a made-up course that has ended by this share of its ticks stays so
MOST_EVENTS = 30_000
LARGEST = 15  # items of a site, which are kept for the study


class Source(NamedTuple):
    path: str
    youngest: float  # the ages at which items are cut
    oldest: float
    farthest: float  # the longest horizon, in ages
    item: str = "item"
    is_site: bool = False  # its items live for years

    @property
    def is_story(self):
        """Whether its items start with a rush, so that minutes of age matter."""
        return self.youngest < HOUR


SOURCES = {
    "twitter16": Source("twitter16/posts.csv.gz", 5 * MINUTE, 3 * DAY, 500),
    "seismic": Source("seismic/retweets.csv.gz", 5 * MINUTE, 3 * DAY, 500),
    "hashtags": Source("hashtags/tweets.csv.gz", 6 * HOUR, 3 * DAY, 5),
    "lockstep": Source("lockstep/shares.csv.gz", 20 * MINUTE, 20 * DAY, 200),
    "ciao": Source("ciao/ratings.csv.gz", 300 * DAY, 3600 * DAY, 5, "product", is_site=True),
    "christianity": Source("christianity/answers.csv.gz", 200 * DAY, 2000 * DAY, 5, is_site=True),
}


def read_items(folder, name):
    """`item`, `user` and `time`, with `parent` or `audience` where the source has them."""
    source = SOURCES[name]
    frame = pl.read_csv(folder / source.path, infer_schema_length=None)
    frame = frame.rename({source.item: "item", "followers": "audience"}, strict=False)
    return frame.select(pl.col("^(item|user|time|parent|audience)$"))


def largest_items(frame):
    sizes = frame.group_by("item").agg(size=pl.col("user").n_unique())
    return sizes.sort("size", "item", descending=[True, False])["item"].head(LARGEST)


def tuning_half(frame, name):
    """Every second item. The study reports on the others."""
    half = frame.filter(pl.col("item").rank("dense") % 2 == 0)
    if SOURCES[name].is_site:
        return half.filter(~pl.col("item").is_in(largest_items(frame).implode()))
    return half


def real_examples(folder, name, count, random):
    """Snapshots in batches.

    Some have their times rounded, so that the prior cannot tell a source by the step of its times.
    Where the audience is known, half of the rest do without it.
    """
    source = SOURCES[name]
    frame = read_items(folder, name)
    half = tuning_half(frame, name).drop("parent", strict=False).rename({"user": "node"})
    half = half.filter(pl.len().over("item") >= (30 if source.is_site else 3))
    exact = courses_of_log(timeline_of(None, gs.EventLog(half, end=frame["time"].max())))
    versions = [exact, exact.without_audience()]
    batches = [_cut_real(courses, source, count * 2 // 5, random) for courses in versions]
    for step in (source.oldest // 300, source.oldest // 30):
        rounded = half.with_columns(-(-pl.col("time") // step) * step)
        courses = courses_of_log(timeline_of(None, gs.EventLog(rounded, end=exact.end)))
        batches.append(_cut_real(replace(courses, step=float(step)), source, count // 10, random))
    return batches


def _cut_real(courses, source, count, random):
    tries = 10 * count
    shares = np.sqrt(courses.sizes)  # people ask about the larger items
    items = random.choice(len(courses), tries, p=shares / shares.sum())
    ages = random.uniform(source.youngest, source.oldest, tries)
    horizons = ages * log_uniform(random, 0.03, source.farthest, tries)
    if source.is_story:
        ages = log_uniform(random, source.youngest, source.oldest, tries)
        horizons = ages * log_uniform(random, 0.03, source.farthest, tries)
        # Half are asked what analysts ask, and is hardest: on the first day, about the next ones.
        is_usual = random.random(tries) < 0.5
        ages = np.where(is_usual, log_uniform(random, HOUR / 2, DAY / 2, tries), ages)
        horizons = np.where(is_usual, log_uniform(random, DAY / 2, 7 * DAY, tries), horizons)
    return _possible(courses, items, ages, horizons, courses.end, count)


def _possible(courses, items, ages, horizons, ends, count):
    """The first `count` that have some past, and whose outcome was observed."""
    horizons = courses.whole_steps(horizons)
    cuts = courses.births[items] + courses.whole_steps(ages)
    is_possible = (horizons > 0) & (cuts > courses.births[items]) & (cuts + horizons <= ends)
    return Snapshots(courses, items, cuts, horizons).take(np.flatnonzero(is_possible)[:count])


def made_up_examples(kind, count, random):
    """As `real_examples`: with exact times, in coarse steps, and as counts of current cases."""
    forms = [(0, False), (0, False), (4, False), (8, False), (4, True)]
    batches = []
    for step, is_current in forms:
        size = count // len(forms)
        series = [_sizeable(getattr(simulations, kind), random) for _ in range(size // 4)]
        if is_current:
            series = [_current(new, random) for new in series]
        courses = _recorded(series, step, is_current) if step else _exact(series, random)
        batches.append(_cut_made_up(courses, size, random))
    return batches


def _sizeable(simulate, random):
    while (new := simulate(random)).sum() < 30:
        pass
    return new


def _current(new, random):
    """Those who are still ill, counted at every fourth tick."""
    kept = np.exp(-1 / log_uniform(random, 3, 20))
    ill = np.zeros(TICKS)
    for tick in range(TICKS):
        ill[tick] = new[tick] + random.binomial(int(ill[tick - 1]), kept)
    return ill * (np.arange(TICKS) % 4 == 3)


def _exact(series, random):
    """Each adopter at a moment within their tick. A large series is thinned to save memory."""
    times = []
    for new in series:
        kept = random.binomial(new.astype(int), min(1, MOST_EVENTS / new.sum()))
        times.append(np.sort(np.repeat(np.arange(TICKS), kept) + random.random(kept.sum())))
    totals = np.concatenate([np.arange(len(each)) + 1.0 for each in times])
    offsets = offsets_of(np.array([len(each) for each in times]))
    return Courses(Clock(), offsets, np.concatenate(times), totals, totals, 0.0, TICKS)


def _recorded(series, step, is_current):
    counts = np.array(series).reshape(len(series), -1, step).sum(axis=2)
    counts = counts[counts.any(axis=1)]
    items, places = np.nonzero(counts)
    totals = counts.cumsum(axis=1)[items, places]
    offsets = offsets_of(np.bincount(items))
    times = (places + 1.0) * step
    return Courses(Clock(), offsets, times, totals, totals, float(step), TICKS, 0.0, is_current)


def _cut_made_up(courses, count, random):
    tries = 10 * count
    items = random.integers(len(courses), size=tries)
    lives = _age_at_share(courses, items, np.full(tries, 0.99))
    choices = [
        _age_at_share(courses, items, random.random(tries)),  # while most is going on
        lives * random.random(tries),
        lives * log_uniform(random, 0.5, 8, tries),  # mostly once it is over
        log_uniform(random, 2, TICKS / 5, tries),  # early, to look far ahead
    ]
    kinds = random.choice(len(choices), tries, p=[0.45, 0.35, 0.1, 0.1])
    ages = np.choose(kinds, choices)
    # Without far horizons here, tweets alone would say what those bring.
    far = (TICKS - ages) * random.uniform(0.3, 0.9, tries)
    horizons = np.where(kinds == len(choices) - 1, far, ages * log_uniform(random, 0.05, 5, tries))
    is_over = courses.times[courses.offsets[1:] - 1] < OVER * TICKS
    return _possible(courses, items, ages, horizons, np.where(is_over, np.inf, TICKS)[items], count)


def _age_at_share(courses, items, shares):
    """When each item reached that share of its final size."""
    owners = group_of_each(courses.offsets)
    progress = owners + courses.totals / courses.sizes[owners]
    return courses.times[np.searchsorted(progress, items + shares)] - courses.births[items]
