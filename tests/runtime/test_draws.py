import numba
import numpy as np
import pytest
from scipy import stats

import groundswell as gs
from groundswell.runtime.draw_kernels import draw, exponential, uniform
from groundswell.runtime.lane_kernels import CERTAIN, LANES, flip_lanes
from groundswell.runtime.streams import settle_rng


@numba.njit
def sample(n):
    return [(uniform(7, i), exponential(7, i)) for i in range(n)]


@numba.njit
def flips(chances, n):
    return [flip_lanes(draw(3, run), start, chances) for run in range(n) for start in (0, 1)]


def test_uniform_draws_are_uniform_and_exponential_ones_their_logarithm():
    uniforms, exponentials = np.array(sample(100_000)).T
    assert stats.kstest(uniforms, "uniform").pvalue > 0.01
    np.testing.assert_allclose(exponentials, -np.log(uniforms), rtol=1e-12)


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
