import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import groundswell as gs
from tests.support import REFERENCE, TIES, heard_by, network, random_network

CASES = REFERENCE["bilingual"]
ORDER = ["B", "AB", "A"]


def history(run):
    return [run.states_at(time)["state"].to_list() for time in run.counts["time"]]


@pytest.mark.parametrize(
    ("net", "case"),
    [(gs.path_network(7), case) for case in CASES["path_traces"]["cases"]]
    + [(network(CASES["graph_traces"]["edges"]), case) for case in CASES["graph_traces"]["cases"]],
)
def test_the_reference_traces(net, case):
    run = gs.simulate(net, gs.Bilingual(*case["abc"], ties=TIES[case["tie"]]), seeds=[0])
    assert history(run) == [step.split() for step in case["states_by_step"]]


@pytest.mark.parametrize("seed", range(24))
def test_against_a_slow_twin_and_nobody_moves_back(seed):
    net, random = random_network(seed, edges=45), np.random.default_rng(seed)
    # Some payoffs are far too long for 64 bits, yet tie exactly.
    scale = Fraction(10**40 + 1, 7**30) if seed % 3 == 0 else 0.1
    a, b, c = (int(k) * scale for k in random.integers([2, 1, 1], [9, 4, 7]))
    game, heard = gs.Bilingual(a, b, c, ties="switch" if seed % 4 > 1 else "stay"), heard_by(net)
    steps = [["A" if node < 2 else "B" for node in heard]]
    while len(steps) < 2 or steps[-1] != steps[-2]:
        tables = [
            gs.theory.payoffs(game, [steps[-1][other] for other in heard[node]]) for node in heard
        ]
        best = [
            max(ORDER[:: -1 if game.ties == "switch" else 1], key=table.get) for table in tables
        ]
        steps.append(
            [steps[0][node] if node < 2 or not heard[node] else best[node] for node in heard]
        )
    assert history(gs.simulate(net, game, seeds=[0, 1])) == steps[:-1]
    assert (np.diff([[ORDER.index(state) for state in step] for step in steps], axis=0) >= 0).all()


@pytest.mark.parametrize("ties", ["stay", "switch"])
def test_a_long_path_agrees_with_the_closed_form_on_the_boundaries_too(ties):
    net = gs.path_network(60)
    for a, c in product(np.arange(1, 31) / 10, np.arange(1, 21) / 10):
        game = gs.Bilingual(a, 1, c, ties=ties)
        counts = gs.simulate(net, game, seeds=[0], until=40).counts
        seen = {
            (False, False): "B stays",
            (False, True): "buffer",
            (True, True): "infiltration",
            (True, False): "direct conquest",
        }[counts.height > 30, counts["AB"].max() > 0]
        assert seen == gs.theory.path_outcome(game), game


def test_irrational_payoffs_tie_exactly():
    for ties, size in (("stay", 1), ("switch", 2)):
        game = gs.Bilingual(math.pi, math.e * 2, math.pi, ties=ties)
        assert gs.simulate(gs.path_network(9), game, seeds=[0]).size == size


def test_a_million_rounds():
    assert gs.simulate(gs.path_network(10**6), gs.Bilingual(5, 3, 1), seeds=[0]).size == 10**6


def test_a_run_can_be_stopped_and_continued():
    net, game = gs.grid_network(6, 6), gs.Bilingual(5, 2, 1)
    half = gs.simulate(net, game, seeds=[0], until=3)
    assert gs.simulate(net, game, seeds=[0], initial=half).frame.equals(
        gs.simulate(net, game, seeds=[0]).frame
    )


def test_a_start_that_never_settles_asks_for_until():
    with pytest.raises(gs.InputError, match="until"):
        gs.simulate(network("ab"), gs.Bilingual(1, 1, 5), initial={"a": "A"})


def test_the_simulated_phase_diagram_of_a_path_is_the_exact_one():
    simulated = gs.phase_diagram(gs.path_network(30), seeds=[0], steps=12).frame
    exact = gs.theory.phase_diagram(steps=12).frame["outcome"]
    assert ((simulated["A"] == 1) == exact.is_in(["infiltration", "direct conquest"])).all()
    assert ((simulated["AB"] > 0) == (exact == "buffer")).all()
