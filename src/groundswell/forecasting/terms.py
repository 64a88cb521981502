"""What the prior knows of a snapshot. Every term is a count or a ratio, so none has a unit."""

from typing import NamedTuple

import numpy as np

from groundswell.forecasting.forecasters import FORECASTERS, RECENT, expectations, own_errors
from groundswell.forecasting.outbreak_curve import Curve
from groundswell.forecasting.snapshots import Snapshots
from groundswell.runtime.arrays import Floats

_PERIODS = 24  # in which roughness and peaks are measured
_OPENING = 4  # of those; the first rush is no sign of roughness
_LARGE = 3000  # adopters; few real items in the prior are larger
_SMALL = 0.1  # added to an error before its logarithm is taken


class Description(NamedTuple):
    centres: Floats  # by snapshot, time ahead and forecaster: the logarithm of what it expects
    terms: dict[str, Floats]  # each by snapshot and time ahead


def describe(snapshots: Snapshots, ahead: Floats) -> Description:
    windows = snapshots.windows(ahead)
    centres, curve = expectations(snapshots, windows)
    excited, outbreak, steady, _ = np.moveaxis(centres, 2, 0)
    horizon = np.sqrt(windows.closes / (1 + windows.closes))
    long_horizon = np.log1p(windows.closes)
    size = np.log1p(snapshots.sizes[:, None].clip(max=_LARGE))
    is_current = float(snapshots.courses.is_current)
    terms = {
        "constant": np.ones_like(horizon),
        "horizon": horizon,
        "far horizon": horizon**4,
        "long horizon": long_horizon,
        "long horizon by size": long_horizon * size,
        "current counts": np.full_like(horizon, is_current),
        "horizon of current counts": is_current * horizon,
        "steady count": np.logaddexp(0, steady),
        "self-exciting over steady": excited - steady,
        "outbreak over steady": (outbreak - steady).clip(0),
        "outbreak under steady": (steady - outbreak).clip(0),
        "outbreak doubt": np.log(curve.doubt + _SMALL),
    }
    for name, values in (_of_curve(curve) | _of_course(snapshots) | _of_trials(snapshots)).items():
        terms[name] = np.broadcast_to(values[:, None], horizon.shape)
    return Description(centres, terms)


def _of_curve(curve: Curve) -> dict[str, Floats]:
    return {
        "outbreak misfit": np.log(curve.misfit.clip(0.5)),
        "outbreak growth now": np.arcsinh(curve.growth / 3),
        "outbreak growth at first": np.arcsinh((curve.growth + curve.fall).clip(0) / 3),
        "outbreak fall": np.log1p(curve.fall),
        "outbreak fall in errors": np.log1p(curve.fall / curve.fall_error),
    }


def _of_course(snapshots: Snapshots) -> dict[str, Floats]:
    sizes = snapshots.sizes
    first_eighth = snapshots.totals(np.array([1 / 8]))[:, 0]
    latest = sizes[:, None] - snapshots.totals(1 - np.array([1 / 2, RECENT, 1 / 20, 1 / 100]))
    half, recent, twentieth, hundredth = latest.T
    edges = snapshots.on_steps(np.linspace(0, 1, _PERIODS + 1))
    counts = np.diff(snapshots.courses.totals_at(snapshots.items, edges))
    bends = np.diff(np.sqrt(counts[:, _OPENING:] + 3 / 8), 2)  # chance gives a variance of 1.5
    return {
        "size": np.log1p(sizes),
        "smallness": 1 / np.sqrt(sizes + 1),
        "recent count": np.log1p(recent),
        "slow start": _log_ratio(first_eighth, sizes / 8).clip(max=0),
        "pace of last half": _log_ratio(half, sizes / 2),
        "pace of last 20th": _log_ratio(twentieth, recent / RECENT / 20),
        "pace of last 100th": _log_ratio(hundredth, twentieth / 5),
        "silence": (counts[:, ::-1].cumsum(axis=1) == 0).mean(axis=1),
        "roughness": np.log((bends**2).mean(axis=1) / 1.5 + 0.3),
        "peak": _log_ratio(counts.max(axis=1), sizes / _PERIODS),
    }


def _log_ratio(count: Floats, even_share: Floats) -> Floats:
    return np.log((count + 1) / (even_share + 1))


def _of_trials(snapshots: Snapshots) -> dict[str, Floats]:
    terms = {}
    for name, errors in zip(FORECASTERS, own_errors(snapshots).T, strict=True):
        terms[f"past bias of {name}"] = errors.mean(axis=0)
        terms[f"past error of {name}"] = np.log(np.abs(errors).mean(axis=0) + _SMALL)
    return terms
