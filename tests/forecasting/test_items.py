"""Many items at once, and learning from past ones."""

import numpy as np
import polars as pl
import pytest

import groundswell as gs


def stories(count, seed, first=0):
    """Each dies down, and at age 10 comes back with twice its first wave: only others show that."""
    random = np.random.default_rng(seed)
    sizes = random.integers(40, 400, count)
    items = np.arange(first, first + count)
    waves = [
        pl.DataFrame(
            {"item": items.repeat(n), "time": start + random.exponential(1, n.sum()).clip(max=9)}
        )
        for start, n in ((0, sizes), (10, random.poisson(2 * sizes)))
    ]
    frame = pl.concat(waves)
    return frame.with_columns(node=random.integers(10**9, size=frame.height))


def until(frame, end):
    return gs.EventLog.from_frame(frame, start=0, end=end)


def final_sizes(frame):
    return frame.group_by("item").len().sort("item")["len"].to_numpy()


def test_a_history_teaches_what_no_item_shows_alone():
    new = stories(150, 1, first=1000)
    truth = final_sizes(new)
    predicted = gs.forecast(
        None, until(new, 5), horizon=15, history=until(stories(80, 0), 30), rng=1
    )
    last = predicted.frame.filter(time=20)
    assert predicted.past_items == 80
    assert "80 past items" in predicted.basis
    assert np.median(np.abs(last["median"] / truth - 1)) < 0.08
    low, high = last.select("low", "high").to_numpy().T
    assert 0.8 < np.mean((low <= truth) & (truth <= high)) < 0.99
    alone = gs.forecast(None, until(new, 5), horizon=15, rng=1).frame.filter(time=20)
    assert (alone["median"] < truth / 2).all()


def test_the_end_of_a_history_is_not_taken_for_a_lull():
    """Half of the past items were not observed for long enough to come back."""
    late = stories(40, 2, first=100).with_columns(pl.col("time") + 22)
    history = until(pl.concat([stories(40, 0), late]), 30)
    new = stories(30, 1, first=1000)
    predicted = gs.forecast(None, until(new, 5), horizon=15, history=history, rng=1)
    assert predicted.past_items == 40
    ratios = predicted.frame.filter(time=20)["median"] / final_sizes(new)
    assert ratios.median() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("renamed", [0, 500])
def test_an_item_is_never_its_own_history(renamed):
    frame = stories(30, 0)
    history = until(frame.with_columns(pl.col("item") + renamed), 30)
    predicted = gs.forecast(None, until(frame, 5), horizon=15, history=history, rng=1)
    assert predicted.frame.equals(gs.forecast(None, until(frame, 5), horizon=15, rng=1).frame)
    assert "history went unused" in predicted.summary()


def test_other_items_with_the_same_ids_are_a_history():
    predicted = gs.forecast(
        None, until(stories(30, 1), 5), horizon=15, history=until(stories(30, 0), 30), rng=1
    )
    assert predicted.past_items == 30


def test_old_items_serve_the_young_ones_of_their_log():
    young = stories(10, 1, first=1000).with_columns(pl.col("time") + 25)
    log = until(pl.concat([stories(60, 0), young]), 30)
    last = gs.forecast(None, log, horizon=15, rng=1).frame.filter(pl.col("item") >= 1000, time=45)
    assert (last["median"] / final_sizes(young)).median() == pytest.approx(1, abs=0.15)


def test_the_story_that_is_taking_off_heads_the_ranking():
    random = np.random.default_rng(3)
    courses = {
        "spent": random.exponential(0.5, 900),
        "rising": 10 - random.exponential(1.5, 300),
        "steady": random.uniform(0, 10, 100),
    }
    frame = pl.concat(pl.DataFrame({"item": name, "time": t}) for name, t in courses.items())
    log = until(frame.with_row_index("node"), 10)
    predicted = gs.forecast(None, log, horizon=3, size=500, rng=1)
    ranking = predicted.ranking
    assert ranking["item"].to_list() == ["rising", "steady", "spent"]
    assert ranking["doubling"][0] > 0.5 > 0.05 > ranking["doubling"][2]
    assert ranking["passing"][2] == 1
    assert "'rising'" in predicted.summary()
    one = gs.forecast(None, log, horizon=3, item="rising").frame
    assert one["median"][-1] == ranking["median"][0]
