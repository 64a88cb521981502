"""What the figures draw, read back from their marks."""

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.results.figures.saving import new_axes
from groundswell.results.figures.shells import _bands
from groundswell.results.figures.superstar import errors_by_event
from tests.support import events, network


def marks(ax, label):
    return [line.get_xydata() for line in ax.lines if line.get_label() == label]


def test_a_starter_lies_in_the_ring_of_their_core():
    net = network("ab ac ad bc bd cd ae be ef")  # a 3-core, then e, then f
    log = events([("e", 1), ("a", 2), ("b", 2), ("f", 2)])
    ax = gs.cascades(net, log, window=5).plot_shells(new_axes())
    _, others, starters = ax.collections
    rings = {text.get_text(): text.get_position()[1] for text in ax.texts}
    assert list(np.hypot(*starters.get_offsets().T)) == [pytest.approx(rings["2"], abs=0.45)]
    radii = np.sort(np.hypot(*others.get_offsets().T))
    assert radii[3] < rings["2"] - 0.45
    assert radii[4] == pytest.approx(rings["1"], abs=0.45)
    with pytest.raises(gs.InputError, match="network"):
        gs.cascades(None, events([("b", 1, "a")], "parent")).plot_shells()


@pytest.mark.parametrize("shells", [1, 8, 9, 10, 40, 500])
def test_every_shell_is_in_one_ring(shells):
    bands = _bands(np.arange(shells))
    assert len(bands) == min(shells, 8)
    assert all(len(band) for band in bands)
    assert np.concatenate(bands[::-1]).tolist() == list(range(shells))


def test_a_sample_says_that_it_is_one():
    found = gs.cascades(gs.ring_network(9000), events([(0, 1), (1, 2), (2, 3)]), window=5)
    legend = found.plot_shells(new_axes()).get_legend()
    assert legend.texts[0].get_text() == "Others\n(a sample of 3,000\nof 8,999)"


def test_the_errors_of_many_events_are_those_of_each_fit():
    trees = {p: gs.superstar_tree(2000, p, rng=1) for p in (0.3, 0.6)}
    table = gs.compare_superstars(trees, runs=20, rng=1)
    (drawn,) = marks(table.plot_errors(new_axes()), "Superstar")
    errors = [error for fit in table.fits.values() for error in fit.errors["superstar"]]
    assert drawn[:, 1].tolist() == errors
    assert drawn[:, 0].round().tolist() == [1, 2, 3, 4] * 2


@pytest.mark.parametrize("size", [1, 20])
def test_surgery_draws_the_tree_that_it_gives(size):
    family = gs.superstar.branching_process(0.4, size=size, rng=1)
    ax = family.plot_surgery(new_axes())
    after = {tuple(text.xy): int(text.get_text()) for text in ax.texts[size : 2 * size]}
    after[tuple(marks(ax, "Superstar")[0][0])] = 0
    segments = [segment for lines in ax.collections[2:] for segment in lines.get_segments()]
    drawn = {(after[tuple(parent)], after[tuple(child)]) for child, parent in segments}
    assert drawn == set(family.surgery().edges().rows())


def test_many_events_are_summed_up():
    trees = {seed: gs.superstar_tree(60, 0.8, rng=seed) for seed in range(12)}
    table = gs.compare_superstars(trees, rng=1)
    assert table.summary().startswith("In 12 events, the best connected account drew from")


def test_a_wild_error_leaves_a_scale_that_can_be_read():
    errors = pl.DataFrame(
        {"event": "a", "degree": [1, 2], "superstar": [0.1, 6.0], "attachment": 0.4}
    )
    assert errors_by_event(new_axes(), errors).get_yticks().tolist() == [0, 0.5, 1, 3]
