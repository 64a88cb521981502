from collections import Counter

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.measure.exposure import curve_shapes
from tests.support import (
    REFERENCE,
    agrees,
    as_float,
    events,
    example_study,
    heard_by,
    random_network,
    random_rows,
)

CASES = REFERENCE["event_log"]


def test_the_reference_curves():
    curve, case = gs.exposure_curve(*example_study()), CASES["exposure_ordinal"]
    assert curve.frame.select("exposed", "adopted", "p").rows() == list(
        zip(case["E"], case["I"], map(as_float, case["P"]), strict=True)
    )
    assert (curve.stickiness, curve.persistence) == pytest.approx(
        [as_float(case["stickiness"]), as_float(case["persistence"])]
    )
    case = CASES["exposure_snapshot"]
    snapshot = gs.exposure_curve(*example_study(), snapshot=(case["t1"], case["t2"]))
    assert snapshot.frame.select("k", "exposed", "adopted").to_dicts() == case["rows"]
    case = CASES["curve_summary"]
    shape = curve_shapes(pl.DataFrame({"k": range(6), "p": case["P_k0_to_5"]})).row(0)
    assert shape == pytest.approx([case["stickiness"], as_float(case["persistence"])])


@pytest.mark.parametrize("seed", range(8))
def test_against_a_slow_twin(seed):
    net, rows, first = random_network(seed, edges=80), random_rows(seed), {}
    for node, time, item in sorted(rows, key=lambda row: row[1]):
        first.setdefault((node, item), time)
    exposed, adopted = Counter(), Counter()
    for item in range(3):
        for node, heard in heard_by(net).items():
            own = first.get((node, item), 99)
            levels = [
                sum(first.get((other, item), 99) < now for other in heard)
                for now in range(3, min(own, 20) + 1)
            ]
            exposed.update((item, level) for level in set(levels))
            adopted.update((item, level) for level in levels[-1:] if own < 99)
    frame = gs.exposure_curve(net, events(rows, "item", start=3), by_item=True).frame.filter(
        pl.col("exposed") > 0
    )
    assert frame.select("item", "k", "exposed", "adopted").rows() == sorted(
        (*key, n, adopted[key]) for key, n in exposed.items()
    )


def test_a_planted_chance_is_read_back_since_non_adopters_count():
    net = gs.erdos_renyi(50_000, mean_degree=12, rng=1)
    log = gs.simulate(net, gs.IndependentCascade(0.05), seeds=range(500), rng=1).events
    _, exposed, _, p, low, high = gs.exposure_curve(net, log).frame.row(1)
    assert agrees(p, 0.05, exposed)
    assert low < p < high


def test_the_cost_does_not_grow_as_items_times_nodes():
    rows = {"node": np.arange(10**5) * 3, "time": 1, "item": np.arange(10**5)}
    curve = gs.exposure_curve(gs.ring_network(10**6), gs.EventLog.from_frame(pl.DataFrame(rows)))
    assert curve.frame["exposed"].to_list() == [10**11, 2 * 10**5]


def test_generations_allow_for_the_end_of_observation():
    net = gs.tree_network(4, 10)
    log = gs.simulate(
        net, gs.Adoption("simple", 1, fade=1), seeds=range(161, 485), until=2.5, rng=1
    ).events
    frame = gs.reproduction_number(net, log).frame
    seen, (*_, r, low, high) = frame["offspring"][2] / frame["cases"][2], frame.row(2)
    assert seen < 0.85 * r
    assert low < 3 * (1 - np.exp(-(1 - np.exp(-2.5)))) < high


def test_the_estimate_from_degrees():
    found = gs.reproduction_number(gs.ring_network(6), events([(0, 0), (1, 1), (5, 1), (2, 2)]))
    assert (found.q, found.r0, found.r0_corrected) == (0.375, 0.75, 0.375)


def test_a_rising_curve_is_set_against_shuffled_times():
    net = gs.preferential_attachment(1500, m=3, rng=1)
    waits = 60 / net.degrees()["k_in"].to_numpy()
    standings = []
    for seed in range(10):
        times = np.random.default_rng(seed).exponential(waits)
        log = events([(node, time) for node, time in enumerate(times) if time < 5], start=0)
        standings.append(gs.exposure_curve(net, log).standing)
    assert standings.count("as chance") >= 9

    log = gs.simulate(net, gs.Adoption("simple", 0.1, background=0.01), until=5, rng=1).events
    curve = gs.exposure_curve(net, log)
    assert curve.standing == "above"
    assert curve.frame["p"][0] < curve.null["low"][0]
