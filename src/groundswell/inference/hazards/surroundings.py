"""How early each adopter would be expected to come, from all but their own neighbours' example."""

from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.inference.hazards.cohort import Cohort
from groundswell.inference.hazards.surrounding_kernels import (
    STEPS,
    Surroundings,
    Walks,
    look_around,
)
from groundswell.measure.shuffles import connectedness
from groundswell.runtime.arrays import Floats, Ints, sum_by
from groundswell.runtime.streams import key_for

_WALKS = (24, 512)  # for each adopter, at least and at most
_WALK_BUDGET = 3e6  # walks in all, which take about a tenth of a second
_PRIOR = 0.02  # of the places visited: so many adopters who came at the usual time are imagined


class Expectation(NamedTuple):
    lateness: Floats  # by activation
    by_own_period: float  # how well people's other items alone tell it, as a correlation


def expected_lateness(cohort: Cohort, readiness: Floats, rng: int) -> Expectation:
    """By a regression of each adopter's place in their item's order. `readiness` is by node."""
    events = cohort.events
    net = cohort.timeline.net
    items = events.items()
    explained = cohort.explained
    lateness = _centred_ranks(np.where(explained, events.time - cohort.at_risk_from, np.nan), items)

    walks = int(np.clip(_WALK_BUDGET // len(events), *_WALKS))
    visits = walks * (STEPS - 1)
    contacts = net.contacts
    value_of = np.full(net.n_nodes, np.nan, np.float32)
    walking = Walks(np.empty(walks, np.int64), value_of, key_for(rng, "walks"))
    met, sums = found = Surroundings(np.zeros(len(events)), np.zeros(len(events)))
    look_around(
        contacts.offsets, contacts.heads, events.node, events.offsets, lateness, walking, found
    )
    own_period = _centred_ranks(_mean_of_others(events.time, events.node), items)
    signs = [
        np.nan_to_num(own_period),
        sums / (met + _PRIOR * visits),
        np.sqrt(met / visits),
        np.log1p(connectedness(net))[events.node],
        np.log(readiness)[events.node],
    ]
    centred = np.column_stack([_within(sign[explained], items[explained]) for sign in signs])
    slopes, *_ = np.linalg.lstsq(centred, lateness[explained])
    expected = np.zeros(len(events))
    expected[explained] = centred @ slopes
    lengths = float(np.linalg.norm(centred[:, 0]) * np.linalg.norm(lateness[explained]))
    return Expectation(expected, float(centred[:, 0] @ lateness[explained] / max(lengths, 1e-9)))


def _centred_ranks(values: Floats, groups: Ints) -> Floats:
    """From -0.5 to 0.5 within each group. NaN stays so."""
    frame = pl.DataFrame({"value": values, "group": groups}, nan_to_null=True)
    ranks = (pl.col("value").rank() - 0.5) / pl.col("value").count() - 0.5
    return frame.select(ranks.over("group")).to_series().to_numpy(writable=True)


def _mean_of_others(values: Floats, groups: Ints) -> Floats:
    others = np.bincount(groups)[groups] - 1
    sums = sum_by(groups, values)[groups] - values
    means: Floats = np.divide(sums, others, out=np.full(len(values), np.nan), where=others > 0)
    return means


def _within(values: Floats, groups: Ints) -> Floats:
    means: Floats = sum_by(groups, values)[groups] / np.bincount(groups)[groups]
    return values - means
