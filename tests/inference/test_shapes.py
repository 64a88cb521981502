"""Delays, counts, layers and a share who never adopt, each planted and found again."""

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from tests.support import real

NET = gs.erdos_renyi(4000, mean_degree=7, rng=1)


def explained(model, net=NET, until=10):
    """The run, and its explanation with the parents withheld."""
    run = gs.simulate(net, model, until=until, rng=1)
    log = gs.EventLog.from_frame(run.events.frame.drop("parent"), start=0, end=until)
    return run, gs.explain(net, log, rng=1)


def test_a_count_is_told_from_a_share():
    _, why = explained(gs.Adoption("count", 0.3, count=2, background=0.02))
    assert (why.verdict, why.model.count, why.delay, why.misfits) == ("count", 2, None, [])


def test_a_share_who_never_adopt_is_not_taken_for_fading():
    _, why = explained(gs.Adoption("simple", 0.35, background=0.01, immune=0.5))
    assert (why.verdict, why.model.fade) == ("simple", None)
    assert why.model.immune == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("step", [None, 0.25])
def test_a_delay_and_the_parents_come_back(step):
    model = gs.Adoption("simple", 0.13, delay=1.5, delay_shape=5, background=0.01, step=step)
    run, why = explained(model)
    truth = run.events.frame.drop_nulls("parent")
    times = dict(run.events.frame.select("node", "time").rows())
    lags = [time - times[parent] for _, time, parent in truth.rows()]
    assert why.delay.low < np.mean(lags) < why.delay.high < 1.2 * why.delay.low

    both = why.parents.join(run.events.frame, on="node", suffix="_true")
    is_right = (both["parent"] == both["parent_true"]).fill_null(False)
    assert is_right.sum() > 0.8 * truth.height
    assert is_right.mean() == pytest.approx(both["probability"].mean(), abs=0.04)


def test_the_delay_is_that_which_came_about():
    times = np.random.default_rng(1).normal(1, 0.1, 60).cumsum()
    net = gs.path_network(100)
    log = gs.EventLog.from_frame({"node": range(60), "time": times})
    delay = gs.explain(net, log, rng=1).delay
    assert 0.85 < delay.low < 1 < delay.high < 1.15
    assert gs.cascades(net, log).frame["size"].max() >= 55

    run, why = explained(gs.Adoption("simple", 2, delay=5, background=0.002))
    links = gs.cascades(None, run.events).trees
    assert why.delay.low < (links["time"] - links["parent_time"]).mean() < why.delay.high < 3


def test_steps_too_coarse_to_show_the_spread_are_noticed():
    net = gs.erdos_renyi(2000, mean_degree=5, rng=1)
    model = gs.Adoption("simple", 0.08, delay=5, background=0.001)
    frame = gs.simulate(net, model, seeds=range(5), until=60, rng=1).events.frame
    log = gs.EventLog.from_frame(frame.select("node", pl.col("time") // 7 * 7))
    why = gs.explain(net, log, rng=1)
    assert why.share.low < frame["parent"].is_not_null().mean() < why.share.high
    assert "too coarse" in why.summary()
    assert gs.reproduction_number(net, log).obstacle == "missing links"


def test_calendar_months_are_as_good_as_their_numbers():
    model = gs.Adoption("simple", 0.03, background=0.01, step=1)
    frame = gs.simulate(NET, model, until=20, rng=1).events.frame
    month = pl.col("time").round().cast(int)
    dated = frame.select("node", time=pl.date(2020 + month // 12, 1 + month % 12, 1))
    by_date, by_number = (
        gs.explain(NET, gs.EventLog.from_frame(each), rng=1)
        for each in (dated, frame.select("node", month))
    )
    assert by_date.share.value == pytest.approx(by_number.share.value, abs=0.03)
    assert by_date.misfits == by_number.misfits == []


def test_each_layer_gets_its_rate():
    random = np.random.default_rng(1)
    source, target = random.integers(4000, size=(2, 16_000))
    layer = np.where(np.arange(16_000) < 4000, "home", "work")
    edges = pl.DataFrame({"source": source, "target": target, "layer": layer})
    net = gs.Network.from_frame(edges, direction="undirected")
    planted = {"home": 0.15, "work": 0.01}
    _, why = explained(gs.Adoption("simple", planted, background=0.01), net)
    for name, _, low, high in why.layers.rows():
        assert low < planted[name] < high < low + 0.05
    assert why.model.rate == pytest.approx(planted, abs=0.015)


def test_a_mechanism_that_is_not_on_the_list_is_a_misfit():
    net = gs.preferential_attachment(4000, m=4, rng=1)
    run = gs.simulate(
        net,
        gs.Threshold(count={node: 1 + 3 * (node % 2) for node in range(4000)}),
        seeds=range(3900, 4000),
        until=6,
    )
    why = gs.explain(net, run.events, rng=1)
    assert why.misfits
    assert "only the nearest pattern" in why.summary()


def test_measles_without_its_infectors():
    net = gs.read_network(real("measles/edges.csv"), direction="undirected")
    cases = pl.read_csv(real("measles/cases.csv"), try_parse_dates=True)
    log = gs.EventLog.from_frame(cases.select(node="case", time="onset"))
    why = gs.explain(net, log, rng=1)
    assert why.evidence == "clear"
    assert 9 <= why.delay.value / 86_400 <= 14
    for links in (why.parents, gs.cascades(net, log).trees):
        both = links.join(cases, left_on="node", right_on="case")
        assert (both["parent"] == both["infector"]).sum() >= 90
