"""What a trial on the log's last part says of the model on the network."""

from typing import NamedTuple

import numpy as np

from groundswell.forecasting import quantiles
from groundswell.forecasting.network_runs import SLOWINGS, Runs
from groundswell.forecasting.snapshots import Snapshots
from groundswell.runtime.arrays import Floats

_UNSLOWED = 0.85  # the chance, before the trial, that the model needs no slowing
# One trial is slight evidence. A score twice as good multiplies the odds by 2 to these powers.
_SLOWING_CONVICTION = 1.5
_CONVICTION = 2.0
_LEAST_SCORE = 0.01  # below this, a lead is luck
_OPENING = 0.02  # of the item's age: the start of the runs
_LATELY = 0.1  # likewise: the end of the log
_USUAL_JUMP = 0.2  # in the logarithm of the rate, from the one to the other


class Trial(NamedTuple):
    slowings: Floats  # the weight of each of `SLOWINGS`
    odds: float = 1.0  # on the network, against the item's own course

    def forecast(self, runs: Runs) -> Floats:
        """Quantiles by time ahead."""
        weights = [np.full(len(runs.ahead), weight) for weight in self.slowings]
        return quantiles.pool(_each_slowing(runs), weights)


def judge(runs: Runs, own: Floats, outcomes: Floats) -> Trial:
    """`own` are the quantiles from the item's course alone, and `outcomes` log(1 + growth)."""

    def score(forecast: Floats) -> float:
        return float(quantiles.score_of(forecast, outcomes).mean()) + _LEAST_SCORE

    slowings = np.full(len(SLOWINGS), (1 - _UNSLOWED) / (len(SLOWINGS) - 1))
    slowings[0] = _UNSLOWED
    slowings *= np.array([score(each) for each in _each_slowing(runs)]) ** -_SLOWING_CONVICTION
    trial = Trial(slowings / slowings.sum())
    return trial._replace(odds=(score(own) / score(trial.forecast(runs))) ** _CONVICTION)


def continuity(runs: Runs, snapshot: Snapshots) -> float:
    """A factor on the odds, which falls if the runs start faster than the log ends.

    A fit to an item's whole life can miss that interest has only lately gone.
    """
    age = float(snapshot.cuts[0] - snapshot.births[0])
    opening = min(_OPENING * age, runs.ahead[-1])
    further = np.interp(opening, np.append(0, runs.ahead), np.append(0, runs.further.mean(axis=0)))
    expected = further * _LATELY * age / opening
    came = snapshot.sizes[0] - snapshot.totals(np.array([1 - _LATELY]))[0, 0]
    jump = max(np.log1p(expected) - np.log1p(came), 0)
    variance = 1 / (came + 1) + _USUAL_JUMP**2
    return float(np.exp(-(jump**2) / variance / 2))


def _each_slowing(runs: Runs) -> list[Floats]:
    return [quantiles.of_draws(runs.slowed(slowing)) for slowing in SLOWINGS]
