"""A wave that has levelled off where it came first may level off at the same share everywhere.

No course over time can show this: such a wave runs at full speed until it has crossed the network.
"""

from typing import NamedTuple

import numpy as np

from groundswell.data.timeline import Timeline
from groundswell.forecasting import quantiles
from groundswell.runtime.arrays import Floats

_EARLY = 1 / 3  # of the adopters
_REGION = 0.25  # of the people: those with the most early adopters among their neighbours
_UNSURE = 2  # neighbours added to everyone's, since one of one says little
_LATELY = 0.3  # of the time since the first adoption
_QUIET = 0.7  # the region's late adoptions, at most, over those expected at the others' rate
_CLEAR = 2.0  # standard errors
_FEWEST_ADOPTED = 0.1  # of the people; with fewer, no wave is near the network's end
_CLUSTERING = 1.4  # on a standard error, since neighbours are not independent
# Of the futures, in which the rest of the network is like the region. It is below a half because
# on a real site the first region also goes quiet when its people leave.
_WEIGHT = 0.35


class Ceiling(NamedTuple):
    """On the adopters still to come."""

    room: float
    rise: float  # in a unit of time, as the region still creeps up
    error: float


def find_ceiling(timeline: Timeline) -> Ceiling | None:
    """For one item. None unless the region of its first adopters has gone quiet, and no other."""
    net = timeline.net
    adoptions = timeline.activations
    if len(adoptions) < _FEWEST_ADOPTED * net.n_nodes:
        return None
    is_early = np.zeros(net.n_nodes)
    is_early[adoptions.node[: round(_EARLY * len(adoptions))]] = 1
    heard = np.bincount(net.arcs.heads, is_early.repeat(np.diff(net.arcs.offsets)), net.n_nodes)
    earliness = heard / (net.in_degrees + _UNSURE)
    is_inside = earliness > np.quantile(earliness, 1 - _REGION)

    times = np.full(net.n_nodes, np.inf)
    times[adoptions.node] = adoptions.time
    lately = _LATELY * (timeline.end - adoptions.time[0])
    was_left = times > timeline.end - lately
    has_adopted = times < np.inf
    came = has_adopted[was_left & is_inside]
    came_outside = has_adopted[was_left & ~is_inside]
    expected = len(came) * came_outside.sum() / max(len(came_outside), 1)
    if came.sum() >= min(_QUIET * expected, expected - _CLEAR * np.sqrt(expected)):
        return None
    share = has_adopted[is_inside].mean()
    scale = net.n_nodes / is_inside.sum()
    error = _CLUSTERING * scale * np.sqrt(share * (1 - share) * is_inside.sum())
    room = share * net.n_nodes - len(adoptions)
    if room < -_CLEAR * error:  # the rest are past the region's share, so they are not like it
        return None
    return Ceiling(room, scale * came.sum() / lately, error)


def under_ceiling(forecast: Floats, ahead: Floats, ceiling: Ceiling) -> Floats:
    """Quantiles by time ahead, with some of their weight moved below the ceiling."""
    spread = ceiling.error * np.sqrt(3) / np.pi * quantiles.LOG_ODDS
    room = (ceiling.room + spread).clip(0) + ceiling.rise * ahead[:, None] * quantiles.CHANCES
    weights = np.full(len(ahead), _WEIGHT)
    return quantiles.pool([np.minimum(forecast, np.log1p(room)), forecast], [weights, 1 - weights])
