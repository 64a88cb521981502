import math
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from scipy import stats

import groundswell as gs
from tests.simulation.twin import alike, same_law, same_mean, twin_run
from tests.support import agrees, dated, events, random_network, random_spells, real

CONTACTS = {"t": [0, 100], "i": ["b", "a"], "j": ["c", "b"]}
MODELS = [
    gs.SIR(0.6, 1),
    gs.SIS(0.6, 1, weighted=True),
    gs.SEIZ(0.8, 0.5, 0.3, 0.05, 0.3, 0.6),
    gs.SIR.discrete(p_infect=0.3, p_recover=0.4),
    gs.SIS.discrete(p_infect=0.3, p_recover=0.4, weighted=True),
    gs.SEIZ.discrete(p_infect=0.5, p_doubt=0.4, p_persuade=0.3, p_onset=0.2, p=0.3, l=0.6),
    gs.IndependentCascade("1/in-degree"),
    gs.Adoption("simple", 0.4, fade=1, background=0.02),
    gs.Adoption("fractional", 1, delay=1, immune=0.2),
    gs.Adoption("threshold", 1, threshold=0.3, fade=2, background=0.05),
    gs.Adoption("count", 1, count=2, background=0.05, step=0.5),
]


@pytest.mark.parametrize(
    "model",
    [
        gs.SI(1000),
        gs.SI.discrete(p_infect=1),
        gs.IndependentCascade(1),
        gs.Adoption("simple", 1000),
        gs.Adoption("count", 1000, count=1),
    ],
)
def test_paths_respect_time(model):
    net = gs.Network.from_frame(CONTACTS, direction="undirected", time="t", duration=1)
    assert gs.simulate(net, model, seeds=["a"]).events.frame["node"].to_list() == ["a", "b"]
    assert gs.simulate(net, model, seeds=["c"]).events.frame["node"].to_list() == ["c", "b", "a"]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_edges_that_always_hold_are_lasting_ones(model):
    lasting = random_network(1, n=12, edges=40, weighted=True)
    halves = [lasting.edges().with_columns(since=a, until=b) for a, b in ((50, 52), (52, 99))]
    net = gs.Network.from_frame(pl.concat(halves), direction="influences", nodes=range(12))
    start = {"seeds": [0, 1], "initial": {"Z": [2]} if "Z" in model.states else None}
    options = {"until": 3, "runs": 20_000} | start
    assert same_law(
        gs.ensemble(net, model, rng=1, **options), gs.ensemble(lasting, model, rng=2, **options)
    )


@pytest.mark.parametrize("back", ["R", "S"])
def test_everything_at_once_against_the_twin(back):
    random = np.random.default_rng(1)
    rows = [(*row, "hw"[at % 2]) for at, row in enumerate(random_spells(3, n=6, rows=45))]
    rows.append((0, 1, 0, 2, "h"))
    by_layer = {"h": 0.5, "w": 0.25}

    def factor(tail, head, time, age):
        layers = {layer for a, b, s, u, layer in rows if {a, b} == {tail, head} and s <= time < u}
        closed = {"w"} if 4 <= time < 9 else set()
        rate = sum(by_layer[layer] for layer in layers - closed)
        return rate * (0.3 if 2 in (tail, head) and time >= 3 else 1) * (1 if age < 2 else 0.5)

    def onset(random):
        return (random.uniform(0, 1), "I") if random.random() < 0.7 else (0.5, "R")

    stays = {"E": onset, "I": lambda random: (random.gamma(4, 1.5), back)}
    arcs = {(a, b) for a, b, *_ in rows} | {(b, a) for a, b, *_ in rows}
    moves = [(5, [3], "I", "R"), (7, [4, 5], "S", "I")]
    given = (6, arcs, {("S", "I"): [("E", 1)]}, stays, [0], 14, random)
    slow = [twin_run(*given, ceiling=0.75, factor=factor, moves=moves) for _ in range(1500)]

    rates = {"S + I -> E": by_layer, f"I -> {back}": stats.gamma(4, scale=1.5)}
    rates |= {"E -> I": gs.After(stats.uniform(), chance=0.7), "E -> R": gs.After(0.5, chance=0.3)}
    model = gs.Compartments(rates, infectiousness={0: 1, 2: 0.5})
    plan = [gs.Scale(0, at=4, until=9, layer="w"), gs.Scale(0.3, at=3, nodes=[2])]
    plan += [gs.Move(before, after, at=at, nodes=nodes) for at, nodes, before, after in moves]
    many = gs.ensemble(
        dated(rows), model, seeds=[0], until=14, interventions=plan, runs=20_000, rng=1
    )
    ever = np.mean([[node in ever for node in range(6)] for _, ever in slow], axis=0)
    assert alike(many.frame["probability"], ever, 20_000, 1500)
    for state in model.states:
        ends = np.mean([np.array(states) == state for states, _ in slow], axis=0)
        assert alike(many.states[state], ends, 20_000, 1500)


