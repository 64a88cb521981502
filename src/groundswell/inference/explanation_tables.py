"""The tables of an explanation."""

import math
from functools import partial

import numpy as np
import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.inference.covariates import Term
from groundswell.inference.evidence import PlaceboTest
from groundswell.inference.hazards.layers import layer_errors
from groundswell.inference.hazards.likelihood import HazardFit, Likelihood
from groundswell.inference.hazards.sources import Sources
from groundswell.inference.hazards.validation import CrossValidation, gain
from groundswell.inference.mechanisms import Mechanisms
from groundswell.models.layer_rates import layer_members
from groundswell.results.estimates import Z
from groundswell.runtime.arrays import Floats

_LEAST_INFORMATION = 0.5  # adopters, imagined for a category that has none


def by_mechanism(mechanisms: Mechanisms) -> pl.DataFrame:
    rows = []
    for name, scored in mechanisms.fits.items():
        found = gain(scored, mechanisms.without_peers)
        kernel = scored.fit.kernel
        row = {
            "mechanism": name,
            "score": scored.scores.sum(),
            "gain": found.value,
            "stderr": found.stderr,
            "rate": scored.fit.rate,
            "threshold": kernel.threshold,
            "count": kernel.count,
            "fade": kernel.fade,
            "delay": kernel.delay and kernel.delay + mechanisms.likelihood.cohort.step / 2,
            "immune": scored.fit.immune,
            "share": scored.fit.share,
        }
        rows.append(row)
    kinds = dict.fromkeys(rows[0], pl.Float64) | {"mechanism": pl.String, "count": pl.Int64}
    return pl.DataFrame(rows, kinds)


def by_placebo(test: PlaceboTest) -> pl.DataFrame:
    rows = [("real", test.real.gain, math.nan, math.nan, test.real.share)]
    margins = {"like degree": test.over_degree, "like surroundings": test.over_surroundings}
    for name, margin in margins.items():
        mean = test.real.gain - margin.value
        rows.append((name, mean, mean - Z * margin.spread, mean + Z * margin.spread, margin.share))
    return pl.DataFrame(rows, ["log", "gain", "low", "high", "share"], orient="row").fill_nan(None)


def by_layer(mechanisms: Mechanisms, fit: HazardFit) -> pl.DataFrame:
    rates = fit.rate * np.array(fit.kernel.layers)
    errors = layer_errors(mechanisms.likelihood, mechanisms.peers, fit)
    # On the scale of square roots, a count's error is about the same on both sides.
    margins = Z * errors / (2 * np.sqrt(np.maximum(rates, errors)))
    low = (np.sqrt(rates) - margins).clip(0) ** 2
    high = (np.sqrt(rates) + margins) ** 2
    names = list(layer_members(mechanisms.peers.net))
    return pl.DataFrame({"layer": names, "rate": rates, "low": low, "high": high})


def parents(timeline: Timeline, found: Sources) -> pl.DataFrame:
    events = timeline.activations
    labels = timeline.net.labels
    columns = {
        "node": labels.name(events.node[found.event]),
        "parent": labels.name(events.node[found.source]),
        "probability": found.probability,
    }
    return pl.DataFrame(columns | timeline.item_column(events.items()[found.event]))


def coefficients(
    likelihood: Likelihood, scored: CrossValidation, terms: list[Term]
) -> pl.DataFrame:
    rows = []
    for term, least in zip(terms, _least_margins(likelihood, terms), strict=True):
        found = scored.jackknife(partial(_log_ratio, likelihood, term))
        margin = max(found.high - found.value, least)
        with np.errstate(over="ignore"):
            rows.append((term.name, *np.exp(found.value + np.array([0, -margin, margin]))))
    schema = {"term": pl.String, "ratio": pl.Float64, "low": pl.Float64, "high": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def _log_ratio(likelihood: Likelihood, term: Term, fit: HazardFit) -> float:
    if term.level is None:
        return likelihood.slope(fit, term.factor.name)
    values = likelihood.values(fit, term.factor.name)
    return math.log(values[term.level] / values[0])


def _least_margins(likelihood: Likelihood, terms: list[Term]) -> Floats:
    """From the adopters alone.

    The jackknife sees no doubt where a fit stops at a bound or creeps along nearly equal columns.
    """
    if not terms:
        return np.empty(0)
    adopters = likelihood.cohort.adopters
    design = np.column_stack([term.column for term in terms])
    scales = np.where([term.level is None for term in terms], design.std(axis=0), 1)
    own = design[adopters] / scales
    own -= own.sum(axis=0) / max(len(own), 1)
    information = own.T @ own + _LEAST_INFORMATION * np.eye(len(terms))
    margins: Floats = Z * np.sqrt(np.diag(np.linalg.inv(information))) / scales
    return margins
