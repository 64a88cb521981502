import numpy as np
import pytest

import groundswell as gs
from tests.support import (
    REFERENCE,
    as_float,
    events,
    example_study,
    heard_by,
    network,
    random_network,
    random_rows,
    real_study,
)


def test_the_reference_activations():
    frame = gs.activation_thresholds(*example_study(), window=4).frame.sort("node")
    expected = [
        (
            r["user"],
            r["activation_time"],
            r["k_in"],
            r["k_a"],
            as_float(r["threshold"]),
            as_float(r["burstiness"]),
        )
        for r in REFERENCE["event_log"]["activation"]
    ]
    assert frame.drop("lower_bound").rows() == expected


@pytest.mark.parametrize("seed", range(10))
def test_against_a_slow_twin(seed):
    net, rows, first = random_network(seed), random_rows(seed), {}
    for node, time, item in sorted(rows, key=lambda row: row[1]):
        first.setdefault((node, item), time)
    heard, expected = heard_by(net), set()
    for (node, item), time in first.items():
        earlier = [t for other in heard[node] if (t := first.get((other, item), 99)) < time]
        k_in, k_a = len(heard[node]), len(earlier)
        burst = sum(t >= time - 3 for t in earlier) / k_a if k_a else None
        lower = sum(t < max(earlier) for t in earlier) / k_in if k_a else None
        if 2 <= time <= 12:
            expected.add((node, time, k_in, k_a, k_a / k_in if k_in else None, burst, lower, item))
    found = gs.activation_thresholds(net, events(rows, "item", start=2, end=12), window=3)
    assert set(found.frame.rows()) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("medical-innovation", (294, 109, 99, 0.455219, 39, 12, 30, 3)),
        ("korean-villages", (4999, 673, 654, 0.359404, 191, 71, 50, 8)),
        ("sydney-siege", (15804, 11245, 8359, 0.840988, 431, 766, 6192, 8)),
    ],
)
def test_real_data(name, expected):
    net, log = real_study(name)
    values = gs.activation_thresholds(net, log).frame["threshold"]
    peaks = [(values == peak).sum() for peak in (0, 0.5, 1)]
    found = (net.n_edges, len(values), values.count(), round(values.mean(), 6), *peaks)
    assert (*found, gs.core_numbers(net).largest) == expected


def test_equal_times_do_not_expose():
    log = events([("c", 5), ("a", 0), ("b", 5)])
    frame = gs.activation_thresholds(network("ab bc ca"), log).frame
    assert frame.select("k_a", "k_in").rows() == [(0, 2), (1, 2), (1, 2)]
    assert log.audit.ties == 1


def test_a_lone_adopter_has_no_threshold():
    frame = gs.activation_thresholds(network("ab", nodes=["c"]), events([("a", 1), ("c", 2)])).frame
    assert frame["threshold"].to_list() == [0, None]


def test_a_planted_threshold_lies_between_the_bounds():
    net = gs.erdos_renyi(2000, mean_degree=9, rng=1)
    run = gs.simulate(net, gs.Threshold(fraction=0.2), seeds=range(60), until=3)
    found = gs.activation_thresholds(net, run.events)
    later = found.frame.filter(found.frame["time"] > 0)
    assert later["lower_bound"].max() <= 0.2 < later["threshold"].min()
    assert found.non_adopters["lower_bound"].max() == 0.2


def test_the_null_brackets_chance_but_not_influence():
    net = network(gs.erdos_renyi(400, mean_degree=6, rng=1).edges().rows(), "follows")

    def verdicts(model, logs):
        runs = (gs.simulate(net, model, until=1, rng=rng) for rng in range(logs))
        return [
            gs.activation_thresholds(net, run.events, rng=1, shuffles=39).standing for run in runs
        ]

    assert verdicts(gs.Adoption("spontaneous", background=1), 60).count("as chance") >= 53
    assert verdicts(gs.Adoption("simple", 3, background=0.2), 3) == ["above"] * 3


def test_the_null_does_not_depend_on_threads():
    net, log = random_network(1), events(random_rows(1), "item")
    one, two = (gs.activation_thresholds(net, log, rng=5, threads=t).null for t in (1, 2))
    assert one.equals(two)
    assert np.isclose(one["shuffled"].sum(), 1)


def test_the_summary_sets_the_mean_against_shuffled_times():
    wave = events([(node, node) for node in range(60)])
    found = gs.activation_thresholds(gs.path_network(60), wave, rng=1)
    assert "on average 50.00%" in found.summary()
    assert "no different from chance: shuffling the times gives" in found.summary()
