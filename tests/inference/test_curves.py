import numpy as np
import pytest

import groundswell as gs
from tests.support import REFERENCE, higgs, real

DAYS = np.arange(41)
TRUTH = gs.SIR(0.6, 0.2)


def test_the_boarding_school():
    series = gs.read_counts(real("epidemics/boarding_school.csv"), count="in_bed")
    fit = gs.fit_curve(*series, "sir", population=763, initial={"I": 1}, start="1978-01-21", rng=1)
    assert (fit.model.beta, fit.model.delta, fit.r0.value) == pytest.approx(
        (1.669, 0.4435, 3.76), rel=2e-3
    )
    assert round(fit.relative_error, 3) == 0.113
    assert fit.frame["determined"].all()


@pytest.mark.parametrize("rng", range(2))
def test_higgs(rng):
    first = higgs().frame.group_by("node").min()["time"].sort().to_numpy()
    counts = np.searchsorted(first, first[0] + 3600 * np.arange(1, 169))
    assert (
        gs.fit_curve(range(168), counts, "seiz", kind="cumulative", rng=rng).relative_error <= 0.027
    )
    assert round(gs.fit_curve(range(168), counts, "sis", rng=rng).relative_error, 3) == 0.051


@pytest.mark.parametrize("kind", ["current", "new", "cumulative"])
@pytest.mark.parametrize("model", ["sir", gs.Compartments({"S + I -> I": 1, "I -> R": 1})])
def test_a_planted_curve_comes_back(kind, model):
    path = gs.theory.solve(TRUTH, initial={"S": 9990, "I": 10}, times=DAYS).frame
    total = 10_000 - path["S"].to_numpy()
    counts = {"current": path["I"].to_numpy()[1:], "new": np.diff(total), "cumulative": total[1:]}[
        kind
    ]
    fit = gs.fit_curve(DAYS[1:], counts, model, kind=kind, population=10_000, rng=1)
    assert [t.value for t in fit.model.transitions] == pytest.approx([0.6, 0.2], rel=5e-3)
    np.testing.assert_allclose(fit.predict(DAYS[1:]), counts, atol=0.1)


def test_intervals_cover_the_truth():
    curve = gs.theory.solve(TRUTH, initial={"S": 9990, "I": 10}, times=DAYS).frame["I"].to_numpy()
    noisy = ((curve + np.random.default_rng(rng).normal(0, 60, 41)).clip(0) for rng in range(12))
    ranges = [gs.fit_curve(DAYS, counts, "sir", population=10_000, rng=1).r0 for counts in noisy]
    assert sum(low < 3 < high < 1.1 * low for _, low, high in ranges) >= 10


def test_seiz_is_marked_as_barely_determined():
    case = REFERENCE["epidemic_theory"]["seiz"]
    start = dict(zip("SEIZ", case["y0_SEIZ"], strict=True))
    fit = gs.fit_curve(
        DAYS,
        gs.theory.solve(gs.SEIZ(*case["params"]), initial=start, times=DAYS).frame["I"],
        "seiz",
        rng=1,
    )
    assert fit.relative_error < 1e-3
    assert fit.r_si.low < 0.9 < 8 < fit.r_si.high
    assert not fit.frame.filter(parameter="r_si")["determined"].item()


def test_the_penalty_prefers_the_simpler_truth():
    curve = gs.theory.solve(TRUTH, initial={"S": 9990, "I": 10}, times=DAYS).frame["I"].to_numpy()
    counts = (curve + np.random.default_rng(1).normal(0, 30, 41)).clip(0)
    ranked = gs.compare_curves(
        DAYS, counts, models=["seir", "sis", "sir"], population=10_000, rng=1
    )
    assert ranked.frame["model"].to_list() == ["SIR", "SEIR", "SIS"]


@pytest.mark.parametrize(
    ("times", "counts", "kind", "cause"),
    [
        (range(4), [1, 2, 3, 2], None, "too short"),
        (range(9), [1, 2, 3, None, 5, 6, 5, 4, 3], None, "gap at time 3"),
        ([0, 1, 2, 3, 5, 6, 7, 8, 9], [1] * 9, "new", "gap after time 3"),
        (range(9), [1, 2, 3, 4, 5, 6, 5, 6, 7], "cumulative", "fall.*time 6"),
        (range(9), range(9), None, "kind="),
        (range(9), range(8), None, "equally long"),
    ],
)
def test_a_bad_series_is_named(times, counts, kind, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.fit_curve(times, counts, "sir", kind=kind)
