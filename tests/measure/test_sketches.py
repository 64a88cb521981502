import networkx as nx
import numpy as np
import pytest

import groundswell as gs
from groundswell.data.timeline import timeline_of
from groundswell.measure.sketches import branch_sizes, sketches
from tests.support import events


def random_links(seed, n=200):
    random = np.random.default_rng(seed)
    return np.array([-1, *(max(member - random.geometric(0.3), 0) for member in range(1, n))])


@pytest.mark.parametrize("seed", range(4))
def test_branches_agree_with_networkx(seed):
    links = random_links(seed)
    tree = nx.DiGraph(zip(links[1:], range(1, len(links)), strict=True))
    sizes = [len(nx.descendants(tree, member)) + 1 for member in range(len(links))]
    assert branch_sizes(links).tolist() == sizes


@pytest.mark.parametrize("most", [1, 17, 500])
def test_a_sketch_hangs_together_and_accounts_for_everyone(most):
    links = random_links(1).tolist()
    rows = [(member, member, None if link < 0 else link, "a") for member, link in enumerate(links)]
    log = events([*rows, (900, 5, None, "a"), (1, 1, None, "b")], "parent", "item")
    dots = sketches(timeline_of(None, log), gs.cascades(None, log).forest, np.array([0]), most)
    assert dots.height == min(most, 200)
    assert dots.height + dots["folded"].sum() == 200
    for row, (node, link) in enumerate(dots.select("node", "link").rows()):
        assert link < row
        assert links[node] == (dots["node"][link] if row else -1)
