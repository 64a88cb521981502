"""Fit the table of coefficients that `forecast` ships with, and write it into the package.

It learns from every second item of six public data sets, and from made-up outbreaks, adoptions,
streams and topics. The other items are kept for `benchmarks.forecast_calibration`.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import optimize, special

from benchmarks.forecast_examples import SOURCES, made_up_examples, real_examples
from benchmarks.harness import DATA
from groundswell.forecasting import prior
from groundswell.forecasting.terms import describe

# How much each source counts. Outbreaks count most, so that tweets do not set their shape.
SHARES = {
    "twitter16": 1.5,
    "seismic": 2.0,
    "hashtags": 1.2,
    "lockstep": 0.6,
    "ciao": 0.7,
    "christianity": 0.5,
    "outbreak": 4.0,
    "adoption": 1.5,
    "stream": 0.4,
    "topic": 0.6,
}
EXAMPLES = 8000  # from each source
PENALTIES = {"shift": 3e-2, "width below": 1e-3, "width above": 1e-3, "weight": 2e-3}
# In the logarithm of the widths above. Under cross-validation by item, real items that the fit has
# not seen overshoot about twice as often as they should without it.
CAUTION = 0.15
RARE = 0.001  # the share of a term's values that lie beyond each end of its range
DECIMALS = 3


class Examples(NamedTuple):
    terms: pl.DataFrame
    centres: np.ndarray
    growth: np.ndarray
    sources: np.ndarray

    def where(self, kept):
        return Examples(self.terms.filter(kept), *(column[kept] for column in self[1:]))

    def weights(self):
        names, places, counts = np.unique(self.sources, return_inverse=True, return_counts=True)
        shares = np.array([SHARES[name] for name in names])
        return (shares / shares.sum() / counts)[places]


def gather_examples(folder, count=EXAMPLES):
    parts = []
    for index, name in enumerate(SHARES):
        random = np.random.default_rng(index)
        if name in SOURCES:
            batches = real_examples(folder, name, count, random)
        else:
            batches = made_up_examples(name, count, random)
        parts += [described(snapshots, name) for snapshots in batches]
    return joined(parts)


def joined(parts):
    frames, *columns = zip(*parts, strict=True)
    return Examples(pl.concat(frames), *map(np.concatenate, columns))


def described(snapshots, source):
    ahead = snapshots.horizons[:, None]
    centres, terms = describe(snapshots, ahead)
    frame = pl.DataFrame({name: values[:, 0] for name, values in terms.items()})
    growth = snapshots.outcomes(ahead)[:, 0].round()
    return Examples(frame, centres[:, 0], growth, np.full(len(growth), source))


def log_likelihoods(centres, effects, growth):
    """Of each example, and their slopes in its effects."""
    mixture = prior.mixture_of(centres, effects)
    upper = _below(mixture, centres, np.log(growth + 0.5))
    lower = _below(mixture, centres, np.log((growth - 0.5).clip(1e-200)))
    chances, *slopes = upper - lower
    total = (mixture.weights * chances).sum(axis=1, keepdims=True) + 1e-9
    slopes = np.hstack([mixture.weights * slope for slope in (*slopes, chances - total)])
    return np.log(total[:, 0]), slopes / total


def _below(mixture, centres, edges):
    """Each forecaster's chance of falling below the edge, and its slopes in shift and widths."""
    is_above = edges[:, None] > mixture.centres
    widths = np.where(is_above, mixture.above, mixture.below)
    distances = (edges[:, None] - mixture.centres) / widths
    chances = special.expit(distances)
    densities = chances * (1 - chances) / widths
    by_width = -densities * distances * (widths - prior.chance_variance(centres) / widths)
    return np.array([chances, -densities, by_width * ~is_above, by_width * is_above])


def _fit_coefficients(terms, examples):
    """By maximum likelihood, with a ridge on terms of unit spread. The first is the constant."""
    weights = examples.weights()
    means = np.append(0, terms.mean(axis=0)[1:])
    spreads = np.append(1, terms.std(axis=0)[1:] + 1e-9)
    scaled = (terms - means) / spreads
    penalties = np.array([PENALTIES[column.split(": ")[1]] for column in prior.COLUMNS])
    penalties = np.outer(np.append(0.1, np.ones(len(means) - 1)), penalties)
    # The search runs on uncorrelated terms, where it is many times quicker.
    sizes, directions = np.linalg.eigh(scaled.T @ (scaled * weights[:, None]))
    basis = directions / np.sqrt(sizes + 0.02)

    def loss(point):
        coefficients = basis @ point.reshape(penalties.shape)
        logs, slopes = log_likelihoods(examples.centres, scaled @ coefficients, examples.growth)
        slope = 2 * penalties * coefficients - scaled.T @ (slopes * weights[:, None])
        return (penalties * coefficients**2).sum() - weights @ logs, (basis.T @ slope).ravel()

    start = np.zeros(penalties.shape)
    start[0] = [-1.0 * ("width" in column) for column in prior.COLUMNS]
    point = np.linalg.solve(basis, start).ravel()
    found = optimize.minimize(loss, point, jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    coefficients = basis @ found.x.reshape(penalties.shape) / spreads[:, None]
    coefficients[0] -= means @ coefficients
    return coefficients


def fit_prior(examples):
    """The table: a row for each term."""
    least, most = np.quantile(examples.terms.to_numpy(), [RARE, 1 - RARE], axis=0)
    terms = examples.terms.to_numpy().clip(least, most)
    coefficients = _fit_coefficients(terms, examples)
    coefficients[0] += [CAUTION * column.endswith("above") for column in prior.COLUMNS]
    columns = {"least": least, "most": most} | dict(zip(prior.COLUMNS, coefficients.T, strict=True))
    rounded = {name: values.round(DECIMALS) + 0.0 for name, values in columns.items()}
    return pl.DataFrame({"term": examples.terms.columns} | rounded)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the data sets")
    parser.add_argument("--output", type=Path, default=Path(prior.__file__).with_suffix(".csv"))
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"There is no folder {options.data}. docs/forecasts.md lists the data sets.")
    fit_prior(gather_examples(options.data)).write_csv(options.output)
    print(f"Wrote {options.output}")


if __name__ == "__main__":
    main()
