import math
import pickle

import numpy as np
import polars as pl
import pytest
from scipy import stats

import groundswell as gs
from tests.simulation.twin import alike, same_law
from tests.support import LOCAL_CLUSTER, agrees, dated, random_network, random_spells

EDGE = gs.path_network(2)
PATH = gs.path_network(60)
RUNS = 50_000


def passes(model, *interventions, until=2.5):
    options = {"seeds": [0], "until": until, "runs": RUNS, "rng": 1}
    return gs.ensemble(EDGE, model, interventions=interventions, **options).mean - 1


@pytest.mark.parametrize("model", [gs.SI(1), gs.SIS(1, 0), gs.Adoption("simple", 1)], ids=repr)
@pytest.mark.parametrize(
    ("scales", "hazard"),
    [
        ([gs.Scale(0, at=0.5, until=2)], 1),
        ([gs.Scale(0.5, until=2), gs.Scale(0.2, at=1)], 0.7),
        ([gs.Scale(3, at=0.5, lasting=0.25), gs.Scale(0.1)], 0.3),
        ([gs.Scale(0, at=0.25, lasting=0.75, every=1)], 0.75),
        ([gs.Scale(0.2, nodes=[0, 1]), gs.Scale(2, nodes=[1], at=2)], 0.6),
    ],
)
def test_scales_on_one_edge(model, scales, hazard):
    assert agrees(passes(model, *scales), -math.expm1(-hazard), RUNS)


def test_in_rounds_a_scale_multiplies_the_chance():
    assert agrees(passes(gs.IndependentCascade(1), gs.Scale(0.5), until=3), 0.5, RUNS)
    assert agrees(passes(gs.IndependentCascade(0.3), gs.Scale(3), until=3), 0.9, RUNS)
    assert passes(gs.IndependentCascade(1), gs.Scale(0, until=1), until=3) == 0
    slow = gs.SI.discrete(p_infect=0.5)
    assert agrees(passes(slow, gs.Scale(0, at=1, until=2), until=3), 0.75, RUNS)


@pytest.mark.parametrize(
    "model",
    [gs.SI(1), gs.IndependentCascade(1), gs.SI.discrete(p_infect=0.5), gs.Adoption("simple", 1)],
    ids=repr,
)
def test_triggers(model):
    state = model.active[0]
    stop = gs.Scale(0, at=gs.When(state, above=9))
    assert set(gs.ensemble(PATH, model, seeds=[0], runs=9, interventions=[stop]).sizes) == {10}
    jump = gs.Move(model.states[0], state, at=gs.When(state, above=0.25), nodes=[59])
    times = dict(
        gs.simulate(PATH, model, seeds=[0], interventions=[jump]).events.frame[:, :2].rows()
    )
    assert times[59] == times[15]


def test_a_trigger_lasts_or_ends_by_another():
    model = gs.SIR(1000, duration=5)
    when = gs.When("I", above=9)
    for pause, gap in [
        (gs.Scale(0, at=when, lasting=2), 2),
        (gs.Scale(0, at=when, until=gs.When("I", below=9)), 5),
    ]:
        run = gs.simulate(PATH, model, seeds=[0], interventions=[pause], rng=1)
        times = run.events.frame["time"]
        assert times[10] - times[9] == pytest.approx(gap, abs=0.05)


def test_vaccinating_by_degree_at_random_and_by_an_attribute():
    net = gs.preferential_attachment(500, m=2, rng=1)
    net = gs.Network.from_frame(
        net.edges(), direction="undirected", nodes={"node": range(500), "age": range(500)}
    )

    def vaccinated(runs=1, **how):
        plan = [gs.Move("S", "R", at=1, every=1, until=4, **how)]
        many = gs.ensemble(net, gs.SIR(0, 0), interventions=plan, runs=runs, rng=1)
        return many.states["R"].to_numpy()

    degrees = net.degrees()["k_out"].to_numpy()
    assert sorted(degrees[vaccinated(count=5, by="degree") == 1]) == sorted(degrees)[-15:]
    assert np.flatnonzero(vaccinated(count=2, by="age")).tolist() == list(range(494, 500))
    assert agrees(vaccinated(5000, count=10), [0.06] * 500, 5000)
    assert agrees(vaccinated(5000, share=0.5), [0.875] * 500, 5000)
    assert agrees(vaccinated(5000, count=1, nodes=range(6)), [0.5] * 6 + [0] * 494, 5000)
    daily = [gs.Move("S", "R", every=1, count=100)]
    assert gs.simulate(net, gs.SIR(0, 0), interventions=daily).counts["R"].to_list() == [
        100,
        200,
        300,
        400,
        500,
    ]


