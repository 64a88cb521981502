from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import groundswell as gs
from groundswell import theory
from groundswell.theory.ode_kernels import integrate
from groundswell.theory.odes import flows_of
from tests.support import REFERENCE, SMALL_GRAPHS, TIES, agrees, network, small_graph

GAMES, COORDINATION, EPIDEMICS = (
    REFERENCE[part] for part in ("bilingual", "coordination", "epidemic_theory")
)


def close(expected):
    return pytest.approx(np.asarray(expected), rel=1e-9, abs=1e-9)


def test_payoffs():
    for case in GAMES["local_payoffs"]:
        assert theory.payoffs(gs.Bilingual(*case["abc"]), case["neighbours"]) == case["payoff"]
    assert theory.payoffs(gs.Coordination(3, 2), ["A", "B", "B"]) == {"A": 3, "B": 4}


def test_phases():
    names = {"B_stays": "B stays", "direct": "direct conquest"}
    for case in GAMES["phase_points_b_equals_1"]:
        for rule in ("low", "high"):
            game = gs.Bilingual(Fraction(case["a"]), 1, Fraction(case["c"]), ties=TIES[rule])
            assert theory.path_outcome(game) == names.get(case[rule], case[rule])


@pytest.mark.parametrize("case", COORDINATION["watts_window"]["cases"])
def test_the_watts_window(case):
    threshold, ties = float(case["threshold"]), TIES[case["rule"]]
    assert theory.vulnerable_degree(threshold, ties=ties) == case["max_vulnerable_degree"]
    window = theory.watts_window(threshold, ties=ties)
    assert window is None if case["window"] is None else window == close(case["window"])


def test_cascade_sizes():
    for case in COORDINATION["gleeson_cahalane"]["cases"]:
        assert theory.cascade_size(case["z"], 0.18, seed_share=case["rho0"]) == close(
            case["final_fraction"]
        )
    for share, z in COORDINATION["gleeson_cahalane"]["upper_jump_z_by_rho0"].items():
        below, above = (
            theory.cascade_size(z + move, 0.18, seed_share=float(share)) for move in (-0.01, 0.01)
        )
        assert below > 0.9 > 0.1 > above


@pytest.mark.parametrize("threshold", [0.3, stats.beta(2, 4)])
def test_cascade_size_for_any_degrees_matches_simulation(threshold):
    net = gs.configuration_network(np.tile([2, 3, 8], 20_000), rng=1)
    size = gs.simulate(net, gs.Threshold(threshold), seeds=range(1200), rng=1).size
    assert size / 60_000 == pytest.approx(
        theory.cascade_size(net, threshold, seed_share=0.02), abs=0.015
    )


@pytest.mark.parametrize("case", EPIDEMICS["random_tree"]["cases"] + EPIDEMICS["borel"])
def test_random_trees(case):
    tree = (
        theory.RandomTree(d=case["d"], q=case["q"])
        if "d" in case
        else theory.RandomTree(mean=case["R0"])
    )
    law = case.get("total_size_pmf_1_to_5") or case["pmf_1_to_5"]
    assert (tree.r0, tree.extinction) == close([case["R0"], case["extinction"]])
    assert tree.size_probability(np.arange(1, 6)) == close(law)
    assert all(
        tree.survival(int(depth)) == close(value) for depth, value in case.get("p_h", {}).items()
    )
    assert "d" not in case or tree.mean_size == close(case["mean_total_size"] or np.inf)
    runs = tree.simulate(runs=50_000, depth=10, rng=1)
    assert agrees(runs["alive"].mean(), tree.survival(10), 50_000)
    assert agrees([(runs["size"] == size).mean() for size in range(1, 6)], law, 50_000)


@pytest.mark.parametrize("case", EPIDEMICS["sir_ode"]["cases"])
def test_sir(case):
    model, infected = gs.SIR(case["beta"], case["delta"]), case["y0"][1]
    path = theory.solve(model, initial=dict(zip("SIR", case["y0"], strict=True)), times=case["t"])
    assert path.frame.drop("time").to_numpy() == close(case["SIR"])
    assert (path.peak, path.peak_time) == close([case["peak_i"], case["peak_time"]])
    formulas = theory.final_size(model, infected=infected), theory.peak(model, infected=infected)
    assert formulas == close([case["final_size"], case["peak_i"]])


def test_seir_and_sis():
    case = EPIDEMICS["seir_ode"]
    model = gs.SEIR(case["beta"], case["sigma"], case["delta"])
    path = theory.solve(model, initial=dict(zip("SEIR", case["y0"], strict=True)), times=case["t"])
    assert path.frame.drop("time").to_numpy() == close(case["SEIR"])
    assert (theory.final_size(model, infected=0.01), theory.growth_rate(model)) == close(
        [case["final_size"], case["growth_rate"]]
    )
    case = EPIDEMICS["sis_ode"]
    model = gs.SIS(case["beta"], case["delta"])
    assert theory.solve(model, initial={"S": 0.99, "I": 0.01}, times=case["t"]).frame[
        "I"
    ].to_numpy() == close(case["i"])
    assert theory.final_size(model) == case["endemic"]


def test_seiz_by_both_solvers():
    case = EPIDEMICS["seiz"]
    model, exact = gs.SEIZ(*case["params"]), pytest.approx(np.array(case["SEIZ"]), rel=1e-6)
    path = theory.solve(
        model, initial=dict(zip("SEIZ", case["y0_SEIZ"], strict=True)), times=case["t"]
    )
    assert path.frame.drop("time").to_numpy() == exact
    assert model.r_si == close(case["R_SI"])
    rates, start = (
        np.array([[t.value for t in model.transitions]]),
        np.array([[*case["y0_SEIZ"], 0]]) / case["N"],
    )
    assert (
        integrate(flows_of(model), rates, start, np.array(case["t"], float))[0, :, :4] * case["N"]
        == exact
    )


def test_configuration_networks():
    for degrees, case in zip(
        [5, {4: 1}, [2, 8]], EPIDEMICS["configuration_sir"]["cases"], strict=True
    ):
        found = theory.outbreak(degrees, gs.SIR(case["beta"], case["delta"]))
        assert found == close(
            [case[name] for name in ("T", "R0", "attack_rate", "outbreak_probability")]
        )


def test_a_directed_network_matches_simulation():
    random = np.random.default_rng(1)
    sources = np.repeat(np.arange(20_000), random.geometric(0.25, 20_000) - 1)
    net = gs.Network.from_edges(
        sources,
        random.integers(20_000, size=len(sources)),
        direction="influences",
        nodes=range(20_000),
    )
    model = gs.IndependentCascade(0.7)
    sizes, exact = (
        np.array([gs.simulate(net, model, seeds=[s], rng=s).size for s in range(1000)]),
        theory.outbreak(net, model),
    )
    assert agrees(np.mean(sizes > 1000), exact.probability, 1000)
    assert sizes[sizes > 1000].mean() / 20_000 == pytest.approx(exact.attack_rate, abs=0.01)


def test_spectral_radii():
    for name, graph in SMALL_GRAPHS.items():
        assert theory.spectral_radius(small_graph(name)[0], weighted=graph["directed"]) == close(
            graph["spectral_radius"]
        )
    assert theory.sis_threshold(gs.tree_network(10_000, 1)) == pytest.approx(0.01)
    assert theory.sis_threshold(network([(k, k + 1) for k in range(999)], "influences")) == np.inf
