"""The steps in which a log was recorded, and periods that respect them."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from groundswell.data.timeline import Timeline
from groundswell.runtime.arrays import Floats, Ints

_USUAL_BINS = 150  # about as many as a figure can show
_FEWEST_BINS = 10
_EVENTS_A_BIN = 4  # fewer would show only noise
_STRAY = 0.1  # of a usual step's adoptions; a time with fewer is a slip of the pen
_BATCH_GAP = 1 / 500  # of the log's length: stamps this close may belong to one batch
_BATCH_WIDTHS = 1 / 100  # and all batches together are no wider than this
_FEWEST_BATCHES = 4
_SHORTEST_MONTH = 28 * 86_400  # seconds
_UNEVENNESS = 0.15  # of a step, by which a date of the calendar may lie off an even grid


class _Waves(NamedTuple):
    times: Floats
    adoptions: Ints


def _waves(timeline: Timeline) -> _Waves:
    """The times at which a log in coarse steps was recorded. Any other log has none."""
    times = timeline.activations.time
    waves = _Waves(*np.unique(times[times > timeline.start], return_counts=True))
    if not len(waves.times) or 2 * len(waves.times) > waves.adoptions.sum():
        return _Waves(waves.times[:0], waves.adoptions[:0])
    if timeline.events.n_items == 1:
        waves = _batched(waves, timeline.start)
    is_usual = waves.adoptions >= _STRAY * _weighted_median(waves.adoptions, waves.adoptions)
    return _Waves(waves.times[is_usual], waves.adoptions[is_usual])


def _batched(waves: _Waves, start: float) -> _Waves:
    """The stamps of one batch may differ a little. Each batch counts at its last."""
    gaps = np.diff(waves.times, append=np.inf)
    span = waves.times[-1] - start
    is_last = gaps > _BATCH_GAP * span
    if is_last.sum() < _FEWEST_BATCHES or gaps[~is_last].sum() >= _BATCH_WIDTHS * span:
        return waves
    return _Waves(waves.times[is_last], np.diff(waves.adoptions.cumsum()[is_last], prepend=0))


def _weighted_median(values: Floats | Ints, weights: Ints) -> float:
    if not len(values):
        return 0.0
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def coarse_step(timeline: Timeline) -> float:
    """The usual step of a log that was recorded in steps, such as survey years; 0 for any other."""
    waves = _waves(timeline)
    return _weighted_median(np.diff(waves.times, prepend=timeline.start), waves.adoptions)


def evenly_stepped(timeline: Timeline) -> Timeline:
    """With calendar months, quarters or years made equally long. Any other log stays as it is."""
    step = coarse_step(timeline)
    if not timeline.clock.in_seconds or step < _SHORTEST_MONTH:
        return timeline
    distinct, places = np.unique(timeline.events.time, return_inverse=True)
    counts = np.append(0, np.cumsum(np.round(np.diff(distinct) / step)))
    even = distinct[0] + counts * np.ptp(distinct) / max(counts[-1], 1)
    if not 0 < np.abs(even - distinct).max() < _UNEVENNESS * step:
        return timeline
    even[-1] = distinct[-1]
    return replace(timeline, events=replace(timeline.events, time=even[places]))


def even_periods(timeline: Timeline, most: int) -> Floats:
    """The edges of about equal periods from start to end, on the steps of a coarse log."""
    step = coarse_step(timeline)
    length = timeline.duration / most
    if step:
        length = math.ceil(length / step - 1e-9) * step
    inner = timeline.end - length * np.arange(1, math.ceil(timeline.duration / length - 0.5))
    if step:
        waves = _waves(timeline).times
        nearest = waves[np.searchsorted(waves, inner + step / 2, "right") - 1]
        inner = np.where(np.abs(nearest - inner) < step / 2, nearest, inner)
    return np.unique([timeline.start, *inner, timeline.end])


def affordable_bins(timeline: Timeline) -> float:
    return min(_USUAL_BINS, max(len(timeline.events) / _EVENTS_A_BIN, _FEWEST_BINS))


def usual_step(timeline: Timeline) -> float:
    """A round step that cuts the log into at most some 150 parts, none finer than its own times."""
    span = timeline.duration
    gaps = np.diff(np.unique(timeline.events.time))
    finest = float(gaps.min()) if len(gaps) else span or 1.0
    multiples = gaps / finest
    if span / finest <= _USUAL_BINS and np.allclose(multiples, multiples.round()):
        return finest
    bins = affordable_bins(timeline)
    # Rounding up will lengthen the step, so it starts a little short.
    return timeline.clock.round_up(max(span / (bins + 20), finest * 0.999))


def usual_horizon(timeline: Timeline) -> float:
    """How far to look ahead: a round duration, about a quarter of the log's."""
    fifth = timeline.duration / 5 or 1.0
    step = coarse_step(timeline)
    if step > fifth / 10:
        return math.ceil(fifth / step) * step
    return timeline.clock.round_up(fifth)
