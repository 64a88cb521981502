from fractions import Fraction

import pytest
from scipy import stats

import groundswell as gs
from groundswell.models.exact import exact

NAN = float("nan")


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: gs.IndependentCascade(2), "p must"),
        (lambda: gs.IndependentCascade(NAN), "p must"),
        (lambda: gs.IndependentCascade("degree"), "1/in-degree"),
        (lambda: gs.LinearThreshold(0.3), "weights"),
        (lambda: gs.Coordination(0, 1), "a must be positive"),
        (lambda: gs.Coordination(1, 1, ties="flip"), "ties"),
        (lambda: gs.Bilingual(1, 1, -1), "c must be positive"),
        (lambda: gs.Threshold(1.1), "fraction"),
        (lambda: gs.Threshold({"a": -0.1}), "fraction.*'a'"),
        (lambda: gs.Threshold(stats.norm(0.2, 0.1)), "fraction.*truncnorm"),
        (lambda: gs.Threshold(count=1.5), "count"),
        (lambda: gs.Threshold(0.5, count=1), "not both"),
        (lambda: gs.SIR(-1, 1), "beta"),
        (lambda: gs.SIR(1, NAN), "delta"),
        (lambda: gs.SIR(1, 1, susceptibility={"a": -1}), "susceptibility"),
        (lambda: gs.SEIZ(1, 1, 1, 1, 1, 2), "l must"),
        (lambda: gs.SIR.discrete(p_infect=2, p_recover=1), "p_infect"),
        (lambda: gs.SIR.discrete(beta=0.1, delta=0.1), "p_infect, p_recover"),
        (lambda: gs.Compartments({"S to I": 1}), "S to I"),
        (lambda: gs.Compartments({"I -> R": 1, "S + I -> I": 1}), "order="),
        (lambda: gs.Compartments(probabilities={"S -> I": 0.6, "S -> R": 0.6}), "sum above 1"),
        (lambda: gs.Adoption("simple", 1, threshold=0.2), "threshold"),
    ],
)
def test_bad_parameters_are_refused_by_name(make, named):
    with pytest.raises(gs.InputError, match=named):
        make()


def test_a_float_means_the_simplest_fraction_within_rounding():
    assert [exact(x) for x in (0.1 + 0.2, 1 - 0.9, 1 / 3, 1e-9)] == [
        Fraction(n, d) for n, d in ((3, 10), (1, 10), (1, 3), (1, 10**9))
    ]
    assert exact(0.5 + 1e-14) > Fraction(1, 2)


def test_a_model_keeps_its_own_copy_of_a_table():
    table = {0: 0.1, 1: Fraction(1, 3), 2: 1}
    model = gs.Threshold(table)
    table[1] = 0.9
    assert gs.simulate(gs.path_network(3), model, seeds=[0]).size == 2
