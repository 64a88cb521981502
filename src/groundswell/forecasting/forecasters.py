"""What each forecaster expects from an item's own course, and how it did on that item's past."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from groundswell.forecasting import self_exciting
from groundswell.forecasting.outbreak_curve import FLOOR, Curve, continue_curve
from groundswell.forecasting.snapshots import Snapshots, Windows
from groundswell.runtime.arrays import Floats

# The last two continue the recent rate, and return to the mean rate of the item's whole life.
FORECASTERS = ("self-exciting", "outbreak", "steady", "second wave")
RECENT = 0.2  # of an item's age: what "the recent rate" means
_BENEFIT = 0.3  # adopters granted to an item that has fallen silent
_TRIAL_CUTS = np.array([0.55, 0.7, 0.85])  # in ages; each trial forecasts from there to the end
_LARGEST_ERROR = 3.0  # in the logarithm: a worse miss says no more


class Expectations(NamedTuple):
    centres: Floats  # by snapshot, window and forecaster: the logarithm of the adopters to come
    curve: Curve


def expectations(snapshots: Snapshots, windows: Windows) -> Expectations:
    curve = continue_curve(snapshots, windows)
    excited = self_exciting.expected(snapshots, windows)
    lengths = windows.closes - windows.opens
    steady = _recent_rate(snapshots)[:, None] * lengths
    revived = snapshots.sizes[:, None] * lengths
    centres = [_log(excited), curve.centre, _log(steady), _log(revived)]
    return Expectations(np.stack(centres, axis=2), curve)


def _log(adopters: Floats) -> Floats:
    return np.log(adopters + FLOOR)


def _recent_rate(snapshots: Snapshots) -> Floats:
    earlier = snapshots.totals(np.array([1 - RECENT]))[:, 0]
    return (snapshots.sizes - earlier + _BENEFIT) / RECENT


def own_errors(snapshots: Snapshots) -> Floats:
    """By snapshot, trial and forecaster: the logarithm of what came over what was expected."""
    errors = np.zeros((len(snapshots), len(_TRIAL_CUTS), len(FORECASTERS)))
    births = snapshots.courses.births[snapshots.items]
    for trial, cuts in enumerate(snapshots.on_steps(_TRIAL_CUTS).T):
        rows = np.flatnonzero((births < cuts) & (cuts < snapshots.cuts))
        earlier = replace(snapshots.take(rows), cuts=cuts[rows])
        closes = earlier.in_ages(snapshots.cuts[rows, None])
        centres = expectations(earlier, Windows(np.zeros_like(closes), closes)).centres[:, 0]
        came = snapshots.sizes[rows] - earlier.sizes
        errors[rows, trial] = np.log1p(came)[:, None] - np.logaddexp(0, centres)
    return errors.clip(-_LARGEST_ERROR, _LARGEST_ERROR)
