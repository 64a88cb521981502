import numpy as np
import pytest

import groundswell as gs
from tests.support import agrees, events, network

RUNS = 4000
INTO_C = network("ac bc dc ec", "influences")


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
        (gs.Adoption("simple", 0.5, fade=1), 1 - np.exp(-2)),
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


def test_steps_put_a_child_strictly_after_its_parent():
    run = gs.simulate(gs.path_network(30), gs.Adoption("simple", 1000, step=0.1), seeds=[0], rng=1)
    np.testing.assert_allclose(run.events.frame["time"], np.arange(30) / 10)