@pytest.mark.parametrize(
    ("model", "hazard"),
    [
        # Node 2 hears 0 over [0, 2) and [5, 6), 1 over [1, 4), and 3 over [3, 6).
        (gs.Adoption("simple", 0.1), 0.6),
        (
            gs.Adoption("simple", 1, fade=1),
            1 - math.exp(-2) + math.exp(-1) - math.exp(-4) + math.exp(-5) - math.exp(-6),
        ),
        (gs.Adoption("fractional", 0.2), 0.2 * (3 + 0.5 + 0.5)),
        (gs.Adoption("count", 0.5, count=2), 0.5),
        (gs.Adoption("threshold", 0.2, threshold=0.6), 0.6),
        (gs.Adoption("count", 1, count=1, fade=1), 2 - math.exp(-4) - math.exp(-1)),
        (gs.SI(0.1), 0.6),
        (gs.SI.discrete(p_infect=0.1), -6 * math.log(0.9)),
        (gs.IndependentCascade(0.3), -2 * math.log(0.7)),
    ],
    ids=repr,
)
def test_exact_hazards(model, hazard):
    net = dated([(0, 2, 0, 2), (0, 2, 5, 6), (1, 2, 1, 4), (3, 2, 3, 6)], "influences")
    many = gs.ensemble(net, model, seeds=[0, 1], runs=50_000, rng=1)
    assert agrees(many.mean - 2, -math.expm1(-hazard), 50_000)


def test_the_school_against_a_pass_over_its_contacts():
    path = real("primary-school/contacts.tsv.gz")
    net = gs.read_network(path, direction="undirected", time=0, duration=20)
    rows = pl.read_csv(path, separator="\t", has_header=False)[:, :3].to_numpy()
    random = np.random.default_rng(1)
    sizes = []
    for _ in range(300):
        hits = rows[random.integers(len(rows), size=random.poisson(0.001 * 20 * len(rows)))]
        times = hits[:, 0] + random.uniform(0, 20, len(hits))
        recovers = {1558: rows[0, 0] + random.exponential(86_400)}
        for time, (a, b) in sorted(zip(times, hits[:, 1:].tolist(), strict=True)):
            for source, other in ((a, b), (b, a)):
                if other not in recovers and recovers.get(source, 0) > time:
                    recovers[other] = time + random.exponential(86_400)
        sizes.append(len(recovers))
    many = gs.ensemble(net, gs.SIR(0.001, 1 / 86_400), seeds=[1558], runs=5000, rng=1)
    assert same_mean(many.sizes, sizes)
    assert same_mean(many.sizes[many.sizes > 100], [size for size in sizes if size > 100])


def test_sizes_alone_are_those_of_the_runs_in_full():
    net = dated(random_spells(1, n=60, rows=900))
    model = gs.SEIR(0.3, latent=1, duration=stats.gamma(3))
    earlier = gs.simulate(net, model, seeds=range(5), until=2, rng=1)
    options = {"initial": earlier, "seeds": gs.RandomSeeds(count=1), "runs": 50, "rng": 1}
    many = gs.ensemble(net, model, until=9, **options)
    assert many.peaks["size"].to_list() == many.sizes.tolist()
    assert many.states.equals(gs.ensemble(net, model, until=9, times=[9], **options).states)


