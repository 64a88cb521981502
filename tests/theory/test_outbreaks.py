import pickle

import pytest

import groundswell as gs
from benchmarks.curve_calibration import simulated_outbreak
from tests.support import agrees


@pytest.mark.parametrize(
    ("net", "model"),
    [
        (gs.watts_strogatz(2000, neighbours=6, p=0), gs.SIR(0.5, 1)),
        (gs.watts_strogatz(2000, neighbours=6, p=0.1, rng=1), gs.SEIR(0.6, 1, 1)),
        (gs.grid_network(45, 45), gs.IndependentCascade(0.45)),  # it has no triangles
        (gs.grid_network(45, 45), gs.SIR.discrete(p_infect=0.4, p_recover=0.6)),
    ],
)
def test_where_the_formulas_fail_the_result_is_that_of_runs(net, model):
    found = pickle.loads(pickle.dumps(gs.theory.outbreak(net, model)))
    probability, attack_rate = simulated_outbreak(net, model, 500)
    assert found.simulated
    assert agrees(probability, found.probability, 500)
    assert found.attack_rate == pytest.approx(attack_rate, abs=0.03)
    assert gs.theory.outbreak(net.in_degrees, model).attack_rate > attack_rate + 0.1


@pytest.mark.parametrize("beta", [0, 0.05, 0.3, 1])
def test_on_a_random_network_the_formulas_stand(beta):
    net = gs.erdos_renyi(5000, mean_degree=6, rng=1)
    found = gs.theory.outbreak(net, gs.SIR(beta, 1))
    assert not found.simulated
    assert found == gs.theory.outbreak(net.in_degrees, gs.SIR(beta, 1))
