import networkx as nx
import pytest

import groundswell as gs
from tests.support import REFERENCE, network, random_network


def test_the_reference_cores():
    case = REFERENCE["event_log"]["k_core"]
    net = network(case["edges"], nodes=range(case["n"]))
    assert gs.core_numbers(net).frame["core"].to_list() == case["core_number"]
    parts = nx.connected_components(gs.k_core(net, 3).to_networkx())
    assert sorted(map(sorted, parts)) == case["components_of_3_core"]


@pytest.mark.parametrize("seed", range(12))
def test_cores_match_networkx(seed):
    net = random_network(seed, n=60, edges=30 + 40 * seed)
    expected = nx.core_number(net.to_networkx().to_undirected())
    assert dict(gs.core_numbers(net).frame.rows()) == expected