def test_the_run_s_clock_is_the_network_s():
    net = dated([("a", "b", "2024-03-01", "2024-03-02"), ("b", "c", "2024-03-05", "2024-03-09")])
    day = [datetime(2024, 3, number, tzinfo=UTC) for number in range(1, 10)]
    run = gs.simulate(net, gs.IndependentCascade(1), seeds=["a"])
    assert run.events.frame["time"].to_list() == [day[0], day[1], day[5]]
    assert (run.events.start, run.events.end) == (day[0], day[8])
    assert run.states_at("2024-03-03")["state"].to_list() == ["active", "active", "inactive"]

    model = gs.SIR("1000/h", duration="6d")
    first = gs.simulate(net, model, seeds=["a"], until="2d")
    assert (first.size, first.state.moment) == (2, day[2])
    for start in (first, first.events):
        later = gs.simulate(net.without(["a"]), model, initial=start)
        assert later.counts["time"][0] == day[2]
        assert later.changes["time"][0].date() == day[4].date()
    shut = [gs.Scale(0, at="3d")]
    assert gs.simulate(net, model, initial=first, interventions=shut).size == 2
    log = events([("a", "2024-03-01")], end="2024-03-03")
    assert gs.simulate(net, gs.SI("1000/h"), initial=log).size == 1


@pytest.mark.parametrize("seed", range(5))
def test_earliest_arrivals(seed):
    rows = random_spells(seed, rows=25)
    net = dated(rows, "influences", nodes=range(12))
    times = {0: 2}
    for _ in range(12):
        for a, b, since, until in rows:
            if a in times and max(times[a], since) < until:
                times[b] = min(times.get(b, 99), max(times[a], since))
    found = gs.earliest_arrivals(net, [0], at=2)
    assert dict(found.frame.select("node", "time").rows()) == times
    assert f"{len(times)} of 12" in found.summary()


def test_layers_have_their_own_rates():
    columns = {"a": [0, 0, 0], "b": [1, 1, 2], "layer": ["home", "work", "work"]}
    net = gs.Network.from_frame(columns | {"weight": [1, 3, 2]}, direction="influences")

    def chances(model, *interventions):
        options = {"seeds": [0], "until": 1, "runs": 50_000, "rng": 1}
        return gs.ensemble(net, model, interventions=interventions, **options).frame["probability"][
            1:
        ]

    def are(found, *hazards):
        return agrees(found, -np.expm1(-np.array(hazards)), 50_000)

    assert are(chances(gs.SI({"home": 1, "work": 0.2})), 1.2, 0.2)
    assert are(chances(gs.SI({"home": 1, "work": 0.2}, weighted=True)), 1.6, 0.4)
    half = gs.Scale(0.5, layer="work")
    assert are(chances(gs.SI(1), half), 1, 0.5)  # one edge, which holds in full at home
    assert are(chances(gs.SI(0.2, weighted=True), half), 0.5, 0.2)
    assert are(chances(gs.Adoption("simple", {"home": 1, "work": 0.2}), half), 1.1, 0.1)
    assert agrees(chances(gs.SI.discrete(p_infect={"home": 0.5, "work": 0.2})), [0.6, 0.2], 50_000)
    with pytest.raises(gs.InputError, match="no layer 'wrok'"):
        chances(gs.SI({"home": 1, "work": 1, "wrok": 1}))
    with pytest.raises(gs.InputError, match="no value for the layers 'work'"):
        chances(gs.SI({"home": 1}))


def test_seeds_and_blocks_heed_the_dates():
    rows = [("hub", f"x{k}", 0, 1) for k in range(20)] + [("late", "hub", 9, 10)]
    rows += [("late", f"y{k}", 0, 1) for k in range(5)]
    net = dated(rows, "influences")
    assert gs.choose_seeds(net, gs.IndependentCascade(1), k=1, rng=1).nodes == ["hub"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda net: gs.simulate(net, gs.Threshold(0.5), seeds=[0]), "cannot run on a dated"),
        (lambda net: gs.simulate(net, gs.LinearThreshold(), seeds=[0]), "cannot run on a dated"),
        (lambda net: gs.simulate(net, gs.SI("1/d"), seeds=[0]), "plain numbers"),
        (lambda net: gs.simulate(net, gs.SI(1), seeds=[0], until="2d"), "plain numbers"),
        (lambda net: gs.simulate(net, gs.SI(1), seeds=[0], step=2), "model of rounds"),
        (lambda net: gs.find_source(net, [0, 1]), "edges that last"),
        (lambda net: gs.theory.outbreak(net, gs.SIR(1, 1)), "edges that last"),
    ],
)
def test_what_cannot_be_done_says_so(call, cause):
    with pytest.raises(gs.InputError, match=cause):
        call(dated([(0, 1, 10, 20)]))
