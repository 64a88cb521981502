"""How well would the forecast have done?"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.errors import InputError, check_count
from groundswell.forecasting.futures import Settings
from groundswell.forecasting.outlook import (
    USUAL_LEVEL,
    continue_subject,
    origin_of,
    read_horizon,
    settings_of,
)
from groundswell.forecasting.scoring import Backtest
from groundswell.forecasting.subjects import LogSubject, Subject, log_until, subject_of
from groundswell.hints import Duration, Executor, Id, Moment, PerNode, Rng
from groundswell.results.words.times import moment
from groundswell.runtime.arrays import Floats
from groundswell.runtime.runner import Workers

if TYPE_CHECKING:
    from groundswell.inference.curves.series import Kind

_USUAL_CUT = 0.7  # of the observed time
_FIRST_OF_SEVERAL = 0.4  # likewise
_MOST_CUTS = 1000  # more must be a mistake


def backtest(
    net: Network | ArrayLike | None,
    log: EventLog | ArrayLike,
    *,
    cut: Moment | Iterable[Moment] | None = None,
    cuts: int | None = None,
    horizon: Duration | None = None,
    history: EventLog | None = None,
    level: float = USUAL_LEVEL,
    item: Id | None = None,
    kind: Kind | None = None,
    groups: PerNode | None = None,
    runs: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Backtest:
    """Forecast the later part of a log from its earlier part, at one cut or several.

    The rival is "the recent rate continues": that of the last fifth of each item's life before the
    cut, with the interval of a Poisson count. For current counts, it is that they stay as they are.

    Parameters
    ----------
    net : Network or None
        Who hears from whom. Or the times of a series.
    log : EventLog
        Who did it when. Or the counts of a series.
    cut : number or date, or a list of them, optional
        The last moment that a forecast sees. By default, 70% of the way through.
    cuts : int, optional
        In place of `cut`: this many, spread evenly from 40% of the way through.
    horizon : number, str or timedelta, optional
        How far to look ahead from each cut. By default to the next cut, or from the last to the
        log's end.
    history : EventLog, optional
        As in `forecast`. If it has dates or Unix times, it too is seen only up to each cut.
    level, item, kind, groups, runs, rng, threads, executor : optional
        As in `forecast`.

    Returns
    -------
    Backtest
        Its frame has `time`, `median`, `low`, `high`, `actual` and `naive`, after `cut` and `item`
        where there are several.

    Examples
    --------
    >>> net = gs.erdos_renyi(3000, mean_degree=6, rng=1)
    >>> log = gs.simulate(net, gs.Adoption("simple", 0.2, background=0.003), until=9, rng=1).events
    >>> test = gs.backtest(net, log, cut=3.5, rng=1)
    >>> test.error < test.naive_error
    True
    >>> gs.backtest(None, log, cuts=3).scores.height
    3
    """
    subject = subject_of(net, log, kind, item, history, groups is not None)
    settings = settings_of(history, groups, runs, rng, Workers(threads, executor))
    clock = subject.courses.clock
    length = None if horizon is None else read_horizon(subject.courses, horizon)
    moments = _cuts(subject, cut, cuts, length)
    lengths = np.diff(moments, append=subject.courses.end)
    if length is not None:
        lengths[:] = length

    forecasts = []
    for at, ahead in zip(moments.tolist(), lengths.tolist(), strict=True):
        origin = origin_of("forecast", settings, horizon=ahead, level=level, item=item, kind=kind)
        then = _known_at(settings, subject, at)
        forecasts.append(continue_subject(subject.until(at), ahead, then, origin, level))
    times = clock.times(moments).to_list()
    origin = origin_of("backtest", settings, horizon=horizon, level=level, item=item, kind=kind)
    origin["parameters"]["cut"] = times if len(times) > 1 else times[0]
    return Backtest(subject, forecasts, origin)


def _cuts(
    subject: Subject,
    cut: Moment | Iterable[Moment] | None,
    count: int | None,
    horizon: float | None,
) -> Floats:
    courses = subject.courses
    first = max(subject.start, float(courses.times[courses.offsets[subject.wanted]].min()))
    if cut is None:
        moments = _usual_cuts(subject, count, horizon)
    elif count is not None:
        raise InputError("Give cut or cuts, not both: cut takes a list of moments too.")
    else:
        given = list(cut) if isinstance(cut, Iterable) and not isinstance(cut, str) else [cut]
        check_count("The number of cuts", len(given), 1, _MOST_CUTS)
        moments = np.unique(courses.clock.read(given, "cut"))
    if moments[0] < first or moments[-1] >= courses.end:
        raise InputError(
            f"The cut must lie between the log's start ({moment(courses.clock, first)}) and its "
            f"end ({moment(courses.clock, courses.end)}), with an adoption before it."
        )
    if horizon is not None and moments[-1] + horizon * (1 - 1e-9) > courses.end:
        raise InputError(
            f"The log ends at {moment(courses.clock, courses.end)}, before the horizon of the last "
            "cut. Choose an earlier cut or a shorter horizon."
        )
    return moments


def _usual_cuts(subject: Subject, count: int | None, horizon: float | None) -> Floats:
    """On the steps of a coarse log."""
    courses = subject.courses
    start = subject.start
    if isinstance(subject, LogSubject) and subject.item is not None:
        start = max(start, float(courses.births[subject.wanted[0]]))
    duration = courses.last_cut - start
    count = 1 if count is None else check_count("cuts", count, 1, _MOST_CUTS)
    earliest = (1 - (_USUAL_CUT if count == 1 else _FIRST_OF_SEVERAL)) * duration
    latest = earliest / count if horizon is None else horizon
    before = np.linspace(max(earliest, latest), latest, count)
    before = courses.whole_steps(before + courses.step / 2).clip(courses.step)
    if horizon is not None:
        before = np.where(before < horizon * (1 - 1e-9), before + courses.step, before)
    return np.unique(courses.last_cut - before)


def _known_at(settings: Settings, subject: Subject, cut: float) -> Settings:
    """Plain numbers may count from each item's own start, so only real dates can be compared."""
    history = settings.history
    clock = subject.courses.clock
    if history is None or not (history.clock.in_seconds and clock.in_seconds):
        return settings
    end = history.clock.moment(clock.for_people([cut])[0], "cut")
    return settings._replace(history=log_until(history, min(end, history.span.end)))
