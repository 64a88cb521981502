import numpy as np
import pandas as pd
import polars as pl
import pytest

import groundswell as gs

N = 4000
IS_ODD = np.arange(N) % 2 == 1
NET = gs.erdos_renyi(N, mean_degree=4, rng=1)


def log_of(times, end=10):
    frame = pl.DataFrame({"node": range(N), "time": times}).filter(pl.col("time") <= end)
    return gs.EventLog.from_frame(frame, start=0, end=end)


@pytest.fixture(scope="module")
def study():
    random = np.random.default_rng(1)
    age = random.uniform(20, 60, N)
    job = random.choice(["farm", "shop", "mill"], N, p=[0.5, 0.3, 0.2])
    rates = 0.03 * 1.04 ** (age - 40) * np.where(job == "shop", 2.5, 1)
    people = pl.DataFrame({"node": range(N), "age": age, "job": job})
    return people, log_of(random.exponential(1 / rates))


def test_planted_ratios_come_back(study):
    people, log = study
    why = gs.explain(NET, log, covariates=people.reverse(), rng=1)
    found = {term: (low, high) for term, _, low, high in why.coefficients.rows()}
    assert list(found) == ["age", "job=mill", "job=shop"]
    for term, truth in (("age", 1.04), ("job=mill", 1), ("job=shop", 2.5)):
        low, high = found[term]
        assert low < truth < high < 1.5 * low
    assert (why.verdict, why.gaps) == ("spontaneous", {})


def test_people_with_gaps_stay_in_and_are_counted(study):
    people, log = study
    known = people.with_columns(pl.when(pl.col("node") % 4 > 0).then("age").name.keep()).head(3900)
    why = gs.explain(NET, log, covariates=known, rng=1)
    assert why.gaps == {"age": 1075, "job": 100}
    assert why.coefficients["ratio"][0] == pytest.approx(1.04, abs=0.008)
    assert "'age' is unknown for 1,075 people" in why.summary()


@pytest.mark.parametrize(
    ("covariates", "cause"),
    [
        (pl.DataFrame({"node": range(N), "age": 3}), "same for everyone"),
        (pl.DataFrame({"node": ["x", "y"], "age": [1, 2]}), "no value for anyone"),
        (pl.DataFrame({"node": range(N), "tag": map(str, range(N))}), "4,000 categories"),
        (["age"], "has no 'age'"),
        (pl.DataFrame({"income": range(N), "age": range(N)}), "needs a column called node"),
        (pl.DataFrame({"node": range(N), "age": np.nan}), "blank for everyone"),
        (pl.DataFrame({"node": range(N), "m": IS_ODD, "f": ~IS_ODD}), "'f' follows from"),
    ],
)
def test_covariates_that_cannot_serve(study, covariates, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.explain(NET, study[1], covariates=covariates)


def test_a_covariate_must_not_give_away_the_outcome(study):
    people, log = study
    with pytest.raises(gs.InputError, match="known almost only for adopters"):
        gs.explain(NET, log, covariates=people.join(log.frame.select("node"), on="node"))
    years = people.select("node").join(log.frame, on="node", how="left").fill_null(99)
    with pytest.raises(gs.InputError, match="repeats the times"):
        gs.explain(NET, log, covariates=years)


def test_a_category_without_adopters_gets_a_sober_interval(study):
    people, log = study
    spared = people.join(log.frame, on="node", how="anti")["node"]
    kinds = dict.fromkeys(spared[:500], "many") | {spared[500]: "one"}
    column = [kinds.get(node, "usual") for node in range(N)]
    why = gs.explain(NET, log, covariates={"node": range(N), "kind": column}, rng=1)
    many, one = why.coefficients.rows(named=True)
    assert many["high"] < 0.2
    assert 0.001 < one["low"] < 1 < one["high"] < 100


def test_a_far_outlier_does_not_pin_the_slope(study):
    people, log = study
    spared = people.join(log.frame, on="node", how="anti")["node"][0]
    ages = people.select("node", age=pl.when(pl.col("node") == spared).then(-999).otherwise("age"))
    _, _, low, high = gs.explain(NET, log, covariates=ages, rng=1).coefficients.row(0)
    assert low < 1.04 < high


def test_covariates_as_pandas_and_r_leave_them(study):
    people, log = study
    frame = pd.DataFrame(people.to_dict(as_series=False))
    frame["job"] = frame["job"].map({"farm": 1, "shop": 2, "mill": 3}).astype("category")
    frame["age"] = frame["age"].round().astype(str).mask(frame["node"] % 9 == 0, "NA")
    why = gs.explain(NET, log, covariates=frame, rng=1)
    assert why.coefficients["term"].to_list() == ["age", "age=(missing)", "job=2", "job=3"]
    assert "for job=2" in why.summary()


def test_friends_who_join_together_are_no_influence_once_entry_is_known():
    random = np.random.default_rng(1)
    newer = np.repeat(np.arange(1, N), 3)
    recent = (newer - 1 - random.exponential(15, len(newer))).clip(0).astype(int)
    net = gs.Network.from_edges(newer, recent, direction="undirected")
    entry = np.arange(N) / N * 10
    log = log_of(np.where(random.random(N) < 0.5, entry + random.exponential(0.05, N), 99))
    why = gs.explain(net, log, entry=dict(enumerate(entry)), rng=1)
    assert why.verdict == "spontaneous"
    assert why.frame["gain"].max() < gs.explain(net, log, rng=1).frame["gain"].max() / 10
