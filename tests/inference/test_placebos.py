import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.data.timeline import timeline_of
from groundswell.measure.shuffles import dealer_of
from tests.support import events, random_network, random_rows


@pytest.mark.parametrize("seed", range(4))
def test_a_shuffle_keeps_each_items_people_and_times(seed):
    timeline = timeline_of(random_network(seed), events(random_rows(seed), "item", start=3))
    real = timeline.activations
    dealt = dealer_of(timeline.net, real, timeline.start, seed).deal(0)
    assert sorted(zip(dealt.items(), dealt.node, strict=True)) == sorted(
        zip(real.items(), real.node, strict=True)
    )
    assert (dealt.time == real.time).all()
    assert (dealt.node == real.node)[real.time < 3].all()
    assert (dealt.node != real.node).any()


def test_the_well_connected_keep_their_times_among_themselves():
    net = gs.preferential_attachment(2000, m=2, rng=1)
    degrees = net.degrees()["k_in"].to_numpy()
    timeline = timeline_of(net, events(enumerate(1 / degrees)))
    dealt = dealer_of(net, timeline.activations, timeline.start).deal(0)
    assert np.corrcoef(dealt.time, 1 / degrees[dealt.node])[0, 1] > 0.98


@pytest.mark.parametrize("seed", range(3))
def test_links_made_after_adopting_do_not_beat_the_placebo(seed):
    random = np.random.default_rng(seed)
    times = random.exponential(30, 2000)
    adopters = np.flatnonzero(times < 10)
    pairs = np.hstack([random.integers(2000, size=(2, 7000)), random.choice(adopters, (2, 1200))])
    net = gs.Network.from_edges(*pairs, direction="undirected", nodes=range(2000))
    log = gs.EventLog.from_frame({"node": adopters, "time": times[adopters]}, start=0, end=10)
    why = gs.explain(net, log, rng=1)
    assert why.frame["gain"].max() > 20
    assert (why.verdict, why.evidence, why.share.value) == ("spontaneous", "unclear", 0)
    assert why.share.high > why.placebo_share > 0.2
    assert "cannot tell" in why.summary()
    assert why.parents.is_empty()


def test_real_influence_beats_it_and_the_wording_names_the_alternative():
    net = gs.erdos_renyi(2000, mean_degree=7, rng=1)
    run = gs.simulate(net, gs.Adoption("simple", 0.06, background=0.01), until=10, rng=1)
    why = gs.explain(net, run.events, rng=1)
    real, *placebos = why.placebos.rows(named=True)
    assert all(real["gain"] > placebo["high"] for placebo in placebos)
    assert why.share.low < run.events.frame["parent"].is_not_null().mean() < why.share.high
    assert "A prompt that friends see together" in why.summary()

    dealt = run.events.frame.select("node", pl.col("time").shuffle(seed=1))
    shuffled = gs.EventLog.from_frame(dealt, start=0, end=10)
    assert gs.explain(net, shuffled, rng=1).verdict == "spontaneous"


def test_the_result_depends_on_rng_alone():
    net = gs.erdos_renyi(1000, mean_degree=6, rng=1)
    log = gs.simulate(net, gs.Adoption("simple", 0.1, background=0.01), until=8, rng=1).events
    one, other = (gs.explain(net, log, rng=1, threads=threads) for threads in (1, 2))
    assert one.to_json() == other.to_json()
