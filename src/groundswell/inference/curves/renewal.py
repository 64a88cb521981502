"""The reproduction number over time, from the renewal equation."""

from __future__ import annotations

import math
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import special

from groundswell.data.events import EventLog
from groundswell.errors import InputError, check_count
from groundswell.hints import Duration
from groundswell.inference.curves.incidence import incidence_of
from groundswell.inference.curves.scatter import Cases, dispersion_of
from groundswell.inference.curves.serial import SerialInterval, lag_chances
from groundswell.inference.curves.series import Series
from groundswell.inference.curves.totals import CountKind, never_falls, new_cases_of
from groundswell.results.base import Result
from groundswell.results.estimates import LEVEL, Estimate, Standing
from groundswell.results.figures import renewal as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import renewal as words
from groundswell.runtime.arrays import Floats
from groundswell.tables.durations import DAY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PRIOR_SHAPE = 1
_PRIOR_SCALE = 5
_FEWEST_INFECTORS = 3  # from which the prior has a sixteenth of the weight, or less
_AMPLE_INFECTORS = 10  # from which an R of a half can be told from 1
_LEAST_SEEN = 0.95  # of the serial interval, that must lie inside the series
_FEWEST_IN_STEP = 0.5  # infectors, for a step to say something about the scatter
_ROUNDING = 1e-6  # of a step


def reproduction_over_time(
    times: ArrayLike | EventLog,
    counts: ArrayLike | None = None,
    *,
    serial_interval: SerialInterval,
    window: Duration = 7,
    step: Duration | None = None,
    kind: CountKind | None = None,
) -> ReproductionOverTime:
    """Estimate how many people each case infects, in a window that slides over time.

    R has a gamma prior of shape 1 and scale 5, and is taken as constant within a window.

    Parameters
    ----------
    times : array of numbers or dates, or EventLog
        In even steps. A log takes the place of both times and counts, and each person's first
        event on an item is a case.
    counts : array of float, optional
        The new cases at each time.
    serial_interval : SciPy distribution or list of float
        The time from a case to one that it causes: a distribution in the unit of the times, which
        is days for dates, or the chances of a lag of 1, 2, … steps.
    window : int, timedelta or str, default 7
        A number of steps, or a duration such as "2w".
    step : number, timedelta or str, optional
        In which a log is counted. By default a day, or 1 for plain numbers, unless the log is
        coarser or the distribution is far shorter or longer.
    kind : {"new", "cumulative"}, optional
        What the counts are. By default they are new, and refused if they look like a running total.

    Returns
    -------
    ReproductionOverTime
        Its frame has `time`, `mean`, `low`, `high`, `cases` and `determined`.

    References
    ----------
    Cori, Ferguson, Fraser and Cauchemez (2013). A new framework and software to estimate
    time-varying reproduction numbers during epidemics.

    Examples
    --------
    >>> cases = [100, 200, 400, 800, 800, 800]
    >>> found = gs.reproduction_over_time(range(6), cases, serial_interval=[1], window=2)
    >>> found.frame["time"].to_list(), found.frame["mean"].round(1).to_list()
    ([2, 3, 4, 5], [2.0, 2.0, 1.3, 1.0])
    """
    if isinstance(times, EventLog) and counts is None and kind is None:
        series = incidence_of(times, serial_interval, step)
    elif not isinstance(times, EventLog) and counts is not None and step is None:
        series = new_cases_of(times, counts, kind)
    else:
        raise InputError(
            "reproduction_over_time needs times and counts, or a log. Only a log takes a step, "
            "and only counts take a kind."
        )
    own_step = series.step / (DAY if series.clock.in_seconds else 1)
    chances = lag_chances(serial_interval, own_step, len(series.counts))
    origin = provenance(
        "reproduction_over_time",
        serial_interval=serial_interval,
        window=window,
        step=step,
        kind=kind,
    )
    return ReproductionOverTime(series, chances, _steps_in(window, series), origin)


def _steps_in(window: Duration, series: Series) -> int:
    if isinstance(window, Real) and not isinstance(window, np.timedelta64):
        steps = check_count("window", window, 1)
    else:
        exact = series.clock.duration(window, "window") / series.step
        steps = round(exact)
        if not math.isclose(exact, steps, rel_tol=_ROUNDING):
            raise InputError(f"window must be a whole number of steps, but it is {exact:.3g}.")
    if steps >= len(series.counts):
        raise InputError(
            f"The series is too short for a window of {steps} steps: it has {len(series.counts)}, "
            "and the first gives no estimate. Give a shorter window= (--window)."
        )
    return steps


