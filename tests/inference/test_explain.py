import numpy as np
import pytest

import groundswell as gs
from benchmarks.calibration import CASES, planted_log, trial
from tests.support import events, network, real_study


def test_a_quick_calibration():
    results = np.array([[trial(name, index) for index in range(6)] for name in CASES])
    assert results[..., 0].sum(axis=1).min() >= 5
    assert 0.75 <= results[..., 1].mean() < 1


@pytest.mark.parametrize(
    "planted",
    [
        gs.Adoption("simple", 0.06, background=0.01),
        gs.Adoption("simple", 0.3, background=0.01, fade=0.5),
        gs.Adoption("fractional", 0.4, background=0.01, step=1),
        gs.Adoption("threshold", 0.3, threshold=0.3, background={0: 0.01, 3: 0.2, 4: 0.01}),
    ],
)
def test_planted_parameters_come_back_and_the_model_runs(planted):
    net = gs.erdos_renyi(8000, mean_degree=7, rng=1)
    run = gs.simulate(net, planted, until=10, rng=1)
    why = gs.explain(net, run.events, rng=1)
    for name in ("rate", "threshold", "fade", "step"):
        assert (getattr(why.model, name) or 0) == pytest.approx(
            getattr(planted, name) or 0, rel=0.12
        )
    assert why.share.value == pytest.approx(
        run.events.frame["parent"].is_not_null().mean(), abs=0.04
    )
    assert gs.ensemble(net, why.model, runs=20, rng=1).mean == pytest.approx(run.size, rel=0.1)


@pytest.mark.parametrize(
    ("model", "verdict"),
    [
        (gs.SI(0.2), "simple"),
        (gs.IndependentCascade(0.2), "simple"),
        (gs.Threshold(0.25), "threshold"),
    ],
)
def test_logs_of_other_models(model, verdict):
    net = gs.erdos_renyi(3000, mean_degree=7, rng=1)
    assert (
        gs.explain(
            net, gs.simulate(net, model, seeds=range(200), until=5, rng=1).events, rng=1
        ).verdict
        == verdict
    )


def test_items_are_separate_contagions():
    net = gs.erdos_renyi(1000, mean_degree=6, rng=1)
    for model, verdict in (
        (gs.Adoption("simple", 0.1, background=0.002), "simple"),
        (None, "spontaneous"),
    ):
        runs = [
            gs.simulate(
                net,
                model or gs.Adoption("spontaneous", background={0: 0.01 * item, 1: 0}),
                until=4,
                rng=item,
            )
            for item in range(1, 40)
        ]
        rows = [
            (node, time + item % 3, item)
            for item, run in enumerate(runs)
            for node, time, _ in run.events.frame.rows()
        ]
        assert gs.explain(net, events(rows, "item", end=4), rng=1).verdict == verdict


def test_given_groups_replace_detected_ones():
    net = gs.planted_communities(2000, communities=4, degree_in=5, degree_out=3, rng=1)
    log = events(
        zip(
            range(2000),
            np.arange(2000) // 500 * 3 + np.random.default_rng(1).random(2000),
            strict=True,
        )
    )
    why = gs.explain(net, log, groups={node: f"town {node // 500}" for node in range(2000)}, rng=1)
    assert why.verdict == "spontaneous"
    assert "almost no non-adopters" in why.summary()
    assert why.evidence == "none"
    as_one = gs.explain(net, log, groups=dict.fromkeys(range(2000), 1), rng=1)
    assert as_one.frame["gain"].max() > why.frame["gain"].max() + 100


def test_reversed_edges_are_noticed():
    net, log, _ = planted_log("simple", 3)
    assert "reversed" in gs.explain(net.reversed(), log, rng=1).summary()
    assert not gs.explain(net, log, rng=1).cautions


def test_mechanisms_that_cannot_be_told_apart():
    net = gs.configuration_network([6] * 2000, rng=1)
    log = gs.simulate(net, gs.Adoption("simple", 0.1, background=0.01), until=7, rng=1).events
    why = gs.explain(net, log, rng=1)
    assert {why.verdict, *why.rivals} == {"simple", "fractional"}


def test_thin_data_and_none():
    assert "too thin" in gs.explain(network("ab bc"), events([("a", 1), ("b", 2)])).summary()
    with pytest.raises(gs.InputError, match="Nobody"):
        gs.explain(network("ab"), events([("a", None)]))


@pytest.mark.parametrize("name", ["medical-innovation", "korean-villages"])
def test_survey_data_gets_an_interval_likelihood(name):
    assert gs.explain(*real_study(name), rng=1).model.step == 1
