"""The model on the network, which gets weight only as far as it foresees the log's own end."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline, timeline_of
from groundswell.forecasting import quantiles
from groundswell.forecasting.levelling import find_ceiling, under_ceiling
from groundswell.forecasting.network_runs import run_on_network
from groundswell.forecasting.network_trials import Trial, continuity, judge
from groundswell.forecasting.own_course import from_own_course
from groundswell.forecasting.snapshots import Snapshots
from groundswell.forecasting.subjects import LogSubject, log_until
from groundswell.inference.explanation import Explanation, explain
from groundswell.runtime.arrays import Flags, Floats

if TYPE_CHECKING:
    from groundswell.forecasting.futures import Futures, Settings

_MOST_ITEMS = 3  # of many, the busiest get a model; each costs two fits
_FEWEST_RUNS = 100
_MOST_RUNS = 1000
_RUN_BUDGET = 10**8  # in nodes and arcs visited
_TRIAL_RUNS = 200
_TRIAL_POINTS = 6  # in time
_SHORTEST_TRIAL = 0.15  # of the item's age; within these, it is as long as the horizon
_LONGEST_TRIAL = 0.3
_FEWEST_FITTED = 10  # adopters before the trial's cut
_SLIGHT_ODDS = 0.02  # on the network: not worth the runs
_FEW_LEFT = 0.02  # of the people
_LAST_MOMENTS = 0.05  # of an item's age
_TOO_FAST = 3  # times as many came in those as are left
_SLIGHT_SHARE = 0.1  # of the people; with no peer term and fewer adopters, a network adds nothing
# An even mixture is this much too wide, as two forecasters' errors partly cancel.
_SHARPENING = 0.2
_CAUTIOUS_ODDS = 0.7  # on the network, if it shows no peer term and the trial's scores are equal
_PEER_ODDS = 2.0  # and if it shows one


def add_network(futures: Futures, net: Network, subject: LogSubject, settings: Settings) -> None:
    snapshots = futures.snapshots
    left = subject.timeline.net.n_nodes - snapshots.sizes
    has_no_others = _lacks_non_adopters(snapshots, left)
    most = np.full(len(left), np.inf)
    if _knows_everyone(net, subject.timeline):
        most = np.where(has_no_others, np.inf, np.log1p(left))
    futures.quantiles = np.minimum(futures.quantiles, most[:, None, None])

    weights = np.zeros(len(snapshots))
    gains = quantiles.at_chances(futures.quantiles[:, -1], [0.5])[:, 0]
    rows = np.argsort(-gains, kind="stable")
    if subject.ids is not None:
        rows = rows[_counts_observed(snapshots, subject.start)[rows] >= _FEWEST_FITTED]
    for row in rows[:_MOST_ITEMS]:
        log = subject.log_of(int(snapshots.items[row]))
        why = settings.explanation or _explain(net, log, settings)
        if subject.ids is None:
            futures.explanation = why
        if left[row] and not has_no_others[row]:
            weights[row] = _add_model(futures, row, net, log, why, settings)
    futures.admit("network", weights)
    futures.quantiles = np.minimum(futures.quantiles, most[:, None, None])


def _add_model(
    futures: Futures, row: int, net: Network, log: EventLog, why: Explanation, settings: Settings
) -> float:
    """Change the forecast of one item, and give the model's weight in it."""
    timeline = timeline_of(net, log)
    has_peers = why.verdict != "spontaneous"
    is_slight = not has_peers and len(timeline.activations) < _SLIGHT_SHARE * net.n_nodes
    if is_slight or not has_edges_ahead(timeline, float(futures.ahead[-1])):
        return 0.0
    weight = 0.0
    snapshot = futures.snapshots.take(slice(row, row + 1))
    trial = _try(net, log, snapshot, settings)
    if trial is not None and trial.odds > _SLIGHT_ODDS:
        count = _count_runs(net, settings)
        runs = run_on_network(why, futures.ahead, count, settings.rng, settings.workers)
        odds = trial.odds * continuity(runs, snapshot)
        odds *= _PEER_ODDS if has_peers else _CAUTIOUS_ODDS
        weight = odds / (1 + odds)
        futures.quantiles[row] = combine(trial.forecast(runs), futures.quantiles[row], weight)
    ceiling = find_ceiling(timeline)
    if ceiling is not None:
        futures.quantiles[row] = under_ceiling(futures.quantiles[row], futures.ahead, ceiling)
    return weight


