import pytest

import groundswell as gs
from groundswell.results.figures.saving import new_axes

NET = gs.erdos_renyi(2000, mean_degree=6, rng=1)


def many(beta, seeds=(0,)):
    return gs.ensemble(NET, gs.SIR(beta, 1), seeds=seeds, times=[5, 500], rng=1)


def test_curves_given_an_outbreak_leave_the_die_outs_out():
    found = many(0.4)
    expected = 2000 * gs.theory.outbreak(NET.in_degrees, gs.SIR(0.4, 1)).attack_rate
    end = found.outbreak_bands.row(-1, named=True)
    assert found.is_split
    assert end["mean"] == pytest.approx(found.outbreak_size)
    assert 0.9 * expected < end["low"] < expected < end["high"] < 1.1 * expected
    assert found.bands["mean"][-1] == pytest.approx(found.mean)
    assert "some died out" in found.summary()
    ax = found.plot(new_axes())
    assert f"given an outbreak\n({found.outbreak_probability:.0%} of runs)" in ax.get_ylabel()
    assert ax.lines[-1].get_ydata()[-1] == end["median"]


def test_runs_of_one_kind_are_not_split():
    assert many(0.05).outbreak_bands is None
    assert not many(0.05).is_split
    assert not many(1, range(30)).is_split
    tail = many(0.15, range(20))
    assert tail.outbreak_probability > 0.01
    assert not tail.is_split
