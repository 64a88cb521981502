"""A self-exciting process with a heavy-tailed memory.

Each adopter prompts others after a delay with a power-law tail, in proportion to their reach. How
many they prompt is read from the latest part of the log, and wanes as the item ages. The idea is
that of SEISMIC (Zhao et al. 2015) and TiDeH (Kobayashi and Lambiotte 2016).
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from groundswell.forecasting.row_kernels import interpolate_rows
from groundswell.forecasting.snapshots import FARTHEST, Snapshots, Windows
from groundswell.runtime.arrays import Floats, plain

# In ages. The past is cut finest at its two ends, where most happens and most matters.
_PAST = (1 - np.cos(np.linspace(0, np.pi, 41))) / 2
_FUTURE = np.append(0, np.geomspace(1e-3, FARTHEST, 43))
_DELAY = 0.05  # in ages: where the power law sets in
_TAIL = 0.4  # the share of delays beyond t falls as t to the minus this
_MEMORY = 0.12  # in ages: how far back the strength is read from
_WANING = 0.1  # the strength falls as the age to the minus this
_MOST_OFFSPRING = 0.9  # of a future adopter; growth that feeds itself is the outbreak curve's job
_BENEFIT = 0.3  # adopters granted to an item that has fallen silent


class _Responses(NamedTuple):
    """By source and period: the share of the source's offspring that falls in the period."""

    within_past: Floats  # the first source is the item's birth, and the rest are periods
    past_to_future: Floats
    within_future: Floats


def expected(snapshots: Snapshots, windows: Windows) -> Floats:
    """By snapshot and window, the adopters to come."""
    responses = _responses()
    moments = snapshots.moments(_PAST)
    courses = snapshots.courses
    counts = np.diff(courses.totals_at(snapshots.items, moments))
    reach = np.diff(courses.look_up(courses.reach, snapshots.items, moments), prepend=0)

    recency = np.exp((_middles(_PAST) - 1) / _MEMORY)
    exposure = reach @ (responses.within_past @ recency)
    strength = (counts @ recency + _BENEFIT) / exposure
    offspring = (strength * reach.sum(axis=1) / snapshots.sizes).clip(max=_MOST_OFFSPRING)

    waning = (1 + _middles(_FUTURE)) ** -_WANING
    new = strength[:, None] * (reach @ responses.past_to_future) * waning
    for period, shares in enumerate(responses.within_future.T):
        fertility = offspring * waning[period]
        new[:, period] += fertility * (new[:, :period] @ shares[:period])
        new[:, period] /= 1 - fertility * shares[period]

    totals = np.column_stack([np.zeros(len(new)), new.cumsum(axis=1)])
    opens, closes = (
        interpolate_rows(plain(edge, np.float64), _FUTURE[None], totals) for edge in windows
    )
    return closes - opens


def _middles(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2


@cache
def _responses() -> _Responses:
    edges = np.append(_PAST, 1 + _FUTURE[1:])
    since = (edges - edges[:, None]).clip(0)
    # The integral of the delays' distribution function, which spreads a source over its period
    integral = since - _DELAY * ((1 + since / _DELAY) ** (1 - _TAIL) - 1) / (1 - _TAIL)
    from_periods = -np.diff(integral, axis=0) / np.diff(edges)[:, None]
    from_birth = 1 - (1 + edges / _DELAY) ** -_TAIL
    shares = np.diff(np.vstack([from_birth, from_periods]))
    n_past = len(_PAST) - 1
    past, future = np.split(shares, [n_past + 1])
    return _Responses(past[:, :n_past], past[:, n_past:], future[:, n_past:])
