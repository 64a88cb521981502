import pickle

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from benchmarks.story_worlds import cascades_over, planted_chances, seeding_score, seeds_on

NET = gs.preferential_attachment(400, m=4, rng=1)


def planted(spread, parents=False):
    chances, strengths = planted_chances(NET, 1, spread)
    frame = cascades_over(chances, 1, items=200, starters=8)
    log = gs.EventLog.from_frame(frame if parents else frame.drop("parent"))
    return chances, strengths, log


@pytest.mark.parametrize("parents", [False, True])
def test_unequal_influence_comes_back(parents):
    chances, strengths, log = planted(1, parents)
    found = pickle.loads(pickle.dumps(gs.influence(NET, log, rng=1)))
    assert (found.finding, found.gain.sign) == ("influence differs", 1)
    frame = found.frame.sort("node")
    assert np.corrcoef(np.log(frame["influence"]), np.log(strengths))[0, 1] > 0.6
    assert (strengths[frame["stands_out"]] > np.median(strengths)).all()
    ranks = pl.Series(strengths).rank(descending=True)
    assert ranks.is_between(frame["best_rank"], frame["worst_rank"]).mean() > 0.85
    assert frame["passes_on"].sum() == pytest.approx(chances.sum(), rel=0.15)
    assert seeding_score(seeds_on(found.network, 10), chances) > 0.95


@pytest.mark.parametrize("parents", [False, True])
def test_equal_influence_singles_nobody_out(parents):
    chances, _, log = planted(0, parents)
    found = gs.influence(NET, log, rng=1)
    assert (found.finding, found.frame["stands_out"].any()) == ("all alike", False)
    assert found.network.edges()["weight"].unique().item() == pytest.approx(chances.max(), rel=0.15)
    assert "than one rate for all" in found.summary()


def test_parents_are_facts_whatever_the_clock_says():
    chances, _, log = planted(0, parents=True)
    at_once = gs.EventLog.from_frame(log.frame.with_columns(time=0))
    weights = gs.influence(NET, at_once, rng=1).network.edges()["weight"]
    assert weights.mean() == pytest.approx(chances.max(), rel=0.1)


def test_the_chances_are_those_of_an_average_item():
    chances, _ = planted_chances(NET, 1, 0)
    appeals = np.random.default_rng(1).gamma(3, 1 / 3, 300)
    frames = [
        cascades_over(chances * appeal, item, items=1, starters=2).with_columns(item=item)
        for item, appeal in enumerate(appeals)
    ]
    found = gs.influence(NET, gs.EventLog.from_frame(pl.concat(frames)), rng=1)
    assert found.network.edges()["weight"].mean() == pytest.approx(chances.max(), rel=0.15)
    assert "catchy" in found.summary()


def test_parents_against_the_arrows_are_refused():
    net = gs.Network.from_edges(["b", "c"], ["a", "b"], direction="influences")
    rows = {"node": list("bcb"), "time": [1, 1, 1], "item": [1, 1, 2], "parent": list("aba")}
    with pytest.raises(gs.InputError, match="3 run against them"):
        gs.influence(net, gs.EventLog.from_frame(rows))


def test_busy_people_without_influence_have_none():
    random = np.random.default_rng(1)
    activity = random.lognormal(0, 1, 400)
    nodes = random.choice(400, 4000, p=activity / activity.sum())
    frame = {"node": nodes, "time": random.exponential(size=4000), "item": np.arange(4000) % 60}
    found = gs.influence(NET, gs.EventLog.from_frame(frame), rng=1)
    assert (found.finding, found.frame["stands_out"].any()) == ("no influence", False)
    assert found.network.edges()["weight"].max() == 0


def test_from_parents_alone():
    chances, _, log = planted(1, parents=True)
    found = gs.influence(None, log, rng=1)
    frame = found.frame.filter(pl.col("items") >= 10)
    offspring = chances.sum(axis=1)[frame["node"].to_numpy()]
    assert np.corrcoef(frame["passes_on"], offspring)[0, 1] > 0.9
    assert seeding_score(seeds_on(found.network, 10), chances) > 0.9


def test_what_it_needs():
    with pytest.raises(gs.InputError, match="many items"):
        gs.influence(NET, gs.EventLog.from_frame({"node": [1, 2], "time": [1, 2]}))
    with pytest.raises(gs.InputError, match="needs a network"):
        gs.influence(None, planted(0)[2])
