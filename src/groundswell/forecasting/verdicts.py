"""Whether forecasts have failed their backtest."""

from groundswell.runtime.arrays import Floats

_BY_CHANCE = 0.05  # so many misses must be rarer than this
_SHORTFALL = 0.1  # in coverage; with thousands of trials, a smaller one is no failure
_GROSS = 0.01  # the chance that any trial of a few lies so far out
_FEW = 10  # trials


def has_failed(surprises: Floats, level: float) -> bool:
    """`surprises` are, for each trial, the forecast's chance of an outcome at least as far out."""
    n_trials = len(surprises)
    misses = int((surprises < 1 - level).sum())
    if not misses:
        return False
    if n_trials <= _FEW and surprises.min() * n_trials < _GROSS:
        return True
    if 1 - misses / n_trials > level - _SHORTFALL:
        return False
    from scipy import special

    return bool(special.bdtrc(misses - 1, n_trials, 1 - level) < _BY_CHANCE)
