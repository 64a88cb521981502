import numba
import numpy as np
import pytest
from scipy import stats

import groundswell as gs
from groundswell.runtime.arrays import order_of_times
from groundswell.runtime.draw_kernels import draw, exponential, uniform
from groundswell.runtime.float_kernels import chance_within
from groundswell.runtime.lane_kernels import CERTAIN, LANES, flip_lanes, store_lanes
from groundswell.runtime.streams import settle_rng


@numba.njit
def sample(n):
    return [(uniform(7, i), exponential(7, i)) for i in range(n)]


@numba.njit
def flips(chances, n):
    return [flip_lanes(draw(3, run), start, chances, start) for run in range(n) for start in (0, 1)]


def test_uniform_draws_are_uniform_and_exponential_ones_their_logarithm():
    uniforms, exponentials = np.array(sample(100_000)).T
    assert stats.kstest(uniforms, "uniform").pvalue > 0.01
    np.testing.assert_allclose(exponentials, -np.log(uniforms), rtol=1e-12)


def test_the_chance_within_a_hazard_is_exact_from_the_tiny_to_the_sure():
    hazards = np.concatenate([[0, np.inf], np.geomspace(1e-300, 1e3, 5000), np.linspace(0, 9, 999)])
    found = numba.njit(lambda values: [chance_within(value) for value in values])(hazards)
    np.testing.assert_allclose(found, -np.expm1(-hazards), rtol=1e-13)


def test_stored_lanes_are_the_set_bits_before_the_end():
    store = numba.njit(lambda mask, end, found: store_lanes(mask, 100, end, found, 3))
    random = np.random.default_rng(1)
    for mask, end in random.integers([0, 100], [2**LANES, 120], (500, 2)):
        found = np.zeros(3 + LANES, np.uint32)
        count = store(mask, end, found)
        expected = [100 + bit for bit in range(LANES) if mask >> bit & 1 and 100 + bit < end]
        assert found[: 3 + count].tolist() == [0, 0, 0, *expected]


@pytest.mark.parametrize("spread", [0, 1e-13, 1, 1e9])
def test_the_order_of_times_is_the_stable_one(spread):
    times = 1.0 + spread * np.random.default_rng(1).integers(3000, size=5000)
    np.testing.assert_array_equal(order_of_times(times), times.argsort(kind="stable"))


def test_lanes_are_independent_even_when_their_ranges_overlap():
    masks = np.array(flips(np.full(2 * LANES, CERTAIN // 4, np.uint32), 40_000))
    bits = (masks[:, None] >> np.arange(LANES) & 1).reshape(-1, 2 * LANES)
    assert np.abs(bits.mean(axis=0) - 0.25).max() < 0.01
    assert np.abs(np.corrcoef(bits.T) - np.eye(2 * LANES)).max() < 0.025


@pytest.mark.parametrize("rng", [None, np.random.default_rng(1)])
def test_the_recorded_rng_repeats_a_result(rng):
    net, model = gs.ring_network(50), gs.IndependentCascade(0.8)
    first = gs.ensemble(net, model, seeds=[0], runs=50, rng=rng)
    again = gs.ensemble(net, model, seeds=[0], runs=50, rng=first.provenance["rng"])
    assert (first.sizes == again.sizes).all()


@pytest.mark.parametrize("rng", [-1, 1.5, "7", True])
def test_a_bad_rng_is_refused(rng):
    with pytest.raises(gs.InputError, match="rng"):
        settle_rng(rng)
