from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import groundswell as gs
from groundswell import superstar
from groundswell.superstar.growth_kernels import count_degrees, grow
from tests.support import REFERENCE, agrees, events, higgs, network, real

CASES = REFERENCE["superstar"]


def parents_of(tree):
    return tuple(tree.arcs.heads[tree.arcs.offsets[1:-1]].tolist())


@pytest.mark.parametrize("case", CASES["limit_pmf"])
def test_the_limit_laws(case):
    p, law = Fraction(case["p"]), [float(Fraction(text)) for text in case["pmf_k1_to_6_exact"]]
    exponents = (
        superstar.tail_exponent(p),
        superstar.growth_exponent(p),
        superstar.malthusian_rate(p),
    )
    assert exponents == pytest.approx(
        [case[k] for k in ("tail_exponent", "max_degree_exponent", "malthusian")], rel=1e-9
    )
    assert superstar.degree_law(np.arange(1, 7), p) == pytest.approx(law, rel=1e-9)
    assert superstar.degree_tail(6, p) == pytest.approx(case["prob_degree_above_6"], rel=1e-9)
    assert all(
        superstar.log_degree_law(int(k), p) == pytest.approx(v, rel=1e-9)
        for k, v in case["log_pmf"].items()
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: gs.superstar_tree(5, 1 / 3, rng=rng),
        lambda rng: superstar.branching_process(1 / 3, size=4, rng=rng).surgery(),
    ],
)
def test_growth_and_surgery_have_the_exact_law(make):
    law = {
        tuple(tree["parents"]): Fraction(tree["prob"]) for tree in CASES["exact_tree_law"]["trees"]
    }
    seen = Counter(parents_of(make(rng)) for rng in range(15_000))
    assert agrees([seen[tree] / 15_000 for tree in law], list(law.values()), 15_000)
    assert all(superstar.history_probability(tree, 1 / 3) == chance for tree, chance in law.items())


@pytest.mark.parametrize("top", range(7))
def test_the_degrees_of_small_trees_free_and_given_the_top_degree(top):
    degrees = (
        count_degrees(grow(7, 1 / 3, top, np.uint64(7919 * run**2 + run))).tolist()
        for run in range(30_000)
    )
    seen = Counter((first, *sorted(rest, reverse=True)) for first, *rest in degrees)
    rows = [row for row in CASES["exact_degree_law"]["rows"] if top in (0, row["superstar_degree"])]
    law = [Fraction(row["prob_given_superstar_degree" if top else "prob"]) for row in rows]
    assert agrees(
        [seen[row["superstar_degree"], *row["other_degrees"]] / 30_000 for row in rows], law, 30_000
    )


def test_a_history():
    case = CASES["history_likelihood"]
    assert superstar.history_probability(case["parents"], Fraction(case["p"])) == Fraction(
        case["prob"]
    )
    assert gs.fit_superstar(
        network(list(enumerate(case["parents"], 1))), superstar=0
    ).p == Fraction(case["mle"])


@pytest.mark.parametrize("case", CASES["branching_mean_size"])
def test_the_mean_population(case):
    assert superstar.mean_population(case["t"], case["p"]) == pytest.approx(case["mean"], rel=1e-9)
    sizes = [
        superstar.branching_process(case["p"], until=case["t"], rng=rng).size for rng in range(4000)
    ]
    assert np.mean(sizes) == pytest.approx(case["mean"], abs=4 * np.std(sizes) / 4000**0.5)


@pytest.mark.parametrize("p", [0, 0.3, 0.6])
def test_simulations_recover_the_exponents(p):
    runners_up = [
        np.mean([np.log(gs.superstar_tree(n, p, rng=r).arcs.degrees[1:].max()) for r in range(60)])
        for n in (2000, 200_000)
    ]
    assert np.diff(runners_up)[0] / np.log(100) == pytest.approx(
        superstar.growth_exponent(p), abs=0.035
    )
    born = superstar.branching_process(p, size=200_000, rng=1).frame["time"]
    assert np.log(20) / (born[-1] - born[9999]) == pytest.approx(2 - p, rel=0.015)


def test_the_interval_and_the_test_hold_their_levels():
    fits = [
        gs.fit_superstar(gs.superstar_tree(400, 0.4, rng=rng), runs=19, rng=rng, threads=1)
        for rng in range(500)
    ]
    assert 0.93 <= np.mean([fit.interval[0] <= 0.4 <= fit.interval[1] for fit in fits]) <= 0.98
    assert 0.025 <= np.mean([fit.p_value <= 0.05 for fit in fits]) <= 0.075
    assert np.mean([fit.p for fit in fits]) == pytest.approx(0.4, abs=0.004)


def test_other_graphs_are_told_apart():
    assert gs.fit_superstar(gs.tree_network(3, 7), rng=1).p_value < 0.01
    assert (
        "no superstar"
        in gs.fit_superstar(gs.preferential_attachment(3000, m=1, rng=1), rng=1).summary()
    )
    assert gs.fit_superstar(gs.superstar_tree(3000, 0.5, rng=1), rng=1).closer == "superstar"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("rt_barackobama.edges", (9631, 9772, 7655, 588, 0.7949, 0.11, 0.42)),
        ("rt_tlot.xlsx", (3665, 4474, 592, 287, 0.1613, 0.05, 0.08)),
        ("higgs", (223_833, 307_884, 14_061, 6190, 0.0628, 0.06, 0.07)),
    ],
)
def test_real_graphs(name, expected):
    if name == "higgs":
        fit = gs.fit_superstar(gs.retweet_graph(higgs(parent=1, where={3: "RT"})))
    else:
        fit = gs.fit_superstar(gs.read_network(real(f"retweets/{name}"), direction="undirected"))
    errors = np.round(fit.errors.row(0)[1:], 2)
    assert (fit.n, fit.n_edges, fit.degree, fit.runner_up, round(fit.p, 4), *errors) == expected


def test_a_retweet_graph_by_item_and_period():
    log = events(
        [("b", 1, "x", "a"), ("c", 2, "x", "a"), ("d", 2, "y", "a"), ("e", 3, "x", None)],
        "item",
        "parent",
    )
    assert gs.retweet_graph(log, item="x", start=2).edges().rows() == [("a", "c")]


def test_refusals():
    with pytest.raises(gs.InputError, match="p must"):
        gs.superstar_tree(10, 1.5)
    with pytest.raises(gs.InputError, match="too small"):
        gs.fit_superstar(gs.path_network(3))
