import numpy as np
import pytest
from scipy import special, stats

import groundswell as gs
from tests.support import agrees, events, network

RUNS = 4000
INTO_C = network("ac bc dc ec", "influences")


def weibull(mean, shape):
    return stats.weibull_min(shape, scale=mean / special.gamma(1 + 1 / shape))


def chance_of_c(model, **options):
    many = gs.ensemble(INTO_C, model, runs=RUNS, rng=1, **options)
    return many.frame["probability"][2]


@pytest.mark.parametrize(
    ("model", "hazard"),
    [
        (gs.Adoption("simple", 0.3), 1.2),
        (gs.Adoption("fractional", 0.8), 0.8),
        (gs.Adoption("threshold", 0.4, threshold=0.5), 0.8),
        (gs.Adoption("threshold", 0.4, threshold=0.51), 0),
        (gs.Adoption("count", 0.4, count=2), 0.8),
        (gs.Adoption("count", 0.4, count=3), 0),
        (gs.Adoption("simple", 0.5, fade=1), 1 - np.exp(-2)),
        (gs.Adoption("simple", 0.4, delay=2), 1.6 * weibull(2, 3).cdf(2)),
        (gs.Adoption("simple", 0.4, delay=2.2, delay_shape=9), 1.76 * weibull(2.2, 9).cdf(2)),
        (gs.Adoption("simple", 0.3, immune=0.4), -np.log(0.4 + 0.6 * np.exp(-1.2))),
        (gs.Adoption("simple", 0.3, step=0.8), 0.96),
        (gs.Adoption("spontaneous", background={0: 0.1, 1: 0.5, 5: 9}), 0.6),
    ],
)
def test_the_chance_of_adopting_follows_the_hazard(model, hazard):
    assert agrees(chance_of_c(model, seeds=["a", "b"], until=2), 1 - np.exp(-hazard), RUNS)


def test_influence_has_already_faded_when_a_log_is_continued():
    log = events([("a", 0), ("b", 2)], end=3)
    hazard = np.exp(-3) + np.exp(-1)
    assert agrees(
        chance_of_c(gs.Adoption("simple", 1, fade=1), initial=log), 1 - np.exp(-hazard), RUNS
    )


def test_a_delay_goes_on_when_a_log_is_continued():
    log = events([("a", 0), ("b", 2)], end=3)
    hazard = 0.3 * 3 * weibull(3, 3).sf([3, 1]).sum()
    model = gs.Adoption("simple", 0.3, delay=3)
    assert agrees(chance_of_c(model, initial=log), 1 - np.exp(-hazard), RUNS)


def test_each_layer_has_its_own_rate():
    edges = {"source": list("aab"), "target": list("ccc"), "layer": ["home", "work", "work"]}
    net = gs.Network.from_frame(edges, direction="influences")
    model = gs.Adoption("simple", {"home": 0.3, "work": 0.05})
    many = gs.ensemble(net, model, seeds=["a", "b"], until=2, runs=RUNS, rng=1)
    assert agrees(many.frame["probability"][2], 1 - np.exp(-0.8), RUNS)


def test_the_immune_stay_so_when_a_run_is_continued():
    net = gs.ring_network(5000)
    model = gs.Adoption("spontaneous", background=5, immune=0.3)
    first = gs.simulate(net, model, until=4, rng=1)
    assert agrees(first.size / 5000, 0.7, 5000)
    assert gs.simulate(net, model, initial=first, until=4, rng=2).size == first.size


def test_steps_put_a_child_strictly_after_its_parent():
    run = gs.simulate(gs.path_network(30), gs.Adoption("simple", 1000, step=0.1), seeds=[0], rng=1)
    np.testing.assert_allclose(run.events.frame["time"], np.arange(30) / 10)


@pytest.mark.parametrize(
    ("net", "model"),
    [
        (gs.erdos_renyi(3000, mean_degree=8, rng=1), gs.Adoption("simple", 0.1, background=0.01)),
        (gs.grid_network(50, 50), gs.Adoption("fractional", 9, fade=0.4, background=0.01)),
        (gs.grid_network(50, 50), gs.Adoption("simple", 3, delay=0.5, step=0.25, immune=0.1)),
        # Here the first to adopt overtakes all the others, who so would act again and again.
        (gs.ring_network(3000), gs.Adoption("simple", 1e6, background=0.05)),
    ],
)
def test_waves_give_the_times_of_taking_one_adopter_after_another(net, model):
    """A scale of 1 changes nothing, but makes the engine keep the order."""
    for rng in range(5):
        in_waves, in_order = (
            gs.simulate(net, model, seeds=[] if model.background else [0], until=9, rng=rng, **more)
            for more in ({}, {"interventions": [gs.Scale(1, at=0)]})
        )
        found, expected = (run.events.frame.sort("node") for run in (in_waves, in_order))
        assert found["node"].equals(expected["node"])
        np.testing.assert_allclose(found["time"], expected["time"], rtol=1e-9)
        assert in_waves.changes["time"].is_sorted()
        assert model.step or found["parent"].equals(expected["parent"])