def has_edges_ahead(timeline: Timeline, horizon: float) -> bool:
    """Contacts that were recorded only so far say nothing of those to come."""
    timetables = timeline.net.arcs.timetables
    return timetables is None or timetables.span[1] >= timeline.end + horizon


def combine(network: Floats, own: Floats, weight: float) -> Floats:
    """Quantiles by time ahead."""
    weights = np.full(len(own), weight)
    pooled = quantiles.pool([network, own], [weights, 1 - weights])
    medians = quantiles.at_chances(pooled, [0.5])
    return medians + (pooled - medians) * (1 - 4 * weight * (1 - weight) * _SHARPENING)


def _knows_everyone(net: Network, timeline: Timeline) -> bool:
    """If outsiders have come, more may; unless the log also lists outsiders who have not."""
    n_outsiders = timeline.net.n_nodes - net.n_nodes
    if not n_outsiders:
        return True
    log = timeline.log.frame
    listed = log.group_by("node").agg(pl.col("time").is_null().all()).filter("time")
    return bool((net.labels.find(listed["node"]) < 0).any())


def _lacks_non_adopters(snapshots: Snapshots, left: Floats) -> Flags:
    """A network that was gathered from the adopters runs out at full speed, just as the log ends.

    It says nothing of who else might adopt, and would pass any trial by knowing who did.
    """
    latest = snapshots.sizes - snapshots.totals(np.array([1 - _LAST_MOMENTS]))[:, 0]
    return (left <= _FEW_LEFT * snapshots.sizes) & (latest > _TOO_FAST * left)


def _counts_observed(snapshots: Snapshots, start: float) -> Floats:
    """The adopters since observation began."""
    starts = np.full((len(snapshots), 1), start)
    return snapshots.sizes - snapshots.courses.totals_at(snapshots.items, starts)[:, 0]


def _explain(net: Network, log: EventLog, settings: Settings) -> Explanation:
    threads = settings.workers.threads
    return explain(net, log, groups=settings.groups, rng=settings.rng, threads=threads)


def _count_runs(net: Network, settings: Settings) -> int:
    affordable = _RUN_BUDGET // (net.n_nodes + len(net.arcs.heads))
    return settings.runs or int(np.clip(affordable, _FEWEST_RUNS, _MOST_RUNS))


def _try(net: Network, log: EventLog, snapshot: Snapshots, settings: Settings) -> Trial | None:
    """Fit the model again without the log's last part, and forecast that."""
    courses = snapshot.courses
    age = float(snapshot.cuts[0] - max(snapshot.births[0], log.span.start))
    length = np.clip(snapshot.horizons, _SHORTEST_TRIAL * age, _LONGEST_TRIAL * age)
    ahead = courses.whole_steps(np.linspace(0, length[0], _TRIAL_POINTS + 1)[1:])
    ahead = np.unique(ahead.clip(courses.step))
    earlier = replace(snapshot, cuts=snapshot.cuts - ahead[-1])
    cut = float(earlier.cuts[0])
    if _counts_observed(earlier, log.span.start)[0] < _FEWEST_FITTED:
        return None

    why = _explain(net, log_until(log, cut), settings)
    count = min(_TRIAL_RUNS, _count_runs(net, settings))
    runs = run_on_network(why, ahead, count, settings.rng, settings.workers)
    own = from_own_course(earlier, ahead, settings.prior).quantiles[0]
    return judge(runs, own, np.log1p(earlier.outcomes(ahead)[0]))