def _posterior(cases: Floats, infectors: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, and the ends of the interval."""
    shape = _PRIOR_SHAPE + cases
    rate = 1 / _PRIOR_SCALE + infectors
    low = special.gammaincinv(shape, (1 - LEVEL) / 2)
    high = special.gammaincinv(shape, (1 + LEVEL) / 2)
    return shape / rate, low / rate, high / rate


def _in_windows(by_step: Floats, window: int) -> Floats:
    """The sums. The first step is in no window, since nobody in the series can have caused it."""
    return np.convolve(by_step[1:], np.ones(window), "valid")


class ReproductionOverTime(Result):
    """The result of `reproduction_over_time`.

    Attributes
    ----------
    frame : polars.DataFrame
        For the window whose last step is at `time`: the `mean` of R, its 95% interval from `low`
        to `high`, and the `cases`. R is not `determined` where fewer than three earlier cases
        could have caused them, or where cases from before the series may have.
    lags : numpy.ndarray
        The chances of a serial interval of 1, 2, … steps.
    window : int
        In steps.
    step : float
        In the unit of the times, which is seconds for dates.
    dispersion : float
        The variance of R in a window, over that which the intervals of `frame` assume. It is at
        least 1, errs upwards in a short series, and is NaN if too few steps have cases.
    latest : Estimate or None
        R in the last window or, if the cases have run out, in the last that had enough of them.
        This interval allows for `dispersion`, and its ends are NaN if that is.
    standing : {"above", "below", "cannot tell"}
        How that interval lies to 1.
    """

    headline = ("latest", "standing", "dispersion", "window", "step")

    def __init__(self, series: Series, lags: Floats, window: int, origin: Provenance) -> None:
        self._series = series
        self.lags = lags
        self.window = window
        self.step = series.step
        self.provenance = origin

        steps = len(series.counts)
        from_lag_0 = np.append(0, lags)
        infectors = np.convolve(series.counts, from_lag_0)[:steps]
        seen = from_lag_0.cumsum()[np.arange(steps).clip(max=len(lags))]
        self._cases = _in_windows(series.counts, window)
        self._infectors = _in_windows(infectors, window)
        is_seen = _in_windows(seen, window) >= _LEAST_SEEN * window
        is_determined = is_seen & (self._infectors >= _FEWEST_INFECTORS)
        self._determined = np.flatnonzero(is_determined)
        is_covered = np.append(False, np.convolve(is_determined, np.ones(window)) > 0)
        self.dispersion = dispersion_of(
            Cases(series.counts, infectors, is_covered & (infectors >= _FEWEST_IN_STEP)),
            Cases(self._cases, self._infectors, is_determined),
            window,
        )

        mean, low, high = _posterior(self._cases, self._infectors)
        are_whole = (self._cases == self._cases.round()).all()
        self.frame = pl.DataFrame(
            {
                "time": series.clock.times(series.moments[window:]),
                "mean": mean,
                "low": low,
                "high": high,
                "cases": self._cases.astype(np.int64) if are_whole else self._cases,
                "determined": is_determined,
            }
        )

    @property
    def _last(self) -> int:
        """Once cases have dwindled, the last determined window would say next to nothing."""
        is_ample = self._infectors[self._determined] >= _AMPLE_INFECTORS * self.dispersion
        if self.frame["determined"][-1] or not is_ample.any():
            return int(self._determined[-1])
        return int(self._determined[is_ample][-1])

    @property
    def latest(self) -> Estimate | None:
        if not len(self._determined):
            return None
        last = [self._last]
        cases = self._cases[last] / self.dispersion
        _, low, high = _posterior(cases, self._infectors[last] / self.dispersion)
        return Estimate(self.frame["mean"][self._last], low.item(), high.item())

    @property
    def standing(self) -> Standing:
        latest = self.latest
        if latest is None or not (latest.low > 1 or latest.high < 1):
            return "cannot tell"
        return "above" if latest.low > 1 else "below"

    def summary(self) -> str:
        latest = self.latest
        if latest is None:
            return words.UNDETERMINED
        means = self.frame["mean"].to_numpy()
        peak = self._determined[means[self._determined].argmax()]
        last_steps = self._series.moments[self.window :]
        facts = words.RenewalFacts(
            latest=latest,
            standing=self.standing,
            last_step=last_steps[self._last],
            highest=means[peak],
            highest_step=last_steps[peak],
            length=self.window * self.step,
            final_step=last_steps[-1],
            dispersion=self.dispersion,
            never_falls=never_falls(self._series.counts),
        )
        return words.over_time(facts, self._series.clock)

    def plot(self, ax: Axes | None = None) -> Axes:
        clock = self._series.clock
        times = clock.for_people(self._series.moments[self.window :])
        # With next to no infectors the mean is the prior's, and would look like a resurgence.
        mean = pl.when(pl.Series(self._infectors >= _FEWEST_INFECTORS)).then("mean")
        return figures.over_time(ax, self.frame.with_columns(times, mean), clock)
