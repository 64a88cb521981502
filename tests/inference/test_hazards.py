import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.data.timeline import timeline_of
from groundswell.inference.hazards.cohort import cohort_of
from groundswell.inference.hazards.factors import Factor, degree_factor, numeric_factor
from groundswell.inference.hazards.likelihood import Likelihood
from groundswell.inference.hazards.peers import NO_PEERS, PeerKernel, Peers
from groundswell.inference.hazards.risk import risk_by_spell
from groundswell.inference.hazards.risk_kernels import hazard_by_profile, time_by_cell
from tests.support import events, random_network, random_rows


def time_in_cells(cohort, rows, node, entry=-np.inf):
    """By period: the node's time at risk, item by item."""
    times = np.zeros(cohort.edges[:, 1:].shape)
    for item, origin in enumerate(cohort.origins):
        own = [time for who, time, what in rows if (who, what) == (node, item)]
        age = max(min([*own, cohort.timeline.end]) - origin, 0)
        edges = cohort.edges[cohort.kind[item]]
        times[cohort.kind[item]] += np.diff(edges.clip(min(entry - origin, age), age))
    return times.ravel()


@pytest.mark.parametrize("seed", range(4))
def test_nobody_is_at_risk_before_their_entry(seed):
    rows = random_rows(seed)
    entry = np.random.default_rng(seed).uniform(-3, 16, 25)
    timeline = timeline_of(random_network(seed), events(rows, "item", start=1))
    cohort = cohort_of(timeline, np.zeros(25, np.int32), entry)
    times = np.array([time_in_cells(cohort, rows, node, entry[node]) for node in range(25)])
    rates = np.random.default_rng(seed).random(cohort.n_periods)
    by_spell = hazard_by_profile(risk_by_spell(cohort), rates)
    np.testing.assert_allclose(by_spell.reshape(25, -1).sum(axis=1), times @ rates, atol=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_times_at_risk_against_a_slow_twin(seed):
    rows = random_rows(seed)
    net = random_network(seed)
    community = np.arange(25) % 2
    cohort = cohort_of(timeline_of(net, events(rows, "item", start=1)), community)
    times = np.array([time_in_cells(cohort, rows, node) for node in range(25)])

    rates = np.random.default_rng(seed).random((cohort.n_periods, 2))
    hazards = hazard_by_profile(risk_by_spell(cohort), rates.ravel())
    np.testing.assert_allclose(hazards, (times * rates.T[community]).sum(axis=1), atol=1e-9)

    some = np.arange(25) < 9
    table = Likelihood(cohort, [degree_factor(net)]).sample(some * 1.0).table
    expected = np.column_stack([times[some & (community == c)].sum(axis=0) for c in range(2)])
    found = time_by_cell(table, np.ones(len(table.size)))
    np.testing.assert_allclose(found, expected.ravel(), atol=1e-9)


def test_a_number_and_a_category_go_in_as_factors():
    random = np.random.default_rng(1)
    n = 20_000
    age = random.uniform(20, 60, n)
    is_rich = random.random(n) < 0.3
    waits = random.exponential(1 / (0.01 * 1.05 ** (age - 40) * np.where(is_rich, 3, 1)))
    log = gs.EventLog.from_frame(
        pl.DataFrame({"node": range(n), "time": waits}).filter(pl.col("time") < 30), start=0, end=30
    )
    net = gs.ring_network(n)
    cohort = cohort_of(timeline_of(net, log), np.zeros(n, np.int32))
    factors = [numeric_factor("age", age), Factor("wealth", is_rich.astype(int))]
    likelihood = Likelihood(cohort, factors)
    fit = likelihood.fit(NO_PEERS, Peers(cohort, net).exposure(NO_PEERS))
    by_age = likelihood.values(fit, "age")
    poor, rich = likelihood.values(fit, "wealth")
    assert (by_age[-1] / by_age[0]) ** (1 / np.ptp(age)) == pytest.approx(1.05, abs=0.003)
    assert rich / poor == pytest.approx(3, rel=0.06)


def test_the_scores_of_nodes_add_up_to_the_likelihood():
    net = gs.erdos_renyi(1500, mean_degree=5, rng=1)
    model = gs.Adoption("simple", 0.1, background=0.02, fade=3)
    log = gs.simulate(net, model, until=8, rng=1).events
    cohort = cohort_of(timeline_of(net, log), np.zeros(1500, np.int32))
    likelihood = Likelihood(cohort, [degree_factor(net)])
    kernel = PeerKernel("simple", mean=3)
    exposure = Peers(cohort, net).exposure(kernel)
    fit = likelihood.fit(kernel, exposure)
    assert fit.rate == pytest.approx(0.1, rel=0.2)
    scores = likelihood.scores(fit, exposure, np.ones(1500, bool))
    assert scores.sum() == pytest.approx(fit.score, abs=2)
