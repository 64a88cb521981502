"""How much to trust each forecaster, and how far it errs, as learned from other items.

Each forecaster gives a logistic distribution of the logarithm of growth, with a width on either
side. Its shift, its two widths and its weight are linear in the terms, with the coefficients of
`prior.csv`. `python -m benchmarks.forecast_prior` fits them.
"""

from __future__ import annotations

from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.forecasting import quantiles
from groundswell.forecasting.forecasters import FORECASTERS
from groundswell.forecasting.terms import Description
from groundswell.runtime.arrays import Floats

ROLES = ("shift", "width below", "width above", "weight")
COLUMNS = [f"{name}: {role}" for role in ROLES for name in FORECASTERS]
_POISSON = 3 / np.pi**2  # a count of 1 has a variance of 1, which is this squared width
_WIDEST = 2.0  # in the logarithm of a width


class Mixture(NamedTuple):
    """Each by forecaster, along the last axis."""

    centres: Floats
    below: Floats
    above: Floats
    weights: Floats

    def quantiles(self) -> Floats:
        centres, below, above, weights = (np.moveaxis(part, -1, 0) for part in self)
        widths = np.where(quantiles.LOG_ODDS < 0, below[..., None], above[..., None])
        parts = centres[..., None] + widths * quantiles.LOG_ODDS
        logs: Floats = np.logaddexp(0, quantiles.pool(list(parts), list(weights)))
        return logs


def chance_variance(centres: Floats) -> Floats:
    """The part of a squared width that counting alone brings."""
    return _POISSON * np.exp(-np.logaddexp(0, centres))


def mixture_of(centres: Floats, effects: Floats) -> Mixture:
    """`effects` are the terms times the coefficients, in the order of `COLUMNS`."""
    shifts, below, above, log_weights = np.split(effects, len(ROLES), axis=-1)
    chance = chance_variance(centres)
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    return Mixture(
        centres + shifts,
        np.sqrt(np.exp(2 * below.clip(max=_WIDEST)) + chance),
        np.sqrt(np.exp(2 * above.clip(max=_WIDEST)) + chance),
        weights / weights.sum(axis=-1, keepdims=True),
    )


def weigh(description: Description, prior: pl.DataFrame) -> Mixture:
    """A term counts only within the range over which the prior has seen it."""
    terms = np.stack([description.terms[name] for name in prior["term"]], axis=-1)
    known = terms.clip(prior["least"].to_numpy(), prior["most"].to_numpy())
    return mixture_of(description.centres, known @ prior.select(COLUMNS).to_numpy())


@cache
def shipped_prior() -> pl.DataFrame:
    return pl.read_csv(resources.files(__package__).joinpath("prior.csv").read_bytes())