def test_isolation_cuts_contacts_short():
    model = gs.Compartments({"S + I -> I": 1, "I -> R": 0}, order=["S", "I", "R", "Q"])
    assert agrees(passes(model, gs.Move("I", "Q", at=1)), 1 - 1 / math.e, RUNS)
    half = passes(model, gs.Move("I", "Q", at=1, share=0.5))
    assert agrees(half, 1 - (math.exp(-1) + math.exp(-2.5)) / 2, RUNS)


def test_a_move_back_counts_nobody_twice():
    cure = [gs.Move("I", "S", at=1, nodes=[1])]
    many = gs.ensemble(EDGE, gs.SI(1), seeds=[0], until=2, interventions=cure, runs=RUNS, rng=1)
    assert agrees(many.mean - 1, 1 - math.exp(-2), RUNS)
    assert agrees(many.states["I"][1], 1 - math.exp(-1), RUNS)
    assert gs.simulate(EDGE, gs.SI(99), seeds=[0], until=2, interventions=cure).size == 2


def test_late_seeds_in_a_game():
    late = [gs.Move("B", "A", at=3, nodes=[0])]
    run = gs.simulate(gs.path_network(3), gs.Threshold(0.4), interventions=late)
    assert run.events.frame.rows() == [(0, 3, None), (1, 4, 0), (2, 5, 1)]


