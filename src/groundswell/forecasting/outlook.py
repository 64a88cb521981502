"""What happens next."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.timeline import timeline_of
from groundswell.errors import InputError, check_count, check_level, check_positive
from groundswell.forecasting.courses import Courses
from groundswell.forecasting.futures import Futures, Settings, futures_of
from groundswell.forecasting.prior import shipped_prior
from groundswell.forecasting.result import Forecast
from groundswell.forecasting.subjects import LogSubject, Subject, subject_of
from groundswell.hints import Duration, Executor, Id, PerNode, Rng
from groundswell.models.interventions import Intervention, interventions_of
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words.times import duration
from groundswell.runtime.arrays import Floats
from groundswell.runtime.memory import require_memory
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng
from groundswell.tables.clock import Clock
from groundswell.tables.durations import seconds_in

if TYPE_CHECKING:
    from groundswell.inference.curves.series import Kind

USUAL_LEVEL = 0.9
_POINTS = 50  # in time, for one item
_POINTS_OF_MANY = 10
_SLIVER = 0.01  # of a step: nobody means to look so little ahead
_BYTES_A_RUN = 5000
_BYTES_AN_ITEM = 15_000
_LATEST_DATE = 2.5e11  # in Unix seconds: near the year 9999, which is the last that Python knows


def forecast(
    net: Network | ArrayLike | None,
    log: EventLog | ArrayLike,
    *,
    horizon: Duration,
    history: EventLog | None = None,
    interventions: Intervention | Iterable[Intervention] | None = None,
    level: float = USUAL_LEVEL,
    size: float | None = None,
    item: Id | None = None,
    kind: Kind | None = None,
    groups: PerNode | None = None,
    runs: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Forecast:
    """Continue every item of a log, or a count series.

    Several forecasters are weighed by how they did on the item's own past, and on other items with
    a course like it. The interval is as wide as their errors there.

    Parameters
    ----------
    net : Network or None
        Who hears from whom. Or the times of a series: `forecast(days, cases, horizon=7)`.
    log : EventLog
        Who did it when. Or the counts of a series.
    horizon : number, str or timedelta
        How far to look ahead, such as "2d". A number is in the log's unit: seconds, for dates.
    history : EventLog, optional
        Past items, in the log's unit of time, to learn from. Without it, the log's older items
        serve its young ones. It takes at least 10.
    interventions : list of Scale and Move, optional
        For one item on a network: what will be done. Their times are on the log's clock, and a
        length such as "6h" counts from its end. The states are "inactive" and "active".
    level : float, default 0.9
        The share of the outcomes that the interval holds.
    size : float, optional
        A number of adopters. The result gives the chance of passing it.
    item : id, optional
        The only one to forecast.
    kind : {"current", "new", "cumulative"}, optional
        What a series counts, as in `fit_curve`. Current counts, the default, are forecast as such,
        and the others as the total so far. It must be given for counts that never fall.
    groups : mapping or frame, optional
        As in `explain`.
    runs : int, optional
        The number of futures that are simulated on the network, and drawn for `draws`. By default
        up to 1,000, by the network's size.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    threads, executor : optional
        Where the runs on the network are made, as in `ensemble`.

    Returns
    -------
    Forecast
        Its frame has `time`, `median`, `low` and `high`. With several items it also has `item`
        and the chance of `doubling`, and with `size` the chance of `passing` it.

    References
    ----------
    Zhao, Erdogdu, He, Rajaraman and Leskovec (2015). SEISMIC: a self-exciting point process model
    for predicting tweet popularity.

    Kobayashi and Lambiotte (2016). TiDeH: time-dependent Hawkes process for predicting retweet
    dynamics.

    Examples
    --------
    >>> net = gs.erdos_renyi(1000, mean_degree=6, rng=1)
    >>> log = gs.simulate(net, gs.Adoption("simple", 0.1, background=0.01), until=5, rng=1).events
    >>> gs.forecast(net, log, horizon=2, rng=1).frame["time"][-1]
    7.0
    >>> cases = [1, 3, 8, 21, 40, 52, 44, 27, 13, 6]
    >>> gs.forecast(range(10), cases, kind="new", horizon=5).so_far
    215
    """
    subject = subject_of(net, log, kind, item, history, groups is not None)
    settings = settings_of(history, groups, runs, rng, Workers(threads, executor))
    length = read_horizon(subject.courses, horizon)
    origin = origin_of("forecast", settings, horizon=horizon, level=level, size=size)
    origin["parameters"] |= {"item": item, "kind": kind}
    if interventions is not None:
        settings = settings._replace(interventions=interventions_of(interventions))
        origin["parameters"]["interventions"] = list(settings.interventions)
    return continue_subject(subject, length, settings, origin, level, size)


def read_horizon(courses: Courses, horizon: Duration) -> float:
    """A bare number on dates is in seconds, but whoever gives 7 for daily cases means days."""
    length = courses.clock.duration(horizon, "horizon")
    is_bare = seconds_in(horizon) is None
    if is_bare and courses.clock.in_seconds and length < _SLIVER * courses.step:
        raise InputError(
            f"With dates, a horizon of {length:g} means {length:g} seconds, but these times come "
            f"in steps of {duration(courses.clock, courses.step)}. Give a unit, such as "
            f"'{length:g}d' for days."
        )
    return length


def settings_of(
    history: EventLog | None, groups: PerNode | None, runs: int | None, rng: Rng, workers: Workers
) -> Settings:
    if runs is not None:
        runs = check_count("runs", runs, 1)
        require_memory(_BYTES_A_RUN * runs, f"Keeping {runs:,} runs")
    return Settings(shipped_prior(), settle_rng(rng), workers, runs, history, groups)


def origin_of(function: str, settings: Settings, **parameters: object) -> Provenance:
    tables = {"history": settings.history, "groups": settings.groups}
    given = {name: None if table is None else "given" for name, table in tables.items()}
    return provenance(function, settings.rng, **parameters, runs=settings.runs, **given)


def continue_subject(
    subject: Subject,
    horizon: float,
    settings: Settings,
    origin: Provenance,
    level: float = USUAL_LEVEL,
    size: float | None = None,
) -> Forecast:
    """`forecast`, once its arguments are read."""
    check_level(level)
    if size is not None:
        check_positive("size", size)
    _check_horizon(subject.courses.clock, subject.courses.end, horizon)
    n_items = len(subject.wanted)
    require_memory(_BYTES_AN_ITEM * n_items, f"Forecasting {n_items:,} items")
    points = _POINTS if subject.ids is None else _POINTS_OF_MANY
    ahead = _times_ahead(subject.courses.step, horizon, points)
    find = _futures_acted_on if settings.interventions else futures_of
    return Forecast(subject, find(subject, ahead, settings), settings, level, size, origin)


def _futures_acted_on(subject: Subject, ahead: Floats, settings: Settings) -> Futures:
    from groundswell.forecasting.acting import act_on, plan_from_now  # it loads `explain`

    if not isinstance(subject, LogSubject) or subject.net is None or subject.ids is not None:
        raise InputError(
            "Interventions act through a network, on one item. Give a network, and of several "
            "items choose one with item= (--only)."
        )
    timeline = timeline_of(subject.net, subject.log_of(int(subject.wanted[0])))
    plan = plan_from_now(timeline, settings.interventions, float(ahead[-1]))
    futures = futures_of(subject, ahead, settings)
    act_on(futures, plan, settings)
    return futures


def _check_horizon(clock: Clock, end: float, horizon: float) -> None:
    latest = _LATEST_DATE - clock.origin / 1e6 if clock.in_seconds else 2.0**62
    if end + horizon > latest:
        raise InputError("The horizon lies beyond any time that can be written. Shorten it.")


def _times_ahead(step: float, horizon: float, points: int) -> Floats:
    """On the log's own steps, where those can be told apart."""
    if not step or horizon / step > points**2:
        return np.linspace(0, horizon, points + 1)[1:]
    stride = step * math.ceil(horizon / step / points - 1e-9)
    return np.append(np.arange(stride, horizon * (1 - 1e-9), stride), horizon)
