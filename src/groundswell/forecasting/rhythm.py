"""A daily or weekly rhythm, as a clock that runs fast in the busy hours.

On that clock the rhythm is gone, so every forecaster follows it without knowing of it.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from groundswell.forecasting.courses import Courses
from groundswell.runtime.arrays import Floats
from groundswell.tables.durations import DAY

# Plain numbers may be days, hours, minutes, seconds or milliseconds. Only a rhythm can tell.
_DAY_LENGTHS = (1.0, 24.0, 1440.0, float(DAY), 1000.0 * DAY)
_FEWEST_CYCLES = 3  # one of them is lost to finding the trend
_MOST_CYCLES = 28  # the latest ones
_HARMONICS = 3  # enough for a night and two peaks, or for any pattern of weekdays
_CHANCE = 0.002  # of finding a rhythm of one period where there is none
_QUIETEST = 0.05  # of the mean pace, so that the clock never stops
_FEWEST_PARTS = 4  # of a cycle
_STEADY_COUNT = 5.0  # in a cycle; one with fewer says little


class _Cycle(NamedTuple):
    name: Literal["daily", "weekly"]
    days: int
    parts: int


_CYCLES = (_Cycle("daily", 1, 24), _Cycle("weekly", 7, 7))


@dataclass(frozen=True, eq=False)
class Rhythm:
    """By default, none."""

    name: Literal["daily", "weekly"] | None = None
    period: float = 1.0
    origin: float = 0.0  # a moment at which a cycle begins
    paces: Floats = field(default_factory=lambda: np.ones(1))  # in equal parts of a cycle

    def busy_time(self, moments: Floats) -> Floats:
        """Moments on the clock that follows the rhythm."""
        return self._convert(moments, *self._marks())

    def real_time(self, moments: Floats) -> Floats:
        """The inverse of `busy_time`."""
        return self._convert(moments, *reversed(self._marks()))

    def _marks(self) -> tuple[Floats, Floats]:
        real = np.linspace(0, 1, len(self.paces) + 1)
        return real, np.append(0, self.paces.cumsum()) / self.paces.sum()

    def _convert(self, moments: Floats, given: Floats, wanted: Floats) -> Floats:
        if self.name is None:
            return moments
        phases = (moments - self.origin) / self.period % 1
        converted: Floats = moments + self.period * (np.interp(phases, given, wanted) - phases)
        return converted


def find_rhythm(courses: Courses) -> Rhythm:
    """The rhythm that all items together repeat most surely, if they repeat any."""
    order = np.argsort(courses.times, kind="stable")
    new = np.diff(courses.totals, prepend=0)
    new[courses.offsets[:-1]] = courses.totals[courses.offsets[:-1]]
    stream = _Stream(courses.times[order], np.append(0, new[order].cumsum()), courses)
    days = (float(DAY),) if courses.clock.in_seconds else _DAY_LENGTHS
    for cycle in _CYCLES:
        found = [_fit(stream, cycle, day * cycle.days) for day in days]
        chance, rhythm = min(found, key=lambda pair: pair[0])
        if chance < _CHANCE:
            return rhythm
    return Rhythm()


class _Stream(NamedTuple):
    times: Floats
    totals: Floats  # before the first time, and after each
    courses: Courses


def _fit(stream: _Stream, cycle: _Cycle, period: float) -> tuple[float, Rhythm]:
    """The chance that cycles with no rhythm would agree as well, and what they agree on."""
    step = stream.courses.step
    end = stream.courses.last_cut
    parts = min(cycle.parts, round(period / step)) if step else cycle.parts
    n_cycles = int(min((end - stream.times[0] + step) / period, _MOST_CYCLES))
    if n_cycles < _FEWEST_CYCLES or parts < _FEWEST_PARTS:
        return 1.0, Rhythm()
    edges = end - period / parts * np.arange(n_cycles * parts, -1, -1)
    counts = np.diff(stream.totals[np.searchsorted(stream.times, edges + step / 2, "right")])

    # Each part against the mean of the cycle around it
    window = np.ones(parts) if parts % 2 else np.convolve(np.ones(parts), [0.5, 0.5])
    trend = np.convolve(counts, window / parts, "same")
    inner = slice(parts // 2, parts // 2 + (n_cycles - 1) * parts)
    excess = ((counts - trend) / (trend + _STEADY_COUNT / parts))[inner].reshape(-1, parts)
    waves = np.fft.rfft(np.roll(excess, parts // 2, axis=1))

    mean = waves.mean(axis=0)
    freedom = len(waves) - 1
    noise = (np.abs(waves - mean) ** 2).sum(axis=0) / freedom / len(waves)
    strength = np.abs(mean) ** 2 / (noise + 1e-12)
    kept = mean * (1 - 1 / strength.clip(1))
    kept[0] = 0
    kept[_HARMONICS + 1 :] = 0
    paces = (1 + np.fft.irfft(kept, parts)).clip(_QUIETEST)
    chance = float((1 + strength[1] / freedom) ** -freedom)  # the tail of F(2, 2 × freedom)
    return chance, Rhythm(cycle.name, period, end, paces)
