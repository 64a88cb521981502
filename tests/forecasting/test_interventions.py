import pytest

import groundswell as gs

NET = gs.erdos_renyi(3000, mean_degree=8, rng=1)
MODEL = gs.Adoption("simple", 0.06, background=0.002)
PAST = gs.simulate(NET, MODEL, until=8, rng=1)


@pytest.mark.parametrize(
    "plan",
    [gs.Scale(0.2, at=9), gs.Move("inactive", "active", at=8, count=300)],
    ids=["scale", "move"],
)
def test_a_forecast_under_interventions_holds_the_planted_truth(plan):
    options = {"initial": PAST, "until": 3, "runs": 40, "rng": 1}
    truth = gs.ensemble(NET, MODEL, interventions=[plan], **options).mean
    change = truth - gs.ensemble(NET, MODEL, **options).mean
    found = gs.forecast(NET, PAST.events, horizon=3, interventions=[plan], rng=1)
    assert found.frame["low"][-1] < truth < found.frame["high"][-1]
    assert found.effect.low < change < found.effect.high
    assert found.effect.sign == (1 if change > 0 else -1)
    assert found.frame["median"].is_sorted()
    assert found.frame["low"][-1] >= PAST.size + getattr(plan, "count", 0)


def test_interventions_need_a_network_and_a_future():
    with pytest.raises(gs.InputError, match="through a network"):
        gs.forecast(None, PAST.events, horizon=3, interventions=[gs.Scale(0)])
    with pytest.raises(gs.InputError, match="before the log's end"):
        gs.forecast(NET, PAST.events, horizon=3, interventions=[gs.Scale(0, at=1, until=2)])
