import pytest

import groundswell as gs


def test_each_row_is_what_an_ensemble_gives():
    net = gs.erdos_renyi(300, mean_degree=5, rng=1)
    models = [
        gs.IndependentCascade(0.1),
        gs.IndependentCascade(0.5),
        gs.Threshold(0.2),
        gs.SIR(0.5, 1),
        gs.Bilingual(3, 1, 1),
    ]
    frame = gs.sweep(net, models, seeds=[0, 1], runs=300, rng=4).frame
    assert frame["mean"].to_list() == [
        gs.ensemble(net, m, seeds=[0, 1], runs=300, rng=4).mean for m in models
    ]
    assert frame["final_R"][3] == frame["mean"][3]


def test_bands_of_a_model_in_rounds():
    bands = gs.ensemble(
        gs.path_network(9), gs.IndependentCascade(0.5), seeds=[0], times=[0, 1, 2], runs=4000, rng=1
    ).bands
    assert bands.filter(state="active")["mean"].to_list() == pytest.approx([1, 1.5, 1.75], abs=0.05)
    assert bands.filter(state="active").select("low", "high").rows() == [(1, 1), (1, 2), (1, 3)]
