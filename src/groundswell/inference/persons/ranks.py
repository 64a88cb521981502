"""How sure each person's strength is, and their rank."""

import math

import numpy as np
import polars as pl

from groundswell.inference.persons.contact_kernels import credit
from groundswell.inference.persons.strengths import Sample, Strengths
from groundswell.results.estimates import LEVEL
from groundswell.runtime.arrays import Floats, sum_by

_POOL = 100_000  # draws, among which a value finds its rank
_REGULAR = 3  # adoptions, from which a person's items show how much they vary
_KNOTS = 2000  # quantiles are slow, and between so many they are good to four digits
_TAILS = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)


def person_table(sample: Sample, found: Strengths, random: np.random.Generator) -> pl.DataFrame:
    """By node. Posteriors are gamma laws, widened for doubt about sources and for unequal items."""
    contacts = sample.contacts
    touches = contacts.touches
    n_nodes = len(found.influence)
    rates = found.rates(contacts)
    credits, _ = credit(touches, sample.adoptions, rates)
    adoptions = np.bincount(contacts.node, minlength=n_nodes)

    # A credit that is shared among several sources says less about each.
    information = sum_by(touches.source, credits**2, len(contacts.node))
    _, expected = contacts.exposures(sample.items, rates)
    residuals = sum_by(touches.source, credits, len(expected)) - expected
    # However many follow, one item says only so much about a person whose items vary.
    is_regular = adoptions[contacts.node] >= _REGULAR
    scatter = (residuals**2 - information)[is_regular].sum()
    variance = max(scatter, 0) / max((expected[is_regular] ** 2).sum(), 1)
    capped = information / (1 + variance * information)
    influence_shapes = found.shapes.influence + sum_by(contacts.node, capped, n_nodes)

    by_adoption = sum_by(contacts.heads[touches.arc], credits, n_nodes)
    readiness_shapes = found.shapes.readiness + by_adoption
    low, high = _interval(found.influence, influence_shapes)
    readiness_low, readiness_high = _interval(found.readiness, readiness_shapes)
    columns = {
        "items": adoptions,
        "influence": found.influence,
        "low": low,
        "high": high,
        **_ranks(found.influence, influence_shapes, (low, high), random),
        "stands_out": (low > 1) & (adoptions > 1),  # one item cannot tell the person from it
        "readiness": found.readiness,
        "readiness_low": readiness_low,
        "readiness_high": readiness_high,
    }
    return pl.DataFrame(columns)


def _interval(means: Floats, shapes: Floats) -> list[Floats]:
    from scipy.special import gammaincinv

    if math.isinf(shapes[0]):
        return [means, means]
    if len(shapes) <= _KNOTS:
        return [means * gammaincinv(shapes, tail) / shapes for tail in _TAILS]
    knots = np.geomspace(shapes.min(), shapes.max(), _KNOTS)
    logs = np.log([gammaincinv(knots, tail) / knots for tail in _TAILS])
    return [means * np.exp(np.interp(np.log(shapes), np.log(knots), each)) for each in logs]


def _ranks(
    means: Floats, shapes: Floats, interval: tuple[Floats, Floats], random: np.random.Generator
) -> dict[str, pl.Series]:
    ranks = pl.Series(means).rank("min", descending=True).cast(pl.Int64)
    if math.isinf(shapes[0]):
        return dict.fromkeys(["rank", "best_rank", "worst_rank"], ranks.clear(len(means)))
    drawn = random.integers(len(means), size=max(_POOL, len(means)))
    pool = np.sort(random.gamma(shapes[drawn], means[drawn] / shapes[drawn]))

    def rank_of(values: Floats) -> Floats:
        return 1 + (len(means) - 1) * (1 - pool.searchsorted(values) / len(pool))

    low, high = interval
    best = np.minimum(np.floor(rank_of(high)), ranks.to_numpy()).astype(np.int64)
    worst = np.maximum(np.ceil(rank_of(low)), ranks.to_numpy()).astype(np.int64)
    return {"rank": ranks, "best_rank": pl.Series(best), "worst_rank": pl.Series(worst)}