PLANS = {
    "fixed": lambda s, i: [gs.Scale(0.2, at=2, until=4), gs.Move(s, i, at=1, every=2, count=1)],
    "triggered": lambda s, i: [
        gs.Scale(0.1, at=gs.When(i, above=2), lasting=3),
        gs.Move(s, i, at=gs.When(i, above=3), count=1, every=2),
        gs.Scale(2, lasting=1, every=3),
    ],
}


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize(
    "model",
    [
        gs.SEIR(0.6, latent=1, duration=stats.gamma(4), infectiousness={0: 1, 3: 0.3}),
        gs.SIS(0.4, duration=[1, 4]),
        gs.SIR.discrete(p_infect=0.3, p_recover=0.2),
        gs.IndependentCascade(0.4),
        gs.Adoption("simple", 0.3, fade=2, immune=0.3),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_split_run_has_the_law_of_a_whole_one(model, plan):
    net = dated([(0, 1, 0, 9), *random_spells(1, n=8, rows=70)])
    options = {"interventions": PLANS[plan](model.states[0], model.active[0])}
    runs = 150 if isinstance(model, gs.Adoption) else 600
    ends = []
    for rng in range(runs):
        cut = 1 + rng % 5
        first = gs.simulate(net, model, seeds=[0], until=cut, rng=rng, **options)
        ends.append(
            gs.simulate(net, model, initial=first, until=7 - cut, rng=rng, **options).frame["state"]
        )
    whole = gs.ensemble(net, model, seeds=[0], until=7, runs=2 * runs, rng=1, **options)
    for state in model.states:
        shares = np.mean([(end == state).to_numpy() for end in ends], axis=0)
        assert alike(whole.states[state], shares, 2 * runs, runs)


def test_a_move_at_the_split_is_made_once():
    options = {"interventions": [gs.Move("S", "R", at=0.1, every=0.1, count=1)], "until": 0.3}
    first = gs.simulate(PATH, gs.SIR(0, 0), **options)
    second = gs.simulate(PATH, gs.SIR(0, 0), initial=first, **options)
    assert (first.counts["R"][-1], second.counts["R"][-1]) == (3, 6)


@pytest.mark.parametrize("model", [gs.SIS(0.6, 1), gs.IndependentCascade(0.3)], ids=repr)
def test_a_scale_of_one_changes_nothing(model):
    net = random_network(2, n=12, edges=30)
    options = {"seeds": [0], "until": 3, "runs": 20_000}
    idle = [gs.Scale(1, at=gs.When(model.active[0], above=2))]
    plain = gs.ensemble(net, model, rng=1, **options)
    assert same_law(plain, gs.ensemble(net, model, interventions=idle, rng=2, **options))
    found = gs.compare_scenarios(net, model, idle, rng=1, **options | {"runs": 200})
    assert found.frame.select("averted_low", "averted_high", "peak_change").row(1) == (0, 0, 0)


def test_random_seeds():
    for model in (gs.SIR(0, 1), gs.SIS(0, 1), gs.IndependentCascade(0), gs.Threshold(1)):
        options = {"seeds": gs.RandomSeeds(count=3), "until": 1, "runs": 1000, "rng": 1}
        many = gs.ensemble(gs.ring_network(11).without([4]), model, **options)
        assert set(many.sizes) == {3}
        assert agrees(many.frame["probability"], [0.3] * 10, 1000)
    with pytest.raises(gs.InputError, match="asks for 3 nodes"):
        gs.simulate(EDGE, gs.SI(1), seeds=gs.RandomSeeds(count=3))


def test_a_sweep_is_its_ensembles():
    options = {"seeds": gs.RandomSeeds(count=2), "runs": 50, "rng": 1}
    options["interventions"] = [gs.Scale(0.5, at=1), gs.Move("S", "R", at=2, share=0.2)]
    models = [gs.SIR(beta, duration=2) for beta in (1, 2)]
    means = [gs.ensemble(PATH, model, **options).mean for model in models]
    assert gs.sweep(PATH, models, **options).frame["mean"].to_list() == means


def test_scenarios_against_the_exact_law():
    plans = {"half": [gs.Scale(0.5)], "late": gs.Scale(0, until=1)}
    found = gs.compare_scenarios(EDGE, gs.SI(1), plans, seeds=[0], until=2, runs=4000, rng=1)
    for row in found.frame.slice(1).rows(named=True):
        assert agrees(row["averted"], math.exp(-1) - math.exp(-2), 4000)
        assert row["averted_high"] - row["averted_low"] < 0.028  # apart, it would be 0.037
    by_run = found.runs.pivot("scenario", index="run", values="cases")
    assert (by_run["half"] <= by_run["baseline"]).all()
    assert "'half' averts 0.2" in found.summary()
    assert len(found.plot().figure.axes) == 4
    assert pickle.loads(pickle.dumps(found)).frame.equals(found.frame)


def test_the_same_on_threads_and_on_dask():
    distributed = pytest.importorskip("distributed")
    net = dated(random_spells(1, rows=200))
    model = gs.SEIR(0.5, latent=1, duration=stats.gamma(4))
    plan = [gs.Scale(0.2, at=gs.When("I", above=3), lasting=2), gs.Move("S", "R", every=1, count=1)]
    options = {"seeds": gs.RandomSeeds(count=1), "runs": 400, "rng": 1}

    def results(**where):
        sizes = gs.ensemble(net, model, interventions=plan, **options, **where).sizes
        return sizes.tolist(), gs.compare_scenarios(
            net, model, plan, **options, **where
        ).frame.rows()

    alone = results(threads=1)
    assert results(threads=2) == alone
    with (
        distributed.LocalCluster(n_workers=1, **LOCAL_CLUSTER) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert results(executor=client) == alone


def test_outcomes_of_a_run():
    tree = gs.Network.from_frame(
        {"child": range(1, 15), "parent": np.arange(14) // 2},
        direction="undirected",
        nodes={"node": range(15), "leaf": [node > 6 for node in range(15)]},
    )
    model = gs.SEIR(1e9, latent=2, duration=3)
    run = gs.simulate(tree, model, seeds=[0], rng=1)
    assert (run.peak, round(run.peak_time, 3)) == (12, 6)
    assert run.incidence(2.5)["I"].to_list() == [2, 4, 8, 0]
    assert run.generations.select("cases", "r").rows() == [(1, 2), (2, 2), (4, 2), (8, 0)]
    assert run.infections["generation_time"].drop_nulls().round(3).to_list() == [2] * 12
    assert gs.simulate(tree, model, seeds=[0], until=5).by("leaf").rows() == [
        (False, 7, 7, 1),
        (True, 8, 0, 0),
    ]

    many = gs.ensemble(tree, gs.SIR(1, 1), seeds=[0], times=[1, 99], runs=4000, rng=1)
    first = many.generations.row(0, named=True)
    assert first["low"] < 1 < first["high"]
    assert first["generation_time"] == pytest.approx(0.5, abs=0.04)
    assert many.incidence.filter(state="I")["mean"].sum() == pytest.approx(many.mean - 1)
    assert many.by("leaf").select(pl.sum("cases")).item() == pytest.approx(many.mean)


@pytest.mark.parametrize(
    ("model", "make", "cause"),
    [
        (gs.SI(1), lambda: gs.Scale(0, at=13, until=12), "ends before it starts"),
        (gs.SI(1), lambda: gs.Scale(-1), "at least 0"),
        (gs.SI(1), lambda: gs.Scale(0, layer="school"), "no layer 'school'"),
        (gs.SI(1), lambda: gs.Scale(0, nodes=[7]), "7"),
        (gs.SI(1), lambda: gs.Scale(0, at="2024-01-01"), "must be a number"),
        (gs.SI(1), lambda: gs.Scale(0, at="2d"), "plain numbers"),
        (gs.SI(1), lambda: gs.Scale(0, at=5), "before the run starts"),
        (gs.SI(1), lambda: gs.Scale(0, at=50), "net.repeated"),
        (gs.SI(1), lambda: gs.Scale(0, at=gs.When("X", above=1)), "one of 'S', 'I'"),
        (gs.SI(1), lambda: gs.Move("S", "V"), "one of 'S', 'I'"),
        (gs.SI(1), lambda: gs.Move("S", "I", by="age", count=1), "'degree'"),
        (gs.SI(1), lambda: gs.Move("S", "I", count=1, share=0.5), "not both"),
        (gs.SI(1), lambda: "close", "list of Scale and Move"),
        (gs.IndependentCascade(1), lambda: gs.Move("active", "inactive"), "Scale"),
        (gs.Threshold(0.5), lambda: gs.Scale(0), "no contact rates"),
    ],
)
def test_bad_interventions(model, make, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.simulate(dated([(0, 1, 10, 20, "home")]), model, seeds=[0], interventions=[make()])


def test_a_run_from_a_log_is_on_its_clock():
    for times, model, at in [
        (["2024-01-01", "2024-01-11"], gs.SI("1000/d"), "2024-01-16"),
        ([100, 110], gs.SI(1000), 115),
    ]:
        log = gs.EventLog.from_frame({"node": [0, 1], "time": times})
        plan = [gs.Scale(0, until=at)]
        run = gs.simulate(PATH, model, initial=log, interventions=plan, rng=1)
        assert str(run.changes["time"][0]).startswith(str(at))


def test_time_0_is_the_start_of_any_clock():
    net = dated([(0, 1, 100, 110)])
    run = gs.simulate(net, gs.SIR(9, 0), seeds=[0], interventions=[gs.Move("S", "R", at=0)])
    assert run.frame["state"].to_list() == ["I", "R"]
    with pytest.raises(gs.InputError, match="before the run starts"):
        gs.simulate(net, gs.SIR(9, 0), initial=run, interventions=[gs.Move("I", "R", at=105)])


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (gs.SEIR("1/h", latent=stats.gamma(4), duration="3d"), {}),
        (gs.SIR("1/h", duration=3), {}),
        (gs.SI("1/h"), {"until": 100}),
        (gs.SIR("1/h", "1/d"), {"interventions": [gs.Move("S", "R", every=1, count=5)]}),
        (gs.SI(0.001), {"interventions": [gs.Scale(0, at="10d", lasting=7)]}),
    ],
)
def test_plain_numbers_do_not_become_seconds_beside_units(model, options):
    with pytest.raises(gs.InputError, match="unit"):
        gs.simulate(dated([(0, 1, "2024-01-01", None)]), model, seeds=[0], **options)


def test_scenarios_say_when_the_epidemic_was_not_over():
    for until, is_said in ((2, True), (500, False)):
        options = {"seeds": [0], "until": until, "runs": 9, "rng": 1}
        found = gs.compare_scenarios(PATH, gs.SIR(5, duration=3), gs.Scale(0.5), **options)
        assert ("not over at the end in 100%" in found.summary()) == is_said


def test_a_plain_number_is_no_date():
    net = dated([(0, 1, "2024-01-01", None)])
    with pytest.raises(gs.InputError, match="must be a date"):
        gs.simulate(net, gs.SI(1), seeds=[0], interventions=[gs.Scale(0, at=10)])
    with pytest.raises(gs.InputError, match="for ever"):
        gs.simulate(EDGE, gs.SI(1), seeds=[0], interventions=[gs.Move("I", "S", every=1)])
