import pickle
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import groundswell as gs
from benchmarks.story_worlds import shares
from groundswell.data.timeline import timeline_of
from groundswell.measure.coincidence_kernels import unlikely_pairs, weigh_pairs
from groundswell.measure.coincidences import shares_of
from tests.support import events, real


@pytest.mark.parametrize("seed", range(4))
def test_meetings_against_a_table_of_all_pairs(seed):
    rows = np.random.default_rng(seed).integers([30, 400, 40], size=(400, 3)).tolist()
    firsts = timeline_of(None, events(rows, "item")).activations
    own = list(zip(firsts.node.tolist(), firsts.time, firsts.items(), strict=True))
    met = Counter(
        (one[0], other[0])
        for one, other in combinations(sorted(own), 2)
        if one[2] == other[2] and abs(one[1] - other[1]) <= 20
    )
    table = shares_of(firsts, 30, 20)
    counts, seconds = unlikely_pairs(table, 1.0, 0, 30)
    pairs = (np.repeat(np.arange(30, dtype=np.int32), counts), seconds)
    together, apart, expected, chances = weigh_pairs(table, *pairs)
    assert dict(zip(zip(*pairs, strict=True), together, strict=True)) == {
        pair: count for pair, count in met.items() if count > 1
    }
    law = stats.nbinom(1 + apart, (1 + apart) / (1 + apart + expected))
    is_above = together > expected
    assert (chances[is_above] <= 1.0001 * law.sf(together - 1)[is_above]).all()
    assert np.median(chances[is_above] / law.sf(together - 1)[is_above]) == pytest.approx(1, 1e-4)


def test_a_pair_that_shares_every_item_meets_by_the_binomial_law():
    rows = [(f"u{k}", 100 * k, item) for item in range(30) for k in range(1, 4)]
    rows += [("ann", 0, item) for item in range(30)]
    rows += [("bo", 1 if item < 25 else 1000, item) for item in range(30)]
    found = gs.lockstep(events(rows, "item"), window=10).frame
    assert found.select("first", "second", "together").rows() == [("ann", "bo", 25)]
    assert found["chance"][0] == pytest.approx(stats.binom.sf(24, 30, 25 / 30 / 4), rel=1e-4)


def dense_shares(seed, everywhere):
    """Forty items, most of them small. The accounts `everywhere` share each at a random time."""
    random = np.random.default_rng(seed)
    sizes = random.lognormal(2, 1.8, 40).clip(1, 500).astype(int)
    crowds = [[*random.choice(900, size, replace=False), *everywhere] for size in sizes]
    return [
        (int(node), random.exponential(3600), item)
        for item, crowd in enumerate(crowds)
        for node in crowd
    ]


@pytest.mark.parametrize("items", [40, 35, 20])
def test_a_ring_is_found_however_many_of_the_items_it_pushes(items):
    ring = [901, 902, 903, 904]
    pushes = [(node, 1000.0 + node, item) for node in ring for item in range(items)]
    found = gs.lockstep(events(dense_shares(items, []) + pushes, "item"), window=60)
    assert found.groups["nodes"].to_list() == [ring]


@pytest.mark.parametrize("seed", range(4))
def test_sharing_every_item_is_no_lockstep(seed):
    log = events(dense_shares(seed, range(901, 911)), "item")
    assert gs.lockstep(log, window=60).frame.is_empty()


@pytest.mark.parametrize("fresh", [False, True])
def test_a_planted_ring_is_found_whole(fresh):
    log, ring = shares(1, ring=8, fresh=fresh)
    found = pickle.loads(pickle.dumps(gs.lockstep(log, window=60)))
    assert found.groups["nodes"].to_list() == [ring]
    assert found.frame.height == 28
    assert found.occasions.height == found.frame["together"].sum()
    assert "not intent" in found.summary()


@pytest.mark.parametrize("world", [{}, {"tastes": 20}, {"early_birds": True}])
def test_with_no_ring_nothing_is_found(world):
    found = [gs.lockstep(shares(seed, **world)[0], window=60) for seed in range(4)]
    assert [each.frame.height for each in found] == [0] * 4
    assert found[0].groups.is_empty()


def test_a_ring_planted_among_real_shares():
    log = gs.read_events(real("lockstep/shares.csv.gz"))
    rows = log.frame.select("node", "time", "item").rows()
    ring = [node for node, _, _ in rows[::5000]]
    rows += [(node, time + 1, item) for _, time, item in rows[77::6000] for node in ring]
    assert set(gs.lockstep(events(rows, "item")).groups["nodes"][0]) == set(ring)


def test_what_it_needs():
    with pytest.raises(gs.InputError, match="many items"):
        gs.lockstep(events([("a", 1), ("b", 2)]), window=1)
    with pytest.raises(gs.InputError, match="window="):
        gs.lockstep(events([("a", 1, "x"), ("b", 2, "y")], "item"))
